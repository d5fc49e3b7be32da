"""One audit, from a request to a report."""

from collections.abc import Mapping, Sequence

from auditor.engine.assembly import Assembled, assemble
from auditor.engine.discovery import discover
from auditor.engine.errors import Failures, suggestion
from auditor.engine.loading import Loaded, Loader, Needs
from auditor.engine.omissions import Omissions
from auditor.engine.planning import options_for, plan
from auditor.engine.registry import Registry
from auditor.engine.request import Project, Request, open_project
from auditor.engine.results import Results
from auditor.engine.scope import Scope
from auditor.engine.selection import select_rules
from auditor.engine.summaries import summarize
from auditor.findings.finding import Finding, Level, NotChecked
from auditor.findings.report import Report
from auditor.findings.rule import Rule
from auditor.model.gaps import Gap
from auditor.sources.units import Role, UsageError


def audit(request: Request, registry: Registry) -> Report:
    """Raises `UsageError`. All other trouble is in the report."""
    project = open_project(request, registry)
    rules = select_rules(registry.rules, project.config.levels, request.select, request.ignore)
    loader = Loader(project.workspace, registry, project.left_out, request.progress)
    groups = plan(project, request, loader, discover(project, registry))
    scope = Scope(project)
    results, omissions = Results(scope), Omissions(scope, project.config.accept_gaps)
    summaries = []
    asked_for: dict[Loaded, None] = {}
    names = {group.name for group in groups} | {entry.name for entry in project.config.clusters}
    clusters = (
        assembled
        for group in groups
        for assembled in assemble(group, loader, options_for(group.config, request.options), names)
    )
    for assembled in clusters:
        names.add(assembled.cluster.name)
        touched = list(filter(scope.touches, assembled.units))
        if touched and (not request.clusters or assembled.cluster.name in request.clusters):
            asked_for |= dict.fromkeys(touched)
            summaries.append(summarize(assembled))
            _check(assembled, rules, results, omissions, registry.failures)
    for name in sorted(set(request.clusters) - names):
        known = ", ".join(sorted(names)) or "none"
        raise UsageError(f"no cluster `{name}` (found: {known}){suggestion(name, names)}")
    _note_missing_programs(list(asked_for), registry.failures)
    if not any(map(_is_auditable, asked_for)) and not registry.failures.sorted():
        raise _nothing_to_audit(project, omissions)
    return Report(
        root=project.workspace.root,
        display_path=project.display_path,
        rules=list(rules),
        clusters=summaries,
        objects=sum(len(loaded.resources) for loaded in asked_for),
        results=results.finished(),
        omissions=omissions.finished(),
        failures=registry.failures.sorted(),
        suppressed=results.suppressed,
    )


def _check(
    assembled: Assembled,
    rules: Mapping[Rule, Level | None],
    results: Results,
    omissions: Omissions,
    failures: Failures,
) -> None:
    results.note_cluster(assembled)
    for gap in assembled.cluster.gaps:
        if gap.listed:
            with failures.guard(f"locating {gap.subject}"):
                omissions.add_gap(assembled, gap)
    findings: list[tuple[Rule, Finding]] = []
    covered: set[tuple[str, object]] = set()
    for rule in rules:
        with failures.guard(f"rule {rule.id}"):
            for item in rule.check(assembled.cluster):
                if isinstance(item, NotChecked):
                    omissions.add(assembled, item)
                else:
                    covered.update((other, _blamed(item)) for other in rule.covers)
                    findings.append((rule, item))
    for rule, finding in findings:
        with failures.guard(f"rule {rule.id}"):
            if (rule.id, _blamed(finding)) in covered:
                continue
            if question := results.open_question(assembled, finding):
                omissions.add(assembled, question)
            else:
                results.add(assembled, rule, rules[rule], finding)


def _blamed(finding: Finding) -> tuple[object, ...]:
    return id(finding.at.field.document.data), finding.at.field.path


def _note_missing_programs(units: Sequence[Loaded], failures: Failures) -> None:
    for loaded in units:
        for fact in loaded.facts:
            if isinstance(fact, Needs):
                failures.add(fact.program, "it is not on PATH; install it, or exclude its units")


def _is_auditable(loaded: Loaded) -> bool:
    return loaded.unit.role is not Role.PLAIN or any(type(f) is not Gap for f in loaded.facts)


def _nothing_to_audit(project: Project, omissions: Omissions) -> UsageError:
    where = ", ".join(map(project.display_path, project.asked))
    reasons = [omission.message for omission in omissions.finished()][:5] or [
        "found no manifest, chart, kustomization, inventory or node settings"
        " outside what .gitignore and `exclude` name"
    ]
    return UsageError(f"nothing to audit in {where}: {'; '.join(reasons)}")
