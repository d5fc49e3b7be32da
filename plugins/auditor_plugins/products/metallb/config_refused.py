"""MetalLB's webhook will refuse a part of its configuration.

`kubectl apply` fails, or a GitOps sync stops, and the addresses are not announced as intended.
The webhook refuses an incomplete or contradictory BGPPeer, a repeated list entry, a malformed
selector or community, and a BFD timer out of range. It refuses an aggregation length shorter than
the pool's prefix or beside `serviceSelectors`, and two `localPref` values for one route.

In native mode it also refuses BFD, VRFs, large communities and IPv6 over BGP. With FRR, it refuses
peers that repeat an address or disagree on `myASN` or `routerID`; from 0.16, only on a shared node.

Correct the field that the finding names, or install MetalLB with FRR where it needs that.
"""

from collections.abc import Iterator
from itertools import combinations, islice

from auditor.api import AddressPool, Cluster, Field, Finding, Level, Resource, rule
from auditor.model.load_balancer import Advertisement
from auditor.network.load_balancer.wording import because, with_outcome
from auditor_plugins.products.metallb.configuration import covered_pools, harmed_by, widest_network
from auditor_plugins.products.metallb.entries import (
    alias_faults,
    community_faults,
    list_faults,
    profile_faults,
)
from auditor_plugins.products.metallb.installation import bgp_mode, resources
from auditor_plugins.products.metallb.peers import (
    MAX_COMPARED,
    clashes,
    frr_only_fields,
    peer_faults,
    share_a_node,
)
from auditor_plugins.products.metallb.versions import LOCAL_PREFERENCES_COMPARED

_LENGTHS = {4: ("aggregationLength", 32), 6: ("aggregationLengthV6", 128)}
_USE_FRR = "remove it, or install MetalLB with FRR"

_Refusals = Iterator[tuple[Resource, Finding]]


@rule("metallb-config-refused", level=Level.ERROR, family="metallb")
def check(cluster: Cluster) -> Iterator[Finding]:
    # The webhook stops at the first fault of an object.
    first: dict[Resource, Finding] = {}
    yield from _in_variables(cluster)
    for item, fault in _faults(cluster):
        first.setdefault(item, fault)
    for item, fault in first.items():
        yield with_outcome(
            f"MetalLB will refuse {item}", fault, "refused", harmed_by(cluster, item)
        )


def _in_variables(cluster: Cluster) -> Iterator[Finding]:
    """Of advertisements that an installer makes."""
    for item in cluster.facts(Advertisement):
        if length := item.aggregation:
            names = {name.text for name in item.pools}
            pools = (p for p in cluster.facts(AddressPool) if p.balancer == item.balancer)
            own = (pool for pool in pools if pool.name in names)
            faults = (f for p in own for f in _aggregation({4: length}, p.name, p.entries))
            for fault in islice(faults, 1):
                yield with_outcome(
                    f"MetalLB will refuse the routes for {item}", fault, "refused", ()
                )


def _faults(cluster: Cluster) -> _Refusals:
    peers, routed = resources(cluster, "BGPPeer"), resources(cluster, "BGPAdvertisement")
    pools = resources(cluster, "IPAddressPool")
    for item in (*peers, *routed, *pools, *resources(cluster, "L2Advertisement")):
        yield from ((item, fault) for fault in list_faults(item))
    for item in resources(cluster, "BFDProfile"):
        yield from ((item, fault) for fault in profile_faults(item))
    yield from alias_faults(resources(cluster, "Community"))
    yield from ((peer, fault) for peer in peers for fault in peer_faults(peer))
    covered = {item: covered_pools(item, pools) for item in routed}
    for item, own in covered.items():
        lengths = {version: item.spec[key] for version, (key, _) in _LENGTHS.items()}
        for pool in own:
            yield from ((item, f) for f in _aggregation(lengths, pool.name, pool.spec["addresses"]))
        yield from ((item, fault) for fault in _length_faults(item))
        literals = (each for each in item.spec["communities"] if ":" in each.text)
        yield from ((item, fault) for each in literals for fault in community_faults(each))
    if cluster.has(LOCAL_PREFERENCES_COMPARED):
        yield from _preferences(cluster, covered)
    if mode := bgp_mode(cluster):
        if mode.frr:
            yield from clashes(cluster, peers)
        else:
            yield from _needs_frr(cluster, covered, mode.at)


