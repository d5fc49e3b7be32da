"""Which Service port a route's backend names."""

from dataclasses import dataclass

from auditor.model.cluster import Cluster, grouped, per_cluster
from auditor.model.gaps import Found, Unknown
from auditor.model.resources import may_share_namespace, nearness
from auditor.model.services import Backend, Route, Service, ServicePort
from auditor.network.absence import empty_namespace, misspelt_field, undecided
from auditor.network.nearness import meant_by
from auditor.network.spelling import has_slip_for, is_typo


@dataclass(frozen=True, slots=True)
class NoService:
    """`similar` is a `near_miss`, a longer or shorter name, or a namesake in another namespace."""

    similar: Service | None
    near_miss: bool


@dataclass(frozen=True, slots=True)
class NoServicePort:
    """`by_target` is the port whose `targetPort` the backend gives by mistake."""

    service: Service
    by_target: ServicePort | None


@dataclass(frozen=True, slots=True)
class BackendPath:
    route: Route
    backend: Backend
    verdict: Found[Service] | NoService | NoServicePort | Unknown


@per_cluster
def _services_by_name(cluster: Cluster) -> dict[str, list[Service]]:
    return grouped(cluster.services, lambda service: service.name)


@per_cluster
def backend_paths(cluster: Cluster) -> list[BackendPath]:
    return [
        BackendPath(route, backend, _follow(cluster, route, backend))
        for route in cluster.routes
        for backend in route.backends
    ]


def _follow(
    cluster: Cluster, route: Route, backend: Backend
) -> Found[Service] | NoService | NoServicePort | Unknown:
    namesakes = _services_by_name(cluster).get(backend.name.text, [])
    reachable = [s for s in namesakes if may_share_namespace(s.namespace, backend.namespace)]
    if not reachable:
        return _why_absent(cluster, route, backend, namesakes)
    verdicts = [_port_of(s, route, backend) for s in meant_by(cluster, route.resource, reachable)]
    # Of equally near definitions, any one may be the one that is applied.
    return next((found for found in verdicts if isinstance(found, Found)), verdicts[0])


def _port_of(
    service: Service, route: Route, backend: Backend
) -> Found[Service] | NoServicePort | Unknown:
    wanted = backend.port.text
    # An ExternalName is a DNS alias; controllers take a port number from the backend.
    if service.type == "ExternalName" and wanted.isdecimal():
        return Found(service)
    if wanted and any(wanted in (port.name, port.root["port"].text) for port in service.ports):
        return Found(service)
    if has_slip_for(service.spec, "ports"):
        return Unknown(misspelt_field(service.resource.id))
    written = (port.root[key] for port in service.ports for key in ("name", "port"))
    if any(field.unresolved for field in (backend.port, *written)):
        return Unknown(undecided(route.resource.id, "a port"))
    return NoServicePort(service, next((p for p in service.ports if p.target.text == wanted), None))


def _why_absent(
    cluster: Cluster, route: Route, backend: Backend, elsewhere: list[Service]
) -> NoService | Unknown:
    name, namespace = backend.name.text, backend.namespace
    neighbours = [s for s in cluster.services if may_share_namespace(s.namespace, namespace)]
    if backend.name.unresolved or any(s.resource.at.unresolved for s in neighbours):
        return Unknown(undecided(route.resource.id, "a Service's name"))
    neighbours.sort(key=lambda s: (nearness(route.resource, s.resource), s.name), reverse=True)
    gap = cluster.gap_for("Service", namespace, name)
    # Operators name siblings alike (`db-rw`, `db-ro`), so a gap for this very name comes first.
    if gap and gap.names:
        return Unknown(gap)
    if misspelt := next((s for s in neighbours if is_typo(name, s.name)), None):
        return NoService(misspelt, near_miss=True)
    in_own_unit = any(s.resource.unit == route.resource.unit for s in (*neighbours, *elsewhere))
    if gap := gap or (None if in_own_unit else empty_namespace(cluster, namespace)):
        return Unknown(gap)
    longer_or_shorter = (s for s in neighbours if name in s.name or s.name in name)
    return NoService(next(iter(elsewhere), None) or next(longer_or_shorter, None), near_miss=False)
