"""Two of the pod range, the service range, Docker's bridge and a load-balancer pool overlap.

Each is handed out by a different allocator, so a pod can get a Service's address, or a Service the
address of a load balancer. The cluster works until two allocators pick the same address; then one
pod or one Service is unreachable. kubeadm does not check this, and kubespray checks only whether
the pod range lies inside the service range. The API server accepts any ServiceCIDR.

Move one of the ranges. The pod and service ranges of a running cluster are hard to change, so move
the pool or the bridge if it is one of the two.
"""

from collections.abc import Iterator
from itertools import product

from auditor.api import Assumes, Cluster, Finding, Gap, Label, Level, NotChecked, Strength, rule
from auditor.model.addressing import StatedRange, UndecidedRange, Use
from auditor.network.addressing.ranges import (
    belong_together,
    is_settled,
    part_in_use,
    pod_ranges,
    service_ranges,
    stated_ranges,
)
from auditor.network.load_balancer.pools import pool_ranges

_DOCKER_RUNS = Assumes("Docker runs on the cluster's nodes")


@rule("range-overlap", level=Level.ERROR, covers=("pod-range-mismatch",))
def check(cluster: Cluster) -> Iterator[Finding | NotChecked]:
    pods, services = pod_ranges(cluster), service_ranges(cluster)
    bridges = stated_ranges(cluster, Use.BRIDGE)
    for one, other in (*product(pods, services), *product(bridges, (*pods, *services))):
        overlap = part_in_use(cluster, one).overlaps(part_in_use(cluster, other))
        if overlap and belong_together(cluster, one, other):
            yield _between_ranges(one, other)
    for stated in (*pods, *services, *bridges):
        if is_settled(cluster, stated.use):
            yield from _with_pools(cluster, stated)
    for unknown in cluster.facts(UndecidedRange) if stated_ranges(cluster, *Use) else ():
        subject = f"Setting/{unknown.by}"
        reason, remedy = "it is encrypted or holds a variable", "audit the rendered output"
        what = f"the {unknown.use.value} against other ranges"
        yield NotChecked(subject, what, Gap(subject, reason, remedy), unknown.at)


def _between_ranges(one: StatedRange, other: StatedRange) -> Finding:
    if one.strength is Strength.DEFAULT:
        one, other = other, one
    return Finding(
        f"the {one.use.value} {one} overlaps the {other.use.value} {other},"
        " so one address can be given out twice",
        at=Label(one.at, f"the {one.use.value}"),
        related=[Label(other.at, f"the {other.use.value} is {other.network}")],
        help="move one of them to addresses that nothing else uses",
        unless=[_DOCKER_RUNS] if Use.BRIDGE in (one.use, other.use) else [],
    )


def _with_pools(cluster: Cluster, stated: StatedRange) -> Iterator[Finding]:
    network = part_in_use(cluster, stated)
    for entry in pool_ranges(cluster):
        if entry.first in network or network.network_address in entry:
            yield Finding(
                f"{entry.at.text} of {entry.pool} overlaps the {stated.use.value} {stated},"
                " so a load balancer can get an address that is in use",
                at=Label(entry.at, "load balancers get these addresses"),
                related=[Label(stated.at, f"the {stated.use.value}")],
                help="give the pool free addresses of the nodes' network,"
                " or a routed range of its own",
                unless=[_DOCKER_RUNS] if stated.use is Use.BRIDGE else [],
            )
