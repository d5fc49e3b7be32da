"""The Applications that an ApplicationSet generates."""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from itertools import islice
from typing import Any

from auditor.api import Field, Gap, InputError, Resource, Workspace, parse_embedded
from auditor.documents.derived import merge, rewrite
from auditor.documents.limits import RAISE_LIMITS, scaled
from auditor.documents.parsing import parse_one
from auditor.model.labels import LabelSelector
from auditor.sources.repositories import OwnRepository
from auditor_plugins.deployers.argocd.model import Application

# Fills an ApplicationSet's template. An expression that is not understood stays as it is.

Parameters = Mapping[str, Field]  # by dotted name, such as `path.basename` or `path.segments.0`

_EXPRESSION = re.compile(r"\{\{-?\s*([^{}]*?)\s*-?\}\}")
_DEFAULT = re.compile(r'default "([^"]*)"')


def normalize(text: str) -> str:
    return re.sub(r"[^a-z0-9.-]", "-", text.lower()).strip("-.")


_FUNCTIONS: dict[str, Callable[[str], str]] = {
    "lower": str.lower,
    "upper": str.upper,
    "trim": str.strip,
    "normalize": normalize,
}


def fill(template: Field, parameters: Parameters) -> Field:
    def replace(text: str) -> tuple[Any, Sequence[Field]]:
        used: list[Field] = []

        def evaluate(match: re.Match[str]) -> str:
            first, *pipeline = (part.strip() for part in match[1].split("|"))
            function, *names = first.split() or [""]
            names = names if function in ("or", "coalesce") else [first]
            fields = [parameters.get(_name(name)) for name in names]
            field = next(
                (each for each in fields if each and each.text), fields[-1] if fields else None
            )
            value = None if field is None else field.text
            for step in pipeline:
                if default := _DEFAULT.fullmatch(step):
                    value = value or default[1]
                else:
                    known = value is not None and step in _FUNCTIONS
                    value = _FUNCTIONS[step](value or "") if known else None
            if value is not None and field is not None:
                used.append(field)
            return match[0] if value is None else value

        return _EXPRESSION.sub(evaluate, text), used

    return rewrite(template, replace)


def _name(expression: str) -> str:
    """`.a.b`, `a.b` and `index .a "b"` are one name; `path[0]` is `path.segments.0`."""
    expression = re.sub(r"^path\[(\d+)\]$", r"path.segments.\1", expression)
    words = expression.removeprefix("index ").replace('"', "").split()
    return ".".join(word.strip(".") for word in words).strip(".")


def flattened(field: Field, prefix: str = "") -> dict[str, Field]:
    children = [*field.items(), *((str(index), item) for index, item in enumerate(field))]
    if not children:
        return {prefix: field}
    nested = (flattened(child, f"{prefix}.{key}".lstrip(".")) for key, child in children)
    return {name: leaf for part in nested for name, leaf in part.items()}


# The generators.

_MAX_APPLICATIONS = 2000
_WILDCARD = re.compile(r"[*?\[]|\{\{")


def repository_uses(application_set: Resource) -> Iterator[tuple[str, str]]:
    generators = list(application_set.spec["generators"])
    generators += [inner for outer in generators for inner in outer["matrix"]["generators"]]
    for generator in generators:
        git = generator["git"]
        for entry in (*git["directories"], *git["files"]):
            yield git["repoURL"].text, _fixed_part(entry["path"].text)


def _fixed_part(pattern: str) -> str:
    """The folders of a glob that come before its first wildcard."""
    head, *rest = _WILDCARD.split(pattern, maxsplit=1)
    return posixpath.dirname(head) if rest else head


def generate(
    application_set: Resource, own: OwnRepository, workspace: Workspace
) -> Iterator[Application | Gap]:
    spec = application_set.spec
    generators = _Generators(own, workspace)
    most = scaled(_MAX_APPLICATIONS)
    for generator in spec["generators"]:
        overrides = [options["template"] for _, options in generator.items() if options["template"]]
        template = merge([spec["template"], *overrides])
        before = len(generators.not_evaluated)
        made = list(islice(generators.run(generator), most + 1))
        is_open = len(generators.not_evaluated) > before
        for parameters in made[:most]:
            filled = fill(template, parameters)
            name = filled["metadata"]["name"].text
            yield Application(application_set, name, filled["spec"], is_open)
        if len(made) > most:
            reason = f"it generates more than {most:,} Applications"
            yield Gap(application_set.id, reason, RAISE_LIMITS, generator, failed=True)
    for at in generators.not_evaluated[:1]:
        reason = "a generator of it needs the cluster, another repository or a file that is broken"
        yield Gap(application_set.id, reason, at=at, kinds=frozenset())
    if spec["templatePatch"].text:
        reason = "its `templatePatch` is not applied"
        yield Gap(application_set.id, reason, at=spec["templatePatch"].key, kinds=frozenset())


