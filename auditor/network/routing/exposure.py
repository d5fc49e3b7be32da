"""Where a controller and the Services around it do not fit: its own ports, and DNS aliases."""

from collections.abc import Sequence

from auditor.model.cluster import Cluster, per_cluster
from auditor.model.gaps import Found
from auditor.model.routing import Controller
from auditor.model.services import Service, ServicePort, Stream
from auditor.model.workloads import Workload
from auditor.network.backends import BackendPath, services_in
from auditor.network.routing.controllers import serving
from auditor.network.selectors import selected_workloads
from auditor.records import record


@record
class Unexposed:
    """`fronts` are the Services that lead to the controller from outside."""

    stream: Stream
    fronts: Sequence[Service]


def services_of(cluster: Cluster, workload: Workload) -> list[Service]:
    nearby = services_in(cluster, workload.namespace)
    return [service for service in nearby if workload in selected_workloads(cluster, service)]


def is_front(service: Service) -> bool:
    return service.type in ("LoadBalancer", "NodePort") or bool(service.spec["externalIPs"].value)


@per_cluster
def unexposed_streams(cluster: Cluster) -> list[Unexposed]:
    found = []
    for stream in cluster.facts(Stream):
        workload, services = stream.controller, services_of(cluster, stream.controller)
        on_node = workload.pod_spec["hostNetwork"].value or any(
            port.root["hostPort"] and str(port.number) == stream.port.text
            for port in workload.ports
        )
        reached = any(_leads_to(port, stream) for service in services for port in service.ports)
        fronts = list(filter(is_front, services))
        if fronts and stream.port.text.isdecimal() and not (on_node or reached):
            found.append(Unexposed(stream, fronts))
    return found


def _leads_to(port: ServicePort, stream: Stream) -> bool:
    target = port.target
    numbers = [str(each.number) for each in stream.controller.ports if each.name == target.text]
    same = stream.port.text in (target.text, *numbers) or target.unresolved
    return same and port.protocol == stream.backend.protocol


def refusing_alias(cluster: Cluster, path: BackendPath) -> Controller | None:
    """The controller, if the backend is an ExternalName and it does not follow those."""
    if not (isinstance(path.verdict, Found) and path.verdict.value.type == "ExternalName"):
        return None
    controller, group = serving(cluster, path.route), path.route.resource.group
    if controller is None:
        return None
    # Of several installations, any one may be meant.
    alike = (each for each in cluster.facts(Controller) if each.product == controller.product)
    return controller if all(group in each.refuses_external_names for each in alike) else None
