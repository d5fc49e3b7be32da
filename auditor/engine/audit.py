"""Runs rules over clusters, and gathers the report."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from msgspec.structs import replace

from auditor.documents.fields import Field
from auditor.documents.workspace import is_within
from auditor.engine.grouping.assembly import Assembled
from auditor.engine.grouping.scope import Scope
from auditor.engine.loading.loader import Loaded
from auditor.engine.project.request import Project, Request
from auditor.engine.project.selection import Selection
from auditor.engine.registry import Registry
from auditor.engine.results.collecting import Results
from auditor.engine.results.examination import Raised, examine
from auditor.engine.results.ledger import Ledger
from auditor.engine.results.locating import located
from auditor.engine.results.not_checked import Omissions
from auditor.engine.results.summaries import summarize
from auditor.engine.results.suppression import Suppressions
from auditor.findings.finding import Finding, Label, NotChecked
from auditor.findings.report import ClusterSummary, Report, Result
from auditor.findings.rule import OldLabel, Rule
from auditor.findings.trace import Trace
from auditor.model.cluster import Cluster, grouped
from auditor.sources.units import Role, UsageError

if TYPE_CHECKING:
    from auditor.engine.varying.running import Varied

_Findings = Sequence[Raised]
Placed = tuple[Assembled, Rule, Finding]


class Audit:
    def __init__(
        self,
        project: Project,
        rules: Selection,
        request: Request,
        registry: Registry,
    ) -> None:
        self._project, self._rules, self._request = project, rules, request
        self._registry, self._failures = registry, registry.failures
        self._scope = Scope(project)
        self._suppressions = None if request.no_ignores else Suppressions(project)
        self._results = Results(self._scope, self._suppressions)
        self._ledger = Ledger(
            project, self._scope, self._failures, some_clusters=bool(request.clusters)
        )
        self._omissions = Omissions(self._scope, self._ledger, project.config.accept_gaps)
        self._summaries: list[ClusterSummary] = []
        self._broken_paths: list[Trace] = []
        self._varied: dict[str, int] = {}

    @property
    def raised(self) -> Sequence[tuple[Assembled, Finding, bool]]:
        """The findings in PATH, and whether each has doubts that further input might settle."""
        return self._results.raised

    def add(
        self,
        assembled: Assembled,
        old: Cluster | None = None,
        doubts: Sequence[NotChecked] = (),
        was_asked: Callable[[Field], bool] = lambda _: True,
    ) -> _Findings:
        """Check one cluster. Change rules run only if it has an `old` state.

        Only the old side knows whether a field of that state `was_asked` for.
        """

        def is_asked(label: Label) -> bool:
            is_old = isinstance(label, OldLabel)
            return was_asked(label.field) if is_old else self.asks_for(assembled, label.field)

        findings, questions = self._examine(assembled.cluster, old)
        findings = [
            (rule, found)
            for rule, found in findings
            if not isinstance(found.at, OldLabel) or any(map(is_asked, (found.at, *found.related)))
        ]
        self.take_in(assembled, findings, [*doubts, *questions])
        return findings

    def asks_for(self, assembled: Assembled, field: Field) -> bool:
        """Whether PATH asks for a field of this cluster."""
        if not self._scope.is_narrow:
            return True
        lines = [field.locate(), *(location for location, _ in field.trail())]
        return self._scope.includes(lines, self._scope.owner(assembled, field))

    def results_of(self, findings: Iterable[Placed]) -> list[Result]:
        """How these would be reported. They do not enter this audit's own report."""
        results = Results(self._scope, self._suppressions)
        for assembled, rule, finding in findings:
            results.add(assembled, rule, self._rules.forced_level(rule), finding)
        return results.finished()

    def add_all(self, clusters: Iterable[Assembled]) -> None:
        """Like `add` for each, but the lines of several charts are looked for at once."""
        examined = ((assembled, *self._examine(assembled.cluster)) for assembled in clusters)
        for ready in located(examined, lambda each: self._rendered_fields(*each)):
            self.take_in(*ready)

    def add_varied(self, outcomes: Iterable["Varied"]) -> None:
        """Call it after the last cluster. These add findings, but no cluster, object or gap."""
        for varied in outcomes:
            if varied.renders:
                self._varied[varied.path] = varied.renders
            for failure in varied.failures:
                self._failures.add(failure.culprit, failure.message)
            for assembled, rule, finding in varied.findings:
                if rule in self._rules:
                    with self._failures.guard(f"rule {rule.id}"):
                        self._results.add(assembled, rule, self._rules.forced_level(rule), finding)

    def _rendered_fields(
        self, assembled: Assembled, findings: _Findings, questions: Sequence[NotChecked]
    ) -> dict[Loaded, list[Field]]:
        fields = [label.field for _, found in findings for label in (found.at, *found.related)]
        fields += [question.at for question in questions if question.at is not None]
        return {
            unit: own
            for unit, own in grouped(fields, partial(self._scope.owner, assembled)).items()
            if unit and (unit.further or unit.unit.role is Role.PACKAGE)
            if self._scope.touches(unit)
        }

    def take_in(
        self, assembled: Assembled, findings: _Findings, questions: Sequence[NotChecked]
    ) -> None:
        for gap in assembled.cluster.gaps:
            if gap.listed:
                with self._failures.guard(f"locating {gap.subject}"):
                    self._omissions.add_gap(assembled, gap)
        for question in questions:
            with self._failures.guard(f"locating {question.subject}"):
                self._omissions.add(assembled, question)
        self.record(assembled, findings)
        if self._request.with_paths and findings:
            from auditor.engine.tracing.illustrations import broken_paths

            with self._failures.guard("tracing"):
                self._broken_paths += broken_paths(assembled.cluster, findings)

    def record(self, assembled: Assembled, findings: _Findings) -> None:
        self._summaries.append(summarize(assembled))
        self._ledger.note_cluster(assembled)
        self._results.note_cluster(assembled)
        if self._suppressions:
            self._suppressions.note_cluster(assembled.cluster)
        for rule, finding in findings:
            with self._failures.guard(f"rule {rule.id}"):
                self._record_finding(assembled, rule, finding)

    def _record_finding(self, assembled: Assembled, rule: Rule, finding: Finding) -> None:
        field = finding.at.field
        if not self._scope.may_report([field, *(label.field for label in finding.related)]):
            return
        if question := self._results.open_question(assembled, finding):
            self._omissions.add(assembled, question)
            return
        # What PATH breaks elsewhere is more likely to be put right in PATH.
        if finding.fix and not self.asks_for(assembled, field):
            finding = replace(finding, fix=None)
        self._results.add(assembled, rule, self._rules.forced_level(rule), finding)

    def _examine(
        self, cluster: Cluster, old: Cluster | None = None
    ) -> tuple[list[Raised], list[NotChecked]]:
        return examine(self._rules.concerning(cluster), cluster, old, self._failures)

    def review_ignores(self, unvaried: Sequence[str] = ()) -> None:
        """Call it last. It cannot judge with only some clusters, nor in `unvaried` charts."""
        if not self._suppressions or self._request.clusters or self._ledger.has_failed:
            return
        if not self._suppressions.has_unused():
            return
        known = self._registry.rules.values()
        unsure = {item.location.path for item in self._omissions.finished() if item.location}
        varying = {n for r in known if r.broken_reference for n in (r.id, r.family)}
        unused = [
            ignore
            for ignore in self._suppressions.unused(known, self._rules, unsure)
            if ignore.name not in varying
            or not any(is_within(ignore.at.locate().path, path) for path in unvaried)
        ]
        if unused:
            for rule, finding in self._examine(Cluster("", unused))[0]:
                self._results.add_general(rule, self._rules.forced_level(rule), finding)

    def require_input(self) -> None:
        """An audit of nothing fails. Raises `UsageError` if there is nothing to report either."""
        if self._ledger.has_audited or self._ledger.has_failed:
            return
        where = ", ".join(map(self._project.display_path, self._project.asked))
        reasons = [omission.message for omission in self._omissions.finished()][:5]
        if not reasons:
            raise UsageError(
                f"nothing to audit in {where}: found no manifest, chart, kustomization, inventory"
                " or node settings outside what .gitignore and `exclude` name"
            )
        self._failures.add(f"nothing was audited in {where}", "; ".join(reasons))

    def report(self) -> Report:
        omissions = self._omissions.finished()
        coverage = self._ledger.finished(omissions)
        return Report(
            root=self._project.workspace.root,
            display_path=self._project.display_path,
            rules=self._rules,
            clusters=self._summaries,
            objects=self._ledger.objects,
            results=self._results.finished(),
            omissions=omissions,
            failures=self._failures.sorted(),
            suppressed=self._results.suppressed,
            broken_paths=self._broken_paths,
            coverage=coverage,
            varied=self._varied,
        )
