"""Writes inputs, and measures the programs that are run on them."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from benchmarks.speed.inputs.common import Edit, Fault, Files, edited, write

Command = Sequence[str | Path]

# A process starts with the peak memory of its parent, so a small one stands between.
_LAUNCHER = """\
import os, sys
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
with open(sys.argv[1], "w") as file:
    print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss, file=file)
sys.exit(os.waitstatus_to_exitcode(status))
"""
_ENVIRONMENT = {
    "GOMAXPROCS": "2",  # as the auditor runs them; Go's collector would keep every core busy
    "NO_COLOR": "1",
    "CKV_SKIP_PACKAGE_UPDATE_CHECK": "true",
}
_FINDING = re.compile(r"^(?:error|warning)\[([\w-]+)\].*(?:\n.+)*", re.MULTILINE)
_PLACE = re.compile(r"^ *(?:-->|:::) ([^:\n]+)", re.MULTILINE)


class WrongResultError(Exception):
    """A time counts only if the work was done right."""


class Run(NamedTuple):
    """`seconds` is the CPU time of the process tree. `renders` counts helm and kustomize runs."""

    seconds: float
    megabytes: int | None = None
    renders: int | None = None
    code: int = 0
    output: str = ""
    errors: str = ""

    @property
    def rules(self) -> set[str]:
        return set(_FINDING.findall(self.output))

    def exiting(self, *codes: int) -> "Run":
        if self.code not in codes:
            raise WrongResultError(f"exit code {self.code}: {(self.errors or self.output)[-600:]}")
        return self

    def finding(self, planted: Iterable[Fault]) -> "Run":
        """Checks that the errors and warnings of a text report are exactly these."""
        missed, unexpected = list(planted), []
        for found in _FINDING.finditer(self.exiting(0, 1).output):
            places = [Fault(found[1], path) for path in _PLACE.findall(found[0])]
            if fault := next((place for place in places if place in missed), None):
                missed.remove(fault)
            else:
                unexpected.append(found[0].partition("\n")[0])
        if missed or unexpected:
            raise WrongResultError(f"missed {missed[:3]}; not planted {unexpected[:3]}")
        return self


class Result(NamedTuple):
    """`peers` are the CPU seconds of other programs on the same input."""

    run: Run
    floor: float | None = None
    peers: Sequence[tuple[str, float]] = ()


class Row(NamedTuple):
    """It holds if the audit is within `ratio` times the floor, or within `seconds`."""

    name: str
    floor: str
    measure: Callable[["Bench"], Result]
    ratio: float | None = None
    seconds: float | None = None


class Bench:
    """A scratch folder for one pass over the rows."""

    def __init__(self, scratch: Path, *, peers: bool = False) -> None:
        self._scratch, self._with_peers = scratch, peers
        self._written: dict[Callable[[], Files], Path] = {}
        self._first: dict[Path, Run] = {}
        self._renders = scratch / "renders"
        counters = self.new_folder()
        for name in ("helm", "kustomize"):
            if program := shutil.which(name):
                log, real = shlex.quote(str(self._renders)), shlex.quote(program)
                (counters / name).write_text(f'#!/bin/sh\necho >>{log}\nexec {real} "$@"\n')
                (counters / name).chmod(0o755)
        self.environment = os.environ | _ENVIRONMENT | {"PATH": f"{counters}:{os.environ['PATH']}"}

    def new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self._scratch))

    def write(self, files: Files) -> Path:
        return write(files, self.new_folder())

    def repository(self, make: Callable[[], Files]) -> Path:
        """Written and committed once, for all the rows that use it."""
        if make not in self._written:
            self._written[make] = committed(self.write(make()))
        return self._written[make]

    def run(self, folder: Path, command: Command, cache: Path | None = None) -> Run:
        usage = self._scratch / "usage"
        self._renders.write_text("")
        done = subprocess.run(
            [sys.executable, "-S", "-c", _LAUNCHER, usage, *command],
            cwd=folder,
            env=self.environment | {"XDG_CACHE_HOME": str(cache or self.new_folder())},
            capture_output=True,
            text=True,
        )
        seconds, memory = usage.read_text().split()
        usage.unlink()
        megabytes = int(memory) >> (20 if sys.platform == "darwin" else 10)
        renders = self._renders.stat().st_size
        return Run(float(seconds), megabytes, renders, done.returncode, done.stdout, done.stderr)

    def seconds(self, folder: Path, commands: Iterable[Command]) -> float:
        return sum(self.run(folder, command).exiting(0).seconds for command in commands)

    def audit(self, folder: Path, *arguments: str | Path, cache: Path | None = None) -> Run:
        return self.run(folder, [sys.executable, "-P", "-m", "auditor", *arguments], cache)

    def cache_of(self, folder: Path) -> Path:
        return folder.with_suffix(".cache")

    def first_check(self, folder: Path) -> Run:
        """With an empty cache, which is kept for `second_check`."""
        if folder not in self._first:
            self._first[folder] = self.audit(folder, "check", cache=self.cache_of(folder))
        return self._first[folder]

    def second_check(self, folder: Path) -> Run:
        first = self.first_check(folder)
        second = self.audit(folder, "check", cache=self.cache_of(folder))
        if (second.code, second.output) != (first.code, first.output):
            raise WrongResultError("the cache changed the report")
        return second

    def peer(self, folder: Path, name: str, *arguments: str) -> list[tuple[str, float]]:
        if not (self._with_peers and shutil.which(name)):
            return []
        return [(name, self.run(folder, [name, *arguments]).exiting(0).seconds)]


def committed(folder: Path) -> Path:
    git = ["git", "-c", "user.name=benchmark", "-c", "user.email=benchmark@example.org"]
    alone = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull}
    for step in (["init", "-q"], ["add", "--force", "."], ["commit", "-qm", "Start"]):
        subprocess.run([*git, *step], cwd=folder, env=alone, check=True)
    return folder


@contextmanager
def editing(folder: Path, edit: Edit) -> Iterator[None]:
    file = folder / edit.path
    before = file.read_text()
    file.write_text(edited({edit.path: before}, edit)[edit.path])
    try:
        yield
    finally:
        file.write_text(before)
