"""From a place in a file to the links that start or end there.

Locating a field can mean rendering a chart, so the line's own words choose the fields to ask.
"""

import re
from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct

from auditor.documents.fields import Field, gives_value
from auditor.documents.source import Location, Position
from auditor.engine.grouping.assembly import Assembled
from auditor.lsp.edits import word_at
from auditor.lsp.links import links
from auditor.lsp.previews import holds
from auditor.lsp.snapshots import Snapshot
from auditor.sources.explanations import Explanations

_KEY = r"""([\w./-]+)["']?\s*:(?!\S)"""
_WORD = r"[\w.-]+"
_INDIRECT = r"\{\{|\$\{|\*\w"


class Cursor(Struct, frozen=True):
    """`at` is empty, and lies before the character under the cursor."""

    at: Location

    @property
    def word(self) -> Location:
        return word_at(self.at, r"\w")

    def is_on(self, field: Field) -> bool:
        """On its key, its value, or the line of the values that gives it that."""
        return self._may_spell(field) and any(map(self.covers, _places(field)))

    def covers(self, at: Location) -> bool:
        is_same_line = (at.path, at.line) == (self.at.path, self.at.line)
        return is_same_line and at.column <= self.at.column <= at.end_column

    def _may_spell(self, field: Field) -> bool:
        line = self.at.line_text.partition(" #")[0]
        words = re.findall(_WORD, re.sub(_KEY, "", line))
        keys = re.findall(_KEY, line)
        if any(word in field.text for word in words):
            return True
        is_unspelt = not (words and field.text) or re.search(_INDIRECT, line)
        # A key of the values may be a name, as that of a port is.
        return bool(is_unspelt) and (field.key.text in keys or field.text in keys)


def _places(field: Field) -> Iterator[Location]:
    yield field.key.locate()
    if field.text:
        yield field.locate()
        yield from (at.source.whole_line(at.line) for at in _values_lines(field))


def _values_lines(field: Field) -> Iterator[Location]:
    return (at for at, how in field.trail() if gives_value(how))


class Lead(Struct, frozen=True):
    """What is said of a place in one cluster, as a `sentence` or in `lines`, and where it leads."""

    cluster: str
    sentence: str
    targets: Sequence[Field]
    lines: tuple[str, ...] = ()


def leads(snapshot: Snapshot, cursor: Cursor) -> Iterator[Lead]:
    for assembled, near in _holding(snapshot, cursor):
        name = assembled.cluster.name
        for link in links(assembled.cluster):
            fields = filter(None, (link.at, *link.beside))
            if (
                link.sentence
                and id(link.owner.root.value) in near
                and any(map(cursor.is_on, fields))
            ):
                yield Lead(name, link.sentence, link.targets or link.nearest)
        for fact in assembled.cluster.facts(Explanations):
            if explained := fact.explain(cursor.word):
                yield Lead(name, "", explained.deciding, tuple(explained.lines))


def definitions(snapshot: Snapshot, cursor: Cursor) -> list[Location]:
    return _distinct(field.locate() for lead in leads(snapshot, cursor) for field in lead.targets)


def references(snapshot: Snapshot, cursor: Cursor, *, with_definition: bool) -> list[Location]:
    """To the port, label, Service or variable that is defined there, or else named there."""
    fields: list[Field] = []
    for assembled, near in _holding(snapshot, cursor):
        every = links(assembled.cluster)
        ends = {f.identity: f for link in every for f in (*link.targets, *link.also_called) if f}
        meant = {key for key, field in ends.items() if key[0] in near and cursor.is_on(field)}
        if not meant:
            here = (k for k in every if id(k.owner.root.value) in near and cursor.is_on(k.at))
            meant = {field.identity for link in here for field in link.targets}
        for link in every:
            if any(field.identity in meant for field in (*link.targets, *link.also_called)):
                fields.append(link.at)
        fields += (ends[key] for key in meant if with_definition)
        for fact in assembled.cluster.facts(Explanations):
            if explained := fact.explain(cursor.word):
                fields += explained.mentions
    found = _distinct(at for field in fields for at in (field.locate(), *_values_lines(field)))
    return sorted(found, key=lambda at: at.position)


def _holding(snapshot: Snapshot, cursor: Cursor) -> Iterator[tuple[Assembled, set[int]]]:
    """The clusters with units that read the file, each with the documents of those units."""
    for assembled in snapshot.clusters:
        if units := [loaded for loaded in assembled.units if holds(loaded, cursor.at.path)]:
            yield assembled, {id(item.root.value) for unit in units for item in unit.resources}


def _distinct(places: Iterable[Location]) -> list[Location]:
    first: dict[Position, Location] = {}
    for at in places:
        first.setdefault(at.position, at)
    return list(first.values())
