"""Joins units into clusters where the config file does not."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import takewhile
from posixpath import commonpath

from msgspec import Struct
from msgspec.structs import replace

from auditor.documents.workspace import is_within, parent
from auditor.engine.grouping.alternatives import alternatives, superseded
from auditor.engine.grouping.environments import Environment, environments, names_environment
from auditor.engine.grouping.examples import by_example
from auditor.engine.grouping.roots import by_root
from auditor.engine.grouping.unsynced import Unsynced, unsynced_units
from auditor.engine.grouping.unused import Unused, unused_units
from auditor.engine.loading.following import Survey
from auditor.engine.loading.loader import Loaded
from auditor.engine.project.config import ClusterConfig
from auditor.model.cluster import grouped
from auditor.sources.environments import canonical
from auditor.sources.units import Role

DEFAULT_NAME = "default"


class Group(Struct, frozen=True):
    """The units of one cluster. One that stands `alone` is part of some unknown cluster.

    `neighbours` are not in it, but may be installed beside it for all that the files show.
    """

    name: str
    basis: str
    units: Sequence[Loaded]
    config: ClusterConfig | None = None
    alone: bool = False
    neighbours: Sequence[Loaded] = ()
    unused: Unused | None = None
    is_example: bool = False
    unsynced: Mapping[str, Unsynced] = {}

    def why_unused(self, paths: Iterable[str], *, is_reference: bool = False) -> str:
        """The reason, if something that is written in these files is never deployed."""
        unused = self.unused
        return unused.reason if unused and unused.covers(paths, is_reference=is_reference) else ""

    def why_unsynced(self, units: Iterable[Loaded], *, is_refused: bool) -> str:
        """The reason, if there is one for each of the units that hold a fault."""
        reasons = [self.unsynced.get(loaded.unit.path) for loaded in units]
        counted = [why.reason for why in reasons if why and (is_refused or not why.only_if_refused)]
        return counted[0] if counted and len(counted) == len(reasons) else ""


def group_units(found: Survey) -> list[Group]:
    """Unused units are grouped apart, so that they supply nothing to the others."""
    unused = unused_units(found)
    live = [loaded for loaded in found.entries if loaded.facts and loaded not in unused]
    unsynced = unsynced_units(found, unused)
    groups = [replace(group, unsynced=unsynced) for group in _grouped(live, found)]
    names = {group.name for group in groups}
    for why, own in grouped(unused, unused.__getitem__).items():
        for group in _grouped(own, found):
            if why.package:
                group = replace(group, name=own[0].unit.label, basis="a chart on its own")
            elif not group.alone:
                group = _as_example(_common_folder(group), group)
            name = f"{group.name} (unused)" if group.name in names else group.name
            names.add(name)
            nearby = [*group.neighbours, *live, *found.deployed]
            groups.append(replace(group, name=name, alone=True, neighbours=nearby, unused=why))
    return groups


def _common_folder(group: Group) -> str:
    """Or the first unit's own path, if that is the root."""
    folders = [parent(u.unit.path) if u.further else u.folder for u in group.units]
    steps = takewhile(lambda step: not names_environment([step]), commonpath(folders).split("/"))
    return "/".join(steps) or group.units[0].unit.path


def _grouped(units: list[Loaded], found: Survey) -> list[Group]:
    alone = _standing_alone(units, found.deployers)
    standing_alone = [loaded for loaded in units if loaded in alone]
    together = [loaded for loaded in units if loaded not in alone]
    everything = [*units, *found.deployed]
    examples = by_example(together)
    rest = examples.pop("", [])
    outside = [*standing_alone, *(loaded for own in examples.values() for loaded in own)]
    groups = list(_joined(rest, found, outside))
    for folder, own in sorted(examples.items()):
        groups += (_as_example(folder, group) for group in _joined(own, found, everything))
    return groups + [
        Group(u.unit.label, f"a {u.unit.kind} on its own", [u], alone=True, neighbours=everything)
        for u in standing_alone
    ]


