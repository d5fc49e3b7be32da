"""The node-local DNS cache still has a `__PILLAR__` placeholder that nothing fills in.

In `-localip`, one makes the cache exit. `__PILLAR__DNS__DOMAIN__` in its Corefile sends Service
names to the outside resolvers. The cache replaces the others in its Corefile by itself. A plain
copy of the upstream manifest is a note, since a script may fill it in.

Replace the placeholders before the manifest is applied.
"""

from collections.abc import Iterator

from auditor.api import Cluster, Finding, Label, Level, rule
from auditor.network.dns.cache_faults import placeholders
from auditor_rules.phrases import listing


@rule("dns-cache-placeholder", level=Level.WARNING)
def check(cluster: Cluster) -> Iterator[Finding]:
    for left in placeholders(cluster):
        yield Finding(
            f"{left.cache.workload} cannot serve Service names: it still has {listing(left.names)}",
            at=Label(left.at, "never replaced"),
            help="write the cache's addresses and the cluster domain in their place",
            level=Level.NOTE if left.untouched else Level.WARNING,
            assumption="no script fills it in before it is applied",
        )