class _Generators:
    def __init__(self, own: OwnRepository, workspace: Workspace) -> None:
        self._own = own
        self._workspace = workspace
        self.not_evaluated: list[Field] = []

    def run(self, generator: Field) -> Iterator[Parameters]:
        selector, before = LabelSelector(generator["selector"]), len(self.not_evaluated)
        for parameters in self._unfiltered(generator):
            labels = {name: field.text for name, field in parameters.items()}
            if selector.matches(labels, partial=len(self.not_evaluated) > before) is not False:
                yield parameters

    def _unfiltered(self, generator: Field) -> Iterator[Parameters]:
        git = generator["git"]
        if (elements := _elements(generator["list"])) is not None:
            yield from map(flattened, elements)
        elif git and self._own.holds(git["repoURL"].text):
            extra = flattened(git["values"], "values") if git["values"] else {}
            for parameters in (*self._directories(git), *self._files(git)):
                yield {**parameters, **{k: fill(v, parameters) for k, v in extra.items()}}
        elif len(pair := list(generator["matrix"]["generators"])) == 2:
            for first in self.run(pair[0]):
                yield from ({**second, **first} for second in self.run(fill(pair[1], first)))
        else:
            # The template is still followed once, with these parameters left open.
            self.not_evaluated.append(generator)
            yield {}

    def _directories(self, git: Field) -> Iterator[Parameters]:
        for path, entry in _matches(git["directories"], self._folders_like).items():
            yield _path_parameters(git, entry, path)

    def _files(self, git: Field) -> Iterator[Parameters]:
        for path, entry in _matches(git["files"], self._files_like).items():
            try:
                root = parse_one(self._workspace.read(self._own.path(path))).root
            except InputError:
                self.not_evaluated.append(entry)
                continue
            folder, name = posixpath.split(path)
            for content in list(root) or [root]:
                yield {**flattened(content), **_path_parameters(git, entry, folder or ".", name)}

    def _folders_like(self, pattern: str) -> list[str]:
        """Here a wildcard never matches a slash."""
        found = [""]
        for step in pattern.split("/"):
            found = [
                posixpath.join(base, name)
                for base in found
                for name in self._workspace.names(self._own.path(base))
                if fnmatchcase(name, step) and not name.startswith(".")
            ]
            found = list(filter(self._is_real_folder, found))
        return found

    def _is_real_folder(self, path: str) -> bool:
        local = self._own.path(path)
        return self._workspace.is_folder(local) and not self._workspace.is_link(local)

    def _files_like(self, pattern: str) -> Iterator[str]:
        """Here it does, since by default Argo CD asks `git ls-files`."""
        pending = [_fixed_part(pattern)]
        while pending:
            path = pending.pop()
            if self._is_real_folder(path):
                names = self._workspace.names(self._own.path(path))
                pending += [posixpath.join(path, name) for name in names[::-1] if name != ".git"]
            elif fnmatchcase(path, pattern) and self._workspace.is_file(self._own.path(path)):
                yield path


def _elements(options: Field) -> list[Field] | None:
    """Those of a `list` generator; `None` if it is none, or they cannot be read."""
    written = options["elementsYaml"]
    if not isinstance(options.value, dict) or written.unresolved:
        return None
    try:
        return [*options["elements"], *(parse_embedded(written) if written.text else ())]
    except InputError:
        return None


def _matches(entries: Field, expand: Callable[[str], Iterable[str]]) -> dict[str, Field]:
    """Repository paths, each with the entry that includes it."""
    included: dict[str, Field] = {}
    excluded: set[str] = set()
    for entry in entries:
        paths = expand(posixpath.normpath(entry["path"].text.strip("/")))
        if entry["exclude"].value is True:
            excluded.update(paths)
        else:
            included.update(dict.fromkeys(paths, entry["path"]))
    return {path: entry for path, entry in included.items() if path not in excluded}


def _path_parameters(git: Field, entry: Field, folder: str, file: str = "") -> Parameters:
    name = posixpath.basename(folder)
    values = {
        "path": folder,
        "path.path": folder,
        "path.basename": name,
        "path.basenameNormalized": normalize(name),
        "path.filename": file,
        "path.filenameNormalized": normalize(file),
        **{f"path.segments.{index}": part for index, part in enumerate(folder.split("/"))},
    }
    prefix = f"{git['pathParamPrefix'].text}.".lstrip(".")
    return {prefix + key: entry.with_value(text) for key, text in values.items()}
