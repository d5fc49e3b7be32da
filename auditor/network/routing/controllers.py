"""The workload that makes a route's connections: its controller, or its gateway's proxy."""

from msgspec import Struct

from auditor.model.cluster import Cluster, per_cluster
from auditor.model.gaps import Found, Unknown
from auditor.model.label_index import pod_index
from auditor.model.labels import labels_in
from auditor.model.lookup import Miss, Named, resolve
from auditor.model.resources import Resource
from auditor.model.routing import Controller, ControllerPort, Gateway, Listener, TakesTargetPorts
from auditor.model.services import Route, RouteApi, Service, ServicePort
from auditor.model.workloads import Workload
from auditor.network.routing.attachment import attached, root_of
from auditor.network.routing.classes import Served, route_classes, served_by
from auditor.network.selectors import selecting_services

_GATEWAY_LABEL = "gateway.networking.k8s.io/gateway-name"


class Entrance(Struct, frozen=True, eq=False):
    """A TCP port of a LoadBalancer Service, and the port of a controller to which it leads."""

    service: Service
    port: ServicePort
    controller: Controller
    target: ControllerPort


def controller_of(cluster: Cluster, route: Route) -> Workload | None:
    """`None` where the input does not show it, and for what the API server or a sidecar calls."""
    if not route.parents:
        controller = serving(cluster, route)
        return controller.workload if controller else None
    proxies = (proxy_of(cluster, each.gateway) for each in attached(cluster, route))
    return next(filter(None, proxies), None)


def serving(cluster: Cluster, route: Route) -> Controller | None:
    verdict = route_classes(cluster).get(route) if cluster.facts(Controller) else None
    return verdict.controller if isinstance(verdict, Served) else None


@per_cluster
def gateway_classes(cluster: Cluster) -> dict[Gateway, Served | Miss | Unknown]:
    verdicts: dict[Gateway, Served | Miss | Unknown] = {}
    for gateway in cluster.facts(Gateway):
        if name := gateway.class_name:
            own = gateway.resource
            found = resolve(cluster, own, Named("GatewayClass", name, None, (own.group,)))
            verdicts[gateway] = (
                served_by(cluster, own, found.value[0]) if isinstance(found, Found) else found
            )
    return verdicts


def proxy_of(cluster: Cluster, gateway: Gateway) -> Workload | None:
    return next(iter(proxies_of(cluster, gateway)), None)


def proxies_of(cluster: Cluster, gateway: Gateway) -> list[Workload]:
    gateway = root_of(cluster, gateway)
    verdict = gateway_classes(cluster).get(gateway)
    if isinstance(verdict, Served) and verdict.controller:
        return [verdict.controller.workload]
    if gateway.selector:
        labels = labels_in(gateway.selector)
        return pod_index(cluster).matching(labels, None) if labels else []
    own = gateway.resource
    return pod_index(cluster).matching({_GATEWAY_LABEL: own.name}, own.namespace)


def target_number(port: ServicePort, workload: Workload) -> str:
    """The number on the workload's pods to which a Service's port leads."""
    target = port.target.text
    return next((str(each.number) for each in workload.ports if each.name == target), target)


def bound_port(cluster: Cluster, proxy: Workload, listener: Listener) -> str:
    """Where a gateway picks its own pods, a listener on a Service's port binds its target."""
    ports = (port for service in selecting_services(cluster, proxy) for port in service.ports)
    own = (
        target_number(port, proxy) for port in ports if port.root["port"].text == listener.port.text
    )
    return next(own, listener.port.text)


def is_port_exposed(cluster: Cluster, workload: Workload, number: str, protocol: str) -> bool:
    """Whether a Service or the node leads to this port of its pods."""
    on_node = workload.pod_spec["hostNetwork"].value or any(
        port.root["hostPort"] and str(port.number) == number for port in workload.ports
    )
    return bool(on_node) or any(
        target_number(port, workload) == number or _is_undecided(port, workload)
        for service in selecting_services(cluster, workload)
        for port in service.ports
        if port.protocol == protocol or port.root["protocol"].unresolved
    )


def _is_undecided(port: ServicePort, workload: Workload) -> bool:
    own = (each.root[key] for each in workload.ports for key in ("name", "containerPort"))
    return any(field.unresolved for field in (port.target, port.root["port"], *own))


def frontends_of(cluster: Cluster, controller: Workload) -> list[Service]:
    """The Services that lead to it from outside."""
    return [service for service in selecting_services(cluster, controller) if service.is_exposed]


@per_cluster
def entrances(cluster: Cluster) -> list[Entrance]:
    return [
        Entrance(service, port, controller, target)
        for controller in cluster.facts(Controller)
        for service in frontends_of(cluster, controller.workload)
        if service.type == "LoadBalancer"
        for port in service.ports
        for target in controller.ports
        if port.protocol == target.protocol == "TCP"
        if target_number(port, controller.workload) == target.number.text
    ]


def accepts_target_port(cluster: Cluster, route: Route) -> bool:
    """Its controller decides; where the input has none, its class, or else the Ingress itself."""
    verdict, decider = route_classes(cluster).get(route), route.resource
    if isinstance(verdict, Served) and (known := verdict.controller or verdict.route_class):
        decider = known.resource
    return route.api is RouteApi.INGRESS and decider in _taking_target_ports(cluster)


@per_cluster
def _taking_target_ports(cluster: Cluster) -> set[Resource]:
    return {fact.resource for fact in cluster.facts(TakesTargetPorts)}
