"""Turns what the user asks into the connections to follow."""

import re
from collections.abc import Iterator, Sequence
from urllib.parse import urlsplit

from msgspec import Struct
from msgspec.structs import replace

from auditor.engine.errors import suggestion
from auditor.engine.tracing.addresses import (
    owner_of,
    parse_target,
    services_at,
    source_range_hops,
    virtual_server_hops,
)
from auditor.findings.breaks import Journey, Stage
from auditor.model.addresses import Address, parse_address
from auditor.model.cluster import Cluster
from auditor.model.gaps import Found
from auditor.model.nodes import Node
from auditor.model.releases import Release
from auditor.model.resources import may_share_namespace, nearness
from auditor.model.services import Service, ServicePort
from auditor.model.settings import POD_RANGES
from auditor.model.workloads import Workload
from auditor.network.backends import backend_paths
from auditor.network.dns.answering import Fate
from auditor.network.node_dump.named import named_services
from auditor.network.path.hops import Hop, State, Through
from auditor.network.path.name_lookup import way_hops, way_of
from auditor.network.path.route import follow_url, route_hops
from auditor.network.path.whole import AnyPod
from auditor.network.routing.controllers import controller_of
from auditor.network.routing.urls import DEFAULT_PORTS
from auditor.sources.units import UsageError

OUTSIDE = "outside"
_UNKNOWN_NAMESPACE = "-"
_SERVICE = re.compile(r"(?:([^/:]+)/)?([^/:]+)(?::([^/:]+)(?:/(TCP|UDP|SCTP))?)?", re.IGNORECASE)
_CLUSTER_HOST = re.compile(r"([^.]+)\.([^.]+)\.svc(\..*)?")


class NotHereError(Exception):
    """This cluster lacks what the question names. Another may have it."""


class Question(Struct, frozen=True):
    """`target` is a Service, an address or a URL. Without `origin`, the likely clients."""

    target: str
    origin: str = ""


class Itinerary(Struct, frozen=True):
    """Each leg is a hop that is settled already, or a connection to follow."""

    origin: str
    destination: str
    legs: Sequence[Hop | Through | Journey]


def itineraries(cluster: Cluster, question: Question) -> list[Itinerary]:
    """Raises `UsageError` and `NotHereError`."""
    if client := parse_address(question.origin):
        return _from_address(cluster, question, client)
    target = question.target
    if socket := parse_target(target):
        return _to_address(cluster, question.origin, *socket)
    if "://" in target:
        scheme, host, port, shown = _url_parts(target)
        if not (inner := _service_host(cluster, host, question.origin)):
            if by_name := _by_name(cluster, host, port or DEFAULT_PORTS[scheme], question.origin):
                return by_name
            return [_through_route(cluster, shown, question.origin)]
        target = f"{inner}:{port or DEFAULT_PORTS[scheme]}"
    if not (parts := _SERVICE.fullmatch(target)):
        raise UsageError(f"`{target}` is neither [NAMESPACE/]SERVICE[:PORT], an address nor a URL")
    namespace, name, wanted, protocol = parts.groups()
    return [
        itinerary
        for service in _services(cluster, namespace, name)
        for itinerary in to_service(
            cluster, service, _ports(service, wanted, protocol), question.origin, wanted
        )
    ]


def _from_address(cluster: Cluster, question: Question, client: Address) -> list[Itinerary]:
    owner = owner_of(cluster, client)
    if isinstance(owner, Node):
        return itineraries(cluster, replace(question, origin=f"node:{owner.name}"))
    if owner:
        origin = f"{owner.namespace or _UNKNOWN_NAMESPACE}/{owner.resource.name}"
        return itineraries(cluster, replace(question, origin=origin))
    if any(client in each for each in cluster.claimed(POD_RANGES)):
        raise NotHereError(f"no pod in the input has {client}; add `kubectl get pods -A -o wide`")
    found = []
    for each in itineraries(cluster, replace(question, origin=OUTSIDE)):
        journeys = (leg for leg in each.legs if isinstance(leg, Journey))
        called = (leg.service for leg in journeys if leg.from_outside and not leg.by_node_port)
        admission = [hop for service in called for hop in source_range_hops(service, client)]
        origin = f"{OUTSIDE} ({client})" if each.origin == OUTSIDE else each.origin
        found.append(Itinerary(origin, each.destination, [*admission, *each.legs]))
    return found


