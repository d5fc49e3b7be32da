"""Writes auditor/index/index.json. Run it after changing a rule, a plugin or what they read."""

import importlib
import inspect
import json
from collections.abc import Iterator
from functools import partial
from typing import Any

from auditor import hooks
from auditor.api import Rule
from auditor.index.deferred import INDEX_FILE, modules_below, modules_in
from auditor.index.needs import needs_of

_RULE_PACKAGES = (
    "auditor_rules",
    "auditor_plugins.kubespray.changes",
    "auditor_plugins.kubespray.rules",
    "auditor_plugins.metallb",
)
_DEFERRABLE = {
    "cluster_auditor_interpret": ["cluster"],
    "cluster_auditor_follow": ["cluster", "context"],
}


def entries() -> dict[str, Any]:
    return dict(sorted((*_rules(), *_plugins())))


def _rules() -> Iterator[tuple[str, Any]]:
    for package in _RULE_PACKAGES:
        for module in modules_below(package):
            rule = getattr(importlib.import_module(module), "check", None)
            yield module, _describe(rule) if isinstance(rule, Rule) else None


def _describe(rule: Rule) -> dict[str, Any]:
    return {
        "id": rule.id,
        "family": rule.family,
        "level": rule.level.name,
        "covers": list(rule.covers),
        "compares": rule.compares,
        "needs": None if rule.compares else needs_of(partial(rule.run, old=None)),
        "summary": rule.summary,
        "description": rule.description,
    }


def _plugins() -> Iterator[tuple[str, Any]]:
    for module, _ in modules_in("auditor_plugins"):
        members = vars(importlib.import_module(module)).items()
        own = {name: member for name, member in members if name.startswith(f"{hooks.PROJECT}_")}
        if all(_is_deferrable(module, name, function) for name, function in own.items()):
            yield module, {name: _hook_needs(name, function) for name, function in own.items()}


def _is_deferrable(module: str, hook: str, function: Any) -> bool:
    if hook == "cluster_auditor_rules":
        return module in _RULE_PACKAGES
    has_options = any(getattr(function, f"{hooks.PROJECT}_impl").values())
    return list(inspect.signature(function).parameters) == _DEFERRABLE.get(hook) and not has_options


def _hook_needs(hook: str, function: Any) -> list[str] | None:
    if hook not in _DEFERRABLE:
        return None
    # A plugin that uses the context on an empty cluster fails here: it depends on more than that.
    return needs_of(partial(function, **dict.fromkeys(_DEFERRABLE[hook][1:])))


def text() -> str:
    """One line for each module, so that changes to different rules merge."""
    lines = (f"{json.dumps(module)}: {json.dumps(entry)}" for module, entry in entries().items())
    return "{\n" + ",\n".join(lines) + "\n}\n"


if __name__ == "__main__":
    INDEX_FILE.write_text(text(), encoding="utf-8", newline="\n")
