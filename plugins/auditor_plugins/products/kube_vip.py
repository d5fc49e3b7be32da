"""kube-vip, which announces addresses, and its cloud provider, which hands them out."""

import re
from collections.abc import Callable, Iterator
from functools import partial

from auditor.api import (
    AddressPool,
    Annotations,
    ArpResponder,
    Audience,
    Balancer,
    BalancerInstance,
    Cluster,
    Container,
    Field,
    Gap,
    Resource,
    Speaker,
    Spread,
    Workload,
    hookimpl,
)
from auditor.documents.fields import is_true
from auditor.model.nodes import BgpSession, LinkChoice
from auditor.model.releases import Release
from auditor.network.addressing.reading import entries
from auditor.network.load_balancer.reading import announcing_leader, has_all_values, stock_daemon

KUBE_VIP = "kube-vip"
_POOL_KIND = "KubeVipPool"
_DHCP = "0.0.0.0/32"
_CLASS = "kube-vip.io/kube-vip-class"
_FLAGS = {
    "vip_arp": "arp",
    "vip_interface": "interface",
    "bgp_enable": "bgp",
    "bgp_peeraddress": "peerAddress",
    "bgp_peers": "bgppeers",
    "svc_enable": "services",
    "svc_election": "servicesElection",
    "lb_class_name": "lbClassName",
    "lb_class_only": "lbClassOnly",
    "lb_class_legacy_handling": "lbClassNameLegacyHandling",
}
_OF_THE_NODE = ("vip_interface", "bgp_peeraddress", "bgp_peers")
_WITH_VALUES = ("lb_class_name", *_OF_THE_NODE)
_ANNOUNCEMENTS = ("L2Advertisement", "BGPAdvertisement")
_CHART_DEFAULTS = {"vip_arp": "true", "svc_enable": "true"}
_CHART_TOLERATIONS = [{"key": "node-role.kubernetes.io/control-plane", "operator": "Exists"}]


@hookimpl
def cluster_auditor_balancers() -> list[Balancer]:
    return [
        Balancer(
            KUBE_VIP,
            Annotations(prefixes=("kube-vip.io/",), addresses=("kube-vip.io/loadbalancerIPs",)),
            pool_kind=_POOL_KIND,
            advertisement_kinds=_ANNOUNCEMENTS,
            how_to_announce="run kube-vip with `svc_enable`",
            takes_any_address=True,
            pools_may_overlap=True,
            shares_without_key=True,
            runs_as_static_pod=True,
        )
    ]


@hookimpl
def cluster_auditor_interpret(cluster: Cluster) -> Iterator[object]:
    running, config_maps = cluster.running("kube-vip"), cluster.named("ConfigMap", "kubevip")
    releases = [release for release in cluster.unrendered() if "kube-vip" in release.chart_name]
    if not (running or config_maps or releases):
        return
    for workload, container in running:
        yield from _from_container(cluster, workload, container)
    for release in releases:
        if release.chart_name == "kube-vip":
            yield from _from_release(cluster, release)
        elif release.chart_name == "kube-vip-cloud-provider":
            yield from _pools(release.owner, release.value("cm", "data"))
    for config_map in config_maps:
        yield from _pools(config_map, config_map.root["data"])


