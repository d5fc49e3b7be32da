"""A chart with its subcharts, laid out as `helm template` wants it."""

from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, field
from functools import cached_property

from msgspec import Struct

from auditor.api import Field
from auditor_plugins.sources.helm.files import ChartFile
from auditor_plugins.sources.helm.syntax import DEFINITION, stated_kinds

CRD = "CustomResourceDefinition"
SCHEMA = "values.schema.json"
_ALWAYS_READ = ("Chart.yaml", "Chart.lock", "requirements.yaml", "requirements.lock", "values.yaml")


class Missing(Struct, frozen=True):
    """Why a dependency is not there, as a clause about it, and what would bring it.

    Where it has `failed`, the audit is at fault.
    """

    reason: str
    remedy: str
    failed: bool = False


@dataclass(eq=False)
class Chart:
    """`files` leave out `charts/`. A chart that is `missing` is an empty stand-in."""

    metadata: Field
    files: dict[str, ChartFile]
    folder: str | None = None  # in the workspace, unless it is packaged
    dependencies: list[Field] = field(default_factory=list)
    subcharts: list["Chart"] = field(default_factory=list)
    missing: Missing | None = None
    is_borrowed: bool = False  # its source stands in for the published chart

    @property
    def name(self) -> str:
        return self.metadata["name"].text


class Mount(Struct, frozen=True, eq=False):
    """One use of a chart in a release. An aliased dependency may have several.

    `prefix` is its folder in the copy, `label` what Helm calls that folder, and `scope` the keys
    above its values. `entry` is the nearest editable line that asks for it.
    """

    chart: Chart
    prefix: str
    label: str
    scope: tuple[str, ...] = ()
    entry: Field | None = None

    @property
    def schema_name(self) -> str:
        return self.prefix + SCHEMA


class Layout:
    """Every file of a release's copy, by its name there."""

    def __init__(self, chart: Chart) -> None:
        self.chart = chart
        self.mounts = list(_mounts(Mount(chart, "", f"{chart.name}/")))
        self.templates: dict[str, ChartFile] = {}
        self.essentials: dict[str, ChartFile] = {}
        self.extras: dict[str, ChartFile] = {}  # what only `.Files` can reach
        self.schemas: dict[str, ChartFile] = {}  # never given to Helm as they are
        for mount in self.mounts:
            for name, file in mount.chart.files.items():
                if name.startswith("templates/"):
                    self.templates[mount.prefix + name] = file
                elif name.startswith("crds/") or name in _ALWAYS_READ:
                    self.essentials[mount.prefix + name] = file
                elif name == SCHEMA:
                    self.schemas[mount.prefix + name] = file
                else:
                    self.extras[mount.prefix + name] = file

    @cached_property
    def definitions(self) -> set[str]:
        """The templates that hold nothing but CustomResourceDefinitions."""
        return {name for name, file in self.templates.items() if _only_defines_kinds(file)}

    def without_definitions(self) -> "Layout":
        lean = copy(self)
        blanks = {name: ChartFile.holding(name, b"") for name in self.definitions}
        lean.templates = self.templates | blanks
        return lean

    @property
    def own_mounts(self) -> list[Mount]:
        """The chart, and the subcharts that are written here and audited only through it."""
        foreign = tuple(m.label for m in self.mounts if not m.chart.folder or m.chart.is_borrowed)
        return [mount for mount in self.mounts if not mount.label.startswith(foreign)]

    def find(self, label: str) -> tuple[Mount, str]:
        """The mount of a file that Helm names, and the file's name in the copy."""
        fitting = [mount for mount in self.mounts if label.startswith(mount.label)]
        holding = [mount for mount in fitting if label[len(mount.label) :] in mount.chart.files]
        mount = max(holding or fitting or self.mounts[:1], key=lambda mount: len(mount.label))
        return mount, mount.prefix + label.removeprefix(mount.label)

    def file(self, label: str) -> ChartFile | None:
        name = self.find(label)[1]
        return self.templates.get(name) or self.essentials.get(name)


def _only_defines_kinds(file: ChartFile) -> bool:
    text = file.source.text if CRD.encode() in file.data else ""
    return stated_kinds(text) == {CRD} and not DEFINITION.search(text)


def _mounts(mount: Mount) -> Iterator[Mount]:
    yield mount
    chart = mount.chart
    for index, subchart in enumerate(chart.subcharts):
        entries = [entry for entry in chart.dependencies if entry["name"].text == subchart.name]
        uses = {entry["alias"].text or subchart.name: entry["name"] for entry in entries}
        # Helm keeps a subchart under its own name when no entry admits its version.
        uses.setdefault(subchart.name, entries[0]["name"] if entries else chart.metadata["name"])
        for name, entry in uses.items():
            yield from _mounts(
                Mount(
                    subchart,
                    f"{mount.prefix}charts/{index:03}/",
                    f"{mount.label}charts/{name}/",
                    (*mount.scope, name),
                    entry if chart.folder is not None else mount.entry,
                )
            )
