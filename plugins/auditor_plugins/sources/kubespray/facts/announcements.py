"""Who announces load-balancer addresses, as kubespray's variables arrange it."""

from collections.abc import Iterator

from auditor.api import Field
from auditor.documents.derived import combine, merge
from auditor.model.load_balancer import (
    Advertisement,
    ArpResponder,
    Peer,
    Protocol,
    Speaker,
    UndefinedCommunity,
)
from auditor.model.nodes import BgpSession
from auditor.network.load_balancer.reading import announcing_leader, legacy_selectors, stock_daemon
from auditor_plugins.sources.kubespray import versions
from auditor_plugins.sources.kubespray.facts.reading import Reading

# As their plugins name them.
METALLB, CILIUM, KUBE_VIP = "MetalLB", "Cilium", "kube-vip"
_CONFIG = "metallb_config"
_WELL_KNOWN = ("no-export", "no-advertise", "local-as", "nopeer")
_CONTROL_PLANE = {"node-role.kubernetes.io/control-plane": ""}
_ROUTERS = {
    "calico_advertise_service_loadbalancer_ips": ("calico", "Calico"),
    "kube_router_advertise_loadbalancer_ip": ("kube-router", "kube-router"),
}


def configured_advertisements(reading: Reading, config: Field) -> Iterator[object]:
    """kubespray makes one for each `layer2` entry, and one for each peer, sent to all peers."""

    def listed(field: Field) -> tuple[Field, ...]:
        return tuple(reading.known(entry, _CONFIG) for entry in reading.known(field, _CONFIG))

    layer2 = config["layer2"]
    keys = tuple(entry.key for _, entry in layer2.items())  # Jinja loops over a mapping's keys
    for entry in listed(layer2) or keys:
        yield Advertisement(METALLB, f"`{_CONFIG}.layer2`", entry, Protocol.L2, True, (entry,))
    layer3 = reading.known(config["layer3"], _CONFIG)
    aliases = {*_WELL_KNOWN, *dict(reading.known(layer3["communities"], _CONFIG).items())}
    for name, peer in reading.known(layer3["metallb_peers"], _CONFIG).items():
        title, pools = f"peer {name}", listed(reading.known(peer, _CONFIG)["address_pool"])
        yield Peer(name, peer.key)
        if not peer["source_address"].text:
            yield BgpSession(METALLB, peer["peer_address"], not peer["node_selectors"].value)
        # The template leaves out a length over 30.
        length = peer["aggregation_length"]
        used = length if (length.integer or 32) <= 30 else None
        yield Advertisement(METALLB, title, peer.key, Protocol.BGP, True, pools, aggregation=used)
        # The template repeats the key for each community, so only the last one counts.
        for community in listed(peer["communities"])[-1:]:
            if (
                community.text not in aliases
                and ":" not in community.text
                and not community.integer
            ):
                yield UndefinedCommunity(title, community, "add it under `layer3.communities`")


def legacy_advertisement(name: Field, protocol: Field) -> Advertisement:
    kind = Protocol.BGP if protocol.text == "bgp" else Protocol.L2
    return Advertisement(METALLB, f"protocol `{protocol.text}`", protocol, kind, True, (name,))


def legacy_peers(reading: Reading) -> Iterator[Peer]:
    for peer in reading["metallb_peers"].field:
        yield Peer(peer["peer_address"].text, peer, legacy_selectors(peer["node_selectors"]))


def metallb_speaker(reading: Reading, config: Field | None) -> Iterator[Speaker]:
    """`config` adds to the variables that place the speaker."""
    enabled = reading.peek("metallb_speaker_enabled")
    if enabled.stated and not reading[enabled.name].value:
        yield Speaker(METALLB, enabled.field, None)
        return
    at = reading["metallb_enabled"].field
    selectors = [reading["metallb_speaker_nodeselector"].field]
    tolerations = reading["metallb_speaker_tolerations"].field
    stock: list[object] = []
    if config is not None:
        own = reading.known(config["speaker"], _CONFIG)
        selectors.append(reading.known(own["nodeselector"], _CONFIG))
        if added := reading.known(own["tolerations"], _CONFIG):
            stock, tolerations = [entry.value for entry in tolerations], added
    selector = merge([field for field in selectors if field] or selectors)
    placement = {"nodeSelector": selector, "tolerations": tolerations}
    yield Speaker(METALLB, at, stock_daemon("speaker", at, placement, stock))


def strict_arp_check(reading: Reading, name: str, at: Field) -> Iterator[ArpResponder]:
    """The playbook looks at `kube_proxy_mode` even where it leaves kube-proxy out."""
    yield ArpResponder(name, at, reading["kube_proxy_mode"].field)


def kube_vip(reading: Reading) -> Iterator[object]:
    enabled = reading["kube_vip_enabled"]
    if not enabled.value:
        return
    arp = reading["kube_vip_arp_enabled"]
    if arp.value and reading.inventory.release.has(versions.KUBE_VIP_ASSERTS_STRICT_ARP):
        yield from strict_arp_check(reading, KUBE_VIP, arp.field)
    elif arp.value:
        yield ArpResponder(KUBE_VIP, arp.field)
    services = reading["kube_vip_services_enabled"]
    if services.value:
        elects = bool(reading["kube_vip_enableServicesElection"].value)
        classes = ("", "kube-vip.io/kube-vip-class")
        yield from announcing_leader(KUBE_VIP, services.field, classes, bool(arp.value), elects)
        # A static pod on each control-plane node.
        at = enabled.field
        selector = combine({key: at.with_value(value) for key, value in _CONTROL_PLANE.items()}, at)
        pods = stock_daemon(KUBE_VIP, at, {"nodeSelector": selector}, [{"operator": "Exists"}])
        yield Speaker(KUBE_VIP, at, pods)


def by_network_plugin(reading: Reading) -> Iterator[object]:
    plugin = reading.peek("kube_network_plugin").field.text
    for name, (owner, title) in _ROUTERS.items():
        variable = reading.peek(name)
        if plugin == owner and variable.stated and variable.value:
            yield Advertisement(title, f"`{name}`", variable.field, Protocol.BGP)
