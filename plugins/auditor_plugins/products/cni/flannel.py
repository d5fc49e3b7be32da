"""flannel, alone or as the overlay of Canal."""

import re
from collections.abc import Iterator

from auditor.api import Cluster, Container, Field, InputError, Strength, parse_embedded, settings
from auditor.documents.fields import is_false
from auditor.model.addressing import ENCAPSULATION, TUNNEL_PORT, USES_POD_CIDRS, Use
from auditor.model.cni import APPENDS_ACCEPTS, SKIPS_TUNNEL, UNDERLAY_MTU, PodNetwork
from auditor.model.invocation import Invocation
from auditor.model.nodes import LinkChoice
from auditor.model.proxy import REPLACES_PROXY
from auditor.model.releases import Release
from auditor.network.addressing.reading import number_in, range_facts
from auditor.sources.manifests import unparsed
from auditor_plugins.products.cni import versions
from auditor_plugins.products.cni.calico import runs_calico

_NAME = r"[a-z][\w.-]*"
_VXLAN_PORT = 8472
_STOCK_NETWORK = "10.244.0.0/16"


def claims(cluster: Cluster) -> Iterator[object]:
    in_nftables = None
    for config_map in cluster.config_maps_with("net-conf.json"):
        entry = config_map.root["data"]["net-conf.json"]
        if not entry.text:
            continue
        try:
            config = parse_embedded(entry)
        except InputError as error:
            if not entry.unresolved:
                yield unparsed(entry, error.message, error)
            continue
        yield from _network(config, config_map.source)
        # flannel reads this file only when it takes its subnets from the Nodes.
        yield USES_POD_CIDRS.claim(True, _entry(config, "Network"), "flannel")
        if _entry(config, "EnableNFTables").value is True:
            in_nftables = _entry(config, "EnableNFTables")
    for workload, container in cluster.running("flannel"):
        if _is_flanneld(container):
            invocation = cluster.invocation(workload, container)
            yield from _installed(invocation)
            yield _accepts(invocation, in_nftables)
            yield from _interfaces(_told(invocation))
            if version := container.version:
                inserts = versions.INSERTS_ACCEPTS.holds_in(version)
                yield APPENDS_ACCEPTS.claim(not inserts, container.image, "flannel")
    for release in cluster.unrendered("flannel"):
        if release.decides("ConfigMap"):
            yield from _release(release)


def _entry(holder: Field, name: str) -> Field:
    """Go matches JSON keys in any case, and the last one wins."""
    alike = [value for key, value in holder.items() if key.lower() == name.lower()]
    return alike[-1] if alike else holder[name]


def _network(config: Field, source: str) -> Iterator[object]:
    if _entry(config, "EnableIPv4").value is not False:
        yield from range_facts(Use.OVERLAY, _entry(config, "Network"), "flannel's Network", source)
    if _entry(config, "EnableIPv6").value is True:
        yield from range_facts(
            Use.OVERLAY, _entry(config, "IPv6Network"), "flannel's IPv6Network", source
        )
    backend = _entry(config, "Backend")
    kind = _entry(backend, "Type")
    yield from _backend(kind)
    if mtu := number_in(_entry(backend, "MTU")):
        yield UNDERLAY_MTU.claim(mtu, _entry(backend, "MTU"), "flannel")
    if (direct := _entry(backend, "DirectRouting")).value is True:
        yield SKIPS_TUNNEL.claim(True, direct, "flannel")
    if kind.text == "vxlan" and _entry(backend, "DirectRouting").value is not True:
        port = _entry(backend, "Port") or kind.with_value(_VXLAN_PORT)
        if number := number_in(port):
            yield TUNNEL_PORT.claim(number, port, "flannel's VXLAN")


def _backend(backend: Field) -> Iterator[object]:
    if backend.text and not backend.unresolved:
        name = "none" if backend.text == "host-gw" else backend.text.lower()
        yield ENCAPSULATION.claim(name, backend, "flannel's backend")


