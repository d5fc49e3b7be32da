"""Writes a git revision to a private folder, leaving the repository as it is.

The copy is a repository of our own that borrows the original's objects. So the original's hooks,
filters and other settings play no part in the checkout, and the copy still answers what git is
asked about it, such as a submodule's commit.
"""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from auditor.documents.workspace import Workspace
from auditor.external.errors import MissingProgramError
from auditor.external.programs import Outcome, Program
from auditor.records import record
from auditor.sources.units import UsageError

_SECONDS = 300.0
_NO_CONFIG = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
_AS_STORED = "* -filter -text -ident -working-tree-encoding\n"
_SUBMODULE_MODE = "160000"


@record
class Repository:
    top: Path

    @staticmethod
    def holding(path: Path) -> "Repository | None":
        top = Workspace(path).boundary
        return Repository(top) if (top / ".git").exists() else None

    def commit(self, revision: str) -> str:
        """The id of the commit that a revision names; empty if there is none."""
        # Resolved in two steps, since `:/text` would take the suffix for part of its text.
        found = self._ask("rev-parse", "--verify", "--quiet", "--end-of-options", revision)
        return found and self._ask("rev-parse", "--verify", "--quiet", f"{found}^{{commit}}")

    def export(self, commit: str, target: Path) -> None:
        """With the submodules whose commits are at hand. Raises `UsageError`."""
        target.mkdir(parents=True, exist_ok=True)
        form = self._ask("rev-parse", "--show-object-format")
        _run_in_copy(target, "init", "--quiet", "--template=", f"--object-format={form}")
        objects = self.top / self._ask("rev-parse", "--git-path", "objects")
        for name, text in (
            ("objects/info/alternates", f"{objects}\n"),
            ("info/attributes", _AS_STORED),
            ("HEAD", f"{commit}\n"),
        ):
            file = target / ".git" / name
            file.parent.mkdir(exist_ok=True)
            file.write_bytes(os.fsencode(text))
        for number, url in enumerate(Workspace(self.top).remotes):
            _run_in_copy(target, "config", "--", f"remote.remote{number}.url", url)
        _run_in_copy(target, "read-tree", "-u", "--reset", commit)
        for path, pinned in _submodules(target):
            inner = Repository(self.top / path)
            if (inner.top / ".git").exists() and inner.commit(pinned):
                inner.export(pinned, target / path)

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

    def _ask(self, *arguments: str) -> str:
        """What a read-only command prints; empty if it finds nothing."""
        outcome = _git(self.top, arguments, {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1"})
        if not outcome.succeeded and "dubious ownership" in outcome.stderr:
            raise UsageError(f"git: {_first_line(outcome)}; add it to git's `safe.directory`")
        return os.fsdecode(outcome.stdout).removesuffix("\n") if outcome.succeeded else ""


def _submodules(copy: Path) -> Iterator[tuple[str, str]]:
    for entry in _run_in_copy(copy, "ls-files", "-z", "--stage").split("\0"):
        if entry.startswith(_SUBMODULE_MODE):
            facts, _, path = entry.partition("\t")
            yield path, facts.split()[1]


def _run_in_copy(copy: Path, *arguments: str) -> str:
    outcome = _git(copy, arguments, _NO_CONFIG)
    if not outcome.succeeded:
        raise UsageError(f"git cannot read the revision: {_first_line(outcome)}")
    return os.fsdecode(outcome.stdout)


def _git(folder: Path, arguments: tuple[str, ...], environment: dict[str, str]) -> Outcome:
    try:
        git = Program.find("git")
    except MissingProgramError as error:
        raise UsageError(f"{error}, and is needed to read a revision") from error
    arguments = ("-c", "core.fsmonitor=false", *arguments)
    return git.run(arguments, folder, environment=environment, seconds=_SECONDS)


def _first_line(outcome: Outcome) -> str:
    return outcome.stderr.strip().partition("\n")[0].removeprefix("fatal: ").removeprefix("error: ")
