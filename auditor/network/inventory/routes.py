"""The entries that are a host and path of a route."""

from collections.abc import Iterator, Sequence

from auditor.documents.fields import Field
from auditor.findings.breaks import Stage
from auditor.model.candidates import Candidates
from auditor.model.cluster import Cluster
from auditor.model.routing import Listener
from auditor.model.services import Backend, Match, PathType, Route, RouteApi
from auditor.network.inventory.entries import (
    ALLOWED,
    BACKEND,
    GUARDS,
    ROUTE,
    THROUGH,
    Entry,
    worded,
)
from auditor.network.inventory.ports import gateway_address, outer_address
from auditor.network.path.hops import Hop, State
from auditor.network.path.route import follow_match
from auditor.network.routing.attachment import (
    Attached,
    Attachment,
    Detached,
    attachments_by_route,
    root_of,
)
from auditor.network.routing.classes import Served, route_classes
from auditor.network.routing.guards import guards_in_force
from auditor.network.routing.hostnames import covers
from auditor.network.routing.urls import Candidate, Request
from auditor.network.selectors import owners, selected_workloads

_SECURE = ("HTTPS", "TLS")


def route_entries(cluster: Cluster) -> Iterator[Entry]:
    for route in cluster.routes:
        attachments: Sequence[Attachment | None] = attachments_by_route(cluster).get(route, ())
        # Any other route without a gateway is for a mesh's sidecars, or for the API server.
        if not route.parents and route.api in (RouteApi.INGRESS, RouteApi.PROXY):
            attachments = [None]
        streams = (Match(each.name, (each,), route.hosts, "") for each in route.backends)
        for match in route.matches or streams:
            for attachment in attachments:
                hosts = match.hosts or [match.at.with_value("*")]
                yield from (_entry(cluster, route, match, host, attachment) for host in hosts)


def _entry(
    cluster: Cluster, route: Route, match: Match, host: Field, attachment: Attachment | None
) -> Entry:
    verdict = attachment.verdict if attachment else None
    listener = _listener(verdict, host) if isinstance(verdict, Attached) else None
    if listener and not match.hosts and listener.hostname.text:
        host = host.with_value(listener.hostname.text)
    has_tls = "http" not in route.schemes or any(covers(h.text, host.text) for h in route.tls_hosts)
    has_tls = listener.protocol in _SECURE if listener else has_tls
    number = listener.port.integer if listener else None
    request = Request("https" if has_tls else "http", host.text, number, match.path)
    winner = Candidate(route, match, host.text, True, attachment, listener)
    followed = follow_match(cluster, request, winner)
    fronts = [outer_address(cluster, each.service.outline).text for each in followed.entrances]
    if isinstance(verdict, Attached | Detached) and not fronts:
        fronts = [gateway_address(cluster, root_of(cluster, verdict.gateway).resource).text]
    if not fronts:
        summary = "the input does not show the address of its controller"
        followed.hops.append(Hop(Stage.ADDRESS, State.UNKNOWN, summary))
    guards = [g for g in guards_in_force(cluster, route) if _applies(g.at, match)]
    backends = [each for each in match.backends if not each.idle]
    path = _path(match)
    aspects = {
        "host": host,
        "path": match.at.with_value(path),
        THROUGH: _through(cluster, route, attachment),
        "TLS": next(iter(route.tls_hosts), host).with_value("on" if has_tls else ""),
        GUARDS: worded(guards[0].at if guards else route.resource.at, guards),
        BACKEND: worded(backends[0].name if backends else match.at, map(_backend, backends)),
    }
    if lists := [guard.listed for guard in guards if guard.listed]:
        aspects[ALLOWED] = worded(lists[0], (text for each in lists for text in each.texts))
    behind = [selected_workloads(cluster, each.service) for each in followed.journeys]
    pods = behind[0] if len(behind) == 1 else Candidates(w for some in behind for w in some)
    return Entry(
        *(ROUTE, True, host.text + path, route.resource, aspects[BACKEND].text, host, aspects),
        legs=[*followed.entrances, *followed.hops, *followed.journeys],
        pods=owners(pods),
        fronts=sorted(set(fronts)),
    )


def _listener(verdict: Attached, host: Field) -> Listener | None:
    """The one that a browser would end up at."""
    fitting = (each for each in verdict.listeners if covers(each.hostname.text, host.text))
    listeners = list(fitting) or verdict.listeners
    return max(listeners, key=lambda each: each.protocol in _SECURE, default=None)


def _applies(guard: Field, match: Match) -> bool:
    """One that is written in a rule, such as `spec.routes[1]`, guards only that rule."""
    return guard.path[0] != "spec" or guard.path[:3] == match.at.path[:3]


def _path(match: Match) -> str:
    if match.fallback:
        return " (default backend)"
    path = match.path
    if match.path_type is PathType.REGEX:
        path = path.removeprefix("(?i)").removesuffix(".*")
    notes = ["exact"] * (match.path_type is PathType.EXACT) + ["some requests"] * match.conditional
    return path + (f" ({', '.join(notes)})" if notes else "")


def _through(cluster: Cluster, route: Route, attachment: Attachment | None) -> Field:
    if attachment:
        reference = attachment.parent.reference
        name = "/".join(filter(None, (reference.namespace, reference.name.text)))
        return reference.name.with_value(f"{reference.kind} {name}")
    if route.product:
        names = (point.text for point in route.entry_points)
        points = worded(next(iter(route.entry_points), route.resource.at), names)
        return points.with_value(route.product + (f" ({points.text})" if points.text else ""))
    verdict, named = route_classes(cluster).get(route), route.class_name
    if not named and isinstance(verdict, Served) and verdict.route_class:
        named = verdict.route_class.resource.at
    return (named or route.resource.at).with_value(f"class {named.text}" if named else "no class")


def _backend(backend: Backend) -> str:
    name = "/".join(filter(None, (backend.namespace, backend.name.text)))
    return f"Service {name}:{backend.port.text}".rstrip(":")
