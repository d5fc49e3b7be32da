"""Whether policies let a workload ask the cluster's DNS."""

import re
from collections.abc import Iterator

from msgspec import Struct

from auditor.model.addresses import parse_address
from auditor.model.cluster import Cluster, per_cluster
from auditor.model.doubts import Unseen
from auditor.model.gaps import Gap, Unknown
from auditor.model.policies import Direction, LocalRedirect, Policy
from auditor.model.policy_peers import Domain
from auditor.model.releases import Release
from auditor.model.workloads import Workload
from auditor.network.dns.cluster_dns import bound_addresses, dns_caches, dns_services, resolvers
from auditor.network.dns.names import Lookup, known_domains, lookups
from auditor.network.dns.pod_resolver import uses_cluster_dns
from auditor.network.dns.spelling import VARIABLE
from auditor.network.network_policy.enforcement import policies_in_force, unenforcing_plugin
from auditor.network.network_policy.evaluation import (
    Decision,
    Denied,
    Question,
    Target,
    behind,
    best_answer,
    rule_matches,
)
from auditor.network.network_policy.matching import PodPort, StockPods
from auditor.network.network_policy.selection import policy_index

_NAMES = {"UDP": "dns", "TCP": "dns-tcp"}


@per_cluster
def _targets(cluster: Cluster) -> dict[str, list[Target]]:
    return {protocol: _targets_for(cluster, protocol) for protocol in _NAMES}


def dns_targets(cluster: Cluster) -> list[Target]:
    """Where a query over UDP may arrive."""
    return _targets(cluster)["UDP"]


def _targets_for(cluster: Cluster, protocol: str) -> list[Target]:
    port = PodPort(53, protocol, frozenset({_NAMES[protocol]}))
    caches = dns_caches(cluster)
    bound = [address for cache in caches for address in bound_addresses(cache)]
    is_redirected = cluster.facts(LocalRedirect) or not all(
        cache.workload.on_host_network for cache in caches
    )
    on_node = [
        Target(address, PodPort(53, protocol), at=resolver.at)
        for resolver in resolvers(cluster)
        if (address := parse_address(resolver.at.text))
        if address.is_link_local or address in bound
    ]
    if on_node and len(on_node) == len(resolvers(cluster)) and not is_redirected:
        return on_node
    shown = [
        target
        for service in dns_services(cluster)
        for target in behind(cluster, service.ports)
        if (own := target.service_port) and (own.number, own.protocol) == (53, protocol)
    ]
    stock = StockPods("the DNS pods", "kube-system", {"k8s-app": "kube-dns"}, ("app", "name"))
    if caches or any("dns" in release.chart_name for release in _system_releases(cluster)):
        shown.append(Target(StockPods("the DNS pods", "kube-system", {}), port))
    # Without a kubelet's word, a cache may take any of its addresses.
    cached = [Target(address, PodPort(53, protocol)) for address in bound]
    return (shown or [Target(stock, port)]) + cached + on_node


def _system_releases(cluster: Cluster) -> list[Release]:
    return [release for release in cluster.unrendered() if release.namespace == "kube-system"]


def dns_access(cluster: Cluster, client: Workload, protocol: str) -> tuple[Decision, Target]:
    """The best answer for any place where the client's queries may arrive."""
    best = best_answer(cluster, client, _targets(cluster)[protocol])
    assert best, "there is always a target"
    decision, target = best
    if isinstance(decision, Denied) and target.at is None and not target.service_port:
        for policy in filter(_expects_other_dns, decision.policies):
            reason = f"{policy} suggests a DNS server that the input does not show"
            return Unknown(Gap(policy.resource.id, reason, advisory=True)), target
    return best


def _expects_other_dns(policy: Policy) -> bool:
    """OpenShift's, or a cache on the node."""
    text = repr([rule.root.value for rule in policy.admitting(Direction.EGRESS)])
    return any(sign in text for sign in ("openshift-dns", "5353", "169.254.2", "node-local-dns"))


class RefusedLookup(Struct, frozen=True):
    """The client's queries go through a proxy that answers only for the names `listed`."""

    client: Workload
    lookup: Lookup
    name: str
    policy: Policy
    listed: list[Domain]


def refused_lookups(cluster: Cluster) -> Iterator[RefusedLookup]:
    rules = (rule for p in policies_in_force(cluster) for rule in p.admitting(Direction.EGRESS))
    if not any(rule.lookups for rule in rules) or unenforcing_plugin(cluster):
        return
    for client, found in lookups(cluster).items():
        filters = _filters(cluster, client) if found and client.replicas != 0 else []
        listed = [domain for _, domain in filters]
        for lookup in found if filters else ():
            names = _full_names(cluster, lookup)
            if names and not any(re.fullmatch(d.pattern, name) for d in listed for name in names):
                yield RefusedLookup(client, lookup, names[-1], filters[0][0], listed)


def unseen_lookup_rule(cluster: Cluster, namespace: str | None) -> Unseen:
    """Unread policies of any kind may have one. A chart seldom does."""
    kinds = sorted(kind for gap in cluster.gaps_in(namespace) for kind in gap.kinds or ())
    kind = next((each for each in kinds if each.endswith("NetworkPolicy")), "NetworkPolicy")
    return Unseen("has a DNS rule for it", kind, namespace, expected=True)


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
