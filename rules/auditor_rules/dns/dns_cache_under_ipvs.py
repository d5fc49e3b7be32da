"""The node-local DNS cache is set up for iptables, but kube-proxy runs IPVS.

In iptables mode the cache binds the DNS Service's address too, so pods reach it unchanged. IPVS
holds that address itself. A cache that binds it clashes with IPVS, and lookups fail. One that does
not is never asked, unless the kubelet's `clusterDNS` names its link-local address.

Bind only the link-local address, and put that in `clusterDNS`.
"""

from collections.abc import Iterator

from auditor.api import Cluster, Finding, Label, Level, rule
from auditor.model.addresses import parse_address
from auditor.model.settings import DNS_CACHE_ADDRESSES
from auditor.network.dns.cluster_dns import (
    bound_addresses,
    dns_caches,
    resolvers,
    service_addresses,
)
from auditor.network.dns.pod_resolver import every_lookup
from auditor.network.node_agents import proxy_mode


@rule("dns-cache-under-ipvs", level=Level.WARNING)
def check(cluster: Cluster) -> Iterator[Finding]:
    mode = proxy_mode(cluster)
    if mode is None or mode.value != "ipvs":
        return
    services = service_addresses(cluster)
    handed = {parse_address(resolver.at.text): resolver.at for resolver in resolvers(cluster)}
    # A cache that the installer has switched off is meant to be passed by.
    switch = cluster.setting(DNS_CACHE_ADDRESSES)
    is_wanted = switch is None or bool(switch.value)
    for cache in dns_caches(cluster):
        if cache.addresses.unresolved or not cache.workload.pod_spec["hostNetwork"].value:
            continue
        related = [Label(mode.at, "kube-proxy runs in ipvs mode")]
        if taken := [address for address in bound_addresses(cache) if address in services]:
            at, fault = cache.addresses, f"binds {taken[0]}, the DNS Service's, which IPVS holds"
        elif is_wanted and handed and all(address in services for address in handed):
            address = next(address for address in services if address in handed)
            at, fault = handed[address], f"is never asked: clusterDNS {address} goes to IPVS"
            related.append(Label(cache.addresses, "where the cache listens"))
        else:
            continue
        yield Finding(
            f"{cache.workload} {fault}",
            at=Label(at, "works only in iptables mode"),
            related=related,
            help="bind only the link-local address, and name it in `clusterDNS`",
            breaks=[every_lookup(cluster)],
        )
