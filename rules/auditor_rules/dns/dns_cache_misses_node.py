"""Pods are pointed at the node-local DNS cache, which cannot run on some nodes.

A link-local `clusterDNS` is answered only by the cache on the pod's own node. On a node that the
DaemonSet does not select or tolerate, no name resolves.

Let the DaemonSet tolerate every taint (`operator: Exists`) and select every node.
"""

from collections.abc import Iterator

from auditor.api import Cluster, Finding, Label, Level, rule
from auditor.network.dns.cache_faults import barred_nodes
from auditor_rules.phrases import listing


@rule("dns-cache-misses-node", level=Level.WARNING)
def check(cluster: Cluster) -> Iterator[Finding]:
    for resolver, barriers in barred_nodes(cluster):
        nodes = listing(barrier.node.name for barrier in barriers)
        yield Finding(
            f"pods on {nodes} cannot resolve names: no cache runs there to serve {resolver.text}",
            at=Label(barriers[0].on_workload, "keeps the cache off the node"),
            related=[Label(resolver, "the kubelet hands this address to every pod")],
            help="let the cache's DaemonSet run on every node",
            assumption="pods that need DNS run there",
        )
