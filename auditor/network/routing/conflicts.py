"""Listeners, paths and certificates that disagree with each other."""

from collections.abc import Iterator

from auditor.documents.fields import Field
from auditor.model.cluster import Cluster, grouped, per_cluster
from auditor.model.resources import Resource, may_share_namespace
from auditor.model.routing import Gateway, Listener
from auditor.model.services import Match, PathType, Route, RouteApi
from auditor.network.routing.attachment import attached
from auditor.network.routing.hostnames import covers
from auditor.network.spelling import is_typo
from auditor.records import record

# Protocols of one family can share a port, since the hostname tells their listeners apart.
_FAMILIES = {"HTTP": "HTTP", "HTTPS": "TLS", "TLS": "TLS", "TCP": "TCP", "UDP": "UDP"}
_ENTRY_POINTS = "traefik.ingress.kubernetes.io/router.entrypoints"


@record
class ListenerConflict:
    gateway: Gateway
    listener: Listener
    earlier: Listener


@record
class Claimant:
    route: Route
    match: Match
    host: Field


@record
class DoubleClaim:
    later: Claimant
    earlier: Claimant


@record
class StrayTlsHost:
    """`listed` is in no rule, while the rule's host `uncovered` is listed nowhere."""

    route: Route
    listed: Field
    uncovered: Field
    near_miss: bool


@per_cluster
def listener_conflicts(cluster: Cluster) -> list[ListenerConflict]:
    conflicts = []
    for gateway in cluster.facts(Gateway):
        # Gateways that pick their own pods merge such listeners.
        known = [each for each in gateway.listeners if each.protocol in _FAMILIES]
        known = [each for each in known if each.port.integer and gateway.selector is None]
        for sharing in grouped(
            known, lambda each: (each.port.text, each.protocol == "UDP")
        ).values():
            for index, listener in enumerate(sharing):
                if earlier := next((e for e in sharing[:index] if _clash(e, listener)), None):
                    conflicts.append(ListenerConflict(gateway, listener, earlier))
    return conflicts


def _clash(one: Listener, other: Listener) -> bool:
    if _FAMILIES[one.protocol] != _FAMILIES[other.protocol]:
        return True
    return one.hostname.text == other.hostname.text


@per_cluster
def double_claims(cluster: Cluster) -> list[DoubleClaim]:
    first: dict[object, Claimant] = {}
    found: dict[Match, DoubleClaim] = {}
    for route in cluster.routes:
        for key, claimant in _claims(cluster, route):
            earlier = first.setdefault(key, claimant)
            if _compete(earlier, claimant):
                found.setdefault(claimant.match, DoubleClaim(claimant, earlier))
    return list(found.values())


def _claims(cluster: Cluster, route: Route) -> Iterator[tuple[object, Claimant]]:
    entrances: list[object] = []
    if route.api is RouteApi.INGRESS:
        name = route.class_name.text if route.class_name else ""
        entrances = [(name, route.resource.annotation(_ENTRY_POINTS).text)]
    elif route.api is RouteApi.GATEWAY:
        entrances = [listener for each in attached(cluster, route) for listener in each.listeners]
    for match in route.matches:
        if match.backends and not (match.conditional or match.fallback):
            # A path of `/` takes everything, whichever kind of prefix it is.
            everything = match.path == "/" and match.path_type is PathType.PREFIX
            path = match.path, PathType.SEGMENTS if everything else match.path_type
            for host in match.hosts:
                for entrance in entrances if not host.unresolved else ():
                    yield (entrance, host.text, path), Claimant(route, match, host)


def _compete(one: Claimant, other: Claimant) -> bool:
    def targets(claimant: Claimant) -> set[tuple[str | None, str]]:
        return {(backend.namespace, backend.name.text) for backend in claimant.match.backends}

    return targets(one) != targets(other) and _side_by_side(
        one.route.resource, other.route.resource
    )


def _side_by_side(one: Resource, other: Resource) -> bool:
    """Two definitions of one object are alternatives, and so may be files with no namespace."""
    if one is other:
        return True
    if one.name == other.name and may_share_namespace(one.namespace, other.namespace):
        return False
    return one.source == other.source or bool(one.namespace and other.namespace)


@per_cluster
def stray_tls_hosts(cluster: Cluster) -> list[StrayTlsHost]:
    # Controllers pool certificates, so any Ingress may bring the one for a host.
    listed = {host.text.lower() for route in cluster.routes for host in route.tls_hosts}
    ruled = {host.text.lower() for route in cluster.routes for host in route.hosts}
    found = []
    for route in cluster.routes:
        if not route.tls_hosts or any(h.unresolved for h in (*route.hosts, *route.tls_hosts)):
            continue
        uncovered = [
            host
            for host in route.hosts
            if listed.isdisjoint((host.text.lower(), f"*.{host.text.partition('.')[2]}"))
        ]
        for stray in route.tls_hosts if uncovered else ():
            in_use = any(covers(stray.text, host.text, one_label=True) for host in route.hosts)
            if in_use or stray.text.lower() in ruled:
                continue
            meant = next((host for host in uncovered if is_typo(stray.text, host.text)), None)
            found.append(StrayTlsHost(route, stray, meant or uncovered[0], meant is not None))
            break
    return found
