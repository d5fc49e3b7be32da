"""The text that a template gives, and the way back from it to the template and the inventory."""

import json
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Any

from auditor.api import Document, Field, FieldPath, Location, Locator, Opaque, Precision, SourceFile
from auditor_plugins.kubespray.addons.scope import Scope, Value, distinct
from auditor_plugins.kubespray.ansible.variables import Variable
from auditor_plugins.kubespray.jinja.files import UNKNOWN, Piece, render_file


@dataclass(frozen=True)
class Output:
    """`feeds` has, for each piece, the inventory's variables read since the piece before."""

    template: SourceFile
    pieces: Sequence[Piece]
    feeds: Sequence[tuple[Variable, ...]]

    @cached_property
    def source(self) -> SourceFile:
        return SourceFile(self.template.path, "".join(self.pieces))

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *accumulate(map(len, self.pieces))][:-1]

    def indexes(self, location: Location) -> range:
        """Of the pieces that make up a place in `source`."""
        start = self._offset(location)
        first, last = (
            bisect_right(self._starts, start + n) - 1 for n in (0, max(len(location.text) - 1, 0))
        )
        return range(first, last + 1)

    def in_template(self, location: Location) -> Location:
        """Never exact, since the checkout is not the user's to edit automatically."""
        index = self.indexes(location)[0]
        piece, before = self.pieces[index], self._offset(location) - self._starts[index]
        line = self.template.whole_line(piece.line + piece.literal * piece.count("\n", 0, before))
        text, written = location.text, line.line_text
        if text and piece.literal:
            column = written.find(text, location.column - 1)
            column = column if column >= 0 else written.find(text)
            if column >= 0:
                end = column + len(text) + 1
                return Location(self.template, line.line, column + 1, end, Precision.BLOCK)
        return line

    def _offset(self, location: Location) -> int:
        return (
            sum(len(line) + 1 for line in self.source.lines[: location.line - 1])
            + location.column
            - 1
        )


def render(template: SourceFile, scope: Scope, if_unknown: bool | None = None) -> Output | Opaque:
    pieces: list[Piece] = []
    feeds: list[tuple[Variable, ...]] = []
    with scope.run.evaluation() as read:

        def write(piece: Piece) -> None:
            pieces.append(piece)
            feeds.append(distinct(read))
            read.clear()

        failure = render_file(template.text, scope, write, if_unknown)
    return failure or Output(template, pieces, feeds)


def printed(value: Value, at: Location) -> Output | Opaque:
    """The output of one expression in a task."""
    if isinstance(value.data, Opaque):
        return value.data
    data = value.data
    piece = Piece(data if isinstance(data, str) else json.dumps(data, default=lambda _: UNKNOWN))
    piece.line = at.line
    return Output(at.source, [piece], [value.feeds])


@dataclass(frozen=True, slots=True)
class OutputLocator(Locator):
    """A value that the inventory spells out is blamed there, and any other in the template.

    `parsed` is a document of the output. `switches` are the variables that had it rendered.
    """

    output: Output
    parsed: Document
    switches: tuple[Variable, ...]

    def locate(self, path: FieldPath, on_key: bool) -> Location:
        location = self.parsed.locator.locate(path, on_key)
        if stated := self._stated(path, on_key, location):
            return stated.locate()
        return self.output.in_template(location)

    def trail(self, path: FieldPath) -> Sequence[tuple[Location, str]]:
        location = self.parsed.locator.locate(path, False)
        if self._stated(path, False, location):
            own = [(self.output.in_template(location), "kubespray writes it here")]
        else:
            own = [(_at(v), f"`{v.name}` is set here") for v in self._printed_feeds(location)]
        return [*own, *((_at(v), f"`{v.name}` switches this on") for v in self.switches)]

    def _printed(self, location: Location) -> list[int]:
        return [i for i in self.output.indexes(location) if not self.output.pieces[i].literal]

    def _printed_feeds(self, location: Location) -> tuple[Variable, ...]:
        return distinct([v for index in self._printed(location) for v in self.output.feeds[index]])

    def _stated(self, path: FieldPath, on_key: bool, location: Location) -> Field | None:
        """The scalar of the inventory that was printed as this value."""
        field = self.parsed.root
        for step in path:
            field = field[step]
        wanted, printed = field.key if on_key else field, self._printed(location)
        if not wanted.text or len(printed) != 1:
            return None
        index = printed[0]
        piece = self.output.pieces[index]
        line = self.output.template.whole_line(piece.line).line_text
        # A loop reads its list before the piece that prints an item.
        direct = self.output.feeds[index]
        earlier = distinct([v for feeds in self.output.feeds[: index + 1] for v in feeds])
        equal = [
            (variable, scalar)
            for variable in direct or earlier
            for scalar in _scalars(variable.field)
            if scalar.text == wanted.text
        ]
        whole = [
            scalar for variable, scalar in equal if direct and scalar.path == variable.field.path
        ]
        same = [scalar for _, scalar in equal if _holds_same_text(piece.value, scalar.value)]
        named = [
            s
            for _, s in equal
            if not s.on_key and s.key.text in (field.key.text, *line.replace(".", " ").split())
        ]
        for found in (same, whole, named):
            if len(found) == 1:
                return found[0]
        return None


def _at(variable: Variable) -> Location:
    return variable.field.locate()


def _scalars(field: Field) -> Iterator[Field]:
    """The keys and values within a value."""
    for _, child in field.items():
        yield child.key
        yield from _scalars(child)
    for item in field:
        yield from _scalars(item)
    if field.text:
        yield field


def _holds_same_text(printed: Any, stated: Any) -> bool:
    """Text that Jinja passes on unchanged is still the object that was read from the inventory."""
    if isinstance(printed, list):
        return any(_holds_same_text(item, stated) for item in printed)
    return printed is stated and isinstance(stated, str) and len(stated) > 1
