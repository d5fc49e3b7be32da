"""Reads and checks `cluster-auditor.toml`."""

import re
import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NoReturn

from auditor.documents.source import decode
from auditor.engine.errors import suggestion
from auditor.findings.finding import Level
from auditor.model.versions import Version
from auditor.sources.units import Options, UsageError

CONFIG_NAME = "cluster-auditor.toml"
LEVELS: dict[str, Level | None] = {str(level): level for level in Level} | {"off": None}


@dataclass(frozen=True, slots=True)
class ChartConfig:
    path: Path
    values: tuple[Path, ...] = ()
    set_values: tuple[str, ...] = ()
    namespace: str = ""
    release: str = ""


@dataclass(frozen=True, slots=True)
class ClusterConfig:
    name: str
    paths: tuple[Path, ...]
    charts: tuple[ChartConfig, ...]
    options: Options
    provided: tuple[str, ...]
    complete: bool


@dataclass(frozen=True, slots=True)
class Config:
    """`levels` is keyed by rule id or family; `None` switches it off."""

    exclude: tuple[str, ...] = ()
    accept_gaps: tuple[str, ...] = ()
    clusters: tuple[ClusterConfig, ...] = ()
    levels: Mapping[str, Level | None] = field(default_factory=dict)


def read_config(path: Path, root: Path, rule_names: Collection[str]) -> Config:
    """Paths in the file start at `root`. Raises `UsageError` with the file and line."""
    try:
        text = decode(path.read_bytes())
        data = tomllib.loads(text)
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        position = re.search(r" \(at line (\d+), column \d+\)", str(error))
        line = position[1] if position else text.rstrip().count("\n") + 1
        cause = str(error).partition(" (at ")[0]
        raise UsageError(f"{path}:{line}: invalid TOML: {cause}") from error
    top = _Table(data, (), _Origin(path, text, root))
    top.allow("exclude", "accept-gaps", "clusters", "rules")
    rules, clusters = top.table("rules"), top.table("clusters")
    rules.allow(*rule_names, noun="rule or family")
    return Config(
        exclude=top.texts("exclude"),
        accept_gaps=top.texts("accept-gaps"),
        clusters=tuple(_cluster(name, clusters.table(name)) for name in clusters.data),
        levels={name: LEVELS[rules.choice(name, LEVELS)] for name in rules.data},
    )


def absolute_extra_vars(argument: str, folder: Path) -> str:
    return f"@{(folder / argument[1:]).absolute()}" if argument.startswith("@") else argument


def _cluster(name: str, table: "_Table") -> ClusterConfig:
    table.allow(
        *("paths", "charts", "provided", "complete", "kubespray", "extra-vars"),
        *("kubernetes-version", "kubespray-version", "metallb-version"),
    )
    charts = tuple(map(_chart, table.tables("charts")))
    provided = table.texts("provided")
    for entry in provided:
        if entry.count("/") not in (1, 2):
            table.fail("provided", f"`{entry}` must be `Kind/namespace/name` or `Kind/name`")
    root = table.origin.root
    options = Options(
        kubernetes_version=table.version("kubernetes-version"),
        kubespray_version=table.version("kubespray-version"),
        metallb_version=table.version("metallb-version"),
        kubespray=next(iter(table.paths("kubespray")), None),
        extra_vars=tuple(absolute_extra_vars(item, root) for item in table.texts("extra-vars")),
    )
    paths = table.paths("paths") if "paths" in table.data or charts else (root,)
    complete = table.get("complete", bool, "true or false") or False
    return ClusterConfig(name, paths, charts, options, provided, complete)


def _chart(table: "_Table") -> ChartConfig:
    table.allow("path", "values", "set", "namespace", "release")
    if not table.get("path", str, "a string"):
        table.fail("path", "a chart needs a `path`")
    return ChartConfig(
        path=table.paths("path")[0],
        values=table.paths("values"),
        set_values=table.texts("set"),
        namespace=table.get("namespace", str, "a string") or "",
        release=table.get("release", str, "a string") or "",
    )


@dataclass(frozen=True, slots=True)
class _Origin:
    path: Path
    text: str
    root: Path

    def line_of(self, keys: tuple[str, ...]) -> int:
        """tomllib keeps no positions, so each key is searched for after the one before it."""
        offset = 0
        for key in keys:
            pattern = re.compile(rf"""^[^#\n]*?(?<![\w-]){re.escape(key)}["']?\s*[=.\]]""", re.M)
            if match := pattern.search(self.text, offset):
                offset = match.start()
        return self.text.count("\n", 0, offset) + 1


@dataclass(frozen=True, slots=True)
class _Table:
    data: dict[str, Any]
    keys: tuple[str, ...]
    origin: _Origin

    def fail(self, key: str, message: str) -> NoReturn:
        raise UsageError(f"{self.origin.path}:{self.origin.line_of((*self.keys, key))}: {message}")

    def allow(self, *known: str, noun: str = "key") -> None:
        for key in self.data:
            if key not in known:
                self.fail(key, f"unknown {noun} `{key}`{suggestion(key, known)}")

    def get(self, key: str, kind: Any, description: str) -> Any:
        value = self.data.get(key)
        if value is not None and not isinstance(value, kind):
            self.fail(key, f"`{key}` must be {description}")
        return value

    def table(self, key: str) -> "_Table":
        return _Table(self.get(key, dict, "a table") or {}, (*self.keys, key), self.origin)

    def tables(self, key: str) -> list["_Table"]:
        description = f"a list of tables, each under `[[{'.'.join((*self.keys, key))}]]`"
        items = self.get(key, list, description) or []
        if not all(isinstance(item, dict) for item in items):
            self.fail(key, f"`{key}` must be {description}")
        return [_Table(item, (*self.keys, key), self.origin) for item in items]

    def texts(self, key: str) -> tuple[str, ...]:
        value = self.get(key, str | list, "a list of strings") or []
        items = [value] if isinstance(value, str) else value
        if not all(isinstance(item, str) for item in items):
            self.fail(key, f"`{key}` must be a list of strings")
        return tuple(items)

    def paths(self, key: str) -> tuple[Path, ...]:
        root, found = self.origin.root, list[Path]()
        for text in self.texts(key):
            pattern = text.replace("\\", "/")
            try:
                matches = sorted(root.glob(pattern)) if "*" in pattern else [root / pattern]
                exists = bool(matches) and matches[0].exists()
            except (OSError, ValueError, NotImplementedError):
                exists = False
            if not exists:
                self.fail(key, f"`{text}` does not exist")
            found += matches
        return tuple(found)

    def choice(self, key: str, choices: Collection[str]) -> str:
        value = self.data[key]
        if not isinstance(value, str) or value not in choices:
            self.fail(key, f"`{key}` must be one of: {', '.join(choices)}")
        return value

    def version(self, key: str) -> Version | None:
        # Unquoted, 1.30 would be the number 1.3.
        text = self.get(key, str, 'a version in quotes, such as "1.30"')
        if text is None:
            return None
        return Version.parse(text) or self.fail(key, f"`{text}` is not a version")
