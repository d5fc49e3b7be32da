"""Pods share a bridge, and bridged packets bypass iptables.

Replies between two pods of one node then skip kube-proxy's address translation. A Service fails
only when client and server are on the same node, so DNS times out for some pods. The setting
`net.bridge.bridge-nf-call-iptables` exists only once the module `br_netfilter` is loaded, and
flannel exits without it from 0.26. Calico, Canal and Cilium route each pod and need neither.

Set it to 1, and list `br_netfilter` in `/etc/modules-load.d`.
"""

from collections.abc import Iterator

from auditor.api import Cluster, Finding, Gap, Label, Level, NotChecked, rule, settings
from auditor.network.addressing.hosts import bridge_filter_in_doubt, unfiltered_bridges


@rule("bridge-netfilter-off", level=Level.WARNING)
def check(cluster: Cluster) -> Iterator[Finding | NotChecked]:
    name = settings.BRIDGE_NETFILTER.name
    if off := bridge_filter_in_doubt(cluster):
        gap = Gap("Missing/CNI", "the input has no network plugin", "add its manifest")
        yield NotChecked(f"Setting/{name}", f"whether pods need {name}", gap, off.at)
    for found in unfiltered_bridges(cluster):
        cause = found.cause
        outcome = f"Services fail between pods of {cause.node or 'one node'}"
        bridge = Label(found.plugin.at, f"{found.plugin.value} puts pods on a bridge")
        if cause is found.sysctl:
            yield Finding(
                f"{outcome}: {name} is set to 0",
                at=Label(cause.at, "this value wins"),
                related=[bridge, *(Label(at, "overridden") for at in cause.overrides)],
                help=f"remove this, or set {name} to 1 later",
                assumption="these settings are applied to the cluster's nodes",
            )
        else:
            yield Finding(
                f"{outcome} after a reboot: br_netfilter is not loaded, so {name} has no effect",
                at=Label(cause.at, "br_netfilter is not listed"),
                related=[Label(found.sysctl.at, "needs the module"), bridge],
                help="add a line `br_netfilter`",
                assumption="nothing else loads the module at boot",
            )
