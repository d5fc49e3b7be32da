"""How deployers spell a remote chart and its `--set` arguments."""

import re
from collections.abc import Mapping

from msgspec.structs import replace

from auditor.documents.derived import combine
from auditor.documents.fields import Field, is_unresolved
from auditor.sources.references import RemoteChart

_ASSIGNMENT = r"(?s)(?:\\.|\{[^{}]*\}|[^\\,])+"


def remote_chart(repository: str, name: str, version: str) -> RemoteChart:
    """The chart that `helm install NAME --repo REPOSITORY` takes. Either may be a whole address."""
    if name.startswith("oci://") or (repository.startswith("oci://") and not name):
        repository, _, name = (name or repository).rstrip("/").rpartition("/")
        tagged, _, digest = name.partition("@")
        name, _, tag = tagged.partition(":")
        return RemoteChart(repository, name, version or tag or digest)
    if repository:
        return RemoteChart(repository, name, version)
    if re.fullmatch(r"\w[\w.-]*/[\w.-]+", name) and not name.endswith(".tgz"):
        alias, _, name = name.partition("/")
        return RemoteChart(f"@{alias}", name, version)
    last = name.partition("?")[0].rstrip("/").rpartition("/")[2]
    last = re.sub(r"(-v?\d[\w.+-]*)?\.t(ar\.)?gz$", "", last)
    return RemoteChart("", last, version, "is not in a chart repository")


def in_repositories(chart: RemoteChart, added: Mapping[str, str]) -> RemoteChart:
    """For a deployer that adds repositories by name, and may leave parts to deploy time."""
    if chart.repository.startswith("@"):
        chart = replace(chart, repository=added.get(chart.repository[1:], ""))
    if any(map(is_unresolved, (chart.repository, chart.name, chart.version))):
        obstacle = "has an address or a version that is known only at deploy time"
        version = "" if is_unresolved(chart.version) else chart.version
        return replace(chart, version=version, obstacle=obstacle)
    if not (chart.repository or chart.obstacle):
        return replace(chart, obstacle="is in a repository that its deployer does not add")
    return chart


def assignments(argument: str) -> list[str]:
    """Each `name=value` of one `--set`. A comma divides them, unless it is escaped or in a list."""
    return re.findall(_ASSIGNMENT, argument)


def parameter(name: Field, value: Field, holder: Field, *, as_text: bool) -> Field:
    """One of a `ChartReference`'s `parameters`, which is written at `holder`."""
    return combine({"name": name, "value": value, "forceString": value.with_value(as_text)}, holder)
