"""Where two versions of a text differ, and where the cursor is in one."""

import re
from collections.abc import Sequence
from itertools import takewhile

from msgspec.structs import replace

from auditor.documents.source import Location, SourceFile


def changed_lines(before: Sequence[str], after: Sequence[str]) -> range:
    """The numbers in `after`, from its first changed line to its last. Empty for a deletion."""
    head = _shared(before, after)
    tail = _shared(before[head:][::-1], after[head:][::-1])
    return range(head + 1, len(after) - tail + 1)


def moved(at: Location, source: SourceFile) -> Location | None:
    """The same place in a later text, unless its line has changed."""
    changed = changed_lines(at.source.lines, source.lines)
    shifted = at.line + len(source.lines) - len(at.source.lines)
    if at.line < changed.start or shifted >= changed.stop:
        return replace(at, source=source, line=at.line if at.line < changed.start else shifted)
    same = [line for line in changed if source.lines[line - 1] == at.line_text]
    return replace(at, source=source, line=same[0]) if len(same) == 1 else None


def word_at(cursor: Location, letter: str) -> Location:
    """The run of such letters that the cursor touches. It may be empty."""
    words = re.finditer(f"{letter}*", cursor.line_text)
    word = next(each for each in words if each.start() < cursor.column <= each.end() + 1)
    return replace(cursor, column=word.start() + 1, end_column=word.end() + 1)


def _shared(one: Sequence[str], other: Sequence[str]) -> int:
    return sum(takewhile(bool, map(str.__eq__, one, other)))
