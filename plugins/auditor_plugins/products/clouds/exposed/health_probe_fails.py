"""A cloud's load balancer probes a port or path that cannot answer.

Azure probes a port over HTTP if its `appProtocol` or an annotation says so, by default at `/`. An
ingress controller answers 404 there, so every node is taken for down and connections time out. The
chart of ingress-nginx sets `appProtocol`. The Service counts as Azure's if any Service has one of
Azure's annotations, or a Node is Azure's.

Set `service.beta.kubernetes.io/azure-load-balancer-health-probe-request-path: /healthz`, probe over
TCP, or use `externalTrafficPolicy: Local`.

On Azure and AWS, an annotation that names the probe's port must name a port of the Service.
Otherwise the balancer is not set up.
"""

from collections.abc import Iterator

from auditor.api import (
    Assumes,
    Breaks,
    Clients,
    Cluster,
    Field,
    Finding,
    Label,
    Level,
    Service,
    Stage,
    per_cluster,
    rule,
)
from auditor.model.cluster import grouped
from auditor.network.routing.controllers import Entrance, entrances
from auditor_plugins.products.clouds.prefixes import AWS, AZURE, BETA

_PROBE = f"{AZURE}load-balancer-health-probe-"
_AWS_PORT = f"{AWS}healthcheck-port"


@rule("health-probe-fails", level=Level.ERROR, family="load-balancer")
def check(cluster: Cluster) -> Iterator[Finding]:
    for service in cluster.services_of_type("LoadBalancer"):
        yield from _unknown_ports(service)
    for own in grouped(entrances(cluster), lambda each: each.service).values():
        failing = {each: path for each in own if (path := _failing_path(each))}
        if failing and (sign := _sign_of_azure(cluster)) and not _answers_any_host(cluster):
            yield _finding(failing, sign)


def _of_port(service: Service, number: int | None, setting: str) -> Field:
    return service.resource.annotation(f"{BETA}port_{number}_{setting}")


def _unknown_ports(service: Service) -> Iterator[Finding]:
    names = [port.root["name"] for port in service.ports]
    given = [_of_port(service, port.number, "health-probe_port") for port in service.ports]
    known = {"", "traffic-port", *(name.text for name in names)}
    for wanted in (*given, service.resource.annotation(_AWS_PORT)):
        if wanted.text.lower() in known or wanted.text.isdecimal():
            continue
        if not any(each.unresolved for each in (wanted, *names)):
            yield Finding(
                f"{service} gets no load balancer: it has no port `{wanted.text}` to probe",
                at=Label(wanted, "no such port"),
                related=[Label(name, f"there is `{name.text}`") for name in names[:4] if name],
                help="give the name of one of its ports, or a number",
                unless=[Assumes("that cloud runs the balancer")],
                breaks=[Breaks(service, Stage.NODE, Clients.OUTSIDE)],
            )


def _failing_path(entrance: Entrance) -> Field | None:
    """The path that Azure would ask for, if the controller does not answer there."""
    service, port, target = entrance.service, entrance.port, entrance.target

    def own(setting: str) -> Field:
        return _of_port(service, port.number, setting)

    annotation = service.resource.annotation
    is_probed = service.spec["externalTrafficPolicy"].text in ("", "Cluster") and not (
        own("health-probe_port") or own("no_probe_rule") or own("no_lb_rule")
    )
    declared = port.root["appProtocol"] or port.root["port"].with_value(target.app_protocol or None)
    protocol = own("health-probe_protocol") or declared or annotation(f"{_PROBE}protocol")
    if not (is_probed and target.health_path) or protocol.text.lower() not in ("http", "https"):
        return None
    path = own("health-probe_request-path") or annotation(f"{_PROBE}request-path")
    is_known = not (path.unresolved or service.resource.metadata["annotations"].unresolved)
    is_failing = is_known and not path.text.startswith(target.health_path)
    return (path or protocol.with_value("/")) if is_failing else None


@per_cluster
def _sign_of_azure(cluster: Cluster) -> Field | None:
    annotations = (s.resource.metadata["annotations"].items() for s in cluster.services)
    signs = [v for pairs in annotations for k, v in pairs if str(k).startswith(AZURE)]
    providers = (node.spec["providerID"] for node in cluster.of_kind("Node"))
    return next(iter([*signs, *(p for p in providers if p.text.startswith("azure://"))]), None)


@per_cluster
def _answers_any_host(cluster: Cluster) -> bool:
    """A probe names no host, so only such a route can take it."""
    matches = (match for route in cluster.routes for match in route.matches)
    return any(not any(host.text for host in match.hosts) for match in matches)


def _finding(failing: dict[Entrance, Field], sign: Field) -> Finding:
    first, path = next(iter(failing.items()))
    return Finding(
        f"Azure takes {first.port} of {first.service} for down: it probes `{path.text}`, "
        f"where {first.controller} does not answer 200",
        at=Label(path, f"probed over HTTP at `{path.text}`"),
        related=[Label(sign, "the cluster is on Azure")] if sign.identity != path.identity else [],
        help=f"annotate the Service with `{_PROBE}request-path: {first.target.health_path}`",
        unless=[Assumes("the cluster probes each Service, and no other route takes that path")],
        breaks=[Breaks(each.port, Stage.NODE, Clients.OUTSIDE) for each in failing],
    )
