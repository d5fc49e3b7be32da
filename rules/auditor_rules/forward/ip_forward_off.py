"""A node's settings switch IP forwarding off.

A node routes for its pods. Without forwarding, only traffic between pods of one node works. The
network plugin often turns it on at start, so the fault shows later: when `sysctl --system` or a
hardening run applies the files again.

Files in `sysctl.d` are read in the order of their names as text, then `sysctl.conf`, and the last
value wins. Remove the line, or set it to 1 in a file that sorts later.
"""

from collections.abc import Iterator

from auditor.api import (
    Assumes,
    Breaks,
    Claim,
    Cluster,
    Finding,
    Label,
    Level,
    Strength,
    rule,
    settings,
)
from auditor.network.forwarding import Dataplane


@rule("ip-forward-off", level=Level.WARNING)
def check(cluster: Cluster) -> Iterator[Finding]:
    for claim in _switched_off(cluster):
        where = f"on {claim.node}" if claim.node else "between nodes"
        yield Finding(
            f"pod traffic is not forwarded {where}: {claim.setting.name} is set to 0",
            at=Label(claim.at, "this value wins"),
            related=[Label(at, "overridden") for at in claim.overrides],
            help=f"remove this, or set {claim.setting.name} to 1 later",
            unless=[Assumes("these settings are applied to the cluster's nodes")],
            breaks=[Breaks(Dataplane.POD_NETWORK)],
        )


def _switched_off(cluster: Cluster) -> list[Claim[bool]]:
    """IPv6 forwarding matters only where pods have IPv6 addresses."""
    ranges = cluster.claimed(settings.POD_RANGES)
    families = {network.version for network in ranges} or {4}
    switches = {4: settings.IP_FORWARD, 6: settings.IPV6_FORWARD}
    claims = [claim for family in sorted(families) for claim in cluster.claims(switches[family])]
    return [c for c in claims if not c.value and c.strength is not Strength.OBSERVED]