def _joined(units: list[Loaded], found: Survey, outside: list[Loaded]) -> Iterator[Group]:
    """One cluster for each environment, with the units that belong to none."""
    named = environments(units, found.roots)
    named |= by_root(units, found, named)
    named |= _values_sets(units, {environment.name for environment in named.values()})
    shared = [loaded for loaded in units if loaded not in named]
    by_name = grouped(named, lambda loaded: named[loaded].name)
    left_out = {name: superseded(shared, members) for name, members in by_name.items()}
    for name, members in sorted(by_name.items()):
        nearby = [*outside, *_not_told_apart(members, by_name, named)]
        nearby += [loaded for loaded in shared if loaded in left_out[name]]
        own = [*members, *(loaded for loaded in shared if loaded not in left_out[name])]
        yield from _split_alternatives(Group(name, named[members[0]].basis, own, neighbours=nearby))
    homeless = (u for u in shared if by_name and all(u in out for out in left_out.values()))
    for path, own in grouped(homeless, lambda loaded: loaded.unit.path).items():
        nearby = [*outside, *(loaded for loaded in units if loaded not in own)]
        group = Group(path, "each environment has its own", own, alone=True, neighbours=nearby)
        yield from _split_alternatives(group)
    if shared and not by_name:
        basis = "nothing shows more than one cluster"
        yield from _split_alternatives(Group(DEFAULT_NAME, basis, shared, neighbours=outside))


def _as_example(folder: str, group: Group) -> Group:
    group = replace(group, alone=True, is_example=True)
    if group.name == DEFAULT_NAME:
        return replace(group, name=folder, basis="an example on its own")
    name = group.name if is_within(group.name, folder) else f"{folder}: {group.name}"
    return replace(group, name=name)


def _not_told_apart(
    members: list[Loaded], by_name: dict[str, list[Loaded]], named: dict[Loaded, Environment]
) -> Iterator[Loaded]:
    """The units of other environments that may yet run beside these.

    An app with overlays `aws` and `local` says nothing of which one runs in `prod`, and sibling
    folders with no object in common may be parts of one cluster.
    """
    families = {"", *(named[member].family for member in members)}
    own = {resource.name for member in members for resource in member.defining}
    for others in by_name.values():
        if others is not members:
            unrelated = own.isdisjoint(item.name for other in others for item in other.defining)
            yield from (
                other for other in others if unrelated or named[other].family not in families
            )


def _standing_alone(units: Sequence[Loaded], deployers: set[Loaded]) -> set[Loaded]:
    packages, overlays = (
        [loaded for loaded in units if loaded.unit.role is role and loaded not in deployers]
        for role in (Role.PACKAGE, Role.OVERLAY)
    )
    # Beside Flux or Argo CD, what they do not deploy must not stand in for what they do.
    if deployers:
        return {*packages, *overlays}
    collection = len({loaded.unit.path for loaded in packages}) > 1
    # An overlay that did not build may be an alternative to any other.
    failed = filter(_did_not_build, overlays if len(overlays) > 1 else ())
    return {*(packages if collection else ()), *failed}


def _did_not_build(loaded: Loaded) -> bool:
    return not loaded.resources and any(gap.kinds is None for gap in loaded.gaps)


def _values_sets(units: Sequence[Loaded], known: set[str]) -> dict[Loaded, Environment]:
    packages = [loaded for loaded in units if loaded.unit.role is Role.PACKAGE]
    return {
        loaded: Environment(
            canonical(loaded.unit.variant or DEFAULT_NAME),
            "a chart's values sets",
            loaded.unit.path,
        )
        for variants in grouped(packages, lambda loaded: loaded.unit.path).values()
        for loaded in variants
        if len(variants) > 1 or canonical(loaded.unit.variant) in known
    }


def _split_alternatives(group: Group) -> Iterator[Group]:
    """Each alternative gets the rest of the cluster to itself."""
    ways = alternatives(group.units)
    if not ways:
        yield group
        return
    taken = dict.fromkeys(loaded for way in ways.values() for loaded in way)
    rest = [loaded for loaded in group.units if loaded not in taken]
    basis, nearby = "one of several ways to install the same objects", [*group.neighbours, *taken]
    for name, way in ways.items():
        name = name if group.name == DEFAULT_NAME else f"{group.name}: {name}"
        yield replace(group, name=name, basis=basis, units=[*way, *rest], neighbours=nearby)
