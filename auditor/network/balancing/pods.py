"""The nodes on which a Service has its pods."""

from collections.abc import Collection
from dataclasses import dataclass

from auditor.documents.fields import Field
from auditor.model.cluster import Cluster, grouped, per_cluster
from auditor.model.nodes import Node
from auditor.model.resources import Resource, may_share_namespace
from auditor.model.services import Service
from auditor.model.workloads import Spread, Workload
from auditor.network.coverage import is_running_pod
from auditor.network.placement import barrier
from auditor.network.selectors import selected_workloads


@dataclass(frozen=True, slots=True)
class PodPlaces:
    """`seen` names the nodes on which pods were seen to run; `workloads` count only without it."""

    seen: Collection[str]
    workloads: list[Workload]

    def on(self, node: Node) -> bool | None:
        """Whether the node has a pod; `None` if that is up to the scheduler, or not known."""
        if self.seen:
            return node.name in self.seen
        verdict: bool | None = False if self.workloads else None
        for workload in self.workloads:
            found = barrier(workload, node)
            if found is None and workload.spread is Spread.EVERY_NODE:
                return True
            if found is None or not found.certain:
                verdict = None
        return verdict


def pod_places(cluster: Cluster, service: Service) -> PodPlaces:
    workloads = selected_workloads(cluster, service)
    workloads = [workload for workload in workloads if workload.spread is not Spread.UNTIL_DONE]
    seen = {w.pod_spec["nodeName"].text for w in workloads if is_running_pod(w)}
    listed = {endpoint["nodeName"].text for endpoint in _endpoints(cluster, service)} - {""}
    return PodPlaces(listed or seen, workloads)


def _endpoints(cluster: Cluster, service: Service) -> list[Field]:
    """Those that are ready or serving."""
    endpoints: list[Field] = []
    for item in (
        *_slices(cluster).get(service.name, ()),
        *cluster.named("Endpoints", service.name),
    ):
        if may_share_namespace(item.namespace, service.namespace):
            endpoints += (entry for subset in item.root["subsets"] for entry in subset["addresses"])
            endpoints += (
                entry
                for entry in item.root["endpoints"]
                if entry["conditions"]["ready"].value is not False
                or entry["conditions"]["serving"].value is True
            )
    return endpoints


@per_cluster
def _slices(cluster: Cluster) -> dict[str, list[Resource]]:
    slices = cluster.of_kind("EndpointSlice", "discovery.k8s.io")
    return grouped(slices, lambda item: item.metadata["labels"]["kubernetes.io/service-name"].text)
