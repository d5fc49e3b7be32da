"""Cilium as the network plugin."""

from collections.abc import Iterator

from auditor.api import Cluster, Field, Resource, Strength, settings
from auditor.model.addressing import USES_POD_CIDRS, Use
from auditor.model.cni import HOST_PORTS, PluginConflict, PodNetwork
from auditor.model.proxy import API_SERVER_HOST, KNOWS_API_SERVER, REPLACES_PROXY
from auditor.network.addressing.reading import range_facts
from auditor.network.node_agents import agents_named
from auditor_plugins.products.cni.cilium_options import Options, options_in
from auditor_plugins.products.cni.cilium_routing import routing_facts
from auditor_plugins.products.cni.versions import REPLACEMENT_IS_BOOLEAN

# For each family: whether it is on, the pool and the mask size, by default.
_STOCK_POOLS = {4: ("true", "10.0.0.0/8", "24"), 6: ("false", "fd00::/104", "120")}
_AGENT = "cilium-agent"
_NOT_CHAINED = ("", "none", "portmap")
_RETIRED = ("strict", "probe", "partial", "disabled")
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
            yield from routing_facts(options)
        yield from _retired(options)
    if all_options:
        from auditor_plugins.products.cni.cilium_features import feature_facts

        yield from feature_facts(cluster, all_options, chained)


def _signs(cluster: Cluster) -> Iterator[tuple[Resource, Field]]:
    for workload, agent in agents_named(cluster, _AGENT):
        yield workload.resource, agent.image
    yield from ((release.owner, release.chart) for release in cluster.releases("cilium"))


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


def _retired(options: Options) -> Iterator[PluginConflict]:
    switch = options["kube-proxy-replacement"]
    if options.release and options.chart_has(REPLACEMENT_IS_BOOLEAN) and switch.text in _RETIRED:
        first = REPLACEMENT_IS_BOOLEAN.first
        cause = f"from {first} on, kubeProxyReplacement cannot be `{switch.text}`"
        remedy = f"write `{str(switch.text in _REPLACING).lower()}`"
        yield PluginConflict("Cilium", cause, remedy, switch, options.release.version)


def _services(cluster: Cluster, options: Options) -> Iterator[object]:
    if options.release and (host := options.release.value("k8sServiceHost")).text:
        yield API_SERVER_HOST.claim(host.text, host, "Cilium")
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
    reads_file = options.release and options.release.value("cni", "readCniConf").text
    if replaces or chained or reads_file or any(map(options.is_on, others)):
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
    agents = (cluster.invocation(*agent) for agent in agents_named(cluster, _AGENT))
    told = [agent.env("KUBERNETES_SERVICE_HOST") is not None or agent.open for agent in agents]
    return any(told) if told else None
