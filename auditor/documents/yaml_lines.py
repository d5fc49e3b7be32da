"""Reads the plainest YAML line by line, several times faster than libyaml's events can be walked.

Most manifests are nested blocks with one key or item on each line, and most of their lines recur.
A document with anything else in it, errors included, is left to libyaml, which has the last word.
"""

import re
from functools import cache
from typing import Any

from auditor.documents.dialects import Dialect, key_text
from auditor.documents.limits import MAX_DEPTH

NOT_PLAIN: Any = object()

_MAX_REMEMBERED_LINES = 50_000
_MAX_REMEMBERED_LENGTH = 200
_QUOTED = r""""[^"\\]*+"|'[^']*+\'"""
_UNQUOTED = r"(?:[\w/$(.]|-(?=[^ ]))(?:[^ :]++|:(?=[^ ])| ++(?=[^ #]))*+"
_LIST_ITEM = re.compile(rf"{_QUOTED}|\w[\w./-]*+", re.ASCII)
_LINE = re.compile(
    r"( *+)(- ++)?+(?:(\w[\w./-]{0,200}+):(?= |$) *+)?+"
    rf"({_QUOTED}|{_UNQUOTED}|\{{\}}|\[[^\[\]]*+\])?+(?: *+(?<![^ ])#.*| *+)",
    re.ASCII,
)

# The column of a line's dash (else of its key), that of its key, the key, and the value.
_Line = tuple[int, int, str | None, Any]
_BLANK: _Line = (0, 0, None, None)
_OPENS = object()  # the value of a key that has none on its line


def read_plain(text: str, dialect: Dialect) -> Any:
    """The mapping that one document holds, or `NOT_PLAIN`."""
    known = _known_lines(dialect)
    if len(known) > _MAX_REMEMBERED_LINES:
        known.clear()
    root: dict[str, Any] = {}
    container: Any = root
    column, open_key = 0, None
    parents: list[tuple[Any, int]] = []
    for written in text.removeprefix("---\n").split("\n"):
        if (line := known.get(written)) is None:
            if (line := _read_line(written, dialect)) is None:
                return NOT_PLAIN
            if len(written) < _MAX_REMEMBERED_LENGTH:
                known[written] = line
        if line is _BLANK:
            continue
        indent, key_column, key, value = line
        is_item = indent != key_column

        if open_key is not None and indent + is_item > column:
            parents.append((container, column))
            container[open_key] = container = [] if is_item else {}
            column = indent
        # A list may stand in the column of its key, and so end without a step to the left.
        while indent < column or (not is_item and type(container) is list):
            container, column = parents.pop()
        if indent != column or is_item is not (type(container) is list):
            return NOT_PLAIN

        open_key = None
        if value is _OPENS:
            open_key, value = key, None
            if len(parents) + 4 > MAX_DEPTH:
                return NOT_PLAIN
        elif type(value) is list or type(value) is dict:
            value = value.copy()
        if key is None:
            container.append(value)
        elif is_item:
            parents.append((container, column))
            container.append(container := {key: value})
            column = key_column
        elif key in container:
            return NOT_PLAIN
        else:
            container[key] = value
    return root or None


@cache
def _known_lines(dialect: Dialect) -> dict[str, _Line]:
    return {}


def _read_line(written: str, dialect: Dialect) -> _Line | None:
    match = _LINE.fullmatch(written)
    if match is None or not written.isprintable():
        return None
    blanks, dash, key, text = match.groups()
    if key is None and (dash is None or text is None):
        return _BLANK if dash is text is None else None
    value = _OPENS if text is None else _value(text, dialect)
    if value is NOT_PLAIN:
        return None
    return len(blanks), len(blanks) + len(dash or ""), key and key_text(dialect.resolve(key)), value


def _value(text: str, dialect: Dialect) -> Any:
    if text[0] in "\"'":
        return text[1:-1]
    if text[0] == "{":
        return {}
    if text[0] != "[":
        return dialect.resolve(text)
    items = [item.strip(" ") for item in text[1:-1].split(",")] if text != "[]" else []
    if not all(map(_LIST_ITEM.fullmatch, items)):
        return NOT_PLAIN
    return [_value(item, dialect) for item in items]
