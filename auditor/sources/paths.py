"""Paths that objects name."""

import os
import re
from pathlib import Path

from msgspec import Struct

from auditor.documents.fields import Field, is_unresolved
from auditor.documents.workspace import Workspace, is_within, join
from auditor.model.gaps import Gap, Unreadable
from auditor.model.near_miss import is_typo
from auditor.model.resources import Resource
from auditor.sources.remote import kinds_in_missing
from auditor.sources.units import LoadContext

CHECK_OUT_SUBMODULES = "run `git submodule update --init`"
WRITTEN_AT_DEPLOY_TIME = "it is written at deploy time"

_SUBMODULE_PATH = re.compile(r'^[ \t]*path\s*=\s*"?(.*?)"?\s*$', re.MULTILINE)
_MAIN_BRANCHES = ("", "HEAD", "main", "master")


class MissingPath(Struct, frozen=True, eq=False):
    """A fact: `owner` takes a path from this repository, and neither it nor a near miss exists."""

    owner: Resource
    at: Field
    path: str
    on_main_branch: bool


def missing_path(
    owner: Resource, at: Field, path: str, branch: str, context: LoadContext
) -> list[MissingPath]:
    workspace = context.workspace
    if workspace.exists(path) or is_unresolved(path):
        return []
    is_unseen = lies_outside(workspace, path) or in_empty_submodule(workspace, path)
    if is_unseen or context.options.is_written(path) or misspelt_path(path, at, workspace):
        return []
    is_main = branch.removeprefix("refs/heads/") in _MAIN_BRANCHES
    return [MissingPath(owner, at, workspace.in_repository(path), is_main)]


def misspelt_path(path: str, at: Field | None, workspace: Workspace) -> list[Unreadable]:
    """The fault, if the path that `at` names is missing and would exist but for one typo."""

    if at is None or is_unresolved(path) or workspace.exists(path):
        return []
    steps = path.split("/")
    for index, step in enumerate(steps):
        folder = join(".", *steps[:index])
        for name in workspace.names(folder):
            meant = join(folder, name, *steps[index + 1 :])
            if is_typo(step, name) and workspace.exists(meant):
                path, meant = map(workspace.in_repository, (path, meant))
                return [Unreadable(f"{path} does not exist", at, f"did you mean {meant}?")]
    return []


def missing_file(
    path: str, at: Field | None, namespace: str | None, context: LoadContext
) -> list[Gap | Unreadable]:
    """A file that a deployer applies. People make such files by hand, so only a typo is a fault."""
    is_written = context.options.is_written(path)
    faults = [] if is_written else misspelt_path(path, at, context.workspace)
    reason = WRITTEN_AT_DEPLOY_TIME if is_written else "it is not in the repository"
    remedy, kinds = "audit a checkout that has it", kinds_in_missing(path)
    return [
        *faults,
        Gap(f"File/{path}", reason, remedy, at, kinds, namespace, listed=not faults),
    ]


def lies_outside(workspace: Workspace, path: str) -> bool:
    """Whether a path, or a link on the way, leads past the edge of what may be read."""
    # Not `Path.resolve`, which raises on a loop of links.
    on_disk = Path(os.path.normpath(workspace.root / workspace.real_path(path)))
    return not on_disk.is_relative_to(workspace.boundary)


def in_empty_submodule(workspace: Workspace, path: str) -> bool:
    submodules = declared_submodules(workspace, workspace.from_boundary("."))
    return any(is_within(path, each) and not workspace.names(each) for each in submodules)


def declared_submodules(workspace: Workspace, folder: str) -> list[str]:
    """Those of the repository whose top is this folder."""
    text = workspace.glance(join(folder, ".gitmodules"))
    paths = (workspace.root / folder / path for path in _SUBMODULE_PATH.findall(text))
    return list(map(workspace.relative, paths))


def submodule_gap(path: str, subject: str, at: Field | None, workspace: Workspace) -> Gap | None:
    """The gap, if the folder that `at` deploys is in a submodule that the checkout lacks."""
    if workspace.names(path) or not in_empty_submodule(workspace, path):
        return None
    reason = f"{path} is in a submodule that is not checked out"
    return Gap(subject, reason, CHECK_OUT_SUBMODULES, at, kinds=None)
