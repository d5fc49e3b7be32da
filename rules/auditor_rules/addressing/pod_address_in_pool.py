"""A load-balancer pool holds the fixed address that a pod asks of Multus.

The balancer knows nothing of the pod, and can give its address to a Service. Two machines then
answer for it, and connections to both come and go.

Give the pod an address outside the pool, or leave this one out of it. A pool that assigns none
unasked is reported only if a Service asks for that address.
"""

from collections.abc import Iterator

from auditor.api import Assumes, Cluster, Finding, Label, Level, rule
from auditor.model.addressing import PodAddress
from auditor.network.load_balancer.pools import pool_ranges
from auditor.network.load_balancer.requests import address_requests


@rule("pod-address-in-pool", level=Level.WARNING)
def check(cluster: Cluster) -> Iterator[Finding]:
    for pod in cluster.facts(PodAddress):
        ranges = pool_ranges(cluster)
        if entry := next((each for each in ranges if pod.address in each), None):
            askers = [each for each in address_requests(cluster) if pod.address in each.asked]
            outcome = f"{askers[0].service} asks for it" if askers else "a Service can be given it"
            if askers or entry.pool.auto_assign:
                yield Finding(
                    f"{pod.address} of {pod.owner} lies in {entry.pool}, and {outcome}",
                    at=Label(pod.at, "the pod's own address"),
                    related=[
                        Label(entry.at, "load balancers get these addresses"),
                        *(Label(each.line_of(pod.address), "asks for it") for each in askers[:1]),
                    ],
                    help="use an address outside the pool, or leave this one out of it",
                    unless=[Assumes(f"the pool is announced on network {pod.network}")],
                )