def _to_address(
    cluster: Cluster, origin: str, address: Address, port: str | None, protocol: str | None
) -> list[Itinerary]:
    """Services may share an address, each with its own ports."""
    found, reasons = [], []
    for service, is_external in services_at(cluster, address, port):
        try:
            ports = _ports(service, port, protocol)
        except NotHereError as error:
            reasons.append(str(error))
            continue
        if origin == OUTSIDE and not is_external:
            summary = f"it is the cluster IP of {service}; the input shows no route to it"
            hop = Hop(Stage.ADDRESS, State.UNKNOWN, summary, service.resource.at)
            found.append(Itinerary(OUTSIDE, str(address), [hop]))
            continue
        client = None if is_external else AnyPod(service.namespace)
        caller = client if origin in ("", OUTSIDE) else _client(cluster, origin, service)
        found += (direct(_journey(service, each, caller, port)) for each in ports)
    if not found and (hops := list(virtual_server_hops(cluster, address, port))):
        summary = "IPVS does not name the Service; add `kubectl get services -A -o wide`"
        hops.append(Hop(Stage.SERVICE_PORT, State.UNKNOWN, summary))
        found.append(Itinerary(origin or "a client", str(address), hops))
    if not found:
        owner = owner_of(cluster, address)
        hint = f"it belongs to {owner}" if owner else "add `kubectl get services -A -o wide`"
        raise NotHereError("; ".join(reasons) or f"no Service in the input is at {address}; {hint}")
    return found


def _service_host(cluster: Cluster, host: str, origin: str) -> str | None:
    """`[NAMESPACE/]SERVICE`. A pod's search path completes the short names."""
    if qualified := _CLUSTER_HOST.fullmatch(host):
        return f"{qualified[2]}/{qualified[1]}"
    if origin in ("", OUTSIDE) or isinstance(client := _client(cluster, origin), Node):
        return None
    match host.split("."):
        case [name]:
            return f"{client.namespace}/{name}" if client.namespace else name
        case [name, namespace] if cluster.named_in("Service", name, namespace):
            return f"{namespace}/{name}"
    return None


def _by_name(cluster: Cluster, host: str, port: int, origin: str) -> list[Itinerary]:
    """Any other host that a pod calls, as far as the cluster's DNS decides what it is."""
    if origin in ("", OUTSIDE) or isinstance(client := _client(cluster, origin), Node):
        return []
    name = host.removesuffix(".")
    if parse_address(name) or not (way := way_of(cluster, client, name)):
        return []
    lookup = list(way_hops(cluster, way, name))
    if way.last.service:
        return [
            Itinerary(
                str(client), f"{name}, port {port}", [*lookup, Journey(service, each, client)]
            )
            for service in _services(cluster, *way.last.service)
            for each in _ports(service, str(port), None)
        ]
    if way.last.fate is Fate.ANSWERED:
        lookup.append(Hop(Stage.ADDRESS, State.UNKNOWN, "what answers there is not traced"))
    return [Itinerary(str(client), name, lookup)]


def to_service(
    cluster: Cluster,
    service: Service,
    ports: Sequence[ServicePort],
    origin: str = "",
    dialled: str | None = None,
) -> Iterator[Itinerary]:
    routed = _by_routes(cluster, service, ports) if origin in ("", OUTSIDE) else None
    if routed:
        yield routed
    client: Node | Workload | None = None
    if origin not in ("", OUTSIDE):
        client = _client(cluster, origin, service)
    elif not service.is_exposed and not origin:
        client = AnyPod(service.namespace)
    elif not service.is_exposed and routed:
        return
    for port in ports:
        yield direct(_journey(service, port, client, dialled))


def _journey(
    service: Service, port: ServicePort, client: Node | Workload | None, dialled: str | None
) -> Journey:
    is_node_port = dialled == port.root["nodePort"].text and dialled != str(port.number)
    return Journey(service, port, client, by_node_port=is_node_port and client is None)


def direct(journey: Journey) -> Itinerary:
    origin, port = journey.origin, journey.port
    start = OUTSIDE if origin is None else f"node {origin}" if isinstance(origin, Node) else origin
    end = f"{journey.service}, port {port}" if port.root else journey.service
    return Itinerary(str(start), str(end), [journey])


def ports_of(service: Service) -> list[ServicePort]:
    """A headless or ExternalName Service may have none, and is still worth a trace."""
    return service.ports or [ServicePort(service.spec["ports"][0], "", None, "TCP")]


def _by_routes(
    cluster: Cluster, service: Service, ports: Sequence[ServicePort]
) -> Itinerary | None:
    journeys = {
        Journey(service, port, controller_of(cluster, path.route), proxied=True): None
        for path in backend_paths(cluster)
        if isinstance(path.verdict, Found) and path.verdict.value is service
        for port in path.ports
        if port in ports
    }
    hops = route_hops(cluster, service) if journeys or len(ports) >= len(service.ports) else []
    return Itinerary("its routes", str(service), [*hops, *journeys]) if hops else None


def _through_route(cluster: Cluster, url: str, origin: str) -> Itinerary:
    if origin not in ("", OUTSIDE):
        raise UsageError("a route's URL is traced from outside; from elsewhere, name the Service")
    followed = follow_url(cluster, url)
    if not any(isinstance(hop, Through) or hop.at is not None for hop in followed.hops):
        host = urlsplit(url).hostname or ""
        raise NotHereError(f"no route in the input takes {url}{_route_hint(cluster, host)}")
    return Itinerary(OUTSIDE, url, [*followed.entrances, *followed.hops, *followed.journeys])


