"""The pod ports at which a Service port's packets arrive."""

from collections.abc import Iterable, Iterator

from auditor.documents.fields import Field
from auditor.model.cluster import Cluster
from auditor.model.services import Service, ServicePort
from auditor.model.workloads import Spread, Workload
from auditor.network.policies.evaluation import Decision, may_reach, rank
from auditor.network.policies.matching import Party, PodPort, pod_port
from auditor.network.selectors import selected_workloads
from auditor.records import record


@record
class Target:
    """Where packets arrive, and the Service that they go through. `at` is a line that shows it."""

    party: Party
    port: PodPort
    service: Service | None = None
    service_port: ServicePort | None = None
    at: Field | None = None

    def __str__(self) -> str:
        if self.service:
            return f"{self.service_port} of {self.service}"
        return f"{self.port} of {self.party}"


def behind(cluster: Cluster, service: Service, ports: Iterable[ServicePort]) -> Iterator[Target]:
    for port in ports:
        for workload in selected_workloads(cluster, service):
            number = port.target.integer or _named(workload, port)
            is_known = not port.root["protocol"].unresolved
            if number and is_known and workload.spread is not Spread.UNTIL_DONE:
                yield Target(workload, pod_port(workload, number, port.protocol), service, port)


def _named(workload: Workload, port: ServicePort) -> int | None:
    wanted = port.target.text, port.protocol
    return next((p.number for p in workload.ports if (p.name, p.protocol) == wanted), None)


def best_answer(
    cluster: Cluster, source: Party, targets: Iterable[Target]
) -> tuple[Decision, Target] | None:
    """One target that can be reached is enough. `None` if there are none."""
    answers = ((may_reach(cluster, source, each.party, each.port), each) for each in targets)
    return min(answers, key=lambda answer: rank(answer[0]), default=None)
