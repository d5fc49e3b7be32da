"""A Service requires an IP family that the cluster has no service range for.

The API server rejects the Service: the family "is not configured on this cluster".

Use `ipFamilyPolicy: PreferDualStack` without `ipFamilies`, which works on any cluster, or give the
cluster a second service range.
"""

from collections.abc import Iterator

from auditor.api import Cluster, Finding, Label, Level, rule
from auditor.network.addressing.families import missing_family, only_service_range


@rule("service-family-unavailable", level=Level.ERROR)
def check(cluster: Cluster) -> Iterator[Finding]:
    for service in cluster.services if only_service_range(cluster) else ():
        if found := missing_family(cluster, service):
            yield Finding(
                f"{service} is rejected: `{found.at.text}` needs an IPv{found.family} service"
                f" range, and the cluster has only {found.services}",
                at=Label(found.at, f"needs IPv{found.family}"),
                related=[Label(found.services.at, "the only service range")],
                help="use `ipFamilyPolicy: PreferDualStack` without `ipFamilies`",
            )
