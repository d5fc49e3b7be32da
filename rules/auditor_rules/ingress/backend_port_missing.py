"""An Ingress backend names a port that its Service does not have.

The Ingress is accepted, and requests for that path get 503 or 404.

Use the Service's `port` or that port's `name`, not its `targetPort` or the container's port name.
ingress-nginx alone also accepts the `targetPort`; behind it, that is a note.
"""

from collections.abc import Iterator

from auditor.api import Cluster, Finding, Label, Level, Route, rule
from auditor.network import NoServicePort, backend_paths
from auditor_rules.phrases import listing


@rule("backend-port-missing", level=Level.ERROR)
def check(cluster: Cluster) -> Iterator[Finding]:
    for path in backend_paths(cluster):
        if not isinstance(path.verdict, NoServicePort):
            continue
        service, by_target, port = path.verdict.service, path.verdict.by_target, path.backend.port
        # `port: 80` or `port: {numbr: 80}` is the schema's finding.
        if port.path[-1] == "port" and (port.text or any(v for _, v in port.items())):
            continue
        offered = [f"{p.number} (`{p.name}`)" if p.name else p.number for p in service.ports]
        related = [Label(service.spec["ports"], f"it has {listing(offered) or 'no ports'}")]
        remedy = "name one of the Service's ports"
        if by_target:
            related = [Label(by_target.target, f"this is the target of port {by_target.number}")]
            remedy = f"use the Service's port, {by_target.number}"
        tolerated = by_target is not None and _is_served_by_ingress_nginx(cluster, path.route)
        fault = f"port `{port.text}`, which {service} does not have"
        yield Finding(
            f"{path.route} sends requests to {fault if port.text else f'no port of {service}'}",
            at=Label(port, "only ingress-nginx accepts this" if tolerated else "no such port"),
            related=related,
            help=remedy,
            level=Level.NOTE if tolerated else Level.ERROR,
        )


def _is_served_by_ingress_nginx(cluster: Cluster, route: Route) -> bool:
    resource = route.resource
    annotations = (name for name, _ in resource.metadata["annotations"].items())
    return any(name.startswith("nginx.ingress.kubernetes.io/") for name in annotations) or any(
        found.name == resource.spec["ingressClassName"].text
        and found.spec["controller"].text == "k8s.io/ingress-nginx"
        for found in cluster.of_kind("IngressClass", "networking.k8s.io")
    )
