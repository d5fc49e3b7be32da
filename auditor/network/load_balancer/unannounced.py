"""Pools whose addresses no node announces, and the references to nothing that can cause it."""

from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from auditor.documents.fields import Field, is_unresolved
from auditor.findings.finding import Finding, Level
from auditor.model.addresses import parse_address
from auditor.model.cluster import Cluster, per_cluster
from auditor.model.doubts import Assumes, Unseen
from auditor.model.gaps import Gap, Unknown
from auditor.model.labels import LabelSelector, labels_in
from auditor.model.load_balancer import AddressPool, Advertisement, Peer, Protocol
from auditor.model.lookup.gaps import nothing_of_kind, presumed
from auditor.model.near_miss import is_typo
from auditor.model.nodes import EXCLUDED
from auditor.model.proxy import API_SERVER_HOST
from auditor.network.addressing.ranges import host_addresses
from auditor.network.load_balancer.advertisements import (
    UNSEEN_PEER,
    advertisements_gap,
    flaws,
    of_pools,
    peers_of,
)
from auditor.network.load_balancer.announcing import all_barred, groups_passed_over, speakers
from auditor.network.load_balancer.balancers import balancer_named, installation, instances
from auditor.network.load_balancer.matching import selects, selects_node
from auditor.network.load_balancer.pools import pool_contents, pools_gap, pools_of
from auditor.network.load_balancer.requests import address_requests, possible_pools
from auditor.network.load_balancer.wording import because
from auditor.network.placement import barrier

_SHOWN = 4


class Dangling(Struct, frozen=True):
    """`pools` are those that go unannounced, or less widely announced, for it."""

    advertisement: Advertisement
    pools: Sequence[AddressPool]
    finding: Finding


@per_cluster
def dangling_references(cluster: Cluster) -> list[Dangling]:
    return [
        found
        for advertisement in cluster.facts(Advertisement)
        if advertisement.by_pool
        for found in (*_to_pools(cluster, advertisement), *_to_peers(cluster, advertisement))
    ]


def _to_pools(cluster: Cluster, advertisement: Advertisement) -> Iterator[Dangling]:
    pools = list(pools_of(cluster, advertisement.balancer))
    names = {pool.name for pool in pools}
    if not pools or pools_gap(cluster, advertisement.balancer) or any(map(is_unresolved, names)):
        return
    left_out = [pool for pool in pools if not any(a.by_pool for a in of_pools(cluster)[pool])]
    shown = left_out or pools
    for name in advertisement.pools:
        if name.text not in names and not name.unresolved:
            similar = [p for p in shown if is_typo(name.text, p.name)]
            fault = _missing(
                "pool", name, [(p.name, p.at) for p in similar or shown], bool(similar)
            )
            yield _leaving_out(advertisement, fault, similar or left_out)
    selectors = advertisement.pool_selectors
    if selectors and all(selects(selectors, labels_in(pool.labels)) is False for pool in pools):
        evidence = [(pool.labels or pool.at, f"labels of {pool}") for pool in shown[:_SHOWN]]
        cause = f"no pool has the labels `{LabelSelector(selectors[0])}`"
        fault = because(cause, selectors[0], "correct the selector, or label the pool", evidence)
        yield _leaving_out(advertisement, fault, left_out)


def _leaving_out(
    advertisement: Advertisement, fault: Finding, harmed: list[AddressPool]
) -> Dangling:
    if not harmed:
        return Dangling(advertisement, (), replace(fault, level=Level.NOTE))
    cause = f"{fault.message}, so it leaves out {harmed[0]}"
    return Dangling(advertisement, harmed, replace(fault, message=cause))


def _to_peers(cluster: Cluster, advertisement: Advertisement) -> Iterator[Dangling]:
    reached = peers_of(cluster, advertisement)
    if reached is None:
        return
    peers = cluster.facts(Peer)
    pools = [pool for pool, covering in of_pools(cluster).items() if advertisement in covering]
    for name in advertisement.peers:
        if all(peer.name != name.text for peer in reached):
            similar = [p for p in peers if is_typo(name.text, p.name) and p not in reached]
            fault = _missing(
                "peer", name, [(p.name, p.at) for p in similar or peers], bool(similar)
            )
            if not similar and (reached or not peers):
                fault = replace(fault, unless=[UNSEEN_PEER])
            yield Dangling(advertisement, pools, fault)


def _missing(noun: str, name: Field, known: list[tuple[str, Field]], similar: bool) -> Finding:
    return because(
        f"no {noun} is named `{name.text}`",
        name,
        f"did you mean `{known[0][0]}`?" if similar else f"name an existing {noun}",
        [(at, f"{noun} {other}") for other, at in known[:_SHOWN]],
        replacement=known[0][0] if similar and len(known) == 1 else "",
    )


