"""The files that a Helmfile names, as templates or as plain YAML."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from msgspec import Struct

from auditor.api import Field, Gap, InputError, LoadContext, SourceFile, parse
from auditor.documents.derived import rewrite
from auditor.documents.dialects import KUBECTL, Dialect
from auditor.documents.workspace import join
from auditor.model.gaps import PODS_AND_SERVICES
from auditor_plugins.deployers.helmfile.templates.evaluator import Evaluator
from auditor_plugins.deployers.helmfile.templates.output import Excerpt, Written, read_output
from auditor_plugins.deployers.helmfile.templates.translation import (
    GUESS,
    UNKNOWN,
    UNKNOWN_PREFIX,
    without_actions,
)

_SECRET_REFERENCE = re.compile(r"(secret)?ref\+\w+://[^+\s]*\+?")
_SOPS_BLOCK = re.compile(r"(?ms)^sops:.*?(?=^\S|\Z)")
_PLACEHOLDER = re.compile(rf"{UNKNOWN_PREFIX}\w*?__")


class Scope(Struct, frozen=True):
    """What a template sees: `data` is its `.`, in which `values` are the environment's."""

    data: dict[str, Any]
    values: Field


class Content(Struct, frozen=True):
    """The documents of a file. It is not `whole` if the real ones may differ in any way."""

    roots: Sequence[Field] = ()
    whole: bool = True


class Files:
    """`gaps` and `read` gather what one pass over a Helmfile has met."""

    def __init__(self, context: LoadContext) -> None:
        self.workspace = context.workspace
        self.evaluator = Evaluator(context)
        self.gaps: dict[tuple[str, str], Gap] = {}
        self.read: set[str] = set()
        self.patterns: set[str] = set()
        self._parsed: dict[tuple[str, Excerpt, Dialect], Written | InputError] = {}

    def matching(self, entry: Field, folder: str) -> list[str] | None:
        """The paths that an entry names; `None` if it is remote or is not known."""
        if is_remote(entry.text) or entry.text.startswith("/"):
            return None
        path = join(folder, entry.text)
        if is_unknown(entry.text):
            self.patterns.add(shown(path, "*"))
            return None
        return self.workspace.glob(path)

    def load(self, path: str, folder: str, scope: Scope, dialect: Dialect = KUBECTL) -> Content:
        """A file of values or patches. Paths in a template start at `folder`."""
        self.read.add(path)
        try:
            source = self.workspace.read(path)
            excerpt = Excerpt(source, source.text)
            if path.endswith(".gotmpl"):
                return self.render(excerpt, folder, scope, dialect)
            return Content(self.plain(excerpt, scope, dialect))
        except InputError as error:
            self.note(path, f"Helmfile's values cannot be read: {error.message}", error)
            return Content(whole=False)

    def secrets(self, path: str) -> Content:
        """SOPS leaves the keys readable, so only the values under them are unknown."""
        self.read.add(path)
        try:
            text = _SOPS_BLOCK.sub("", self.workspace.read(path).text)
        except InputError:
            return Content(whole=False)
        items = parse(SourceFile(path, re.sub(r"ENC\[.*\]", UNKNOWN, text)))
        roots = [item.root for item in items if not isinstance(item, InputError)]
        # The file's lines are never quoted, as it may not be encrypted after all.
        start = SourceFile(path, "").start()
        known = [
            root for root in roots if isinstance(root.value, dict) and "data" not in root.value
        ]
        layers = [Field.at(start, "secrets", _blanked(root.value)) for root in known]
        return Content(layers, len(known) == len(items))

    def plain(self, excerpt: Excerpt, scope: Scope, dialect: Dialect) -> list[Field]:
        """Raises `InputError`."""
        return self._roots(excerpt.text, excerpt, scope, dialect)

    def render(self, excerpt: Excerpt, folder: str, scope: Scope, dialect: Dialect) -> Content:
        """If Helm cannot evaluate it, what is plain in it."""
        text, source = excerpt.text, excerpt.source
        if "{{" not in text:
            return Content(self.plain(excerpt, scope, dialect))
        output = self.evaluator.evaluate(text, folder, scope.data, marked=True)
        try:
            if output.failed_line:
                at = source.whole_line(excerpt.first + output.failed_line - 1)
                raise InputError("Helm's engine cannot evaluate this template", at)
            roots = self._roots(output.text, excerpt, scope, dialect)
            return Content(roots, GUESS not in output.text)
        except InputError as error:
            reason = error.message if output.failed_line else "this template does not give YAML"
            self.note(source.path, f"{reason}, so only its plain parts were read", error)
        with suppress(InputError):
            return Content(self._roots(without_actions(text), excerpt, scope, dialect), False)
        return Content(whole=False)

    def note(
        self, path: str, reason: str, at: Field | InputError, *, supplies: bool = False
    ) -> None:
        """A gap. Unless it `supplies` releases, it only hides values."""
        place = Field.at(at.location, "template") if isinstance(at, InputError) else at
        remedy = "pipe `helmfile template` into `cluster-auditor check -`"
        kinds = PODS_AND_SERVICES if supplies else frozenset()
        if supplies:
            self.patterns.add("*")
        self.gaps.setdefault((path, reason), Gap(f"File/{path}", reason, remedy, place, kinds))

    def _roots(self, text: str, excerpt: Excerpt, scope: Scope, dialect: Dialect) -> list[Field]:
        key = text, excerpt, dialect
        if key not in self._parsed:
            try:
                self._parsed[key] = read_output(text, excerpt, dialect)
            except InputError as error:
                self._parsed[key] = error  # Each pass tries every template as plain YAML.
        if isinstance(written := self._parsed[key], InputError):
            raise written.with_traceback(None)
        roots = written.roots(excerpt, scope.values)
        return list(map(_without_secret_references, roots)) if "ref+" in text else roots


def is_remote(address: str) -> bool:
    return "://" in address or "::" in address


def is_unknown(text: str) -> bool:
    return UNKNOWN_PREFIX in text


def shown(text: str, placeholder: str = "?") -> str:
    return _PLACEHOLDER.sub(placeholder, text)


def _without_secret_references(root: Field) -> Field:
    return rewrite(root, lambda text: (_SECRET_REFERENCE.sub(UNKNOWN, text), ()))


def _blanked(data: Any) -> Any:
    if isinstance(data, dict):
        return {key: _blanked(child) for key, child in data.items()}
    return list(map(_blanked, data)) if isinstance(data, list) else UNKNOWN
