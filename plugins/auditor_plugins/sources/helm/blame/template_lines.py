"""Finds the template line that wrote a field of one rendered document."""

from collections.abc import Iterator
from functools import cached_property

from auditor.api import Field, Location
from auditor_plugins.sources.helm.blame.origins import Rendered
from auditor_plugins.sources.helm.blame.reading import only_writer, search
from auditor_plugins.sources.helm.blame.spans import Written, find_entry, find_item, whole
from auditor_plugins.sources.helm.files import ChartFile
from auditor_plugins.sources.helm.syntax import Statement


class TemplateLines:
    def __init__(self, rendered: Rendered) -> None:
        self._rendered = rendered
        self._release = rendered.origins.release
        self._templates = rendered.origins.templates

    @cached_property
    def _file(self) -> ChartFile | None:
        return self._release.layout.file(self._rendered.label)

    @cached_property
    def _roots(self) -> list[Statement]:
        return self._templates.of_file(self._file) if self._file else []

    def writers(self, field: Field) -> list[Statement]:
        if not (self._file and self._release.has_editable_templates):
            return []
        return self._writers_of_line(field.key.locate().line)

    def possible_callers(self) -> Iterator[Statement]:
        yield from self._roots
        for body in self._templates.defines.values():
            yield from body

    def written(self, field: Field) -> Written | None:
        """Where a template spells out the field's key, or the dash of its list item."""
        key, value = _rendered_spans(field)
        if key is None and (first := next(field.items(), None)):
            written = self.written(first[1])
            return written and Written(written.statement, None, whole(written.statement), False)
        for statement in (key and self._evident_writer(field)) or self.writers(field):
            if key is None:
                written = find_item(statement, field.locate())
            else:
                written = find_entry(statement, key, value)
            if written and key and value and value.line != key.line:
                return self._on_own_line(written, value)
            if written:
                return written
        return None

    def _evident_writer(self, field: Field) -> list[Statement]:
        """It spares a render where nothing but one line can have written the key."""
        release, key = self._release, str(field.path[-1])
        if not (self._file and self._file.editable) or release.emitted_files:
            return []
        writer = only_writer(self._templates, self._roots, field)
        # A template may also build a mapping, or write out one of the values.
        if not writer or release.mentions(f'"{key}" '.encode()):
            return []
        return [] if self._rendered.origins.feeds.may_give_key(field) else [writer]

    def _writers_of_line(self, line: int) -> list[Statement]:
        return self._templates.writers(self._rendered.label, self._rendered.text, line)

    def _on_own_line(self, entry: Written, value: Location) -> Written:
        for statement in self._writers_of_line(value.line)[:1]:
            if statement.source is entry.statement.source and statement is not entry.statement:
                item = find_item(statement, value)
                span = item.value if item else whole(statement)
                return Written(statement, entry.key, span, item is None or item.computed)
        return entry

    def searched(self, field: Field) -> Written | None:
        key, value = _rendered_spans(field)
        if not (key and self._file and self._release.has_editable_templates):
            return None
        roots = self.writers(field)[:1] or self._roots
        return search(self._templates, roots, field.path, key, value)


def _rendered_spans(field: Field) -> tuple[Location | None, Location | None]:
    """Where the output has the field's key, if it has one, and its value, if that is a scalar."""
    has_key = bool(field.path) and isinstance(field.path[-1], str)
    is_scalar = bool(field) and not isinstance(field.value, dict | list)
    return field.key.locate() if has_key else None, field.locate() if is_scalar else None
