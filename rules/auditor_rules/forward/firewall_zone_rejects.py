"""firewalld rejects forwarded pod traffic.

Its rules are in an nftables table of their own, so `iptables-save` does not show them and the
network plugin's accept rules do not override them. Pods get "no route to host" from pods on other
nodes, and a node port answers only on the node that runs the pod.

Add the pod range as a source of the `trusted` zone, or switch firewalld off.
"""

from collections.abc import Iterator

from auditor.api import Cluster, Finding, Gap, Label, Level, NotChecked, rule
from auditor.model.host_firewalls import ZoneFirewall
from auditor.network.addressing.hosts import rejecting_zones


@rule("firewall-zone-rejects", level=Level.WARNING)
def check(cluster: Cluster) -> Iterator[Finding | NotChecked]:
    for found in rejecting_zones(cluster):
        if isinstance(found, ZoneFirewall):
            gap = Gap(
                "Missing/pod range",
                "the input does not settle the pod range",
                "add the installer's configuration",
            )
            yield NotChecked(
                f"Setting/{found.by}", "whether it forwards pod traffic", gap, found.at
            )
            continue
        firewall, pods = found.firewall, found.pods
        yield Finding(
            f"pod traffic between nodes is rejected: no zone of {firewall.by} trusts the"
            f" {pods.use.value} {pods}",
            at=Label(firewall.at, "rejects forwarded packets"),
            related=[Label(pods.at, "pods get these addresses")],
            help=f"run `firewall-cmd --permanent --zone=trusted --add-source={pods.network}`",
            assumption=f"{firewall.by} 1.0 or later runs on the nodes, with these zones only",
        )
