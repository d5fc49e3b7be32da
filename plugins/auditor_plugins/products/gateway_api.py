"""The Gateway API: Gateways, ListenerSets, routes, ReferenceGrants and BackendTLSPolicies."""

from collections.abc import Iterable, Iterator

from auditor.api import Backend, Cluster, Field, Resource, Route, hookimpl
from auditor.model.resources import may_share_namespace
from auditor.model.routing import (
    BackendTls,
    Gateway,
    Grant,
    Listener,
    Parent,
    Purpose,
    Reference,
    TypedReference,
    namespace_in,
)
from auditor.model.services import Match, PathType, RouteApi

_GROUP = "gateway.networking.k8s.io"
_PARENT_GROUPS = {
    "Gateway": _GROUP,
    "ListenerSet": _GROUP,
    "XListenerSet": "gateway.networking.x-k8s.io",
}
_ROUTE_KINDS = ("HTTPRoute", "GRPCRoute", "TLSRoute", "TCPRoute", "UDPRoute")
_KINDS_BY_PROTOCOL = {
    "HTTP": frozenset({"HTTPRoute", "GRPCRoute"}),
    "HTTPS": frozenset({"HTTPRoute", "GRPCRoute"}),
    "TLS": frozenset({"TLSRoute", "TCPRoute"}),
    "TCP": frozenset({"TCPRoute"}),
    "UDP": frozenset({"UDPRoute"}),
}
_CALLING_FILTERS = ("requestMirror", "externalAuth")
_PATH_TYPES = {"Exact": PathType.EXACT, "RegularExpression": PathType.REGEX}


@hookimpl
def cluster_auditor_interpret(cluster: Cluster) -> Iterator[object]:
    for kind, group in _PARENT_GROUPS.items():
        for found in cluster.of_kind(kind, group):
            yield from _gateway(found)
    for found in cluster.of_kind("GatewayClass", _GROUP):
        yield from _typed(found, Purpose.PARAMETERS, [found.spec["parametersRef"]])
    routes = [_route(found) for kind in _ROUTE_KINDS for found in cluster.of_kind(kind, _GROUP)]
    for route in routes:
        yield from (route, *route.parents, *_extensions(route))
    for found in cluster.of_kind("BackendTLSPolicy", _GROUP):
        yield from _tls_policy(found, routes)
    for found in cluster.of_kind("ReferenceGrant", _GROUP):
        yield Grant(
            found,
            tuple(
                (entry["kind"].text, entry["namespace"])
                for entry in found.spec["from"]
                if entry["group"].value in (None, *_PARENT_GROUPS.values())
                or entry["group"].unresolved
            ),
            tuple(
                (entry["kind"].text, entry["name"])
                for entry in found.spec["to"]
                if entry["kind"].text not in ("Service", "Secret") or _is_core(entry)
            ),
        )


def _is_core(reference: Field) -> bool:
    return reference["group"].text in ("", "core") or reference["group"].unresolved


def _typed(
    owner: Resource, purpose: Purpose, entries: Iterable[Field], *stops: object
) -> list[TypedReference]:
    """Unless it `stops` something else, a path goes through the reference itself."""
    usual = "Service" if purpose is Purpose.BACKEND else "Secret"
    named = ((e, Reference.written(e["kind"].text or usual, e, owner)) for e in entries if e)
    return [TypedReference(owner, purpose, e, each, stops or (each,)) for e, each in named]


def _gateway(found: Resource) -> Iterator[Gateway | TypedReference]:
    spec, listeners = found.spec, []
    for entry in spec["listeners"]:
        certificates = _typed(found, Purpose.CERTIFICATE, entry["tls"]["certificateRefs"])
        listeners.append(_listener(entry, tuple(each.reference for each in certificates)))
        # One that passes TLS through ignores them.
        yield from () if entry["tls"]["mode"].text == "Passthrough" else certificates
    own, parent = _own_certificates(found), spec["parentRef"]
    gateway = Gateway(
        found,
        tuple(listeners),
        spec["gatewayClassName"] or None,
        certificates=tuple(each.reference for each in own),
        parent=Reference.written("Gateway", parent, found) if parent["name"].text else None,
        admits_sets=spec["allowedListeners"]["namespaces"],
    )
    yield gateway
    yield from own
    yield from _typed(found, Purpose.PARAMETERS, [spec["infrastructure"]["parametersRef"]], gateway)


