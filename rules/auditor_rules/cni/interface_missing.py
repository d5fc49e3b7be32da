"""A network component is told to use an interface that a node does not have.

Names differ between machines and images: `eth0`, `ens18`, `enp1s0`. Calico and flannel exit on such
a node, and kube-vip, MetalLB and Cilium answer for no address there. The interfaces are those in
the output of `ip addr` or `ip link`, saved in `nodes/NAME/`.

Name an interface that each node has, or choose it by address range where the component can.
"""

from collections.abc import Iterator

from auditor.api import Assumes, Cluster, Finding, Label, Level, rule
from auditor.documents.dialects import go_pattern
from auditor.findings.wording import listing
from auditor.model.cluster import grouped
from auditor.model.nodes import Link, LinkChoice


@rule("interface-missing", level=Level.WARNING)
def check(cluster: Cluster) -> Iterator[Finding]:
    by_node = grouped(cluster.facts(Link), lambda link: link.node)
    # Without the loopback device it is an excerpt.
    nodes = [links for links in by_node.values() if any(link.name == "lo" for link in links)]
    for choice in cluster.facts(LinkChoice) if nodes else ():
        patterns = list(map(go_pattern, choice.patterns))
        if any(pattern is None for pattern in patterns):
            continue
        without = [own for own in nodes if not any(p.search(k.name) for p in patterns for k in own)]
        if without and (choice.every_node or len(without) == len(nodes)):
            usable = [link for link in without[0] if link.is_up and link.name != "lo"]
            yield Finding(
                f"{choice.component} finds no such interface on"
                f" {listing(links[0].node for links in without)}, so {choice.outcome}",
                at=Label(choice.at, "matches no interface"),
                related=[Label(link.at, f"{link.node} has {link.name}") for link in usable[:2]],
                help="name an interface that each node has",
                unless=[] if choice.every_node else [Assumes("it is meant for these nodes")],
            )
