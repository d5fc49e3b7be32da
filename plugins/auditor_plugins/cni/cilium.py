"""Cilium as the network plugin."""

from collections.abc import Iterator

from auditor.api import Cluster, Field, Release, Resource, Strength, settings
from auditor.network.addressing import (
    ENCAPSULATION,
    TUNNEL_PORT,
    USES_POD_CIDRS,
    Use,
    number_in,
    range_facts,
)
from auditor.network.cni import HOST_PORTS, PluginConflict, PodNetwork
from auditor.network.proxy import KNOWS_API_SERVER, REPLACES_PROXY
from auditor_plugins.cni.cilium_options import Options, options_in

# For each family: whether it is on, the pool and the mask size, by default.
_STOCK_POOLS = {4: ("true", "10.0.0.0/8", "24"), 6: ("false", "fd00::/104", "120")}
_TUNNEL_PORTS = {"vxlan": 8472, "geneve": 6081}
_NOT_CHAINED = ("", "none", "portmap")
_REPLACING = ("true", "strict", "probe")


def claims(cluster: Cluster) -> Iterator[object]:
    all_options = list(options_in(cluster))
    chained = any(found["cni-chaining-mode"].text not in _NOT_CHAINED for found in all_options)
    for owner, at in list(_signs(cluster))[:1]:
        yield settings.NETWORK_PLUGIN.claim("cilium", at, "its manifest")
        yield settings.FORWARD_ACCEPTS.claim(settings.Accepts.POD_RANGE, at, "Cilium")
        # With a configuration of the user's own, it may be chained or only partly in use.
        if not chained and not any(found.is_on("custom-cni-conf") for found in all_options):
            yield PodNetwork("cilium", at, owner)
    for options in all_options:
        yield from _services(cluster, options)
        if not chained:
            yield from _pools(options)
            yield from _routing(options)


def _signs(cluster: Cluster) -> Iterator[tuple[Resource, Field]]:
    for workload in cluster.workloads:
        agents = (found for found in workload.containers if found.name == "cilium-agent")
        yield from ((workload.resource, agent.image) for agent in agents)
    releases = cluster.facts(Release)
    yield from ((found.owner, found.chart) for found in releases if found.chart_name == "cilium")


def _pools(options: Options) -> Iterator[object]:
    mode = options.get("ipam", "cluster-pool")
    if mode:
        yield USES_POD_CIDRS.claim(mode.text == "kubernetes", mode, "Cilium")
    if mode.text != "cluster-pool" and (mode or options["ipam"]):
        return
    for family, (enabled, stock, size) in _STOCK_POOLS.items():
        key = f"cluster-pool-ipv{family}-cidr"
        if (options[f"enable-ipv{family}"].text or enabled) != "true":
            continue
        written = options[key]
        if not written and options.release:
            written = options.release.value("ipam", "operator", f"clusterPoolIPv{family}PodCIDR")
        yield from range_facts(
            Use.NODE_POOL,
            written or options.get(key, stock),
            f"Cilium's {options.name(key)}",
            options.owner.source,
            Strength.EXPLICIT if written else Strength.DEFAULT,
            block=options.get(f"cluster-pool-ipv{family}-mask-size", size),
        )


def _routing(options: Options) -> Iterator[object]:
    # Before 1.14, `tunnel` held both the mode and the protocol.
    old = options["tunnel"]
    mode = old if old.text else options.get("routing-mode", "tunnel")
    if mode.text in ("native", "disabled"):
        yield ENCAPSULATION.claim("none", mode, "Cilium's routing mode")
        yield from _native_routing(options, mode)
        return
    if not mode or mode.unresolved:
        return
    if protocol := (old if old.text else options.get("tunnel-protocol", "vxlan")):
        stated = old.text or options["tunnel-protocol"].text
        strength = Strength.EXPLICIT if stated else Strength.DEFAULT
        yield ENCAPSULATION.claim(protocol.text, protocol, "Cilium's tunnel", strength)
        if port := number_in(options["tunnel-port"]) or _TUNNEL_PORTS.get(protocol.text):
            yield TUNNEL_PORT.claim(port, protocol, "Cilium's tunnel", strength)
    key = "auto-direct-node-routes"
    if options[key].text == "true":
        cause = f"the agent refuses `{options.name(key)}` together with a tunnel"
        remedy = f"set `{options.name('routing-mode')}: native`, or drop this"
        yield PluginConflict("Cilium", cause, remedy, options[key], mode)


def _native_routing(options: Options, mode: Field) -> Iterator[PluginConflict]:
    key = "ipv4-native-routing-cidr"
    masquerades = all(
        options.get(switch, "true").text == "true"
        for switch in ("enable-ipv4", "enable-ipv4-masquerade")
    )
    own_ipam = options.get("ipam", "cluster-pool").text in ("cluster-pool", "kubernetes")
    told = options[key].text or options["native-routing-cidr"].text
    if (
        options.whole
        and masquerades
        and own_ipam
        and not (told or options.is_on("enable-ip-masq-agent"))
    ):
        cause = f"the agent refuses native routing with masquerading but no `{options.name(key)}`"
        yield PluginConflict("Cilium", cause, "set it to a range that holds the pod range", mode)


def _services(cluster: Cluster, options: Options) -> Iterator[object]:
    key = "kube-proxy-replacement"
    switch = options.get(key, "false")
    if not switch:
        return
    replaces = switch.text.lower() in _REPLACING
    state = f"`{options.name(key)}: {switch.text}`"
    # Its parts can also be switched on one by one.
    if replaces or not (switch.text == "partial" or options.is_on("enable-node-port")):
        yield REPLACES_PROXY.claim(replaces, switch, f"Cilium with {state}")
    if replaces and (known := _knows_api_server(cluster, options)) is not None:
        yield KNOWS_API_SERVER.claim(known, switch, "Cilium")
    others = ("enable-host-port", "custom-cni-conf", "read-cni-conf")
    chained = options["cni-chaining-mode"].text not in ("", "none")
    if replaces or chained or any(map(options.is_on, others)):
        yield HOST_PORTS.claim(True, switch, "Cilium")
    else:
        why = f"Cilium has {state} and is not chained to `portmap`"
        yield HOST_PORTS.claim(False, switch, why)


def _knows_api_server(cluster: Cluster, options: Options) -> bool | None:
    """`None` if the input does not show it."""
    if options["k8s-api-server-urls"].value:
        return True
    if release := options.release:
        keys = ("k8sServiceHost", "k8sServiceHostRef", "kubeConfigPath", "extraEnv", "extraArgs")
        return any(release.value(key).value for key in keys) or (False if options.whole else None)
    data = options.owner.root["data"]
    if data["k8s-api-server"].text or data["k8s-kubeconfig-path"].text:
        return True
    containers = (container for workload in cluster.workloads for container in workload.containers)
    told = [
        agent.env("KUBERNETES_SERVICE_HOST") is not None or bool(agent.root["envFrom"])
        for agent in containers
        if agent.name == "cilium-agent"
    ]
    return any(told) if told else None
