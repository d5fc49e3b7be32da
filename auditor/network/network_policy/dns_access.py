"""Whether policies let a workload ask the cluster's DNS."""

from auditor.model.addresses import parse_address
from auditor.model.cluster import Cluster, per_cluster
from auditor.model.conventions import OTHER_DNS
from auditor.model.doubts import Unseen
from auditor.model.gaps import Gap, Unknown
from auditor.model.policies import Direction, LocalRedirect, Policy
from auditor.model.releases import Release
from auditor.model.workloads import Workload
from auditor.network.dns.cluster_dns import bound_addresses, dns_caches, dns_services, resolvers
from auditor.network.network_policy.evaluation import Decision, Denied, Target, behind, best_answer
from auditor.network.network_policy.matching import PodPort, StockPods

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
        for policy in decision.policies.where(_expects_other_dns):
            reason = f"{policy} suggests a DNS server that the input does not show"
            return Unknown(Gap(policy.resource.id, reason, advisory=True)), target
    return best


def _expects_other_dns(policy: Policy) -> bool:
    text = repr([rule.root.value for rule in policy.admitting(Direction.EGRESS)])
    return any(sign in text for sign in OTHER_DNS)


def unseen_lookup_rule(cluster: Cluster, namespace: str | None) -> Unseen:
    """Unread policies of any kind may have one. A chart seldom does."""
    kinds = sorted(kind for gap in cluster.gaps_in(namespace) for kind in gap.kinds or ())
    kind = next((each for each in kinds if each.endswith("NetworkPolicy")), "NetworkPolicy")
    return Unseen("has a DNS rule for it", kind, namespace, expected=True)
