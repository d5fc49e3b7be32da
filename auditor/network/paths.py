"""The whole path of a connection, put together from each topic's hops."""

from auditor.documents.fields import Field
from auditor.documents.source import SourceFile
from auditor.model.cluster import Cluster
from auditor.model.resources import Resource
from auditor.model.workloads import Spread, Workload
from auditor.network.addressing.hops import hops as configured_hops
from auditor.network.hops import Hop, Journey
from auditor.network.services.hops import hops as service_hops


class AnyPod(Workload):
    """Stands for a client in the cluster of which nothing more is known."""

    def __init__(self, namespace: str | None) -> None:
        root = Field.at(SourceFile("", "").start(), "pod", {})
        super().__init__(Resource(root, "v1", "Pod", "", namespace, ""), root, Spread.ONE_POD)

    def __str__(self) -> str:
        return "a pod in the cluster"


def path_of(cluster: Cluster, journey: Journey) -> list[Hop]:
    """In the order in which a packet meets them."""
    hops = [*service_hops(cluster, journey)]
    if journey.service.type != "ExternalName":
        hops += configured_hops(cluster, journey)
    return sorted(hops, key=lambda hop: hop.stage)
