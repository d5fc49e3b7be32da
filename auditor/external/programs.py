"""Finds and runs helm, kustomize and git. Importing this costs an audit that runs none nothing."""

import os
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from auditor.documents.observations import observed
from auditor.external.errors import MissingProgramError

if TYPE_CHECKING:
    from auditor.external.allowance import Allowance

WORKERS = min(8, (os.cpu_count() or 1) + 1)  # threads that each wait for a program
_IS_WINDOWS = sys.platform == "win32"


class Outcome(Struct, frozen=True):
    """What a program printed. If it was `stopped`, `stderr` says why, as in "no result after 60 s".

    A program that is `past_limit` was stopped for what it used, which a busy machine cannot cause.
    """

    succeeded: bool
    stdout: bytes
    stderr: str
    stopped: bool = False
    past_limit: bool = False


class Program(Struct, frozen=True):
    path: str

    @staticmethod
    def find(name: str) -> "Program":
        """Raises `MissingProgramError`."""
        return Program(_path_of(name))

    @property
    def identity(self) -> str:
        """Changes when the program does; part of every cache key."""
        status = Path(self.path).stat()
        return f"{self.path}:{status.st_size}:{status.st_mtime_ns}"

    def run(
        self,
        arguments: Sequence[str],
        folder: Path,
        *,
        online: bool = False,
        environment: Mapping[str, str] | None = None,
        seconds: float = 60,
        allowance: "Allowance | None" = None,
    ) -> Outcome:
        """Run in `folder`. Only an `online` run gets the user's proxies and credentials."""
        from auditor.external.processes import run_process

        command = [self.path, *arguments]
        return run_process(command, folder, online, environment or {}, seconds, allowance)


@observed
def _path_of(name: str) -> str:
    import shutil

    # Given a bare name, `which` on Windows looks among the audited files first.
    suffixes = os.environ.get("PATHEXT", ".exe").split(";") if _IS_WINDOWS else [""]
    for folder in os.get_exec_path():
        for suffix in suffixes:
            if path := shutil.which(str(Path(folder, name + suffix).absolute())):
                return path
    raise MissingProgramError(name)
