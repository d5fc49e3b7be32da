"""Stand-ins that import a rule or a plugin once a cluster holds something that it reads."""

import importlib
import json
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar

from auditor.findings.finding import Level
from auditor.findings.rule import Change, Rule
from auditor.hooks import PROJECT, hookimpl
from auditor.index.needs import is_met
from auditor.model.cluster import Cluster
from auditor.sources.units import LoadContext

INDEX_FILE = Path(__file__).with_name("index.json")

T = TypeVar("T")
Needs = Sequence[str] | None


@cache
def index() -> dict[str, Any]:
    """Entries by module. With `CLUSTER_AUDITOR_LOAD_ALL` set, there are none."""
    if os.environ.get("CLUSTER_AUDITOR_LOAD_ALL"):
        return {}
    return dict(json.loads(INDEX_FILE.read_bytes()))


def modules_in(package: str, folder: Path | None = None) -> Iterator[tuple[str, Path | None]]:
    """A package's modules by name, each with its folder if it is a package too."""
    folder = folder or Path(_load(package).__path__[0])
    for path in sorted(os.listdir(folder)):  # noqa: PTH208 - pkgutil and pathlib are slower
        name, _, suffix = path.partition(".")
        if suffix == "py" and name != "__init__":
            yield f"{package}.{name}", None
        elif not suffix and (folder / name / "__init__.py").is_file():
            yield f"{package}.{name}", folder / name


def modules_below(package: str, folder: Path | None = None) -> Iterator[str]:
    for module, inner in modules_in(package, folder):
        yield from modules_below(module, inner) if inner else [module]


def rules_in(package: str) -> Iterator[Rule]:
    """The rule named `check` in each module below a package."""
    return _rules_of(modules_below(package))


def _rules_of(modules: Iterable[str]) -> Iterator[Rule]:
    for module in modules:
        if module not in index():
            if isinstance(rule := getattr(_load(module), "check", None), Rule):
                yield rule
        elif entry := index()[module]:
            yield _indexed_rule(module, **entry)


def _indexed_rule(
    module: str, needs: Needs, compares: bool, level: str, covers: list[str], **texts: str
) -> Rule:
    check = Change(partial(_compare, module)) if compares else partial(_check, module, needs)
    return Rule(check=check, level=Level[level], covers=tuple(covers), **texts)


def _check(module: str, needs: Needs, cluster: Cluster) -> Any:
    return when_needed(needs, cluster, lambda: _load(module).check.run(cluster, None))


def _compare(module: str, old: Cluster, new: Cluster) -> Any:
    return _load(module).check.run(new, old)


def plugin(module: str, folder: Path | None = None) -> object:
    """A built-in plugin, or a stand-in for one that has only the hooks of `_StandIn`."""
    needs = index().get(module)
    return _HooksOf(_load(module) if needs is None else _StandIn(module, folder, needs))


class _HooksOf:
    """Shows only a plugin's hooks, as pluggy is slow to look at each of its other attributes."""

    def __init__(self, plugin: object) -> None:
        names = (name for name in dir(plugin) if name.startswith(f"{PROJECT}_"))
        vars(self).update({name: getattr(plugin, name) for name in names})

    def __dir__(self) -> list[str]:
        return list(vars(self))


class _StandIn:
    def __init__(self, module: str, folder: Path | None, needs: dict[str, Needs]) -> None:
        self._module, self._folder, self._needs = module, folder, needs

    @hookimpl
    def cluster_auditor_rules(self) -> Iterable[Rule]:
        has_rules = "cluster_auditor_rules" in self._needs
        return _rules_of(modules_below(self._module, self._folder) if has_rules else ())

    @hookimpl
    def cluster_auditor_interpret(self, cluster: Cluster) -> Iterable[object]:
        return self._call("cluster_auditor_interpret", cluster)

    @hookimpl
    def cluster_auditor_follow(self, cluster: Cluster, context: LoadContext) -> Iterable[object]:
        return self._call("cluster_auditor_follow", cluster, context)

    def _call(self, hook: str, cluster: Cluster, *others: object) -> Iterable[object]:
        if hook not in self._needs:
            return ()
        return when_needed(
            self._needs[hook], cluster, lambda: getattr(_load(self._module), hook)(cluster, *others)
        )


def when_needed(needs: Needs, cluster: Cluster, run: Callable[[], Iterable[T]]) -> Iterable[T]:
    return run() if needs is None or is_met(needs, cluster) else ()


def _load(module: str) -> Any:
    return importlib.import_module(module)
