"""The ranges and addresses that the input states, and which of them belong to one cluster."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence

from auditor.model.addresses import Address, Network, parse_network
from auditor.model.addressing import (
    USES_POD_CIDRS,
    HostAddress,
    InvalidRange,
    StatedRange,
    UndecidedRange,
    Use,
)
from auditor.model.cluster import Cluster, grouped, per_cluster
from auditor.model.cni import PodNetwork
from auditor.model.settings import Claim, Strength
from auditor.network.addressing.reading import host_address
from auditor.network.service_index import service_cidrs

_OF_PLUGINS = (Use.OVERLAY, Use.POD_POOL, Use.NODE_POOL)
# A per-node pool this wide is a catch-all, of which only the first blocks are ever handed out.
_CATCH_ALL_PREFIX = 8
_USUAL_BLOCK = 24


def within(inner: Network, outer: Network) -> bool:
    return inner.prefixlen >= outer.prefixlen and inner.network_address in outer


def stated_ranges(cluster: Cluster, *uses: Use) -> list[StatedRange]:
    """Each range once for each use, as the first source states it."""
    return [found for use in uses for found in _by_use(cluster).get(use, ())]


@per_cluster
def _by_use(cluster: Cluster) -> dict[Use, list[StatedRange]]:
    stated = cluster.facts(StatedRange)
    written = {found.use for found in stated if found.strength > Strength.DEFAULT}
    firsts: dict[tuple[Use, Network], StatedRange] = {}
    for found in stated:
        if found.strength > Strength.DEFAULT or found.use not in written or found.checked_by:
            firsts.setdefault((found.use, found.network), found)
    return grouped(firsts.values(), lambda found: found.use)


@per_cluster
def _versions(cluster: Cluster) -> dict[Use, dict[str, frozenset[Network]]]:
    """For each use, what each source says."""
    kept = {(found.use, found.network) for found in stated_ranges(cluster, *Use)}
    stated = [found for found in cluster.facts(StatedRange) if (found.use, found.network) in kept]
    return {
        use: {
            source: frozenset(found.network for found in own)
            for source, own in grouped(ranges, lambda found: found.source).items()
        }
        for use, ranges in grouped(stated, lambda found: found.use).items()
    }


def is_settled(cluster: Cluster, use: Use) -> bool:
    """Whether the input holds one version of these ranges, and not a choice of several."""
    return use not in _unsettled(cluster)


@per_cluster
def _unsettled(cluster: Cluster) -> set[Use]:
    uses = {use for use, said in _versions(cluster).items() if len(set(said.values())) > 1}
    # Pools add up, and each node may have a bridge of its own.
    uses -= {Use.POD_POOL, Use.BRIDGE}
    if len({network.name for network in cluster.facts(PodNetwork)}) > 1:
        uses.update(_OF_PLUGINS)
    return uses


def is_undecided(cluster: Cluster, *uses: Use) -> bool:
    return any(found.use in uses for found in cluster.facts(UndecidedRange))


def of_family(ranges: list[StatedRange], like: StatedRange) -> list[StatedRange]:
    return [found for found in ranges if found.network.version == like.network.version]


def all_of(cluster: Cluster, use: Use) -> list[StatedRange]:
    """Empty unless every range of that use is known."""
    partly = cluster.facts(InvalidRange) or is_undecided(cluster, use)
    return [] if partly or not is_settled(cluster, use) else stated_ranges(cluster, use)


@per_cluster
def pod_ranges(cluster: Cluster) -> list[StatedRange]:
    """Without those that only repeat the cluster's, so that one fault is reported once."""
    of_plugins = stated_ranges(cluster, Use.NODE_POOL, Use.POD_POOL, Use.OVERLAY)
    kept = _with_further(stated_ranges(cluster, Use.PODS), of_plugins)
    return kept or stated_ranges(cluster, Use.LOCAL_TRAFFIC)


def service_ranges(cluster: Cluster) -> list[StatedRange]:
    """The API server's, and what ServiceCIDRs add to them."""
    return _with_further(stated_ranges(cluster, Use.SERVICES), service_cidrs(cluster))


def _with_further(kept: list[StatedRange], others: list[StatedRange]) -> list[StatedRange]:
    for found in others:
        if not any(within(found.network, other.network) for other in kept):
            kept.append(found)
    return kept


def part_in_use(cluster: Cluster, found: StatedRange) -> Network:
    network = found.network
    if found.use is not Use.NODE_POOL or network.version == 6:
        return network
    if network.prefixlen > _CATCH_ALL_PREFIX:
        return network
    prefix = (found.block or _USUAL_BLOCK) - max(len(cluster.nodes) - 1, 0).bit_length()
    return parse_network(f"{network[0]}/{max(prefix, network.prefixlen)}") or network


def belong_together(cluster: Cluster, one: StatedRange, other: StatedRange) -> bool:
    """Whether one source states both, or neither has an alternative."""
    if is_settled(cluster, one.use) and is_settled(cluster, other.use):
        return True
    versions = _versions(cluster)
    return any(
        a.network in versions.get(a.use, {}).get(b.source, ())
        for a, b in ((one, other), (other, one))
    )


def use_of_pod_cidrs(cluster: Cluster) -> Claim[bool] | None:
    """`None` if the network plugin is not known, or several are and they differ."""
    claims = cluster.claims(USES_POD_CIDRS)
    return claims[0] if len({claim.value for claim in claims}) == 1 else None


@per_cluster
def host_addresses(cluster: Cluster) -> Sequence[HostAddress]:
    """Each once for each owner."""
    found = list(cluster.facts(HostAddress))
    for node in cluster.of_kind("Node"):
        for entry in node.root["status"]["addresses"]:
            if entry["type"].text == "InternalIP":
                found += host_address(entry["address"], "InternalIP", node.source, node.name)
    of_nodes = {host.address for host in found if host.node}
    firsts: dict[object, HostAddress] = {}
    for host in found:
        if host.node or host.floating or host.address not in of_nodes:
            firsts.setdefault((host.address, host.node, host.floating), host)
    return list(firsts.values())


def hosts_between(cluster: Cluster, first: Address, last: Address) -> list[HostAddress]:
    hosts = _sorted_hosts(cluster)
    start = bisect_left(hosts, _order(first), key=lambda host: _order(host.address))
    return hosts[start : bisect_right(hosts, _order(last), key=lambda host: _order(host.address))]


@per_cluster
def _sorted_hosts(cluster: Cluster) -> list[HostAddress]:
    return sorted(host_addresses(cluster), key=lambda host: _order(host.address))


def _order(address: Address) -> tuple[int, int]:
    return address.version, int(address)
