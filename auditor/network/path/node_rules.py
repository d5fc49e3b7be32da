"""What the nodes' own rules do with a journey. Rules speak for the nodes on which it breaks."""

from collections.abc import Collection, Iterable, Iterator, Mapping

from auditor.findings.breaks import Journey, Stage
from auditor.model.cluster import Cluster, grouped
from auditor.model.services import Service
from auditor.network.node_dump.delivery import Delivery, Handling, ServiceProxy, share_texts
from auditor.network.node_dump.dumps import enters_at, has_dumps
from auditor.network.node_dump.flows import Fate, Leg, legs_of, worst
from auditor.network.node_dump.forwarding import NodeForwarding, node_forwarding
from auditor.network.node_dump.frontends import (
    Frontend,
    all_frontends,
    frontends_of,
    is_proxied,
    port_name,
)
from auditor.network.node_dump.staleness import delivery_gap, service_proxies, staleness_at
from auditor.network.path.hops import Hop, NodeState, State, Through, why_unknown

_MAX_SHARES = 8
_NEW_ONLY = "shares apply to new connections only, and open ones stay with their pod"


def hops(cluster: Cluster, journey: Journey) -> Iterator[Hop | Through]:
    if has_dumps(cluster):
        if not journey.proxied and is_proxied(journey.service):
            yield from _service_hops(cluster, journey)
        yield from _forwarding_hops(cluster, journey)


def _some(nodes: Collection[str]) -> str:
    return next(iter(nodes)) if len(nodes) == 1 else f"{len(nodes)} nodes"


def _unknown_ones(nodes: Mapping[str, NodeState]) -> list[str]:
    return [name for name, node in nodes.items() if node.state is State.UNKNOWN]


def _service_hops(cluster: Cluster, journey: Journey) -> Iterator[Hop | Through]:
    service = journey.service
    proxies = [p for name, p in service_proxies(cluster).items() if enters_at(journey, name)]
    # A Service without a namespace stands for each one of the same name.
    known = [
        each
        for each in all_frontends(cluster)
        if each.service.name == service.name and service.namespace in (None, each.service.namespace)
    ]
    used = _used(known or frontends_of(cluster, service), journey)
    if proxies and not (known and all(each.has_known_policy for each in used)):
        yield from _uncompared_hops(service, proxies, used)
        return
    if not (used and known):
        return
    entrances = dict.fromkeys(each.entrance for each in used)
    yield Through(Stage.NODE, [*entrances, port_name(used[0].service, used[0].port)])
    fates = {proxy.dump.name: fate for proxy in proxies if (fate := _at_node(cluster, proxy, used))}
    nodes = {name: state for name, (state, _) in fates.items()}
    deliveries = {name: delivery for name, (_, delivery) in fates.items()}
    if unknown := _unknown_ones(nodes):
        first, *others = unknown
        more = f", and so do {len(others)} more" if others else ""
        summary = f"{first} {nodes[first].summary}{more}"
        yield Hop(Stage.NODE, State.UNKNOWN, summary, deliveries[first].at, nodes=nodes)
    elif nodes:
        summary = f"the rules on {_some(nodes)} match the endpoints"
        yield Hop(Stage.NODE, State.OK, summary, next(iter(deliveries.values())).at, nodes=nodes)
    yield from _share_hops(used[0], deliveries)


def _used(frontends: Iterable[Frontend], journey: Journey) -> list[Frontend]:
    """A table shows the numbers of ports, and not their names."""
    port = journey.port
    return [
        each
        for each in frontends
        if (each.port.number, each.port.protocol) == (port.number, port.protocol)
        if each.external is journey.from_outside
    ]


