"""Calico, from its manifests or its operator's objects."""

from collections.abc import Iterator

from auditor.api import Cluster, Field, Workload, parse_network, settings


def runs_calico(workload: Workload) -> bool:
    return any(container.name == "calico-node" for container in workload.containers)


def claims(cluster: Cluster) -> Iterator[object]:
    for workload in filter(runs_calico, cluster.workloads):
        node = next(c for c in workload.containers if c.name == "calico-node")
        is_canal = any("flannel" in container.image.text for container in workload.containers)
        yield from _installed(node.image, "canal" if is_canal else "calico")
        pools = (node.env(f"CALICO_IPV{family}POOL_CIDR") for family in (4, 6))
        yield from _pod_ranges([pool for pool in pools if pool], "CALICO_IPV4POOL_CIDR")
    for installation in cluster.of_kind("Installation", "operator.tigera.io"):
        yield from _installed(installation.at, "calico")
        cidrs = [pool["cidr"] for pool in installation.spec["calicoNetwork"]["ipPools"]]
        yield from _pod_ranges(cidrs, "Calico's ipPools")
    pool_objects = cluster.of_kind("IPPool", "projectcalico.org", "crd.projectcalico.org")
    in_use = [pool.spec["cidr"] for pool in pool_objects if pool.spec["disabled"].value is not True]
    yield from _pod_ranges(in_use, "Calico's IPPool")


def _installed(at: Field, name: str) -> Iterator[object]:
    yield settings.NETWORK_PLUGIN.claim(name, at, "its manifest")
    yield settings.FORWARD_ACCEPTS.claim(settings.Accepts.POD_INTERFACES, at, "Calico")


def _pod_ranges(cidrs: list[Field], by: str) -> Iterator[object]:
    if ranges := tuple(filter(None, (parse_network(cidr.text) for cidr in cidrs))):
        yield settings.POD_RANGES.claim(ranges, cidrs[0], by)
