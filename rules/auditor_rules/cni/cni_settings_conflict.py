"""A network plugin has settings that it refuses, or that cannot work together.

Calico refuses a pool with both IPIP and VXLAN, pools that overlap, and a block size out of bounds;
without BGP, probes of BIRD fail, and only VXLAN pools get routes unless Felix programs the others.
It exits on an unknown way to detect the node's address. Cilium's agent exits if native routing
lacks `ipv4NativeRoutingCIDR`, if `autoDirectNodeRoutes` or direct server return does not suit its
tunnel, or if a feature lacks eBPF masquerading or the kube-proxy replacement. Two nodes must not
give `host-local` the same subnet, and flannel's `cni0` must not keep the address of a former
subnet. Nodes stay NotReady, or pods reach only their own node.

Change one of the settings that the finding names.
"""

from collections.abc import Iterator

from auditor.api import Breaks, Cluster, Finding, Label, Level, rule
from auditor.model.cni import PluginConflict
from auditor.network.forwarding import Dataplane


@rule("cni-settings-conflict", level=Level.ERROR)
def check(cluster: Cluster) -> Iterator[Finding]:
    for found in cluster.facts(PluginConflict):
        yield Finding(
            f"{found.plugin} does not work: {found.cause}",
            at=Label(found.at, "cannot work as it is"),
            related=[Label(found.other, "together with this")] if found.other else [],
            help=found.remedy,
            unless=found.unless,
            breaks=[Breaks(Dataplane.POD_NETWORK)],
        )
