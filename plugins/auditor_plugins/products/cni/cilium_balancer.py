"""Cilium as a load balancer: its pools, its L2 announcements and its BGP advertisements."""

from collections.abc import Iterator, Sequence

from auditor.api import (
    AddressPool,
    Advertisement,
    Annotations,
    Audience,
    Balancer,
    BalancerInstance,
    Cluster,
    Field,
    Flaw,
    Protocol,
    Resource,
    Strength,
)
from auditor.model.endpoints import EndpointList, Placeholder, endpoint_objects
from auditor.model.labels import labels_in
from auditor.model.load_balancer import CILIUM_BGP, CILIUM_L2
from auditor.model.nodes import BgpSession, LinkChoice
from auditor.network.load_balancer.matching import selects
from auditor.network.load_balancer.reading import block_entries, has_all_values
from auditor_plugins.products.cni.cilium_options import options_in

CILIUM = "Cilium"
L2_CLASS, BGP_CLASS = "io.cilium/l2-announcer", "io.cilium/bgp-control-plane"
_GROUP = "cilium.io"
# Its Ingress and Gateway Services get this endpoint, since the agent ignores a Service with none.
_PLACEHOLDER = "192.192.192.192"
_BLIND = "Cilium's L2 announcements pick a node whether or not it has a pod"
_FEATURES = {CILIUM_L2: "enable-l2-announcements", CILIUM_BGP: "enable-bgp-control-plane"}


BALANCER = Balancer(
    CILIUM,
    Annotations(
        prefixes=("lbipam.cilium.io/", "io.cilium/lb-ipam-"),
        addresses=("lbipam.cilium.io/ips", "io.cilium/lb-ipam-ips"),
        sharing_key=("lbipam.cilium.io/sharing-key", "io.cilium/lb-ipam-sharing-key"),
        sharing_namespaces=(
            "lbipam.cilium.io/sharing-cross-namespace",
            "io.cilium/lb-ipam-sharing-cross-namespace",
        ),
        sharing_different_pods=("lbipam.cilium.io/sharing-permit-different-pods",),
    ),
    pool_kind="CiliumLoadBalancerIPPool",
    advertisement_kinds=("CiliumL2AnnouncementPolicy", "CiliumBGPAdvertisement"),
    how_to_announce="add a CiliumL2AnnouncementPolicy or a CiliumBGPAdvertisement",
    skips_invalid_addresses=True,
    grants_field_and_annotation=True,
    local_sharing_needs_selector=True,
)


def facts(cluster: Cluster) -> Iterator[object]:
    pools = cluster.of_kind("CiliumLoadBalancerIPPool", _GROUP)
    announcing = list(_advertisements(cluster))
    yield from map(_pool, pools)
    yield from announcing
    yield from _installation(cluster, pools, announcing)
    for found in map(EndpointList, endpoint_objects(cluster)):
        if [endpoint.address.text for endpoint in found.endpoints] == [_PLACEHOLDER]:
            yield Placeholder(found.resource, "Cilium's proxy")
    yield from _sessions(cluster)
    for policy in cluster.of_kind("CiliumL2AnnouncementPolicy", _GROUP):
        names = policy.spec["interfaces"]
        if names.texts and not any(name.unresolved for name in names):
            outcome = "it answers for no address"
            yield LinkChoice(CILIUM, tuple(names.texts), names, outcome, every_node=False)


def _sessions(cluster: Cluster) -> Iterator[BgpSession]:
    """Cilium is taken to announce its pods' range, as it can."""
    for kind, routers, peers in (
        ("CiliumBGPClusterConfig", "bgpInstances", "peers"),
        ("CiliumBGPPeeringPolicy", "virtualRouters", "neighbors"),
    ):
        for config in cluster.of_kind(kind, _GROUP):
            everywhere = not config.spec["nodeSelector"].value
            for peer in (peer for router in config.spec[routers] for peer in router[peers]):
                yield BgpSession(CILIUM, peer["peerAddress"], everywhere, True, CILIUM_BGP)


def _pool(pool: Resource) -> AddressPool:
    spec, selector = pool.spec, pool.spec["serviceSelector"]
    return AddressPool(
        CILIUM,
        pool.name,
        pool.at,
        block_entries(spec["blocks"] or spec["cidrs"]),
        pool.source,
        auto_assign=spec["disabled"].value is not True,
        audience=Audience(service_selectors=(selector,)) if selector.value else None,
        disabled=spec["disabled"].value is True,
        reserves_ends=spec["allowFirstLastIPs"].value == "No",
    )


