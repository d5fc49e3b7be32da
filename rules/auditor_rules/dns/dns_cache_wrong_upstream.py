"""The node-local DNS cache passes the cluster domain to an address that is not the DNS Service.

It happens when a manifest is copied from a cluster with another service range. Outside names
resolve, and Service names time out.

Forward to the DNS Service's `clusterIP`.
"""

from collections.abc import Iterator

from auditor.api import Cluster, Finding, Label, Level, rule
from auditor.network.dns.cache_faults import stale_upstreams


@rule("dns-cache-wrong-upstream", level=Level.WARNING)
def check(cluster: Cluster) -> Iterator[Finding]:
    for stale in stale_upstreams(cluster):
        yield Finding(
            f"Service names time out: {stale.cache.workload} forwards them to {stale.at.text}, "
            f"but the DNS Service is at {stale.service_address}",
            at=Label(stale.at, "no Service has this address"),
            related=[Label(stale.service_at, "decides the DNS Service's address")],
            help=f"forward to {stale.service_address}",
            assumption="no DNS server outside these files has that address",
        )
