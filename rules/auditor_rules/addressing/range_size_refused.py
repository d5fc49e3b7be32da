"""A range is of a size that kubeadm, the control plane or the network plugin refuses.

The pod range must hold at least one node's block, and at most 65,536 of them. The default block is
a /24, or a /64 for IPv6, so an IPv6 range of /112 needs a mask size of its own. A service range may
be at most a /12, or a /108 for IPv6. Otherwise `kubeadm init` fails, or the component exits.

Change the range, or set the controller manager's `node-cidr-mask-size` to suit it.
"""

from collections.abc import Iterator

from auditor.api import Cluster, Finding, Label, Level, Strength, rule
from auditor.network.addressing.sizes import refused_sizes


@rule("range-size-refused", level=Level.ERROR)
def check(cluster: Cluster) -> Iterator[Finding]:
    for found in refused_sizes(cluster):
        stated, prefix = found.range, found.prefix
        labels = [Label(stated.at, f"the {stated.use.value}")]
        if prefix and prefix.strength > Strength.DEFAULT:
            place = 0 if stated.strength is Strength.DEFAULT else 1
            labels.insert(place, Label(prefix.at, f"each node takes a /{prefix.value}"))
        yield Finding(
            f"{found.refused_by} refuses the {stated.use.value} {stated}: it {found.cause}",
            at=labels[0],
            related=labels[1:],
            help=f"change the range or {prefix.by}" if prefix else "change its prefix length",
        )
