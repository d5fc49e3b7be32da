"""Follows objects that ask for further units, such as a Flux Kustomization.

It goes from the entry points down, so that nothing is built in a form that is never deployed.
"""

from collections.abc import Iterable, Sequence

from msgspec import Struct

from auditor.documents.workspace import is_within, with_parents
from auditor.engine.loading.loader import Loaded, Loader, identity
from auditor.model.cluster import Cluster
from auditor.sources.units import Options, Role, Unit

_MAX_ROUNDS = 20
_Key = tuple[str, ...]


def follow(loader: Loader, discovered: Sequence[Loaded], options: Options) -> list[Loaded]:
    """The units that these lead to, and those of them that nothing else includes.

    Some of those that are given may be outlines. None of those that are returned is.
    """
    reached, is_settled = _rounds(loader, _starting(discovered), options, from_top=True)
    if not is_settled:
        # A root that deploys itself and does not build hides the rest. Waiting would lose that.
        starting = _starting(loader.completed(discovered))
        reached, _ = _rounds(loader, starting, options, from_top=False)
    return reached


def _rounds(
    loader: Loader, starting: list[Loaded], options: Options, *, from_top: bool
) -> tuple[list[Loaded], bool]:
    """The last round's units, and whether another round would give the same.

    What an object asks for can depend on objects found later, such as a ConfigMap of variables.
    So each round asks afresh, and a unit that is no longer asked for drops out.
    """
    further: list[Loaded] = []
    seen: list[set[_Key]] = [set()]
    # One that shows no objects is a chart, which an object that is still to come may name.
    first = [loaded for loaded in _outermost(loader, starting, options) if loaded.resources]
    starting = _completing(loader, starting, first)
    while len(seen) <= _MAX_ROUNDS:
        current = _replacing(starting, further)
        units = _asked(loader, [loaded for loaded in current if not loaded.is_outline], options)
        keys = set(units) - (_early(units, current, seen[-1]) if from_top else set())
        keys = set(units) if keys in seen else keys
        if keys not in seen:
            seen.append(keys)
            further = loader.load([units[key] for key in sorted(keys)], options, further=True)
            continue
        outlines = [loaded for loaded in current if loaded.is_outline]
        if not outlines or keys != seen[-1]:
            return current, keys == seen[-1]
        starting = _completing(loader, starting, _outermost(loader, outlines, options) or outlines)
    if not from_top:
        loader.registry.failures.add("loading", f"references nest more than {_MAX_ROUNDS} deep")
    return _replacing(starting, further), False


def _asked(loader: Loader, units: Sequence[Loaded], options: Options) -> dict[_Key, Unit]:
    """The survey and each cluster go through the same rounds, so the answers are kept."""
    units = [loaded for loaded in units if loaded.facts and not loaded.spared]
    for_all, own = (tuple(units), None), (tuple(units), options)
    if (key := own if own in loader.asked else for_all) not in loader.asked:
        cluster = Cluster("", (fact for loaded in units for fact in loaded.facts))
        context = loader.context(options)
        asked: list[Unit] = loader.registry.collect(
            "cluster_auditor_follow", cluster=cluster, context=context
        )
        key = own if context.options.read else for_all
        every = (*cluster.facts(Unit), *asked)
        loader.asked[key] = {identity(u): u for u in every if u.role is not Role.INSTALL}
    return loader.asked[key]


def _outermost(loader: Loader, units: Sequence[Loaded], options: Options) -> list[Loaded]:
    """The outlines that no object of these units names, unless it is one of their own."""
    outlines = [loaded for loaded in units if loaded.is_outline]
    asked = list(_asked(loader, units, options).values()) if outlines else []
    named, holders = _Folders(asked), _holders(outlines)
    roots = {own for unit in asked for own in holders.get(unit.path, ()) if _takes(unit, own)}
    return [loaded for loaded in outlines if loaded in roots or loaded not in named]


def _early(units: dict[_Key, Unit], current: Sequence[Loaded], done: set[_Key]) -> set[_Key]:
    """Those first asked for by an object that is about to be deployed, or deployed differently."""
    new = {key: unit for key, unit in units.items() if key not in done}
    named, known = _Folders(new.values()), {key[:-1] for key in done}
    stale = done - units.keys()
    holders = _holders(
        loaded
        for loaded in current
        if not loaded.is_outline
        if (identity(loaded.unit) in stale if loaded.further else loaded in named)
    )
    return {
        key
        for key, unit in new.items()
        if unit.path in holders and key[:-1] not in known
        if not any(_takes(unit, own) for own in holders[unit.path])
    }


