"""Keeps the one record of what an audit covered."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain

from msgspec.structs import replace

from auditor.documents.workspace import STDIN, with_parents
from auditor.engine.errors import Failures
from auditor.engine.grouping.assembly import Assembled
from auditor.engine.grouping.scope import Scope
from auditor.engine.loading.loader import Loaded
from auditor.engine.project.request import Project
from auditor.findings.coverage import FILE, UNREACHED, Coverage, Covered, Ending, Whereabouts
from auditor.findings.report import Omission
from auditor.findings.wording import some
from auditor.model.cluster import grouped
from auditor.model.gaps import Gap
from auditor.model.resources import object_id
from auditor.sources.references import ModelledChart
from auditor.sources.units import Includes, Role

_FILES = (Role.PLAIN, Role.DEPLOYER)
_UNPLACED = "no cluster of the config file takes it"
_UNUSED = "no unit that was audited reads it"


class Ledger:
    """With `some_clusters`, `--cluster` has left the others out."""

    def __init__(
        self, project: Project, scope: Scope, failures: Failures, *, some_clusters: bool
    ) -> None:
        self._project, self._scope, self._failures = project, scope, failures
        self._some_clusters = some_clusters
        self._clusters: dict[Loaded, set[str]] = {}
        self._touched: dict[Loaded, None] = {}
        self._asked: set[Loaded] = set()
        self._readers: dict[str, list[Loaded]] = {}
        self._failed: dict[Gap, None] = {}
        self._unused: dict[Loaded, str] = {}

    @property
    def objects(self) -> int:
        return sum(len(loaded.resources) for loaded in self._touched)

    @property
    def has_failed(self) -> bool:
        return bool(self._failed or self._failures.sorted())

    @property
    def has_audited(self) -> bool:
        return any(_ending(loaded) is Ending.AUDITED for loaded in self._touched)

    def note_cluster(self, assembled: Assembled) -> None:
        self._scope.enter(assembled)
        for loaded in assembled.units:
            if loaded not in self._clusters:
                for path in set(loaded.paths):
                    self._readers.setdefault(path, []).append(loaded)
            self._clusters.setdefault(loaded, set()).add(assembled.cluster.name)
            if self._unused.get(loaded) != "":
                self._unused[loaded] = assembled.group.why_unused([loaded.unit.path])
            if self._scope.asks_for(loaded):
                self._asked.add(loaded)
            if self._scope.touches(loaded):
                self._touched[loaded] = None
                for gap in loaded.gaps:
                    self.note_gap(assembled, gap)

    def note_gap(self, assembled: Assembled, gap: Gap) -> None:
        """One that the report depends on. What nothing deploys cannot make it incomplete."""
        if gap.failed and not assembled.group.unused:
            self._failed[gap] = None

    def unread(self) -> Iterator[Covered]:
        """The input that no gap speaks of, since no audited cluster holds it."""
        for unit in self._project.listing.unplaced:
            yield _unread(unit.kind, unit.path, _UNPLACED, unit.variant)
        yield from (file for file in self._files() if file.reason == _UNUSED)

    def finished(self, omissions: Sequence[Omission]) -> Coverage:
        for loaded in self._touched:
            self._failed |= dict.fromkeys(loaded.late_failures)
        causes = grouped(
            self._failed, lambda gap: "; ".join(filter(None, (gap.reason, gap.remedy)))
        )
        for cause, gaps in causes.items():
            self._failures.add(some(sorted({gap.subject for gap in gaps}), 1), cause)
        units = [self._covered(loaded) for loaded in self._touched if not loaded.is_file]
        units += (entry for entry in self.unread() if entry.kind != FILE)
        accepted = {omission.subject for omission in omissions if omission.accepted}

        def marked(entries: Iterable[Covered]) -> list[Covered]:
            return [replace(e, accepted=True) if e.subject in accepted else e for e in entries]

        return Coverage(
            units=marked(dict.fromkeys(units)),
            files=marked(self._files()),
            complete=not self._failures.sorted(),
            looked_for=partial(self._looked_for, [o for o in omissions if not o.advisory]),
        )

    def _covered(self, loaded: Loaded) -> Covered:
        return replace(covered(loaded), unused=self._unused[loaded])

    def _files(self) -> Iterator[Covered]:
        listing = self._project.listing
        for path, reason in listing.excluded.items():
            if self._project.was_asked_for(path):
                yield Covered(FILE, path, Ending.EXCLUDED, reason)
        candidates = {unit.path for unit in listing.units if unit.role in _FILES}
        for path in sorted(filter(self._project.was_asked_for, {*listing.files, *candidates})):
            readers = self._readers_of(path) if path in listing.taken else self._readers.get(path)
            if path in listing.blank or not (
                readers or path in candidates or path in listing.taken
            ):
                yield Covered(FILE, path, Ending.NOT_KUBERNETES)
            elif readers:
                # A file of HelmReleases is audited, whatever becomes of the releases.
                own = [u for u in readers if not (u.further and u.unit.path == path)] or readers
                best = min(
                    map(self._covered, own), key=lambda entry: entry.ending != Ending.AUDITED
                )
                yield replace(best, kind=FILE, path=path, variant="", objects=_count(own, path))
            elif path in listing.skipped:
                yield Covered(FILE, path, Ending.EXCLUDED, listing.skipped[path])
            elif path in listing.spared:
                yield Covered(FILE, path, Ending.EXCLUDED, UNREACHED)
            elif self._some_clusters:
                yield Covered(FILE, path, Ending.EXCLUDED, "`--cluster` leaves it out")
            else:
                yield _unread(FILE, path, _UNUSED)

    def _readers_of(self, path: str) -> list[Loaded]:
        """The units that read this file, else the nearest folder above it."""
        return next(filter(None, map(self._readers.get, with_parents(path))), [])

    def _looked_for(self, omissions: Sequence[Omission], earlier: Whereabouts) -> bool:
        paths = [earlier.path, *earlier.evidence]
        if not any(self._is_asked(path, earlier.clusters) for path in paths):
            return False
        excluded = self._project.listing.excluded
        if any(folder in excluded for path in paths for folder in with_parents(path)):
            return False
        if any(_is_about(o, earlier) for o in omissions if o.message not in earlier.open_before):
            return False
        readers = [loaded for path in paths for loaded in self._readers_of(path)]
        unread = chain(self._project.listing.spared, (entry.path for entry in self.unread()))
        if not readers and any(path in paths for path in unread):
            return False
        is_seen = any(_holds(loaded, earlier.object) for loaded in readers)
        # What does not build may not even show which files it would have read.
        broken = (
            loaded
            for loaded, clusters in self._clusters.items()
            if loaded.refused or loaded.failed
            if not (is_seen and clusters.isdisjoint(earlier.clusters))
        )
        if any(_may_hold(loaded, earlier) for loaded in broken):
            return False
        return all(_shows(loaded, earlier, is_seen) for loaded in readers)

    def _is_asked(self, path: str, clusters: Sequence[str]) -> bool:
        """A base outside PATH is, if PATH asks for each of its users."""
        if self._project.was_asked_for(path) and (path == STDIN or not path.startswith("../")):
            return True
        readers = self._readers_of(path)
        audited = {name for loaded in readers for name in self._clusters[loaded]}
        return bool(readers) and self._asked.issuperset(readers) and audited.issuperset(clusters)


def _own_gaps(loaded: Loaded) -> list[Gap]:
    return [gap for gap in loaded.gaps if gap.failed or (gap.listed and not gap.advisory)]


def _ending(loaded: Loaded) -> Ending:
    if loaded.resources or loaded.refused:
        return Ending.AUDITED
    has_facts = any(type(fact) not in (Gap, Includes) for fact in loaded.facts)
    # What a release's values declare is no substitute for its objects.
    if has_facts and (loaded.is_file or loaded.unit.role is Role.INSTALLER):
        return Ending.AUDITED
    if loaded.gaps:
        return Ending.NOT_CHECKED
    return Ending.NOT_KUBERNETES if loaded.is_file else Ending.AUDITED


def covered(loaded: Loaded) -> Covered:
    unit, ending = loaded.unit, _ending(loaded)
    gaps = _own_gaps(loaded) or (loaded.gaps if ending is Ending.NOT_CHECKED else [])
    entry = Covered(unit.kind, unit.path, ending, "", unit.variant, len(loaded.resources))
    models = {f"{it.name} {it.version}" for it in loaded.facts if type(it) is ModelledChart}
    entry = replace(entry, modelled=", ".join(sorted(models)))
    if any(gap.kinds != frozenset() or gap.hides_values for gap in gaps):
        entry = replace(entry, may_lack_objects=True)
    for gap in gaps:
        return replace(entry, reason=gap.reason, subject=gap.subject, remedy=gap.remedy)
    return entry


def _unread(kind: str, path: str, reason: str, variant: str = "") -> Covered:
    subject = f"{'File' if kind == 'manifests' else kind.capitalize()}/{path}"
    remedy = "add it to a cluster or unit, or exclude it"
    return Covered(kind, path, Ending.NOT_CHECKED, reason, variant, subject=subject, remedy=remedy)


def _count(readers: Iterable[Loaded], path: str) -> int:
    return sum(len(u.resources) for u in readers if u.is_file and u.unit.path == path)


def _kind_and_name(subject: str) -> tuple[str, str]:
    """A document need not state the namespace that its object ends up in."""
    return subject.partition("/")[0], subject.rpartition("/")[2]


def _is_about(omission: Omission, earlier: Whereabouts) -> bool:
    if earlier.object:
        return _kind_and_name(omission.subject) == _kind_and_name(earlier.object)
    return omission.location is not None and omission.location.path == earlier.path


def _holds(loaded: Loaded, subject: str) -> bool:
    return any(object_id(resource.root) == subject for resource in loaded.resources)


def _may_hold(broken: Loaded, earlier: Whereabouts) -> bool:
    kind = earlier.object.partition("/")[0]
    return bool(kind) and any(gap.may_supply(kind) for gap in broken.gaps)


def _shows(reader: Loaded, earlier: Whereabouts, is_seen: bool) -> bool:
    """Whether a unit that reads the finding's file shows enough of itself to tell."""
    if reader.further and reader.unit.path in (earlier.path, *earlier.evidence) and is_seen:
        return True  # the finding is about the object that asks for it
    if _ending(reader) is Ending.NOT_CHECKED or reader.failed:
        return False
    if earlier.object:
        return _holds(reader, earlier.object) or not (_own_gaps(reader) or reader.refused)
    # Each document of a plain file is parsed, whereas a build stops at its first error.
    is_cut_short = reader.refused and not reader.is_file
    return not (is_cut_short or any(gap.hides_values for gap in reader.gaps))
