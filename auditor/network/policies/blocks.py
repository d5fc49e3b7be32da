"""The wanted connections that policies cut, each fault once."""

from enum import Enum, auto

from auditor.documents.fields import Field
from auditor.documents.workspace import parent
from auditor.model.cluster import Cluster, per_cluster
from auditor.model.gaps import Gap, Unknown
from auditor.model.policies import Direction, Policy
from auditor.model.resources import Resource
from auditor.model.workloads import Workload
from auditor.network.dns.mentions import Form, host_mentions
from auditor.network.dns.pod_resolver import needs_cluster_dns, uses_cluster_dns
from auditor.network.policies.api_access import api_server_paths
from auditor.network.policies.causes import Cause, cause_of
from auditor.network.policies.dns_access import dns_access
from auditor.network.policies.enforcement import unenforcing_plugin
from auditor.network.policies.evaluation import Allowed, Decision, Denied, Plausible, Question
from auditor.network.policies.intentions import intended_paths
from auditor.network.policies.matching import Someone, covers_port, pod_port
from auditor.network.policies.paths import Path, client_paths, route_paths, service_paths
from auditor.network.policies.targets import Target, best_answer
from auditor.records import record

_OPTIONAL = ("metric", "prom", "monitor", "exporter", "telemetry", "stats", "debug", "pprof")


class Need(Enum):
    """What shows that a connection is wanted."""

    DNS = auto()
    CLIENT = auto()
    ROUTE = auto()
    API_SERVER = auto()
    SERVICE = auto()


@record
class Block:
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


@record
class OpenPath:
    need: Need
    owner: Resource
    gap: Gap


@per_cluster
def _verdicts(cluster: Cluster) -> list[Block | OpenPath]:
    if not cluster.facts(Policy) or unenforcing_plugin(cluster):
        return []
    clients = filter(uses_cluster_dns, cluster.workloads)
    found = list(filter(None, (_dns_verdict(cluster, client) for client in clients)))
    for need, paths in (
        (Need.CLIENT, client_paths),
        (Need.CLIENT, intended_paths),
        (Need.ROUTE, route_paths),
        (Need.API_SERVER, api_server_paths),
        (Need.SERVICE, service_paths),
    ):
        found += filter(None, (_judge(cluster, need, path) for path in paths(cluster)))
    return found


def open_paths(cluster: Cluster, need: Need) -> list[OpenPath]:
    return [item for item in _verdicts(cluster) if isinstance(item, OpenPath) and item.need is need]


def blamed(cause: Cause) -> tuple[object, ...]:
    return cause.policy, cause.at.path


@per_cluster
def blocks(cluster: Cluster) -> list[Block]:
    """One for each line to edit and port; one for a slip, whatever it cuts."""
    found: dict[tuple[object, ...], Block] = {}
    closed = set()
    every = (item for item in _verdicts(cluster) if isinstance(item, Block))
    for block in sorted(every, key=lambda block: not block.wanted):
        question = block.question
        end = question.direction, question.subject, question.port
        if block.need is not Need.SERVICE or end not in closed:
            key = blamed(block.cause), None if block.cause.slip else question.port
            found.setdefault(key, block)
        closed.add(end)
    return list(found.values())


def _judge(cluster: Cluster, need: Need, path: Path) -> Block | OpenPath | None:
    answer = best_answer(cluster, path.source, path.targets)
    if answer is None:
        return None
    decision, target = answer
    if not isinstance(decision, Denied):
        return _left_open(need, path.owner, decision)
    cause = cause_of(cluster, decision, target.service_port)
    wanted = True
    if need is Need.SERVICE and path.source is Someone.ANYONE:
        if not (cause.slip or any(policy.rules[Direction.INGRESS] for policy in decision.policies)):
            return None
        wanted = cause.slip or _opens_only_unused_ports(decision) or _is_shut_out(target, decision)
    return Block(need, path.owner, target, decision, cause, wanted, path.at)


def _left_open(need: Need, owner: Resource, decision: Decision) -> OpenPath | None:
    """A rule that may well admit it is as good as the files can show, and is not listed."""
    if isinstance(decision, Unknown) and not isinstance(decision, Plausible):
        return OpenPath(need, owner, decision.gap)
    return None


def _is_shut_out(target: Target, denied: Denied) -> bool:
    """A policy for these very pods, kept beside their Service, shuts that Service's only port.

    Headless Services have ports for form's sake, and scraping is often left for the user to open.
    """
    service = target.service
    if not service or service.headless or not any(p.pods.value for p in denied.policies):
        return False
    names = (service.name, *(port.name for port in service.ports), *target.port.names)
    if len(service.ports) > 1 or any(word in name for name in names for word in _OPTIONAL):
        return False
    folder = parent(service.resource.source)
    return any(parent(policy.resource.source) == folder for policy in denied.policies)


def _opens_only_unused_ports(denied: Denied) -> bool:
    """A policy for these very pods lists ports, and they declare none of them."""
    pods = denied.question.subject
    declared = [pod_port(pods, port.number, port.protocol) for port in pods.ports if port.number]
    own = [policy for policy in denied.policies if policy.pods.value]
    rules = [rule for policy in own for rule in policy.rules[Direction.INGRESS]]
    return bool(rules and declared) and all(
        covers_port(rule, port) is False for rule in rules for port in declared
    )


def _dns_verdict(cluster: Cluster, client: Workload) -> Block | OpenPath | None:
    if client.pod_spec["dnsConfig"]["nameservers"].value or client.replicas == 0:
        return None
    decision, target = dns_access(cluster, client, "UDP")
    if isinstance(decision, Allowed) and decision.policy:
        decision, target = dns_access(cluster, client, "TCP")
    if not isinstance(decision, Denied):
        return _left_open(Need.DNS, client.resource, decision)
    cause, name = cause_of(cluster, decision, target.service_port), _name(cluster, client)
    rules = [rule for policy in decision.policies for rule in policy.rules[Direction.EGRESS]]
    # Whoever may call other pods has to find them first.
    finds_pods = any(peer.pods or peer.namespaces for rule in rules for peer in rule.peers)
    tries = any(rule.ports and covers_port(rule, target.port) for rule in rules)
    wanted = bool(name or cause.slip or finds_pods or tries) and target.port.protocol == "UDP"
    if wanted or rules:
        return Block(Need.DNS, client.resource, target, decision, cause, wanted, name)
    return None


def _name(cluster: Cluster, client: Workload) -> Field | None:
    """A line that gives the client a name to look up."""
    if lookup := needs_cluster_dns(cluster, client):
        return lookup.mention.at
    mentions = host_mentions(cluster).get(client, ())
    return next((m.at for m in mentions if m.form is Form.URL and "." in m.host), None)
