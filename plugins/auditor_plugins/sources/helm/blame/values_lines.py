"""Finds the entry of the values behind a field of one rendered document."""

from difflib import SequenceMatcher
from itertools import islice

from msgspec import Struct

from auditor.api import Field, Location, SourceFile, parse
from auditor.documents.fields import Document, FieldPath, descend
from auditor_plugins.sources.helm.blame.feeds import Feed, Question, shared_tail
from auditor_plugins.sources.helm.blame.origins import Rendered
from auditor_plugins.sources.helm.blame.template_lines import TemplateLines
from auditor_plugins.sources.helm.rendering import Output

# Finds an object again in a render with one value altered, whatever the order of the output.


def find_counterpart(rendered: Rendered, output: Output) -> Field | None:
    """The object of that kind and name; if the value renamed it, the most similar new one."""
    own, after = rendered.document.root, _objects(output, rendered.label)
    candidates = [root for root in after if _identity(root) == _identity(own)]
    if not candidates:
        before = set(map(_identity, _objects(rendered.origins.release.output, rendered.label)))
        new = (root for root in after if _identity(root) not in before)
        candidates = [root for root in new if root["kind"].text == own["kind"].text]
    if len(candidates) < 2:
        return next(iter(candidates), None)

    def likeness(root: Field) -> tuple[float, float, str]:
        names = SequenceMatcher(None, "/".join(_identity(own)), "/".join(_identity(root)))
        content = repr(root.value)
        return names.ratio(), SequenceMatcher(None, repr(own.value), content).quick_ratio(), content

    return max(candidates, key=likeness)


def _objects(output: Output, label: str) -> list[Field]:
    return [
        document.root
        for written_by, text in output.parts
        if written_by == label
        for document in parse(SourceFile(label, text))
        if isinstance(document, Document)
    ]


def _identity(root: Field) -> tuple[str, str, str]:
    return root["kind"].text, root["metadata"]["namespace"].text, root["metadata"]["name"].text


# The entry.

_LEAVES_TRIED = 3  # values of a mapping or list that are traced to place the whole


class ValuesLine(Struct, frozen=True):
    """The entry of the values behind a field, and whether it has the field's own key and text."""

    field: Field
    same_key: bool
    same_value: bool

    def location(self, on_key: bool) -> Location:
        if on_key and self.same_key:
            return self.field.key.locate()
        location = self.field.locate()
        return location if self.same_value and not on_key else location.inexact()


class ValuesLines:
    def __init__(self, rendered: Rendered, lines: TemplateLines) -> None:
        self._rendered = rendered
        self._release = rendered.origins.release
        self._lines = lines
        self._feeds: dict[FieldPath, Feed | None] = {}

    def find(self, field: Field) -> ValuesLine | None:
        if not field.children():
            feed = self._feed(field)
            if feed is None:
                return None
            if feed.by_key and field.text:
                return ValuesLine(feed.field().key, False, feed.text == field.text)
            return ValuesLine(
                feed.field(), feed.path[-1:] == field.path[-1:], feed.text == field.text
            )
        # A mapping or list comes from the values if its content does, keys and all.
        dumped = (leaf for leaf in field.leaves() if not self._lines.written(leaf))
        for leaf in islice(dumped, _LEAVES_TRIED if field.path else 0):
            feed = self._feed(leaf)
            depth = len(leaf.path) - len(field.path)
            if feed and depth <= shared_tail(feed.path, leaf.path) and depth < len(feed.path):
                entry = feed.field(levels_up=depth)
                return ValuesLine(entry, entry.path[-1:] == field.path[-1:], False)
            if feed and depth == len(field.children()) == 1:  # such as `port: {number: 80}`
                return ValuesLine(feed.field(), False, False)
        return None

    def _feed(self, field: Field) -> Feed | None:
        if self._rendered.is_secret(field.path):
            return None
        if field.path not in self._feeds:
            written = self._lines.written(field)
            statements = [written.statement] if written else self._lines.writers(field)[:1]
            code = " ".join(f"{item.context} {item.text}" for item in statements)
            scope = self._release.layout.find(self._rendered.label)[0].scope
            question = Question(field, code, scope, self._read_again)
            self._feeds[field.path] = self._rendered.origins.feeds.find(question)
        return self._feeds[field.path]

    def _read_again(self, output: Output, path: FieldPath) -> Field | None:
        counterpart = find_counterpart(self._rendered, output)
        return None if counterpart is None else descend(counterpart, path)