@per_cluster
def silent_pools(cluster: Cluster) -> dict[AddressPool, Finding | Unknown]:
    """Pools none of whose addresses is announced, other than for a dangling reference."""
    if not cluster.facts(AddressPool):
        return {}
    explained = {pool for found in dangling_references(cluster) for pool in found.pools}
    used = {pool for r in address_requests(cluster) for pool in possible_pools(cluster, r)}
    verdicts: dict[AddressPool, Finding | Unknown] = {}
    for pool, covering in of_pools(cluster).items():
        if pool in explained or not (fault := _pool_fault(cluster, pool, list(covering))):
            continue
        gap = advertisements_gap(cluster)
        if gap := gap or (None if covering else _fragment_gap(cluster, pool, pool in used)):
            verdicts[pool] = Unknown(gap)
        elif pool.auto_assign or pool in used:
            verdicts[pool] = fault
        else:
            verdicts[pool] = replace(fault, level=Level.NOTE)
    return verdicts


def _fragment_gap(cluster: Cluster, pool: AddressPool, is_used: bool) -> Gap | None:
    """For an input that happens to hold a pool, and shows nothing of how it is announced."""
    is_shown = is_used or cluster.facts(Advertisement) or installation(cluster, pool.balancer)
    if is_shown and not balancer_named(cluster, pool.balancer).runs_as_static_pod:
        return None
    remedy = "audit it together with the balancer's installation"
    return presumed(cluster, nothing_of_kind("Advertisement", "advertisement", remedy))


def _pool_fault(
    cluster: Cluster, pool: AddressPool, covering: list[Advertisement]
) -> Finding | None:
    own = speakers(cluster, pool.balancer)
    if (own and not any(speaker.pods for speaker in own)) or _arrives_anyway(cluster, pool):
        return None  # the network routes it by other means
    if not covering:
        others = [a for a in cluster.facts(Advertisement) if a.pools or a.pool_selectors]
        evidence = [((*a.pools, *a.pool_selectors)[0], f"{a} leaves it out") for a in others]
        remedy = balancer_named(cluster, pool.balancer).how_to_announce
        # One public address is mostly a node's or a router's own, which needs no announcement.
        ranges = pool_contents(cluster)[pool].ranges
        is_own = len(ranges) == 1 and ranges[0].size == 1 and ranges[0].first.is_global
        doubt = Unseen("announces or routes these addresses", expected=not is_own)
        return because(
            "no advertisement covers it", pool.at, remedy, evidence[:_SHOWN], unless=[doubt]
        )
    sound = [advertisement for advertisement in covering if not flaws(cluster)[advertisement]]
    if not sound:
        return flaws(cluster)[covering[0]]
    outcome = "no node may announce it"
    barred = all_barred(cluster, sound, cluster.nodes, outcome)
    if all(advertisement.balancer == pool.balancer for advertisement in sound):
        barred = barred or groups_passed_over(cluster, pool.balancer, outcome)
    return barred or _other_class(cluster, pool) or _won_by_absentee(cluster, sound)


def _other_class(cluster: Cluster, pool: AddressPool) -> Finding | None:
    """The controller and the speakers are each told their class."""
    assigning = {b.service_class: b for b in instances(cluster) if b.name == pool.balancer}
    announcing = {speaker.service_class: speaker for speaker in speakers(cluster, pool.balancer)}
    if not assigning or not announcing or assigning.keys() & announcing.keys():
        return None
    if None in announcing or any(map(is_unresolved, (*assigning, *announcing))):
        return None
    (served, controller), (own, speaker) = next(iter(assigning.items())), announcing.popitem()

    def whom(name: str | None) -> str:
        return f"class `{name}`" if name else "Services without a class"

    return because(
        f"the controller serves {whom(served)}, but the speakers {whom(own)}",
        speaker.at,
        "give the controller and the speakers the same `--lb-class`",
        [(controller.class_at or controller.at, f"serves {whom(served)}")],
    )


def _won_by_absentee(cluster: Cluster, advertisements: list[Advertisement]) -> Finding | None:
    """Without memberlist, speakers take every node for one of their own."""
    name = advertisements[0].balancer
    if not all(a.balancer == name and a.protocol is Protocol.L2 for a in advertisements):
        return None
    for speaker in speakers(cluster, name):
        if speaker.elect_among_themselves or speaker.pods is None:
            return None
        for node in cluster.nodes:
            absent = barrier(speaker.pods, node)
            stands = any(selects_node(a.node_selectors, node) for a in advertisements)
            if absent and absent.certain and stands and EXCLUDED not in node.labels:
                return because(
                    f"memberlist is off, so {node} can be elected although it has no speaker",
                    absent.on_workload,
                    "run a speaker on every node, or turn memberlist on",
                    [(absent.on_node, f"{node}: {absent.reason}")],
                    unless=[Assumes("that node wins the election for an address in use")],
                )
    return None


def _arrives_anyway(cluster: Cluster, pool: AddressPool) -> bool:
    """Whether it is made of the nodes' or the API server's addresses; or is reported as invalid."""
    contents = pool_contents(cluster)[pool]
    own = {parse_address(text) for node in cluster.nodes for text in node.addresses}
    own |= {parse_address(claim.value) for claim in cluster.claims(API_SERVER_HOST)}
    own |= {host.address for host in host_addresses(cluster) if host.node or host.floating}
    on_nodes = all(found.size == 1 and found.first in own for found in contents.ranges)
    return bool(contents.invalid) or (on_nodes and not contents.undecided)
