"""Leads from an evaluated value to the task, variable or template that spells it out."""

from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct

from auditor.documents.fields import Field, FieldPath, Locator, descend
from auditor.documents.source import Location
from auditor.sources.ansible.variables import Variable


class Expression(Struct, frozen=True):
    """A scalar with Jinja. `result` stands on its line, and `feeds` went into it."""

    result: Field
    feeds: tuple[Variable, ...]


class EvaluatedLocator(Locator, Struct, frozen=True):
    """`expressions` are those within `written`, by their paths below it."""

    written: Field
    expressions: Mapping[FieldPath, Expression]

    def locate(self, path: FieldPath, on_key: bool) -> Location:
        expression, rest = self._expression(path)
        if expression is None or (on_key and not rest):
            return self.written.document.locator.locate(self.written.path + path, on_key)
        if origin := _origin(expression, rest):
            # A variable may feed other lines too, so no edit of it is certain to be right.
            return origin.document.locator.locate(origin.path, on_key).inexact()
        return expression.result.locate().inexact()

    def trail(self, path: FieldPath) -> Sequence[tuple[Location, str]]:
        expression, rest = self._expression(path)
        if expression is None:
            return descend(self.written, path).trail()
        origin = _origin(expression, rest)
        return origin.trail() if origin else set_here(expression.feeds)

    def _expression(self, path: FieldPath) -> tuple[Expression | None, FieldPath]:
        for depth in range(len(path) + 1):
            if path[:depth] in self.expressions:
                return self.expressions[path[:depth]], path[depth:]
        return None, ()


def set_here(feeds: Sequence[Variable]) -> list[tuple[Location, str]]:
    return [(each.field.locate(), f"`{each.name}` is set here") for each in feeds if each.stated]


def _origin(expression: Expression, rest: FieldPath) -> Field | None:
    """The place in a feed that holds the same as a part of the result, under the same keys."""
    if not rest:
        return None
    parts = [part for feed in reversed(expression.feeds) for part in _containers(feed.field)]
    for depth in range(len(rest)):
        around = descend(expression.result, rest[:depth]).value
        if same := [part for part in parts if part.value == around]:
            return descend(same[0], rest[depth:])
    # Mappings that were combined.
    wanted = descend(expression.result, rest).value
    found = (descend(part, rest) for part in parts)
    return next((each for each in found if each and each.value == wanted), None)


def _containers(field: Field) -> Iterator[Field]:
    if isinstance(field.value, dict | list):
        yield field
        for child in field.children():
            yield from _containers(child)
