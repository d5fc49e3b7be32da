"""The steps that every Service has: its address, the nodes that pass traffic on, and its ports."""

from collections.abc import Iterator

from auditor.documents.fields import Field
from auditor.findings.breaks import Journey, Stage
from auditor.findings.wording import listing, some
from auditor.model.candidates import Candidates
from auditor.model.cluster import Cluster
from auditor.model.endpoints import endpoint_lists, placeholder_of
from auditor.model.gaps import Found, Unknown
from auditor.model.lookup.gaps import unshown
from auditor.model.nodes import Node
from auditor.model.relation import resource_of
from auditor.model.resources import UNSHOWN
from auditor.model.services import Service
from auditor.model.workloads import Workload
from auditor.network.coverage import Uncovered, local_coverage, unready_nodes
from auditor.network.path.hops import Hop, NodeState, State, Through, why_unknown
from auditor.network.ports import OnSomePods, Reaches, Undeclared, port_path
from auditor.network.selectors import owners, running_pods, selected_workloads, selections, titles


def hops(cluster: Cluster, journey: Journey) -> Iterator[Hop | Through]:
    service, workloads = journey.service, selected_workloads(cluster, journey.service)
    lists = [found.resource for found in endpoint_lists(cluster, service)]
    yield Through(Stage.SERVICE_PORT, [cluster, service, service.resource, journey.port, *lists])
    yield Through(Stage.POD_PORT, workloads.once(_with_objects))
    if service.type == "ExternalName":
        name = service.spec["externalName"]
        yield Hop(Stage.NAME_LOOKUP, State.OK, f"{service} is an alias for {name.text}", name)
        yield Hop(Stage.ADDRESS, State.UNKNOWN, f"what answers at {name.text} is not traced", name)
        return
    yield from _address(journey)
    if not (journey.proxied or service.headless):
        yield from _nodes(cluster, journey)
    yield from _pods(cluster, journey) if service.selector else _endpoints(cluster, journey)
    if service.selector:
        yield from _readiness(cluster, service)
    yield from _unready_nodes(cluster, journey)


def _with_objects(workloads: Candidates[Workload]) -> Candidates[object]:
    return Candidates([*workloads, *map(resource_of, workloads)])


def _address(journey: Journey) -> Iterator[Hop]:
    service, port = journey.service, journey.port
    spec, own = service.spec, service.resource.at

    def hop(summary: str, at: Field, state: State = State.OK) -> Hop:
        return Hop(Stage.ADDRESS, state, summary, at)

    if journey.proxied:
        return
    if not journey.from_outside and service.headless:
        yield hop("it is headless, so its name gives the pods' own addresses", spec["clusterIP"])
    elif not journey.from_outside:
        pinned = next(iter(service.cluster_ips), None)
        address = f"its cluster IP is {pinned.text}" if pinned else "it is given a cluster IP"
        yield hop(address, pinned or own)
    elif not service.is_exposed:
        summary = f"a {service.type} Service has no address outside the cluster"
        yield hop(summary, spec["type"] or own, State.BROKEN)
    elif service.type == "NodePort" or journey.by_node_port:
        number = port.root["nodePort"]
        which = f"port {number.text}" if number.integer else "a port that the API server picks"
        yield hop(f"every node listens on {which}", number or spec["type"])
    elif service.type != "LoadBalancer":
        addresses = ", ".join(spec["externalIPs"].texts)
        yield hop(f"every node takes traffic for {addresses}", spec["externalIPs"])