def _from_container(cluster: Cluster, workload: Workload, container: Container) -> Iterator[object]:
    if not container.image_name.endswith(("kube-vip", "kube-vip-iptables")):
        return
    started = cluster.invocation(workload, container)
    env = started.variables

    def setting(name: str) -> Field | None:
        """A variable overrides its flag, unless it is a switch and empty."""
        is_switch = name not in _WITH_VALUES
        if name in env and not (is_switch and env[name].value == ""):
            return env[name]
        return started.flag(_FLAGS[name], switch=is_switch)

    deciding = (setting(name) for name in _FLAGS if name not in (*_OF_THE_NODE, "bgp_enable"))
    given = (value for value in deciding if value is not None)
    has_file = started.flag("config-file") or env.get("config_file")
    unseen = started.open or has_file or any(v.unresolved or v.value is None for v in given)
    # A static pod's manifest does not say on which nodes it lies.
    pods = workload if workload.spread is Spread.EVERY_NODE else None
    facts = _announcer(container.image, setting, pods)
    if not unseen:
        yield from facts
        return
    yield from (fact for fact in facts if isinstance(fact, ArpResponder))
    reason = "some of its settings are not in the input, so it is not known what it announces"
    remedy = "give them as flags, as variables or in a ConfigMap"
    yield Gap(workload.resource.id, reason, remedy, container.image, frozenset(_ANNOUNCEMENTS))


def _from_release(cluster: Cluster, release: Release) -> Iterator[object]:
    from_elsewhere = release.value("envFrom").value or release.value("envValueFrom").value
    if has_all_values(cluster, release) and not from_elsewhere:
        yield from _announcer(release.chart, partial(_chart_env, release), _chart_pods(release))


def _announcer(
    at: Field, env: Callable[[str], Field | None], pods: Workload | None
) -> Iterator[object]:
    def switch(name: str) -> Field | None:
        return env(name) if is_true(env(name)) else None

    if arp := switch("vip_arp"):
        yield ArpResponder(KUBE_VIP, arp)
    if (link := env("vip_interface")) and link.text and not link.unresolved:
        patterns = (f"^{re.escape(link.text)}$",)
        yield LinkChoice(KUBE_VIP, patterns, link, "it exits", every_node=False)
    if switch("bgp_enable"):
        # Each is `address:AS:password:multihop`.
        listed = filter(None, (env("bgp_peeraddress"), env("bgp_peers")))
        for peer in (peer for written in listed for peer in entries(written)):
            yield BgpSession(KUBE_VIP, peer.with_value(peer.text.partition(":")[0]), False)
    if services := switch("svc_enable"):
        named = env("lb_class_name")
        legacy = "lb_class_legacy_handling"
        only_own = switch("lb_class_only") if switch(legacy) or not env(legacy) else True
        classes = [named.text if named else _CLASS, *([] if only_own else [""])]
        yield from announcing_leader(
            KUBE_VIP, services, classes, bool(arp), bool(switch("svc_election"))
        )
        if pods:
            yield Speaker(KUBE_VIP, at, pods)


def _chart_env(release: Release, name: str) -> Field:
    return release.value("env", name) or release.chart.with_value(_CHART_DEFAULTS.get(name))


def _chart_pods(release: Release) -> Workload:
    placement = {key: release.value(key) for key in ("nodeSelector", "affinity", "tolerations")}
    stock = [] if placement["tolerations"] else _CHART_TOLERATIONS  # a list replaces the default
    return stock_daemon("kube-vip", release.chart, placement, stock)


def _pools(owner: Resource, data: Field) -> Iterator[object]:
    """A Service gets `cidr-NAMESPACE`, else `cidr-global`, and only then the same for `range-`."""
    for key, value in data.items():
        prefix, _, namespace = key.partition("-")
        if prefix not in ("cidr", "range") or not namespace:
            continue
        yield BalancerInstance(KUBE_VIP, value.key)
        if value.text == _DHCP:
            kinds = frozenset({_POOL_KIND})
            yield Gap(owner.id, "its addresses come from DHCP", kinds=kinds, listed=False)
            continue
        is_global = namespace == "global"
        yield AddressPool(
            KUBE_VIP,
            key,
            value.key,
            value if value.unresolved else value.with_value(value.text.split(",")),
            owner.source,
            audience=None if is_global else Audience((value.key.with_value(namespace),)),
            rank=2 * (prefix == "range") + is_global,
            # The value decides how it is read, whatever the key promises.
            notations=("CIDR" if "/" in value.text else "range",),
            allows_spaces=False,
        )
