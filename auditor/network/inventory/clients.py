"""Which workloads call a port of a Service, and which of them the network policies admit."""

from auditor.documents.fields import Field
from auditor.findings.breaks import Stage
from auditor.model.cluster import Cluster, per_cluster
from auditor.model.gaps import Unknown
from auditor.model.services import ServicePort
from auditor.model.workloads import Workload
from auditor.network.network_policy.causes import cause_of
from auditor.network.network_policy.enforcement import unenforcing_plugin
from auditor.network.network_policy.evaluation import Allowed, Decision, Denied, behind, best_answer
from auditor.network.network_policy.paths import client_paths
from auditor.network.path.hops import Hop, State


@per_cluster
def calls(cluster: Cluster) -> dict[tuple[object, Field], Field]:
    """For a workload and the line of a Service's port, the setting in which it names that port."""
    return {
        (path.source, target.service_port.root): path.at
        for path in client_paths(cluster)
        for target in path.targets
        if target.service_port
    }


def admission(cluster: Cluster, client: Workload, port: ServicePort) -> Decision | None:
    """`None` if the pods behind the port are not known."""
    answer = best_answer(cluster, client, behind(cluster, [port], distinct=True))
    return answer and (Allowed() if unenforcing_plugin(cluster) else answer[0])


def explained(cluster: Cluster, decision: Decision | None, port: ServicePort) -> Hop:
    match decision:
        case Denied():
            cause = cause_of(cluster, decision, port)
            direction = decision.question.direction
            summary = f"{cause.policy} does not admit this {direction}"
            return Hop(Stage.POLICY, State.BROKEN, summary, cause.at)
        case Allowed(policy) if policy:
            return Hop(Stage.POLICY, State.OK, f"{policy} admits it", decision.at)
        case Allowed() if plugin := unenforcing_plugin(cluster):
            return Hop(Stage.POLICY, State.OK, f"{plugin.value} enforces no policy", plugin.at)
        case Allowed():
            return Hop(Stage.POLICY, State.OK, "no policy restricts it")
        case Unknown(gap):
            return Hop(Stage.POLICY, State.UNKNOWN, gap.reason, gap.at)
    return Hop(Stage.POLICY, State.UNKNOWN, "the pods behind this port are not known")
