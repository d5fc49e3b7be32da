"""Pods and Services that controllers make, which no built-in workload shows."""

from collections.abc import Iterable, Iterator

from auditor.api import Cluster, Operator, hookimpl
from auditor_plugins.operators.custom_resources import custom_resources
from auditor_plugins.operators.platform import platform_gaps
from auditor_plugins.operators.rbac import pod_writers
from auditor_plugins.operators.table import OPERATORS


@hookimpl
def cluster_auditor_operators() -> Iterable[Operator]:
    return OPERATORS


@hookimpl
def cluster_auditor_interpret(cluster: Cluster) -> Iterator[object]:
    yield from custom_resources(cluster)
    yield from pod_writers(cluster)
    yield from platform_gaps(cluster)
