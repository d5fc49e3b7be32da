"""The steps by which a client outside finds a LoadBalancer Service: address and announcement."""

from collections.abc import Iterator

from msgspec.structs import replace

from auditor.findings.breaks import Journey, Stage
from auditor.model.cluster import Cluster
from auditor.model.gaps import Unknown
from auditor.model.load_balancer import Advertisement
from auditor.model.services import Service
from auditor.network.load_balancer.advertisements import of_request
from auditor.network.load_balancer.announcing import Announcers, announcers
from auditor.network.load_balancer.refusals import refusal
from auditor.network.load_balancer.requests import AddressRequest, possible_pools, request_of
from auditor.network.path.hops import Hop, NodeState, State, Through


def hops(cluster: Cluster, journey: Journey) -> Iterator[Hop | Through]:
    service = journey.service
    if not journey.from_outside or journey.by_node_port or service.type != "LoadBalancer":
        return
    request = request_of(cluster, service)
    yield Through(Stage.ADDRESS, [service.resource])
    yield replace(_address(cluster, service, request), fallback=True)
    if request:
        yield Through(Stage.ADDRESS, [request, *possible_pools(cluster, request)])
        yield replace(_announcement(cluster, service), fallback=True)


def _address(cluster: Cluster, service: Service, request: AddressRequest | None) -> Hop:
    if request is None:
        status = service.outline.ingress[0]
        if held := status["ip"] or status["hostname"]:
            return Hop(Stage.ADDRESS, State.OK, f"it has the address {held.text}", held)
        reported = service.resource.observed and service.resource.root["status"]["loadBalancer"]
        if reported and not service.spec["externalIPs"]:
            summary = "no balancer has given it an address; `kubectl describe service` may say why"
            return Hop(Stage.ADDRESS, State.BROKEN, summary, service.spec["type"])
        summary = "the input does not show which balancer gives it an address"
        return Hop(Stage.ADDRESS, State.UNKNOWN, summary, service.spec["type"])
    verdict, pools = refusal(cluster, request), possible_pools(cluster, request)
    addresses = ", ".join(map(str, request.asked or request.held))
    if isinstance(verdict, Unknown) and not request.held:
        return Hop(Stage.ADDRESS, State.UNKNOWN, verdict.reason, request.at)
    if not pools and not addresses:
        summary = f"the input has no {request.balancer} pool for it"
        return Hop(Stage.ADDRESS, State.UNKNOWN, summary, request.at)
    source = f" from {' or '.join(dict.fromkeys(map(str, pools)))}" if pools else ""
    summary = f"{request.balancer} gives it {addresses or 'an address'}{source}"
    return Hop(Stage.ADDRESS, State.OK, summary, request.at)


def _announcement(cluster: Cluster, service: Service) -> Hop:
    request, found = request_of(cluster, service), announcers(cluster, service)
    covering = of_request(cluster, request) if request else {}
    first: Advertisement | None = max(covering, key=lambda a: bool(covering[a]), default=None)
    if first is None:
        reason = found.reason if isinstance(found, Unknown) else "no advertisement selects it"
        return Hop(Stage.ANNOUNCEMENT, State.UNKNOWN, reason)
    how = f"{first.balancer} announces it over {first.protocol.value}"
    if isinstance(found, Unknown):
        sure = covering[first] and not first.node_selectors
        summary = how if sure else f"{first} may announce it, but {found.reason}"
        return Hop(Stage.ANNOUNCEMENT, State.OK if sure else State.UNKNOWN, summary, first.at)
    if found.assured:
        names = ", ".join(map(str, found.certain))
        state, summary = State.OK, f"{how} from {names}" if 0 < len(found.certain) < 4 else how
    else:
        state, summary = State.UNKNOWN, f"{how} if a node with a pod is allowed to"
    return Hop(Stage.ANNOUNCEMENT, state, summary, first.at, nodes=_node_states(found))


def _node_states(found: Announcers) -> dict[str, NodeState]:
    """A node that stays silent draws no traffic, so nothing is broken there."""
    states = {name: NodeState(State.OK, f"silent ({why})") for name, why in found.silent.items()}
    spare = (
        NodeState(State.OK, "stands by")
        if found.winner
        else NodeState(State.UNKNOWN, "may announce")
    )
    states |= {node.name: spare for node in found.possible}
    states |= {node.name: NodeState(State.OK, "announces") for node in found.certain}
    return dict(sorted(states.items())) if len(set(states.values())) > 1 else {}
