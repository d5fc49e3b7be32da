"""The route hops of a trace: forwards from a URL, or backwards from a Service."""

from collections.abc import Iterator

from msgspec import Struct

from auditor.documents.fields import Field
from auditor.findings.breaks import Journey, Stage
from auditor.model.cluster import Cluster, grouped
from auditor.model.gaps import Found, Unknown
from auditor.model.mesh import subsets_of
from auditor.model.resources import Resource
from auditor.model.routing import Dependency, Handshake, Listener
from auditor.model.services import Route, Service
from auditor.model.workloads import Workload
from auditor.network.backends import (
    BackendPath,
    NoService,
    NoServicePort,
    backend_paths,
    unmet_prerequisites,
)
from auditor.network.path.hops import Hop, State, Through
from auditor.network.routing.attachment import (
    Attached,
    Attachment,
    attachments_by_route,
    root_of,
    uncovered_hosts,
)
from auditor.network.routing.classes import Served, route_classes
from auditor.network.routing.controllers import (
    accepts_target_port,
    controller_of,
    frontends_of,
    proxy_of,
)
from auditor.network.routing.hostnames import covers
from auditor.network.routing.monitors import NoTargets, monitor_targets
from auditor.network.routing.urls import Candidate, Request, candidates
from auditor.network.selectors import selected_workloads


class Followed(Struct):
    """`entrances` lead from outside to the route's controller, and `journeys` on from there."""

    hops: list[Hop | Through] = []
    journeys: list[Journey] = []
    entrances: list[Journey] = []


def follow_url(cluster: Cluster, url: str) -> Followed:
    """Raises `ValueError` for anything but an HTTP or HTTPS URL with a host."""
    request, followed = Request.of(url), Followed()
    for matches in candidates(cluster, request):
        winner = next((each for each in matches if each.certain), matches[0])
        for other in matches[: matches.index(winner)]:
            summary = f"{other.route} takes it instead if its other conditions hold"
            followed.hops.append(_unknown(summary, other.match.at))
        _follow(cluster, request, winner, followed)
    if not followed.hops:
        followed.hops.append(_unknown(f"no route in the input takes {request}", None))
    followed.journeys = list(dict.fromkeys(followed.journeys))
    followed.entrances = list(dict.fromkeys(followed.entrances))
    return followed


def follow_match(cluster: Cluster, request: Request, winner: Candidate) -> Followed:
    """For a request that this match is known to take."""
    followed = Followed()
    _follow(cluster, request, winner, followed)
    return followed


def _follow(cluster: Cluster, request: Request, winner: Candidate, followed: Followed) -> None:
    route, match, attachment, hops = winner.route, winner.match, winner.attachment, followed.hops
    if uncovered := [h for h in uncovered_hosts(cluster, route) if covers(h.text, request.host)]:
        hops.append(_through(*(host.identity for host in uncovered)))
        return
    if winner.shut_out:
        summary = f"{route} has this host and path, but not for {request.scheme} on {request.port}"
        hops.append(_unknown(summary, attachment.parent.reference.name if attachment else match.at))
        return
    hops += _class_hops(cluster, route)
    hops += _attachment_hops(cluster, attachment, winner.listener) if attachment else ()
    if request.scheme == "https":
        hops.append(_through(Handshake(route.resource), Handshake(route.resource, request.host)))
    how = " by its default backend" if match.fallback else ""
    if winner.certain:
        hops.append(_ok(f"{route} takes {request}{how}", match.at))
    else:
        hops.append(_unknown(f"{route} takes {request} if its other conditions hold", match.at))
    hops += _through(match), _dependencies(cluster, route)
    origin = controller_of(cluster, route)
    if attachment and isinstance(attachment.verdict, Attached):
        origin = proxy_of(cluster, attachment.verdict.gateway)
    if not match.backends:
        hops.append(_unknown(f"{route} hands it to something other than a Service", match.at))
    for path in backend_paths(cluster):
        if path.route is route and path.backend in match.backends and not path.backend.idle:
            hops += _backend_hops(cluster, path)
            followed.journeys += _journeys(cluster, path, origin)
    followed.entrances += _entrances(cluster, origin, request) if origin else ()


def _journeys(cluster: Cluster, path: BackendPath, origin: Workload | None) -> Iterator[Journey]:
    match path.verdict:
        case Found(service):
            yield from (Journey(service, port, origin, proxied=True) for port in path.ports)
        case NoServicePort(service, port) if port and accepts_target_port(cluster, path.route):
            yield Journey(service, port, origin, proxied=True)


def _entrances(cluster: Cluster, controller: Workload, request: Request) -> Iterator[Journey]:
    for service in frontends_of(cluster, controller):
        for port in service.ports:
            numbers = port.number, port.root["nodePort"].integer
            if port.protocol == "TCP" and request.port in numbers:
                yield Journey(service, port)


