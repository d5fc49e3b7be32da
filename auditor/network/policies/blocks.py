"""The wanted connections that policies cut, each fault once."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from auditor.documents.fields import Field
from auditor.model.cluster import Cluster, per_cluster
from auditor.model.gaps import Gap, Unknown
from auditor.model.policies import Direction, Policy
from auditor.model.services import Route, ServicePort
from auditor.model.workloads import Workload
from auditor.network.dns.mentions import Form, host_mentions
from auditor.network.dns.pod_resolver import needs_cluster_dns, uses_cluster_dns
from auditor.network.policies.causes import Cause, cause_of
from auditor.network.policies.dns_access import dns_access
from auditor.network.policies.enforcement import unenforcing_plugin
from auditor.network.policies.evaluation import Denied, Question
from auditor.network.policies.matching import Someone, covers_port, pod_port
from auditor.network.policies.paths import Path, client_paths, follow, route_paths, service_paths


class Need(Enum):
    """What shows that a connection is wanted."""

    DNS = auto()
    CLIENT = auto()
    ROUTE = auto()
    SERVICE = auto()


@dataclass(frozen=True, slots=True)
class Block:
    """It is `wanted` if the input shows that it is meant to work, as the line `shown_by` does.

    DNS has no `path` or `port`.
    """

    need: Need
    source: Workload | None
    denied: Denied
    cause: Cause
    wanted: bool
    shown_by: Field | None = None
    path: Path | None = None
    port: ServicePort | None = None

    @property
    def question(self) -> Question:
        return self.denied.question

    @property
    def route(self) -> Route | None:
        return self.path.route if self.path else None

    @property
    def destination(self) -> str:
        return f"{self.port} of {self.path.service}" if self.path else "DNS"


@dataclass(frozen=True, slots=True)
class OpenPath:
    need: Need
    path: Path
    gap: Gap


@per_cluster
def _verdicts(cluster: Cluster) -> list[Block | OpenPath]:
    if not cluster.facts(Policy) or unenforcing_plugin(cluster):
        return []
    found: list[Block | OpenPath] = list(_dns_blocks(cluster))
    for need, paths in (
        (Need.CLIENT, client_paths),
        (Need.ROUTE, route_paths),
        (Need.SERVICE, service_paths),
    ):
        found += filter(None, (_judge(cluster, need, path) for path in paths(cluster)))
    return found


def open_paths(cluster: Cluster, need: Need) -> list[OpenPath]:
    return [item for item in _verdicts(cluster) if isinstance(item, OpenPath) and item.need is need]


def all_blocks(cluster: Cluster) -> list[Block]:
    return [item for item in _verdicts(cluster) if isinstance(item, Block)]


def blamed(cause: Cause) -> tuple[object, ...]:
    return cause.policy, cause.at.path


@per_cluster
def blocks(cluster: Cluster) -> list[Block]:
    """One for each line to edit and port; one for a slip, whatever it cuts."""
    found: dict[tuple[object, ...], Block] = {}
    closed = set()
    for block in sorted(all_blocks(cluster), key=lambda block: not block.wanted):
        question = block.question
        end = question.direction, question.subject, question.port
        if block.need is not Need.SERVICE or end not in closed:
            key = blamed(block.cause), None if block.cause.slip else question.port
            found.setdefault(key, block)
        closed.add(end)
    return list(found.values())


def _judge(cluster: Cluster, need: Need, path: Path) -> Block | OpenPath | None:
    decision, port = follow(cluster, path) or (None, None)
    if isinstance(decision, Unknown):
        return OpenPath(need, path, decision.gap)
    if not isinstance(decision, Denied):
        return None
    cause = cause_of(cluster, decision, port)
    wanted = True
    if need is Need.SERVICE and path.source is Someone.ANYONE:
        if not (cause.slip or any(policy.rules[Direction.INGRESS] for policy in decision.policies)):
            return None
        wanted = cause.slip or _opens_only_unused_ports(decision)
    source = path.source if isinstance(path.source, Workload) else None
    return Block(need, source, decision, cause, wanted, path.at, path, port)


def _opens_only_unused_ports(denied: Denied) -> bool:
    """A policy for these very pods lists ports, and they declare none of them."""
    pods = denied.question.subject
    declared = [pod_port(pods, port.number, port.protocol) for port in pods.ports if port.number]
    own = [policy for policy in denied.policies if policy.pods.value]
    rules = [rule for policy in own for rule in policy.rules[Direction.INGRESS]]
    return bool(rules and declared) and all(
        covers_port(rule, port) is False for rule in rules for port in declared
    )


def _dns_blocks(cluster: Cluster) -> Iterator[Block]:
    for client in filter(uses_cluster_dns, cluster.workloads):
        if client.pod_spec["dnsConfig"]["nameservers"].value or client.replicas == 0:
            continue
        for protocol in ("UDP", "TCP"):
            decision, target = dns_access(cluster, client, protocol)
            if isinstance(decision, Denied):
                cause, name = (
                    cause_of(cluster, decision, target.service_port),
                    _name(cluster, client),
                )
                rules = [r for policy in decision.policies for r in policy.rules[Direction.EGRESS]]
                # Whoever may call other pods has to find them first.
                finds_pods = any(peer.pods or peer.namespaces for r in rules for peer in r.peers)
                tries = any(rule.ports and covers_port(rule, target.port) for rule in rules)
                wanted = bool(name or cause.slip or finds_pods or tries)
                if wanted or rules:
                    yield Block(
                        Need.DNS, client, decision, cause, wanted and protocol == "UDP", name
                    )
                break


def _name(cluster: Cluster, client: Workload) -> Field | None:
    """A line that gives the client a name to look up."""
    if lookup := needs_cluster_dns(cluster, client):
        return lookup.mention.at
    mentions = host_mentions(cluster).get(client, ())
    return next((m.at for m in mentions if m.form is Form.URL and "." in m.host), None)
