"""The wanted connections that policies do not plainly admit."""

from collections.abc import Iterable, Iterator
from enum import Enum, auto

from msgspec import Struct
from msgspec.structs import replace

from auditor.model.cluster import Cluster, per_cluster
from auditor.model.conventions import API_SERVER_NAMESPACES
from auditor.model.gaps import Gap, Unknown
from auditor.model.policies import Direction, OpaquePolicy, Policy
from auditor.network.dns.cluster_dns import dns_services
from auditor.network.dns.pod_resolver import uses_cluster_dns
from auditor.network.network_policy.dns_access import dns_access
from auditor.network.network_policy.enforcement import unenforcing_plugin
from auditor.network.network_policy.evaluation import (
    Allowed,
    Decision,
    Denied,
    Plausible,
    Target,
    best_answer,
)
from auditor.network.network_policy.matching import PodPort, covers_port
from auditor.network.network_policy.paths import (
    Path,
    api_server_paths,
    client_paths,
    intended_paths,
    route_paths,
    service_paths,
)
from auditor.network.network_policy.selection import policy_index


class Need(Enum):
    """What shows that a connection is wanted."""

    DNS = auto()
    CLIENT = auto()
    ROUTE = auto()
    API_SERVER = auto()
    SERVICE = auto()


class Answer(Struct, frozen=True):
    """The decision on the best of the targets that `path` needs one of."""

    need: Need
    path: Path
    decision: Decision
    target: Target


@per_cluster
def unmet_needs(cluster: Cluster) -> list[Answer]:
    """A rule that may well admit a connection is as good as the files can show."""
    has_policies = bool(cluster.facts(Policy)) or bool(cluster.facts(OpaquePolicy))
    if not has_policies or unenforcing_plugin(cluster):
        return []
    answers = (
        *_answers(cluster, Need.CLIENT, client_paths(cluster)),
        *_answers(cluster, Need.CLIENT, intended_paths(cluster)),
        *_answers(cluster, Need.ROUTE, route_paths(cluster)),
        *_answers(cluster, Need.SERVICE, service_paths(cluster)),
        *_platform_answers(cluster),
    )
    unmet = (each for each in answers if not isinstance(each.decision, Allowed | Plausible))
    return sorted(unmet, key=lambda answer: answer.need.value)


def _answers(cluster: Cluster, need: Need, paths: Iterable[Path]) -> Iterator[Answer]:
    for path in paths:
        if best := best_answer(cluster, path.source, path.targets):
            yield Answer(need, path, *best)


def _platform_answers(cluster: Cluster) -> Iterator[Answer]:
    """Only a policy for egress, or one for the DNS pods, can cut DNS or the API server off."""
    if Direction.EGRESS not in policy_index(cluster).directions and not dns_services(cluster):
        return
    yield from (Answer(Need.DNS, *answer) for answer in _dns_answers(cluster))
    yield from map(
        _unless_by_its_pods, _answers(cluster, Need.API_SERVER, api_server_paths(cluster))
    )


def _unless_by_its_pods(answer: Answer) -> Answer:
    """Where API servers are pods on the host's network, only some plugins match them."""
    denial = answer.decision
    for policy in denial.policies if isinstance(denial, Denied) and not denial.rule else ():
        for rule in policy.admitting(Direction.EGRESS):
            selectors = repr([peer.namespaces.value for peer in rule.peers])
            is_named = any(repr(name) in selectors for name in API_SERVER_NAMESPACES)
            if is_named and covers_port(rule, PodPort(6443, "TCP")):
                reason = f"{policy} selects the API server's pods, which not every plugin matches"
                gap = Gap(policy.resource.id, reason, at=rule.root, advisory=True)
                return replace(answer, decision=Unknown(gap))
    return answer


def _dns_answers(cluster: Cluster) -> Iterator[tuple[Path, Decision, Target]]:
    """For each client: over UDP, or over TCP if it takes a rule to admit UDP."""
    for client in filter(uses_cluster_dns, cluster.workloads):
        if client.pod_spec["dnsConfig"]["nameservers"].value or client.replicas == 0:
            continue
        decision, target = dns_access(cluster, client, "UDP")
        if isinstance(decision, Allowed) and decision.policy:
            decision, target = dns_access(cluster, client, "TCP")
        yield Path(client, [target], client.resource, client.resource.at), decision, target