def _aggregation(lengths: dict[int, Field], pool: str, entries: Field) -> Iterator[Finding]:
    for entry in entries:
        if (network := widest_network(entry)) and network.version in lengths:
            length = lengths[network.version]
            if length.integer is not None and length.integer < network.prefixlen:
                cause = f"a route of /{length.text} is wider than {entry.text} of pool {pool}"
                remedy = f"use {network.prefixlen} or more"
                yield because(cause, length, remedy, [(entry, "the pool's range")])


def _length_faults(advertisement: Resource) -> Iterator[Finding]:
    selectors = advertisement.spec["serviceSelectors"]
    for key, whole in _LENGTHS.values():
        length = advertisement.spec[key]
        if (length.integer or 0) > whole:
            yield because(f"`{key}` is {length.text}", length, f"use {whole} or less")
        elif selectors.value and length.integer not in (None, whole):
            cause = f"it sets both `serviceSelectors` and an `{key}` other than {whole}"
            yield because(cause, length, "keep one of them", [(selectors.key, "also set")])


def _preferences(cluster: Cluster, covered: dict[Resource, list[Resource]]) -> _Refusals:
    """Two advertisements of the same route, to the same peers, need one `localPref`."""
    plain = [item for item in covered if not item.spec["serviceSelectors"].value]
    for first, second in combinations(plain[:MAX_COMPARED], 2):
        one, other = first.spec["localPref"], second.spec["localPref"]
        differ = (one.value or 0) != (other.value or 0) and not (one.unresolved or other.unresolved)
        if not differ or first.name == second.name:
            continue
        both = (pool for pool in covered[first] if pool in covered[second])
        shared = next((pool for pool in both if _same_routes(first, second, pool)), None)
        if shared and share_a_node(cluster, first, second):
            cause = f"{first} sends the same routes of pool {shared.name} with another `localPref`"
            remedy = "give both the same `localPref`, or different peers"
            yield second, because(cause, other, remedy, [(one, "the other preference")])


def _same_routes(first: Resource, second: Resource, pool: Resource) -> bool:
    """Whether they send routes of one length, in a family of the pool, to one peer."""
    families = {each.version for each in map(widest_network, pool.spec["addresses"]) if each}
    is_alike = any(
        (first.spec[key].value or whole) == (second.spec[key].value or whole)
        for key, whole in (_LENGTHS[family] for family in families)
    )
    one, other = (set(item.spec["peers"].texts) for item in (first, second))
    is_hidden = first.spec["peers"].unresolved or second.spec["peers"].unresolved
    return is_alike and not is_hidden and bool(one & other or not one or not other)


def _needs_frr(cluster: Cluster, covered: dict[Resource, list[Resource]], at: Field) -> _Refusals:
    def fault(what: str, field: Field) -> Finding:
        cause = f"{what} needs FRR, and MetalLB runs in native mode"
        return because(cause, field, _USE_FRR, [(at, "native mode")])

    peers = resources(cluster, "BGPPeer")
    for peer in peers:
        yield from ((peer, fault(f"`{field.key.text}`", field)) for field in frr_only_fields(peer))
    used = {peer.spec["bfdProfile"].text for peer in peers}
    for profile in resources(cluster, "BFDProfile"):
        if profile.name not in used:
            yield profile, fault("BFD", profile.at)
    for item, pools in covered.items():
        for entry in (entry for pool in pools for entry in pool.spec["addresses"]):
            if (network := widest_network(entry)) and network.version == 6:
                yield item, fault(f"announcing {entry.text} over BGP", entry)
    for item in (*covered, *resources(cluster, "Community")):
        for community in (entry["value"] or entry for entry in item.spec["communities"]):
            if community.text.startswith("large:"):
                yield item, fault("a large community", community)
