"""A load-balancer pool holds the address of a node, or the API server's floating address.

Once a Service is given that address, two machines answer for it, and connections to both come and
go. In IPVS mode every node also takes the address for its own, and can no longer reach its owner.

Leave the address out of the pool. An entry that holds only such addresses, or a pool that assigns
none unasked, is taken to be meant: it is a note. It is a warning in IPVS mode, and where another
node may be elected to answer on layer 2 for an address that a Service can get. It is also a note
while each Service asks for another address of its own.
"""

from collections.abc import Iterator

from auditor.api import Cluster, Finding, Label, Level, rule
from auditor.findings.wording import listing
from auditor.model.addressing import HostAddress
from auditor.model.load_balancer import AddressPool, Protocol
from auditor.network.addressing.ranges import host_addresses, hosts_between
from auditor.network.load_balancer.advertisements import of_pools
from auditor.network.load_balancer.announcing import obstacles
from auditor.network.load_balancer.pools import pool_ranges
from auditor.network.load_balancer.requests import address_requests, load_balancers, possible_pools
from auditor.network.node_agents import proxy_mode


@rule("host-address-in-pool", level=Level.ERROR)
def check(cluster: Cluster) -> Iterator[Finding]:
    if not host_addresses(cluster):
        return
    mode = proxy_mode(cluster)
    harm_if_meant = Level.WARNING if mode and mode.value == "ipvs" else Level.NOTE
    for entry in pool_ranges(cluster):
        # The API server's address may be a Service's on purpose, unless something else holds it.
        inside = hosts_between(cluster, entry.first, entry.last)
        if hosts := [host for host in inside if host.node or host.floating]:
            is_meant = entry.size == len(hosts) or not entry.pool.auto_assign
            level = harm_if_meant if is_meant else None
            if is_meant and _answered_by_another(cluster, entry.pool, hosts):
                level = Level.WARNING
            if level is None and _all_ask_for_others(cluster, hosts):
                level = Level.NOTE
            yield Finding(
                f"{entry.at.text} of {entry.pool} holds {listing(hosts)},"
                " so a Service can be given an address that is in use",
                at=Label(entry.at, "load balancers get these addresses"),
                related=[Label(host.at, "already in use") for host in hosts[:4]],
                help="leave these addresses out of the pool",
                level=level,
            )


def _answered_by_another(cluster: Cluster, pool: AddressPool, hosts: list[HostAddress]) -> bool:
    """Under a Local policy the pods' place decides, and they may be kept to the address's node."""
    requests = (r for r in address_requests(cluster) if not r.is_local)
    is_drawn_on = any(pool in possible_pools(cluster, request) for request in requests)
    electable = {
        node.name
        for advertisement, covers in of_pools(cluster)[pool].items()
        if covers and advertisement.protocol is Protocol.L2
        for node in cluster.nodes
        if node not in obstacles(cluster)[advertisement]
    }
    is_contested = len(electable) > 1 and any(host.node for host in hosts)
    return is_drawn_on and is_contested and not _all_ask_for_others(cluster, hosts)


def _all_ask_for_others(cluster: Cluster, hosts: list[HostAddress]) -> bool:
    in_use = {host.address for host in hosts}
    safe = [r for r in address_requests(cluster) if r.asked and in_use.isdisjoint(r.asked)]
    return bool(safe) and len(safe) == len(list(load_balancers(cluster)))
