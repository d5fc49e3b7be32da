"""Pods get addresses outside the range that kube-proxy takes for theirs.

kube-proxy tells pods from outside clients by `clusterCIDR`, which kubeadm copies from `podSubnet`.
Packets from other addresses to a Service are masqueraded, so NetworkPolicies and servers see a
node's address, and under `externalTrafficPolicy: Local` such pods count as outsiders. Calico's
operator refuses a pool outside kubeadm's range altogether.

Keep Calico's pool inside the pod range, and `clusterCIDR` equal to it. Cilium's own pool may
differ.
"""

from collections.abc import Iterator

from auditor.api import Cluster, Finding, Label, Level, rule
from auditor.model.addressing import Use
from auditor.network.addressing.agreement import outside_local_ranges


@rule("pod-range-mismatch", level=Level.WARNING)
def check(cluster: Cluster) -> Iterator[Finding]:
    for found in outside_local_ranges(cluster):
        pods, local = found.pods, found.local
        labels = [
            Label(pods.at, "pods get these addresses"),
            Label(local.at, "kube-proxy goes by this"),
        ]
        at, other = labels if pods.use is Use.POD_POOL else reversed(labels)
        yield Finding(
            f"the {pods.use.value} {pods} is not within {local},"
            " so kube-proxy takes pods for outside clients and masquerades them",
            at=at,
            related=[other],
            help="state the same range in both places",
        )
