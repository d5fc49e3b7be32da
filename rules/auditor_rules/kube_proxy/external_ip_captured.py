"""A Service's external IP is a node's or the API server's address, and kube-proxy uses IPVS.

In IPVS mode every node binds each external IP to its own `kube-ipvs0`. Whatever the other nodes
send to that address then stays with them, on any port: the tunnel, etcd and the API server become
unreachable. The same Service is harmless in iptables and nftables mode.

Use an address that no machine has, a node port or a hostPort.
"""

from collections.abc import Iterator

from auditor.api import Breaks, Clients, Cluster, Finding, Label, Level, Stage, rule
from auditor.model.addresses import parse_address
from auditor.network.addressing.ranges import host_addresses
from auditor.network.node_agents import proxy_mode


@rule("external-ip-captured", level=Level.ERROR)
def check(cluster: Cluster) -> Iterator[Finding]:
    mode = proxy_mode(cluster)
    # A lone node has no other to lose.
    if mode is None or mode.value != "ipvs" or len(cluster.nodes) == 1:
        return
    owners = {host.address: host for host in host_addresses(cluster)}
    for service in cluster.services:
        for entry in service.spec["externalIPs"]:
            if (address := parse_address(entry.text)) and (owner := owners.get(address)):
                yield Finding(
                    f"other nodes cannot reach {owner}: it is among the externalIPs of"
                    f" {service}, which each node takes for its own in ipvs mode",
                    at=Label(entry, "bound to kube-ipvs0 on every node"),
                    related=[Label(owner.at, "already in use"), Label(mode.at, "ipvs mode")],
                    help="use an address that no machine has, a node port or a hostPort",
                    breaks=[Breaks(service, Stage.ADDRESS, Clients.OUTSIDE)],
                )
