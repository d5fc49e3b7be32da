"""A controller speaks plain HTTP to a port that serves TLS, or the other way round.

ingress-nginx goes by its `backend-protocol` annotation alone, whatever the port's name or number. A
Gateway speaks TLS to each port that a BackendTLSPolicy targets. The pods are ready, but requests
get 502 or 503, or 400 with "The plain HTTP request was sent to HTTPS port". What the port serves is
read from the `scheme` of the probes that use it.

Set `nginx.ingress.kubernetes.io/backend-protocol` to match, give the policy's target a
`sectionName`, or name another port of the Service.
"""

from collections.abc import Iterator

from auditor.api import (
    Assumes,
    Breaks,
    Clients,
    Cluster,
    Field,
    Finding,
    Found,
    Label,
    Level,
    Route,
    ServicePort,
    Stage,
    rule,
)
from auditor.model.cluster import grouped
from auditor.model.routing import BackendTls
from auditor.model.services import RouteApi
from auditor.network import BackendPath, backend_paths
from auditor.network.backends import governed_paths
from auditor.network.injection import may_get_proxy
from auditor.network.listening import probe_if_all
from auditor.network.routing.classes import Served, route_classes
from auditor.network.selectors import selected_workloads

_PREFIX = "nginx.ingress.kubernetes.io/"
_PROTOCOL = f"{_PREFIX}backend-protocol"
_USES_TLS = {"": False, "HTTP": False, "GRPC": False, "HTTPS": True, "GRPCS": True}
# With these the annotation does not decide.
_OVERRIDES = ("ssl-passthrough", "configuration-snippet", "server-snippet", "canary")


@rule("backend-scheme-mismatch", level=Level.ERROR)
def check(cluster: Cluster) -> Iterator[Finding]:
    by_port = grouped(
        ((path, port) for path in backend_paths(cluster) for port in path.ports),
        lambda pair: pair[1],
    )
    for port, pairs in by_port.items():
        routes = grouped((path for path, _ in pairs), lambda path: path.route)
        wrong = {route: probe for route in routes if (probe := _contrary(cluster, route, port))}
        for route, probe in wrong.items():
            # A journey does not say which route made it, so it breaks only if each of them does.
            breaks = [Breaks(port, Stage.POD_PORT, Clients.PROXIES)]
            if len(wrong) < len(routes):
                breaks = [Breaks(path.backend, Stage.POD_PORT) for path in routes[route]]
            yield _finding(routes[route][0], port, probe, breaks)
    for policy in cluster.facts(BackendTls):
        yield from _of_policy(cluster, policy)


def _of_policy(cluster: Cluster, policy: BackendTls) -> Iterator[Finding]:
    secured = (
        (path, port)
        for path in governed_paths(cluster, policy)
        if isinstance(path.verdict, Found)
        # A sidecar may end the TLS.
        if not any(
            may_get_proxy(cluster, w) for w in selected_workloads(cluster, path.verdict.value)
        )
        for port in path.ports
        if policy.section.text in ("", port.name)
    )
    for port, pairs in grouped(secured, lambda pair: pair[1]).items():
        if probe := probe_if_all(cluster, port, "HTTP"):
            yield Finding(
                f"{policy.resource} has gateways send TLS to {port} of Service "
                f"`{policy.name.text}`, whose pods serve plain HTTP there",
                at=Label(policy.section or policy.name, "not reached over HTTP"),
                related=[Label(probe["scheme"] or probe["port"], "the port is probed over HTTP")],
                help="target only a port that serves TLS, and have the routes name that one",
                unless=[Assumes("the port speaks only what its probes do")],
                breaks=[Breaks(path.backend, Stage.POD_PORT) for path, _ in pairs],
            )


def _finding(path: BackendPath, port: ServicePort, probe: Field, breaks: list[Breaks]) -> Finding:
    ingress, scheme = path.route.resource, probe["scheme"].text or "HTTP"
    sent, served = ("plain HTTP", "TLS") if scheme == "HTTPS" else ("TLS", "plain HTTP")
    backend = f"{port} of Service `{path.backend.name.text}`"
    return Finding(
        f"{ingress} sends {sent} to {backend}, whose pods serve {served} there",
        at=Label(ingress.annotation(_PROTOCOL) or path.backend.port, f"not reached over {scheme}"),
        related=[
            Label(probe["scheme"] or probe["port"], f"the port is probed over {scheme}"),
            Label(ingress.at, "its annotations decide"),
        ],
        help=f"set the annotation `{_PROTOCOL}: {scheme}`",
        unless=[Assumes("ingress-nginx serves it, and the port speaks only what its probes do")],
        breaks=breaks,
    )


def _contrary(cluster: Cluster, route: Route, port: ServicePort) -> Field | None:
    """A probe of the port, if all of them use the scheme that the route does not."""
    if route.api is not RouteApi.INGRESS or not _is_for_nginx(cluster, route):
        return None
    sends_tls = _USES_TLS.get(route.resource.annotation(_PROTOCOL).text.strip().upper())
    overrides = (route.resource.annotation(_PREFIX + name) for name in _OVERRIDES)
    if sends_tls is None or any(each.text not in ("", "false") for each in overrides):
        return None
    return probe_if_all(cluster, port, "HTTP" if sends_tls else "HTTPS")


def _is_for_nginx(cluster: Cluster, route: Route) -> bool:
    match route_classes(cluster).get(route):
        case Served(_, controller) if controller:
            return controller.product == "ingress-nginx"
        case Served(route_class, _) if route_class:
            return "ingress-nginx" in route_class.controller.text
    # F5's controller goes by the same class name, and has annotations of its own.
    keys = (str(key) for key, _ in route.resource.metadata["annotations"].items())
    is_named = route.class_name is not None and "nginx" in route.class_name.text
    return is_named and not any(key.startswith("nginx.org/") for key in keys)
