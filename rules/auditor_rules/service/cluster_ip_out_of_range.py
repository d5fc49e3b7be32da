"""A Service pins a cluster IP that the cluster cannot give it.

The address lies outside the service range, or is its first, which belongs to the API server. The
Service is refused with "failed to allocate IP". It happens when a manifest comes from a cluster
with another range.

Use a free address of the range, or leave `clusterIP` out.
"""

from collections.abc import Iterator

from auditor.api import Breaks, Cluster, Finding, Label, Level, Stage, rule, settings
from auditor.findings.wording import listing
from auditor.model.addresses import parse_address
from auditor.network.dns.cluster_dns import dns_services
from auditor.network.service_index import added_service_ranges
from auditor_rules.service.allocations import cluster_ips


@rule("cluster-ip-out-of-range", level=Level.ERROR)
def check(cluster: Cluster) -> Iterator[Finding]:
    claims = cluster.claims(settings.SERVICE_RANGES)
    ranges = cluster.claimed(settings.SERVICE_RANGES)
    for asked in cluster_ips(cluster) if ranges else ():
        service, address = asked.service, parse_address(asked.at.text)
        if address is None or service.resource.observed:
            continue
        if not any(address in network for network in (*ranges, *added_service_ranges(cluster))):
            if service in dns_services(cluster):
                continue  # dns-service-outside-range says more
            cause = f"is outside the service range {listing(claims[0].value)}"
        elif int(address) == int(ranges[0][0]) + 1 and service.name != "kubernetes":
            cause = "belongs to the Service `kubernetes`"
        else:
            continue
        yield Finding(
            f"{service} will be refused: {asked.at.text} {cause}",
            at=Label(asked.at, "cannot be assigned"),
            related=[Label(claims[0].at, f"the service range, from `{claims[0].by}`")],
            help="use a free address of the range, or leave it out",
            breaks=[Breaks(service, Stage.ADDRESS)],
        )
