"""The Applications that an ApplicationSet generates."""

import posixpath
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from itertools import islice

from auditor.api import Field, Gap, InputError, Resource, Workspace
from auditor.documents.derived import merge
from auditor.documents.parsing import parse_one
from auditor.sources.repositories import OwnRepository
from auditor_plugins.argocd.model import Application
from auditor_plugins.argocd.templates import Parameters, fill, flattened, normalize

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
    for generator in spec["generators"]:
        overrides = [options["template"] for _, options in generator.items() if options["template"]]
        template = merge([spec["template"], *overrides])
        before = len(generators.not_evaluated)
        made = list(islice(generators.run(generator), _MAX_APPLICATIONS + 1))
        is_open = len(generators.not_evaluated) > before
        for parameters in made[:_MAX_APPLICATIONS]:
            filled = fill(template, parameters)
            name = filled["metadata"]["name"].text
            yield Application(application_set, name, filled["spec"], is_open)
        if len(made) > _MAX_APPLICATIONS:
            reason = f"it generates more than {_MAX_APPLICATIONS:,} Applications"
            yield Gap(application_set.id, reason, at=generator)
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
        git = generator["git"]
        if generator["list"]["elements"].value and not generator["selector"]:
            yield from map(flattened, generator["list"]["elements"])
        elif git and self._own.holds(git["repoURL"].text):
            extra = flattened(git["values"], "values") if git["values"] else {}
            for parameters in (*self._directories(git), *self._files(git)):
                yield {**parameters, **{k: fill(v, parameters) for k, v in extra.items()}}
        elif len(pair := list(generator["matrix"]["generators"])) == 2:
            for first in self.run(pair[0]):
                yield from ({**second, **first} for second in self.run(fill(pair[1], first)))
        elif generator["list"]["elements"].value != []:
            # The template is still followed once, with these parameters left open.
            self.not_evaluated.append(generator)
            yield {}

    def _directories(self, git: Field) -> Iterator[Parameters]:
        for path, entry in self._matches(git["directories"]).items():
            if self._workspace.is_folder(self._own.path(path)):
                yield _path_parameters(git, entry, path)

    def _files(self, git: Field) -> Iterator[Parameters]:
        for path, entry in self._matches(git["files"]).items():
            try:
                root = parse_one(self._workspace.read(self._own.path(path))).root
            except InputError:
                self.not_evaluated.append(entry)
                continue
            folder, name = posixpath.split(path)
            for content in list(root) or [root]:
                yield {**flattened(content), **_path_parameters(git, entry, folder, name)}

    def _matches(self, entries: Field) -> dict[str, Field]:
        """Repository paths, each with the entry that includes it."""
        excluded = [entry["path"].text for entry in entries if entry["exclude"].value is True]
        return {
            path: entry["path"]
            for entry in entries
            if entry["exclude"].value is not True
            for path in self._expand("", entry["path"].text.strip("/").split("/"))
            if not any(fnmatchcase(path, pattern) for pattern in excluded)
        }

    def _expand(self, base: str, steps: list[str]) -> Iterator[str]:
        if not steps:
            yield base
            return
        folder = self._own.path(base)
        if steps[0] == "**" and steps[1:]:
            yield from self._expand(base, steps[1:])
        for name in self._workspace.names(folder):
            if name.startswith(".") or not fnmatchcase(name, steps[0]):
                continue
            path = posixpath.join(base, name)
            descends = steps[0] == "**" and steps[1:]
            if not (descends and self._workspace.is_link(self._own.path(path))):
                yield from self._expand(path, steps if descends else steps[1:])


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
    return {prefix + key: Field(text, entry.document, entry.path) for key, text in values.items()}
