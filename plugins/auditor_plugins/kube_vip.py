"""kube-vip as a load balancer for Services."""

from collections.abc import Iterator

from auditor.api import Balancer, Cluster, Container, hookimpl

_BLIND = "kube-vip's one leader answers for the address whether or not it has a pod"


@hookimpl
def cluster_auditor_interpret(cluster: Cluster) -> Iterator[Balancer]:
    for workload in cluster.workloads:
        for container in workload.containers:
            if container.image_name.endswith(("kube-vip", "kube-vip-iptables")):
                yield from _balancer(container)


def _balancer(container: Container) -> Iterator[Balancer]:
    def is_on(name: str) -> bool:
        value = container.env(name)
        return value is not None and value.text.lower() == "true"

    if is_on("svc_enable"):
        one_leader = is_on("vip_arp") and not is_on("svc_election")
        yield Balancer("kube-vip", container.image, _BLIND if one_leader else "")
