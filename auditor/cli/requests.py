"""Turns flags into the engine's request."""

import os
import sys
from argparse import ArgumentTypeError, Namespace
from collections.abc import Callable
from contextlib import nullcontext
from functools import wraps
from pathlib import Path

from msgspec.structs import replace

from auditor.cli.arguments import scale_argument
from auditor.cli.streams import progress_bar
from auditor.documents.disk import TooLargeError, check_size, read_stream
from auditor.documents.limits import SCALE_VARIABLE
from auditor.engine.project.config import ChartConfig, absolute_extra_vars
from auditor.engine.project.request import Request
from auditor.engine.registry import Registry
from auditor.sources.units import Options, UsageError

_Command = Callable[[Namespace, Registry], int]


def with_limit_scale(command: _Command) -> _Command:
    """Holds `--limit-scale` in the environment, where limits are read, while the command runs."""

    @wraps(command)
    def run(flags: Namespace, registry: Registry) -> int:
        inherited = os.environ.get(SCALE_VARIABLE)
        try:
            os.environ[SCALE_VARIABLE] = str(flags.limit_scale or scale_argument(inherited or "1"))
        except ArgumentTypeError as error:
            raise UsageError(f"{SCALE_VARIABLE}: {error}") from error
        try:
            return command(flags, registry)
        finally:
            if inherited is None:
                del os.environ[SCALE_VARIABLE]
            else:
                os.environ[SCALE_VARIABLE] = inherited

    return run


def build_request(flags: Namespace) -> Request:
    names = flags.paths or [str(flags.root or ".")]
    # `check <(helm template .)` names a pipe.
    streams = [name for name in names if name == "-" or Path(name).is_fifo()]
    _validate(flags)
    chart = ChartConfig(
        Path(),
        tuple(map(Path, flags.values)),
        tuple(flags.set),
        flags.namespace,
        flags.release_name,
    )
    request = Request(
        paths=[Path(name) for name in names if name not in streams],
        stdin=b"\n---\n".join(map(_read_stream, dict.fromkeys(streams))) if streams else None,
        root=flags.root,
        config=flags.config,
        options=Options(
            kubernetes_version=flags.kubernetes_version,
            kubespray_version=flags.kubespray_version,
            metallb_version=flags.metallb_version,
            kubespray=flags.kubespray and flags.kubespray.resolve(),
            extra_vars=tuple(absolute_extra_vars(item, Path()) for item in flags.extra_vars),
            fetch=flags.fetch,
            mirrors=tuple(flags.mirror),
        ),
        chart=None if chart == ChartConfig(Path()) else chart,
        clusters=flags.cluster,
        select=getattr(flags, "select", ()),
        ignore=getattr(flags, "ignore", ()),
        baseline=getattr(flags, "baseline", None),
        upkeep=getattr(flags, "upkeep", None),
        no_ignores=getattr(flags, "no_ignores", False),
        with_paths=getattr(flags, "with_paths", False),
        progress=progress_bar if sys.stderr.isatty() else None,
    )
    return replace(request, vary=False) if getattr(flags, "no_vary", False) else request


def _validate(flags: Namespace) -> None:
    if flags.kubespray and not (flags.kubespray / "roles").is_dir():
        raise UsageError(f"--kubespray {flags.kubespray}: not a kubespray checkout")
    for argument in flags.extra_vars:
        if argument.startswith("@") and not Path(argument[1:]).is_file():
            raise UsageError(f"--extra-vars {argument}: no such file")
    if not all("=" in assignment for assignment in flags.set):
        raise UsageError("--set needs KEY=VALUE")


def _read_stream(name: str) -> bytes:
    if name != "-" and not name.startswith(("/dev/", "/proc/")):
        # Nothing may ever write to a named pipe.
        raise UsageError(f"{name}: it is a pipe; give it as standard input, with `-`")
    try:
        with nullcontext(sys.stdin.buffer) if name == "-" else Path(name).open("rb") as stream:
            check_size(data := read_stream(stream))
    except TooLargeError as error:
        remedy = "raise the limits with `--limit-scale`"
        raise UsageError(f"standard input: {error.strerror}; {remedy}") from error
    return data
