"""Addresses that are handed out, and that no node announces."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from auditor.model.addresses import AddressPool, parse_address
from auditor.model.balancing import Advertisement, Fault, Grade
from auditor.model.cluster import Cluster, grouped, per_cluster
from auditor.model.gaps import Unknown
from auditor.model.nodes import Node
from auditor.network.absence import nothing_of_kind
from auditor.network.balancing.advertisements import (
    advertisements_gap,
    flaws,
    of_address,
    of_pools,
    of_request,
)
from auditor.network.balancing.allocation import by_absence, possible_pools, refusal
from auditor.network.balancing.eligibility import Obstacle, obstacles, speakers
from auditor.network.balancing.pods import pod_places
from auditor.network.balancing.pools import pool_contents
from auditor.network.balancing.references import dangling_references
from auditor.network.balancing.serving import AddressRequest, address_requests, installation
from auditor.network.balancing.vendors import CILIUM, KUBE_VIP, METALLB
from auditor.network.placement import node_restriction

_SHOWN = 3
_REMEDIES = {
    METALLB: "list it in an L2Advertisement or BGPAdvertisement",
    CILIUM: "add a CiliumL2AnnouncementPolicy or a CiliumBGPAdvertisement",
    KUBE_VIP: "run kube-vip with `svc_enable`",
}


@per_cluster
def silent_pools(cluster: Cluster) -> dict[AddressPool, Fault | Unknown]:
    """Pools none of whose addresses is announced, other than for a dangling reference."""
    if not cluster.facts(AddressPool):
        return {}
    explained = {pool for found in dangling_references(cluster) for pool in found.pools}
    used = {pool for r in address_requests(cluster) for pool in possible_pools(cluster, r)}
    verdicts: dict[AddressPool, Fault | Unknown] = {}
    for pool, covering in of_pools(cluster).items():
        if pool in explained or not (fault := _pool_fault(cluster, pool, list(covering))):
            continue
        if gap := advertisements_gap(cluster):
            verdicts[pool] = Unknown(gap)
        elif not covering and not _shows_announcing(cluster, pool, pool in used):
            remedy = "audit it together with the balancer's installation"
            verdicts[pool] = Unknown(nothing_of_kind("Advertisement", "advertisement", remedy))
        elif pool.auto_assign or pool in used:
            verdicts[pool] = fault
        else:
            verdicts[pool] = replace(fault, grade=Grade.HARMLESS)
    return verdicts


def _shows_announcing(cluster: Cluster, pool: AddressPool, is_used: bool) -> bool:
    """Whether the input is more than a fragment that happens to hold a pool."""
    if pool.balancer == KUBE_VIP:
        return cluster.complete  # it mostly runs as a static pod, which no repository shows
    others = bool(cluster.facts(Advertisement) or installation(cluster, pool.balancer))
    return cluster.complete or others or is_used


def _pool_fault(cluster: Cluster, pool: AddressPool, covering: list[Advertisement]) -> Fault | None:
    own = speakers(cluster, pool.balancer)
    if (own and not any(speaker.pods for speaker in own)) or _arrives_anyway(cluster, pool):
        return None  # the network routes it by other means
    if not covering:
        others = [a for a in cluster.facts(Advertisement) if a.pools or a.pool_selectors]
        evidence = [((*a.pools, *a.pool_selectors)[0], f"{a} leaves it out") for a in others]
        fault = Fault("no advertisement covers it", pool.at, _REMEDIES[pool.balancer], evidence[:4])
        return by_absence(cluster, fault, "nothing else announces or routes these addresses")
    sound = [advertisement for advertisement in covering if not flaws(cluster)[advertisement]]
    if not sound:
        return flaws(cluster)[covering[0]]
    return _all_barred(cluster, sound, cluster.nodes, "no node may announce it")


def _arrives_anyway(cluster: Cluster, pool: AddressPool) -> bool:
    """Whether it is made of the nodes' own addresses; or is invalid, and so reported already."""
    contents = pool_contents(cluster)[pool]
    own = {parse_address(text) for node in cluster.nodes for text in node.addresses}
    on_nodes = all(found.size == 1 and found.first in own for found in contents.ranges)
    return bool(contents.invalid) or (on_nodes and not contents.undecided)


