"""Finds the folder that an audit takes its knowledge from."""

import os
from collections.abc import Sequence
from pathlib import Path

from auditor.documents.paths import nearest_with, relative_path
from auditor.documents.workspace import Workspace, work_tree_of
from auditor.engine.project.config import CONFIG_NAME
from auditor.engine.project.exclusions import LeftOut
from auditor.engine.registry import Registry
from auditor.sources.units import UsageError


def common_folder(paths: Sequence[Path]) -> Path:
    """Of absolute paths. Raises `UsageError`."""
    if len({path.anchor for path in paths}) > 1:
        raise UsageError("the paths lie on several drives; audit each drive by itself")
    return Path(os.path.commonpath(paths))


def nearest_config(paths: Sequence[Path]) -> Path | None:
    start = common_folder([path.resolve() for path in paths] or [Path.cwd()])
    # A broken link counts too: to pass over it would drop the user's settings in silence.
    folder = nearest_with(CONFIG_NAME, start, os.path.lexists)
    return Path(relative_path(folder / CONFIG_NAME)) if folder else None


def own_folder(path: Path, registry: Registry) -> Path:
    """A folder itself; for a file, the chart, kustomization or inventory that holds it."""
    if path.is_dir():
        return path
    for folder in path.parents:
        for source in registry.sources:
            with registry.failures.guard(f"source {source.name}"):
                if source.marks_root and os.access(folder, os.R_OK) and source.marks_root(folder):
                    return folder
        if (folder / ".git").exists():
            break
    return path.parent


def repository_of(folder: Path) -> Path:
    """The git work tree that holds a folder, else the working directory, else the folder."""
    top = work_tree_of(folder) or Path.cwd().resolve()
    if top not in folder.parents:
        return folder
    import tempfile

    # People work in `/`, at home and in the temporary folder. None of these is one repository.
    shared = os.path.expanduser("~"), tempfile.gettempdir()  # noqa: PTH111
    if top in (top.parent, *(Path(path).resolve() for path in shared)):
        return folder
    # Nor is a folder of clones.
    if not (top / ".git").exists() and any(top.glob("*/.git")):
        return folder
    # What git ignores, such as a build's output, is no part of the repository around it.
    workspace = Workspace(top)
    is_ignored = LeftOut(workspace, (), ()).is_ignored(workspace.relative(folder), folder=True)
    return folder if is_ignored else top
