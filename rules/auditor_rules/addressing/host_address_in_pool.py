"""A load-balancer pool holds the address of a node, or the API server's floating address.

Once a Service is given that address, two machines answer for it, and connections to both come and
go. In IPVS mode every node also takes the address for its own, and can no longer reach its owner.

Leave the address out of the pool. An entry that holds only such addresses, or a pool that assigns
none unasked, is taken to be meant: it is a note, or in IPVS mode a warning.
"""

from collections.abc import Iterator

from auditor.api import Cluster, Finding, Label, Level, rule, settings
from auditor.network.addressing.overlaps import hosts_in_pools
from auditor_rules.phrases import listing


@rule("host-address-in-pool", level=Level.ERROR)
def check(cluster: Cluster) -> Iterator[Finding]:
    mode = cluster.setting(settings.PROXY_MODE)
    in_ipvs = mode is not None and mode.value == "ipvs"
    for found in hosts_in_pools(cluster):
        entry = found.range
        on_purpose = entry.size == len(found.hosts) or not entry.pool.auto_assign
        level = Level.WARNING if in_ipvs else Level.NOTE
        yield Finding(
            f"{entry.at.text} of {entry.pool} holds {listing(found.hosts)},"
            " so a Service can be given an address that is in use",
            at=Label(entry.at, "load balancers get these addresses"),
            related=[Label(host.at, "already in use") for host in found.hosts[:4]],
            help="leave these addresses out of the pool",
            level=level if on_purpose else None,
        )
