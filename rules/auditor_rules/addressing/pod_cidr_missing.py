"""The network plugin needs each node's podCIDR, and nodes get none.

flannel exits with "pod cidr not assigned", and pods stay in ContainerCreating. Canal, Cilium in
`kubernetes` IPAM mode and Calico with `host-local` need it too. kubeadm has podCIDRs handed out
only if `networking.podSubnet` is set.

Set `podSubnet` to the plugin's range. On a running cluster, start the controller manager with
`--allocate-node-cidrs` and `--cluster-cidr`.
"""

from collections.abc import Iterator

from auditor.api import Cluster, Finding, Label, Level, Strength, rule
from auditor.network.addressing.pod_cidrs import missing_pod_cidrs
from auditor_rules.phrases import listing


@rule("pod-cidr-missing", level=Level.ERROR)
def check(cluster: Cluster) -> Iterator[Finding]:
    found = missing_pod_cidrs(cluster)
    if found is None:
        return
    plugin = found.needed_by
    needs = Label(plugin.at, f"{plugin.by} takes pod addresses from the podCIDR")
    lacking = [Label(node.at, "has no podCIDR") for node in found.nodes[:4]]
    if switch := found.switch:
        cause = switch.by if switch.strength is Strength.DEFAULT else f"`{switch.by}` is off"
        yield Finding(
            f"{plugin.by} cannot start pods: {cause}, so no node gets a podCIDR",
            at=Label(switch.at, "no podCIDRs are handed out"),
            related=[needs, *lacking],
            help="set `networking.podSubnet`, and let the controller manager allocate from it",
        )
    else:
        yield Finding(
            f"{plugin.by} cannot start pods on {listing(node.name for node in found.nodes)}:"
            " no podCIDR is assigned",
            at=lacking[0],
            related=[needs, *lacking[1:]],
            help="give the controller manager `--allocate-node-cidrs` and a wide `--cluster-cidr`",
        )
