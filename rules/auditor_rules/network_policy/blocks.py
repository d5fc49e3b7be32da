"""What the `policy-blocks-*` rules share: the connections that policies cut, each fault once."""

from collections.abc import Hashable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from auditor.api import (
    Breaks,
    Cluster,
    Field,
    Finding,
    Label,
    Level,
    NotChecked,
    Resource,
    Unknown,
    Unseen,
    Workload,
    per_cluster,
)
from auditor.model.label_index import pod_index
from auditor.model.labels import LabelSelector
from auditor.model.policies import Direction, Policy, PolicyRule
from auditor.model.policy_peers import Domain, Peer
from auditor.model.relation import applied_together
from auditor.network.dns.mentions import host_mentions
from auditor.network.dns.pod_resolver import needs_cluster_dns
from auditor.network.dns.spelling import Form
from auditor.network.network_policy.causes import Cause, cause_of
from auditor.network.network_policy.evaluation import Denied, Question, Target
from auditor.network.network_policy.matching import PodPort, Someone, covers_port, pod_port
from auditor.network.network_policy.needs import Answer, Need, unmet_needs
from auditor.network.selectors import selecting_services

# They see the mistake, but not what it cuts.
SELECTOR_RULES = ("policy-selects-no-pods", "policy-selects-no-namespace", "policy-port-undeclared")

_OPTIONAL = ("metric", "prom", "monitor", "exporter", "telemetry", "stats", "debug", "pprof")


class Block(Struct, frozen=True):
    """It is `wanted` if the input shows that it is meant to work, as the line `shown_by` does.

    `owner` is the workload, route or Service that needs the connection.
    """

    need: Need
    owner: Resource
    target: Target
    denied: Denied
    cause: Cause
    wanted: bool
    shown_by: Field | None

    @property
    def question(self) -> Question:
        return self.denied.question


@per_cluster
def _blocks(cluster: Cluster) -> list[Block]:
    """One for each line to edit and port; one for a mistake, whatever it cuts."""
    found: dict[Hashable, Block] = {}
    closed = set()
    every = filter(None, (_block(cluster, answer) for answer in unmet_needs(cluster)))
    for block in sorted(every, key=lambda block: not block.wanted):
        question = block.question
        end = question.direction, question.subject, question.port
        if block.need is not Need.SERVICE or end not in closed:
            found.setdefault(block.cause.fault(question.port), block)
        closed.add(end)
    return list(found.values())


def _block(cluster: Cluster, answer: Answer) -> Block | None:
    """`None` also where the pods seem to be shut on purpose."""
    need, path, denied, target = answer.need, answer.path, answer.decision, answer.target
    if not isinstance(denied, Denied):
        return None
    cause = cause_of(cluster, denied, target.service_port)
    if need is Need.DNS and isinstance(path.source, Workload):
        return _dns_block(cluster, path.source, target, denied, cause)
    wanted = True
    if need is Need.SERVICE and path.source is Someone.ANYONE:
        if not (cause.mistake or denied.policies.gathered(Policy.admitting, Direction.INGRESS)):
            return None
        wanted = cause.mistake or _opens_only_unused_ports(denied) or _is_shut_out(target, denied)
    return Block(need, path.owner, target, denied, cause, wanted, path.at)


def _is_shut_out(target: Target, denied: Denied) -> bool:
    """A policy for these very pods, kept beside their Service, shuts that Service's only port.

    Headless Services have ports for form's sake, and scraping is often left for the user to open.
    """
    service = target.service
    if not service or service.headless or not denied.policies.where(_names_pods):
        return False
    names = (service.name, *(port.name for port in service.ports), *target.port.names)
    if len(service.ports) > 1 or any(word in name for name in names for word in _OPTIONAL):
        return False
    return any(applied_together(service.resource, policy.resource) for policy in denied.policies)


def _opens_only_unused_ports(denied: Denied) -> bool:
    """A policy for these very pods lists ports, and they declare none of them."""
    pods = denied.question.subject
    declared = [pod_port(pods, port.number, port.protocol) for port in pods.ports if port.number]
    rules = denied.policies.where(_names_pods).gathered(Policy.admitting, Direction.INGRESS)
    return bool(rules and declared) and not any(rules.where(_may_cover, port) for port in declared)


