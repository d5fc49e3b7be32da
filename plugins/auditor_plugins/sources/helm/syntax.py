"""Enough of Go's template syntax to tell text from actions, and which lines write output."""

import re
from collections.abc import Iterator
from functools import lru_cache

from msgspec import Struct

from auditor.api import SourceFile
from auditor.documents.go_templates import ACTION

HOLE = "\0"  # in a statement's `shape`, a character of an action that writes
SILENT = "\1"  # a character of one that does not

CALL = re.compile(r'\b(?:include|template)\s+(?:"([^"]*)"|\S)')
VALUES_PATH = re.compile(r"\.Values((?:\.\w+)+)")
DEFINITION = re.compile(r'\{\{-?\s*(?:define|block)\s+"([^"]+)"')

_DEFINERS = ("define", "block")
_OPENERS = ("if", "range", "with", *_DEFINERS)
_KEYWORD = re.compile(r"(if|range|with|define|block|else|end|break|continue)\b")
_ASSIGNMENT = re.compile(r"\$\w*\s*:?=")
_KIND = re.compile(r"\nkind: *[\"']?(\w*)")
_QUOTED = re.compile(r'"([^"]*)"')


class Statement(Struct, frozen=True, eq=False):
    """A template line that writes output; an action may carry it over several lines.

    `shape` is its text with actions blanked out, so that offsets stay. `define` is the named
    template around it, and `context` the text of the `with` and `range` actions around it.
    """

    source: SourceFile
    start: int
    shape: str
    define: str | None
    context: str

    @property
    def end(self) -> int:
        return self.start + len(self.shape)

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    @property
    def calls(self) -> list[str]:
        """The named templates that it includes; an empty name is one that is computed."""
        return CALL.findall(self.text) if HOLE in self.shape else []


@lru_cache(maxsize=512)
def statements(source: SourceFile) -> list[Statement]:
    """The releases of one chart share them."""
    return list(_statements(source))


def _statements(source: SourceFile) -> Iterator[Statement]:
    blocks: list[tuple[str, str]] = []
    for line in _logical_lines(source.text):
        shape, start, length = "", 0, 0
        around: list[tuple[str, str]] = []
        floor = len(blocks)
        for offset, piece, is_action in line:
            code = _code(piece) if is_action else ""
            keyword = match[1] if (match := _KEYWORD.match(code)) else ""
            closes_choice = False
            if keyword in _OPENERS:
                blocks.append((keyword, code))
            elif keyword == "end" and blocks:
                closes_choice = blocks.pop()[0] not in _DEFINERS and len(blocks) >= floor
                floor = min(floor, len(blocks))
            silent = keyword or code.startswith("/*") or _ASSIGNMENT.match(code)
            writes = not silent if is_action else bool(piece.strip())
            if writes and not shape:
                start, around = offset, list(blocks)
            if writes or shape:
                shape += (SILENT if silent else HOLE) * len(piece) if is_action else piece
            # The `end` of a choice within the line is part of what the line writes.
            if writes or (shape and closes_choice):
                length = len(shape.rstrip())
        if length:
            indent = len(shape) - len(shape.lstrip())
            yield Statement(source, start + indent, shape[indent:length], *_surroundings(around))


def _surroundings(blocks: list[tuple[str, str]]) -> tuple[str | None, str]:
    names = [_QUOTED.search(code) for keyword, code in blocks if keyword in _DEFINERS]
    context = " ".join(code for keyword, code in blocks if keyword in ("with", "range"))
    return (names[-1][1] if names and names[-1] else None), context


def _code(action: str) -> str:
    return action[2:-2].removeprefix("-").removesuffix("-").strip()


def _logical_lines(text: str) -> Iterator[list[tuple[int, str, bool]]]:
    """Each line as pieces: an offset, the text there, and whether it is an action."""
    line: list[tuple[int, str, bool]] = []
    offset = 0
    for action in [*ACTION.finditer(text), None]:
        for index, piece in enumerate(text[offset : action and action.start()].split("\n")):
            if index:
                yield line
                line = []
            line.append((offset, piece, False))
            offset += len(piece) + 1
        if action:
            line.append((action.start(), action[0], True))
            offset = action.end()
    yield line


def stated_kinds(text: str) -> set[str]:
    """Those of a template's objects. An empty one is computed."""
    return set(_KIND.findall(f"\n{text}"))


def only_definitions(text: str) -> str:
    """A template that writes nothing, but keeps its named templates and their line numbers."""
    kept, depth, offset, inside = [], 0, 0, False
    for action in ACTION.finditer(text):
        keyword = match[1] if (match := _KEYWORD.match(_code(action[0]))) else ""
        if keyword == "define" and not depth:
            kept.append("\n" * text.count("\n", offset, action.start()))
            offset, inside = action.start(), True
        depth += (keyword in _OPENERS) - (keyword == "end")
        if inside and not depth:
            kept.append(text[offset : action.end()])
            offset, inside = action.end(), False
    return "".join(kept)
