"""Finds the modules of a package, so that a rule or plugin needs no list to be entered in."""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib import import_module
from importlib.machinery import PathFinder
from pathlib import Path
from pkgutil import iter_modules, walk_packages
from types import ModuleType, SimpleNamespace
from typing import TYPE_CHECKING

from auditor.findings.rule import Rule
from auditor.hooks import PROJECT

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint


@cache
def modules_in(package: str) -> list[str]:
    return [found.name for found in iter_modules(import_module(package).__path__, f"{package}.")]


def modules_below(package: str) -> Iterator[ModuleType]:
    for found in walk_packages(getattr(import_module(package), "__path__", []), f"{package}."):
        yield import_module(found.name)


@cache
def rules_in(package: str) -> list[Rule]:
    """The rule named `check` in each module below a package."""
    named = (getattr(module, "check", None) for module in modules_below(package))
    return [rule for rule in named if isinstance(rule, Rule)]


@cache
def hooks_of(module: str) -> object:
    """Only a plugin's hooks, as pluggy is slow to look at each of its other attributes."""
    members = vars(import_module(module)).items()
    return _Hooks(**{name: member for name, member in members if name.startswith(PROJECT)})


def installed_plugins() -> list["EntryPoint"]:
    """`importlib.metadata` takes a tenth of a small audit, so it is spared where it finds none."""
    finders = [finder for finder in sys.meta_path if hasattr(finder, "find_distributions")]
    if finders == [PathFinder] and not any(map(_may_declare_plugin, sys.path)):
        return []
    from importlib.metadata import entry_points

    return sorted(entry_points(group=PROJECT), key=lambda each: each.name)


def _may_declare_plugin(folder: str) -> bool:
    try:
        names = os.listdir(folder or ".")  # noqa: PTH208 - pathlib doubles the cost
    except OSError:
        return Path(folder).exists()  # An archive may hold packages.
    for name in names:
        if name.lower().endswith("-info"):
            path = os.path.join(folder, name, "entry_points.txt")  # noqa: PTH118
            with suppress(OSError), open(path, "rb", buffering=0) as file:  # noqa: PTH123
                if f"[{PROJECT}]".encode() in file.read():
                    return True
    return False


class _Hooks(SimpleNamespace):
    def __dir__(self) -> list[str]:
        return list(vars(self))
