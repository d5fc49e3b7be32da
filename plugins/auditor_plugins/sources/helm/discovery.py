"""Finds charts and their sets of values."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from msgspec.structs import replace

from auditor.api import (
    ChartReference,
    Gap,
    InputError,
    LoadContext,
    Resource,
    Role,
    Tree,
    Unit,
    Workspace,
)
from auditor.documents.parsing import parse_one
from auditor.documents.workspace import join, parent, with_parents
from auditor.model.appliers import HELM
from auditor.model.gaps import Unreadable
from auditor.sources.references import KUSTOMIZATION_FILES, content_key
from auditor.sources.units import Blanks, Includes, given
from auditor_plugins.sources.helm.blanks import Filling
from auditor_plugins.sources.helm.loose_values import values_units
from auditor_plugins.sources.helm.schema import RefusedValues
from auditor_plugins.sources.helm.values_sets import is_test, sort_files, values_sets

_OWN_FOLDERS = ("templates/", "crds/", "charts/", "ci/")
_MANIFESTS = (".yaml", ".yml", ".json")
_ROLE_TASKS = re.compile(r"(?:(.*)/)?tasks/main\.ya?ml")
_OWN_FILE = re.compile(r"(Chart|requirements)\.(yaml|lock)|values([-.][^/]+)?\.(ya?ml|json)")


def discover(tree: Tree) -> list[Unit]:
    folders = {parent(path) for path in tree.files if posixpath.basename(path) == "Chart.yaml"}
    # helm-docs can describe an Ansible role that is given a Chart.yaml.
    folders -= {m[1] or "." for path in tree.files if (m := _ROLE_TASKS.fullmatch(path))}
    owned: dict[str, list[str]] = {}
    for path in tree.files:
        if owner := _outermost_owner(path, folders):
            owned.setdefault(owner[0], []).append(owner[1])
    applications = {
        folder: names for folder, names in owned.items() if not _is_library(tree.workspace, folder)
    }
    files = sort_files(tree.workspace, tree.files, applications)
    tree.take(files.paths)
    for folder, names in owned.items():
        tree.take(
            join(folder, name)
            for name in names
            if posixpath.basename(name) not in KUSTOMIZATION_FILES
        )
    units, listed = list[Unit](), list(files.doubtful)
    # Only a render shows which of a chart's other manifests it hands out as they are.
    loose = {f for path in tree.files if path.endswith(_MANIFESTS) for f in with_parents(path)}
    for folder in sorted(applications):
        own = files.values.get(folder, [])
        sets = values_sets(own)
        for unit in _units(folder, sets, files.likely.get(folder, [])):
            units.append(unit if folder in loose else _outlined(unit, sets.get(unit.variant, ())))
        used = {path for paths in sets.values() for path in paths}
        listed += (file.path for file in own if file.path not in used)
    return [*units, *values_units(listed), *values_units(files.unused, advisory=True)]


def _outermost_owner(path: str, charts: set[str]) -> tuple[str, str] | None:
    """The chart that a file belongs to, and its name there. A subchart's are its parent's."""
    steps = path.split("/")
    for depth in range(len(steps)):
        folder = "/".join(steps[:depth]) or "."
        if folder in charts:
            name = "/".join(steps[depth:])
            if name.startswith(_OWN_FOLDERS) or _OWN_FILE.fullmatch(name):
                return folder, name
    return None


def _is_library(workspace: Workspace, folder: str) -> bool:
    try:
        return parse_one(workspace.read(join(folder, "Chart.yaml"))).root["type"].text == "library"
    except InputError:
        return False  # loading the unit reports it


def _units(
    folder: str, sets: Mapping[str, tuple[str, ...]], likely: Sequence[str]
) -> Iterator[Unit]:
    references = {variant: ChartReference(folder, values=paths) for variant, paths in sets.items()}
    defaults = partial(_load_defaults, folder, sets, likely)
    # The editor keeps units while this holds.
    revision = content_key([sets, likely]) if sets or likely else ""
    yield Unit("chart", folder, defaults, Role.PACKAGE, revision=revision, applier=HELM)
    for variant, reference in references.items():
        load = partial(_load, reference)
        yield Unit("chart", folder, load, Role.PACKAGE, variant, revision, applier=HELM)


def _outlined(unit: Unit, values: Sequence[str]) -> Unit:
    """A chart that is deployed is never rendered with its defaults."""
    takes = (unit.path, *values)
    return replace(unit, takes=takes, outline=given([Includes(frozenset(takes))]))


def _load(reference: ChartReference, context: LoadContext) -> Sequence[object]:
    return context.load(reference)


def _load_defaults(
    folder: str, sets: Mapping[str, tuple[str, ...]], likely: Sequence[str], context: LoadContext
) -> Iterator[object]:
    references = [ChartReference(folder, values=paths) for paths in sets.values()]
    yield from _defaults(ChartReference(folder), references, context)
    # A chart that has only test values is installed by others, who start from its defaults.
    own = [paths for variant, paths in sets.items() if not is_test(variant)]
    yield Blanks(Filling(folder, own, likely, context).gap_at)


def _defaults(
    defaults: ChartReference, sets: Sequence[ChartReference], context: LoadContext
) -> Sequence[object]:
    """Defaults that are only ever used below a set of values need not render alone."""
    facts = context.load(defaults)
    is_silent = not any(isinstance(fact, Resource | Gap | RefusedValues) for fact in facts)
    if is_silent or _renders(facts) or not any(_renders(context.load(item)) for item in sets):
        return facts
    return [
        replace(fact, listed=fact.failed) if isinstance(fact, Gap) else fact
        for fact in facts
        if not isinstance(fact, Unreadable)
    ]


def _renders(facts: Sequence[object]) -> bool:
    is_refused = any(isinstance(fact, RefusedValues) for fact in facts)
    return not is_refused and any(isinstance(fact, Resource) for fact in facts)
