"""kubespray inventories: hosts become nodes, and variables become claims about settings."""

from collections.abc import Iterable

from auditor.api import Source, hookimpl
from auditor_plugins.kubespray.discovery import discover, is_inventory, take_vendored


@hookimpl
def cluster_auditor_sources() -> Iterable[Source]:
    return [
        Source("vendored kubespray", take_vendored, order=5),
        Source("kubespray inventory", discover, order=30, marks_root=is_inventory),
    ]