def route_hops(cluster: Cluster, service: Service) -> list[Hop | Through]:
    """The hops of each route, webhook and monitor that leads to a Service, or is meant to."""
    hops: list[Hop | Through] = []
    leading = (path for path in backend_paths(cluster) if _meant(path.verdict) is service.resource)
    for route, paths in grouped(leading, lambda path: path.route).items():
        hops += _class_hops(cluster, route)
        for attachment in attachments_by_route(cluster).get(route, ()):
            hops += _attachment_hops(cluster, attachment)
        handshakes = (Handshake(route.resource, host.text) for host in route.hosts)
        hops.append(_through(*(host.identity for host in route.hosts)))
        hops.append(_through(Handshake(route.resource), *handshakes))
        own = [m for m in route.matches if any(path.backend in m.backends for path in paths)]
        hops += _through(*own), _dependencies(cluster, route)
        hops += (hop for path in paths for hop in _backend_hops(cluster, path))
    for need, verdict in unmet_prerequisites(cluster).items():
        if _meant(verdict) is service.resource:
            hops.append(_through(need.backend))
    hops += _monitor_hops(cluster, service)
    return hops


def _meant(verdict: Found[Service] | NoService | NoServicePort | Unknown) -> Resource | None:
    match verdict:
        case Found(service) | NoServicePort(service):
            return service.resource
        case NoService(miss):
            return miss.similar
    return None


def _class_hops(cluster: Cluster, route: Route) -> Iterator[Hop | Through]:
    name, own = route.class_name, route.resource.at
    match route_classes(cluster).get(route):
        case Served(_, controller) if controller:
            yield _ok(f"{controller} takes {route}", name or own)
        case Served(route_class, _) if route_class:
            yield _ok(f"{route} has {route_class.resource}", name or route_class.default)
        case Unknown(gap):
            yield _unknown(f"the controller of {route} is not known: {gap.reason}", name or own)
    yield _through(route)


def _attachment_hops(
    cluster: Cluster, attachment: Attachment, listener: Listener | None = None
) -> Iterator[Hop | Through]:
    """For the one `listener`, else for all that the route attaches to."""
    route, reference = attachment.route, attachment.parent.reference
    yield _through(attachment.parent)
    match attachment.verdict:
        case Attached(gateway, all_listeners):
            listeners = [listener] if listener else all_listeners
            root = root_of(cluster, gateway)
            yield _through(root, gateway, *listeners, *root.certificates_for(listeners))
            names = ", ".join(dict.fromkeys(map(str, listeners)))
            yield _ok(f"{route} attaches to {names} of {gateway}", reference.name)
        case Unknown(gap):
            parent = f"{reference.kind} `{reference.name.text}`"
            yield _unknown(f"{route} may attach to {parent}: {gap.reason}", reference.name)


def _dependencies(cluster: Cluster, route: Route) -> Through:
    own = (each for each in cluster.facts(Dependency) if each.owner is route.resource)
    return _through(*(each.reference for each in own))


def _backend_hops(cluster: Cluster, path: BackendPath) -> Iterator[Hop | Through]:
    route, backend, name = path.route, path.backend, path.backend.name
    match path.verdict:
        case Found(service):
            where = f"port {backend.port.text} of " if backend.port.text else ""
            yield _ok(f"{route} sends requests to {where}{service}", name)
            defined = (e["name"] for each in subsets_of(cluster, service) for e in each.entries)
            subset = backend.subset
            if subset and (at := next((d for d in defined if d.text == subset.text), None)):
                yield _ok(f"subset `{subset.text}` of {service} is defined", at)
        case Unknown(gap):
            yield _unknown(f"{route} names Service `{name.text}`: {gap.reason}", name)
    yield _through(backend)


def _monitor_hops(cluster: Cluster, service: Service) -> Iterator[Hop | Through]:
    monitors = monitor_targets(cluster)
    own: list[Service | Workload]
    own = [service, *selected_workloads(cluster, service)] if monitors else []
    for monitor, verdict in monitors.items():
        if isinstance(verdict, NoTargets) and any(verdict.miss.similar is t.resource for t in own):
            yield _through(monitor)
        elif isinstance(verdict, Found) and (targets := [t for t in own if t in verdict.value]):
            yield _ok(f"{monitor} selects {targets[0]}", monitor.selector)
            yield _through(monitor)


def _ok(summary: str, at: Field | None) -> Hop:
    return Hop(Stage.ROUTE, State.OK, summary, at)


def _unknown(summary: str, at: Field | None) -> Hop:
    return Hop(Stage.ROUTE, State.UNKNOWN, summary, at)


def _through(*things: object) -> Through:
    return Through(Stage.ROUTE, things)
