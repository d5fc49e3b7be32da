"""Keeps a process within limits, and away from the user's cluster and the network."""

import os
import signal
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO

from auditor.external.allowance import Allowance
from auditor.external.programs import Outcome
from auditor.external.scratch import scratch_folder
from auditor.external.signals import interrupted, uninterrupted

_SECONDS_BETWEEN_LOOKS = 0.05
_SECONDS_BETWEEN_MEASUREMENTS = 0.25
# What a program, or a version manager's shim in its place, needs to find itself.
_INHERITED = frozenset(
    {"PATH", "HOME", "USER", "TMPDIR", "DEVELOPER_DIR"}
    | {"SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT", "TEMP", "TMP"}
    | {"USERPROFILE", "USERNAME", "HOMEDRIVE", "HOMEPATH", "APPDATA", "LOCALAPPDATA"}
    | {"PROGRAMDATA", "PROGRAMFILES", "CHOCOLATEYINSTALL"}
)
_INHERITED_PREFIXES = ("XDG_", "ASDF_", "MISE_", "AQUA_", "PROTO_", "SCOOP", "SNAP")
# kustomize has no flag that keeps it offline. Callers refuse URLs first; this is the backstop.
_OFFLINE = {"GIT_ALLOW_PROTOCOL": "none"} | dict.fromkeys(
    ("HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"), "http://127.0.0.1:0"
)
# Go's collector keeps every idle core busy, so processor time would grow with the machine.
# It also starts at a small heap, which costs a short run a fifth of its time.
_THRIFTY = {"GOMAXPROCS": "2", "GOGC": "400", "GOMEMLIMIT": "1GiB"}


def run_process(
    command: Sequence[str],
    folder: Path,
    online: bool,
    environment: Mapping[str, str],
    seconds: float,
    allowance: Allowance | None,
) -> Outcome:
    if interrupted.is_set():
        raise KeyboardInterrupt
    # A signal between starting the process and watching it would leave it running.
    with uninterrupted(), scratch_folder() as scratch, tempfile.TemporaryFile() as stdout:
        base = dict(os.environ) if online else _offline_environment(scratch)
        with subprocess.Popen(
            command,
            cwd=folder,
            env=base | dict(environment),
            stdin=subprocess.DEVNULL,
            stdout=stdout,
            stderr=subprocess.PIPE,
            start_new_session=True,
        ) as process:
            try:
                return _watch(process, stdout, seconds, allowance)
            finally:
                if process.returncode is None:
                    _stop(process)


def _watch(
    process: "subprocess.Popen[bytes]",
    stdout: IO[bytes],
    seconds: float,
    allowance: Allowance | None,
) -> Outcome:
    measured = time.monotonic()
    deadline = measured + seconds
    while time.monotonic() < deadline:
        if interrupted.is_set():
            raise KeyboardInterrupt
        stderr = None
        with suppress(subprocess.TimeoutExpired):
            stderr = process.communicate(timeout=_SECONDS_BETWEEN_LOOKS)[1]
        pid, printed = None, os.fstat(stdout.fileno()).st_size
        if stderr is None and time.monotonic() > measured + _SECONDS_BETWEEN_MEASUREMENTS:
            pid, measured = process.pid, time.monotonic()
        if allowance and (limit := allowance.exceeded_by(pid, printed)):
            return Outcome(False, b"", f"no result within {limit}", stopped=True, past_limit=True)
        if stderr is not None:
            stdout.seek(0)
            return Outcome(process.returncode == 0, stdout.read(), stderr.decode(errors="replace"))
    return Outcome(False, b"", f"no result after {seconds:g} s", stopped=True)


def _offline_environment(scratch: Path) -> dict[str, str]:
    inherited = {
        name: value
        for name, value in os.environ.items()
        if name in _INHERITED or name.startswith(_INHERITED_PREFIXES)
    }
    # What helm and kubectl keep in the home folder is pointed away.
    private = ("KUBECONFIG", "HELM_CONFIG_HOME", "HELM_CACHE_HOME", "HELM_DATA_HOME")
    own = {name: str(scratch / name) for name in private}
    return inherited | _OFFLINE | _THRIFTY | own


def _stop(process: "subprocess.Popen[bytes]") -> None:
    if hasattr(os, "killpg"):
        # macOS refuses to signal a group of which only zombies are left.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    else:
        from auditor.external import process_tree

        process_tree.kill(process.pid)
    process.wait()
