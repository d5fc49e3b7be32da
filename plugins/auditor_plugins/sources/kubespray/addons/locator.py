"""Leads from a rendered value to the line of the inventory or the template that decides it."""

from collections.abc import Iterator, Sequence
from typing import Any

from msgspec import Struct

from auditor.api import Field, Location
from auditor.documents.fields import Document, FieldPath, Locator, descend
from auditor.sources.ansible.output import Output
from auditor.sources.ansible.scope import distinct
from auditor.sources.ansible.variables import Variable


class InventoryLocator(Locator, Struct, frozen=True):
    """A value that the inventory spells out is blamed there, and any other in the template.

    `parsed` is a document of the output. `switches` are the variables that had it rendered.
    """

    output: Output
    parsed: Document
    switches: tuple[Variable, ...]

    def locate(self, path: FieldPath, on_key: bool) -> Location:
        location = self.parsed.locator.locate(path, on_key)
        if stated := self._stated(path, on_key, location):
            # A variable may feed other lines too, so no edit of it is certain to be right.
            return stated.locate().inexact()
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
        field = descend(self.parsed.root, path)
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
