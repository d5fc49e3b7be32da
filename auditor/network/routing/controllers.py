"""The workload that makes a route's connections to its backends."""

from auditor.model.cluster import Cluster
from auditor.model.routing import Controller
from auditor.model.services import Route, RouteApi
from auditor.model.workloads import Workload
from auditor.network.routing.classes import Served, route_classes

_NGINX = "ingress-nginx"
NGINX_ANNOTATIONS = "nginx.ingress.kubernetes.io/"


def controller_of(cluster: Cluster, route: Route) -> Workload | None:
    """`None` where the input does not show it, and for what the API server or a sidecar calls."""
    if not route.parents:
        controller = serving(cluster, route)
        return controller.workload if controller else None
    # Most clusters have no gateways.
    from auditor.network.routing.attachment import attached
    from auditor.network.routing.gateways import proxy_of

    proxies = (proxy_of(cluster, each.gateway) for each in attached(cluster, route))
    return next(filter(None, proxies), None)


def serving(cluster: Cluster, route: Route) -> Controller | None:
    verdict = route_classes(cluster).get(route) if cluster.facts(Controller) else None
    return verdict.controller if isinstance(verdict, Served) else None


def is_nginx(cluster: Cluster, route: Route) -> bool | None:
    """Whether ingress-nginx serves it; `None` where the input has no controller or class for it."""
    verdict = route_classes(cluster).get(route)
    if isinstance(verdict, Served) and verdict.controller:
        return verdict.controller.product == _NGINX
    if isinstance(verdict, Served) and verdict.route_class:
        return _NGINX in verdict.route_class.controller.text
    return None


def has_annotation(route: Route, prefix: str) -> bool:
    annotations = route.resource.metadata["annotations"].items()
    return any(str(name).startswith(prefix) for name, _ in annotations)


def accepts_target_port(cluster: Cluster, route: Route) -> bool:
    """ingress-nginx alone also takes a Service's `targetPort` as the port of an Ingress backend."""
    if route.api is not RouteApi.INGRESS:
        return False
    known = is_nginx(cluster, route)
    return has_annotation(route, NGINX_ANNOTATIONS) if known is None else known