def _route_hint(cluster: Cluster, host: str) -> str:
    hosts = {name.text for r in cluster.routes for match in r.matches for name in match.hosts}
    for release in cluster.facts(Release):
        if not release.rendered and any(host in repr(layer.value) for layer in release.values):
            return f"; the values of {release.owner} have that host, but its chart was not rendered"
    return "; those for that host have other paths" if host in hosts else suggestion(host, hosts)


def _url_parts(url: str) -> tuple[str, str, int | None, str]:
    """The last is the URL without credentials and query, which may hold secrets."""
    try:
        parts = urlsplit(url)
        port = parts.port
    except ValueError as error:
        raise UsageError(f"the URL is not valid: {error}") from error
    if parts.scheme not in DEFAULT_PORTS or not parts.hostname:
        raise UsageError("a URL needs a host, and must start with http:// or https://")
    shown = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
    return parts.scheme, parts.hostname, port, shown


def _services(cluster: Cluster, namespace: str | None, name: str) -> list[Service]:
    same_name = [service for service in cluster.services if service.name == name]
    if not cluster.named_in("Service", name, namespace):
        same_name += (service for service in named_services(cluster) if service.name == name)
    exact = [service for service in same_name if namespace and service.namespace == namespace]
    if found := exact or [s for s in same_name if may_share_namespace(s.namespace, namespace)]:
        return found
    known = {f"{s.namespace}/{s.name}" if namespace else s.name for s in cluster.services}
    wanted = f"{namespace}/{name}" if namespace else name
    gaps = (gap for gap in cluster.gaps_in(namespace) if gap.may_supply("Service", namespace, name))
    words = set(name.split("-"))
    gap = max(
        gaps,
        key=lambda g: (
            bool(g.names),
            len(words & set(re.split(r"\W", g.subject))),
            bool(g.namespace),
        ),
        default=None,
    )
    hint = suggestion(wanted, known) or (
        f"; {gap.subject} may make it, but {gap.reason}" if gap else ""
    )
    raise NotHereError(f"no Service `{wanted}` in the input{hint}")


def _ports(service: Service, wanted: str | None, protocol: str | None) -> list[ServicePort]:
    if wanted is None or not service.ports:
        return ports_of(service)
    ports = [p for p in service.ports if (protocol or p.protocol).upper() == p.protocol]
    found = [port for port in ports if wanted in (port.name, str(port.number))] or [
        port for port in ports if port.root["nodePort"].text == wanted
    ]
    if not found:
        own = ", ".join(f"{p.name} ({p})" if p.name else str(p) for p in service.ports)
        raise NotHereError(f"{service} has no port `{wanted}`; it has {own}")
    return found


def named_ports(cluster: Cluster, target: str) -> list[tuple[Service, ServicePort]]:
    """Raises `UsageError` and `NotHereError`."""
    if not (parts := _SERVICE.fullmatch(target)):
        raise UsageError(f"`{target}` is not [NAMESPACE/]SERVICE[:PORT]")
    namespace, name, wanted, protocol = parts.groups()
    services = _services(cluster, namespace, name)
    return [(each, port) for each in services for port in _ports(each, wanted, protocol)]


def named_node(cluster: Cluster, name: str) -> Node:
    """Raises `NotHereError`."""
    nodes = {node.name: node for node in cluster.nodes}
    if name not in nodes:
        raise NotHereError(f"no node `{name}` in the input{suggestion(name, nodes)}")
    return nodes[name]


def _client(cluster: Cluster, origin: str, server: Service | None = None) -> Node | Workload:
    """Of workloads of the same name, a bare name means the one in the server's namespace."""
    if origin.startswith("node:"):
        return named_node(cluster, origin.removeprefix("node:"))
    namespace, _, name = origin.rpartition("/")
    same_name = [workload for workload in cluster.workloads if workload.resource.name == name]
    found = [w for w in same_name if (w.namespace or _UNKNOWN_NAMESPACE) == namespace] or [
        w for w in same_name if may_share_namespace(w.namespace, namespace or None)
    ]
    if server and not namespace:
        found = [w for w in found if w.namespace == server.namespace] or found
    if len({workload.namespace for workload in found}) > 1:
        choices = ", ".join(sorted({f"{w.namespace or _UNKNOWN_NAMESPACE}/{name}" for w in found}))
        raise UsageError(f"--from {origin}: say which of {choices}")
    if not found:
        known = {f"{w.namespace}/" * bool(namespace) + w.resource.name for w in cluster.workloads}
        raise NotHereError(f"no workload `{origin}` in the input{suggestion(origin, known)}")
    return max(found, key=lambda w: nearness(server.resource, w.resource)) if server else found[0]
