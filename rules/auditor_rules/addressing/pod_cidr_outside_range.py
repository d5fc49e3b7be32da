"""A node's podCIDR lies outside the cluster's pod range.

The controller manager exits at start, as it cannot mark that block as taken. No Deployment then
gets new pods and no Service new endpoints. It follows from changing the pod range of a running
cluster: nodes keep the podCIDR that they have.

Restore the range, or delete these Nodes and let them register again.
"""

from collections.abc import Iterator

from auditor.api import Cluster, Finding, Label, Level, rule
from auditor.network.addressing.agreement import stray_pod_cidrs
from auditor_rules.phrases import listing


@rule("pod-cidr-outside-range", level=Level.ERROR)
def check(cluster: Cluster) -> Iterator[Finding]:
    for found in stray_pod_cidrs(cluster):
        cidrs = listing(f"{each.network} of {each.node.name}" for each in found.nodes)
        yield Finding(
            f"the controller manager cannot start: the pod range {found.pods} does not contain"
            f" podCIDR {cidrs}",
            at=Label(found.pods.at, "must contain every podCIDR"),
            related=[Label(each.at, "outside it") for each in found.nodes[:4]],
            help="restore the range, or delete these Nodes and let them register again",
        )
