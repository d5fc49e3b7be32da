"""Reads MetalLB's configuration: custom resources from 0.13, and the legacy form before."""

import re
from collections.abc import Iterator
from ipaddress import summarize_address_range

from msgspec import Struct

from auditor.api import (
    AddressPool,
    Advertisement,
    Audience,
    Breaks,
    Cluster,
    Field,
    Gap,
    InputError,
    Peer,
    Protocol,
    Resource,
    parse_embedded,
)
from auditor.model.addresses import Network, parse_address, parse_network
from auditor.model.labels import labels_in
from auditor.model.nodes import BgpSession, LinkChoice
from auditor.network.load_balancer.advertisements import of_request
from auditor.network.load_balancer.matching import selects
from auditor.network.load_balancer.reading import legacy_selectors
from auditor.network.load_balancer.requests import AddressRequest, possible_pools, requests_to
from auditor.network.load_balancer.wording import no_announcement
from auditor.sources.manifests import unparsed
from auditor_plugins.products.metallb.balancer import METALLB
from auditor_plugins.products.metallb.installation import (
    known_version,
    legacy_config_maps,
    pool_resources,
    releases,
    resources,
)
from auditor_plugins.products.metallb.versions import CUSTOM_RESOURCES

_PROTOCOLS = {"L2Advertisement": Protocol.L2, "BGPAdvertisement": Protocol.BGP}
CONFIG_KINDS = ("IPAddressPool", *_PROTOCOLS, "BGPPeer", "BFDProfile", "Community")


def configuration(cluster: Cluster) -> Iterator[object]:
    for pool in pool_resources(cluster):
        yield _pool(pool)
        if pool.kind == "AddressPool":
            protocol = Protocol.BGP if pool.spec["protocol"].text == "bgp" else Protocol.L2
            yield Advertisement(METALLB, str(pool), pool.at, protocol, True, (pool.at,))
    yield from map(_advertisement, resources(cluster, *_PROTOCOLS))
    for peer in resources(cluster, "BGPPeer"):
        yield Peer(peer.name, peer.at, entries(peer.spec["nodeSelectors"]))
    yield from _on_nodes(cluster)
    for release in releases(cluster):
        written = repr([layer.value for layer in release.values]).lower()
        kinds = frozenset(kind for kind in CONFIG_KINDS if kind.lower() in written)
        if kinds and not release.rendered:
            reason = "its values may make MetalLB's configuration"
            yield Gap(release.owner.id, reason, at=release.chart, kinds=kinds, listed=False)


def entries(field: Field) -> tuple[Field, ...]:
    """The items of a list. A variable that stands for the whole list counts as one."""
    return (field,) if field.unresolved else tuple(field)


def _pool(pool: Resource) -> AddressPool:
    spec, whom = pool.spec, pool.spec["serviceAllocation"]
    parts = (entries(whom[key]) for key in ("namespaces", "namespaceSelectors", "serviceSelectors"))
    return AddressPool(
        METALLB,
        pool.name,
        pool.at,
        spec["addresses"],
        pool.source,
        auto_assign=spec["autoAssign"].value is not False,
        avoid_buggy_ips=spec["avoidBuggyIPs"].value is True,
        audience=Audience(*parts) if whom else None,
        labels=pool.metadata["labels"],
    )


def _advertisement(resource: Resource) -> Advertisement:
    spec = resource.spec
    return Advertisement(
        METALLB,
        f"{resource.kind} {resource.name}",
        resource.at,
        _PROTOCOLS[resource.kind],
        by_pool=True,
        pools=entries(spec["ipAddressPools"]),
        pool_selectors=entries(spec["ipAddressPoolSelectors"]),
        node_selectors=entries(spec["nodeSelectors"]),
        service_selectors=entries(spec["serviceSelectors"]),
        peers=entries(spec["peers"]),
    )


def covered_pools(advertisement: Resource, pools: list[Resource]) -> list[Resource]:
    names = advertisement.spec["ipAddressPools"]
    selectors = list(advertisement.spec["ipAddressPoolSelectors"])
    return [
        pool
        for pool in pools
        if pool.name in names.texts
        or (
            (selectors or not names.value)
            and selects(selectors, labels_in(pool.metadata["labels"]))
        )
    ]


