"""Two products both answer ARP for one load-balancer address.

Each elects a node of its own, and neighbours believe whichever answered last, so connections break
whenever that changes. kube-vip with `svc_enable`, and a CiliumL2AnnouncementPolicy, announce the
addresses that MetalLB hands out as well.

Let one of them announce it. It is a note unless the input installs both. Where it has no
LoadBalancer Service, as an inventory alone, the finding is about any that will be made.
"""

from collections.abc import Iterator

from auditor.api import (
    Advertisement,
    Assumes,
    AtVersion,
    Cluster,
    Finding,
    Label,
    Level,
    Protocol,
    Speaker,
    rule,
)
from auditor.findings.wording import listing
from auditor.network.load_balancer.advertisements import flaws, of_pools, of_request
from auditor.network.load_balancer.balancers import instances
from auditor.network.load_balancer.pools import pools_of
from auditor.network.load_balancer.requests import AddressRequest, address_requests
from auditor.network.load_balancer.wording import no_announcement


@rule("load-balancer-announced-twice", level=Level.WARNING)
def check(cluster: Cluster) -> Iterator[Finding]:
    silent = {speaker.balancer for speaker in cluster.facts(Speaker) if speaker.pods is None}
    by_arp = {a for a in cluster.facts(Advertisement) if a.protocol is Protocol.L2}
    by_arp = {a for a in by_arp if a.balancer not in silent}
    if len({a.balancer for a in by_arp}) < 2:
        return
    pairs: dict[tuple[Advertisement, Advertisement], list[AddressRequest]] = {}
    for request in (request for request in address_requests(cluster) if request.is_certain):
        sure = [a for a, verdict in of_request(cluster, request).items() if verdict and a in by_arp]
        own = next((a for a in sure if a.balancer == request.balancer.name), None)
        # One that has pools of its own competes for the Service itself.
        others = (a for a in sure if not pools_of(cluster, a.balancer))
        if own and (other := next((a for a in others if a.balancer != own.balancer), None)):
            pairs.setdefault((own, other), []).append(request)
    if not address_requests(cluster):
        pairs = {pair: [] for pair in _for_any_service(cluster, by_arp)}
    installed = {instance.name for instance in instances(cluster) if instance.installed}
    for (own, other), requests in pairs.items():
        services = listing(each.service for each in requests) if requests else "each Service"
        doubt = Assumes if {own.balancer, other.balancer} <= installed else AtVersion
        yield Finding(
            f"the address of {services} moves between nodes:"
            f" {own.balancer} and {other.balancer} both answer ARP for it",
            at=Label(other.at, f"{other.balancer} announces it too"),
            related=[Label(own.at, f"{own.balancer} hands it out and announces it")],
            help="let only one of them announce Services",
            unless=[doubt("both run in this cluster")],
            breaks=no_announcement(*requests),
        )


def _for_any_service(
    cluster: Cluster, by_arp: set[Advertisement]
) -> list[tuple[Advertisement, Advertisement]]:
    """The first two that would both announce a Service that asks for nothing in particular."""
    plain = [
        a
        for a in cluster.facts(Advertisement)
        if a in by_arp and not (a.service_selectors or flaws(cluster)[a])
        if not a.service_classes or "" in a.service_classes
    ]
    classless = {each.name for each in instances(cluster) if not each.service_class}
    return [
        (own, other)
        for pool, covering in of_pools(cluster).items()
        if pool.auto_assign and pool.balancer in classless
        for own in plain
        if own.balancer == pool.balancer and covering.get(own)
        for other in plain
        if not (other.by_pool or pools_of(cluster, other.balancer))
    ][:1]
