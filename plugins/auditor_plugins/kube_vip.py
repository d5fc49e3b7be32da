"""kube-vip, which announces addresses, and its cloud provider, which hands them out."""

from collections.abc import Callable, Iterator
from functools import partial

from auditor.api import Cluster, Field, Gap, Resource, Spread, Workload, hookimpl
from auditor.model.addresses import AddressPool, Audience, Balancer
from auditor.model.balancing import ArpResponder, Speaker
from auditor.model.releases import Release
from auditor.network.balancing.reading import (
    has_all_values,
    kube_vip_services,
    restated,
    stock_daemon,
)
from auditor.network.balancing.vendors import KUBE_VIP, VENDORS

_CLASS = "kube-vip.io/kube-vip-class"
_CHART_DEFAULTS = {"vip_arp": "true", "svc_enable": "true"}
_CHART_TOLERATIONS = [{"key": "node-role.kubernetes.io/control-plane", "operator": "Exists"}]
_DHCP = "0.0.0.0/32"


@hookimpl
def cluster_auditor_interpret(cluster: Cluster) -> Iterator[object]:
    for workload in cluster.workloads:
        for container in workload.containers:
            if "kube-vip" not in container.image.text:
                continue
            if container.image_name.endswith(("kube-vip", "kube-vip-iptables")):
                # A static pod's manifest does not say on which nodes it lies.
                pods = workload if workload.spread is Spread.EVERY_NODE else None
                yield from _announcer(container.image, container.env, pods)
    for release in cluster.facts(Release):
        if release.rendered:
            continue
        if release.chart_name == "kube-vip" and has_all_values(cluster, release):
            yield from _announcer(release.chart, partial(_chart_env, release), _chart_pods(release))
        elif release.chart_name == "kube-vip-cloud-provider":
            yield from _pools(release.owner, release.value("cm", "data"))
    for config_map in cluster.named("ConfigMap", "kubevip"):
        yield from _pools(config_map, config_map.root["data"])


def _announcer(
    at: Field, env: Callable[[str], Field | None], pods: Workload | None
) -> Iterator[object]:
    def switch(name: str) -> Field | None:
        value = env(name)
        return value if value is not None and value.text.lower() == "true" else None

    if arp := switch("vip_arp"):
        yield ArpResponder(KUBE_VIP, arp)
    if services := switch("svc_enable"):
        named = env("lb_class_name")
        classes = [named.text if named else _CLASS, *([] if switch("lb_class_only") else [""])]
        yield from kube_vip_services(services, classes, bool(arp), bool(switch("svc_election")))
        if pods:
            yield Speaker(KUBE_VIP, at, pods)


def _chart_env(release: Release, name: str) -> Field:
    return release.value("env", name) or restated(release.chart, _CHART_DEFAULTS.get(name))


def _chart_pods(release: Release) -> Workload:
    placement = {key: release.value(key) for key in ("nodeSelector", "affinity", "tolerations")}
    return stock_daemon("kube-vip", release.chart, placement, _CHART_TOLERATIONS)


def _pools(owner: Resource, data: Field) -> Iterator[object]:
    """A Service gets `cidr-NAMESPACE`, else `cidr-global`, and only then the same for `range-`."""
    for key, value in data.items():
        notation, _, namespace = key.partition("-")
        if notation not in ("cidr", "range") or not namespace:
            continue
        yield Balancer(KUBE_VIP, value.key)
        if value.text == _DHCP:
            kinds = frozenset({VENDORS[KUBE_VIP].pool_kind})
            yield Gap(owner.id, "its addresses come from DHCP", kinds=kinds, listed=False)
            continue
        is_global = namespace == "global"
        yield AddressPool(
            KUBE_VIP,
            key,
            value.key,
            value if value.unresolved else restated(value, value.text.split(",")),
            owner.source,
            audience=None if is_global else Audience((restated(value.key, namespace),)),
            rank=2 * (notation == "range") + is_global,
            notations=("CIDR" if notation == "cidr" else "range",),
        )
