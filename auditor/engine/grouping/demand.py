"""Loads what PATH or a change can affect, and the rest only when a finding depends on it."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from msgspec import Struct

from auditor.documents.fields import Field
from auditor.engine.grouping.assembly import Assembled
from auditor.engine.grouping.vocabulary import Interests, Text, words_at
from auditor.engine.loading.discovery import discover
from auditor.engine.loading.loader import Loaded, Loader, identity
from auditor.engine.loading.sparing import Needs, Sparing, name_of
from auditor.engine.project.request import Project, Request
from auditor.engine.registry import Registry
from auditor.findings.finding import Finding
from auditor.model.doubts import Unseen
from auditor.model.gaps import PODS_AND_SERVICES
from auditor.sources.units import Role, Unit

# Fewer save too little to be worth a report that counts only a part.
MIN_SPARED = 4
# The config file, and those that say what git, Helm and Flux leave out.
_SETTINGS = re.compile(r"(\.toml|(^|/)\.(\w+ignore|gitmodules))$")

Assembler = Callable[[list[Unit], Project, Request, Loader], Iterable[Assembled]]


class _Side(Struct):
    project: Project
    loader: Loader
    sparing: Sparing
    assemble: Callable[[], Iterable[Assembled]]
    clusters: Sequence[Assembled] = ()
    texts: dict[tuple[str, ...], Text] = {}

    def paths(self, loaded: Loaded) -> set[str]:
        reads = self.sparing.reads.get(name_of(loaded.unit), ())
        if loaded.unit.role is Role.INSTALLER:
            reads = self.sparing.reach.of([loaded.unit.path])
        return {loaded.unit.path, *loaded.includes, *reads}

    def text(self, *units: Loaded) -> Text:
        """Of a further unit, it has the object that asks for it, but not the rest of that file."""
        paths = {path for u in units for path in self.paths(u) - {u.further and u.unit.path}}
        given = [spared.given for u in units for spared in u.spared if u.further]
        for unit in (loaded.unit for loaded in units if loaded.further):
            given += (f"name: {unit.variant.rpartition('/')[2]}", unit.revision)
        key = (*sorted(paths), *given)
        if key not in self.texts:
            self.texts[key] = Text([*map(self.sparing.reach.text, sorted(paths)), *given])
        return self.texts[key]


class Demand:
    """For one state, or for the two that `diff` compares. These load the same units."""

    def __init__(
        self, is_asked: Callable[[str], bool], request: Request, registry: Registry
    ) -> None:
        self._needs, self._registry = Needs(is_asked), registry
        # A plugin may relate any two objects, and these flags are about whole clusters.
        whole = request.clusters or request.upkeep or request.lists_gaps
        self._needs.everything = bool(registry.installed or whole)
        self._sides: list[_Side] = []

    def add(self, project: Project, request: Request, assembler: Assembler) -> Loader:
        loader = Loader(project.workspace, self._registry, project.left_out, request.progress)
        loader.sparing = Sparing(project, self._needs)
        assemble = partial(assembler, discover(project, self._registry), project, request, loader)
        self._sides.append(_Side(project, loader, loader.sparing, assemble))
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
                self._needs.everything = self._is_unclear()
            if self.has_spared and not self._needs.everything:
                self._need(self._concerned())
            if not self._forget_needed():
                break
        for side in self._sides:
            side.project.listing.spared = {p for u in side.loader.spared for p in side.paths(u)}
        return [side.clusters for side in self._sides]

    def widen_for(self, doubted: Iterable[tuple[Assembled, Finding]]) -> bool:
        """Whether more must be loaded, since it may settle what one of these findings assumes."""
        if not self.has_spared:
            return False
        for assembled, finding in doubted:
            side = next(s for s in self._sides if any(assembled is a for a in s.clusters))
            self._need(assembled.spared)
            for doubt in finding.unless:
                if isinstance(doubt, Unseen):
                    self._need(self._may_hold(side, assembled, doubt, finding.at.field))
        return self._forget_needed()

    def reached(self) -> set[str] | None:
        """The files and folders of the units that are asked for, unless nothing was spared."""
        if not self.has_spared:
            return None
        units = ((side, loaded) for side in self._sides for loaded in self._focus(side))
        return {path for side, loaded in units for path in side.paths(loaded)}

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
            # Whether it is deployed after all may be written in what is spared.
            focus = self._focus(side)
            entries = (u for a in side.clusters for u in a.units if u in focus and not u.further)
            syncs = (u for u in side.loader.spared if u.further and u.unit.role is not Role.INSTALL)
            if any(entries) and any(syncs):
                return True
        return False

    def _need(self, units: Iterable[Loaded]) -> None:
        self._needs.units.update(name_of(loaded.unit) for loaded in units)

    def _forget_needed(self) -> bool:
        """Whether a unit that was spared is needed now. Its loader then forgets it."""
        needs, has_grown = self._needs, False
        while needed := [
            (side, loaded)
            for side in self._sides
            for loaded in side.loader.spared
            if loaded.resources or needs.include(loaded.unit, loaded.includes)
        ]:
            has_grown = True
            for side, loaded in needed:
                needs.add(loaded.unit, side.sparing.reads[name_of(loaded.unit)])
            for side in self._sides:
                side.loader.forget({loaded for _, loaded in needed})
        return has_grown

    def _concerned(self) -> Iterator[Loaded]:
        foci = [self._focus(side) for side in self._sides]
        yield from (loaded for focus in foci for loaded in focus)
        # Most names are known only once the units that are asked for have been loaded.
        if any(loaded.spared for focus in foci for loaded in focus):
            return
        for side, focus in zip(self._sides, foci, strict=True):
            for assembled in side.clusters:
                if own := [loaded for loaded in assembled.units if loaded in focus]:
                    yield from self._related(side, assembled, own)

    def _focus(self, side: _Side) -> set[Loaded]:
        """The units that are asked for or differ between the sides, and what they deploy."""
        units = side.loader.units
        others = (other.loader.units for other in self._sides if other is not side)
        twins = [{identity(loaded.unit) for loaded in each} for each in others]
        pending = [
            loaded
            for loaded in units
            if loaded.facts
            if self._needs.asks_for(side.paths(loaded))
            or any(loaded.further and identity(loaded.unit) not in each for each in twins)
        ]
        focus: set[Loaded] = set()
        while pending:
            focus.update(pending)
            askers = {item.source for loaded in pending for item in loaded.resources}
            askers |= {u.unit.path for u in pending if u.unit.role is Role.DEPLOYER}
            pending = [u for u in units if u.further and u.unit.path in askers and u not in focus]
        return focus

    def _related(self, side: _Side, assembled: Assembled, own: list[Loaded]) -> Sequence[Loaded]:
        """The spared units that may bear on these, or these on them."""
        # What shows no object describes the nodes, or the cluster as a whole.
        is_general = any(not (u.further or u.resources or u.gaps) for u in own)
        if is_general or not assembled.spared:
            return assembled.spared
        texts = {loaded: side.text(loaded) for loaded in assembled.spared}
        others, asker_files = list(set(texts.values())), {loaded.unit.path for loaded in own}
        interests = Interests(
            [item for loaded in own for item in loaded.resources],
            [item for item in assembled.cluster.resources if item.source in asker_files],
            side.text(*own),
        )
        found = set(interests.concerning(others))
        return [loaded for loaded in assembled.spared if texts[loaded] in found]

    def _may_hold(
        self, side: _Side, assembled: Assembled, absent: Unseen, at: Field
    ) -> Iterator[Loaded]:
        """A neighbour supplies no object, but leaves open whether one is absent."""
        sought = {absent.name} if absent.name else words_at(at)
        is_any = absent.kind in PODS_AND_SERVICES and not absent.name
        for loaded in (u for u in assembled.group.neighbours if u.spared):
            own = (loaded.unit.variant if loaded.further else loaded.unit.path).rpartition("/")[2]
            is_named_after = any(f"-{own}-" in f"-{name}-" for name in sought)
            parts = filter(None, (*sought, absent.namespace))
            if is_any or is_named_after or side.text(loaded).has_any(parts):
                yield loaded
