"""A network policy admits hosts by name, but the network plugin never learns their addresses.

Cilium's `toFQDNs` admits only addresses that its DNS proxy has seen, and lookups go through the
proxy only under a `dns` rule. If port 53 is open without one, the name resolves and the connection
is dropped. If the `dns` rules leave the name out, the lookup is refused.

Add a `dns` rule that covers the name to the rule for port 53, in any policy for these pods.

It is a warning, since a policy that the input lacks may have that rule. It is an error if the
cluster is declared `complete`.
"""

import re
from collections.abc import Iterator

from auditor.api import Cluster, Finding, Label, Level, rule
from auditor.model.labels import LabelSelector, any_of
from auditor.model.policies import Direction, OpaquePolicy, Policy, PolicyRule
from auditor.model.policy_peers import Block, Domain
from auditor.model.resources import may_share_namespace
from auditor.network.network_policy.dns_access import dns_targets, unseen_lookup_rule
from auditor.network.network_policy.enforcement import unenforcing_plugin
from auditor.network.network_policy.matching import (
    PodPort,
    Someone,
    covers_party,
    covers_port,
    namespace_matches,
)
from auditor.network.network_policy.selection import AnyPolicy, policy_index, selected_pods

_DNS = PodPort(53, "UDP", frozenset({"dns"}))


@rule("policy-domain-unobserved", level=Level.ERROR)
def check(cluster: Cluster) -> Iterator[Finding]:
    for policy in () if unenforcing_plugin(cluster) else selected_pods(cluster):
        named = [
            (each, peer.condition)
            for each in policy.admitting(Direction.EGRESS)
            for peer in each.peers
            if isinstance(peer.condition, Domain) and peer.condition.needs_lookup_rule
        ]
        findings = (
            _finding(cluster, policy, *pair, company)
            for company in (_companies(cluster, policy) if named else ())
            for pair in named
        )
        if finding := next(filter(None, findings), None):
            yield finding


def _companies(cluster: Cluster, policy: Policy) -> Iterator[list[AnyPolicy]]:
    """For each of its workloads, all their policies; with none shown, all that may share pods."""
    for workload in (pods := selected_pods(cluster)[policy]):
        selecting = policy_index(cluster).selecting(workload)
        if policy in selecting.certain and not workload.on_host_network:
            yield [*selecting.certain, *selecting.possible]
    if not pods:
        every: list[AnyPolicy] = [*selected_pods(cluster), *cluster.facts(OpaquePolicy)]
        yield [other for other in every if _may_share_pods(cluster, policy, other)]


def _may_share_pods(cluster: Cluster, policy: Policy, other: AnyPolicy) -> bool:
    if not other.cluster_wide:
        is_near = may_share_namespace(policy.namespace, other.resource.namespace)
    elif isinstance(other, Policy):
        is_near = (
            namespace_matches(cluster, other.subject.namespaces, policy.namespace) is not False
        )
    else:
        is_near = True
    labels = LabelSelector(policy.pods).pairs
    return is_near and LabelSelector(other.pods).matches(labels, partial=True) is not False


def _finding(
    cluster: Cluster, policy: Policy, own: PolicyRule, domain: Domain, company: list[AnyPolicy]
) -> Finding | None:
    known = [other for other in company if isinstance(other, Policy)]
    if len(known) < len(company) or not any(Direction.EGRESS in p.isolates for p in known):
        return None
    rules = [(other, each) for other in known for each in other.admitting(Direction.EGRESS)]
    if any(_stands_in(cluster, other, each, own) for other, each in rules):
        return None
    lookups = [lookup for _, each in rules for lookup in each.lookups]
    unfiltered = [r for other, r in rules if not r.lookups and _admits_dns(cluster, other, r)]
    name = domain.at.text.lower().removesuffix(".")
    is_exact = "*" not in name and not domain.at.unresolved
    if not lookups:
        cause, remedy = "no rule sends their lookups through the DNS proxy", policy.api.add_lookups
        related = [Label(r.ports_at.key, "admits DNS, unobserved") for r in unfiltered if r.ports]
    elif is_exact and not unfiltered and not any(re.fullmatch(n.pattern, name) for n in lookups):
        cause, remedy = "the DNS proxy refuses to look it up", "add the name to the DNS rules"
        related = [Label(lookup.at, "does not cover it") for lookup in lookups]
    else:
        return None
    return Finding(
        f"the pods of {policy} cannot reach {domain.at.text}: {cause}",
        at=Label(domain.at, "admits no address"),
        related=related[:3],
        help=remedy,
        unless=[unseen_lookup_rule(cluster, policy.namespace)],
    )


def _admits_dns(cluster: Cluster, policy: Policy, own: PolicyRule) -> bool:
    servers = (covers_party(cluster, policy, own, each.party) for each in dns_targets(cluster))
    return bool(covers_port(own, _DNS)) and (bool(own.ports) or any_of(servers) is not False)


def _stands_in(cluster: Cluster, policy: Policy, other: PolicyRule, own: PolicyRule) -> bool:
    """Whether another rule admits the internet on the same ports."""
    ports = [PodPort(each.port.integer or 443, each.protocol or "TCP") for each in own.ports]
    blocks = (peer.condition for peer in other.peers if isinstance(peer.condition, Block))
    is_open = covers_party(cluster, policy, other, Someone.OUTSIDE) or any(
        block.cidr.text.endswith("/0") for block in blocks
    )
    return is_open and all(covers_port(other, port) for port in ports or [PodPort(443, "TCP")])
