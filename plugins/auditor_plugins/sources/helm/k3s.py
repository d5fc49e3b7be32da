"""The HelmChart objects of k3s and RKE2, followed to their charts."""

from collections.abc import Iterator
from functools import partial

from auditor.api import (
    ChartReference,
    Cluster,
    Field,
    Gap,
    InputError,
    LoadContext,
    RemoteChart,
    Resource,
    Unit,
    parse_embedded,
)
from auditor.documents.fields import is_unresolved
from auditor.model.appliers import HELM
from auditor.model.resources import may_share_namespace
from auditor.sources.charts import parameter
from auditor.sources.manifests import unreadable
from auditor.sources.references import content_key

_GROUP = "helm.cattle.io"


def helm_chart_units(cluster: Cluster) -> Iterator[Unit]:
    for chart in cluster.of_kind("HelmChart", _GROUP):
        specs = [chart.spec] + [
            config.spec
            for config in cluster.of_kind("HelmChartConfig", _GROUP)
            if config.name == chart.name and may_share_namespace(config.namespace, chart.namespace)
        ]
        name = str(chart).removeprefix("HelmChart ")
        load = partial(_load, chart, specs)
        yield Unit(
            "HelmChart", chart.source, load, variant=name, revision=content_key(specs), applier=HELM
        )


def _load(chart: Resource, specs: list[Field], context: LoadContext) -> Iterator[object]:
    target = chart.spec["targetNamespace"].text
    namespace = None if is_unresolved(target) else target or chart.namespace
    values, hidden = [], []
    for spec in specs:
        content = spec["valuesContent"]
        try:
            values += [parse_embedded(content)] if content.text else []
        except InputError as error:
            hidden.append(content)
            yield from () if content.unresolved else unreadable(error)
        values.append(spec["values"])
        hidden += spec["valuesSecrets"]
    hidden += (layer for layer in values if layer.unresolved)
    reference = ChartReference(
        _remote(chart.spec),
        release="" if is_unresolved(chart.name) else chart.name,
        namespace=namespace,
        values=tuple(layer for layer in values if isinstance(layer.value, dict)),
        parameters=tuple(_parameter(value) for _, value in chart.spec["set"].items()),
        origin=chart.spec["chart"] or chart.at,
        subject=chart.id,
        owner=chart,
        version=chart.spec["version"],
        deployed=True,
        hides_values=bool(hidden),
    )
    facts = context.load(reference)
    yield from facts
    if hidden and any(isinstance(fact, Resource) for fact in facts):
        reason = "some of its values are in a Secret, or cannot be read"
        yield Gap(chart.id, reason, at=hidden[0], namespace=namespace, hides_values=True)


def _remote(spec: Field) -> RemoteChart:
    address, _, name = spec["chart"].text.rpartition("/")
    repository = address if address.startswith("oci://") else spec["repo"].text
    is_archive = bool(spec["chartContent"]) or name.endswith(".tgz")
    obstacle = "is given as an archive" if is_archive else ""
    if not (repository or obstacle):
        obstacle = "is in a repository that it does not name"
    return RemoteChart(repository, name, spec["version"].text, obstacle)


def _parameter(value: Field) -> Field:
    """The controller keeps a string a string, unless it spells a boolean or null."""
    is_text = isinstance(value.value, str) and value.text.lower() not in ("true", "false", "null")
    return parameter(value.with_value(value.key.text), value, value, as_text=is_text)
