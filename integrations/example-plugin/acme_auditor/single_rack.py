"""Every node that may run a workload stands in one rack.

When that rack loses power, the pods have nowhere to go and stay Pending. Widen the node selector,
or give a machine in another rack the labels that it asks for.
"""

from collections.abc import Iterator

from acme_auditor.racks import RACK
from auditor.api import Cluster, Finding, Label, Level, rule
from auditor.network import barrier


@rule("acme/single-rack", level=Level.WARNING, family="acme")
def check(cluster: Cluster) -> Iterator[Finding]:
    for workload in cluster.workloads:
        barriers = {node: barrier(workload, node) for node in cluster.nodes}
        # A barrier that is not certain may not hold, so its node still counts.
        usable = [node for node, found in barriers.items() if not (found and found.certain)]
        racks = {node.labels.get(RACK) for node in usable}
        selector = workload.pod_spec["nodeSelector"]
        if selector and len(racks) == 1 and (rack := racks.pop()):
            yield Finding(
                f"{workload} can run only in rack {rack}",
                at=Label(selector.key, "matches no node of another rack"),
                related=[Label(node.at, "may run it") for node in usable],
                help="give a machine in another rack these labels",
            )
