"""The DNS Service's address lies outside the service range.

The API server refuses the Service, so the cluster has no DNS. It happens when the range is changed
and the DNS address, written in another place, is not.

Move the address into the range, and `clusterDNS` with it.
"""

from collections.abc import Iterator

from auditor.api import Cluster, Finding, Label, Level, rule, settings
from auditor.model.addresses import parse_address
from auditor.network.dns.cluster_dns import dns_services, service_range_without
from auditor_rules.phrases import listing


@rule("dns-service-outside-range", level=Level.ERROR, covers=("cluster-dns-unserved",))
def check(cluster: Cluster) -> Iterator[Finding]:
    if not cluster.claims(settings.SERVICE_RANGES):
        return
    claims = cluster.claims(settings.DNS_SERVICE_ADDRESSES)
    places = {address: claim.at for claim in claims for address in claim.value}
    places |= {ip.text: ip for service in dns_services(cluster) for ip in service.cluster_ips}
    for text, at in places.items():
        address = parse_address(text)
        if address and (ranges := service_range_without(cluster, address)):
            yield Finding(
                f"the DNS Service will be refused: {address} is outside the service range "
                + listing(ranges.value),
                at=Label(at, "not a Service address"),
                related=[Label(ranges.at, f"the service range, from `{ranges.by}`")],
                help=f"use an address of the range, such as {ranges.value[0].network_address + 10}",
            )
