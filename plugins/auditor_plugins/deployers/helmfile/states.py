"""A Helmfile in one environment, with its parts, bases and nested Helmfiles."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from auditor.api import Field, InputError, SourceFile
from auditor.documents.derived import combine, merge
from auditor.documents.dialects import KUSTOMIZE
from auditor.documents.go_templates import ACTION, STRING
from auditor.documents.workspace import join, parent
from auditor_plugins.deployers.helmfile.files import Content, Files, Scope, is_unknown
from auditor_plugins.deployers.helmfile.templates.evaluator import each
from auditor_plugins.deployers.helmfile.templates.output import Excerpt
from auditor_plugins.deployers.helmfile.templates.translation import UNKNOWN

DEFAULT = "default"
_MAX_DEPTH = 16
_NOTHING = Field.at(SourceFile("", "").start(), "values", {})
_STATE_FILE = re.compile(r".*\.ya?ml(\.gotmpl)?")
_LISTS_RELEASES = re.compile(r"(?m)^(releases|helmfiles):")
_FOR_RELEASE = re.compile(r"\{\{[^`\"}]*\.Release\b")
_PASSED_ON = re.compile(r'\{\{[^`"}]*\btpl +\(readFile +"([^"]+)"\) +\.[ )]')


@dataclass(frozen=True)
class Environment:
    """Layers of values, from weakest to strongest. `given` come from the Helmfile above."""

    name: str
    defaults: tuple[Field, ...] = ()
    own: tuple[Field, ...] = ()
    given: tuple[Field, ...] = ()
    context: str = ""
    whole: bool = True

    @cached_property
    def scope(self) -> Scope:
        values = merge([_NOTHING, *self.defaults, *self.own, *self.given])
        about = {"Name": self.name, "KubeContext": self.context, "Values": values.value}
        data = {"Values": values.value, "StateValues": values.value, "Environment": about}
        # Unless the Helmfile states it, `--namespace` gives it at deploy time.
        return Scope(data | {"Namespace": UNKNOWN}, values)

    def plus(
        self, defaults: Content, own: Content, context: str = "", whole: bool = True
    ) -> "Environment":
        whole = whole and self.whole and defaults.whole and own.whole
        if not (defaults.roots or own.roots or context) and whole == self.whole:
            return self
        layers = (*self.defaults, *defaults.roots), (*self.own, *own.roots)
        return Environment(self.name, *layers, self.given, self.context or context, whole)


@dataclass
class State:
    """`parts` each hold their bases, then their own documents."""

    path: str
    folder: str
    environment: Environment
    parts: list[list[Field]] = field(default_factory=list)

    def all(self, key: str) -> list[Field]:
        return [root[key] for part in self.parts for root in part if root[key]]

    def last(self, key: str) -> Field:
        return merge([_NOTHING[key], *self.all(key)])

    def items(self, key: str) -> list[Field]:
        """Bases add to a list, but a later part replaces it."""
        lists = ([item for root in part for item in root[key]] for part in reversed(self.parts))
        return next(filter(None, lists), [])

    def as_base(self) -> Iterator[Field]:
        """Its documents, without the lists that a later part replaces."""
        for index, part in enumerate(self.parts, 1):
            later = (
                pair for roots in self.parts[index:] for root in roots for pair in root.items()
            )
            replaced = {key for key, value in later if list(value)}
            for root in part:
                yield combine({k: value for k, value in root.items() if k not in replaced}, root)

    @property
    def environments(self) -> dict[str, Field]:
        return {name: spec for block in self.all("environments") for name, spec in block.items()}


class StateReader(Struct, frozen=True):
    files: Files

    def read(self, path: str, environment: Environment, above: tuple[str, ...] = ()) -> list[State]:
        """The Helmfile and those nested in it. Raises `InputError`."""
        state = self._state(path, parent(path), environment, above)
        if environment.name not in (DEFAULT, *state.environments) and state.environments:
            return []

        def nested(entry: Field) -> list[State]:
            given = self._values(list(entry["values"]), state.folder, Environment(environment.name))
            # Which releases a selector picks is not worked out.
            whole = given.whole and environment.whole and not entry["selectors"].value
            inner = Environment(environment.name, given=tuple(given.roots), whole=whole)
            paths = self._named(entry["path"] or entry, state, above)
            return _flat(each(lambda path: self._nested(path, inner, (*above, state.path)), paths))

        return [state, *_flat(each(nested, state.items("helmfiles")))]

    def _nested(self, path: str, environment: Environment, above: tuple[str, ...]) -> list[State]:
        try:
            return self.read(path, environment, above)
        except InputError as error:
            self.files.note(path, f"it cannot be read: {error.message}", error, supplies=True)
            return []

    def _named(self, entry: Field, state: State, above: tuple[str, ...]) -> list[str]:
        """The Helmfiles of an entry of `helmfiles` or `bases`."""
        workspace, found = self.files.workspace, self.files.matching(entry, state.folder)
        if not found and (found is None or "*" not in entry.text):
            reason = "it builds on a Helmfile that is remote or is not in the repository"
            self.files.note(state.path, reason, entry, supplies=True)
        paths = []
        for path in found or ():
            inside = [join(path, n) for n in workspace.names(path) if _STATE_FILE.fullmatch(n)]
            paths += inside if workspace.is_folder(path) else [path]
        if len(above) > _MAX_DEPTH:
            self.files.note(state.path, "its Helmfiles nest too deep", entry, supplies=True)
            return []
        return [path for path in paths if path not in (*above, state.path)]

    def _state(
        self, path: str, folder: str, environment: Environment, above: tuple[str, ...]
    ) -> State:
        self.files.read.add(path)
        source, first = self.files.workspace.read(path), 1
        state = State(path, folder, environment)
        for text in source.text.split("\n---\n"):
            excerpt, before = Excerpt(source, text, first), state.environment
            noted = dict(self.files.gaps), set(self.files.patterns)
            part, after = self._part(excerpt, state, before.scope, above)
            if "Values" in text and after.scope.data != before.scope.data:
                # Before 1.0, a part could use the values that it defines itself.
                self.files.gaps, self.files.patterns = noted
                part, after = self._part(excerpt, state, after.scope, above)
            state.parts.append(part)
            state.environment, first = after, first + text.count("\n") + 2
        return state

    def _part(
        self, excerpt: Excerpt, state: State, scope: Scope, above: tuple[str, ...]
    ) -> tuple[list[Field], Environment]:
        content, environment = self._content(excerpt, state.folder, scope), state.environment
        if not content.whole and _LISTS_RELEASES.search(excerpt.text):
            at = Field.at(excerpt.source.whole_line(excerpt.first), "part")
            self.files.note(
                state.path, "it may have releases that only the deployment shows", at, supplies=True
            )
        bases: list[Field] = []
        for entry in (entry for root in content.roots for entry in root["bases"]):
            paths = self._named(entry, state, above)
            environment = environment.plus(Content(), Content(), whole=bool(paths))
            for path in paths:
                base = self._state(path, state.folder, environment, (*above, state.path))
                bases += base.as_base()
                environment = base.environment
        for root in content.roots:
            environment = self._with_values(root, state, environment)
        return [*bases, *content.roots], environment.plus(Content(), Content(), whole=content.whole)

    def _content(self, excerpt: Excerpt, folder: str, scope: Scope) -> Content:
        """Before 1.0 every Helmfile was a template, and `.Release` had to be escaped in it."""
        if not excerpt.source.path.endswith(".gotmpl") and "{{" in excerpt.text:
            with suppress(InputError):
                plain = Content(self.files.plain(excerpt, scope, KUSTOMIZE))
                passed = (join(folder, path) for path in _PASSED_ON.findall(excerpt.text))
                if _FOR_RELEASE.search(excerpt.text) or any(map(self._needs_release, passed)):
                    return plain
                output = self.files.evaluator.evaluate(
                    excerpt.text, folder, scope.data, marked=True
                )
                if output.failed_line:
                    return plain
        return self.files.render(excerpt, folder, scope, KUSTOMIZE)

    def _needs_release(self, path: str) -> bool:
        actions = ACTION.finditer(self.files.workspace.glance(path))
        return any(".Release." in re.sub(rf"(?s){STRING}|/\*.*", "", each[0]) for each in actions)

    def _with_values(self, root: Field, state: State, before: Environment) -> Environment:
        spec = root["environments"][before.name]
        handler = spec["missingFileHandler"] or root["missingFileHandler"]
        optional = is_optional(handler or state.last("missingFileHandler"))
        values = self._values(list(spec["values"]), state.folder, before, optional=optional)
        if spec["mergeStrategy"].text == "fallback":
            values = replace(values, roots=values.roots[::-1])
        secrets = self._values(list(spec["secrets"]), state.folder, None, optional=optional)
        defaults = self._values(list(root["values"]), state.folder, before)
        return before.plus(defaults, _joined([values, secrets]), spec["kubeContext"].text)

    def _values(
        self,
        entries: list[Field],
        folder: str,
        environment: Environment | None,
        *,
        optional: bool = False,
    ) -> Content:
        """Without an `environment` to evaluate them in, they are secrets."""

        def load(path: str) -> Content:
            if environment is None:
                return self.files.secrets(path)
            if path.endswith(".hcl"):
                return Content(whole=False)
            return self.files.load(path, parent(path), environment.scope, KUSTOMIZE)

        def read(entry: Field) -> Content:
            if not entry.text:
                return Content([entry])
            paths = self.files.matching(entry, folder)
            if paths is None or not (paths or optional):
                reason = "an environment's values are remote or are not in the repository"
                path = entry.locate().path if is_unknown(entry.text) or paths is None else None
                self.files.note(path or join(folder, entry.text), reason, entry)
                return Content(whole=False)
            return _joined(each(load, paths))

        return _joined(each(read, entries))


def is_optional(handler: Field) -> bool:
    """Whether a `missingFileHandler` lets Helmfile go on."""
    return handler.text in ("Warn", "Info", "Debug")


def _joined(contents: Sequence[Content]) -> Content:
    roots = [root for content in contents for root in content.roots]
    mappings = [root for root in roots if isinstance(root.value, dict)]
    is_whole = all(content.whole for content in contents)
    return Content(mappings, is_whole and not any(root.text for root in roots))


def _flat(lists: list[list[State]]) -> list[State]:
    return [state for states in lists for state in states]
