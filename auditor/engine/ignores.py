"""Which paths `.gitignore` and `exclude` keep out of an audit."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from auditor.documents.source import InputError
from auditor.documents.workspace import Workspace, is_within, join, parent
from auditor.external.errors import MissingProgramError

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec


def _compile(patterns: Sequence[str]) -> "GitIgnoreSpec | None":
    if not patterns:
        return None
    from pathspec import GitIgnoreSpec

    try:
        return GitIgnoreSpec.from_lines(patterns)
    except ValueError:
        # Like git, pass over a pattern that makes no sense.
        valid = [pattern for pattern in patterns if len(patterns) > 1 and _compile([pattern])]
        return _compile(valid)


class Exclusions:
    """The config file's `exclude`: `.gitignore` patterns that start at the root."""

    def __init__(self, patterns: Sequence[str]) -> None:
        self._spec = _compile([pattern.removeprefix("./") for pattern in patterns])

    def matches(self, path: str, *, folder: bool = False) -> bool:
        return self._spec is not None and self._spec.match_file(f"{path}/" if folder else path)


class GitIgnores:
    """As in git, the nearest `.gitignore` decides, and a tracked file is never ignored."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._top = workspace.from_boundary(".")
        self._prefix = workspace.root.relative_to(workspace.boundary).as_posix()
        self._specs: dict[str, list[tuple[str, GitIgnoreSpec]]] = {}

    def matches(self, path: str, *, folder: bool = False) -> bool:
        in_repository = join(self._prefix, path)
        for base, spec in self._specs_for(parent(in_repository)):
            below = in_repository if base == "." else in_repository[len(base) + 1 :]
            verdict = spec.check_file(f"{below}/" if folder else below).include
            if verdict is not None:
                return verdict
        return False

    def is_tracked(self, path: str) -> bool:
        """Whether git tracks this ignored file, or one below this folder."""
        return join(self._prefix, path) in self._tracked_though_ignored

    def _specs_for(self, folder: str) -> list[tuple[str, "GitIgnoreSpec"]]:
        if folder not in self._specs:
            above = [] if parent(folder) == folder else self._specs_for(parent(folder))
            try:
                spec = _compile(self._workspace.read(join(self._top, folder, ".gitignore")).lines)
            except InputError:
                spec = None
            self._specs[folder] = [(folder, spec), *above] if spec else above
        return self._specs[folder]

    @cached_property
    def _tracked_though_ignored(self) -> set[str]:
        if not (self._workspace.boundary / ".git").exists():
            return set()
        # fsmonitor is the one setting by which a repository could have `ls-files` run a program.
        listing = ["ls-files", "-z", "--cached", "--ignored", "--exclude-per-directory=.gitignore"]
        from auditor.external.programs import Program

        try:
            git = Program.find("git")
        except MissingProgramError:
            return set()
        outcome = git.run(["-c", "core.fsmonitor=false", *listing], self._workspace.boundary)
        files = map(PurePosixPath, outcome.stdout.decode(errors="surrogateescape").split("\0"))
        return {str(path) for file in files for path in (file, *file.parents)}


class LeftOut:
    """Both together. Asking for an ignored path, such as a build's output, overrides git."""

    def __init__(self, workspace: Workspace, exclude: Sequence[str], asked: Sequence[str]) -> None:
        self.exclusions = Exclusions(exclude)
        self._git = GitIgnores(workspace)
        self._asked = asked
        self._top = workspace.from_boundary(".")

    def is_ignored(self, path: str, *, folder: bool = False) -> bool:
        if not self._git.matches(path, folder=folder) or self._git.is_tracked(path):
            return False
        return not any(
            is_within(asked, path) or (is_within(path, asked) and self._is_ignored_folder(asked))
            for asked in self._asked
        )

    def _is_ignored_folder(self, path: str) -> bool:
        return path != self._top and self._git.matches(path, folder=True)
