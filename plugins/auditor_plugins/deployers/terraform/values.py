"""Terraform's values, each with the line that it was written on."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from enum import Enum, auto
from itertools import accumulate
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from auditor.api import Field, InputError, Location, SourceFile, parse
from auditor.documents.fields import Document, FieldPath, Locator
from auditor_plugins.deployers.terraform.syntax import Block

PLACEHOLDER = "${unknown}"
MAX_SIZE = 2_000_000


class Missing(Enum):
    UNKNOWN = auto()  # only a plan would tell
    ERROR = auto()  # Terraform would fail, so `try` goes on to its next argument


class Value(Struct, frozen=True, eq=False):
    """`data` is a scalar, `Missing`, or a list or dict of values. An open dict may have more keys.

    A string may be the content of a `file`, a value that was `encoded`, or made of `pieces`.
    `size` counts its characters and members, so that doubling cannot go on for ever.
    """

    data: Any
    at: Callable[[], Location]
    is_open: bool = False
    file: str = ""
    encoded: "Value | None" = None
    pieces: Sequence["Value"] = ()
    size: int = 1

    @property
    def is_known(self) -> bool:
        """Of the value itself, whatever its members are."""
        data = self.data
        return not (isinstance(data, Missing) or (isinstance(data, str) and PLACEHOLDER in data))

    @property
    def is_whole(self) -> bool:
        return self.is_known and all(member.is_whole for member in self.members)

    @property
    def members(self) -> list["Value"]:
        if isinstance(self.data, dict):
            return list(self.data.values())
        return self.data if isinstance(self.data, list) else []

    @property
    def text(self) -> str:
        """As Terraform converts it to a string; empty for null."""
        if isinstance(self.data, Missing | list | dict):
            return PLACEHOLDER
        if isinstance(self.data, bool):
            return str(self.data).lower()
        return "" if self.data is None else str(self.data)

    @property
    def truth(self) -> bool | None:
        return {"true": True, "false": False}.get(self.text)

    @property
    def plain(self) -> Any:
        if isinstance(self.data, dict):
            return {key: member.plain for key, member in self.data.items()}
        if isinstance(self.data, list):
            return [member.plain for member in self.data]
        return PLACEHOLDER if isinstance(self.data, Missing) else self.data

    def new(self, data: Any) -> "Value":
        """Another value on the same line."""
        members = (
            data.values() if isinstance(data, dict) else data if isinstance(data, list) else ()
        )
        size = len(data) if isinstance(data, str) else 1 + sum(each.size for each in members)
        return Value(data, self.at, size=size) if size < MAX_SIZE else self.unknown()

    def unknown(self) -> "Value":
        return Value(Missing.UNKNOWN, self.at)

    def get(self, key: "str | int") -> "Value":
        if isinstance(self.data, Missing):
            return self
        if isinstance(self.data, dict) and str(key) in self.data:
            found: Value = self.data[str(key)]
        elif isinstance(self.data, list) and str(key).isdecimal() and int(key) < len(self.data):
            found = self.data[int(key)]
        else:
            return self.new(Missing.UNKNOWN if self.is_open else Missing.ERROR)
        return replace(found, is_open=True) if self.is_open else found

    def entries(self) -> list[tuple["Value", "Value"]] | None:
        """The keys and members in Terraform's order; `None` if they are not known."""
        if isinstance(self.data, list):
            return [(self.new(index), self.get(index)) for index in range(len(self.data))]
        if isinstance(self.data, dict):
            return [(self.data[key].new(key), self.get(key)) for key in sorted(self.data)]
        return None

    def joining(self, pieces: Sequence["Value"]) -> "Value":
        if sum(piece.size for piece in pieces) >= MAX_SIZE:
            return self.unknown()
        return replace(self.new("".join(piece.text for piece in pieces)), pieces=pieces)

    def locate_offset(self, offset: int) -> Location:
        """Where the character of a string comes from."""
        if self.pieces:
            starts = [0, *accumulate(len(piece.text) for piece in self.pieces[:-1])]
            index = bisect_right(starts, offset) - 1
            return self.pieces[index].locate_offset(offset - starts[index])
        if self.file:
            return self.at().source.span(offset, offset + len(self.text)).inexact()
        return self.at()

    def documents(self) -> Iterator["Value"]:
        """What a string holds as YAML or JSON. What cannot be read is unknown."""
        if self.encoded is not None:
            yield self.encoded
        elif not isinstance(self.data, str):
            yield self.unknown()
        else:
            for item in parse(SourceFile("", self.data)):
                yield self.unknown() if isinstance(item, InputError) else self._decoded(item.root)

    def _decoded(self, field: Field) -> "Value":
        def at() -> Location:
            inner = field.locate()
            before = sum(len(line) + 1 for line in inner.source.lines[: inner.line - 1])
            return self.locate_offset(before + inner.column - 1)

        data = field.value
        if isinstance(data, dict):
            data = {key: self._decoded(child) for key, child in field.items()}
        elif isinstance(data, list):
            data = [self._decoded(child) for child in field]
        elif not isinstance(data, str | int | float | None):
            data = Missing.UNKNOWN
        return Value(None, at).new(data)

    def as_field(self, name: str) -> Field:
        """`name` identifies it in its file."""
        return Value({name: self}, self.at).as_document().root[name]

    def as_document(self) -> Document:
        return Document(self.plain, _ValueLocator(self))


class _ValueLocator(Locator, Struct, frozen=True):
    root: Value

    def locate(self, path: FieldPath, on_key: bool) -> Location:
        value = self.root
        for step in path:
            value = value.get(step)
        return value.at()


def at_block(block: Block, name: str = "") -> Field:
    """Stands for a block as a whole."""
    return Value(None, block.head.locate).as_field(name or block.address)


def as_glob(text: str) -> str:
    return text.replace(PLACEHOLDER, "*")
