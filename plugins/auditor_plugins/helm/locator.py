"""Leads from a field of a rendered object back to the template or the values to edit."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice

from auditor.api import Field, Location, SourceFile, parse
from auditor.documents.fields import Document, FieldPath, Locator
from auditor.records import record
from auditor_plugins.helm.arguments import passed_argument
from auditor_plugins.helm.feeds import Feed, Feeds, Question, shared_tail
from auditor_plugins.helm.markers import Templates
from auditor_plugins.helm.release import Release
from auditor_plugins.helm.rendering import Output
from auditor_plugins.helm.search import literal_in_helper, search
from auditor_plugins.helm.spans import Written, find_entry, find_item, whole
from auditor_plugins.helm.syntax import Statement

_SECRET_PARTS = (("data",), ("stringData",))
_LEAVES_TRIED = 3  # values of a mapping or list that are traced to place the whole


class Origins:
    """What the locators of one release share. Nothing is computed until a finding asks."""

    def __init__(self, release: Release) -> None:
        self.release = release
        self.templates = Templates(release)
        self.feeds = Feeds(release)

    @cached_property
    def verbatim(self) -> list[Document]:
        """Documents that a template copies from the chart's other files."""
        files = self.release.emitted_files.values()
        return [item for file in files for item in parse(file.source) if isinstance(item, Document)]


@record
class _Fed:
    """The entry of the values behind a field, and whether it has the field's own key and text."""

    entry: Field
    same_key: bool
    same_value: bool

    def location(self, on_key: bool) -> Location:
        if on_key and self.same_key:
            return self.entry.key.locate()
        location = self.entry.locate()
        return location if self.same_value and not on_key else location.inexact()


