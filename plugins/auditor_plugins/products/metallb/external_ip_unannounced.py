"""A Service lists an address of a MetalLB pool under `externalIPs`.

MetalLB does not read that field. It gives a LoadBalancer Service some other address, and announces
only those that it gave out. Nodes would accept traffic for the listed one, but none arrives.

Make the Service a LoadBalancer, and ask for the address with the `loadBalancerIPs` annotation.

Nothing is reported if a Service asks for that address or holds it, or if another balancer or Calico
may announce it. It is a note where the address is among the pool's first, which a Service may get
by chance.
"""

from collections.abc import Iterator

from auditor.api import Assumes, Breaks, Clients, Cluster, Finding, Label, Level, Stage, rule
from auditor.model.addresses import parse_address
from auditor.model.cni import ANNOUNCES_EXTERNAL_IPS
from auditor.network.addressing.ranges import host_addresses
from auditor.network.load_balancer.balancers import instances
from auditor.network.load_balancer.pools import pool_ranges
from auditor.network.load_balancer.requests import request_of, requests_to
from auditor_plugins.products.metallb.balancer import METALLB


@rule("metallb-external-ip-unannounced", level=Level.WARNING, family="metallb")
def check(cluster: Cluster) -> Iterator[Finding]:
    listed = [(s, entry) for s in cluster.services for entry in s.spec["externalIPs"]]
    if not listed or _others_may_announce(cluster):
        return
    requests = requests_to(cluster, METALLB)
    reached = {address for request in requests for address in (*request.asked, *request.held)}
    reached |= {host.address for host in host_addresses(cluster)}
    ranges = pool_ranges(cluster, METALLB)
    for service, entry in listed:
        address = parse_address(entry.text)
        if not address or address in reached:
            continue
        if not (home := next((each for each in ranges if address in each), None)):
            continue
        # A pool hands out its lowest free address.
        by_chance = int(address) - int(home.first) < len(requests) + home.pool.avoid_buggy_ips
        by_chance &= any(not r.asked and not r.held and r.may_draw_on(home.pool) for r in requests)
        request = request_of(cluster, service)
        outside = Breaks(service, Stage.ADDRESS, Clients.OUTSIDE, when=lambda j: not j.by_node_port)
        yield Finding(
            f"nothing announces {address}: {service} lists it under `externalIPs`, "
            "which MetalLB does not read",
            at=Label(entry, "not a request for this address"),
            related=[Label(home.at, f"in {home.pool}")],
            help=f"ask for it with `{request.annotation}`"
            if request
            else "make the Service a LoadBalancer that asks for this address",
            level=Level.NOTE if by_chance else Level.WARNING,
            unless=[Assumes("no Service happens to get that address")],
            breaks=[] if by_chance else [outside],
        )


def _others_may_announce(cluster: Cluster) -> bool:
    has_other = any(each.name != METALLB for each in instances(cluster))
    return has_other or bool(cluster.claims(ANNOUNCES_EXTERNAL_IPS))