def _nodes(cluster: Cluster, journey: Journey) -> Iterator[Hop]:
    service = journey.service
    policy = service.spec[f"{'external' if journey.from_outside else 'internal'}TrafficPolicy"]
    if policy.value == UNSHOWN:
        summary = f"its policy is not known: {why_unknown(cluster, unshown(service.resource))}"
        yield Hop(Stage.NODE, State.UNKNOWN, summary, policy)
        return
    if policy.value != "Local":
        if service.is_exposed or not journey.from_outside:
            summary = "any node passes traffic to a pod on any node"
            yield Hop(Stage.NODE, State.OK, summary, policy or service.resource.at)
        return
    verdict = local_coverage(cluster, service, policy)
    if verdict is None and isinstance(selections(cluster).get(service), Found):
        yield Hop(Stage.NODE, State.OK, "the policy is Local, and every node has a pod", policy)
    elif verdict is None:
        summary = "the policy is Local, and the input does not show where the pods run"
        yield Hop(Stage.NODE, State.UNKNOWN, summary, policy)
    elif isinstance(verdict, Unknown):
        summary = f"the policy is Local, and {why_unknown(cluster, verdict.gap)}"
        yield Hop(Stage.NODE, State.UNKNOWN, summary, policy)
    else:
        yield _by_node(journey, policy, _node_states(cluster, verdict))


def _by_node(journey: Journey, policy: Field, nodes: dict[str, NodeState]) -> Hop:
    """Whether traffic gets to a node that has no pod is for a rule to say."""
    if isinstance(journey.origin, Node) and (own := nodes.get(journey.origin.name)):
        summary = f"the policy is Local, and {journey.origin} {own.summary}"
        return Hop(Stage.NODE, own.state, summary, policy)
    podless = [name for name, node in nodes.items() if node.state is State.BROKEN]
    if journey.by_node_port and podless:
        summary = f"the policy is Local, so the node port times out on {listing(podless)}"
        return Hop(Stage.NODE, State.BROKEN, summary, policy, nodes=nodes)
    summary = "the policy is Local, so a node passes traffic only to its own pods"
    return Hop(Stage.NODE, State.OK, summary, policy, nodes=nodes)


def _node_states(cluster: Cluster, verdict: Uncovered) -> dict[str, NodeState]:
    states = {node.name: NodeState(State.OK, "has a pod") for node in cluster.nodes}
    if workload := verdict.left_to_chance:
        by_chance = NodeState(State.UNKNOWN, f"may or may not get a pod of {workload}")
        states |= {node.name: by_chance for node in verdict.open_nodes}
    states |= {
        node.name: NodeState(State.BROKEN, f"has no {verdict.lacking}") for node in verdict.podless
    }
    for found in verdict.barred:
        states[found.node.name] = NodeState(State.BROKEN, f"cannot run a pod: {found.reason}")
    return states


def _pods(cluster: Cluster, journey: Journey) -> Iterator[Hop]:
    service, port = journey.service, journey.port
    selection, selector = selections(cluster)[service], service.spec["selector"]
    if isinstance(selection, Unknown):
        summary = f"which pods it selects is not known, as {why_unknown(cluster, selection.gap)}"
        yield Hop(Stage.SERVICE_PORT, State.UNKNOWN, summary, selector)
    if not isinstance(selection, Found):
        return
    pods = owners(selection.value)
    target = "" if port.target.value == UNSHOWN else f"`{port.target.text}` on "
    whose = "" if all(each.resource.kind == "Pod" for each in pods) else "the pods of "
    summary = f"{port} goes to {target}{whose}{some(pods.once(titles))}"
    yield Hop(Stage.SERVICE_PORT, State.OK, summary, port.target)
    path = port_path(cluster, port)
    match path.target if path and path.port is port else None:
        case Reaches(declared) | OnSomePods(declared):
            summary = f"container `{declared.container.name}` declares {declared}"
            yield Hop(Stage.POD_PORT, State.OK, summary, declared.root["containerPort"])
        case Undeclared():
            summary = f"no container declares {port.target.text}, though one may listen there"
            yield Hop(Stage.POD_PORT, State.UNKNOWN, summary, port.target)
        case Unknown(gap):
            yield Hop(Stage.POD_PORT, State.UNKNOWN, why_unknown(cluster, gap), port.target)


