"""The same host and path are routed twice, to different Services.

Only one of the two gets the requests: as a rule the older object, or the earlier entry. Which one
that is can change when the cluster is rebuilt. ingress-nginx's admission webhook refuses the second
Ingress with "host and path is already defined".

Remove one, or give it another host or path. Ingresses of different classes, routes on different
listeners, canaries, and matches that also test a header are not reported.
"""

from collections import Counter
from collections.abc import Iterator

from msgspec import Struct

from auditor.api import Breaks, Cluster, Field, Finding, Label, Level, Route, rule
from auditor.findings.wording import listing
from auditor.model.conventions import ENTRY_POINTS
from auditor.model.relation import Relation, relation
from auditor.model.services import Match, PathType, RouteApi
from auditor.network.routing.attachment import attached


class _Claimant(Struct, frozen=True):
    route: Route
    match: Match
    host: Field


@rule("route-path-duplicate", level=Level.WARNING)
def check(cluster: Cluster) -> Iterator[Finding]:
    for later, earlier in _duplicates(cluster):
        own, other = (
            listing(f"`{b.name.text}`" for b in c.match.backends) for c in (later, earlier)
        )
        url = later.host.text + (later.match.at.text or "/")
        same = later.route is earlier.route
        yield Finding(
            f"{later.route} sends {url} to {own}, but {'it' if same else earlier.route} "
            f"also sends it to {other}",
            at=Label(later.match.at, "only one of the two is served"),
            related=[
                Label(later.host, "for this host"),
                Label(earlier.host, "the same host"),
                Label(earlier.match.at, "and the same path"),
            ],
            help="remove one, or give it another host or path",
            breaks=[Breaks(later.match), Breaks(earlier.match)],
        )


def _duplicates(cluster: Cluster) -> list[tuple[_Claimant, _Claimant]]:
    first: dict[object, _Claimant] = {}
    found: dict[Match, tuple[_Claimant, _Claimant]] = {}
    uses = Counter(host.text for r in cluster.routes for match in r.matches for host in match.hosts)
    shared = {host for host, count in uses.items() if count > 1}
    for route in cluster.routes if shared else ():
        for key, claimant in _claims(cluster, route, shared):
            earlier = first.setdefault(key, claimant)
            if earlier is not claimant and _compete(cluster, earlier, claimant):
                found.setdefault(claimant.match, (claimant, earlier))
    return list(found.values())


def _claims(cluster: Cluster, route: Route, hosts: set[str]) -> Iterator[tuple[object, _Claimant]]:
    entrances = _entrances(cluster, route)
    for match in route.matches:
        if match.backends and not (match.conditional or match.fallback):
            # A path of `/` takes everything, whichever kind of prefix it is.
            everything = match.path == "/" and match.path_type is PathType.PREFIX
            path = match.path, PathType.SEGMENTS if everything else match.path_type
            for host in match.hosts:
                for entrance in entrances if host.text in hosts and not host.unresolved else ():
                    yield (entrance, host.text, path), _Claimant(route, match, host)


def _entrances(cluster: Cluster, route: Route) -> list[object]:
    """Routes compete only if requests reach them the same way."""
    if route.api is RouteApi.INGRESS:
        name = route.class_name.text if route.class_name else ""
        return [(name, route.resource.annotation(ENTRY_POINTS).text)]
    if route.api is not RouteApi.GATEWAY:
        return []
    return [listener for each in attached(cluster, route) for listener in each.listeners]


def _compete(cluster: Cluster, one: _Claimant, other: _Claimant) -> bool:
    def targets(claimant: _Claimant) -> set[tuple[str | None, str]]:
        return {(backend.namespace, backend.name.text) for backend in claimant.match.backends}

    first, second = one.route.resource, other.route.resource
    if targets(one) == targets(other) or relation(cluster, first, second) is Relation.ALTERNATIVES:
        return False
    # Examples route the same host in file after file, even in one folder, and name no namespace.
    return first.source == second.source or bool(first.namespace and second.namespace)
