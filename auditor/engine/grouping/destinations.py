"""Splits what one root deploys by the cluster that it is deployed to."""

from collections.abc import Sequence

from auditor.engine.loading.loader import Loaded
from auditor.model.cluster import grouped
from auditor.model.conventions import DEPLOYING_GROUPS
from auditor.sources.units import Role

OWN_CLUSTER = "in-cluster"


def by_destination(units: Sequence[Loaded]) -> dict[str, list[Loaded]]:
    """With a single destination, the rest of the repository is taken to describe it too."""
    destinations = _destinations(units)
    if len({destinations[loaded] for loaded in units if _deploys_something(loaded)}) < 2:
        return {OWN_CLUSTER: list(units)}
    return dict(sorted(grouped(units, destinations.__getitem__).items()))


def _destinations(units: Sequence[Loaded]) -> dict[Loaded, str]:
    """A unit that names none goes where the object that asks for it went."""
    found = {loaded: loaded.unit.destination for loaded in units if loaded.unit.destination}
    heirs = grouped((u for u in units if u.further and u not in found), lambda u: u.unit.path)
    pending = list(found)
    while pending and heirs:
        parent = pending.pop()
        for heir in (heir for path in sorted(parent.includes) for heir in heirs.pop(path, ())):
            found[heir] = found[parent]
            pending.append(heir)
    return {loaded: found.get(loaded, OWN_CLUSTER) for loaded in units}


def _deploys_something(loaded: Loaded) -> bool:
    """Something, that is, besides further objects that deploy."""
    is_synced = loaded.further and loaded.unit.role is not Role.INSTALL
    return is_synced and any(item.group not in DEPLOYING_GROUPS for item in loaded.resources)
