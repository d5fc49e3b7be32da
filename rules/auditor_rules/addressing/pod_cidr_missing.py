"""The network plugin needs each node's podCIDR, and nodes get none.

flannel exits with "pod cidr not assigned", and pods stay in ContainerCreating. Canal, Cilium in
`kubernetes` IPAM mode and Calico with `host-local` need it too. kubeadm has podCIDRs handed out
only if `networking.podSubnet` is set, and the controller manager only if it is told to.

Set `podSubnet` to the plugin's range. On a running cluster, start the controller manager with
`--allocate-node-cidrs` and `--cluster-cidr`.
"""

from collections.abc import Iterator

from auditor.api import Breaks, Claim, Cluster, Finding, Label, Level, Strength, rule
from auditor.findings.wording import listing
from auditor.model.addressing import ALLOCATES_POD_CIDRS
from auditor.network.addressing.blocks import nodes_without_pod_cidr, pod_cidrs, too_few_blocks
from auditor.network.addressing.ranges import use_of_pod_cidrs
from auditor.network.forwarding import Dataplane


@rule("pod-cidr-missing", level=Level.ERROR)
def check(cluster: Cluster) -> Iterator[Finding]:
    plugin = use_of_pod_cidrs(cluster)
    # Where the range has run out, that is the fault to fix.
    if not (plugin and plugin.value) or any(too_few_blocks(cluster)):
        return
    nodes = nodes_without_pod_cidr(cluster)
    needs = Label(plugin.at, f"{plugin.by} takes pod addresses from the podCIDR")
    lacking = [Label(node.at, "has no podCIDR") for node in nodes[:4]]
    if switch := _allocation_off(cluster):
        cause = switch.by if switch.strength is Strength.DEFAULT else f"`{switch.by}` is off"
        yield Finding(
            f"{plugin.by} cannot start pods: {cause}, so no node gets a podCIDR",
            at=Label(switch.at, "no podCIDRs are handed out"),
            related=[needs, *lacking],
            help="set `networking.podSubnet`, and let the controller manager allocate from it",
            breaks=[Breaks(Dataplane.POD_NETWORK)],
        )
    elif nodes:
        yield Finding(
            f"{plugin.by} cannot start pods on {listing(node.name for node in nodes)}:"
            " no podCIDR is assigned",
            at=lacking[0],
            related=[needs, *lacking[1:]],
            help="give the controller manager `--allocate-node-cidrs` and a wide `--cluster-cidr`",
            breaks=[Breaks(Dataplane.POD_NETWORK)],
        )


def _allocation_off(cluster: Cluster) -> Claim[bool] | None:
    claims = cluster.strongest(ALLOCATES_POD_CIDRS)
    is_on = any(claim.value for claim in claims)
    return claims[0] if claims and not (is_on or pod_cidrs(cluster)) else None
