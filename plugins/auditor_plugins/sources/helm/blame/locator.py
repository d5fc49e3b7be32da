"""Chooses between the template and the values, as the place to edit a rendered field."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from auditor.api import Field, Location
from auditor.documents.fields import Document, FieldPath, Locator
from auditor.external.errors import IncompleteError
from auditor_plugins.sources.helm.blame.origins import Rendered
from auditor_plugins.sources.helm.blame.reading import literal_in_helper
from auditor_plugins.sources.helm.blame.spans import Written, passed_argument, whole
from auditor_plugins.sources.helm.blame.template_lines import TemplateLines
from auditor_plugins.sources.helm.blame.values_lines import ValuesLines


class RenderedLocator(Locator):
    def __init__(self, rendered: Rendered) -> None:
        self._rendered = rendered
        self.label = rendered.label
        self._release = rendered.origins.release
        self._templates = rendered.origins.templates
        self._lines = TemplateLines(rendered)
        self._values = ValuesLines(rendered, self._lines)

    def locate(self, path: FieldPath, on_key: bool) -> Location:
        if self._original:
            return self._original.locator.locate(path, on_key)
        field, origins = self._nearest(path), self._rendered.origins
        try:
            if origins.failure:
                return self._whole_template()
            if field.path != path:
                return self._place(field, on_key=True).inexact()
            return self._place(field, on_key)
        except IncompleteError as error:
            origins.give_up(error)
            return self._whole_template()

    def trail(self, path: FieldPath) -> Sequence[tuple[Location, str]]:
        if self._original:
            return ()
        origins = self._rendered.origins
        if origins.failure is None:
            try:
                return self._trail(self._nearest(path))
            except IncompleteError as error:
                origins.give_up(error)
        return [(self._whole_template(), f"the exact line is not known: {origins.failure}")]

    def _trail(self, field: Field) -> list[tuple[Location, str]]:
        shown = {_line(self._place(field, on_key=False))}
        steps = []
        for location, message in self._steps(field):
            if _line(location) not in shown:
                shown.add(_line(location))
                steps.append((location, message))
        return steps

    def _place(self, field: Field, on_key: bool) -> Location:
        written = self._lines.written(field)
        if written and not on_key and (argument := self._argument(field, written)):
            return argument
        if not (written and self._templates.is_editable(written.statement)):
            if entry := self._values.find(field):
                return entry.location(on_key)
            written = written or self._lines.searched(field)
        if written and self._templates.is_editable(written.statement):
            if written.key and (on_key or not written.value):
                return written.key if on_key else written.key.inexact()
            return written.value or whole(written.statement)
        for statement in self._lines.writers(field):
            if self._templates.is_editable(statement):
                return whole(statement)
        return self._whole_template()

    def _whole_template(self) -> Location:
        release = self._release
        file = release.layout.file(self._rendered.label)
        if file and file.editable:
            return file.source.start()
        return release.anchor(release.layout.find(self._rendered.label)[0]).locate().inexact()

    def _steps(self, field: Field) -> Iterator[tuple[Location, str]]:
        written = self._lines.written(field)
        if written and self._argument(field, written):
            if self._templates.is_editable(written.statement):
                yield whole(written.statement), "written out here"
        elif (not written or written.computed or not field.text) and (
            entry := self._values.find(field)
        ):
            yield entry.location(on_key=False), "the value comes from here"
            yield from entry.field.trail()
        elif written and written.computed and not self._rendered.is_secret(field.path):
            helper = literal_in_helper(self._templates, written.statement, field.text)
            if helper:
                yield helper, "the value comes from here"
        writers = self._lines.writers(field)
        inner = written.statement if written else None
        for statement in writers[writers.index(inner) :] if inner in writers else writers:
            includes = bool(inner and inner.define is not None and statement.calls)
            if self._templates.is_editable(statement) and (includes or not inner):
                yield whole(statement), "included here" if includes else "written out here"
            inner = statement if includes or not inner else inner

    def _argument(self, field: Field, written: Written) -> Location | None:
        """A helper is shared, so a value that one caller passes to it is fixed at that call."""
        if self._rendered.is_secret(field.path):
            return None
        if not passed_argument(written, self._lines.possible_callers(), field.text):
            return None  # so there is no need of a render that tells the true ones
        callers = filter(self._templates.is_editable, self._lines.writers(field))
        return passed_argument(written, callers, field.text)

    @cached_property
    def _original(self) -> Document | None:
        data = self._rendered.document.data
        return next((item for item in self._rendered.origins.verbatim if item.data == data), None)

    def _nearest(self, path: FieldPath) -> Field:
        """The field at `path`, or the last one on the way there that exists."""
        field = self._rendered.document.root
        for step in path[:1] if self._rendered.is_secret(path) else path:
            if not (field[step] or (isinstance(field.value, dict) and step in field.value)):
                break
            field = field[step]
        return field


def _line(location: Location) -> tuple[str, int]:
    return location.path, location.line
