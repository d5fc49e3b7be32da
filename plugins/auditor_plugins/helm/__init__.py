"""Helm charts, rendered by the real `helm`."""

from collections.abc import Iterable
from pathlib import Path

from auditor.api import ChartReference, Cluster, LoadContext, Reference, Source, Unit, hookimpl
from auditor_plugins.helm.discovery import discover
from auditor_plugins.helm.k3s import helm_chart_units


@hookimpl
def cluster_auditor_sources() -> Iterable[Source]:
    return [Source("helm", discover, order=10, marks_root=_is_chart)]


@hookimpl
def cluster_auditor_load(reference: Reference, context: LoadContext) -> Iterable[object] | None:
    if not isinstance(reference, ChartReference):
        return None
    # Imported here so that an audit without charts does not pay for it.
    from auditor_plugins.helm.loading import load_release

    return load_release(reference, context)


@hookimpl
def cluster_auditor_follow(cluster: Cluster) -> Iterable[Unit]:
    return helm_chart_units(cluster)


def _is_chart(folder: Path) -> bool:
    return (folder / "Chart.yaml").is_file()