def _all_barred(
    cluster: Cluster, advertisements: Sequence[Advertisement], nodes: Iterable[Node], outcome: str
) -> Fault | None:
    """`None` if one of the nodes may announce, or there are none."""
    barred: dict[Node, Obstacle] = {}
    for node in nodes:
        for advertisement in reversed(advertisements):
            obstacle = obstacles(cluster)[advertisement].get(node)
            if obstacle is None or not obstacle.certain:
                return None
            barred[node] = obstacle
    if not barred:
        return None
    # Beside a worker, a control-plane node is not the one that was meant to announce.
    ranked = sorted(barred, key=lambda node: node.control_plane_only)
    by_reason = grouped(ranked, lambda node: barred[node].reason)
    causes = [f"{_some_of(alike)}: {reason}" for reason, alike in by_reason.items()]
    first, evidence = barred[ranked[0]], []
    for reason, alike in by_reason.items():
        for node in alike[:_SHOWN]:
            found = barred[node]
            evidence += [(found.at, f"{node}: {reason}")] if found.at is not first.at else []
            evidence += [(found.also, f"decides for {node}")] if found.also is not None else []
    assumption = next((found.assumption for found in barred.values() if found.assumption), "")
    grade = Grade.LIKELY if assumption else Grade.PROVEN
    cause = f"{outcome} ({'; '.join(causes[:_SHOWN])})"
    return Fault(cause, first.at, first.remedy, evidence, grade, assumption)


def _some_of(nodes: list[Node]) -> str:
    more = f" and {len(nodes) - _SHOWN} more" if len(nodes) > _SHOWN else ""
    return ", ".join(map(str, nodes[:_SHOWN])) + more


@per_cluster
def silent_services(cluster: Cluster) -> dict[AddressRequest, Fault]:
    """Services that go unannounced although their pool does not."""
    if not cluster.facts(Advertisement) or advertisements_gap(cluster):
        return {}
    explained = {pool for found in dangling_references(cluster) for pool in found.pools}
    explained.update(silent_pools(cluster))
    return {
        request: fault
        for request in address_requests(cluster)
        if request.manifest
        and (fault := _unselected(cluster, request) or _out_of_reach(cluster, request))
        and explained.isdisjoint(possible_pools(cluster, request))
        and not isinstance(refusal(cluster, request), Fault)
    }


def _unselected(cluster: Cluster, request: AddressRequest) -> Fault | None:
    choosy = [a for a in of_address(cluster, request) if not flaws(cluster)[a]]
    if not choosy or of_request(cluster, request):
        return None
    metadata = request.service.owner.metadata
    fault = Fault(
        f"{choosy[0]} does not select it, nor does any other advertisement",
        metadata["labels"].key if metadata["labels"] else request.service.owner.at,
        "give the Service the labels and class that an advertisement selects",
        [(next(iter(a.service_selectors), a.at), f"what {a} selects") for a in choosy[:_SHOWN]],
    )
    return by_absence(cluster, fault, "it is meant to be reached from outside the cluster")


def _out_of_reach(cluster: Cluster, request: AddressRequest) -> Fault | None:
    covering = list(of_request(cluster, request))
    if not covering or request.manifest is None:
        return None
    if fault := _all_barred(cluster, covering, cluster.nodes, "no node may announce it"):
        return fault
    if not request.is_local or not all(a.follows_pods for a in covering):
        return None
    places = pod_places(cluster, request.manifest)
    hosts = (node for node in cluster.nodes if places.on(node) is not False)
    outcome = "externalTrafficPolicy is Local, and no node with a pod may announce it"
    if not (fault := _all_barred(cluster, covering, hosts, outcome)):
        return None
    limits = filter(None, (node_restriction(w) or w.pod_spec["nodeName"] for w in places.workloads))
    evidence = [(fault.at, "keeps those nodes from announcing"), *fault.evidence]
    evidence += [(field, "places the pods") for field in limits][:_SHOWN]
    return replace(
        fault,
        at=request.service.spec["externalTrafficPolicy"],
        remedy=f"move the pods, use the Cluster policy, or {fault.remedy}",
        evidence=evidence,
    )
