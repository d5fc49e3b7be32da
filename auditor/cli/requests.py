"""Turns flags into the engine's request."""

import sys
from argparse import Namespace
from pathlib import Path

from auditor.cli.streams import progress_bar
from auditor.documents.disk import TooLargeError, check_size
from auditor.documents.limits import MAX_FILE_BYTES
from auditor.engine.config import ChartConfig, absolute_extra_vars
from auditor.engine.request import Request
from auditor.sources.units import Options, UsageError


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
    return Request(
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


def _validate(flags: Namespace) -> None:
    if flags.kubespray and not (flags.kubespray / "roles").is_dir():
        raise UsageError(f"--kubespray {flags.kubespray}: not a kubespray checkout")
    for argument in flags.extra_vars:
        if argument.startswith("@") and not Path(argument[1:]).is_file():
            raise UsageError(f"--extra-vars {argument}: no such file")
    if not all("=" in assignment for assignment in flags.set):
        raise UsageError("--set needs KEY=VALUE")


def _read_stream(name: str) -> bytes:
    if name == "-":
        data = sys.stdin.buffer.read(MAX_FILE_BYTES + 1)
    elif not name.startswith(("/dev/", "/proc/")):
        # Nothing may ever write to a named pipe.
        raise UsageError(f"{name}: it is a pipe; give it as standard input, with `-`")
    else:
        with Path(name).open("rb") as stream:
            data = stream.read(MAX_FILE_BYTES + 1)
    try:
        check_size(data)
    except TooLargeError as error:
        raise UsageError(f"standard input: {error.strerror}") from error
    return data
