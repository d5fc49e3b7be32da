"""Writes a git revision to a private folder, leaving the repository as it is.

The copy is a repository of our own that borrows the original's objects. So the original's hooks,
filters and other settings play no part in the checkout, and the copy still answers what git is
asked about it, such as a submodule's commit.
"""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from auditor.documents.workspace import work_tree_of
from auditor.external import git

_AS_STORED = b"* -filter -text -ident -working-tree-encoding\n"
_PARTIAL_CLONE = r"^(remote\..*\.promisor|extensions\.partialclone)$"


class Repository(Struct, frozen=True):
    """Its methods raise `GitError`."""

    top: Path

    @staticmethod
    def holding(path: Path) -> "Repository | None":
        top = work_tree_of(path.resolve())
        return Repository(top) if top else None

    @property
    def is_shallow(self) -> bool:
        return self._ask("rev-parse", "--is-shallow-repository") == "true"

    def commit(self, revision: str) -> str:
        """The id of the commit that a revision names; empty if there is none."""
        # Resolved in two steps, since `:/text` would take the suffix for part of its text.
        found = self._find("rev-parse", "--verify", "--quiet", "--end-of-options", revision)
        peeled = found and self._find("rev-parse", "--verify", "--quiet", f"{found}^{{}}")
        is_commit = peeled.isalnum() and self._ask("cat-file", "-t", peeled) == "commit"
        return peeled if is_commit else ""

    def merge_base(self, one: str, other: str) -> str:
        """Empty if the clone holds no common ancestor of the two commits."""
        return self._find("merge-base", one, other)

    def export(self, commit: str, target: Path, *, like_work_tree: bool) -> None:
        """With the submodules whose commits are at hand.

        A copy `like_work_tree` leaves out what a sparse checkout does.
        """
        target.mkdir(parents=True, exist_ok=True)
        object_format = self._ask("rev-parse", "--show-object-format")
        git.borrow_objects(target, self._git_path("objects"), object_format)
        (target / ".git/info").mkdir(exist_ok=True)
        (target / ".git/info/attributes").write_bytes(_AS_STORED)
        (target / ".git/HEAD").write_bytes(f"{commit}\n".encode())
        for number, url in enumerate(git.remotes(self.top)):
            git.run_private(target, "config", "--", f"remote.remote{number}.url", url)
        if like_work_tree and (patterns := self._sparse_patterns()):
            shutil.copyfile(patterns, target / ".git/info/sparse-checkout")
            git.run_private(target, "config", "core.sparseCheckout", "true")
        self._check_out(commit, target)
        for path, pinned in _submodules(target):
            if (target / path).is_dir() and (inner := self._submodule_with(pinned, path)):
                inner.export(pinned, target / path, like_work_tree=like_work_tree)

    def absent_submodules(self) -> Iterator[tuple[str, str]]:
        """The path and commit of each that is not checked out."""
        for path, pinned in _submodules(self.top):
            if (self.top / path / ".git").exists():
                inner = Repository(self.top / path).absent_submodules()
                yield from ((f"{path}/{below}", commit) for below, commit in inner)
            elif (self.top / path).is_dir() and not any((self.top / path).iterdir()):
                yield path, pinned

    def lend_chart_dependencies(self, target: Path) -> None:
        """Copy the ignored files in `charts` folders, where `helm dependency build` puts them.

        Otherwise the work tree would seem to add every subchart.
        """
        listing = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
        for name in filter(None, self._ask(*listing).split("\0")):
            source, copy = self.top / name, target / name
            if (
                "charts" not in Path(name).parts[-2:]
                or os.path.lexists(copy)
                or source.is_symlink()
            ):
                continue
            if copy.parent.resolve().is_relative_to(target) and copy.parent.is_dir():
                if source.is_dir():
                    shutil.copytree(source, copy, symlinks=True)
                else:
                    shutil.copyfile(source, copy)

    def _check_out(self, commit: str, target: Path) -> None:
        try:
            git.run_private(target, "read-tree", "-u", "--reset", commit)
        except git.GitError as error:
            if not self._find("config", "--get-regexp", _PARTIAL_CLONE):
                raise
            raise git.GitError(
                f"{self.top} is a partial clone that lacks files of {commit[:12]}; fetch them"
                f" with `git diff --shortstat {commit[:12]}`, or clone without `--filter`"
            ) from error

    def _sparse_patterns(self) -> Path | None:
        is_on = self._find("config", "--type=bool", "core.sparseCheckout") == "true"
        return file if is_on and (file := self._git_path("info/sparse-checkout")).exists() else None

    def _submodule_with(self, commit: str, path: str) -> "Repository | None":
        """The one at that path, unless it has since been moved."""
        paths = [path] if (self.top / path / ".git").exists() else dict(_submodules(self.top))
        clones = (Repository(self.top / each) for each in paths)
        return next((c for c in clones if (c.top / ".git").exists() and c.commit(commit)), None)

    def _git_path(self, name: str) -> Path:
        return self.top / self._ask("rev-parse", "--git-path", name)

    def _ask(self, *arguments: str) -> str:
        return git.ask_clone(self.top, *arguments)

    def _find(self, *arguments: str) -> str:
        try:
            return self._ask(*arguments)
        except git.NoAnswerError:
            return ""


def _submodules(top: Path) -> list[tuple[str, str]]:
    return [(path, commit) for path, commit in git.tracked(top).items() if commit]
