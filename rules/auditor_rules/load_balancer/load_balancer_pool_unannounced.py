"""Nothing announces the addresses of a pool.

Services get an address and look healthy. They even answer from the nodes, but clients elsewhere
time out, since no node answers ARP for the address or tells a router about it.

Cover the pool with an advertisement, give a BGP advertisement a peer, or turn on the Cilium feature
that it needs. At least one node must match the node selectors and run a speaker. From 0.14 MetalLB
also passes over nodes labelled `node.kubernetes.io/exclude-from-external-load-balancers`, as
kubeadm and Talos label the control plane.

It is an error where the input shows the cause, and a warning where an advertisement or a peer is
merely absent. It is a note for a pool that no Service can get or that is one public address, and
for excluded nodes if nothing shows MetalLB's version.
"""

from collections.abc import Iterator

from auditor.api import Cluster, Finding, Level, NotChecked, Unknown, rule
from auditor.findings.wording import listing
from auditor.model.cluster import grouped
from auditor.network.load_balancer.unannounced import silent_pools
from auditor.network.load_balancer.wording import no_announcement, with_outcome


@rule("load-balancer-pool-unannounced", level=Level.ERROR)
def check(cluster: Cluster) -> Iterator[Finding | NotChecked]:
    faults = {}
    for pool, verdict in silent_pools(cluster).items():
        if isinstance(verdict, Unknown):
            what = f"whether {pool} is announced"
            yield NotChecked(f"AddressPool/{pool.name}", what, verdict.gap, pool.at)
        else:
            faults[pool] = verdict
    # One line can silence several pools.
    for pools in grouped(faults, lambda pool: faults[pool].at.field.identity).values():
        worst = max((faults[pool] for pool in pools), key=lambda found: found.level or Level.ERROR)
        outcome = f"{listing(pools)} cannot be reached from outside"
        yield with_outcome(outcome, worst, "not announced", no_announcement(*pools))
