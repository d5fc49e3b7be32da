"""More Services draw on a pool than it has addresses.

The Services that come last stay `<pending>`. Which they are can change when the cluster is
rebuilt.

Add addresses to the pool, or let Services share one. Only the Services in the input are counted,
and all those with one sharing key count as one.
"""

from collections.abc import Iterator

from auditor.api import Cluster, Finding, Level, rule
from auditor.network.balancing import shortages
from auditor_rules.load_balancer.wording import finding
from auditor_rules.phrases import listing


@rule("load-balancer-pool-exhausted", level=Level.ERROR)
def check(cluster: Cluster) -> Iterator[Finding]:
    for shortage in shortages(cluster):
        names = listing(request.service for request in shortage.waiting)
        one = len(shortage.waiting) == 1
        outcome = f"{names} may get no address" if one else f"not all of {names} get an address"
        yield finding(outcome, shortage.fault, "too few addresses")
