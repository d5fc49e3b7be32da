"""Weighs the units that nothing names, where Flux, Argo CD or Fleet deploys the repository.

Such a unit may still be applied by hand. So it stays in its cluster and supplies what it defines,
unlike an unused one. Only its own findings count for less.
"""

from collections.abc import Collection, Iterator, Mapping

from msgspec import Struct

from auditor.documents.workspace import is_within, join, parent
from auditor.engine.grouping.unused import (
    Given,
    could_be_synced,
    entries_by_folder,
    is_applied_first,
    is_damaged_root,
    is_nearly_all,
)
from auditor.engine.loading.following import Survey
from auditor.engine.loading.loader import Loaded
from auditor.sources.deployers import MayDeploy
from auditor.sources.signs import Sign
from auditor.sources.units import Accounts

_FEW_SYNCED, _MANY_SYNCED = 2, 5


class Unsynced(Struct, frozen=True):
    """With `only_if_refused`, a fault that applying it would not show still counts."""

    reason: str
    only_if_refused: bool = False


_LEFT_OUT = Unsynced("nothing names it, while the deployers sync most of the repository")
# Whoever applied it by hand would have seen the error at once.
_REFUSED = "nothing names it, and it cannot be applied as it stands"


def unsynced_units(found: Survey, unused: Collection[Loaded]) -> dict[str, Unsynced]:
    """By the path of each unit. What such a unit deploys has the path of the file that asks."""
    syncing = (u for u in found.deployed if u.unit.accounts_for is Accounts.FOLDERS)
    synced = set(map(_reach, syncing)) - {frozenset()}
    if not synced:
        return {}
    given = Given.of([u for u in found.entries if u.facts and u not in unused], found)
    narrow = given.without_blankets()
    others = [u for u in given.entries if could_be_synced(u) and not narrow.may_deploy(u)]
    reached = entries_by_folder(path for paths in synced for path in paths)
    left = entries_by_folder(u.unit.path for u in others if u not in found.deployers)
    innermost = reached.keys() - map(parent, reached)
    is_mostly = len(innermost) >= _MANY_SYNCED and is_nearly_all(reached, left)
    if not is_mostly and len(synced) < _FEW_SYNCED:
        return {}
    # A path that could be any says little, where those that are written out lead nearly everywhere.
    others = [u for u in others if is_mostly or not given.may_deploy(u)]
    others = [u for u in others if not is_applied_first(u, found)]
    orphans = set(_orphans([u for u in others if u in found.deployers], found, reached.keys()))
    roots = found.deployers - orphans
    places = {parent(root.unit.path) for root in roots} - {"."}
    why = dict.fromkeys(_askers(orphans, found) - _askers(roots, found), _LEFT_OUT)
    for loaded in (u for u in others if u not in roots):
        if parent(loaded.unit.path) in places or (loaded.refused and _may_be_root(loaded, found)):
            continue
        # A one-off task is left out on purpose, to be run by hand.
        is_task = loaded.is_file and {it.kind for it in loaded.resources} in ({"Job"}, {"Pod"})
        # No deployer speaks for a top folder that none of them enters.
        is_in_reach = loaded.unit.path.partition("/")[0] in reached.get(".", ())
        if (is_mostly and is_in_reach and not is_task) or loaded in orphans:
            why[loaded.unit.path] = _LEFT_OUT
        elif loaded.refused or loaded.is_file:
            # An overlay or chart that builds may be deployed from another repository.
            why[loaded.unit.path] = Unsynced(_REFUSED, only_if_refused=not loaded.refused)
    return why | dict.fromkeys(_released_by_left_out(why, found), _LEFT_OUT)


def _released_by_left_out(why: Mapping[str, Unsynced], found: Survey) -> set[str]:
    """A release of a remote chart reads no file here, so `leads_to` does not lead to it."""
    left, live = set[str](), set[str]()
    for loaded in (*found.entries, *found.deployed):
        path = loaded.unit.path
        (left if why.get(path) is _LEFT_OUT else live).update(loaded.includes - {path})
    return {loaded.unit.path for loaded in found.deployed} & (left - live)


def _reach(loaded: Loaded) -> frozenset[str]:
    """With the folders here that it names in what is taken for another repository."""
    named = (fact.pattern for fact in loaded.facts if type(fact) is MayDeploy)
    return loaded.includes | {join(path, "*") for path in named if "*" not in path}


def _orphans(starts: list[Loaded], found: Survey, reached: Collection[str]) -> Iterator[Loaded]:
    """One application among those that a parent lists, which no parent lists."""
    loose = {item.source for loaded in found.deployers for item in loaded.resources}
    listed = found.leads_to.keys() - loose
    holders = {parent(parent(path)) for path in listed} & {*reached} - {"."}
    for loaded in starts if len(listed) > len(found.deployers) else ():
        own = loaded.folder
        if parent(own) in holders and all(is_within(it, own) for it in _askers([loaded], found)):
            yield loaded


def _askers(starts: Collection[Loaded], found: Survey) -> set[str]:
    sources = {item.source for loaded in starts for item in loaded.resources}
    return {asker for source in sources for asker in found.leads_to.get(source, ())}


def _may_be_root(broken: Loaded, found: Survey) -> bool:
    """One that cannot be read does not show that it deploys the others."""
    holds = any(is_within(asker, path) for path in broken.paths for asker in found.leads_to)
    return holds or is_damaged_root(broken, found) or Sign.ROOT.marks(broken.unit.path)
