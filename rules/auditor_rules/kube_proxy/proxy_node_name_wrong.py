"""kube-proxy is given its node's name with a domain that the Node lacks, or without one it has.

It logs "Failed to retrieve node info" and counts no endpoint as local. Services with a `Local`
traffic policy then drop traffic on that node, although their pods run there.

Give `hostnameOverride`, or `--hostname-override`, exactly the name of the Node.
"""

from collections.abc import Iterator

from auditor.api import Cluster, Finding, Label, Level, rule
from auditor.network.mixups.node_names import misnamed_proxies


@rule("proxy-node-name-wrong", level=Level.WARNING)
def check(cluster: Cluster) -> Iterator[Finding]:
    for found in misnamed_proxies(cluster) if cluster.nodes else ():
        yield Finding(
            str(found),
            at=Label(found.name, "no node has this name"),
            related=[Label(found.node.at, "the node's name")],
            help=f"write `{found.node.name}`",
            assumption="no flag outside these files gives it another name",
        )
