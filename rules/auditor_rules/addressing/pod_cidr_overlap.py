"""Two nodes have podCIDRs that overlap.

Both give out the same pod addresses, and other nodes route them to only one of the two. It follows
from patching `podCIDR` by hand, or from restoring a Node from a backup.

A podCIDR cannot be changed. Delete one of the Nodes and let it register again.
"""

from collections.abc import Iterator

from auditor.api import Cluster, Finding, Label, Level, rule
from auditor.network.addressing.pod_cidrs import overlapping_pod_cidrs


@rule("pod-cidr-overlap", level=Level.ERROR)
def check(cluster: Cluster) -> Iterator[Finding]:
    for one, other in overlapping_pod_cidrs(cluster):
        yield Finding(
            f"podCIDR {other.network} of {other.node} overlaps {one.network} of {one.node},"
            " so their pods get the same addresses",
            at=Label(other.at, "overlaps another node's"),
            related=[Label(one.at, f"the podCIDR of {one.node.name}")],
            help="delete one of the Nodes and let it register again",
        )