def _listener(entry: Field, certificates: tuple[Reference, ...]) -> Listener:
    protocol, allowed = entry["protocol"].text, entry["allowedRoutes"]
    namespaces = allowed["namespaces"]
    listed = frozenset(item["kind"].text for item in allowed["kinds"])
    kinds = _KINDS_BY_PROTOCOL.get(protocol)
    if listed:
        # The list narrows what the protocol can carry, and never widens it.
        kinds = listed if kinds is None else listed & kinds
    return Listener(
        entry,
        entry["name"].text,
        entry["port"],
        protocol,
        entry["hostname"],
        admits=namespaces["from"].text or "Same",
        admits_at=namespaces["from"] or entry["name"],
        selector=namespaces["selector"] if namespaces["from"].text == "Selector" else None,
        kinds=kinds,
        kinds_at=allowed["kinds"] if listed else entry["protocol"],
        certificates=certificates,
    )


def _own_certificates(gateway: Resource) -> list[TypedReference]:
    """The one that it shows to backends, and the authorities by which it checks clients."""
    tls = gateway.spec["tls"]
    fronts = tls["frontend"]["default"], *(entry["tls"] for entry in tls["frontend"]["perPort"])
    authorities = (item for front in fronts for item in front["validation"]["caCertificateRefs"])
    shown = _typed(gateway, Purpose.CERTIFICATE, [tls["backend"]["clientCertificateRef"]])
    return shown + _typed(gateway, Purpose.AUTHORITY, authorities)


def _tls_policy(policy: Resource, routes: list[Route]) -> Iterator[BackendTls | TypedReference]:
    targets = policy.spec["targetRefs"]
    whole = [entry["name"].text for entry in targets if not entry["sectionName"].text]
    backends = (
        backend
        for route in routes
        for backend in route.backends
        if backend.name.text in whole and may_share_namespace(backend.namespace, policy.namespace)
    )
    authorities = policy.spec["validation"]["caCertificateRefs"]
    yield from _typed(policy, Purpose.AUTHORITY, authorities, *backends)
    yield from _typed(policy, Purpose.TARGET, targets)
    for entry in filter(_is_service, targets):
        yield BackendTls(policy, entry["name"], entry["sectionName"])


def _extensions(route: Route) -> Iterator[TypedReference]:
    """What its rules name besides Services."""
    owner = route.resource
    for rule in owner.spec["rules"]:
        others = [e for e in rule["backendRefs"] if not _is_service(e) and e["weight"].value != 0]
        # No object has an `@` in its name. A controller may read one in a way of its own.
        others = [entry for entry in others if "@" not in entry["name"].text]
        filters = [item["extensionRef"] for item in rule["filters"] if item["extensionRef"]]
        if others or filters:
            own = [match for match in route.matches if match.at.path[: len(rule.path)] == rule.path]
            yield from _typed(owner, Purpose.BACKEND, others, *own)
            yield from _typed(owner, Purpose.FILTER, filters, *own)


def _route(route: Resource) -> Route:
    hosts = tuple(host for host in route.spec["hostnames"] if host.text)
    backends: list[Backend] = []
    matches: list[Match] = []
    for rule in route.spec["rules"]:
        own = _backends(list(rule["backendRefs"]), route)
        backends += [*own, *_backends(_called_by_filters(rule), route)]
        if route.kind in ("HTTPRoute", "GRPCRoute", "TLSRoute"):
            matches += [_match(entry, own, hosts) for entry in rule["matches"]]
            matches += [] if rule["matches"].value else [Match(rule, own, hosts)]
    parents = tuple(
        Parent(Reference.written(kind, entry, route), entry["sectionName"], entry["port"])
        for entry in route.spec["parentRefs"]
        if (kind := entry["kind"].text or "Gateway") in _PARENT_GROUPS
        if entry["name"].text and entry["group"].value in (None, _PARENT_GROUPS[kind])
    )
    return Route(route, tuple(backends), RouteApi.GATEWAY, tuple(matches), hosts, parents=parents)


def _called_by_filters(rule: Field) -> list[Field]:
    filters = (item for holder in (rule, *rule["backendRefs"]) for item in holder["filters"])
    return [item[key]["backendRef"] for item in filters for key in _CALLING_FILTERS]


def _match(entry: Field, backends: tuple[Backend, ...], hosts: tuple[Field, ...]) -> Match:
    path = entry["path"]
    return Match(
        path["value"] or entry,
        backends,
        hosts,
        path["value"].text or "/",
        _PATH_TYPES.get(path["type"].text, PathType.SEGMENTS),
        conditional=any(entry[key].value for key in ("headers", "queryParams", "method")),
    )


def _backends(entries: list[Field], route: Resource) -> tuple[Backend, ...]:
    return tuple(
        Backend(
            entry["name"],
            entry["port"],
            namespace_in(entry, route),
            entry["namespace"],
            "UDP" if route.kind == "UDPRoute" else "TCP",
            idle=entry["weight"].value == 0,
        )
        for entry in entries
        if _is_service(entry)
    )


def _is_service(entry: Field) -> bool:
    return bool(entry["name"].text) and entry["kind"].text in ("", "Service") and _is_core(entry)