def _uncompared_hops(
    service: Service, proxies: list[ServiceProxy], used: list[Frontend]
) -> Iterator[Hop]:
    """What the rules do, where the input does not show what they should do."""
    deliveries = {
        proxy.dump.name: delivery
        for proxy in proxies
        for delivery in map(proxy.deliver, reversed(used))
        if delivery.handling in (Handling.SENT, Handling.REFUSED)
    }
    for is_sent, names in grouped(deliveries, lambda name: bool(deliveries[name].shares)).items():
        at = deliveries[names[0]].at
        if len(names) == 1 and len(deliveries[names[0]].shares) > 1:
            continue  # the shares below say it all
        if is_sent:
            nodes = {n: NodeState(State.OK, f"sends {_shares(deliveries[n])}") for n in names}
            fate = nodes[names[0]].summary if len(names) == 1 else "send it on"
            yield Hop(Stage.NODE, State.OK, f"{_some(names)} {fate}", at, nodes=nodes)
        elif used[0].local or not used[0].has_known_policy:
            # That is right for a node without a pod, to which a balancer sends nothing.
            lacking = "local endpoint" if used[0].local else "endpoint"
            summary = f"on {_some(names)} it is dropped, as the rules have no {lacking}"
            yield Hop(Stage.NODE, State.UNKNOWN, summary, at)
        else:
            summary = f"on {_some(names)} it is refused, as the rules have no endpoint"
            yield Hop(Stage.NODE, State.BROKEN, summary, at)
    if used:
        yield from _share_hops(used[0], deliveries)
    where = f" -n {service.namespace}" if service.namespace else ""
    summary = (
        "the dumps cannot be compared: the input lacks its cluster IP, its policy or its "
        f"endpoints; add `kubectl get services,endpointslices{where} -o yaml`"
    )
    yield Hop(Stage.NODE, State.UNKNOWN, summary, service.resource.at)


def _at_node(
    cluster: Cluster, proxy: ServiceProxy, used: list[Frontend]
) -> tuple[NodeState, Delivery] | None:
    """`None` if the node's rules are stale."""
    deliveries = {frontend: proxy.deliver(frontend) for frontend in used}
    if any(staleness_at(proxy, *pair) for pair in deliveries.items()):
        return None
    for frontend, delivery in deliveries.items():
        if delivery.handling is Handling.UNKNOWN:
            reason = why_unknown(cluster, delivery_gap(proxy, frontend))
            return NodeState(State.UNKNOWN, f"is not known: {reason}"), delivery
    delivery = deliveries[used[0]]
    if delivery.shares:
        return NodeState(State.OK, f"sends {_shares(delivery)}"), delivery
    missing = "local endpoint" if used[0].local else "endpoint"
    return NodeState(State.OK, f"has no ready {missing}, and so sends nothing on"), delivery


def _shares(delivery: Delivery) -> str:
    texts = share_texts(delivery.shares)
    rest = len(texts) - _MAX_SHARES
    return ", ".join(texts[:_MAX_SHARES]) + f" and the rest to {rest} more" * (rest > 0)


def _share_hops(frontend: Frontend, by_node: Mapping[str, Delivery]) -> Iterator[Hop]:
    sending = [node for node, delivery in by_node.items() if len(delivery.shares) > 1]
    splits = list(grouped(sending, lambda node: _shares(by_node[node])).items())
    if splits:
        shares, senders = splits[0]
        sticky = frontend.service.spec["sessionAffinity"].text == "ClientIP"
        note = "shares apply to new clients only, as each keeps its pod" if sticky else _NEW_ONLY
        summary = f"on {_some(senders)}, connections go {shares}; {note}"
        yield Hop(Stage.NODE, State.OK, summary, by_node[senders[0]].at)


def _forwarding_hops(cluster: Cluster, journey: Journey) -> Iterator[Hop]:
    legs = legs_of(journey)
    shown: dict[str, NodeForwarding] = {}
    for name, families in node_forwarding(cluster).items():
        node = max(families, key=lambda family: _fate(family, legs).value)
        if not node.dump.at_boot and _fate(node, legs) is not Fate.DROPPED:
            shown[name] = node
    nodes = {
        name: NodeState(State.OK, "lets the connection and its replies through")
        if _fate(node, legs) is Fate.PASSES
        else NodeState(State.UNKNOWN, f"is not known: {why_unknown(cluster, node.gap)}")
        for name, node in shown.items()
    }
    if alike := _unknown_ones(nodes) or list(nodes):
        node, state = shown[alike[-1]], nodes[alike[-1]]
        doubted = node.places(Fate.UNKNOWN) if state.state is State.UNKNOWN else []
        at = doubted[0].at if doubted else node.dump.at
        summary = f"FORWARD on {_some(alike)} {state.summary}"
        yield Hop(Stage.FORWARDING, state.state, summary, at, nodes=nodes)


def _fate(node: NodeForwarding, legs: list[Leg]) -> Fate:
    return worst([node.passages[leg] for leg in legs]).fate if node.passages else Fate.UNKNOWN
