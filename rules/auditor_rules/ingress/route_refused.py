"""The controller's version or settings make it turn down a route, or something that routes name.

The deployment fails, or the host answers 404, typically after an upgrade of the controller.

- From 1.12, ingress-nginx's webhook refuses a path of type `Prefix` or `Exact` with characters such
  as `(` or `:`. Before 1.12.6 and 1.13.2 it also refuses a dot.
- From 1.9, that webhook refuses snippet annotations unless `allow-snippet-annotations` is on. From
  1.12, the controller itself drops their Ingress unless `annotations-risk-level` is `Critical`.
- Traefik 3 no longer reads the group `traefik.containo.us`.

Change the route as the finding says, or the controller's setting. What only a webhook would refuse
is a note where there is none: the Ingress is then served, though without its snippets.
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
