"""The workload that makes a route's connections to its backends."""

from auditor.model.cluster import Cluster
from auditor.model.routing import Controller, Gateway
from auditor.model.services import Route, RouteApi
from auditor.model.workloads import Workload
from auditor.network.labels import Mismatch, Slip, compare
from auditor.network.pod_index import pod_index
from auditor.network.routing.attachment import attached
from auditor.network.routing.classes import Served, gateway_classes, route_classes
from auditor.network.routing.lookup import unseen_installation
from auditor.network.spelling import is_pair

_GATEWAY_LABEL = "gateway.networking.k8s.io/gateway-name"
_NGINX = "ingress-nginx"


def controller_of(cluster: Cluster, route: Route) -> Workload | None:
    """`None` where the input does not show it, and for what the API server or a sidecar calls."""
    if controller := serving(cluster, route):
        return controller.workload
    proxies = (proxy_of(cluster, each.gateway) for each in attached(cluster, route))
    return next(filter(None, proxies), None)


def serving(cluster: Cluster, route: Route) -> Controller | None:
    verdict = route_classes(cluster).get(route)
    return verdict.controller if isinstance(verdict, Served) else None


def proxy_of(cluster: Cluster, gateway: Gateway) -> Workload | None:
    verdict = gateway_classes(cluster).get(gateway)
    if isinstance(verdict, Served) and verdict.controller:
        return verdict.controller.workload
    if gateway.selector:
        labels = {key: value.text for key, value in gateway.selector.items()}
        found = pod_index(cluster).matching(labels, None) if labels else []
    else:
        own = gateway.resource
        found = pod_index(cluster).matching({_GATEWAY_LABEL: own.name}, own.namespace)
    return next(iter(found), None)


def missed_proxy(cluster: Cluster, gateway: Gateway) -> Mismatch | None:
    """The proxy that a gateway's selector just misses. With none near, it runs from elsewhere."""
    selector = dict(gateway.selector.items()) if gateway.selector else {}
    if not selector or proxy_of(cluster, gateway) or any(v.unresolved for v in selector.values()):
        return None
    labels = {key: value.text for key, value in selector.items()}
    if any(gap.is_known_to_label(None, labels) for gap in cluster.gaps):
        return None
    near = pod_index(cluster).one_short(labels, None)
    for mismatch in (compare(workload, selector, key) for workload, key in near):
        carried = mismatch.carried
        if carried is None or carried.unresolved:
            continue
        # Istio's charts label the same proxy `ingress` or `ingressgateway`, by the release's name.
        alike = mismatch.wanted.text.startswith(carried.text) and mismatch.slip is Slip.OTHER_VALUE
        if mismatch.slip <= Slip.VALUE_TYPO and not is_pair(mismatch.wanted.text, carried.text):
            return mismatch
        if alike and not unseen_installation(cluster):
            return mismatch
    return None


def accepts_target_port(cluster: Cluster, route: Route) -> bool:
    """ingress-nginx alone also takes a Service's `targetPort` as the port of an Ingress backend."""
    if route.api is not RouteApi.INGRESS:
        return False
    verdict = route_classes(cluster)[route]
    if isinstance(verdict, Served) and verdict.controller:
        return verdict.controller.product == _NGINX
    if isinstance(verdict, Served) and verdict.route_class:
        return _NGINX in verdict.route_class.controller.text
    annotations = (str(name) for name, _ in route.resource.metadata["annotations"].items())
    return any(name.startswith("nginx.ingress.kubernetes.io/") for name in annotations)
