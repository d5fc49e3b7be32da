"""Finds the kustomizations that no other includes, and keeps their files from other sources."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import partial

from auditor.api import FolderReference, LoadContext, Role, Tree, Unit
from auditor.documents.workspace import is_within, join, parent
from auditor.sources.deployers import LeavesOut
from auditor.sources.references import KUSTOMIZATION_FILES
from auditor_plugins.sources.kustomize.files import Files, files_of
from auditor_plugins.sources.kustomize.kustomization import (
    Kustomization,
    chart_folders,
    find_kustomization,
    named_paths,
)
from auditor_plugins.sources.kustomize.loading import load_component, load_folder, outline

_COMMENTED_OUT = re.compile(r"(?m)^[ \t]*#[ \t#]*- +([\w./-]+)[ \t]*(?:#.*)?\r?$")


def discover(tree: Tree) -> Iterator[Unit]:
    files = files_of(tree.workspace)
    found = _kustomizations(files, tree.files)
    named = {folder: _named(files, kustomization) for folder, kustomization in found.items()}
    tree.uses |= named | {found[folder].path: paths for folder, paths in named.items()}
    tree.take(kustomization.path for kustomization in found.values())
    tree.take(path for paths in named.values() for path in paths)
    _take_charts(tree, found.values())
    _take_unnamed(tree, files, found, named)

    includes = {
        folder: [path for path in paths if path in found and path != folder]
        for folder, paths in named.items()
    }
    components = [folder for folder in found if found[folder].is_component]
    roots = _roots(includes, components)
    switched_off = {
        path: f"{each.path} has it commented out"
        for each in found.values()
        for entry in _COMMENTED_OUT.findall(files.start(each.path).locate().source.text)
        if not is_within(each.folder, path := join(each.folder, entry))
    }
    for folder in roots:
        why = switched_off.get(folder, "")
        load, sketch = partial(_load_root, folder, why), partial(outline, folder)
        yield Unit("kustomization", folder, load, Role.OVERLAY, outline=sketch, revision=why)
    used = _reached(includes, roots)
    for folder in components:
        if folder not in used:
            load = partial(load_component, found[folder])
            yield Unit("component", folder, load, Role.PACKAGE, outline=partial(outline, folder))


def _load_root(folder: str, why_unused: str, context: LoadContext) -> Iterator[object]:
    yield from load_folder(FolderReference(folder), context)
    if why_unused:
        yield LeavesOut(frozenset([folder]), why_unused)


def _kustomizations(files: Files, paths: list[str]) -> dict[str, Kustomization]:
    folders = sorted(
        {parent(path) for path in paths if path.rpartition("/")[2] in KUSTOMIZATION_FILES}
    )
    return {
        folder: kustomization
        for folder in folders
        if not _is_chart_template(files, folder)
        and (kustomization := find_kustomization(files, folder))
    }


def _is_chart_template(files: Files, folder: str) -> bool:
    steps = folder.split("/")
    return any(
        step == "templates" and files.is_file(join(".", *steps[:index], "Chart.yaml"))
        for index, step in enumerate(steps)
    )


def _named(files: Files, kustomization: Kustomization) -> list[str]:
    paths = named_paths(files, kustomization)
    return [*paths, *map(files.real_path, paths)]


def _take_charts(tree: Tree, kustomizations: Iterable[Kustomization]) -> None:
    charts = {folder for each in kustomizations for folder in chart_folders(each)}
    tree.take(path for path in tree.files if any(is_within(path, chart) for chart in charts))


def _take_unnamed(
    tree: Tree, files: Files, found: dict[str, Kustomization], named: dict[str, list[str]]
) -> None:
    """A kustomization owns its folder, and those below it from which it names a file."""
    owners = {
        parent(path): folder
        for folder, paths in named.items()
        for path in paths
        if is_within(path, folder) and files.is_file(path)
    } | {folder: folder for folder in named}
    unnamed: dict[str, list[str]] = {}
    for path in tree.files:
        owner = owners.get(parent(path)) or _distant_owner(parent(path), found)
        if owner and files.is_manifest(path):
            unnamed.setdefault(owner, []).append(path)
            tree.take([path])
    files.unnamed = unnamed


def _distant_owner(folder: str, found: dict[str, Kustomization]) -> str | None:
    """Other folders below a kustomization may be applied by other means, unless they hold its
    patches or lie in a Component."""
    above = folder
    while above not in found:
        if above == ".":
            return None
        above = parent(above)
    holds_patches = "patches" in posixpath.relpath(f"/{folder}", f"/{above}").split("/")
    return above if holds_patches or found[above].is_component else None


def _roots(includes: dict[str, list[str]], components: list[str]) -> list[str]:
    included = {folder for folders in includes.values() for folder in folders}
    roots = [folder for folder in includes if folder not in included and folder not in components]
    reached = _reached(includes, [*roots, *components])
    for folder in includes:
        # What is left lies on or below a cycle. Building one member reports it.
        if folder not in reached and folder in _reached(includes, includes[folder]):
            roots.append(folder)
            reached |= _reached(includes, [folder])
    return sorted(roots)


def _reached(includes: dict[str, list[str]], starts: list[str]) -> set[str]:
    reached, pending = set(), list(starts)
    while pending:
        folder = pending.pop()
        if folder not in reached:
            reached.add(folder)
            pending += includes[folder]
    return reached
