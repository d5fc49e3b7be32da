"""A node or the API server has an address inside the pod range, the service range or a bridge.

Nodes route these ranges to pods, or catch them for Services. Pods then cannot reach that machine,
their packets to its network are not masqueraded, and a pod may be given its very address. Calico's
192.168.0.0/16 and Cilium's 10.0.0.0/8 often do this on private networks.

Choose a range that is apart from the nodes' network. For a pool as wide as a /8, the finding is a
note until the blocks that the nodes take would reach the address.
"""

from collections.abc import Iterator

from auditor.api import Cluster, Finding, Label, Level, rule
from auditor.network.addressing.overlaps import hosts_in_ranges
from auditor_rules.phrases import listing


@rule("host-address-in-range", level=Level.ERROR)
def check(cluster: Cluster) -> Iterator[Finding]:
    for found in hosts_in_ranges(cluster):
        stated = found.range
        outcome = "will clash" if found.reached else "can clash once more blocks are handed out"
        yield Finding(
            f"the {stated.use.value} {stated} holds {listing(found.hosts)},"
            f" so its routes and those of the nodes' network {outcome}",
            at=Label(stated.at, f"the {stated.use.value} is {stated.network}"),
            related=[Label(host.at, "inside it") for host in found.hosts[:4]],
            help="choose a range that is apart from the nodes' network",
            level=None if found.reached else Level.NOTE,
        )
