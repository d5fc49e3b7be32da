"""How the entries of a cluster differ between two states."""

from collections.abc import Callable, Hashable, Iterator, Sequence

from msgspec import Struct

from auditor.documents.fields import Field
from auditor.engine.mapping.survey import Survey
from auditor.model.cluster import Cluster, grouped, pair_off
from auditor.model.resources import Resource
from auditor.network.change.appliers import is_applied_in_place
from auditor.network.change.objects import object_changes
from auditor.network.inventory.entries import ALLOWED, BACKEND, GUARDS, PODS, ROUTE, THROUGH, Entry
from auditor.network.path.hops import Hop, State


class Difference(Struct, frozen=True):
    """`at` is its cause, which may lie in the `old` state. `about` is the line that it affects.

    An `address` goes before the summary, so that those which change alike can share it.
    """

    effect: str
    summary: str
    at: Field
    old: bool = False
    about: Field | None = None
    address: str = ""


# From the surest sign that two entries are one to the weakest. `None` pairs with nothing.
_IDENTITIES: tuple[Callable[[Entry], Hashable], ...] = (
    lambda e: (e.owner.id, e.address, e.slot, e.aspect(THROUGH)),
    lambda e: (e.owner.id, e.address, e.aspect(THROUGH)),
    lambda e: (e.address, e.aspect(THROUGH)) if e.kind == ROUTE else None,
    lambda e: e.address if e.kind == ROUTE else None,
    lambda e: (e.owner.id, e.aspect("port")) if e.aspect("port") else None,
    lambda e: (e.owner.id, e.slot),
    lambda e: (e.address, e.kind) if e.outside and "<" not in e.address else None,
)


def paired(old: Sequence[Entry], new: Sequence[Entry]) -> dict[Entry, Entry]:
    """For each new entry that is not new, its old state."""
    pairs: dict[int, int] = {}
    for identity in _IDENTITIES:
        pair_off(old, new, identity, pairs)
    return {new[index]: old[partner] for index, partner in pairs.items()}


def entry_differences(old: Survey, new: Survey, pairs: dict[Entry, Entry]) -> Iterator[Difference]:
    for entry in new.entries:
        if earlier := pairs.get(entry):
            yield from _edits(earlier, entry)
            yield from _states(entry, old.obstacle(earlier), new.obstacle(entry))
    changes = object_changes(old.cluster, new.cluster)
    sure = {*changes.kept, *changes.kept.values(), *changes.added, *changes.removed}
    for entry, at in _lacking(new, old, set(pairs)):
        doubt = ", unless unread input had it before" * _may_hide(new.cluster, entry.owner, sure)
        yield _of(entry, "exposed" if entry.outside else "added", _ends(entry) + doubt, at)
        yield from _states(entry, None, new.obstacle(entry))
    for entry, at in _lacking(old, new, set(pairs.values())):
        doubt = ", unless unread input has it now" * _may_hide(old.cluster, entry.owner, sure)
        effect = "withdrawn" if entry.outside else "removed"
        yield _of(entry, effect, _ends(entry) + doubt, at, old=True)


def _lacking(own: Survey, other: Survey, kept: set[Entry]) -> Iterator[tuple[Entry, Field]]:
    """Each with the line that sets it apart from what its owner has on the other side."""
    siblings = grouped(other.entries, lambda entry: entry.owner.id)
    for entry in (each for each in own.entries if each not in kept):
        alike = siblings.get(entry.owner.id, ())
        names = ("host", "path", "port", THROUGH) if alike else ()
        own_lines = (
            entry.aspects[name]
            for name in names
            if entry.aspect(name) and all(each.aspect(name) != entry.aspect(name) for each in alike)
        )
        yield entry, next(own_lines, entry.at)


def _may_hide(cluster: Cluster, owner: Resource, sure: set[Resource]) -> bool:
    """Whether the other side has a gap that may supply the object."""
    return owner not in sure and is_applied_in_place(cluster, owner) and owner in cluster.resources


def _of(entry: Entry, effect: str, words: str, at: Field, *, old: bool = False) -> Difference:
    return Difference(effect, f"of {entry.owner}{words}", at, old, entry.at, entry.address)


def _ends(entry: Entry) -> str:
    how = entry.aspect(THROUGH) or entry.kind
    how += f" for {host}" if entry.kind != ROUTE and (host := entry.aspect("host")) else ""
    ends, guards = entry.aspect(BACKEND) or entry.aspect(PODS), entry.aspect(GUARDS)
    return f" ({how})" + (ends and f" to {ends}") + (guards and f", limited by {guards}")


def _edits(old: Entry, new: Entry) -> Iterator[Difference]:
    if old.outside != new.outside:
        if new.outside:
            yield _of(new, "exposed", f"{_ends(new)}; it was {old.kind}", new.at)
        else:
            yield _of(old, "withdrawn", f"{_ends(old)}; it is now {new.kind}", new.at)
        return
    names = [n for n in {**new.aspects, **old.aspects} if old.aspect(n) != new.aspect(n)]
    # These also come and go with a gap. Lost pods are a finding, and a lost guard is said below.
    names = [n for n in names if n not in (PODS, ALLOWED) or (old.aspect(n) and new.aspect(n))]
    if GUARDS in names and not new.aspect(GUARDS):
        names.remove(GUARDS)
        # What is still written has lapsed with the move to another controller.
        cause = THROUGH if THROUGH in names else GUARDS
        yield _caused("opened", f": no longer limited by {old.aspect(GUARDS)}", old, new, cause)
    edits = [f"{name} {_value(old, name)} -> {_value(new, name)}" for name in names]
    if old.owner.id != new.owner.id:
        edits.append(f"replaces {old.owner}")
    if edits:
        yield _caused("changed", f": {'; '.join(edits)}", old, new, *names[:1])


def _value(entry: Entry, name: str) -> str:
    return f"`{text}`" if (text := entry.aspect(name)) else "none"


def _caused(effect: str, words: str, old: Entry, new: Entry, aspect: str = "") -> Difference:
    """A value that is deleted has a line only on the old side."""
    if aspect and not new.aspect(aspect):
        return _of(new, effect, words, old.aspects[aspect], old=True)
    return _of(new, effect, words, new.aspects.get(aspect, new.owner.at))


def _states(entry: Entry, old: Hop | None, new: Hop | None) -> Iterator[Difference]:
    was, now = (hop if hop and hop.state is State.BROKEN else None for hop in (old, new))
    if now and not was:
        yield _of(entry, "broken", f": {now.summary}", entry.at if now.at is None else now.at)
    elif was and not now:
        words = f": no longer {'known to be ' * bool(new)}broken; before, {was.summary}"
        at = entry.at if was.at is None else was.at
        yield _of(entry, "opened", words, at, old=was.at is not None)
