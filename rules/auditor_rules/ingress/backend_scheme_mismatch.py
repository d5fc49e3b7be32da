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
from auditor.model.routing import BackendScheme, BackendTls
from auditor.network import BackendPath, backend_paths
from auditor.network.backends import governed_paths
from auditor.network.injection import may_get_proxy
from auditor.network.listening import probe_if_all
from auditor.network.routing.classes import Served, route_classes
from auditor.network.selectors import selected_workloads


@rule("backend-scheme-mismatch", level=Level.ERROR)
def check(cluster: Cluster) -> Iterator[Finding]:
    schemes = _served_schemes(cluster)
    by_port = grouped(
        ((path, port) for path in backend_paths(cluster) for port in path.ports),
        lambda pair: pair[1],
    )
    for port, pairs in by_port.items():
        routes = grouped((path for path, _ in pairs), lambda path: path.route)
        wrong = {
            route: probe
            for route in routes
            if (told := schemes.get(route))
            if (probe := probe_if_all(cluster, port, "HTTP" if told.sends_tls else "HTTPS"))
        }
        for route, probe in wrong.items():
            # A journey does not say which route made it, so it breaks only if each of them does.
            breaks = [Breaks(port, Stage.POD_PORT, Clients.PROXIES)]
            if len(wrong) < len(routes):
                breaks = [Breaks(path.backend, Stage.POD_PORT) for path in routes[route]]
            yield _finding(routes[route][0], schemes[route], port, probe, breaks)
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


def _finding(
    path: BackendPath, told: BackendScheme, port: ServicePort, probe: Field, breaks: list[Breaks]
) -> Finding:
    ingress, scheme = path.route.resource, probe["scheme"].text or "HTTP"
    sent, served = ("plain HTTP", "TLS") if scheme == "HTTPS" else ("TLS", "plain HTTP")
    backend = f"{port} of Service `{path.backend.name.text}`"
    return Finding(
        f"{ingress} sends {sent} to {backend}, whose pods serve {served} there",
        at=Label(ingress.annotation(told.key) or path.backend.port, f"not reached over {scheme}"),
        related=[
            Label(probe["scheme"] or probe["port"], f"the port is probed over {scheme}"),
            Label(ingress.at, "its annotations decide"),
        ],
        help=f"set the annotation `{told.key}: {scheme}`",
        unless=[Assumes(f"{told.product} serves it, and the port speaks only what its probes do")],
        breaks=breaks,
    )


def _served_schemes(cluster: Cluster) -> dict[Route, BackendScheme]:
    """For each route, that of the product which serves it."""
    told = grouped(cluster.facts(BackendScheme), lambda scheme: scheme.route)
    return {
        route: scheme
        for route in cluster.routes
        for scheme in told.get(route.resource, ())
        if _serves(cluster, scheme, route)
    }


def _serves(cluster: Cluster, scheme: BackendScheme, route: Route) -> bool:
    match route_classes(cluster).get(route):
        case Served(_, controller) if controller:
            return controller.product == scheme.product
        case Served(route_class, _) if route_class:
            return scheme.product in route_class.controller.text
    return scheme.is_presumed
