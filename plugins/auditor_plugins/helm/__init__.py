"""Helm charts, rendered by the real `helm`."""

from collections.abc import Iterable
from pathlib import Path

from auditor.api import ChartReference, LoadContext, Reference, Source, hookimpl
from auditor_plugins.helm.discovery import discover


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


def _is_chart(folder: Path) -> bool:
    return (folder / "Chart.yaml").is_file()
