"""Loads what PATH or a change can affect, and the rest only when a finding depends on it."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path

from auditor.documents.workspace import parent
from auditor.engine.grouping.assembly import Assembled
from auditor.engine.grouping.interests import offered_by
from auditor.engine.grouping.roots import OWN_ROOT
from auditor.engine.grouping.sides import Focus, Side, objects_in
from auditor.engine.grouping.vocabulary import Passage
from auditor.engine.loading.discovery import discover
from auditor.engine.loading.loader import Loaded, Loader, identity
from auditor.engine.loading.sparing import Needs, Sparing, UnitName, name_of
from auditor.engine.project.config import CONFIG_NAME
from auditor.engine.project.request import Project, Request
from auditor.engine.registry import Registry
from auditor.findings.finding import Finding, Level
from auditor.sources.units import Role, Unit

# Fewer save too little to be worth a report that counts only a part.
MIN_SPARED = 4
# Those that say what git, Helm and Flux leave out.
_SETTINGS = re.compile(r"(^|/)\.(\w+ignore|gitmodules)$")
# Their names often end in a hash or a version.
_RENAMED_OFTEN = ("ConfigMap", "Secret", "Job")

Assembler = Callable[[list[Unit], Project, Request, Loader], Iterable[Assembled]]


class Demand:
    """For one state, or for the new and the old one of a `diff`. These load the same units."""

    def __init__(
        self, is_asked: Callable[[str], bool], request: Request, registry: Registry
    ) -> None:
        self._needs, self._registry = Needs(is_asked), registry
        # A plugin may relate any two objects, and these flags are about whole clusters.
        whole = request.clusters or request.upkeep or request.lists_gaps
        self._needs.everything = bool(registry.installed or whole)
        self._sides: list[Side] = []
        self._passage = cache(Passage)

    def add(self, project: Project, request: Request, assembler: Assembler) -> Loader:
        if self._needs.asks_for(_settings(project, request)):
            self._needs.everything = True
        loader = Loader(project.workspace, self._registry, project.left_out, request.progress)
        loader.sparing = Sparing(project, self._needs)
        assemble = partial(assembler, discover(project, self._registry), project, request, loader)
        self._sides.append(Side(project, loader, loader.sparing, assemble, self._passage))
        return loader

    @property
    def has_spared(self) -> bool:
        return any(side.loader.spared for side in self._sides)

    def clusters(self) -> list[Sequence[Assembled]]:
        """Those of each side."""
        is_first = not any(side.clusters for side in self._sides)
        while True:
            for side in self._sides:
                side.clusters = list(side.assemble())
            if is_first and self.has_spared:
                is_first = False
                self._needs.everything |= self._is_unclear()
            # Such roots are told apart by what their Applications read, which only a build shows.
            bases = (each.group.basis for side in self._sides for each in side.clusters)
            self._needs.everything |= OWN_ROOT in bases
            if self.has_spared and not self._needs.everything:
                self._need(self._concerned())
            if not (self._forget_needed() or self._widen_for_names()):
                break
        for side in self._sides:
            side.project.listing.spared = {p for u in side.loader.spared for p in side.paths(u)}
        return [side.clusters for side in self._sides]

    def widen_for(self, raised: Iterable[tuple[Assembled, Finding, bool]]) -> bool:
        """Whether more must be loaded, since it may change one of these findings."""
        if not self.has_spared:
            return False
        for assembled, finding, is_doubted in raised:
            side = next(s for s in self._sides if any(assembled is a for a in s.clusters))
            if is_doubted:
                self._need(assembled.spared)
            # Whether nothing deploys it, and so its level, goes by what the others really read.
            is_apart = assembled.group.alone and not assembled.spared
            if is_apart and side.spares_syncs and finding.level is not Level.NOTE:
                self._needs.everything = True
            self._need(side.may_excuse(assembled, finding))
        return self._forget_needed()

    def reached(self) -> set[str] | None:
        """The files and folders of the units that are asked for, unless nothing was spared."""
        if not self.has_spared:
            return None
        foci = (_with_deployed(side, self._asked(side)) for side in self._sides)
        return {path for focus in foci for own in focus.values() for path in own}

    def _is_unclear(self) -> bool:
        """Whether the units that are asked for cannot be told from the rest, or are most of it."""
        if max(len(side.loader.spared) for side in self._sides) < MIN_SPARED:
            return True
        read = {path for side in self._sides for u in side.loader.units for path in side.paths(u)}
        for side in self._sides:
            listing = side.project.listing
            settings = (path for path in listing.files if _SETTINGS.search(path))
            if self._needs.asks_for({*listing.taken, *settings} - read):
                return True
            if side.spares_syncs and self._may_be_misplaced(side):
                return True
        return False

    def _may_be_misplaced(self, side: Side) -> bool:
        """Whether what is spared may put an asked unit, which nothing deploys, in a cluster.

        One that stands alone is taken for another overlay, if something else deploys PATH.
        """
        asked = self._asked(side)
        is_deployed = any(u.further and self._needs.asks_for(u.includes) for u in asked)
        return any(
            loaded.is_file or not (assembled.group.alone and is_deployed)
            for assembled in side.clusters
            for loaded in assembled.units
            if loaded in asked and not loaded.further
        )

    def _widen_for_names(self) -> bool:
        """Any unit may rely on an object, label or port that goes, by a name that it puts together.

        What names an object that comes may lie in another cluster, as a collection's charts do.
        """
        if len(self._sides) < 2 or not self.has_spared:
            return False
        new, old = (_names(side.loader.units) for side in self._sides)
        self._needs.everything = not old <= new
        offers = _offers(self._sides[0].loader.units)
        for assembled in (each for each in self._sides[1].clusters if each.spared):
            if not _offers(assembled.units) <= offers:
                self._need(assembled.spared)
        come, side = {name.lower() for *_, name in new - old}, self._sides[0]
        for loaded in side.loader.spared if come else ():
            if come & side.text_of(loaded).words:
                self._need([loaded])
        return self._forget_needed()

    def _need(self, units: Iterable[Loaded]) -> None:
        self._needs.units.update(name_of(loaded.unit) for loaded in units)

    def _forget_needed(self) -> bool:
        """Whether a unit that was spared is needed now. Its loader then forgets it."""
        spared = (loaded for side in self._sides for loaded in side.loader.spared)
        needed = {u for u in spared if u.resources or self._needs.include(u.unit, u.includes)}
        self._need(needed)
        for side in self._sides:
            side.loader.forget(needed)
        return bool(needed)

    def _concerned(self) -> Iterator[Loaded]:
        asked = [self._asked(side) for side in self._sides]
        foci = list(map(_with_deployed, self._sides, asked))
        yield from (loaded for focus in foci for loaded in focus)
        for side, focus in zip(self._sides, foci, strict=True):
            yield from side.may_complete_paths(focus)
            # What only one side deploys, the other may hold on its own.
            for other in (other for other in self._sides if other is not side):
                names = {name_of(loaded.unit) for loaded in other.loader.units}
                paths = {p for u in focus if name_of(u.unit) not in names for p in side.paths(u)}
                yield from (u for u in other.loader.spared if u.unit.path in paths)
        # Most names are known only once the units that are asked for have been loaded.
        if any(loaded.spared for focus in foci for loaded in focus):
            return
        for side, focus, starts in zip(self._sides, foci, asked, strict=True):
            for assembled in side.clusters:
                # Another cluster may deploy from the same file, and yet read nothing of PATH.
                parts = (loaded for loaded in assembled.group.neighbours if loaded.further)
                if starts.keys().isdisjoint((*assembled.units, *parts)):
                    continue
                if own := {loaded: focus[loaded] for loaded in assembled.units if loaded in focus}:
                    yield from side.related(assembled, own)

    def _asked(self, side: Side) -> Focus:
        """The units that are asked for or differ between the sides."""
        others = (other.loader.units for other in self._sides if other is not side)
        twins = [{identity(loaded.unit) for loaded in each} for each in others]
        asked: Focus = {}
        for loaded in (loaded for loaded in side.loader.units if loaded.facts):
            if any(loaded.further and identity(loaded.unit) not in each for each in twins):
                asked[loaded] = side.paths(loaded)
            elif paths := self._asked_part(loaded, side.paths(loaded)):
                asked[loaded] = paths
        return asked

    def _asked_part(self, loaded: Loaded, paths: set[str]) -> set[str]:
        """Of a large unit, a file of objects stands for its folder. A patch stands for it all."""
        asked = {path for path in paths if self._needs.asks_for([path])}
        if loaded.variables or not asked <= {item.source for item in loaded.resources}:
            return paths
        folders = set(map(parent, asked))
        return {path for path in paths if parent(path) in folders}


def _with_deployed(side: Side, asked: Focus) -> Focus:
    """Those that are asked for, and what they deploy."""
    units, pending = side.loader.units, asked
    focus: Focus = {}
    while pending:
        focus |= pending
        askers = {item.source for item in objects_in(pending)}
        askers |= {u.unit.path for u in pending if u.unit.role is Role.DEPLOYER}
        deployed = (u for u in units if u.further and u.unit.path in askers)
        pending = {u: side.paths(u) for u in deployed if focus.get(u) != side.paths(u)}
    return focus


def _settings(project: Project, request: Request) -> list[str]:
    """The config file and those of extra variables, which the search may not have come across."""
    options = (request.options, *(cluster.options for cluster in project.config.clusters))
    named = [Path(item[1:]) for each in options for item in each.extra_vars if item[:1] == "@"]
    named += filter(None, [request.config])
    return [CONFIG_NAME, *(project.workspace.relative(path.resolve()) for path in named)]


def _names(units: Iterable[Loaded]) -> set[tuple[UnitName, str, str | None, str]]:
    return {
        (name_of(loaded.unit), item.kind, item.namespace, item.name)
        for loaded in units
        for item in loaded.resources
        if item.kind not in _RENAMED_OFTEN
    }


def _offers(units: Iterable[Loaded]) -> set[tuple[UnitName, str, str, str]]:
    return {
        (name_of(loaded.unit), item.id, *offer)
        for loaded in units
        for item in loaded.defining
        for offer in offered_by(item)
    }
