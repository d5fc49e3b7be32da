"""A HelmRelease: its chart, its values and its post-renderers."""

from collections.abc import Iterator
from dataclasses import dataclass

from auditor.api import (
    ChartReference,
    Cluster,
    Field,
    Gap,
    LoadContext,
    OverlayReference,
    Release,
    RemoteChart,
    Resource,
    Unit,
    is_unresolved,
)
from auditor_plugins.flux.sources import Sources
from auditor_plugins.flux.units import flux_unit
from auditor_plugins.flux.values import read_values


@dataclass(frozen=True, slots=True)
class _Chart:
    """`where` is `None` if the chart cannot be had, and `obstacle` then says why."""

    name: Field
    version: Field
    where: str | RemoteChart | None
    values_files: tuple[str, ...] = ()
    obstacle: str = "its chart's source is not in the input"


def release_unit(resource: Resource, cluster: Cluster, sources: Sources) -> Unit:
    spec, chart = resource.spec, _chart(resource, sources)
    values, unknown_values = read_values(resource, cluster)
    target = spec["targetNamespace"].text
    namespace = None if is_unresolved(target) else target or resource.namespace
    release = spec["releaseName"].text or "-".join(filter(None, (target, resource.name)))

    def load(context: LoadContext) -> Iterator[object]:
        facts: list[object] = [Gap(resource.id, chart.obstacle, at=chart.name, namespace=namespace)]
        if chart.where is not None:
            reference = ChartReference(
                chart.where,
                release="" if is_unresolved(release) else release,
                namespace=namespace,
                values=(*chart.values_files, *values),
                origin=chart.name,
                subject=resource.id,
            )
            facts = _post_rendered(resource, list(context.load(reference)), context)
        yield from facts
        rendered = any(isinstance(fact, Resource) for fact in facts)
        yield Release(resource, chart.name, chart.version, namespace, values, rendered)
        for at in unknown_values[:1] if rendered else ():
            reason = "some of its values are in a Secret, or not in the input"
            yield Gap(resource.id, reason, at=at, namespace=namespace)

    return flux_unit("HelmRelease", resource, load, chart, values)


def _chart(release: Resource, sources: Sources) -> _Chart:
    owner, spec, reference = release, release.spec["chart"]["spec"], release.spec["chartRef"]
    if reference:
        source = sources.find(release, reference)
        if source is None:
            return _Chart(reference["name"], reference["version"], None)
        if source.kind != "HelmChart":
            url, tag = source.spec["url"], source.spec["ref"]["semver"] or source.spec["ref"]["tag"]
            repository, _, name = url.text.rstrip("/").rpartition("/")
            return _Chart(url, tag, RemoteChart(repository, name, tag.text))
        owner, spec = source, source.spec
    chart, version, reference = spec["chart"], spec["version"], spec["sourceRef"]
    if reference["kind"].text == "HelmRepository":
        source = sources.find(owner, reference)
        remote = RemoteChart(source.spec["url"].text, chart.text, version.text) if source else None
        return _Chart(chart or release.at, version, remote)
    path = sources.local_path(owner, reference, chart.text) if chart.text else None
    files = tuple(map(sources.own.path, spec["valuesFiles"].texts))
    return _Chart(chart or release.at, version, path, files, "its chart is in another repository")


def _post_rendered(release: Resource, facts: list[object], context: LoadContext) -> list[object]:
    overlays = tuple(filter(None, (step["kustomize"] for step in release.spec["postRenderers"])))
    resources = tuple(fact for fact in facts if isinstance(fact, Resource))
    if not (overlays and resources):
        return facts
    reference = OverlayReference(resources, overlays, release.spec["postRenderers"], release.id)
    return [*(fact for fact in facts if not isinstance(fact, Resource)), *context.load(reference)]
