"""A pod connects to its own Service, and its bridge has hairpin mode off.

A bridge does not send a packet back through the port that it came from. Whenever kube-proxy picks
the calling pod itself, the connection times out: always with one replica, else now and then.

Set `"hairpinMode": true` for the bridge plugin, or in flannel's `delegate`, and recreate the pods.
"""

from collections.abc import Iterator

from auditor.api import Cluster, Finding, Label, Level, rule
from auditor.network.cni.hairpin import calls_to_self
from auditor_rules.phrases import listing


@rule("hairpin-off", level=Level.WARNING)
def check(cluster: Cluster) -> Iterator[Finding]:
    if calls := list(calls_to_self(cluster)):
        hairpin = calls[0].hairpin
        yield Finding(
            f"pods of {listing(call.workload for call in calls)} cannot reach themselves through"
            f" {listing(call.service for call in calls)}: {hairpin.by} has hairpinMode off",
            at=Label(hairpin.at, "no `hairpinMode: true`"),
            related=[
                Label(c.workload.resource.at, f"is set to call {c.service}") for c in calls[:4]
            ],
            help='set `"hairpinMode": true`',
            assumption="the pod connects to the address that it is given",
        )
