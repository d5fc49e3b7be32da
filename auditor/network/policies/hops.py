"""What policies say of a journey. A denied one is broken, whether or not a rule reports it."""

from collections.abc import Iterator

from auditor.model.cluster import Cluster
from auditor.model.gaps import Unknown
from auditor.model.nodes import Node
from auditor.model.policies import OpaquePolicy, Policy
from auditor.model.services import ServicePort
from auditor.model.workloads import Workload
from auditor.network.dns.pod_resolver import uses_cluster_dns
from auditor.network.hops import Hop, Journey, Stage, State
from auditor.network.policies.blocks import blamed, blocks
from auditor.network.policies.causes import cause_of
from auditor.network.policies.dns_access import dns_access
from auditor.network.policies.enforcement import unenforcing_plugin
from auditor.network.policies.evaluation import Allowed, Decision, decide, questions, rank
from auditor.network.policies.matching import Party, Someone
from auditor.network.policies.targets import pod_ports


def hops(cluster: Cluster, journey: Journey) -> Iterator[Hop]:
    if not cluster.facts(Policy) and not cluster.facts(OpaquePolicy):
        yield Hop(Stage.POLICY, State.OK, "the input has no network policy")
        return
    if plugin := unenforcing_plugin(cluster):
        summary = f"{plugin.value} does not enforce network policies"
        yield Hop(Stage.POLICY, State.OK, summary, plugin.at, "policy-not-enforced")
        return
    source = _source(journey)
    if isinstance(source, Workload) and uses_cluster_dns(source) and not journey.proxied:
        decision, target = dns_access(cluster, source, "UDP")
        if decision != Allowed():
            yield _hop(cluster, f"DNS queries of {source}", decision, target.service_port)
    ends = [
        [(question, decide(cluster, question)) for question in questions(source, pods, port)]
        for pods, port in pod_ports(cluster, journey.service, journey.port)
    ]
    if not ends:
        yield Hop(Stage.POLICY, State.UNKNOWN, "the pods behind this port are not known")
    # As for the rules, one pod that can be reached is enough.
    for question, decision in min(ends, key=lambda both: max(rank(d) for _, d in both), default=[]):
        what = f"{question.direction} of {question.subject} on {question.port}"
        hop = _hop(cluster, what, decision, journey.port)
        if source is Someone.ANYONE and hop.state is State.OK and decision != Allowed():
            summary = f"{what} is open to some pods, but the route's controller is not known"
            yield Hop(Stage.POLICY, State.UNKNOWN, summary, hop.at)
        else:
            yield hop


def _source(journey: Journey) -> Party:
    if isinstance(journey.origin, Node):
        return Someone.NODE
    return journey.origin or (Someone.ANYONE if journey.proxied else Someone.OUTSIDE)


def _hop(cluster: Cluster, what: str, decision: Decision, port: ServicePort | None) -> Hop:
    if isinstance(decision, Unknown):
        return Hop(Stage.POLICY, State.UNKNOWN, f"{what}: {decision.reason}", decision.gap.at)
    if isinstance(decision, Allowed):
        how = f"admitted by {decision.policy}" if decision.policy else "no policy restricts it"
        return Hop(Stage.POLICY, State.OK, f"{what}: {how}", decision.at)
    cause = cause_of(cluster, decision, port)
    reported = (
        f"policy-blocks-{block.need.name.lower()}"
        for block in blocks(cluster)
        if block.wanted and blamed(block.cause) == blamed(cause)
        if cause.slip or block.question.port == decision.question.port
    )
    summary = f"{what}: {cause.policy} {cause.clause}"
    return Hop(Stage.POLICY, State.BROKEN, summary, cause.at, next(reported, ""))
