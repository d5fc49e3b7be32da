"""What becomes of an entry when one node is lost."""

from collections.abc import Iterator

from auditor.findings.breaks import Journey, Stage
from auditor.model.cluster import Cluster
from auditor.model.gaps import Unknown
from auditor.model.nodes import Node
from auditor.model.workloads import Spread, Workload
from auditor.network.coverage import is_running_pod
from auditor.network.inventory.entries import Entry
from auditor.network.load_balancer.announcing import PodPlaces, announcers, pod_places
from auditor.network.path.hops import Hop, State


def outage(cluster: Cluster, entry: Entry, node: Node) -> Hop | None:
    """Broken if it goes dark; unknown if it may, or only for a while. `None` if it stays."""
    fronts = [each for each in entry.journeys if not each.proxied]
    backends = [each for each in entry.journeys if each.proxied]
    losses = [_of_all(cluster, some, node) for some in (fronts, backends)]
    if not entry.journeys and entry.pods:
        losses.append(_of_pods(cluster, PodPlaces((), list(entry.pods)), node, str(entry.owner)))
    return _worst(filter(None, losses))


def _worst(losses: Iterator[Hop]) -> Hop | None:
    return max(losses, key=lambda hop: hop.state is State.BROKEN, default=None)


def _of_all(cluster: Cluster, journeys: list[Journey], node: Node) -> Hop | None:
    """Of several ways to the same end, it is dark only if each is."""
    losses = [_worst(_of_journey(cluster, each, node)) for each in journeys]
    loss = _worst(filter(None, losses))
    if loss and not all(each and each.state is State.BROKEN for each in losses):
        return Hop(loss.stage, State.UNKNOWN, loss.summary, loss.at)
    return loss


def _of_journey(cluster: Cluster, journey: Journey, node: Node) -> Iterator[Hop]:
    service = journey.service
    if loss := _of_pods(cluster, pod_places(cluster, service), node, str(service)):
        yield loss
    if not journey.from_outside:
        return
    own = service.spec["externalIPs"]
    if lost := [address for address in own.texts if address in node.addresses]:
        is_all = len(lost) == len(own.texts) and service.type == "ClusterIP"
        state = State.BROKEN if is_all else State.UNKNOWN
        yield Hop(Stage.ADDRESS, state, f"{lost[0]} is the address of {node}", own)
    if service.type == "LoadBalancer":
        found, at = announcers(cluster, service), service.spec["type"]
        if isinstance(found, Unknown):
            summary = f"which nodes announce {service} is not known: {found.reason}"
            yield Hop(Stage.ANNOUNCEMENT, State.UNKNOWN, summary, at)
        elif [*found.certain, *found.possible] == [node]:
            yield Hop(Stage.ANNOUNCEMENT, State.BROKEN, f"only {node} can announce {service}", at)
        elif found.winner is node:
            summary = f"{node} announces {service}; it pauses until another node takes over"
            yield Hop(Stage.ANNOUNCEMENT, State.UNKNOWN, summary, at)


def _of_pods(cluster: Cluster, places: PodPlaces, node: Node, whose: str) -> Hop | None:
    if not (places.seen or places.workloads):
        return Hop(Stage.POD_PORT, State.UNKNOWN, f"the pods of {whose} are not in the input")
    if places.on(node) is False:
        return None
    at = places.workloads[0].resource.at if places.workloads else None
    templates = [each for each in places.workloads if not is_running_pod(each)]
    if places.seen:
        if len(places.seen) > 1:
            return None
        can_move = templates and any(n is not node for n in PodPlaces((), templates).hosts(cluster))
        until = ", until they are made again elsewhere" if can_move else ""
        return Hop(Stage.POD_PORT, State.BROKEN, f"all pods of {whose} are on {node}{until}", at)
    if all(each is node for each in places.hosts(cluster)):
        return Hop(Stage.POD_PORT, State.BROKEN, f"the pods of {whose} can run only on {node}", at)
    if len(templates) == 1 and _is_single(templates[0]):
        return Hop(Stage.POD_PORT, State.UNKNOWN, f"the one pod of {whose} may be on {node}", at)
    return None


def _is_single(workload: Workload) -> bool:
    return workload.spread is not Spread.EVERY_NODE and workload.replicas == 1
