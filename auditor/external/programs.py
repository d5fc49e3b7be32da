"""Finds and runs helm, kustomize and git. Importing this costs an audit that runs none nothing."""

import threading
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from auditor.external.errors import MissingProgramError
from auditor.records import record

if TYPE_CHECKING:
    from auditor.external.allowance import Allowance

interrupted = threading.Event()


@record
class Outcome:
    """What a program printed. If it was `stopped`, `stderr` says why, as in "no result after 60 s".

    A program that is `past_limit` was stopped for what it used, which a busy machine cannot cause.
    """

    succeeded: bool
    stdout: bytes
    stderr: str
    stopped: bool = False
    past_limit: bool = False


@record
class Program:
    path: str

    @staticmethod
    def find(name: str) -> "Program":
        """Raises `MissingProgramError`."""
        import shutil

        path = shutil.which(name)
        if path is None:
            raise MissingProgramError(name)
        return Program(str(Path(path).absolute()))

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


def stop_programs() -> None:
    """For Ctrl-C, which reaches only the main thread, and no program in a session of its own."""
    interrupted.set()
