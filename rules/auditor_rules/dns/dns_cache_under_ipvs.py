"""The node-local DNS cache is set up for iptables, but kube-proxy runs IPVS.

In iptables mode the cache binds the DNS Service's address too, so pods reach it unchanged. IPVS
holds that address itself. A cache that binds it clashes with IPVS, and lookups fail. One that does
not is never asked, unless the kubelet's `clusterDNS` names its link-local address.

Bind only the link-local address, and put that in `clusterDNS`.
"""

from collections.abc import Iterator

from auditor.api import Cluster, Finding, Label, Level, rule
from auditor.network.dns.cache_faults import ipvs_clashes


@rule("dns-cache-under-ipvs", level=Level.WARNING)
def check(cluster: Cluster) -> Iterator[Finding]:
    for clash in ipvs_clashes(cluster):
        cache, related = clash.cache, [Label(clash.mode.at, "kube-proxy runs in ipvs mode")]
        message = f"{cache.workload} binds {clash.address}, the DNS Service's, which IPVS holds"
        if not clash.binds:
            message = f"{cache.workload} is never asked: clusterDNS {clash.address} goes to IPVS"
            related.append(Label(cache.addresses, "where the cache listens"))
        yield Finding(
            message,
            at=Label(clash.at, "works only in iptables mode"),
            related=related,
            help="bind only the link-local address, and name it in `clusterDNS`",
        )