class RenderedLocator(Locator):
    """For `rendered`, which is the `ordinal`th document that template `label` wrote."""

    def __init__(
        self, origins: Origins, label: str, text: str, ordinal: int, rendered: Document
    ) -> None:
        self._origins = origins
        self._templates = origins.templates
        self._label = label
        self._text = text
        self._ordinal = ordinal
        self._rendered = rendered
        self._feeds: dict[FieldPath, Feed | None] = {}

    def locate(self, path: FieldPath, on_key: bool) -> Location:
        if self._original:
            return self._original.locator.locate(path, on_key)
        field = self._nearest(path)
        if field.path != path:
            return self._place(field, on_key=True).inexact()
        return self._place(field, on_key)

    def trail(self, path: FieldPath) -> Sequence[tuple[Location, str]]:
        if self._original:
            return ()
        field = self._nearest(path)
        shown = {_line(self._place(field, on_key=False))}
        steps = []
        for location, message in self._steps(field):
            if _line(location) not in shown:
                shown.add(_line(location))
                steps.append((location, message))
        return steps

    def _place(self, field: Field, on_key: bool) -> Location:
        written = self._written(field)
        if written and not on_key and (argument := self._argument(field, written)):
            return argument
        if not (written and self._templates.is_editable(written.statement)):
            if fed := self._fed(field):
                return fed.location(on_key)
            written = written or self._searched(field)
        if written and self._templates.is_editable(written.statement):
            if written.key and (on_key or not written.value):
                return written.key if on_key else written.key.inexact()
            return written.value or whole(written.statement)
        for statement in self._writers(field):
            if self._templates.is_editable(statement):
                return whole(statement)
        release = self._origins.release
        file = release.layout.file(self._label)
        if file and file.editable:
            return file.source.start()
        return release.anchor(release.layout.find(self._label)[0]).locate().inexact()

    def _steps(self, field: Field) -> Iterator[tuple[Location, str]]:
        written = self._written(field)
        if written and self._argument(field, written):
            if self._templates.is_editable(written.statement):
                yield whole(written.statement), "written out here"
        elif (not written or written.computed or not field.text) and (fed := self._fed(field)):
            yield fed.location(on_key=False), "the value comes from here"
            yield from fed.entry.trail()
        elif written and written.computed and not self._is_secret(field.path):
            helper = literal_in_helper(self._templates, written.statement, field.text)
            if helper:
                yield helper, "the value comes from here"
        writers = self._writers(field)
        inner = written.statement if written else None
        for statement in writers[writers.index(inner) :] if inner in writers else writers:
            includes = bool(inner and inner.define is not None and statement.calls)
            if self._templates.is_editable(statement) and (includes or not inner):
                yield whole(statement), "included here" if includes else "written out here"
            inner = statement if includes or not inner else inner

    def _argument(self, field: Field, written: Written) -> Location | None:
        """A helper is shared, so a value that one caller passes to it is mended at that call."""
        if self._is_secret(field.path):
            return None
        callers = filter(self._templates.is_editable, self._writers(field))
        return passed_argument(written, callers, field.text)

    @cached_property
    def _original(self) -> Document | None:
        data = self._rendered.data
        return next((item for item in self._origins.verbatim if item.data == data), None)

    def _nearest(self, path: FieldPath) -> Field:
        """The field at `path`, or the last one on the way there that exists."""
        field = self._rendered.root
        for step in path[:1] if self._is_secret(path) else path:
            if not (field[step] or (isinstance(field.value, dict) and step in field.value)):
                break
            field = field[step]
        return field

    def _is_secret(self, path: FieldPath) -> bool:
        """A report quotes the lines it blames, and cannot tell that one of them feeds a Secret."""
        return self._rendered.root["kind"].text == "Secret" and path[:1] in _SECRET_PARTS

    def _writers(self, field: Field) -> list[Statement]:
        file = self._origins.release.layout.file(self._label)
        if not self._origins.release.has_editable_templates or file is None:
            return []
        return self._templates.writers(self._label, self._text, field.key.locate().line)

    def _written(self, field: Field) -> Written | None:
        """Where a template spells out the field's key, or the dash of its list item."""
        key, value = _rendered_spans(field)
        if key is None and (first := next(field.items(), None)):
            written = self._written(first[1])
            return written and Written(written.statement, None, whole(written.statement), False)
        for statement in self._writers(field):
            if key is None:
                written = find_item(statement, field.locate())
            else:
                written = find_entry(statement, key, value)
            if written and key and value and value.line != key.line:
                return self._on_own_line(written, value)
            if written:
                return written
        return None

    def _on_own_line(self, entry: Written, value: Location) -> Written:
        for statement in self._templates.writers(self._label, self._text, value.line)[:1]:
            if statement.source is entry.statement.source and statement is not entry.statement:
                item = find_item(statement, value)
                span = item.value if item else whole(statement)
                return Written(statement, entry.key, span, item is None or item.computed)
        return entry

    def _searched(self, field: Field) -> Written | None:
        key, value = _rendered_spans(field)
        file = self._origins.release.layout.file(self._label)
        if not (key and file and self._origins.release.has_editable_templates):
            return None
        roots = self._writers(field)[:1] or self._templates.of_file(file)
        return search(self._templates, roots, field.path, key, value)

    def _fed(self, field: Field) -> _Fed | None:
        if not _children(field):
            feed = self._feed(field)
            if feed is None:
                return None
            if feed.by_key and field.text:
                return _Fed(feed.field().key, False, feed.text == field.text)
            return _Fed(feed.field(), feed.path[-1:] == field.path[-1:], feed.text == field.text)
        # A mapping or list comes from the values if its content does, keys and all.
        dumped = (leaf for leaf in _leaves(field) if not self._written(leaf))
        for leaf in islice(dumped, _LEAVES_TRIED if field.path else 0):
            feed = self._feed(leaf)
            depth = len(leaf.path) - len(field.path)
            if feed and depth <= shared_tail(feed.path, leaf.path) and depth < len(feed.path):
                entry = feed.field(levels_up=depth)
                return _Fed(entry, entry.path[-1:] == field.path[-1:], False)
            if feed and depth == len(_children(field)) == 1:  # such as `port: {number: 80}`
                return _Fed(feed.field(), False, False)
        return None

    def _feed(self, field: Field) -> Feed | None:
        if self._is_secret(field.path):
            return None
        if field.path not in self._feeds:
            written = self._written(field)
            statements = [written.statement] if written else self._writers(field)[:1]
            code = " ".join(f"{item.context} {item.text}" for item in statements)
            scope = self._origins.release.layout.find(self._label)[0].scope
            question = Question(field, code, scope, self._read_again)
            self._feeds[field.path] = self._origins.feeds.find(question)
        return self._feeds[field.path]

    def _read_again(self, output: Output, path: FieldPath) -> Field | None:
        documents = (
            document
            for label, text in output.parts
            if label == self._label
            for document in parse(SourceFile(label, text))
        )
        document = next(islice(documents, self._ordinal, None), None)
        if not isinstance(document, Document):
            return None
        field = document.root
        for step in path:
            field = field[step]
        return field


def _rendered_spans(field: Field) -> tuple[Location | None, Location | None]:
    """Where the output has the field's key, if it has one, and its value, if that is a scalar."""
    has_key = bool(field.path) and isinstance(field.path[-1], str)
    is_scalar = bool(field) and not isinstance(field.value, dict | list)
    return field.key.locate() if has_key else None, field.locate() if is_scalar else None


def _children(field: Field) -> list[Field]:
    return [*field, *(child for _, child in field.items())]


def _leaves(field: Field) -> Iterator[Field]:
    if not (children := _children(field)):
        yield field
    for child in children:
        yield from _leaves(child)


def _line(location: Location) -> tuple[str, int]:
    return location.path, location.line
