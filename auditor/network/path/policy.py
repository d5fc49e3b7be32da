"""What policies say of a journey. A denied one is broken, whether or not a rule reports it."""

from collections.abc import Iterator

from auditor.documents.fields import Field
from auditor.findings.breaks import Journey, Stage
from auditor.findings.wording import listing
from auditor.model.cluster import Cluster, per_cluster
from auditor.model.gaps import Unknown
from auditor.model.nodes import Node
from auditor.model.policies import OpaquePolicy, Policy
from auditor.model.services import ServicePort
from auditor.model.workloads import Workload
from auditor.network.dns.pod_resolver import uses_cluster_dns
from auditor.network.network_policy.causes import cause_of
from auditor.network.network_policy.dns_access import dns_access
from auditor.network.network_policy.enforcement import unenforcing_plugin
from auditor.network.network_policy.evaluation import (
    Allowed,
    Decision,
    Denied,
    behind,
    decide,
    questions,
    rank,
)
from auditor.network.network_policy.matching import Party, Someone
from auditor.network.network_policy.needs import unmet_needs
from auditor.network.network_policy.paths import route_paths
from auditor.network.path.hops import Hop, State, Through

UNKNOWN_CONTROLLER = "the route's controller is not known"


def hops(
    cluster: Cluster, journey: Journey, doubt: str = UNKNOWN_CONTROLLER
) -> Iterator[Hop | Through]:
    """`doubt` is said where the client is not known, and only some are admitted."""
    if not cluster.facts(Policy) and not cluster.facts(OpaquePolicy):
        yield Hop(Stage.POLICY, State.OK, "the input has no network policy")
        return
    if plugin := unenforcing_plugin(cluster):
        summary = f"{plugin.value} does not enforce network policies"
        yield Hop(Stage.POLICY, State.OK, summary, plugin.at)
        yield Through(Stage.POLICY, [plugin.at])
        return
    source = _source(cluster, journey)
    if isinstance(source, Workload) and uses_cluster_dns(source) and not journey.proxied:
        decision, target = dns_access(cluster, source, "UDP")
        if decision != Allowed():
            yield from _hops(cluster, f"DNS queries of {source}", decision, target.service_port)
    ends = [
        [(question, decide(cluster, question)) for question in questions(source, t.party, t.port)]
        for t in behind(cluster, [journey.port], distinct=True)
    ]
    if not ends:
        yield Hop(Stage.POLICY, State.UNKNOWN, "the pods behind this port are not known")
    # As for the rules, one pod that can be reached is enough.
    for question, decision in min(ends, key=lambda both: max(rank(d) for _, d in both), default=[]):
        what = f"{question.direction} of {question.subject} on {question.port}"
        if source is Someone.NODE:
            what += ", unless the pod is on that node"
        if source is Someone.ANYONE and (rule := _rule_with_peers(decision)):
            summary = f"{what} is open to some pods; {doubt}"
            yield Hop(Stage.POLICY, State.UNKNOWN, summary, rule)
        else:
            yield from _hops(cluster, what, decision, journey.port)


def _rule_with_peers(decision: Decision) -> Field | None:
    rule = decision.rule if isinstance(decision, Allowed) else None
    return rule.root if rule and rule.peers else None


def _source(cluster: Cluster, journey: Journey) -> Party:
    if isinstance(journey.origin, Node):
        return Someone.NODE
    if journey.origin or not journey.proxied:
        return journey.origin or Someone.OUTSIDE
    if _route_callers(cluster).get(id(journey.port)) == {Someone.PLUGIN_PROXY}:
        return Someone.PLUGIN_PROXY
    # The route may show where its controller is not.
    is_cut = any(
        answer.path.source is Someone.ELSEWHERE and isinstance(answer.decision, Denied)
        for answer in unmet_needs(cluster)
        if answer.target.service_port is journey.port
    )
    return Someone.ELSEWHERE if is_cut else Someone.ANYONE


@per_cluster
def _route_callers(cluster: Cluster) -> dict[int, set[Party]]:
    """Who calls through routes, by the identity of the Service port."""
    routes = {route.resource for route in cluster.routes}  # and no monitors
    found: dict[int, set[Party]] = {}
    for path in route_paths(cluster):
        for target in path.targets if path.owner in routes else ():
            found.setdefault(id(target.service_port), set()).add(path.source)
    return found


def _hops(
    cluster: Cluster, what: str, decision: Decision, port: ServicePort | None
) -> Iterator[Hop | Through]:
    if isinstance(decision, Unknown):
        yield Hop(Stage.POLICY, State.UNKNOWN, f"{what}: {decision.reason}", decision.gap.at)
    elif isinstance(decision, Allowed):
        how = f"admitted by {decision.policy}" if decision.policy else "no policy restricts it"
        if decision.rule and decision.rule.lookups:
            how += f", for {listing([name.at.text for name in decision.rule.lookups])}"
        yield Hop(Stage.POLICY, State.OK, f"{what}: {how}", decision.at)
    else:
        cause = cause_of(cluster, decision, port)
        yield Hop(Stage.POLICY, State.BROKEN, f"{what}: {cause.policy} {cause.clause}", cause.at)
        yield Through(Stage.POLICY, [cause.fault(decision.question.port)])
