"""A network policy keeps pods from asking the cluster's DNS.

Once a policy restricts a pod's egress, DNS needs a rule like any other traffic. Without one, every
lookup times out, although the connections that the policy lists would be allowed. A port without
`protocol` means TCP only. A node-local cache is no pod: only an `ipBlock`, or a rule without `to`,
covers its address. It is a note if only TCP is cut, or nothing shows that the pods look up names.

Cilium's `dns` rules also refuse every name that they do not list. A `*` there stays within one
label, so `*.svc.cluster.local` covers no Service.

Admit port 53, UDP and TCP, to `k8s-app: kube-dns` in the namespace with
`kubernetes.io/metadata.name: kube-system`, or to the cache's address.

It is a warning, since a policy that the input lacks may admit the connection. It is an error if a
selector is misspelt, or the cluster is declared `complete`.
"""

import re
from collections.abc import Iterator

from msgspec import Struct

from auditor.api import Cluster, Finding, Label, Level, NotChecked, rule
from auditor.model.cluster import grouped
from auditor.model.policies import Direction, Policy
from auditor.model.policy_peers import Domain
from auditor.model.workloads import Workload
from auditor.network.dns.names import Lookup, calls_to, known_domains, lookups
from auditor.network.dns.pod_resolver import uses_cluster_dns
from auditor.network.dns.spelling import VARIABLE
from auditor.network.network_policy.dns_access import dns_targets, unseen_lookup_rule
from auditor.network.network_policy.enforcement import policies_in_force, unenforcing_plugin
from auditor.network.network_policy.evaluation import Question, rule_matches
from auditor.network.network_policy.matching import StockPods
from auditor.network.network_policy.needs import Need
from auditor.network.network_policy.selection import policy_index
from auditor_rules.network_policy.blocks import SELECTOR_RULES, blocks_of, cut, left_open


@rule("policy-blocks-dns", level=Level.ERROR, covers=SELECTOR_RULES)
def check(cluster: Cluster) -> Iterator[Finding | NotChecked]:
    yield from left_open(cluster, Need.DNS)
    for block in blocks_of(cluster, Need.DNS):
        outcome = f"{block.owner} cannot reach DNS"
        if block.question.port.protocol == "TCP":
            outcome = f"{block.owner} cannot get DNS answers that are too large for UDP"
        is_stock = isinstance(block.question.other, StockPods)
        otherwise = "gives the DNS pods another namespace or labels" if is_stock else ""
        yield cut(block, outcome, "a name to look up", otherwise)
    yield from _refusals(cluster)


def _refusals(cluster: Cluster) -> Iterator[Finding]:
    """One for each list of names."""
    for some in grouped(_refused_lookups(cluster), lambda each: each.listed[0].at).values():
        first = some[0]
        yield Finding(
            f"{first.client} cannot look up {first.name}: the DNS rules of {first.policy} "
            "leave it out",
            at=Label(first.listed[0].at, "does not cover it"),
            related=[Label(first.lookup.mention.address_at, "a name to look up")],
            help="add the name to the DNS rules; a `*` stays within one label",
            unless=[unseen_lookup_rule(cluster, first.client.namespace)],
            breaks=[calls_to(cluster, e.lookup, e.lookup.services[0].resource) for e in some],
        )


class _RefusedLookup(Struct, frozen=True):
    """The client's queries go through a proxy that answers only for the names `listed`."""

    client: Workload
    lookup: Lookup
    name: str
    policy: Policy
    listed: list[Domain]


def _refused_lookups(cluster: Cluster) -> Iterator[_RefusedLookup]:
    rules = (rule for p in policies_in_force(cluster) for rule in p.admitting(Direction.EGRESS))
    if not any(rule.lookups for rule in rules) or unenforcing_plugin(cluster):
        return
    for client, found in lookups(cluster).items():
        filters = _filters(cluster, client) if found and client.replicas != 0 else []
        listed = [domain for _, domain in filters]
        for lookup in found if filters else ():
            names = _full_names(cluster, lookup)
            if names and not any(re.fullmatch(d.pattern, name) for d in listed for name in names):
                yield _RefusedLookup(client, lookup, names[-1], filters[0][0], listed)


def _filters(cluster: Cluster, client: Workload) -> list[tuple[Policy, Domain]]:
    """The names that it may look up. Empty if some rule, or the lack of any, may admit all."""
    selecting = policy_index(cluster).selecting(client)
    is_isolated = any(Direction.EGRESS in policy.isolates for policy in selecting.certain)
    if selecting.possible or not is_isolated or client.on_host_network:
        return []
    targets = dns_targets(cluster) if uses_cluster_dns(client) else []
    asked = [Question(Direction.EGRESS, client, each.party, each.port) for each in targets]
    rules = [
        (policy, rule)
        for policy in selecting.certain
        for rule in policy.admitting(Direction.EGRESS)
        if any(rule_matches(cluster, policy, rule, each) is not False for each in asked)
    ]
    if not all(rule.lookups for _, rule in rules):
        return []
    return [(policy, domain) for policy, rule in rules for domain in rule.lookups]


def _full_names(cluster: Cluster, lookup: Lookup) -> list[str]:
    """What the search path may make of a Service's name."""
    if lookup.mention.tentative or len(lookup.services) != 1:
        return []
    service = lookup.services[0]
    if not service.namespace or VARIABLE in lookup.mention.host:
        return []
    start = f"{lookup.name.pod}.{service.name}.{service.namespace}.svc".lstrip(".")
    return [
        f"{start}.{domain}" for domain in (lookup.name.domain, *known_domains(cluster)) if domain
    ]
