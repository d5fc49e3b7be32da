"""The host firewall does not open the UDP port of the pod network's tunnel.

All pod traffic between nodes arrives on that port: 8472 for flannel and Cilium, 4789 for Calico.
Nodes are Ready and pods start, but they reach only pods of their own node, so DNS fails on most.

The firewall is read from ufw's and firewalld's files, and from the INPUT chain of saved rules.

Open the port for UDP, at least to the other nodes.
"""

from collections.abc import Iterator

from auditor.api import Cluster, Finding, Label, Level, rule
from auditor.network.addressing.hosts import closed_tunnel
from auditor.network.addressing.tunnel_input import dropped_tunnels
from auditor_rules.phrases import listing


@rule("tunnel-port-closed", level=Level.WARNING)
def check(cluster: Cluster) -> Iterator[Finding]:
    for found in closed_tunnel(cluster):
        firewall, port = found.firewall, found.port
        yield Finding(
            f"pod traffic between nodes is dropped: {firewall.by} does not open"
            f" {port.value}/udp, which {port.by} uses",
            at=Label(firewall.at, f"{port.value}/udp is not among these"),
            related=[Label(port.at, f"tunnels over {port.value}/udp")],
            help=f"open {port.value}/udp to the other nodes",
            assumption="no rule outside these files opens it",
        )
    for dropped in dropped_tunnels(cluster):
        port, names = dropped.port, listing(dump for dump, _ in dropped.nodes)
        first, *others = (Label(place.at, f"stops it on {dump}") for dump, place in dropped.nodes)
        yield Finding(
            f"pod traffic between nodes is dropped: on {names}, INPUT does not let in"
            f" {port.value}/udp, which {port.by} uses",
            at=first,
            related=[*others, Label(port.at, f"tunnels over {port.value}/udp")],
            help=f"accept {port.value}/udp from the other nodes before this",
            assumption="" if cluster.nodes else "the cluster has several nodes",
        )
