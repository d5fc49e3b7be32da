"""Cilium as a load balancer."""

from collections.abc import Iterator

from auditor.api import Balancer, Cluster

_BLIND = "Cilium's L2 announcements pick a node whether or not it has a pod"


def balancers(cluster: Cluster) -> Iterator[Balancer]:
    pools = cluster.of_kind("CiliumLoadBalancerIPPool", "cilium.io")
    # Only a policy without a selector is known to announce every Service.
    announcing = [
        policy
        for policy in cluster.of_kind("CiliumL2AnnouncementPolicy", "cilium.io")
        if policy.spec["loadBalancerIPs"].value is True and not policy.spec["serviceSelector"].value
    ]
    if announcing:
        yield Balancer("Cilium", announcing[0].at, _BLIND)
    elif pools:
        yield Balancer("Cilium", pools[0].at)
