"""The built-in rules: one package for each family, one module for each rule."""

import importlib
import pkgutil
from collections.abc import Iterator

from auditor.api import Rule, hookimpl


@hookimpl
def cluster_auditor_rules() -> Iterator[Rule]:
    for found in pkgutil.walk_packages(__path__, f"{__name__}."):
        check = getattr(importlib.import_module(found.name), "check", None)
        if isinstance(check, Rule):
            yield check
