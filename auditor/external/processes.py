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
from auditor.external.programs import Outcome, interrupted

_SECONDS_BETWEEN_LOOKS = 0.05
_INHERITED = ("PATH", "SYSTEMROOT", "TMPDIR", "TEMP", "TMP")
# kustomize has no flag that keeps it offline. Callers refuse URLs first; this is the backstop.
_OFFLINE = {"GIT_ALLOW_PROTOCOL": "none"} | dict.fromkeys(
    ("HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"), "http://127.0.0.1:0"
)
# Go's collector keeps every idle core busy, so processor time would grow with the machine.
_FEW_THREADS = {"GOMAXPROCS": "2"}


def run_process(
    command: Sequence[str],
    folder: Path,
    online: bool,
    environment: Mapping[str, str],
    seconds: float,
    allowance: Allowance | None,
) -> Outcome:
    with (
        tempfile.TemporaryDirectory(prefix="cluster-auditor-") as scratch,
        tempfile.TemporaryFile() as stdout,
    ):
        base = dict(os.environ) if online else _offline_environment(Path(scratch))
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
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        if interrupted.is_set():
            raise KeyboardInterrupt
        stderr = None
        with suppress(subprocess.TimeoutExpired):
            stderr = process.communicate(timeout=_SECONDS_BETWEEN_LOOKS)[1]
        pid, printed = process.pid if stderr is None else None, os.fstat(stdout.fileno()).st_size
        if allowance and (limit := allowance.exceeded_by(pid, printed)):
            return Outcome(False, b"", f"no result within {limit}", stopped=True, past_limit=True)
        if stderr is not None:
            stdout.seek(0)
            return Outcome(process.returncode == 0, stdout.read(), stderr.decode(errors="replace"))
    return Outcome(False, b"", f"no result after {seconds:g} s", stopped=True)


def _offline_environment(scratch: Path) -> dict[str, str]:
    inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    # HOME stays for version managers' shims; what helm and kubectl keep there is pointed away.
    shims = {
        name: value
        for name, value in os.environ.items()
        if name == "HOME" or name.startswith(("ASDF_", "MISE_", "AQUA_", "SNAP"))
    }
    private = ("KUBECONFIG", "HELM_CONFIG_HOME", "HELM_CACHE_HOME", "HELM_DATA_HOME")
    own = {name: str(scratch / name) for name in private}
    return inherited | shims | _OFFLINE | _FEW_THREADS | own


def _stop(process: "subprocess.Popen[bytes]") -> None:
    with suppress(ProcessLookupError):
        if hasattr(os, "killpg"):
            os.killpg(process.pid, signal.SIGKILL)
        else:
            process.kill()
    process.wait()
