"""Runs rules on one cluster."""

from collections import Counter
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from auditor.engine.errors import Failures
from auditor.engine.results.grading import graded
from auditor.findings.finding import Finding, NotChecked
from auditor.findings.rule import Rule
from auditor.model.cluster import Cluster, per_cluster
from auditor.model.gaps import Gap
from auditor.model.lookup.gaps import sharpened
from auditor.model.resources import Resource

Raised = tuple[Rule, Finding]


def examine(
    rules: Iterable[Rule], cluster: Cluster, old: Cluster | None, failures: Failures
) -> tuple[list[Raised], list[NotChecked]]:
    """Their graded findings, less those that another rule covers, and their open questions."""
    questions: list[NotChecked] = []
    findings: list[Raised] = []
    covered: set[tuple[str, object]] = set()
    for rule, sayings in _said_by(rules, cluster, old, failures):
        with failures.guard(f"rule {rule.id}"):
            for said in sayings:
                item = graded(rule, said, cluster) if isinstance(said, Finding) else said
                if isinstance(item, NotChecked):
                    questions.append(replace(item, gap=sharpened(cluster, item.gap)))
                elif rule.admission and (held := _held(cluster).get(_document(item))):
                    questions += _if_edited(cluster, held)
                else:
                    blamed = item.at.field.identity
                    covered.update((other, blamed) for other in rule.covers)
                    findings.append((rule, item))
    kept = [raised for raised in findings if not _is_among(raised, covered)]
    return kept, questions


def _said_by(
    rules: Iterable[Rule], cluster: Cluster, old: Cluster | None, failures: Failures
) -> Iterator[tuple[Rule, list[Finding | NotChecked]]]:
    """`diff` examines a cluster for its findings, and again for its network."""
    known = _said(cluster)
    for rule in rules:
        if (said := known.get(rule.id)) is None:
            said = []
            with failures.guard(f"rule {rule.id}"):
                said.extend(rule.run(cluster, old))  # What comes before a crash is kept.
                if not rule.compares:
                    known[rule.id] = said
        if said:
            yield rule, said


@per_cluster
def _said(_: Cluster) -> dict[str, list[Finding | NotChecked]]:
    return {}


@per_cluster
def _held(cluster: Cluster) -> dict[int, Resource]:
    """The objects that were read back from the cluster, and that no chart or overlay applies."""
    saved = (each for each in cluster.resources if each.observed and each.unit == each.source)
    return {id(each.root.value): each for each in saved}


@per_cluster
def _held_in_file(cluster: Cluster) -> Counter[str]:
    return Counter(each.source for each in _held(cluster).values())


def _document(finding: Finding) -> int:
    return id(finding.at.field.document.data)


def _if_edited(cluster: Cluster, held: Resource) -> list[NotChecked]:
    """An export that is edited and applied by hand looks the same. It is seldom one of several."""
    if held.glimpsed:
        return []
    gap = Gap(
        held.id,
        "it looks invalid, but is taken for saved output, which the API server has accepted",
        "if you apply it, remove its `uid` and `resourceVersion`",
        held.at,
        kinds=frozenset(),
        advisory=_held_in_file(cluster)[held.source] > 1,
    )
    return [NotChecked(held.id, f"whether {held} can be applied", gap)]


def _is_among(raised: Raised, covered: set[tuple[str, object]]) -> bool:
    rule, finding = raised
    return (rule.id, finding.at.field.identity) in covered
