"""A list that many references search, and that keeps what they work out about it."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Any, Concatenate, ParamSpec, TypeVar

from auditor.model.name_index import NameIndex
from auditor.model.near_miss import is_typo

T = TypeVar("T")
K = TypeVar("K")
P = ParamSpec("P")


class Candidates(list[T]):
    """It keeps a thousand Services for a thousand pods from taking a million steps.

    Never change one that is in use. An answer is kept under the function and its arguments, so
    pass no lambda. To be such an argument itself, the list is hashed by its identity.
    """

    __slots__ = ("_known",)
    __hash__ = object.__hash__  # type: ignore[assignment]

    def __init__(self, items: Iterable[T] = ()) -> None:
        self += items
        self._known: dict[Hashable, Any] = {}

    def once(
        self, work: Callable[Concatenate["Candidates[T]", P], K], *given: P.args, **_: P.kwargs
    ) -> K:
        if (key := (work, *given)) not in self._known:
            self._known[key] = work(self, *given, **_)
        answer: K = self._known[key]
        return answer

    def where(self, test: Callable[..., object], *given: Hashable) -> "Candidates[T]":
        """Those for which `test(item, *given)` holds."""
        return self.once(_where, test, *given)

    def having(self, key: Callable[..., K], value: K, *given: Hashable) -> "Candidates[T]":
        """Those for which `key(item, *given)` is the value."""
        return self.once(_split, key, *given).get(value) or Candidates()

    def typos_for(self, written: str, name: Callable[..., str], *given: Hashable) -> list[T]:
        """Those whose `name(item, *given)` may be what was meant."""
        near = map(self.__getitem__, self.once(_names, name, *given).few_edits_from(written))
        return [item for item in near if is_typo(written, name(item, *given))]

    def overlapping(
        self, written: str, name: Callable[..., str], *given: Hashable, words: bool = False
    ) -> list[T]:
        """Those that may be look-alikes; with `words`, also all that have a word in common."""
        places = self.once(_names, name, *given).overlapping(written, words=words)
        return list(map(self.__getitem__, places))

    def mentioned(self, texts: Iterable[str], words: Callable[[T], list[str]]) -> "Candidates[T]":
        """Those of which one of the `words(item)` is empty, or is a part of one of the texts."""
        if not self:
            return self
        by_word, lengths = self.once(_by_word, words)
        parts = {t[i : i + n] for t in texts for n in lengths for i in range(len(t) - n + 1)}
        return self.union(*(by_word[part] for part in sorted(by_word.keys() & {"", *parts})))

    def union(self, *parts: "Candidates[T]") -> "Candidates[T]":
        """Those that are in any of these parts of it."""
        parts = tuple(filter(None, parts))
        return parts[0] if len(parts) == 1 else self.once(_union, *parts)

    def gathered(self, find: Callable[..., Iterable[K]], *given: Hashable) -> "Candidates[K]":
        """All that `find(item, *given)` gives for each."""
        return self.once(_gathered, find, *given)

    def place_of(self, item: T) -> int:
        return self.once(_order)[item]

    def __contains__(self, item: object) -> bool:
        return item in self.once(_order)


def inverted(lists: Mapping[K, Iterable[Candidates[T]]]) -> dict[T, Candidates[K]]:
    """For each item, the keys that have it in one of their lists, in order."""
    holders: dict[Candidates[T], Candidates[K]] = defaultdict(Candidates)
    for key, own in lists.items():
        for items in filter(None, own):
            holders[items].append(key)
    parts: dict[T, list[Candidates[K]]] = defaultdict(list)
    for items, keys in holders.items():
        for item in items:
            parts[item].append(keys)
    every = Candidates(lists)
    return {item: every.union(*some) for item, some in parts.items()}


def _by_word(
    items: Candidates[T], words: Callable[[T], list[str]]
) -> tuple[dict[str, Candidates[T]], set[int]]:
    by_word = inverted({item: [Candidates(set(words(item)))] for item in items})
    return by_word, set(map(len, by_word)) - {0}


def _union(items: Candidates[T], *parts: Candidates[T]) -> Candidates[T]:
    *others, largest = sorted(parts, key=len) or [Candidates()]
    if all(item in largest for part in others for item in part):
        return largest  # with all that is known about it
    return Candidates(sorted(set().union(*parts), key=items.once(_order).__getitem__))


def _where(items: Candidates[T], test: Callable[..., object], *given: object) -> Candidates[T]:
    passing = [item for item in items if test(item, *given)]
    return items if len(passing) == len(items) else Candidates(passing)


def _gathered(
    items: Candidates[T], find: Callable[..., Iterable[K]], *given: object
) -> Candidates[K]:
    return Candidates([found for item in items for found in find(item, *given)])


def _split(items: Candidates[T], key: Callable[..., K], *given: object) -> dict[K, Candidates[T]]:
    groups: dict[K, list[T]] = {}
    for item in items:
        groups.setdefault(key(item, *given), []).append(item)
    return {value: Candidates(own) if len(groups) > 1 else items for value, own in groups.items()}


def _names(items: Candidates[T], name: Callable[..., str], *given: object) -> NameIndex:
    return NameIndex([name(item, *given) for item in items])


def _order(items: Candidates[T]) -> dict[object, int]:
    return {item: place for place, item in enumerate(items)}
