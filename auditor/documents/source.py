"""Decoded text, and places in it."""

from bisect import bisect_right
from enum import StrEnum
from functools import cached_property
from itertools import accumulate

from msgspec import Struct
from msgspec.structs import replace

from auditor.documents.limits import FIXED_LIMIT, RAISE_LIMITS

Position = tuple[str, int, int]  # path, line and column


class Precision(StrEnum):
    """How closely a location matches the value it stands for."""

    EXACT = "exact"
    BLOCK = "block"
    FILE = "file"


class SourceFile:
    """The text of one file, with LF line ends. `path` is relative to the root.

    A file that may lie anywhere has an `identity`, which stands for the path in fingerprints.
    """

    def __init__(self, path: str, text: str, identity: str = "") -> None:
        self.path = path
        self.identity = identity
        self.text = text

    @cached_property
    def lines(self) -> list[str]:
        # Not splitlines(): editors do not break lines at U+0085 or U+2028.
        return self.text.split("\n")

    @cached_property
    def has_encrypted(self) -> bool:
        """Whether SOPS may have encrypted a value in it."""
        return "ENC[" in self.text

    @cached_property
    def _line_offsets(self) -> list[int]:
        return list(accumulate([len(line) + 1 for line in self.lines[:-1]], initial=0))

    def span(self, start: int, end: int, precision: Precision = Precision.EXACT) -> "Location":
        """The location of `text[start:end]`, cut at the end of its first line."""
        line = bisect_right(self._line_offsets, start)
        column = start - self._line_offsets[line - 1] + 1
        end_column = column + end - start
        line_end = len(self.lines[line - 1]) + 1
        if end_column > line_end:
            return Location(self, line, column, line_end, Precision.BLOCK)
        return Location(self, line, column, end_column, precision)

    def whole_line(self, line: int, precision: Precision = Precision.BLOCK) -> "Location":
        """A line without the blanks around it; a number out of range gives the nearest line."""
        line = max(1, min(line, len(self.lines) - self.text.endswith("\n")))
        text = self.lines[line - 1].rstrip()
        return Location(self, line, len(text) - len(text.lstrip()) + 1, len(text) + 1, precision)

    def start(self) -> "Location":
        """Stands for the file as a whole."""
        return self.whole_line(1, Precision.FILE)

    def __repr__(self) -> str:
        return f"SourceFile({self.path!r})"


class Location(Struct, frozen=True):
    """Part of one line. Columns count code points from 1; `end_column` is exclusive.

    A value that is reached through an alias or a merge key has the `anchor` where it is written.
    """

    source: SourceFile
    line: int
    column: int
    end_column: int
    precision: Precision = Precision.EXACT
    anchor: Position | None = None

    @property
    def position(self) -> Position:
        return self.path, self.line, self.column

    @property
    def path(self) -> str:
        return self.source.path

    @property
    def line_text(self) -> str:
        return self.source.lines[self.line - 1]

    @property
    def text(self) -> str:
        return self.line_text[self.column - 1 : self.end_column - 1]

    def inexact(self) -> "Location":
        """The same place, marked as unfit for an automatic edit."""
        if self.precision is Precision.EXACT:
            return replace(self, precision=Precision.BLOCK)
        return self


class InputError(Exception):
    """Input that cannot be read. The message gives the cause and never quotes a value."""

    def __init__(self, message: str, location: Location) -> None:
        super().__init__(message)
        self.message = message
        self.location = location


class LimitError(InputError):
    """Input that is past one of the stated limits. A limit that is not `raisable` is fixed."""

    def __init__(self, message: str, location: Location, *, raisable: bool = True) -> None:
        super().__init__(message, location)
        self.raisable = raisable
        self.remedy = RAISE_LIMITS if raisable else FIXED_LIMIT
