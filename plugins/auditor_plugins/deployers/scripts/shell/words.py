"""Words whose variables are filled in, and the lines that they come from."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache

from msgspec import Struct

from auditor.api import Field, Location, SourceFile

# Stands for the workspace's root in an absolute path. To the rules it is a placeholder.
ROOT = "/__ROOT__"
UNKNOWN = re.compile(r"\$\{[^{}]*\}")

_SECRET_NAME = re.compile(r"(?i)pass|pwd.|secret|token|credential|key(?![a-z])|auth(?![a-z])|dsn")
_CREDENTIALS = re.compile(r"(?<=://)[^/@\s]+@")
_SEARCHED_LINES = 40


@lru_cache(maxsize=2**12)
def unknown(name: str) -> str:
    return f"${{{re.sub(r'[^A-Za-z0-9_]+', '_', name).strip('_')[:60] or 'VALUE'}}}"


def without_secret(name: str, value: str) -> str:
    """What may be a secret is never filled in, so that it cannot be printed."""
    is_file = value.endswith((".yaml", ".yml")) or value.startswith(ROOT)
    if value and _SECRET_NAME.search(name) and not is_file:
        return unknown(name)
    return _CREDENTIALS.sub("", value)


@dataclass(eq=False)
class Script:
    """Where shell text stands: from a line of a file on, or in a field."""

    holder: Field | Location

    @staticmethod
    def of(source: SourceFile, line: int = 1) -> "Script":
        return Script(source.whole_line(line))

    @cached_property
    def _start(self) -> tuple[SourceFile, int]:
        if isinstance(self.holder, Location):
            return self.holder.source, self.holder.line
        at = self.holder.locate()
        is_block = re.search(r"(^|\s)[|>][-+\d]*\s*(#.*)?$", at.line_text)
        return at.source, at.line + bool(is_block)

    def locate(self, line: int, text: str) -> Location:
        """Folded YAML has fewer lines than its file, so the text is searched for."""
        source, first = self._start
        for number in range(
            first + line, min(first + line + _SEARCHED_LINES, len(source.lines)) + 1
        ):
            if text and (column := source.lines[number - 1].find(text)) >= 0:
                return Location(source, number, column + 1, column + 1 + len(text)).inexact()
            if isinstance(self.holder, Location):
                break
        return source.whole_line(first + line)


class Word(Struct, frozen=True, eq=False):
    """What is unknown in `text` reads `${NAME}`. It was `written` so at `line` of the script.

    An array has `items`, and `<(…)` has an `output`.
    """

    text: str
    script: Script
    line: int = 0
    written: str = ""
    items: tuple["Word", ...] | None = None
    output: object = None

    @staticmethod
    def of(field: Field, text: str | None = None) -> "Word":
        return Word(field.text if text is None else text, Script(field), 0, field.text)

    @property
    def is_known(self) -> bool:
        return "${" not in self.text

    def reading(self, text: str) -> "Word":
        return Word(text, self.script, self.line, self.written, None, self.output)

    def field(self, name: str) -> Field:
        written = self.text if self.text in self.written else self.written
        return Field.at(self.script.locate(self.line, written), name, self.text)
