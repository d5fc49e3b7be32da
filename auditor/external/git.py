"""Runs git on the user's clone, offline and read-only, and on private repositories of our own."""

import os
import re
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from auditor.documents.observations import observed
from auditor.external.errors import IncompleteError
from auditor.external.programs import Program

_SECONDS = 300.0
_SUBMODULE_MODE = "160000"
# The ways to give git a setting such as `safe.directory`. Those that a hook is given, such as
# GIT_DIR and GIT_INDEX_FILE, name one repository and would mislead in any other.
_SETTINGS = ("GIT_CONFIG_", "GIT_EXEC_PATH", "SUDO_UID")
_READ_ONLY = {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1"}
_NO_SETTINGS = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}


class GitError(Exception):
    """Git is missing or failed. The message says why."""


class NoAnswerError(GitError):
    """Git failed without a word, which is how a quiet command says that there is no such thing."""


def ask_clone(top: Path, *arguments: str) -> str:
    """Only for commands that run no hook and no filter. Raises `GitError`."""
    settings = {name: value for name, value in os.environ.items() if name.startswith(_SETTINGS)}
    return _run(top, arguments, settings | _READ_ONLY)


def run_private(top: Path, *arguments: str) -> str:
    """Without the user's settings. Raises `GitError`."""
    return _run(top, arguments, _NO_SETTINGS)


def borrow_objects(target: Path, objects: Path, object_format: str) -> None:
    """Makes `target` a repository with the objects of another, and none of its settings."""
    run_private(target, "init", "--quiet", "--template=", f"--object-format={object_format}")
    (target / ".git/objects/info/alternates").write_bytes(os.fsencode(f"{objects}\n"))


def tracked(top: Path) -> dict[str, str]:
    """Each path in the index, with its commit if it is a submodule. Raises `GitError`."""
    return _tracked(str(top))


def remotes(top: Path) -> list[str]:
    """The addresses of a clone's remotes. They are known even where git is not installed."""
    return _remotes(str(top))


@observed
def _tracked(folder: str) -> dict[str, str]:
    top, listing = Path(folder), ("ls-files", "-z", "--stage")
    try:
        entries = ask_clone(top, *listing)
    except GitError:
        entries = _ask_copy_of_index(top, listing)
    split = (entry.partition("\t") for entry in entries.split("\0") if entry)
    return {
        path: facts.split()[1] if facts.startswith(_SUBMODULE_MODE) else ""
        for facts, _, path in split
    }


@observed
def _remotes(folder: str) -> list[str]:
    try:
        text = _text_of(_git_folders(Path(folder))[1] / "config")
    except OSError:
        return []
    sections = re.findall(r"^\[remote .*\n(?:[^\[].*\n?)*", text, re.MULTILINE)
    return re.findall(r"^[ \t]*url\s*=\s*(\S+)", "".join(sections), re.MULTILINE)


def _ask_copy_of_index(top: Path, arguments: Sequence[str]) -> str:
    """Git refuses a clone of another user, whose settings could run programs. Its index cannot."""
    from auditor.external.scratch import scratch_folder

    try:
        own, shared = _git_folders(top)
        with scratch_folder() as copy:
            query = ("--file", str(shared / "config"), "--default=sha1", "extensions.objectFormat")
            borrow_objects(copy, shared / "objects", run_private(copy, "config", *query))
            for file in (own / "index", *own.glob("sharedindex.*")):
                shutil.copyfile(file, copy / ".git" / file.name)
            return run_private(copy, *arguments)
    except OSError as error:
        raise GitError(f"git's index cannot be read: {error}") from error


def _git_folders(top: Path) -> tuple[Path, Path]:
    """That of the work tree, and the one that it shares; see gitrepository-layout(5)."""
    pointer = _text_of(top / ".git").removeprefix("gitdir: ")
    own = top / (pointer or ".git")
    return own, own / _text_of(own / "commondir")


def _text_of(file: Path) -> str:
    """Empty unless it is a regular file."""
    text = file.read_text("utf-8", "surrogateescape") if file.is_file() else ""
    return text.replace("\0", "").rstrip("\n")


def _run(folder: Path, arguments: Sequence[str], environment: Mapping[str, str]) -> str:
    # fsmonitor is the one setting by which reading the index runs a program.
    command = ("-c", "core.fsmonitor=false", *arguments)
    # Git must not pass over a damaged `.git`, and answer for a repository further up.
    environment = {**environment, "GIT_CEILING_DIRECTORIES": str(folder.parent)}
    try:
        git = Program.find("git")
        outcome = git.run(command, folder, environment=environment, seconds=_SECONDS)
    except IncompleteError as error:
        raise GitError(error.reason) from error
    except OSError as error:
        raise GitError(f"`git` cannot be run: {error}") from error
    if outcome.succeeded:
        return os.fsdecode(outcome.stdout).removesuffix("\n")
    said = [line for line in outcome.stderr.splitlines() if not line.startswith("warning: ")]
    if not said:
        raise NoAnswerError(f"`git {arguments[0]}` failed without a word")
    cause = said[0].removeprefix("fatal: ").removeprefix("error: ")
    remedy = "; add it to git's `safe.directory`" if "safe.directory" in outcome.stderr else ""
    raise GitError(f"git: {cause}{remedy}")
