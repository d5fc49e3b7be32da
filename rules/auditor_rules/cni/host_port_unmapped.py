"""A pod has a hostPort, but nothing in the CNI chain carries it out.

The pod starts and nothing is logged, but connections to that port of the node are refused. Most
plugins leave hostPort to `portmap`, which must be in the chain with `portMappings: true`. Cilium
does it itself only when it replaces kube-proxy.

Add `{"type": "portmap", "capabilities": {"portMappings": true}}` to the chain and recreate the pod.
For Cilium, set `cni.chainingMode: portmap`, or in kubespray `cilium_enable_portmap`.
"""

from collections.abc import Iterator

from auditor.api import Cluster, Finding, Label, Level, rule
from auditor.network.cni.host_ports import ignored_host_ports
from auditor_rules.phrases import listing


@rule("host-port-unmapped", level=Level.WARNING)
def check(cluster: Cluster) -> Iterator[Finding]:
    for found in ignored_host_ports(cluster):
        first, *others = found.ports
        yield Finding(
            f"hostPort {listing(port.text for port in found.ports)} of {found.workload} does"
            f" nothing: {found.cause.by}",
            at=Label(first, "never opened on the node"),
            related=[
                Label(found.cause.at, "no port mapping"),
                *(Label(port, "nor is this") for port in others[:3]),
            ],
            help="chain the `portmap` plugin, with the capability `portMappings`",
            assumption="this is the CNI configuration of the pod's nodes",
        )
