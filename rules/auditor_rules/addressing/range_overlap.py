"""Two of the pod range, the service range, Docker's bridge and a load-balancer pool overlap.

Each is handed out by a different allocator, so a pod can get a Service's address, or a Service the
address of a load balancer. The cluster works until two allocators pick the same address; then one
pod or one Service is unreachable. kubeadm does not check this, and kubespray checks only whether
the pod range lies inside the service range.

Move one of the ranges. The pod and service ranges of a running cluster are hard to change, so move
the pool or the bridge if it is one of the two.
"""

from collections.abc import Iterator

from auditor.api import Cluster, Finding, Gap, Label, Level, NotChecked, Strength, rule
from auditor.model.addressing import StatedRange, UndecidedRange, Use
from auditor.network.addressing.overlaps import range_overlaps
from auditor.network.addressing.ranges import stated_ranges


@rule("range-overlap", level=Level.ERROR, covers=("pod-range-mismatch",))
def check(cluster: Cluster) -> Iterator[Finding | NotChecked]:
    for found in range_overlaps(cluster):
        one, other = found.one, found.other
        if isinstance(other, StatedRange):
            yield _between_ranges(one, other)
            continue
        yield Finding(
            f"{other.at.text} of {other.pool} overlaps the {one.use.value} {one},"
            " so a load balancer can get an address that is in use",
            at=Label(other.at, "load balancers get these addresses"),
            related=[Label(one.at, f"the {one.use.value}")],
            help="give the pool free addresses of the nodes' network, or a routed range of its own",
            level=Level.WARNING if one.use is Use.BRIDGE else None,
        )
    for unknown in cluster.facts(UndecidedRange) if stated_ranges(cluster, *Use) else ():
        subject = f"Setting/{unknown.by}"
        reason, remedy = "it is encrypted or holds a variable", "audit the rendered output"
        what = f"the {unknown.use.value} against other ranges"
        yield NotChecked(subject, what, Gap(subject, reason, remedy), unknown.at)


def _between_ranges(one: StatedRange, other: StatedRange) -> Finding:
    if one.strength is Strength.DEFAULT:
        one, other = other, one
    on_bridge = Use.BRIDGE in (one.use, other.use)
    return Finding(
        f"the {one.use.value} {one} overlaps the {other.use.value} {other},"
        " so one address can be given out twice",
        at=Label(one.at, f"the {one.use.value}"),
        related=[Label(other.at, f"the {other.use.value} is {other.network}")],
        help="move one of them to addresses that nothing else uses",
        level=Level.WARNING if on_bridge else None,
        assumption="Docker runs on the cluster's nodes" if on_bridge else "",
    )
