"""The controller's version or settings make it turn down a route, or something that routes name.

From 1.12, ingress-nginx's webhook refuses a path of type `Prefix` or `Exact` with characters such
as `(` or `:`; without the webhook that is a note. From 1.9 it takes snippet annotations only with
`allow-snippet-annotations`, and from 1.12 only with `annotations-risk-level: Critical` as well.
Traefik 3 no longer reads the group `traefik.containo.us`. The deployment fails, or the host answers
404, typically after an upgrade of the controller.

Change the route as the finding says, or the controller's setting.
"""

from collections.abc import Iterator

from auditor.api import Cluster, Finding, Label, Level, rule
from auditor.network.routing.refusals import refusals


@rule("route-refused", level=Level.WARNING)
def check(cluster: Cluster) -> Iterator[Finding]:
    for found in refusals(cluster):
        verb = "does not accept" if found.enforced else "would not admit"
        yield Finding(
            f"{found.controller} {verb} {found.owner}: {found.cause}",
            at=Label(found.at, "turned down"),
            related=[Label(found.setting, "the controller goes by this")],
            help=found.remedy,
            level=Level.WARNING if found.enforced else Level.NOTE,
            assumption=(
                "no other controller serves it" if found.enforced else "its webhook is switched on"
            ),
        )
