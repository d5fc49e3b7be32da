"""Which nodes announce a Service's address."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain

from msgspec import Struct

from auditor.documents.fields import Field
from auditor.findings.finding import Finding
from auditor.findings.wording import some
from auditor.model.cluster import Cluster, grouped, per_cluster
from auditor.model.doubts import Assumes, Doubt
from auditor.model.endpoints import endpoint_lists
from auditor.model.gaps import Unknown
from auditor.model.labels import all_of, any_of
from auditor.model.load_balancer import Advertisement, Balancer, Protocol, Speaker
from auditor.model.lookup.gaps import nothing_of_kind
from auditor.model.nodes import EXCLUDED, Node, NodeGroup
from auditor.model.services import Service
from auditor.model.workloads import Spread, Workload
from auditor.network.coverage import serving_nodes
from auditor.network.load_balancer.advertisements import advertisements_gap, of_request, peers_of
from auditor.network.load_balancer.balancers import balancer_named, does
from auditor.network.load_balancer.matching import selects_node
from auditor.network.load_balancer.requests import AddressRequest, request_of
from auditor.network.load_balancer.wording import because
from auditor.network.placement import barrier
from auditor.network.selectors import selected_workloads

_SHOWN = 3


class Obstacle(Struct, frozen=True):
    """What keeps a node from announcing. `reason` is a phrase such as `no speaker`."""

    reason: str
    at: Field
    remedy: str
    certain: bool = True
    doubts: Sequence[Doubt] = ()
    also: Field | None = None  # the other line that could be edited


def speakers(cluster: Cluster, balancer: str) -> list[Speaker]:
    return [speaker for speaker in cluster.facts(Speaker) if speaker.balancer == balancer]


@per_cluster
def obstacles(cluster: Cluster) -> dict[Advertisement, dict[Node, Obstacle]]:
    """For each advertisement, the nodes that it does not reach, or may not."""
    return {
        advertisement: {
            node: min(found, key=lambda obstacle: not obstacle.certain)
            for node in cluster.nodes
            if (found := list(_obstacles(cluster, advertisement, node)))
        }
        for advertisement in cluster.facts(Advertisement)
    }


def _obstacles(cluster: Cluster, advertisement: Advertisement, node: Node) -> Iterator[Obstacle]:
    labels = node.labels_at or node.at
    selectors = advertisement.node_selectors
    if (selected := selects_node(selectors, node)) is not True:
        reason, at = f"not selected by {advertisement}", _telling_part(selectors[0])
        yield Obstacle(reason, at, "widen its node selector", selected is False, also=labels)
    if peers := peers_of(cluster, advertisement):
        selected = any_of(selects_node(peer.node_selectors, node) for peer in peers)
        if selected is not True:
            at, remedy = _telling_part(peers[0].node_selectors[0]), "widen the peer's node selector"
            yield Obstacle("not selected by a BGP peer", at, remedy, selected is False, also=labels)
    own = speakers(cluster, advertisement.balancer)
    barriers = [barrier(speaker.pods, node) for speaker in own if speaker.pods]
    if barriers and all(barriers) and (first := barriers[0]):
        reason = f"no {advertisement.balancer} speaker: {first.reason}"
        certain = all(found and found.certain for found in barriers)
        remedy = "let the speaker tolerate or select those nodes"
        yield Obstacle(reason, first.on_workload, remedy, certain, also=first.on_node)
    yield from _passed_over(cluster, balancer_named(cluster, advertisement.balancer), node)


def _passed_over(cluster: Cluster, balancer: Balancer, node: Node) -> Iterator[Obstacle]:
    own = speakers(cluster, balancer.name)
    skips, flag = balancer.skips_excluded_nodes, balancer.exclusion_flag
    is_excluded = EXCLUDED in node.labels and not any(each.ignores_exclusion for each in own)
    if skips and is_excluded and cluster.has(skips):
        version = cluster.setting(balancer.version) if balancer.version else None
        doubts: list[Doubt] = [*cluster.version_doubts(skips)]
        remedy = "remove the label"
        if flag:
            doubts += [] if own else [Assumes(f"its speakers run without `{flag}`")]
            remedy += f", or run the speaker with `{flag}`"
        if balancer.exclusion_value:
            remedy += f" (`{balancer.exclusion_value}` in the chart)"
        yield Obstacle(
            f"labelled {EXCLUDED}",
            node.labels_at[EXCLUDED].key if node.labels_at[EXCLUDED] else node.at,
            remedy,
            certain=not node.doubt,
            doubts=doubts,
            also=version.at if version and version.at.locate().path else None,
        )
    skips_unavailable = does(cluster, balancer.skips_unavailable_nodes)
    for item in cluster.named("Node", node.name) if skips_unavailable else ():
        for condition in item.root["status"]["conditions"]:
            if (condition["type"].text, condition["status"].text) == ("NetworkUnavailable", "True"):
                yield Obstacle("NetworkUnavailable", condition["status"], "fix the node's network")


def _telling_part(selector: Field) -> Field:
    pairs = (value for _, value in selector["matchLabels"].items())
    return next(pairs, next(iter(selector["matchExpressions"]), selector))


def all_barred(
    cluster: Cluster, advertisements: Sequence[Advertisement], nodes: Iterable[Node], outcome: str
) -> Finding | None:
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
    causes = [f"{some(alike)}: {reason}" for reason, alike in by_reason.items()]
    first, evidence = barred[ranked[0]], []
    for reason, alike in by_reason.items():
        for node in alike[:_SHOWN]:
            found = barred[node]
            evidence += [(found.at, f"{node}: {reason}")] if found.at is not first.at else []
            evidence += [(found.also, f"decides for {node}")] if found.also is not None else []
    doubts = [doubt for found in barred.values() for doubt in found.doubts]
    cause = f"{outcome} ({'; '.join(causes[:_SHOWN])})"
    return because(cause, first.at, first.remedy, evidence, unless=doubts)


def groups_passed_over(cluster: Cluster, name: str, outcome: str) -> Finding | None:
    """For an input that shows how its nodes are set up, but does not list them."""
    groups = cluster.facts(NodeGroup)
    lines = [group.excluded for group in groups if group.excluded is not None]
    if cluster.nodes or not groups or len(lines) < len(groups):
        return None
    node = Node(groups[0].name, lines[0], {EXCLUDED: ""}, lines[0].with_value(None))
    for found in _passed_over(cluster, balancer_named(cluster, name), node):
        doubts = [*found.doubts, Assumes("the cluster has no other nodes")]
        evidence = [(found.also, f"decides for {node}")] if found.also is not None else []
        cause = f"{outcome} ({node}: {found.reason})"
        return because(cause, found.at, found.remedy, evidence, unless=doubts)
    return None


class PodPlaces(Struct, frozen=True):
    """`seen` names the nodes on which pods were seen to run; `workloads` count only without it."""

    seen: Collection[str]
    workloads: list[Workload]

    def on(self, node: Node) -> bool | None:
        """Whether the node has a pod; `None` if that is up to the scheduler, or not known."""
        if self.seen:
            return node.name in self.seen
        verdict: bool | None = False if self.workloads else None
        for workload in self.workloads:
            found = barrier(workload, node)
            if found is None and workload.spread is Spread.EVERY_NODE:
                return True
            if found is None or not found.certain:
                verdict = None
        return verdict

    def hosts(self, cluster: Cluster) -> Iterator[Node]:
        """The nodes that may have a pod. The likeliest come first, and may come again."""
        wanted = (item for w in self.workloads for item in w.pod_spec["nodeSelector"].items())
        labelled = (_by_label(cluster).get((key, value.text), ()) for key, value in wanted)
        nodes = chain(*sorted(labelled, key=len), cluster.nodes)
        return (node for node in nodes if self.on(node) is not False)


@per_cluster
def _by_label(cluster: Cluster) -> dict[tuple[str, str], list[Node]]:
    index: dict[tuple[str, str], list[Node]] = {}
    for node in cluster.nodes:
        for label in node.labels.items():
            index.setdefault(label, []).append(node)
    return index


def pod_places(cluster: Cluster, service: Service) -> PodPlaces:
    selected = selected_workloads(cluster, service)
    workloads = [workload for workload in selected if workload.spread is not Spread.UNTIL_DONE]
    seen = serving_nodes(workloads)
    endpoints = (entry for found in endpoint_lists(cluster, service) for entry in found.endpoints)
    listed = {entry.node.text for entry in endpoints if entry.ready or entry.serving} - {""}
    return PodPlaces(listed or seen, workloads)


class Announcers(Struct, frozen=True):
    """`certain` nodes draw the address's traffic, and `possible` ones may, now or on failover.

    `winner` is the node that answers on layer 2, if that is known; it is among the `certain`.
    `silent` says, for every other node by name, why it does not announce.
    It is `assured` that some node announces, wherever the scheduler puts the pods.
    """

    certain: Sequence[Node]
    possible: Sequence[Node]
    winner: Node | None
    silent: Mapping[str, str]
    assured: bool


def announcers(
    cluster: Cluster, service: Service, pod_nodes: Collection[str] = ()
) -> Announcers | Unknown:
    """`pod_nodes` names the nodes with a ready pod, for a caller that knows them better."""
    request = request_of(cluster, service)
    if request is None:
        return _missing("Balancer", f"load balancer that is known to serve {service}")
    covering = of_request(cluster, request)
    if not covering:
        gap = advertisements_gap(cluster)
        return Unknown(gap) if gap else _missing("Advertisement", f"advertisement for {service}")
    if not cluster.nodes:
        remedy = "add an inventory or `kubectl get nodes -o yaml`"
        return Unknown(nothing_of_kind("Node", "nodes", remedy))
    places = PodPlaces(pod_nodes, []) if pod_nodes else pod_places(cluster, service)
    routed, candidates, silent = {}, {}, {}
    hosts: list[bool] = []  # whether each node that may have a pod would announce
    for node in cluster.nodes:
        has_pod = places.on(node) if request.is_local else True
        verdicts = {
            a: all_of(
                [covered, _is_eligible(cluster, a, node), has_pod if a.follows_pods else True]
            )
            for a, covered in covering.items()
        }
        if has_pod is not False:
            hosts.append(any(v and _is_eligible(cluster, a, node) for a, v in covering.items()))
        routed[node] = any_of(v for a, v in verdicts.items() if a.protocol is Protocol.BGP)
        candidates[node] = any_of(v for a, v in verdicts.items() if a.protocol is Protocol.L2)
        if any_of(verdicts.values()) is False:
            obstacle = obstacles(cluster)[next(iter(covering))].get(node)
            silent[node.name] = obstacle.reason if obstacle and obstacle.certain else "no pod"
    winner = _winner(cluster, request, list(covering), candidates)
    certain = {node: None for node in cluster.nodes if routed[node] or node is winner}
    possible = [node for node in cluster.nodes if node not in certain and node.name not in silent]
    assured = bool(certain) or any(candidates.values()) or (bool(hosts) and all(hosts))
    return Announcers(list(certain), possible, winner, silent, assured)


def _missing(kind: str, noun: str) -> Unknown:
    return Unknown(nothing_of_kind(kind, noun, "audit it with the balancer's configuration"))


def _is_eligible(cluster: Cluster, advertisement: Advertisement, node: Node) -> bool | None:
    obstacle = obstacles(cluster)[advertisement].get(node)
    return True if obstacle is None else False if obstacle.certain else None


def _winner(
    cluster: Cluster,
    request: AddressRequest,
    covering: list[Advertisement],
    candidates: dict[Node, bool | None],
) -> Node | None:
    standing = [node for node, verdict in candidates.items() if verdict is not False]
    if len(standing) == 1 and candidates[standing[0]]:
        return standing[0]
    addresses = request.asked or request.held
    electing = {a.balancer for a in covering if a.protocol is Protocol.L2}
    if not (standing and addresses and all(_is_foreseeable(cluster, request, b) for b in electing)):
        return None
    from hashlib import sha256

    first = min(standing, key=lambda node: sha256(f"{node.name}#{addresses[0]}".encode()).digest())
    return first if candidates[first] else None


def _is_foreseeable(cluster: Cluster, request: AddressRequest, name: str) -> bool:
    """Whether the address and the candidates alone decide a balancer's layer 2 election."""
    balancer = balancer_named(cluster, name)
    goes_by_pods = does(cluster, balancer.elects_among_pod_nodes) and not request.is_local
    is_orderly = all(speaker.elect_among_themselves for speaker in speakers(cluster, name))
    return balancer.elects_by_hash and is_orderly and not goes_by_pods
