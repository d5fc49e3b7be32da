"""Reads and checks `cluster-auditor.toml`."""

import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from msgspec import Struct, field
from msgspec.structs import replace

from auditor.documents.disk import read_file
from auditor.documents.encodings import decode
from auditor.documents.paths import relative_path
from auditor.documents.source import Location
from auditor.engine.project.config_tables import Origin, Table
from auditor.external.mirrors import Mirror
from auditor.findings.finding import Level
from auditor.sources.units import Options, UsageError

CONFIG_NAME = "cluster-auditor.toml"
LEVELS: dict[str, Level | None] = {str(level): level for level in Level} | {"off": None}


class ChartConfig(Struct, frozen=True):
    path: Path
    values: tuple[Path, ...] = ()
    set_values: tuple[str, ...] = ()
    namespace: str = ""
    release: str = ""


class ClusterConfig(Struct, frozen=True):
    name: str
    paths: tuple[Path, ...]
    charts: tuple[ChartConfig, ...]
    options: Options
    provided: tuple[str, ...]
    complete: bool


class IgnoreConfig(Struct, frozen=True):
    """`objects` and `paths` are globs; a finding must match both lists, where given."""

    at: Location
    rules: tuple[str, ...]
    objects: tuple[str, ...]
    paths: tuple[str, ...]


class Config(Struct, frozen=True):
    """`levels` is keyed by rule id or family; `None` switches it off."""

    exclude: tuple[str, ...] = ()
    accept_gaps: tuple[str, ...] = ()
    clusters: tuple[ClusterConfig, ...] = ()
    levels: Mapping[str, Level | None] = field(default_factory=dict)
    ignores: tuple[IgnoreConfig, ...] = ()
    baseline: Path | None = None
    mirrors: tuple[Mirror, ...] = ()
    vary: bool = True

    def completing(self, flags: Options) -> Options:
        """The flags, with what the file says of every cluster."""
        return replace(flags, mirrors=flags.mirrors + self.mirrors)


def read_config(path: Path, root: Path, objection_to: Callable[[str], str]) -> Config:
    """Paths in the file start at `root`. Raises `UsageError` with the file and line."""
    import tomllib

    try:
        text = decode(read_file(path))
        data = tomllib.loads(text)
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        position = re.search(r" \(at line (\d+), column \d+\)", str(error))
        line = position[1] if position else text.rstrip().count("\n") + 1
        cause = str(error).partition(" (at ")[0]
        raise UsageError(f"{path}:{line}: invalid TOML: {cause}") from error
    top = Table(data, (), Origin(path, text, root))
    top.allow(
        "exclude", "accept-gaps", "baseline", "clusters", "ignore", "mirrors", "rules", "vary"
    )
    baseline = top.get("baseline", str, "a file name")
    rules, clusters = top.table("rules"), top.table("clusters")
    for name in filter(objection_to, rules.data):
        rules.fail(name, objection_to(name))
    return Config(
        exclude=top.texts("exclude"),
        accept_gaps=top.texts("accept-gaps"),
        clusters=tuple(_cluster(name, clusters.table(name)) for name in clusters.data),
        levels={name: LEVELS[rules.choice(name, LEVELS)] for name in rules.data},
        ignores=tuple(_ignore(table, objection_to) for table in top.tables("ignore")),
        baseline=Path(relative_path(root / baseline)) if baseline else None,
        mirrors=tuple(_mirrors(top.table("mirrors"))),
        vary=top.get("vary", bool, "true or false") is not False,
    )


def absolute_extra_vars(argument: str, folder: Path) -> str:
    return f"@{(folder / argument[1:]).absolute()}" if argument.startswith("@") else argument


def _mirrors(table: Table) -> Iterator[Mirror]:
    for prefix, target in table.data.items():
        try:
            # A key with dots and no quotes gives a table.
            yield Mirror.checked(prefix, target if isinstance(target, str) else "", configured=True)
        except ValueError as error:
            table.fail(prefix, str(error))


def _cluster(name: str, table: Table) -> ClusterConfig:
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


def _ignore(table: Table, objection_to: Callable[[str], str]) -> IgnoreConfig:
    table.allow("rules", "objects", "paths", "reason")
    table.get("reason", str, "a string")
    rules, objects, paths = map(table.texts, ("rules", "objects", "paths"))
    for name in rules:
        if name != "all" and (objection := objection_to(name)):
            table.fail("rules", objection)
    if not rules or not (objects or paths):
        table.fail("rules", "an ignore needs `rules`, and `objects` or `paths`")
    return IgnoreConfig(table.location("rules"), rules, objects, paths)


def _chart(table: Table) -> ChartConfig:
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
