"""Follows objects that ask for further units, such as a Flux Kustomization."""

from collections.abc import Sequence

from auditor.engine.loading import Loaded, Loader, identity
from auditor.model.cluster import Cluster
from auditor.sources.units import Options, Unit

_MAX_ROUNDS = 20


def follow(loader: Loader, discovered: Sequence[Loaded], options: Options) -> list[Loaded]:
    """The units that these lead to, and those of them that nothing else includes.

    What an object asks for can depend on objects found later, such as a ConfigMap of variables.
    So each round asks afresh, and a unit that is no longer asked for drops out.
    """
    current = without_included(discovered)
    seen: list[set[tuple[str, ...]]] = [set()]
    for _ in range(_MAX_ROUNDS):
        facts = [fact for loaded in current for fact in loaded.facts]
        cluster = Cluster("", facts)
        asked: list[Unit] = loader.registry.collect(
            "cluster_auditor_follow", cluster=cluster, context=loader.context(options)
        )
        units = {identity(unit): unit for unit in (*cluster.facts(Unit), *asked)}
        if set(units) in seen:
            return current
        seen.append(set(units))
        further = loader.load([units[key] for key in sorted(units)], options, further=True)
        current = _replacing(without_included(discovered), further)
    loader.registry.failures.add("loading", f"references nest more than {_MAX_ROUNDS} deep")
    return current


def without_included(units: Sequence[Loaded]) -> list[Loaded]:
    included = {path for loaded in units for path in loaded.includes if path != loaded.unit.path}
    return [loaded for loaded in units if loaded.unit.path not in included]


def _replacing(discovered: Sequence[Loaded], further: Sequence[Loaded]) -> list[Loaded]:
    included = {path for loaded in further for path in loaded.includes}
    return [*(loaded for loaded in discovered if loaded.unit.path not in included), *further]


def entry_points(
    loader: Loader, discovered: Sequence[Loaded], options: Options
) -> tuple[list[Loaded], set[Loaded]]:
    """The discovered units that no other deploys, and those of them that deploy further ones."""
    candidates = without_included(discovered)
    everything = follow(loader, candidates, options)
    reach: dict[str, set[str]] = {}
    for loaded in everything:
        if loaded.further and loaded.includes:
            reach.setdefault(loaded.unit.path, set()).update(loaded.includes)
    starts, kept = _starts(reach), set(everything)
    deployers = {
        loaded
        for loaded in candidates
        if starts and any(resource.source in starts for resource in loaded.resources)
    }
    return [loaded for loaded in candidates if loaded in kept or loaded in deployers], deployers


def _starts(reach: dict[str, set[str]]) -> set[str]:
    """The askers that nothing leads to but themselves: Flux's first object deploys its own file."""
    closure = {}
    for asker in reach:
        found, pending = {asker}, [asker]
        while pending:
            new = (reach[pending.pop()] & reach.keys()) - found
            found |= new
            pending += new
        closure[asker] = found
    led_to = {other for asker in reach for other in closure[asker] if asker not in closure[other]}
    return reach.keys() - led_to
