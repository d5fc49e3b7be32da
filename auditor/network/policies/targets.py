"""The pod ports at which a Service port's packets arrive."""

from collections.abc import Iterator

from auditor.model.cluster import Cluster
from auditor.model.services import Service, ServicePort
from auditor.model.workloads import Spread, Workload
from auditor.network.policies.matching import PodPort, pod_port
from auditor.network.selectors import selected_workloads


def pod_ports(
    cluster: Cluster, service: Service, port: ServicePort
) -> Iterator[tuple[Workload, PodPort]]:
    if port.root["protocol"].unresolved:
        return
    for workload in selected_workloads(cluster, service):
        wanted = port.target.text, port.protocol
        named = (p.number for p in workload.ports if (p.name, p.protocol) == wanted)
        number = port.target.integer or next(named, None)
        if number and workload.spread is not Spread.UNTIL_DONE:
            yield workload, pod_port(workload, number, port.protocol)
