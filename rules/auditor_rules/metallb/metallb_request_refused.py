"""A Service asks MetalLB for an address or a pool that it cannot grant.

MetalLB does not fall back to another address. The Service stays `<pending>`, with an
`AllocationFailed` event.

Ask for an address inside a pool, and inside the named pool if `address-pool` is set. Use either
`spec.loadBalancerIP` or the `loadBalancerIPs` annotation, not both.
"""

from collections.abc import Iterator

from auditor.api import Cluster, Finding, Label, Level, NotChecked, Unknown, rule
from auditor.network import address_requests, refusal
from auditor_rules.phrases import listing


@rule("metallb-request-refused", level=Level.ERROR)
def check(cluster: Cluster) -> Iterator[Finding | NotChecked]:
    for request in address_requests(cluster):
        service, verdict = request.service, refusal(cluster, request)
        if isinstance(verdict, Unknown):
            at = request.addresses or request.pool
            yield NotChecked(service.owner.id, f"the address of {service}", verdict.gap, at)
        elif verdict:
            yield Finding(
                f"{service} will stay pending: {verdict.cause}",
                at=Label(verdict.at, "MetalLB cannot grant this"),
                related=[
                    Label(
                        next(iter(pool.entries), pool.at), f"{pool}: {listing(pool.entries.texts)}"
                    )
                    for pool in verdict.pools[:4]
                ],
                help=verdict.remedy,
            )
