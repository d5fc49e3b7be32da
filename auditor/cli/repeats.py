"""Prints a slow audit's last report again, if all that it looked at is as it was."""

import os
import sys
from argparse import Namespace
from contextlib import suppress
from importlib import import_module
from pathlib import Path

import msgspec
from msgspec import Struct

from auditor.cli.reporting import Printout, printout_of
from auditor.cli.streams import wants_color
from auditor.documents.limits import scale
from auditor.documents.observations import Question, observed, still_hold, watching
from auditor.engine.check import check
from auditor.engine.project.request import Project, Request, open_project
from auditor.engine.registry import Registry
from auditor.external.cache import Cache

WORTH_KEEPING_SECONDS = 1.5  # keeping it adds a twentieth of that
_SECTION = "reports"
_PACKAGES = ("auditor", "auditor_rules", "auditor_plugins")


class _Kept(Struct, frozen=True):
    digests: list[tuple[Question, bytes]]
    printout: Printout


def check_or_repeat(request: Request, flags: Namespace, registry: Registry) -> Printout:
    # A plugin may read anything.
    if request.stdin is not None or request.upkeep or request.options.fetch or registry.installed:
        return printout_of(check(request, registry), flags, registry)
    with watching() as seen:
        project = open_project(request, registry)
        key = _key(project, request, flags)
        if seen.repeatable and (printout := _recalled(key)):
            return printout
        printout = printout_of(check(request, registry, project), flags, registry)
        is_slow = sum(os.times()[:4]) > WORTH_KEEPING_SECONDS
        if is_slow and seen.repeatable and not registry.failures.sorted():
            _edition()
            with suppress(UnicodeError):  # a file's name need not be text
                kept = _Kept(seen.digests(), printout)
                Cache().put(_SECTION, key, msgspec.msgpack.encode(kept))
    return printout


def _key(project: Project, request: Request, flags: Namespace) -> str:
    """All that shapes the report and is not observed."""
    given = sorted(item for item in vars(flags).items() if not callable(item[1]))
    folders = Path.cwd(), project.workspace.root, project.workspace.boundary, project.origin
    scope = project.searched, project.asked, project.config, request.options
    return ascii((given, folders, scope, request.vary, scale(), wants_color()))


def _recalled(key: str) -> Printout | None:
    cache = Cache()
    if (cache.folder / _SECTION).is_dir() and (stored := cache.get(_SECTION, key)):
        with suppress(msgspec.DecodeError):
            kept = msgspec.msgpack.decode(stored, type=_Kept)
            return kept.printout if still_hold(kept.digests) else None
    return None


@observed
def _edition() -> list[object]:
    """Changes with the auditor's code and data, also between releases, and with each library."""
    stamps: list[object] = [sys.version]
    for package in _PACKAGES:
        for folder, folders, names in os.walk(import_module(package).__path__[0]):
            folders[:] = sorted(set(folders) - {"__pycache__"})
            for status in (Path(folder, name).stat() for name in sorted(names)):
                stamps.append((status.st_size, status.st_mtime_ns))
    return [*stamps, sorted(it.name for path in sys.path for it in Path(path).glob("*.dist-info"))]
