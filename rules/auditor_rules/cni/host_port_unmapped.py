"""A pod has a hostPort, but nothing in the CNI chain carries it out.

The pod starts and nothing is logged, but connections to that port of the node are refused. Most
plugins leave hostPort to `portmap`, which must be in the chain with `portMappings: true`. Cilium
does it itself only when it replaces kube-proxy.

Add `{"type": "portmap", "capabilities": {"portMappings": true}}` to the chain and recreate the pod.
For Cilium, set `cni.chainingMode: portmap`, or in kubespray `cilium_enable_portmap`.
"""

from collections.abc import Iterator

from auditor.api import Assumes, Claim, Cluster, Finding, Label, Level, Strength, rule
from auditor.findings.wording import listing
from auditor.model.cni import HOST_PORTS


@rule("host-port-unmapped", level=Level.WARNING)
def check(cluster: Cluster) -> Iterator[Finding]:
    cause = _lack_of_support(cluster)
    if cause is None:
        return
    for workload in cluster.workloads:
        on_host = workload.pod_spec["hostNetwork"]
        ports = [port.root["hostPort"] for port in workload.ports if port.root["hostPort"].integer]
        if not ports or on_host.value is True or on_host.unresolved:
            continue
        first, *others = ports
        yield Finding(
            f"hostPort {listing(port.text for port in ports)} of {workload} does"
            f" nothing: {cause.by}",
            at=Label(first, "never opened on the node"),
            related=[
                Label(cause.at, "no port mapping"),
                *(Label(port, "nor is this") for port in others[:3]),
            ],
            help="chain the `portmap` plugin, with the capability `portMappings`",
            unless=[Assumes("this is the CNI configuration of the pod's nodes")],
        )


def _lack_of_support(cluster: Cluster) -> Claim[bool] | None:
    """Each node's own file counts. Of several manifests, the one with support may be in use."""
    strongest = cluster.strongest(HOST_PORTS)
    lacking = [claim for claim in strongest if not claim.value]
    if lacking and (lacking == strongest or lacking[0].strength is Strength.OBSERVED):
        return lacking[0]
    return None
