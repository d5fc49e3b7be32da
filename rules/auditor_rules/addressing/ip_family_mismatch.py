"""The service range or the overlay has an IP family that the pod range lacks.

Services of that family get an address but never an endpoint, since no pod has an address of it.
flannel does not start without a podCIDR for each family that it has switched on. An IPv6 pod range
beside kubeadm's default service range, which is IPv4, is the usual slip.

Give pods and Services the same families.
"""

from collections.abc import Iterator

from auditor.api import Cluster, Finding, Label, Level, rule
from auditor.model.addressing import Use
from auditor.network.addressing.families import families_without_pods


@rule("ip-family-mismatch", level=Level.ERROR)
def check(cluster: Cluster) -> Iterator[Finding]:
    for found in families_without_pods(cluster):
        stated, pods = found.range, found.pods
        family = f"IPv{stated.network.version}"
        is_services = stated.use is Use.SERVICES
        outcome = f"{family} Services get no endpoints" if is_services else "it cannot start"
        yield Finding(
            f"the {stated.use.value} {stated} is {family}, but the pod range is only {pods},"
            f" so {outcome}",
            at=Label(pods.at, f"no {family} range"),
            related=[Label(stated.at, family)],
            help=f"add an {family} pod range, or use one family for both",
        )
