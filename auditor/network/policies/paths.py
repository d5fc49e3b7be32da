"""The connections that the input shows to be wanted, and those of them that policies cut."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from auditor.documents.fields import Field
from auditor.model.cluster import Cluster, per_cluster
from auditor.model.gaps import Found
from auditor.model.services import Route, Service, ServicePort
from auditor.network.backends import backend_paths
from auditor.network.dns.mentions import Form
from auditor.network.dns.names import lookups
from auditor.network.dns.targets import dialled_ports
from auditor.network.policies.evaluation import Decision, may_reach, rank
from auditor.network.policies.matching import Party, Someone
from auditor.network.policies.targets import pod_ports
from auditor.network.routing import controller_of
from auditor.network.selectors import selected_workloads


@dataclass(frozen=True, slots=True)
class Path:
    """A source that needs one of a Service's `ports`. `at` is the line that shows it."""

    source: Party
    service: Service
    ports: Sequence[ServicePort]
    at: Field
    route: Route | None = None


def follow(cluster: Cluster, path: Path) -> tuple[Decision, ServicePort] | None:
    """The best answer for any of the ports and any of the pods; `None` if there are none."""
    answers = (
        (may_reach(cluster, path.source, workload, target), port)
        for port in path.ports
        for workload, target in pod_ports(cluster, path.service, port)
    )
    return min(answers, key=lambda answer: rank(answer[0]), default=None)


def client_paths(cluster: Cluster) -> Iterator[Path]:
    for client, found in lookups(cluster).items():
        for lookup in found:
            mention = lookup.mention
            if mention.form is Form.FILE or len(lookup.services) != 1 or client.replicas == 0:
                continue
            service = lookup.services[0]
            # A pod can always reach itself, and its own name is often only what it advertises.
            is_own = client in selected_workloads(cluster, service)
            if not is_own or ((client.replicas or 2) > 1 and (service.headless or lookup.name.pod)):
                yield Path(client, service, dialled_ports(cluster, lookup, service), mention.at)


def route_paths(cluster: Cluster) -> Iterator[Path]:
    for found in backend_paths(cluster):
        if isinstance(found.verdict, Found):
            service, wanted = found.verdict.value, found.backend.port.text
            ports = [p for p in service.ports if wanted in (p.name, p.root["port"].text)]
            source = controller_of(cluster, found.route) or _unseen_caller(cluster, found.route)
            yield Path(source, service, ports, found.backend.name, found.route)


def _unseen_caller(cluster: Cluster, route: Route) -> Someone:
    """An Ingress's controller runs in a namespace of its own, unless something there may be it."""
    namespace = route.resource.namespace
    if route.resource.kind != "Ingress" or namespace in _proxy_namespaces(cluster):
        return Someone.ANYONE
    return Someone.ELSEWHERE


@per_cluster
def _proxy_namespaces(cluster: Cluster) -> set[str | None]:
    signs = (
        "ingress",
        "traefik",
        "kong",
        "contour",
        "envoy",
        "haproxy",
        "cloudflared",
        "tailscale",
    )
    return {"kube-system"} | {
        workload.namespace
        for workload in cluster.workloads
        if any(sign in c.image.text for c in workload.containers for sign in signs)
    }


def service_paths(cluster: Cluster) -> Iterator[Path]:
    for service in cluster.services:
        is_exposed = service.type in ("LoadBalancer", "NodePort")
        for port in service.ports:
            yield Path(Someone.ANYONE, service, [port], port.root["port"])
            if is_exposed:
                yield Path(Someone.OUTSIDE, service, [port], service.spec["type"])
