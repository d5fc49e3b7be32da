"""Phrases that rules of any plugin may use."""

from collections.abc import Iterable

from auditor.model.candidates import Candidates

_MAX_LISTED = 8


def listing(things: Iterable[object]) -> str:
    """`a, b and c`, without repeats, cut short if there are many."""
    return things.once(_listing) if isinstance(things, Candidates) else _listing(things)


def _listing(things: Iterable[object]) -> str:
    names = list(dict.fromkeys(map(str, things)))
    if len(names) > _MAX_LISTED:
        names[_MAX_LISTED - 1 :] = [f"{len(names) - _MAX_LISTED + 1} more"]
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))
