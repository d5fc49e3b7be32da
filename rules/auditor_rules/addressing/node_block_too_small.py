"""A node's block of pod addresses is smaller than the number of pods that it may run.

The scheduler counts pods, not addresses. Once the block is used up, further pods on that node stay
in ContainerCreating with "no IP addresses available". kubespray checks this and stops. Calico's own
address management gives a node further blocks, and is not reported.

Lower the kubelet's `maxPods`, or give each node a larger block.
"""

from collections.abc import Iterator

from auditor.api import Cluster, Finding, Label, Level, Strength, rule
from auditor.model.addressing import Use
from auditor.network.addressing.ranges import use_of_pod_cidrs
from auditor.network.addressing.sizes import asserting_installer, too_small_blocks


@rule("node-block-too-small", level=Level.WARNING)
def check(cluster: Cluster) -> Iterator[Finding]:
    for found in too_small_blocks(cluster):
        blocks, limit, prefix = found.blocks, found.max_pods, found.blocks.prefix
        of_cluster = blocks.range.use is Use.PODS
        installer = (
            asserting_installer(cluster) if of_cluster and blocks.range.network.version == 4 else ""
        )
        default = " by default" if limit.strength is Strength.DEFAULT else ""
        outcome = f"{installer} stops" if installer else "a full node's last pods get no address"
        labels = [
            (prefix, Label(prefix.at, f"{blocks.addresses} addresses for each node")),
            (limit, Label(limit.at, f"{limit.value} pods on each node")),
        ]
        written = [label for claim, label in labels if claim.strength > Strength.DEFAULT]
        at, *related = written or [labels[0][1]]
        certain = installer or not of_cluster or use_of_pod_cidrs(cluster)
        # Pods on the host's network need no address, and every node has a few.
        narrowly = limit.value <= blocks.addresses + 2
        yield Finding(
            f"a node's /{prefix.value} ({prefix.by}) holds {blocks.addresses} pod addresses, but"
            f" {limit.by} is {limit.value}{default}, so {outcome}",
            at=at,
            related=related,
            help=f"lower {limit.by} to {blocks.addresses} or less, or give nodes larger blocks",
            level=Level.ERROR if installer else Level.NOTE if narrowly else None,
            assumption="" if certain else "the network plugin takes addresses from the podCIDR",
        )
