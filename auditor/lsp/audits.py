"""Audits one folder again and again, and loads only what has changed in between."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from auditor.documents.source import Location
from auditor.engine.audit import Audit
from auditor.engine.errors import Failures
from auditor.engine.fixes.states import State
from auditor.engine.grouping.assembly import Assembled
from auditor.engine.grouping.clusters import clusters_of
from auditor.engine.loading.discovery import discover_with_files
from auditor.engine.loading.loader import identity
from auditor.engine.loading.recording import stamp_on_disk
from auditor.engine.loading.reuse import Memory
from auditor.engine.project.config import CONFIG_NAME
from auditor.engine.project.request import Project, Request, open_project
from auditor.engine.project.selection import Selection
from auditor.engine.registry import Registry
from auditor.engine.results.baselining import open_baseline, with_baseline
from auditor.engine.results.repeats import folded
from auditor.engine.varying.choosing import Package, may_vary, undeployed
from auditor.engine.varying.running import Varied, vary
from auditor.findings.finding import Level
from auditor.findings.redaction import redacted, redacted_result
from auditor.findings.report import Result
from auditor.findings.rule import Rule
from auditor.lsp.previews import first_reader_edited, previewed, readers
from auditor.lsp.reuse import ReusingAudit, Verdict
from auditor.lsp.safe_fixes import SafeFixes
from auditor.lsp.snapshots import Buffers, Snapshot, only_unsaved
from auditor.model.cluster import Cluster
from auditor.sources.units import Role
from auditor.sources.variations import Variable


class Superseded(BaseException):
    """A newer edit has made the audit pointless. No guard takes this for a rule's crash."""


class FolderAuditor:
    """Use it from one thread. `checkpoint` may raise `Superseded`."""

    def __init__(self, folder: Path, registry: Registry) -> None:
        self.folder = folder
        self._memory = Memory()
        self._verdicts: dict[str, Verdict] = {}
        self._has_succeeded = False
        self._varied: dict[Variable, Varied] = {}
        self.unvaried: list[Package] = []  # since the last audit
        self._registry = registry
        self._request = Request(paths=[folder])

    def audit(self, buffers: Buffers, checkpoint: Callable[[], None] = lambda: None) -> Snapshot:
        """What `check` would find if the buffers were saved. Raises `UsageError`."""
        unsaved = only_unsaved(buffers)
        snapshot = self._audit(unsaved, checkpoint)
        # A release is loaded again when its values change, but not when their lines only move.
        blamed = (line for verdict in self._verdicts.values() for line in verdict.blamed_lines())
        if any(self._memory.is_outdated(at.source) for at in (*_locations(snapshot), *blamed)):
            self._memory.keep_only_manifests()
            snapshot = self._audit(unsaved, checkpoint)
        return snapshot

    def preview(
        self, last: Snapshot, buffers: Buffers, file: Path, checkpoint: Callable[[], None]
    ) -> Snapshot | None:
        """For an edit of the `file`, unless the whole audit has no more to do than this."""
        reading = readers(last.clusters, last.path_of(file))
        if last.failures or not (last.state and reading):
            return None
        is_rendered = reading[0][1].unit.role is not Role.INSTALLER and not reading[0][1].is_file
        if not (is_rendered or reading[1:] or last.clusters[1:]):
            return None
        checkpoint()
        self._registry.failures = Failures()
        now = first_reader_edited(last, only_unsaved(buffers), file)
        if not (now and now.clusters) or any(each.failed for each in now.clusters[0].units):
            return None
        before = self._results(last.state.project, reading[0][0], checkpoint)
        # The baseline, or what another cluster shows, takes these out of the whole report.
        hidden = {each.fingerprint for each in before} - {each.fingerprint for each in last.results}
        found = self._results(now.project, now.clusters[0], checkpoint)
        return previewed(
            last, now, [each for each in found if each.fingerprint not in hidden], file
        )

    def _results(
        self, project: Project, assembled: Assembled, checkpoint: Callable[[], None]
    ) -> list[Result]:
        rules = _Interruptible(self._registry, project.config.levels, checkpoint)
        audit = ReusingAudit(project, rules, self._request, self._registry)
        return list(map(redacted_result, audit.results_in(assembled, self._verdicts)))

    def vary_one(self, checkpoint: Callable[[], None]) -> bool:
        """Whether that gave something for the next audit to report."""
        package = self.unvaried[-1]
        varied = self._varied[package.variable] = vary(package, self._registry, checkpoint)
        self.unvaried.pop()
        return bool(varied.findings or varied.failures)

    def _add_varied(self, audit: Audit, packages: Sequence[Package], *, wanted: bool) -> None:
        """Only what is known already, since the first answer must not wait for more renders."""
        known = (package.variable for package in packages if package.variable in self._varied)
        self._varied = {variable: self._varied[variable] for variable in known if wanted}
        waiting = [package for package in packages if package.variable not in self._varied]
        self.unvaried = waiting if wanted else []
        audit.add_varied(self._varied.values())
        audit.review_ignores([package.variable.path for package in waiting])

    def _audit(self, unsaved: Buffers, checkpoint: Callable[[], None]) -> Snapshot:
        self._registry.failures = Failures()
        opened = open_project(self._request, self._registry)
        loader = self._memory.loader(opened, unsaved, self._registry)
        loader.checkpoint = checkpoint
        project, root = loader.project, loader.workspace.root
        units, taken = discover_with_files(project, self._registry)
        settings = [stamp_on_disk(root / name) for name in (CONFIG_NAME, ".gitignore")]
        self._memory.expect((list(map(identity, units)), taken, settings))
        checkpoint()
        rules = _Interruptible(self._registry, project.config.levels, checkpoint)
        audit = ReusingAudit(project, rules, self._request, self._registry)
        clusters, verdicts = [], {}
        earlier = self._verdicts if self._has_succeeded else {}
        for assembled in clusters_of(units, project, self._request, loader):
            verdicts[assembled.cluster.name] = audit.add_or_reuse(assembled, earlier)
            clusters.append(assembled)
        wanted = may_vary(project, self._request)
        self._add_varied(audit, undeployed(clusters, project), wanted=wanted)
        baseline = open_baseline(self._request, project)
        report = redacted(folded(with_baseline(audit.report(), baseline, project, self._request)))
        loader.finish()
        self._verdicts, self._has_succeeded = verdicts, not report.failures
        audited = State(replace(self._request, buffers=unsaved), project, loader, clusters)
        found = report.results, report.omissions, report.failures, report.coverage.units
        return Snapshot(root, *found, unsaved, audited, SafeFixes(report, audited))


class _Interruptible(Selection):
    """The rules of an audit, with a chance to give up before each one."""

    def __init__(
        self, registry: Registry, levels: Mapping[str, Level | None], checkpoint: Callable[[], None]
    ) -> None:
        super().__init__(registry, levels)
        self._checkpoint = checkpoint

    def concerning(self, cluster: Cluster) -> Iterator[Rule]:
        for rule in super().concerning(cluster):
            self._checkpoint()
            yield rule


def _locations(snapshot: Snapshot) -> Iterator[Location]:
    for result in snapshot.results:
        yield from (place.location for place in (result.at, *result.related))
    yield from (omission.location for omission in snapshot.omissions if omission.location)
