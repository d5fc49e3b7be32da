"""Two listeners of a Gateway cannot be told apart.

Listeners on one port need protocols that can share it, and different hostnames. Otherwise the API
server refuses the Gateway, or the controller marks both as `Conflicted` and serves neither.

Give one of them another port or hostname. HTTPS and TLS listeners may share a port, and UDP is
apart from all the others.
"""

from collections.abc import Iterator

from auditor.api import Cluster, Finding, Label, Level, rule
from auditor.network.routing.listeners import listener_conflicts


@rule("listener-conflict", level=Level.ERROR)
def check(cluster: Cluster) -> Iterator[Finding]:
    for conflict in listener_conflicts(cluster):
        one, other = conflict.listener, conflict.earlier
        shared = f"for {other.protocol} and {one.protocol}"
        if one.protocol == other.protocol:
            shared = f"for `{one.hostname.text}`" if one.hostname.text else "with no hostname"
        yield Finding(
            f"{other} and {one} of {conflict.gateway} both take port {one.port.text}, {shared}",
            at=Label(one.port, "neither is served"),
            related=[Label(other.port, f"the port of {other}")],
            help="give one of them another port or hostname",
        )
