"""The lookups that only read the repository, and the text of templates with its lines."""

from collections.abc import Iterator
from fnmatch import fnmatchcase
from posixpath import basename, dirname
from typing import Any

from msgspec import Struct

from auditor.api import Field, InputError, Location, SourceFile, parse
from auditor.documents.dialects import ANSIBLE, Dialect
from auditor.documents.fields import Document, FieldPath, Locator, Opaque
from auditor.documents.source import LimitError
from auditor.documents.workspace import join
from auditor.sources.ansible.evaluated import set_here
from auditor.sources.ansible.jinja.budget import NEVER_RUN, Lookup, PastLimit, Unknowable
from auditor.sources.ansible.jinja.files import UNKNOWN
from auditor.sources.ansible.output import Output, render
from auditor.sources.ansible.runs import Value
from auditor.sources.ansible.scope import Scope, distinct
from auditor.sources.ansible.tree import Role
from auditor.sources.ansible.variables import LONG_CHAIN, MAX_CHAIN, Variable
from auditor_plugins.deployers.ansible.project import Project

_READING = ("file", "template")


class Elsewhere(Opaque, Struct, frozen=True):
    """The text of a `url` or `kustomize` lookup, which `target` names."""

    plugin: str
    target: str


class Files(Struct, frozen=True):
    """Those that a task in `folder` can name. `used` gains the ones that are read."""

    project: Project
    role: Role | None
    folder: str
    used: list[str]

    def __call__(self, scope: Scope, lookup: Lookup) -> list[str]:
        plugin, options = lookup.plugin, lookup.options
        # Ansible evaluates Jinja in a lookup's terms too.
        terms = [scope.evaluate(str(term)).data for term in lookup.terms]
        if unknown := next((term for term in terms if isinstance(term, Opaque)), None):
            raise Unknowable(unknown if plugin in _READING else NEVER_RUN)
        terms = list(map(str, terms))
        if plugin in ("url", "kustomize"):
            target = terms[0] if terms else str(options.get("dir", "."))
            raise Unknowable(Elsewhere(NEVER_RUN.reason, plugin, target))
        if plugin == "fileglob":
            found = (path for term in terms for path in self.matching(term, "files"))
            return list(map(self.project.absolute, found))
        if plugin not in _READING:
            raise Unknowable(NEVER_RUN)
        if scope.run.budget.depth >= MAX_CHAIN:
            raise Unknowable(LONG_CHAIN)
        given = {name: Value(value) for name, value in options.get("template_vars", {}).items()}
        texts = []
        for term in terms:
            text = self.text(term, scope.given(given) if plugin == "template" else None)
            if isinstance(text, Opaque):
                raise Unknowable(text)
            # What is made of the text leads back to its lines.
            parsed = documents(text)
            for root in () if isinstance(parsed, Opaque) else parsed:
                scope.run.reading[-1].append(Variable(f"{id(root)}", root))
            texts.append(text.source.text if isinstance(text, Output) else text.text.rstrip())
        return texts

    def find(self, name: str, part: str) -> str | None:
        return self.project.find(name, *self.project.search_path(self.role, self.folder, part))

    def find_folder(self, name: str, part: str) -> str | None:
        return next(filter(self.project.workspace.is_folder, self._meanings(name, part)), None)

    def _meanings(self, name: str, part: str) -> list[str]:
        if name.startswith("/"):
            return list(filter(None, [self.project.local(name)]))
        return [join(top, name) for top in self.project.search_path(self.role, self.folder, part)]

    def matching(self, pattern: str, part: str) -> list[str]:
        """The files of a glob, in the first place that has any."""
        workspace = self.project.workspace
        for folder in self._meanings(dirname(pattern), part):
            names = (
                name for name in workspace.names(folder) if fnmatchcase(name, basename(pattern))
            )
            if paths := [path for name in names if workspace.is_file(path := join(folder, name))]:
                return paths
        return []

    def text(self, name: str, scope: Scope | None) -> Output | SourceFile | Opaque:
        """With a scope, the file is a template."""
        path = self.find(name, "files" if scope is None else "templates")
        if path is None:
            return Opaque("it reads a file that is not in the repository")
        self.used.append(path)
        try:
            source = self.project.read(path)
        except InputError as error:
            return Opaque(f"{path} is not read: {error.message}")
        return source if scope is None else render(source, scope)


def documents(
    text: Output | SourceFile | Opaque, dialect: Dialect = ANSIBLE
) -> list[Field] | Opaque:
    if isinstance(text, Opaque):
        return text
    roots = []
    for parsed in parse(text.source if isinstance(text, Output) else text, dialect):
        if isinstance(parsed, LimitError):
            return PastLimit(parsed.message, parsed.remedy)
        if isinstance(parsed, InputError):
            at = text.in_template(parsed.location) if isinstance(text, Output) else parsed.location
            return Opaque(f"line {at.line} of {at.path} gives {parsed.message}")
        if isinstance(text, Output):
            parsed = Document(parsed.data, _TemplateLocator(text, parsed))
        roots += [parsed.root] if parsed.data is not None else []
    return roots


class _TemplateLocator(Locator, Struct, frozen=True):
    output: Output
    parsed: Document

    def locate(self, path: FieldPath, on_key: bool) -> Location:
        return self.output.in_template(self.parsed.locator.locate(path, on_key))

    def trail(self, path: FieldPath) -> list[tuple[Location, str]]:
        indexes = self.output.indexes(self.parsed.locator.locate(path, False))
        printed = (index for index in indexes if not self.output.pieces[index].literal)
        return set_here(distinct([feed for index in printed for feed in self.output.feeds[index]]))


def scalars(data: Any) -> Iterator[Any]:
    if isinstance(data, dict | list):
        for item in data.values() if isinstance(data, dict) else data:
            yield from scalars(item)
    else:
        yield data


def is_known(data: Any) -> bool:
    return not any(isinstance(each, Opaque) or UNKNOWN in str(each) for each in scalars(data))
