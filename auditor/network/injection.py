"""Whether a pod may get a proxy, with ports of its own, when it is created."""

from auditor.model.cluster import Cluster
from auditor.model.conventions import INJECTING
from auditor.model.workloads import Workload

_REFUSALS = ("false", "disabled")


def may_get_proxy(cluster: Cluster, workload: Workload) -> bool:
    namespaces = cluster.named("Namespace", workload.namespace or "")
    return any(
        any(word in key for word in INJECTING) and value.text.lower() not in _REFUSALS
        for metadata in (workload.template["metadata"], *(each.metadata for each in namespaces))
        for part in ("labels", "annotations")
        for key, value in metadata[part].items()
    )
