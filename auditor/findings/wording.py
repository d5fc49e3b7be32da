"""Phrases that rules of any plugin may use."""

from collections.abc import Iterable, Sequence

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


def some(things: Sequence[object], most: int = 3) -> str:
    """`a, b, c and 2 more`."""
    more = f" and {len(things) - most} more" if len(things) > most else ""
    return ", ".join(map(str, things[:most])) + more


def clipped(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[:length]}…"
