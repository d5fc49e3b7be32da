"""Two MetalLB ranges share an address.

Ranges may not overlap, in one pool or across pools. From 0.13 the webhook refuses the later pool.
Before that the whole configuration is ignored, and MetalLB goes on with the last good one until it
restarts.

Shrink one of the ranges. To reserve an address in a pool of its own, split the large range
around it.
"""

from collections.abc import Iterator

from auditor.api import Cluster, Finding, Label, Level, rule
from auditor.network import overlaps


@rule("metallb-pool-overlap", level=Level.ERROR)
def check(cluster: Cluster) -> Iterator[Finding]:
    for earlier, later in overlaps(cluster):
        owner = "the same pool" if earlier.pool is later.pool else earlier.pool
        yield Finding(
            f"{later.pool.balancer} will refuse {later.pool}: "
            f"{later.at.text} overlaps {earlier.at.text} of {owner}",
            at=Label(later.at, "overlaps another range"),
            related=[Label(earlier.at, f"in {earlier.pool}")],
            help="let each address be in one range only",
        )
