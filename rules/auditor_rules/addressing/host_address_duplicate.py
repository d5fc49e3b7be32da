"""Two nodes have one address, or the API server's floating address is a node's own.

Traffic for one of them goes to the other: `kubectl logs` fails, and the overlay sends pod traffic
to the wrong machine. Virtual machines whose first interface is behind NAT all report the same
address.

Give each node its own address, with `ip` in an inventory or the kubelet's `--node-ip`. A floating
address must be one that no machine has.
"""

from collections.abc import Iterator

from auditor.api import Cluster, Finding, Label, Level, rule
from auditor.network.addressing.overlaps import shared_addresses


@rule("host-address-duplicate", level=Level.ERROR)
def check(cluster: Cluster) -> Iterator[Finding]:
    for first, second in shared_addresses(cluster):
        yield Finding(
            f"{second} is also the address of node {first.node}, so only one of them is reachable",
            at=Label(second.at, "already in use"),
            related=[Label(first.at, f"the address of {first.node}")],
            help="give each an address of its own",
        )
