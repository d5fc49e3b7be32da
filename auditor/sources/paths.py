"""Paths that objects name."""

from auditor.documents.fields import Field, is_unresolved
from auditor.documents.workspace import Workspace, join
from auditor.model.gaps import Unreadable
from auditor.network.spelling import is_typo


def misspelt_path(path: str, at: Field | None, workspace: Workspace) -> list[Unreadable]:
    """The fault, if the path that `at` names is missing and would exist but for one slip."""

    def exists(candidate: str) -> bool:
        return workspace.is_file(candidate) or workspace.is_folder(candidate)

    if at is None or is_unresolved(path) or exists(path):
        return []
    steps = path.split("/")
    for index, step in enumerate(steps):
        folder = join(".", *steps[:index])
        for name in workspace.names(folder):
            if is_typo(step, name) and exists(meant := join(folder, name, *steps[index + 1 :])):
                return [Unreadable(f"{path} does not exist", at, f"did you mean {meant}?")]
    return []
