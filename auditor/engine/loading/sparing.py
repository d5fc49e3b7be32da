"""Leaves charts unrendered and folders unbuilt until something needs them."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache

from msgspec import Struct

from auditor.engine.loading.reach import Reach
from auditor.engine.project.request import Project
from auditor.sources.bearing import may_deploy
from auditor.sources.references import (
    ChartReference,
    FolderReference,
    Reference,
    RemoteChart,
    content_key,
)
from auditor.sources.units import Includes, Unit

UnitName = tuple[str, ...]


def name_of(unit: Unit) -> UnitName:
    """It stays the same when the unit's values change. Clusters may each give it another folder."""
    return unit.kind, unit.path, unit.variant, *unit.takes[:1]


class Spared(Struct, frozen=True):
    """A fact that stands for a render or build. `given` is the text of what it would be given.

    With a `namespace`, every object is taken to go there.
    """

    given: str
    namespace: str = ""


class Needs:
    """What must be loaded. It only grows, and the two sides of a `diff` share it.

    A unit is needed if it is one of the `units` or reads an asked path.
    """

    def __init__(self, is_asked: Callable[[str], bool]) -> None:
        self._is_asked = cache(is_asked)
        self.units: set[UnitName] = set()
        self.everything = False

    def asks_for(self, paths: Iterable[str]) -> bool:
        return any(map(self._is_asked, paths))

    def include(self, unit: Unit, reads: Iterable[str]) -> bool:
        is_named = self.everything or name_of(unit) in self.units
        return is_named or self.asks_for((unit.path, *reads))


class Sparing:
    """Decides for one side. `reads` has what each unit that it was asked about may read."""

    def __init__(self, project: Project, needs: Needs) -> None:
        self.needs, self.reach = needs, Reach(project)
        self._is_folder = project.workspace.is_folder
        self.reads: dict[UnitName, frozenset[str]] = {}
        self._deploying: dict[str, bool] = {}

    def for_reference(self, unit: Unit, reference: Reference, content: str) -> list[object] | None:
        if isinstance(reference, ChartReference):
            chart = reference.chart
            name = chart.name if isinstance(chart, RemoteChart) else ""
            if may_deploy(content_key([name, reference.values]), has_charts=self.reach.has_charts):
                self.needs.units.add(name_of(unit))
            release = f"releaseName: {reference.release}\nnamespace: {reference.namespace or '${}'}"
            # The values of a remote chart name more namespaces than it is known to write to.
            namespace = reference.namespace if name else None
            spared = Spared(f"chart: {name}\n{release}\n{content}", namespace or "")
        elif isinstance(reference, FolderReference) and self._is_folder(reference.path):
            spared = Spared(content, self.reach.namespace_of(reference))
        else:
            return None
        return self.stand_in(unit, self.reach.starts_of(reference), spared)

    def stand_in(
        self, unit: Unit, starts: Sequence[str], spared: Spared | None = None
    ) -> list[object] | None:
        """Facts in the place of the unit's chart or folder, unless that must be loaded."""
        if self.needs.everything:
            return None
        reads, built, name = self.reach.of(starts), self.reach.built(starts), name_of(unit)
        self.reads[name] = self.reads.get(name, frozenset()) | reads
        # With all deployers loaded, what is deployed and where is decided as in a whole audit.
        if self.needs.include(unit, reads) or any(map(self._deploys, built)):
            return None
        spared = spared or Spared("", self.reach.namespace_of(FolderReference(unit.path)))
        return [spared, Includes(built)]

    def _deploys(self, path: str) -> bool:
        if path not in self._deploying:
            text = self.reach.text(path)
            self._deploying[path] = may_deploy(text, has_charts=self.reach.has_charts)
        return self._deploying[path]