def _installed(invocation: Invocation) -> Iterator[object]:
    workload, container = invocation.workload, invocation.container
    name = "canal" if runs_calico(workload) else "flannel"
    yield settings.NETWORK_PLUGIN.claim(name, container.image, "its image")
    yield PodNetwork(name, container.image, workload.resource)
    if name == "flannel":
        yield REPLACES_PROXY.claim(False, container.image, name)
    # Without this, flannel leases subnets from etcd.
    switch = invocation.flag("kube-subnet-mgr", switch=True)
    switch = switch or invocation.env("FLANNELD_KUBE_SUBNET_MGR")
    if switch and not is_false(switch):
        yield USES_POD_CIDRS.claim(True, switch, "flannel")


def _release(release: Release) -> Iterator[object]:
    yield settings.NETWORK_PLUGIN.claim("flannel", release.chart, "its chart")
    yield PodNetwork("flannel", release.chart, release.owner)
    yield REPLACES_PROXY.claim(False, release.chart, "flannel")
    yield USES_POD_CIDRS.claim(True, release.chart, "flannel")
    network, strength = release.value("podCidr"), Strength.EXPLICIT
    if not network and not release.hides_values:
        network, strength = release.chart.with_value(_STOCK_NETWORK), Strength.DEFAULT
    source = release.owner.source
    yield from range_facts(Use.OVERLAY, network, "flannel's podCidr", source, strength)
    yield from range_facts(Use.OVERLAY, release.value("podCidrv6"), "flannel's podCidrv6", source)
    yield from _backend(release.value("flannel", "backend"))
    if mtu := number_in(written := release.value("flannel", "mtu")):
        yield UNDERLAY_MTU.claim(mtu, written, "flannel")
    words = (
        (word, *word.text.lstrip("-").partition("=")) for word in release.value("flannel", "args")
    )
    yield from _interfaces([(name, word.with_value(value)) for word, name, _, value in words])


def _told(invocation: Invocation) -> list[tuple[str, Field]]:
    """Each flag can also be given as a variable."""
    named = invocation.variables.items()
    flags = [(n.removeprefix("FLANNELD_").lower().replace("_", "-"), v) for n, v in named]
    return [*invocation.flags(), *(flag for flag in flags if flag[1].value != "")]


def _interfaces(flags: list[tuple[str, Field]]) -> Iterator[LinkChoice]:
    """It tries each in turn. An address or a pattern may stand for any interface."""
    chosen = [(name, value) for name, value in flags if name.startswith("iface")]
    if chosen and all(name == "iface" and re.fullmatch(_NAME, v.text) for name, v in chosen):
        patterns = tuple(f"^{re.escape(value.text)}$" for _, value in chosen)
        yield LinkChoice("flannel", patterns, chosen[0][1], "it exits")


def _is_flanneld(container: Container) -> bool:
    image = container.image_name.rpartition("/")[2]
    installs_only = container.init or "install-cni" in container.name or "cni-plugin" in image
    return "flannel" in image and not installs_only


def _accepts(invocation: Invocation, in_nftables: Field | None) -> object:
    def nothing(at: Field, by: str) -> object:
        return settings.FORWARD_ACCEPTS.claim(settings.Accepts.NOTHING, at, by)

    switch = invocation.flag("iptables-forward-rules", switch=True)
    switch = switch or invocation.env("FLANNELD_IPTABLES_FORWARD_RULES")
    container = invocation.container
    version = container.version
    if switch and is_false(switch):
        return nothing(switch, "flannel's `--iptables-forward-rules=false`")
    if not versions.ADDS_ACCEPTS.holds_in(version):
        return nothing(container.image, f"flannel {version}, which predates its accept rules,")
    if in_nftables and versions.NFTABLES_RULES.holds_in(version):
        return nothing(in_nftables, "flannel's rules in a table of their own (`EnableNFTables`)")
    return settings.FORWARD_ACCEPTS.claim(settings.Accepts.POD_RANGE, container.image, "flannel")