def _readiness(cluster: Cluster, service: Service) -> Iterator[Hop]:
    """Pods that are all unready are for a rule to report."""
    lists = [found for found in endpoint_lists(cluster, service) if found.observed]
    endpoints = [endpoint for found in lists for endpoint in found.endpoints]
    pods = running_pods(cluster, service)
    unready = [str(each) for each in endpoints if not each.ready]
    if not lists:
        unready = [pod.resource.name for pod in pods if pod.is_unready]
    if lists and not endpoints and not (pods and len(pods) == sum(p.is_unready for p in pods)):
        summary = f"{lists[0].resource} lists no endpoint, so connections are refused"
        yield Hop(Stage.SERVICE_PORT, State.BROKEN, summary, lists[0].resource.at)
    elif unready and len(unready) < len(endpoints or pods):
        summary = f"only ready pods get connections, which leaves out {listing(unready)}"
        yield Hop(Stage.POD_PORT, State.OK, summary, (lists or pods)[0].resource.at)


def _unready_nodes(cluster: Cluster, journey: Journey) -> Iterator[Hop]:
    """Their pods leave the endpoints, while kubectl's table still shows them as running."""
    down = unready_nodes(cluster)
    if not down:
        return
    service, origin = journey.service, journey.origin
    start = origin.pod_spec["nodeName"].text if isinstance(origin, Workload) else str(origin)
    entries = [start] if start in down else list(down) if journey.by_node_port else []
    if entries:
        summary = f"{_not_ready(entries)}, and may pass nothing on; run `kubectl describe node`"
        yield Hop(Stage.NODE, State.UNKNOWN, summary, down[entries[0]])
    # A pod that says so itself is for a rule to report.
    pods = [pod for pod in running_pods(cluster, service) if not pod.is_unready]
    places = [pod.pod_spec["nodeName"].text for pod in pods]
    if not (hit := [name for name in down if name in places]):
        return
    lists = [found for found in endpoint_lists(cluster, service) if found.observed]
    is_listed = any(endpoint.ready for found in lists for endpoint in found.endpoints)
    if not down.keys() >= set(places):
        state, outcome = State.OK, "so only the pods on other nodes can be counted on"
    elif is_listed or service.spec["publishNotReadyAddresses"].value is True:
        state, outcome = State.UNKNOWN, "and no pod runs elsewhere; run `kubectl describe node`"
    else:
        state, outcome = State.BROKEN, "and no ready pod runs elsewhere"
    yield Hop(Stage.POD_PORT, state, f"{_not_ready(hit)}, {outcome}", down[hit[0]])


def _not_ready(nodes: list[str]) -> str:
    return f"{listing(nodes)} {'are' if nodes[1:] else 'is'} NotReady"


def _endpoints(cluster: Cluster, journey: Journey) -> Iterator[Hop]:
    service, port = journey.service, journey.port
    ready = [
        f"{endpoint}:{endpoint.ports[port.name].number}"
        for found in endpoint_lists(cluster, service)
        for endpoint in found.endpoints
        if endpoint.ready and port.name in endpoint.ports
    ]
    if placeholder := placeholder_of(cluster, service):
        summary = f"{placeholder.taker} takes {port} on each node; its endpoint is a placeholder"
        yield Hop(Stage.SERVICE_PORT, State.OK, summary, placeholder.resource.at)
    elif ready:
        at = endpoint_lists(cluster, service)[0].resource.at
        yield Hop(Stage.SERVICE_PORT, State.OK, f"{port} goes to {', '.join(ready[:5])}", at)
    elif service.resource.glimpsed:
        summary = why_unknown(cluster, unshown(service.resource))
        yield Hop(Stage.SERVICE_PORT, State.UNKNOWN, summary, service.resource.at)
    else:
        yield Hop(
            Stage.SERVICE_PORT, State.UNKNOWN, "the input lists no endpoint", service.resource.at
        )
