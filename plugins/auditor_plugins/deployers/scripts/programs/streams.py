"""Manifests on their way through a pipe, and how they are loaded."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from auditor.api import (
    ChartReference,
    Field,
    FilesReference,
    FolderReference,
    Gap,
    InputError,
    Location,
    Resource,
    SourceFile,
    Workspace,
    parse,
    resources_in,
)
from auditor.documents.derived import rewrite
from auditor.documents.fields import Document, FieldPath, Locator
from auditor_plugins.deployers.scripts.shell.words import Word


@dataclass(frozen=True)
class Edit:
    """What a program does to one line; `None` if that cannot be followed.

    `apply` also gives the variables that went into the line. `key` is all that it depends on.
    """

    program: str
    key: str = ""
    apply: Callable[[str], tuple[str, Sequence[Field]]] | None = None


@dataclass(frozen=True)
class File:
    path: str


@dataclass(frozen=True)
class Text:
    """A here-document. `written` is its text before variables were filled in."""

    word: Word
    written: str


@dataclass(frozen=True)
class Remote:
    address: str


@dataclass(frozen=True)
class Some:
    """Some of the files of the repository that fit a pattern."""

    pattern: str


@dataclass(frozen=True)
class Unavailable:
    """A path that the repository lacks, or another program's output. `name` may be shown."""

    name: str
    reason: str


Known = File | Text | ChartReference | FilesReference | FolderReference
Source = Known | Some | Remote | Unavailable | Gap


@dataclass(frozen=True)
class Part:
    source: Source
    edits: tuple[Edit, ...] = ()


@dataclass(frozen=True)
class Stream:
    parts: tuple[Part, ...] = ()

    def through(self, edit: Edit) -> "Stream":
        return Stream(tuple(replace(part, edits=(*part.edits, edit)) for part in self.parts))


def stream_of(source: Any) -> Stream:
    return Stream((Part(source),))


def documents(source: File | Text, edits: Sequence[Edit], workspace: Workspace) -> list[Document]:
    """The edited text, blamed on the lines that it was made from. Raises `InputError`."""
    if isinstance(source, File):
        file, first = workspace.read(source.path), 1
        lines = file.lines
    else:
        start = source.word.script.locate(source.word.line, "")
        file, first, lines = start.source, start.line, source.word.text.split("\n")
    edited = [_edited(line, edits) for line in lines]
    # An edit may add lines.
    origins = [(first + i, used) for i, (text, used) in enumerate(edited) for _ in text.split("\n")]
    found = []
    for item in parse(SourceFile(file.path, "\n".join(text for text, _ in edited))):
        if isinstance(item, InputError):
            raise InputError(item.message, file.whole_line(origins[item.location.line - 1][0]))
        found.append(Document(item.data, _EditedLocator(item.locator, file, origins)))
    return found


def edited_object(resource: Resource, edits: Sequence[Edit]) -> Iterator[Resource]:
    """For the output of a build, whose text is not at hand. Plain numbers lose their quotes."""

    def change(text: str) -> tuple[Any, Sequence[Field]]:
        new, used = _edited(text, edits)
        return int(new) if new != text and new.isdecimal() and len(new) < 19 else new, used

    root = rewrite(resource.root, change)
    if root is resource.root:
        yield resource
        return
    for fresh in resources_in(root.document, resource.source):
        yield fresh if fresh.metadata["namespace"].text else fresh.in_namespace(resource.namespace)


def _edited(text: str, edits: Sequence[Edit]) -> tuple[str, Sequence[Field]]:
    used: list[Field] = []
    for edit in edits:
        text, more = edit.apply(text) if edit.apply else (text, ())
        used += more
    return text, used


@dataclass(frozen=True)
class _EditedLocator(Locator):
    inner: Locator
    file: SourceFile
    origins: Sequence[tuple[int, Sequence[Field]]]

    def locate(self, path: FieldPath, on_key: bool) -> Location:
        at = self.inner.locate(path, on_key)
        line = self.file.whole_line(self.origins[at.line - 1][0])
        if not line.line_text.endswith(at.line_text):
            return line
        shift = len(line.line_text) - len(at.line_text)
        return Location(
            self.file, line.line, at.column + shift, at.end_column + shift, at.precision
        )

    def trail(self, path: FieldPath) -> Sequence[tuple[Location, str]]:
        _, used = self.origins[self.inner.locate(path, False).line - 1]
        return [(field.locate(), f"`{field.key.text}` is set here") for field in used]


def placed(resource: Resource, namespace: Field | None, change: Field | None) -> Resource:
    """The object in the command's `namespace`, if it names none.

    A `change` that cannot be followed joins the trail of every value.
    """
    if resource.metadata["namespace"].text or resource.namespace not in (
        None,
        namespace and namespace.text,
    ):
        namespace = None
    if not (namespace or change):
        return resource
    root = resource.root
    locator = _CommandLocator(root.document.locator, root.path, namespace, change)
    resource = replace(
        resource, root=Field(root.value, Document(root.document.data, locator), root.path)
    )
    return resource.in_namespace(namespace.text) if namespace else resource


@dataclass(frozen=True)
class _CommandLocator(Locator):
    inner: Locator
    root: FieldPath
    namespace: Field | None
    change: Field | None

    def locate(self, path: FieldPath, on_key: bool) -> Location:
        if self.namespace and path == (*self.root, "metadata", "namespace"):
            return self.namespace.locate()
        return self.inner.locate(path, on_key)

    def trail(self, path: FieldPath) -> Sequence[tuple[Location, str]]:
        own = [(self.change.locate(), "it may be changed on the way")] if self.change else []
        return [*self.inner.trail(path), *own]

    def generated(self, path: FieldPath) -> Sequence[str]:
        return self.inner.generated(path)
