"""Parses the command line, and runs the command."""

import atexit
import gc
import importlib
import os
import sys
from argparse import ArgumentParser
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

from auditor import __version__, report
from auditor.cli import commands
from auditor.cli.reporting import wants_paths
from auditor.cli.streams import INCOMPLETE, complain
from auditor.engine.registry import Registry
from auditor.external.signals import interrupt_on_signals, signal_exit_code
from auditor.packages import modules_in
from auditor.sources.units import UsageError


def main(arguments: Sequence[str]) -> int:
    registry = Registry(report)
    parser = build_parser(registry, arguments)
    try:
        flags, extra = parser.parse_known_args(arguments)
        # argparse takes only the first run of paths: `check a --strict b`.
        if extra and ("paths" not in flags or any(w[:1] == "-" != w for w in extra)):
            parser.error(f"unrecognized arguments: {' '.join(extra)}")
    except SystemExit as stop:
        return INCOMPLETE if stop.code else 0
    if extra:
        flags.paths = [*flags.paths, *extra]
    code = INCOMPLETE
    with registry.failures.guard("internal error"):
        try:
            flags.with_paths = wants_paths(flags, registry)
            code = flags.run(flags, registry)
        except UsageError as error:
            complain(str(error))
    failures = registry.failures.sorted()
    for failure in failures:
        complain(str(failure))
    return INCOMPLETE if failures else code


def build_parser(registry: Registry, arguments: Sequence[str]) -> ArgumentParser:
    parser = ArgumentParser(
        prog="cluster-auditor",
        description="Finds the Kubernetes faults that lie between files.",
        epilog="Exit codes: 0 nothing at or above --fail-on, 1 findings, 2 an incomplete audit.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    add_command = parser.add_subparsers(dest="command", required=True, metavar="COMMAND").add_parser
    names = [module.rpartition(".")[2] for module in modules_in(commands.__name__)]
    # Only the help and the message about an unknown command need them all.
    for name in [word for word in arguments[:1] if word in names] or names:
        module = importlib.import_module(f"{commands.__name__}.{name}")
        own = add_command(name, help=module.SUMMARY, description=module.SUMMARY, allow_abbrev=False)
        module.add_arguments(own, registry)
        own.set_defaults(run=module.run)
    return parser


def run() -> NoReturn:
    # Nearly everything allocated lives until the report is out, so collecting only costs time.
    gc.disable()
    ended: list[int] = []
    atexit.register(_leave, ended)  # Registered first, it runs last.
    code = INCOMPLETE
    with suppress(KeyboardInterrupt):
        interrupt_on_signals()
        code = main(sys.argv[1:])
    # Python waits for the other threads, which stop their programs and remove their folders.
    ended.append(signal_exit_code() or code)
    sys.exit(ended[0])


def _leave(ended: list[int]) -> None:
    """Spares Python the work of freeing every object and module."""
    with suppress(OSError, ValueError, AttributeError):  # A stream is closed: exit the usual way.
        for code in ended:
            sys.stdout.flush()
            sys.stderr.flush()
            os._exit(code)