class _Folders:
    """Holds the units that lie in a folder which one of these is about to read."""

    def __init__(self, units: Iterable[Unit]) -> None:
        self._folders = {folder for unit in units for folder in unit.takes}

    def __contains__(self, loaded: Loaded) -> bool:
        return not self._folders.isdisjoint(with_parents(loaded.unit.path))


def _takes(unit: Unit, loaded: Loaded) -> bool:
    return any(is_within(loaded.unit.path, folder) for folder in unit.takes)


def _holders(units: Iterable[Loaded]) -> dict[str, list[Loaded]]:
    """By file, the units that have an object from it."""
    holders: dict[str, list[Loaded]] = {}
    for loaded in units:
        for source in {resource.source for resource in loaded.resources}:
            holders.setdefault(source, []).append(loaded)
    return holders


def _completing(loader: Loader, units: list[Loaded], chosen: Sequence[Loaded]) -> list[Loaded]:
    """The units, with the `chosen` outlines loaded in full. Those may include yet more."""
    whole = dict(zip(chosen, loader.completed(chosen), strict=True))
    return _starting([whole.get(loaded, loaded) for loaded in units]) if chosen else units


def _starting(units: Sequence[Loaded]) -> list[Loaded]:
    """The installs, and the discovered units that nothing among these includes."""
    found = [loaded for loaded in units if not loaded.further]
    included = {path for loaded in found for path in loaded.includes if path != loaded.unit.path}
    kept = [u for u in found if u.unit.path not in included or u.unit.role is Role.DEPLOYER]
    return _replacing(kept, [loaded for loaded in units if loaded.further])


def _replacing(discovered: Sequence[Loaded], further: Sequence[Loaded]) -> list[Loaded]:
    included = {path for loaded in further for path in loaded.includes}

    def is_replaced(loaded: Loaded) -> bool:
        if loaded.unit.role is Role.INSTALL:
            # A script that bootstraps what Flux or Argo CD then takes over.
            return bool(loaded.includes) and loaded.includes <= included
        # A values set that no release uses is still audited.
        stays = loaded.unit.variant and not loaded.includes <= included
        return loaded.unit.path in included and not (stays or loaded.unit.role is Role.DEPLOYER)

    return [*(loaded for loaded in discovered if not is_replaced(loaded)), *further]


class Survey(Struct, frozen=True):
    """What following every object of the repository at once shows of its structure.

    `entries` are the installs, and the units that none deploys. Of those, `deployers` deploy
    further units, and `roots` also deploy themselves, as the first object of a Flux cluster does.
    """

    entries: list[Loaded]
    deployers: set[Loaded]
    roots: set[Loaded]
    deployed: list[Loaded]
    leads_to: dict[str, set[str]]  # from each file that asks for units to all such files below it


def survey(loader: Loader, discovered: Sequence[Loaded], options: Options) -> Survey:
    everything = follow(loader, discovered, options)
    deployed = [loaded for loaded in everything if loaded.further]
    reach: dict[str, set[str]] = {}
    for loaded in deployed:
        if loaded.includes and loaded.unit.role is not Role.INSTALL:
            reach.setdefault(loaded.unit.path, set()).update(loaded.includes)

    closure = _closure(reach)
    starts, kept = _starts(closure), {identity(loaded.unit) for loaded in everything}
    candidates = _starting(discovered)
    above = {folder for start in starts for folder in with_parents(start)}
    needed = [
        u
        for u in candidates
        if u.is_outline
        if identity(u.unit) in kept or (starts if u.resources else above) & u.includes
    ]
    candidates = _completing(loader, candidates, needed)

    def holders(sources: set[str]) -> set[Loaded]:
        return {u for u in candidates if sources and any(r.source in sources for r in u.resources)}

    deployers = holders(starts)
    entries = [u for u in candidates if identity(u.unit) in kept or u in deployers]
    roots = holders({start for start in starts if start in reach[start]})
    return Survey(entries, deployers, roots, deployed, closure)


def _closure(reach: dict[str, set[str]]) -> dict[str, set[str]]:
    closure = {}
    for asker in reach:
        found, pending = {asker}, [asker]
        while pending:
            new = (reach[pending.pop()] & reach.keys()) - found
            found |= new
            pending += new
        closure[asker] = found
    return closure


def _starts(closure: dict[str, set[str]]) -> set[str]:
    """The askers that nothing leads to but themselves: Flux's first object deploys its own file."""
    led_to = {other for asker in closure for other in closure[asker] if asker not in closure[other]}
    return closure.keys() - led_to
