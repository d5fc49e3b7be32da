"""Cilium, as the network plugin and as a load balancer."""

from collections.abc import Iterator

from auditor.api import Balancer, Cluster, Release, settings

_BLIND = "Cilium's L2 announcements pick a node whether or not it has a pod"


def claims(cluster: Cluster) -> Iterator[object]:
    containers = (container for workload in cluster.workloads for container in workload.containers)
    signs = [container.image for container in containers if container.name == "cilium-agent"]
    signs += [release.chart for release in cluster.facts(Release) if release.chart_name == "cilium"]
    for at in signs[:1]:
        yield settings.NETWORK_PLUGIN.claim("cilium", at, "its manifest")
        yield settings.FORWARD_ACCEPTS.claim(settings.Accepts.POD_RANGE, at, "Cilium")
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
