"""The products whose version the input pins, with their tables."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from msgspec import Struct

from auditor.api import Cluster, Field, Label, Version, per_cluster
from auditor.model.releases import Release
from auditor.network.node_agents import node_agents

if TYPE_CHECKING:
    from auditor_plugins.products.chart_versions.table import Table


class Pin(Struct, frozen=True, eq=False):
    """Without a `release`, it is an image's tag."""

    table: "Table"
    version: Version
    at: Field
    release: Release | None = None
    values: Field | None = None  # the release's, merged

    def __str__(self) -> str:
        return f"{self.table.name} {self.version}"

    @property
    def label(self) -> Label:
        return Label(self.at, f"installs {self}")

    def given(self, path: str) -> list[Field]:
        """The values that the user writes at a path."""
        found = [] if self.values is None else [self.values]
        for step in path.split("."):
            found = [c for each in found for key, c in each.items() if step in (key, "*")]
        return [each for each in found if each]

    def may_have(self, values: Mapping[str, str]) -> bool:
        """Whether any of the paths has its value; `*` is any."""
        return any(
            wanted in ("*", each.text) or each.unresolved
            for path, wanted in values.items()
            for each in self.given(path)
        )


@per_cluster
def pins(cluster: Cluster) -> list[Pin]:
    if not (cluster.facts(Release) or node_agents(cluster)):
        return []
    from auditor_plugins.products.chart_versions.table import tables

    found = (pin for chart, table in tables().items() for pin in _pins(cluster, chart, table))
    return [pin for pin in found if pin.table.known.holds_in(pin.version)]


def _pins(cluster: Cluster, chart: str, table: "Table") -> Iterator[Pin]:
    releases = cluster.releases(chart)
    for release in releases:
        is_another = any(word in release.repository for word in table.not_from)
        if not is_another and (version := release.chart_version):
            yield Pin(table, version, release.version, release, release.merged_values)
    for _, container in cluster.running(f"{table.image}:") if table.image and not releases else ():
        if version := container.version:
            yield Pin(table, version, container.image)
