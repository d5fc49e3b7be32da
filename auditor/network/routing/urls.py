"""Which route takes the request for a URL."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from urllib.parse import urlsplit

from msgspec import Struct

from auditor.documents.dialects import go_matches
from auditor.documents.fields import Field
from auditor.model.cluster import Cluster, grouped
from auditor.model.routing import Gateway, Listener
from auditor.model.services import Match, PathType, Route, RouteApi
from auditor.network.routing.attachment import (
    Attached,
    Attachment,
    attachments_by_route,
    merged_gateways,
    root_of,
)
from auditor.network.routing.classes import Served, route_classes
from auditor.network.routing.hostnames import covers, specificity

DEFAULT_PORTS = {"http": 80, "https": 443}
_PROTOCOLS = {"http": ("HTTP", "HTTP2", "GRPC"), "https": ("HTTPS", "TLS")}
_MAX_REPEATS = 4
_MAX_CHOICES = 8


class Request(Struct, frozen=True):
    scheme: str
    host: str
    given_port: int | None
    path: str

    @staticmethod
    def of(url: str) -> "Request":
        """Raises `ValueError` for anything but an HTTP or HTTPS URL with a host."""
        parts = urlsplit(url)
        if parts.scheme not in DEFAULT_PORTS or not parts.hostname:
            raise ValueError("a URL needs `http://` or `https://`, and a host")
        return Request(parts.scheme, parts.hostname.rstrip("."), parts.port, parts.path or "/")

    @property
    def port(self) -> int:
        return self.given_port or DEFAULT_PORTS[self.scheme]

    def __str__(self) -> str:
        port = f":{self.given_port}" if self.given_port else ""
        return f"{self.scheme}://{self.host}{port}{self.path}"


class Candidate(Struct, frozen=True):
    """A match for the request by way of one parent. `host` is the name or wildcard that takes it.

    It is not `certain` if it depends on a header, a variable or the like. It is `shut_out` if its
    route is served, but not on the request's scheme, port or host.
    """

    route: Route
    match: Match
    host: str
    certain: bool
    attachment: Attachment | None = None
    listener: Listener | None = None
    shut_out: bool = False

    @property
    def rank(self) -> tuple[object, ...]:
        match = self.match
        # A proxy with priorities of its own does not prefer an exact host.
        by_priority = self.route.api is RouteApi.PROXY and match.priority is not None
        host = (False, 0) if by_priority else specificity(self.host)
        path = match.path_type is PathType.EXACT, len(match.path)
        return not match.fallback, host, match.priority or 0, path, match.conditional


def candidates(cluster: Cluster, request: Request) -> list[list[Candidate]]:
    """For each class or gateway that has the host, its matches from the best to the worst."""
    found = [each for route in cluster.routes for each in _of_route(cluster, route, request)]
    for is_better in (lambda each: bool(each.host.strip("*")), lambda each: not each.shut_out):
        found = list(filter(is_better, found)) or found
    frontends = grouped(found, lambda each: _frontend(cluster, each)).values()
    return [sorted(some, key=lambda each: each.rank, reverse=True) for some in frontends]


def _frontend(cluster: Cluster, candidate: Candidate) -> object:
    route, attachment = candidate.route, candidate.attachment
    if attachment is None:
        verdict = route_classes(cluster).get(route)
        if isinstance(verdict, Served) and verdict.route_class:
            return route.api, verdict.route_class.resource.name
        return route.api, route.class_name.text if route.class_name else route.product
    if isinstance(attachment.verdict, Attached):
        return root_of(cluster, attachment.verdict.gateway)
    reference = attachment.parent.reference
    return reference.namespace, reference.name.text


def _of_route(cluster: Cluster, route: Route, request: Request) -> Iterator[Candidate]:
    for match in route.matches:
        takers = [host for host in match.hosts if _takes_host(route, host, request.host)]
        takes_path = _takes_path(match, request.path)
        if (match.hosts and not takers) or takes_path is False:
            continue
        host = max((each.text for each in takers), key=specificity, default="")
        known = not takers or not all(each.unresolved for each in takers)
        certain = bool(takes_path) and known and not match.conditional
        if not route.parents and route.api is not RouteApi.GATEWAY:
            yield Candidate(
                route, match, host, certain, shut_out=request.scheme not in route.schemes
            )
        for attachment in attachments_by_route(cluster).get(route, ()):
            verdict = attachment.verdict
            if not isinstance(verdict, Attached):
                yield Candidate(route, match, host, certain, attachment)
                continue
            taking = _listeners_for(cluster, verdict.gateway, route, request)
            own = next((each for each in taking if each in verdict.listeners), None)
            if own or host:
                named = host or (own.hostname.text if own else "")
                yield Candidate(route, match, named, certain, attachment, own, shut_out=not own)


def _listeners_for(
    cluster: Cluster, gateway: Gateway, route: Route, request: Request
) -> list[Listener]:
    """Of those on the request's port, the ones with the most specific hostname."""
    fitting = [
        listener
        for each in merged_gateways(cluster)[root_of(cluster, gateway)]
        for listener in each.listeners
        if listener.protocol in _PROTOCOLS[request.scheme]
        if _takes_host(route, listener.hostname, request.host)
    ]
    on_port = [each for each in fitting if each.port.text == str(request.port)]
    # Some proxies listen on 8000 or 8443, behind a Service that has the usual port.
    fitting = on_port if on_port or request.given_port else fitting
    best = max((specificity(each.hostname.text) for each in fitting), default=None)
    return [each for each in fitting if specificity(each.hostname.text) == best]


def _takes_host(route: Route, pattern: Field, host: str) -> bool:
    if pattern.unresolved:
        return fnmatchcase(host, re.sub(r"\$\{[^}]*\}|\{\{[^}]*\}\}", "*", pattern.text).lower())
    return covers(pattern.text, host, one_label=route.api in (RouteApi.INGRESS, RouteApi.PROXY))


def _takes_path(match: Match, path: str) -> bool | None:
    """`None` for an expression that cannot be tried safely."""
    match match.path_type:
        case PathType.EXACT:
            return path == match.path
        case PathType.SEGMENTS:
            return f"{path}/".startswith(match.path.rstrip("/") + "/")
        case PathType.PREFIX:
            return path.startswith(match.path)
        case PathType.REGEX:
            fits = go_matches(match.path, path)
            return _with_backtracking(match.path, path) if fits is None else fits


def _with_backtracking(pattern: str, path: str) -> bool | None:
    """nginx also has lookarounds, which Go lacks."""
    repeats = len(re.findall(r"[*+{]|[^(]\?", pattern))
    if (
        repeats > _MAX_REPEATS
        or pattern.count("|") > _MAX_CHOICES
        or re.search(r"\)[*+{]", pattern)
    ):
        return None
    try:
        return re.fullmatch(pattern, path) is not None
    except (re.error, OverflowError):
        return None
