"""The same host and path are routed twice, to different Services.

Only one of the two gets the requests: as a rule the older object, or the earlier entry. Which one
that is can change when the cluster is rebuilt. ingress-nginx's admission webhook refuses the second
Ingress with "host and path is already defined".

Remove one, or give it another host or path. Ingresses of different classes, routes on different
listeners, canaries, and matches that also test a header are not reported.
"""

from collections.abc import Iterator

from auditor.api import Cluster, Finding, Label, Level, rule
from auditor.network.routing.duplicates import double_claims
from auditor_rules.phrases import listing


@rule("route-path-duplicate", level=Level.WARNING)
def check(cluster: Cluster) -> Iterator[Finding]:
    for claim in double_claims(cluster):
        later, earlier = claim.later, claim.earlier
        own, other = (
            listing(f"`{b.name.text}`" for b in c.match.backends) for c in (later, earlier)
        )
        url = later.host.text + (later.match.at.text or "/")
        same = later.route is earlier.route
        yield Finding(
            f"{later.route} sends {url} to {own}, but {'it' if same else earlier.route} "
            f"also sends it to {other}",
            at=Label(later.match.at, "only one of the two is served"),
            related=[
                Label(later.host, "for this host"),
                Label(earlier.host, "the same host"),
                Label(earlier.match.at, "and the same path"),
            ],
            help="remove one, or give it another host or path",
            assumption="" if same else "both are applied to one cluster",
        )
