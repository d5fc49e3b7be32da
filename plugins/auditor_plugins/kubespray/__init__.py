"""kubespray inventories: hosts become nodes, and variables become claims about settings."""

import importlib
import pkgutil
from collections.abc import Iterable, Iterator

from auditor.api import Rule, Source, hookimpl
from auditor_plugins.kubespray.discovery import discover, is_inventory, take_vendored

_RULE_PACKAGES = ("rules", "changes")


@hookimpl
def cluster_auditor_sources() -> Iterable[Source]:
    return [
        Source("vendored kubespray", take_vendored, order=5),
        Source("kubespray inventory", discover, order=30, marks_root=is_inventory),
    ]


@hookimpl
def cluster_auditor_rules() -> Iterator[Rule]:
    """Every rule named `check` in a module of the rule packages."""
    for package in pkgutil.iter_modules(__path__):
        if package.name in _RULE_PACKAGES:
            yield from _rules_in(f"{__name__}.{package.name}")


def _rules_in(package: str) -> Iterator[Rule]:
    for found in pkgutil.walk_packages(importlib.import_module(package).__path__, f"{package}."):
        check = getattr(importlib.import_module(found.name), "check", None)
        if isinstance(check, Rule):
            yield check
