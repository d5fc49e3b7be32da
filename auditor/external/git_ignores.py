"""Which paths git ignores."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import TYPE_CHECKING

from auditor.documents.disk import file_type
from auditor.documents.workspace import Workspace, join, parent
from auditor.external import git

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec


def compile_patterns(patterns: Sequence[str]) -> "GitIgnoreSpec | None":
    if not patterns:
        return None
    from pathspec import GitIgnoreSpec

    try:
        return GitIgnoreSpec.from_lines(patterns)
    except ValueError:
        # Like git, pass over a pattern that makes no sense.
        valid = [
            pattern for pattern in patterns if len(patterns) > 1 and compile_patterns([pattern])
        ]
        return compile_patterns(valid)


class GitIgnores:
    """As in git, the nearest `.gitignore` decides, and a tracked file is never ignored.

    A submodule, or any other repository within, has only its own patterns and its own index.
    """

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._top = workspace.from_boundary(".")
        self._prefix = workspace.root.relative_to(workspace.boundary).as_posix()
        self._specs: dict[str, list[tuple[str, GitIgnoreSpec]]] = {}
        self._repositories: dict[str, str | None] = {}
        self._indexes: dict[str, list[str] | None] = {}

    def matches(self, path: str, *, folder: bool = False) -> bool:
        in_repository = join(self._prefix, path)
        for base, spec in self._specs_for(parent(in_repository)):
            below = _below(in_repository, base)
            verdict = spec.check_file(f"{below}/" if folder else below).include
            if verdict is not None:
                return verdict
        return False

    def may_be_tracked(self, path: str) -> bool:
        """Whether git tracks this file, or one below this folder, or cannot say."""
        in_repository = join(self._prefix, path)
        repository = self._repository_of(parent(in_repository))
        if repository is None:
            return False
        index = self._index_of(repository)
        if index is None:
            return True
        # With a slash after each, a folder's files follow it in the sorted index.
        wanted = f"{_below(in_repository, repository)}/"
        position = bisect_left(index, wanted)
        return position < len(index) and index[position].startswith(wanted)

    def _specs_for(self, folder: str) -> list[tuple[str, "GitIgnoreSpec"]]:
        if folder not in self._specs:
            is_top = folder in (parent(folder), self._repository_of(folder))
            above = [] if is_top else self._specs_for(parent(folder))
            own = join(self._top, folder)
            has_file = ".gitignore" in self._workspace.names(own)
            text = self._workspace.glance(join(own, ".gitignore")) if has_file else ""
            spec = compile_patterns(text.split("\n") if text else ())
            self._specs[folder] = [(folder, spec), *above] if spec else above
        return self._specs[folder]

    def _repository_of(self, folder: str) -> str | None:
        if folder not in self._repositories:
            if file_type(str(self._workspace.boundary / folder / ".git")):
                self._repositories[folder] = folder
            else:
                above = parent(folder)
                self._repositories[folder] = None if above == folder else self._repository_of(above)
        return self._repositories[folder]

    def _index_of(self, repository: str) -> list[str] | None:
        if repository not in self._indexes:
            try:
                paths = git.tracked(self._workspace.boundary / repository)
                self._indexes[repository] = sorted(f"{path}/" for path in paths)
            except git.GitError:
                self._indexes[repository] = None
        return self._indexes[repository]


def _below(path: str, folder: str) -> str:
    return path if folder == "." else path[len(folder) + 1 :]
