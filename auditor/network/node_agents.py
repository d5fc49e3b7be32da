"""The workloads that can be a part of the nodes, such as a network plugin or a static pod."""

from auditor.model.cluster import Cluster, per_cluster
from auditor.model.proxy import REPLACES_PROXY
from auditor.model.settings import PROXY_MODE, Claim
from auditor.model.workloads import Container, Workload


@per_cluster
def node_agents(cluster: Cluster) -> list[Workload]:
    """DaemonSets and Pods."""
    if not (cluster.of_kind("DaemonSet", "apps", "extensions") or cluster.of_kind("Pod")):
        return []
    return [each for each in cluster.workloads if each.resource.kind in ("DaemonSet", "Pod")]


def agents_named(cluster: Cluster, name: str) -> list[tuple[Workload, Container]]:
    """Their containers of a name, which outlasts the mirroring of an image."""
    return [
        (workload, container)
        for workload in node_agents(cluster)
        for container in workload.containers
        if container.name == name
    ]


def proxy_removal(cluster: Cluster) -> Claim[str] | None:
    """The setting that leaves kube-proxy out, unless the input runs it all the same."""
    removal = next((claim for claim in cluster.claims(PROXY_MODE) if claim.value == "none"), None)
    return None if agents_named(cluster, "kube-proxy") else removal


def proxy_mode(cluster: Cluster) -> Claim[str] | None:
    """That of the kube-proxy that runs. `None` if it is left out, however it is configured."""
    modes = (claim for claim in cluster.claims(PROXY_MODE) if claim.value != "none")
    return None if proxy_removal(cluster) else next(modes, None)


def proxy_replacement(cluster: Cluster) -> Claim[bool] | None:
    """The setting by which the network plugin carries out Services."""
    return next((claim for claim in cluster.claims(REPLACES_PROXY) if claim.value), None)