def _names_pods(policy: Policy) -> bool:
    return bool(policy.pods.value)


def _may_cover(rule: PolicyRule, port: PodPort) -> bool:
    return covers_port(rule, port) is not False


def _lists(rule: PolicyRule, port: PodPort) -> bool:
    return bool(rule.ports and covers_port(rule, port))


def _dns_block(
    cluster: Cluster, client: Workload, target: Target, denied: Denied, cause: Cause
) -> Block | None:
    name = _name(cluster, client)
    rules = denied.policies.gathered(Policy.admitting, Direction.EGRESS)
    finds_pods = rules.where(_calls_by_name, cluster, client.namespace)
    tries = rules.where(_lists, target.port)
    wanted = bool(name or cause.mistake or finds_pods or tries) and target.port.protocol == "UDP"
    if wanted or rules:
        return Block(Need.DNS, client.resource, target, denied, cause, wanted, name)
    return None


def _calls_by_name(rule: PolicyRule, cluster: Cluster, namespace: str | None) -> bool:
    return any(_is_found_by_name(cluster, namespace, peer) for peer in rule.peers)


def _is_found_by_name(cluster: Cluster, namespace: str | None, peer: Peer) -> bool:
    """Whoever may call other pods has to find them first, unless no Service gives them a name."""
    if peer.namespaces or not peer.pods:
        return bool(peer.namespaces) or isinstance(peer.condition, Domain)
    called = pod_index(cluster).matching(LabelSelector(peer.pods).pairs, namespace)
    return not called or any(selecting_services(cluster, workload) for workload in called)


def _name(cluster: Cluster, client: Workload) -> Field | None:
    """A line that gives the client a name to look up."""
    if lookup := needs_cluster_dns(cluster, client):
        return lookup.mention.address_at
    mentions = (each for each in host_mentions(cluster).get(client, ()) if not each.tentative)
    return next((m.at for m in mentions if m.form is Form.URL and "." in m.host), None)


def blocks_of(cluster: Cluster, need: Need) -> Iterator[Block]:
    return (block for block in _blocks(cluster) if block.need is need)


def cut(block: Block, outcome: str, shown: str, otherwise: str = "") -> Finding:
    """`outcome` starts the headline, and `shown` labels the line that wants the connection.

    `otherwise` is what else, other than a further policy, could put it right.
    """
    cause, direction = block.cause, block.question.direction
    related = [Label(*entry) for entry in cause.evidence]
    related += [Label(block.shown_by, shown)] if block.shown_by else []
    for policy in block.denied.policies[:3]:
        at = policy.isolates.get(direction)
        if at is not None and (at.path != cause.at.path or policy is not cause.policy):
            related.append(Label(at, f"{policy.resource.name} restricts {direction}"))
    does = f"admits it, or {otherwise}" if otherwise else "admits it"
    unseen = Unseen(does, "NetworkPolicy", block.question.subject.namespace, expected=True)
    if not (isinstance(block.question.other, Workload) or cause.mistake or cause.lacks_port):
        unseen = replace(unseen, left_to_installer=True)
    return Finding(
        f"{outcome}: {cause.policy} {cause.clause}",
        at=Label(cause.at, "does not admit it"),
        related=related,
        help=cause.remedy,
        # Closing what nothing needs does no harm.
        level=Level.ERROR if block.wanted else Level.NOTE,
        unless=[] if cause.near_miss else [unseen],
        breaks=[Breaks(cause.fault(block.question.port))] if block.wanted else [],
    )


def left_open(cluster: Cluster, need: Need) -> Iterator[NotChecked]:
    for answer in unmet_needs(cluster):
        if answer.need is need and isinstance(answer.decision, Unknown):
            owner, gap = answer.path.owner, replace(answer.decision.gap, advisory=True)
            yield NotChecked(owner.id, f"what policies admit for {owner}", gap, owner.at)
