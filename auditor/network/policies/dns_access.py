"""Whether policies let a workload ask the cluster's DNS."""

from dataclasses import dataclass

from auditor.documents.fields import Field
from auditor.model.addresses import parse_address
from auditor.model.cluster import Cluster, per_cluster
from auditor.model.gaps import Gap, Unknown
from auditor.model.policies import Direction, Policy
from auditor.model.releases import Release
from auditor.model.services import ServicePort
from auditor.model.workloads import Workload
from auditor.network.dns.cluster_dns import dns_caches, dns_services, resolvers
from auditor.network.dns.pod_resolver import on_host_network
from auditor.network.policies.evaluation import Decision, Denied, may_reach, rank
from auditor.network.policies.matching import Party, PodPort, StockPods
from auditor.network.policies.targets import pod_ports

_NAMES = {"UDP": "dns", "TCP": "dns-tcp"}


@dataclass(frozen=True, slots=True)
class DnsTarget:
    """Where queries arrive. `at` is the line that shows it, if any does."""

    party: Party
    port: PodPort
    service_port: ServicePort | None = None
    at: Field | None = None


@per_cluster
def _targets(cluster: Cluster) -> dict[str, list[DnsTarget]]:
    return {protocol: _targets_for(cluster, protocol) for protocol in _NAMES}


def _targets_for(cluster: Cluster, protocol: str) -> list[DnsTarget]:
    port = PodPort(53, protocol, frozenset({_NAMES[protocol]}))
    caches = dns_caches(cluster)
    # Cilium can send the address on to pods, to which selectors apply again.
    is_redirected = any(not on_host_network(cache.workload) for cache in caches) or bool(
        cluster.of_kind("CiliumLocalRedirectPolicy", "cilium.io")
    )
    on_node = [
        DnsTarget(address, PodPort(53, protocol), at=resolver.at)
        for resolver in resolvers(cluster)
        if (address := parse_address(resolver.at.text)) and address.is_link_local
    ]
    if on_node and len(on_node) == len(resolvers(cluster)) and not is_redirected:
        return on_node[:1]
    shown = [
        DnsTarget(workload, target, service_port)
        for service in dns_services(cluster)
        for service_port in service.ports
        if (service_port.number, service_port.protocol) == (53, protocol)
        for workload, target in pod_ports(cluster, service, service_port)
    ]
    stock = StockPods("the DNS pods", "kube-system", {"k8s-app": "kube-dns"}, ("app", "name"))
    if caches or any("dns" in release.chart_name for release in _system_releases(cluster)):
        shown.append(DnsTarget(StockPods("the DNS pods", "kube-system", {}), port))
    # Without a kubelet's word, a cache may take any of its addresses.
    bound = (parse_address(text) for cache in caches for text in cache.addresses.text.split(","))
    cached = [DnsTarget(address, PodPort(53, protocol)) for address in bound if address]
    return (shown or [DnsTarget(stock, port)]) + cached + on_node


def _system_releases(cluster: Cluster) -> list[Release]:
    releases = cluster.facts(Release)
    return [item for item in releases if not item.rendered and item.namespace == "kube-system"]


def dns_access(cluster: Cluster, client: Workload, protocol: str) -> tuple[Decision, DnsTarget]:
    """The best answer for any place where the client's queries may arrive."""
    answers = [
        (may_reach(cluster, client, t.party, t.port), t) for t in _targets(cluster)[protocol]
    ]
    best = min(answers, key=lambda answer: rank(answer[0]))
    decision, target = best
    if isinstance(decision, Denied) and target.at is None and not target.service_port:
        for policy in filter(_expects_other_dns, decision.policies):
            reason = f"{policy} suggests a DNS server that the input does not show"
            return Unknown(Gap(policy.resource.id, reason, advisory=True)), target
    return best


def _expects_other_dns(policy: Policy) -> bool:
    """OpenShift's, or a cache on the node."""
    text = repr([rule.root.value for rule in policy.rules[Direction.EGRESS]])
    return any(sign in text for sign in ("openshift-dns", "5353", "169.254.2", "node-local-dns"))