def widest_network(entry: Field) -> Network | None:
    """The largest CIDR in an entry of a pool."""
    first, last = (parse_address(part) for part in entry.text.partition("-")[::2])
    if first and last and first.version == last.version and int(first) <= int(last):
        networks: list[Network] = [*summarize_address_range(first, last)]
        return min(networks, key=lambda network: network.prefixlen)
    return parse_network(entry.text)


class LegacyConfig(Struct, frozen=True, eq=False):
    """One that is in use, parsed."""

    owner: Resource
    root: Field


def written_configs(cluster: Cluster) -> list[tuple[Resource, Field]]:
    """Each with its owner; as text or as a mapping."""
    inline = [(r.owner, r.value("configInline")) for r in releases(cluster) if not r.rendered]
    mapped = [(item, item.root["data"]["config"]) for item in legacy_config_maps(cluster)]
    return [*mapped, *((owner, config) for owner, config in inline if config.value)]


def uses_legacy_form(cluster: Cluster) -> bool:
    version = known_version(cluster)
    return not CUSTOM_RESOURCES.holds_in(version.value) if version else not pool_resources(cluster)


def legacy_configuration(cluster: Cluster) -> Iterator[object]:
    for owner, written in written_configs(cluster):
        if uses_legacy_form(cluster):
            yield from _read(owner, written)
        elif not pool_resources(cluster):
            yield _pools_unknown(owner, "MetalLB no longer reads this configuration")


def _read(owner: Resource, written: Field) -> Iterator[object]:
    try:
        config = parse_embedded(written) if isinstance(written.value, str) else written
    except InputError as error:
        message = f"MetalLB will ignore its whole configuration: {error.message}"
        yield unparsed(written, message, error)
        yield _pools_unknown(owner, "MetalLB's configuration does not parse")
        return
    yield LegacyConfig(owner, config)
    if not isinstance(config["address-pools"].value, list):
        yield _pools_unknown(owner, "MetalLB's configuration has no list of pools")
    for pool in config["address-pools"]:
        name = pool["name"]
        yield AddressPool(
            METALLB,
            name.text,
            name,
            pool["addresses"],
            owner.source,
            auto_assign=pool["auto-assign"].value is not False,
            avoid_buggy_ips=pool["avoid-buggy-ips"].value is True,
        )
        protocol = Protocol.BGP if pool["protocol"].text == "bgp" else Protocol.L2
        title = f"`protocol: {pool['protocol'].text}`"
        yield Advertisement(METALLB, title, pool["protocol"], protocol, True, (name,))
    for peer in config["peers"]:
        yield Peer(peer["peer-address"].text, peer, legacy_selectors(peer["node-selectors"]))
        if not peer["source-address"].text:
            yield BgpSession(METALLB, peer["peer-address"], not peer["node-selectors"].value)


def _on_nodes(cluster: Cluster) -> Iterator[object]:
    for spec in (peer.spec for peer in resources(cluster, "BGPPeer")):
        if not (spec["sourceAddress"].text or spec["vrf"].text):
            yield BgpSession(METALLB, spec["peerAddress"], not spec["nodeSelectors"].value)
    for names in (each.spec["interfaces"] for each in resources(cluster, "L2Advertisement")):
        if names.texts and not any(name.unresolved for name in names):
            patterns = tuple(f"^{re.escape(name)}$" for name in names.texts)
            yield LinkChoice(METALLB, patterns, names, "it answers for no address", False)


def _pools_unknown(owner: Resource, reason: str) -> Gap:
    return Gap(owner.id, reason, kinds=frozenset({"IPAddressPool"}), listed=False)


def harmed_by(cluster: Cluster, item: Resource | None = None) -> list[Breaks]:
    """The Services that go unannounced without this object; with none, all of MetalLB's."""
    requests = requests_to(cluster, METALLB)
    if item is None:
        return no_announcement(*requests)
    names = [item.name] if item.kind.endswith("Pool") else item.spec["ipAddressPools"].texts
    is_for_bgp = item.kind.startswith(("BGP", "BFD", "Community"))

    def needs_it(request: AddressRequest) -> bool:
        if names and all(pool.name not in names for pool in possible_pools(cluster, request)):
            return False
        return not is_for_bgp or any(
            a.protocol is Protocol.BGP for a in of_request(cluster, request)
        )

    return no_announcement(*filter(needs_it, requests))
