"""A MetalLB pool has an entry that is not a valid range.

From 0.13 the webhook refuses the pool. Before that the ConfigMap is accepted and the whole
configuration is ignored, so Services stay pending.

Write a CIDR, or `first-last` with both addresses in full and the lower one first. A single address
needs `/32`.
"""

from collections.abc import Iterator

from auditor.api import Cluster, Finding, Gap, Label, Level, NotChecked, rule
from auditor.network import pool_contents


@rule("metallb-pool-invalid", level=Level.ERROR)
def check(cluster: Cluster) -> Iterator[Finding | NotChecked]:
    for pool, contents in pool_contents(cluster).items():
        for entry in contents.invalid:
            yield Finding(
                f"{pool.balancer} will refuse {pool}: {entry.cause}",
                at=Label(entry.at, "invalid"),
                help=entry.remedy,
            )
        for at in contents.undecided[:1]:
            gap = Gap(f"IPAddressPool/{pool.name}", "a range is encrypted or holds a variable")
            yield NotChecked(gap.subject, f"the addresses of {pool}", gap, at)