def _advertisements(cluster: Cluster) -> Iterator[Advertisement]:
    yield from map(_l2, cluster.of_kind("CiliumL2AnnouncementPolicy", _GROUP))
    for policy in cluster.of_kind("CiliumBGPPeeringPolicy", _GROUP):
        for router in policy.spec["virtualRouters"]:
            yield _bgp(policy, router["serviceSelector"], _given(policy.spec["nodeSelector"]))
    configs = cluster.of_kind("CiliumBGPClusterConfig", _GROUP)
    nodes = tuple(config.spec["nodeSelector"] for config in configs)
    for resource in cluster.of_kind("CiliumBGPAdvertisement", _GROUP):
        for entry in resource.spec["advertisements"]:
            if "LoadBalancerIP" in entry["service"]["addresses"].texts:
                yield _bgp(resource, entry["selector"], nodes, _unused(cluster, resource))


def _given(selector: Field) -> tuple[Field, ...]:
    return (selector,) if selector.value else ()


def _l2(policy: Resource) -> Advertisement:
    spec, title = policy.spec, f"{policy.kind} {policy.name}"
    wanted, flaw = spec["loadBalancerIPs"], None
    if wanted.value in (None, False):
        cause = f"{title} does not announce load-balancer addresses"
        flaw = Flaw(cause, wanted or policy.at, "set `loadBalancerIPs: true`")
    return Advertisement(
        CILIUM,
        title,
        policy.at,
        Protocol.L2,
        node_selectors=_given(spec["nodeSelector"]),
        service_selectors=_given(spec["serviceSelector"]),
        service_classes=("", L2_CLASS),
        follows_pods=False,
        needs=CILIUM_L2,
        flaw=flaw,
    )


def _bgp(
    resource: Resource, selector: Field, nodes: tuple[Field, ...], flaw: Flaw | None = None
) -> Advertisement:
    title = f"{resource.kind} {resource.name}"
    if not selector:
        cause = f"{title} has no `{selector.key.text}`, and so selects no Service"
        flaw = Flaw(cause, selector, "add a selector; `NotIn` with an unused value matches all")
    return Advertisement(
        CILIUM,
        title,
        resource.at,
        Protocol.BGP,
        node_selectors=nodes,
        service_selectors=_given(selector),
        service_classes=("", BGP_CLASS),
        needs=CILIUM_BGP,
        flaw=flaw,
    )


def _unused(cluster: Cluster, advertisement: Resource) -> Flaw | None:
    """A peer gets only the advertisements that its CiliumBGPPeerConfig selects by label."""
    configs = cluster.of_kind("CiliumBGPPeerConfig", _GROUP)
    selectors = [family["advertisements"] for c in configs for family in c.spec["families"]]
    selectors = [selector for selector in selectors if selector]
    labels = advertisement.metadata["labels"]
    if not configs or (selectors and selects(selectors, labels_in(labels)) is not False):
        return None
    return Flaw(
        f"no CiliumBGPPeerConfig selects {advertisement}",
        labels or advertisement.at,
        "give it the labels that a peer's `families[].advertisements` selects",
        [(field, "selects other labels") for field in selectors[:3]]
        or [(configs[0].at, "selects none")],
    )


def _installation(
    cluster: Cluster, pools: Sequence[Resource], advertisements: Sequence[Advertisement]
) -> Iterator[object]:
    if not pools and not advertisements:
        return
    # A fragment of the ConfigMap is a patch, and lacks what every installation states.
    installs = [options for options in options_in(cluster) if options.release or options["ipam"]]
    for setting, key in _FEATURES.items():
        for options in installs:
            if value := options[key]:
                yield setting.claim(value.text.lower() != "false", value, options.name(key))
            elif not options.release or has_all_values(cluster, options.release):
                yield setting.claim(False, options.at, options.name(key), Strength.DEFAULT)

    takers = [options["default-lb-service-ipam"] for options in installs]
    opted_out = next((taker for taker in takers if taker.text in ("none", "nodeipam")), None)
    is_known = bool(installs) and not any(taker.unresolved for taker in takers)
    # Only a policy without a selector is known to announce every Service.
    blind = [a for a in advertisements if not (a.follows_pods or a.flaw or a.service_selectors)]
    at = (blind or pools or advertisements)[0].at
    for name in (L2_CLASS, BGP_CLASS) if opted_out else ("", L2_CLASS, BGP_CLASS):
        reason = _BLIND if blind and name != BGP_CLASS else ""
        yield BalancerInstance(CILIUM, at, reason, name, is_known, opted_out)
