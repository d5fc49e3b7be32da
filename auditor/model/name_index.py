"""Finds the names that are close to another without comparing it with each."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from auditor.model.near_miss import MOST_EDITS

_END = ""
# The names that have a character, or their end, at a place. Each name is one bit of a number.
_Table = dict[tuple[int, str], int]


class NameIndex:
    """Answers are places in `names`, in order. They may be too many, and `near_miss` decides."""

    def __init__(self, names: Sequence[str]) -> None:
        self._names = [name.lower() for name in names]
        self._all = (1 << len(names)) - 1

    def few_edits_from(self, name: str) -> Iterator[int]:
        text, has, found = name.lower(), self._forwards, 0
        # The names whose first `j` characters are so many edits from the first `i` of the text.
        reached = defaultdict(int, {(0, 0, 0): self._all})
        for i in range(len(text) + 1):
            this, following = text[i : i + 1], text[i + 1 : i + 2]
            for edits in range(MOST_EDITS + 1):
                for j in range(i - edits, i + edits + 1):
                    if not (names := reached.get((i, j, edits), 0)):
                        continue
                    same = names & has.get((j, this), 0)
                    found |= same if this == _END else 0
                    reached[i + 1, j + 1, edits] |= same
                    if edits < MOST_EDITS:
                        swapped = has.get((j, following), 0) & has.get((j + 1, this), 0)
                        reached[i + 2, j + 2, edits + 1] |= names & swapped
                        for place in ((i + 1, j), (i, j + 1), (i + 1, j + 1)):
                            reached[*place, edits + 1] |= names
        return _places(found)

    def overlapping(self, name: str, *, words: bool) -> Iterator[int]:
        """One of the two starts or ends with the other; or they have one of their `words` alike."""
        text, found = name.lower(), 0
        for has, spelt in ((self._forwards, text), (self._backwards, text[::-1])):
            names = self._all
            for place, character in enumerate(spelt):
                found |= names & has.get((place, _END), 0) if place else 0
                names &= has.get((place, character), 0)
            found |= names
        for word in text.split("-") if words else ():
            found |= self._words.get(word, 0)
        return _places(found)

    @cached_property
    def _forwards(self) -> _Table:
        return _table(self._names)

    @cached_property
    def _backwards(self) -> _Table:
        return _table([name[::-1] for name in self._names])

    @cached_property
    def _words(self) -> dict[str, int]:
        found: dict[str, int] = defaultdict(int)
        for place, name in enumerate(self._names):
            for word in name.split("-"):
                found[word] |= 1 << place
        return found


def _table(names: Sequence[str]) -> _Table:
    table: _Table = defaultdict(int)
    for place, name in enumerate(names):
        bit = 1 << place
        for entry in enumerate([*name, _END]):
            table[entry] |= bit
    return table


def _places(names: int) -> Iterator[int]:
    while names:
        lowest = names & -names
        yield lowest.bit_length() - 1
        names ^= lowest
