"""An ingress controller's Service does not ask MetalLB for a particular address.

It keeps its address only as long as the Service exists. Recreated, as by an upgrade, it gets the
lowest free one, while DNS records and firewall rules still point at the old.

Ask for the address with the `loadBalancerIPs` annotation. `ip-allocated-from-pool` is something
MetalLB writes to report its choice; it requests nothing.
"""

import re
from collections.abc import Iterator

from auditor.api import Cluster, Finding, Label, Level, rule
from auditor.network.load_balancer.requests import AddressRequest, is_pinned, requests_to
from auditor_plugins.products.metallb.balancer import METALLB

_INGRESS_CONTROLLER = re.compile(
    "ingress|traefik|envoy|haproxy|contour|kong|gateway|ambassador|apisix"
)


@rule("metallb-address-unpinned", level=Level.NOTE, family="metallb")
def check(cluster: Cluster) -> Iterator[Finding]:
    for request in requests_to(cluster, METALLB):
        service, reported = request.service, request.reported_pool
        mistaken = bool(reported) and not service.owner.observed
        if (mistaken or _is_ingress_controller(request)) and not is_pinned(cluster, request):
            cause = "`ip-allocated-from-pool` requests nothing" if reported else "it asks for none"
            current = service.ingress[0]["ip"].text
            yield Finding(
                f"the address of {service} can change when it is recreated: {cause}",
                at=(
                    Label(reported.key, "only reports MetalLB's choice")
                    if reported
                    else Label(service.spec["type"], "gets any free address")
                ),
                help=f"annotate it `{request.annotation}: {current or 'ADDRESS'}`",
            )


def _is_ingress_controller(request: AddressRequest) -> bool:
    service = request.service
    words = [service.owner.name, *(value.text for _, value in service.spec["selector"].items())]
    return bool(service.spec["type"]) and any(map(_INGRESS_CONTROLLER.search, words))
