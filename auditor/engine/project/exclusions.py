"""Which paths `.gitignore` and `exclude` keep out of an audit."""

from collections.abc import Sequence

from auditor.documents.workspace import Workspace, is_within
from auditor.external.git_ignores import GitIgnores, compile_patterns


class Exclusions:
    """The config file's `exclude`: `.gitignore` patterns that start at the root."""

    def __init__(self, patterns: Sequence[str]) -> None:
        self._spec = compile_patterns([pattern.removeprefix("./") for pattern in patterns])

    def matches(self, path: str, *, folder: bool = False) -> bool:
        return self._spec is not None and self._spec.match_file(f"{path}/" if folder else path)


class LeftOut:
    """Both together. Asking for an ignored path, such as a build's output, overrides git."""

    def __init__(self, workspace: Workspace, exclude: Sequence[str], asked: Sequence[str]) -> None:
        self.exclusions = Exclusions(exclude)
        self._git = GitIgnores(workspace)
        self._asked = asked
        self._top = workspace.from_boundary(".")

    def is_ignored(self, path: str, *, folder: bool = False) -> bool:
        if not self._git.matches(path, folder=folder) or self._git.may_be_tracked(path):
            return False
        return not any(
            is_within(asked, path) or (is_within(path, asked) and self._is_ignored_folder(asked))
            for asked in self._asked
        )

    def _is_ignored_folder(self, path: str) -> bool:
        return path != self._top and self._git.matches(path, folder=True)
