"""Joins units into clusters where the config file does not."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from auditor.engine.config import ClusterConfig
from auditor.engine.environments import Environment, canonical, environments
from auditor.engine.loading import Loaded
from auditor.model.cluster import grouped
from auditor.model.gaps import Gap
from auditor.sources.units import Role

DEFAULT_NAME = "default"
_DEFINING_KINDS = frozenset({"Deployment", "DaemonSet", "StatefulSet", "Service", "HelmRelease"})


@dataclass(frozen=True, slots=True)
class Group:
    """The units of one cluster. One that stands `alone` is part of some unknown cluster."""

    name: str
    basis: str
    units: Sequence[Loaded]
    config: ClusterConfig | None = None
    alone: bool = False


def group_units(units: Sequence[Loaded], deployers: set[Loaded]) -> list[Group]:
    """`deployers` hold objects that deploy other units, and so are never mere packages."""
    units = [loaded for loaded in units if loaded.facts]
    packages = [u for u in units if u.unit.role is Role.PACKAGE and u not in deployers]
    collection = len({loaded.unit.path for loaded in packages}) > 1 or bool(deployers)
    alone = set(packages if collection else ())
    overlays = [loaded for loaded in units if loaded.unit.role is Role.OVERLAY]
    if len(overlays) > 1:
        # One that did not build may be an alternative to any other, and must not hide their faults.
        alone.update(filter(_did_not_build, overlays))
    together = [loaded for loaded in units if loaded not in alone]
    named = environments(together)
    named |= _values_sets(together, {environment.name for environment in named.values()})
    shared = [loaded for loaded in together if loaded not in named]
    groups = [
        Group(name, named[members[0]].basis, [*members, *shared])
        for name, members in sorted(grouped(named, lambda loaded: named[loaded].name).items())
    ]
    if shared and not groups:
        groups = [Group(DEFAULT_NAME, "nothing shows more than one cluster", shared)]
    return [
        *(part for group in groups for part in _split_alternatives(group)),
        *(
            Group(loaded.unit.label, f"a {loaded.unit.kind} on its own", [loaded], alone=True)
            for loaded in units
            if loaded in alone
        ),
    ]


def _did_not_build(loaded: Loaded) -> bool:
    return not loaded.resources and any(type(f) is Gap and f.kinds is None for f in loaded.facts)


def _values_sets(units: Sequence[Loaded], known: set[str]) -> dict[Loaded, Environment]:
    packages = [loaded for loaded in units if loaded.unit.role is Role.PACKAGE and loaded.facts]
    return {
        loaded: Environment(canonical(loaded.unit.variant or DEFAULT_NAME), "a chart's values sets")
        for variants in grouped(packages, lambda loaded: loaded.unit.path).values()
        for loaded in variants
        if len(variants) > 1 or canonical(loaded.unit.variant) in known
    }


def _split_alternatives(group: Group) -> Iterator[Group]:
    """Overlays that define the same objects each get the rest of the cluster to themselves."""
    defined = {
        loaded: {resource.id for resource in loaded.resources if resource.kind in _DEFINING_KINDS}
        for loaded in group.units
        if loaded.unit.role in (Role.OVERLAY, Role.PACKAGE)
    }
    counts = Counter(name for names in defined.values() for name in names)
    rivals = [loaded for loaded, names in defined.items() if any(counts[n] > 1 for n in names)]
    if not rivals:
        yield group
        return
    rest = [loaded for loaded in group.units if loaded not in set(rivals)]
    paths = Counter(loaded.unit.label for loaded in rivals)
    for loaded in rivals:
        unit = loaded.unit
        name = unit.label if paths[unit.label] == 1 else f"{unit.label} as {unit.kind}"
        name = name if group.name == DEFAULT_NAME else f"{group.name}: {name}"
        yield Group(name, "one of several units that define the same objects", [loaded, *rest])
