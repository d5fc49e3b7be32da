"""Limits a report to what PATH asks for. The rest of the root only gives knowledge."""

import posixpath
from collections.abc import Iterator, Sequence
from functools import cached_property

from auditor.documents.fields import Field
from auditor.documents.source import Location
from auditor.documents.workspace import STDIN, is_within
from auditor.engine.grouping.assembly import Assembled
from auditor.engine.loading.loader import Loaded
from auditor.engine.project.request import Project
from auditor.model.cluster import grouped
from auditor.model.gaps import Unreadable
from auditor.model.resources import Resource
from auditor.sources.units import Role


class Scope:
    """PATH asks for its files, for what its kustomizations build on, and for what it deploys."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._exclusions = project.left_out.exclusions
        self._entered: Assembled | None = None
        self._holders: dict[int, tuple[Loaded, Resource]] = {}
        self._asked_units: set[Loaded] = set()
        self._touched: dict[Loaded, bool] = {}
        self._refusals: set[tuple[str, int]] = set()

    @property
    def is_narrow(self) -> bool:
        return self._project.is_narrow

    def real_path(self, location: Location) -> str:
        """The same for every link through which a file is reached."""
        return self._project.workspace.real_path(location.path)

    def fingerprint_path(self, location: Location) -> str:
        path, origin = self.real_path(location), self._project.origin
        if origin != "." and path != STDIN:
            root = self._project.workspace.root.as_posix()
            path = posixpath.relpath(f"{root}/{path}", f"{root}/{origin}")
        return location.source.identity or path

    def enter(self, assembled: Assembled) -> None:
        """The other questions are about the cluster that was entered last."""
        if self._entered is assembled:
            return
        self._entered = assembled
        self._holders = {
            id(resource.root.value): (loaded, resource)
            for loaded in assembled.units
            for resource in loaded.resources
        }
        self._asked_units = set(self._deployed_by_path(assembled.units))
        self._touched |= dict.fromkeys(self._asked_units, True)
        self._refusals = set(self._stopped_builds(assembled.units))

    def owner(self, assembled: Assembled, field: Field) -> Loaded | None:
        """The unit of the object that holds a field."""
        self.enter(assembled)
        return self._holders.get(id(field.document.data), (None,))[0]

    def asks_for(self, loaded: Loaded) -> bool:
        return loaded in self._asked_units

    def touches(self, loaded: Loaded) -> bool:
        """Whether any of a unit is asked for."""
        if not self.is_narrow:
            return True
        if loaded not in self._touched:
            self._touched[loaded] = any(map(self.overlaps, loaded.paths))
        return self._touched[loaded]

    def overlaps(self, path: str) -> bool:
        return any(is_within(path, a) or is_within(a, path) for a in self._project.asked)

    def includes(self, locations: Sequence[Location], owner: Loaded | None) -> bool:
        """`locations` are a line and those that feed it, in an object of the `owner`."""
        if locations and self._exclusions.matches(locations[0].path):
            return False
        paths = [location.path for location in locations]
        if owner in self._asked_units or not (paths or owner):
            return True
        if any(map(self._project.was_asked_for, paths)):
            return True
        if any(_position(location) in self._refusals for location in locations):
            return True
        if owner is None and any(map(self._is_read_for_path, paths)):
            return True
        is_built_on = any(is_within(path, base) for path in paths for base in self._bases)
        return is_built_on and (owner is None or self.touches(owner))

    def reports(
        self, locations: Sequence[Location], owner: Loaded | None, evidence: Sequence[Field]
    ) -> bool:
        """A finding also belongs in the report if PATH breaks something that lies elsewhere."""
        if self._exclusions.matches(locations[0].path):
            return False
        return self.includes(locations, owner) or any(map(self._is_written_in_path, evidence))

    def may_report(self, fields: Sequence[Field]) -> bool:
        """Decided without finding their lines, which in a chart takes further renders."""
        holders = (self._holders.get(id(field.document.data)) for field in fields)
        return any(holder is None or self.touches(holder[0]) for holder in holders)

    def _is_read_for_path(self, path: str) -> bool:
        """An asked unit reads it; or no unit does, so that a flag or the config file names it."""
        if any(is_within(path, read) for unit in self._asked_units for read in unit.includes):
            return True
        units = self._entered.units if self._entered else ()
        is_unit = any(loaded.facts and loaded.unit.path == path for loaded in units)
        is_unit |= any(u.unit.role is Role.DEPLOYER and path in u.includes for u in units)
        return bool(units) and not is_unit and path not in self._project.listing.taken

    def _is_written_in_path(self, field: Field) -> bool:
        if not self.may_report([field]):
            return False
        lines = [field.locate(), *(location for location, _ in field.trail())]
        return any(self._project.was_asked_for(line.path) for line in lines if line.path)

    def _stopped_builds(self, units: Sequence[Loaded]) -> Iterator[tuple[str, int]]:
        """Where a build that holds some of PATH is refused, so that none of it is audited."""
        for loaded in units:
            if loaded.refused and not loaded.resources and self.touches(loaded):
                faults = (fact for fact in loaded.facts if type(fact) is Unreadable)
                yield from (_position(fault.at.locate()) for fault in faults)

    def _deployed_by_path(self, units: Sequence[Loaded]) -> Iterator[Loaded]:
        """The units in PATH, and those that their objects ask for in turn."""
        pending = [loaded for loaded in units if self._is_asked(loaded)]
        waiting = grouped((u for u in units if u.further), lambda loaded: loaded.unit.path)
        while pending:
            yield (loaded := pending.pop())
            if self.is_narrow:
                for source in {resource.source for resource in loaded.resources}:
                    pending += waiting.pop(source, ())

    def _is_asked(self, loaded: Loaded) -> bool:
        if self._project.was_asked_for(loaded.unit.path):
            return True
        # A release of a chart in PATH, or a kustomization in PATH that Flux builds.
        sources = {resource.source for resource in loaded.resources}
        return loaded.further and bool(sources) and all(map(self._project.was_asked_for, sources))

    @cached_property
    def _bases(self) -> set[str]:
        uses = self._project.listing.uses
        pending, found = list(filter(self._project.was_asked_for, uses)), set[str]()
        while pending:
            new = set(uses.get(pending.pop(), ())) - found
            found |= new
            pending += new
        # A base's folder may hold more than it names.
        return found - uses.keys()


def _position(location: Location) -> tuple[str, int]:
    return location.path, location.line
