"""kube-proxy's `nodePortAddresses` holds none of a node's addresses.

Node ports are served only on addresses in these ranges, so connections to that node are refused
while cluster IPs keep working.

Add the nodes' network, or remove the setting.
"""

from collections.abc import Iterator

from auditor.api import Assumes, Breaks, Clients, Cluster, Finding, Label, Level, Node, Stage, rule
from auditor.findings.wording import listing
from auditor.model.addresses import Network, parse_address, parse_network
from auditor.model.proxy import NODE_PORT_ADDRESSES
from auditor.network.node_agents import proxy_removal


@rule("node-port-address-excluded", level=Level.WARNING)
def check(cluster: Cluster) -> Iterator[Finding]:
    limit = cluster.setting(NODE_PORT_ADDRESSES)
    if limit is None or proxy_removal(cluster):
        return
    ranges = list(filter(None, map(parse_network, limit.value)))
    if not ranges or len(ranges) < len(limit.value):
        return  # A keyword may stand for any address.
    nodes = [node for node in cluster.nodes if _is_unserved(node, ranges)]
    services = [service for service in cluster.services if service.type == "NodePort"]
    if nodes and services:
        names = listing(f"{node} ({node.addresses[0]})" for node in nodes)
        closed = {node.name: "no address that serves node ports" for node in nodes}
        yield Finding(
            f"node ports are closed on {names}: {limit.by} allows only {listing(limit.value)}",
            at=Label(limit.at, "node ports are served only here"),
            related=[Label(node.at, "outside these ranges") for node in nodes[:4]],
            help="add the nodes' network, or remove the setting",
            unless=[Assumes("these nodes have no further address in those ranges")],
            breaks=[Breaks(each, Stage.NODE, Clients.OUTSIDE, nodes=closed) for each in services],
        )


def _is_unserved(node: Node, ranges: list[Network]) -> bool:
    addresses = list(filter(None, map(parse_address, node.addresses)))
    # A family without a range is not limited.
    limited = {served.version for served in ranges}
    return bool(addresses) and not any(
        address.version not in limited or any(address in served for served in ranges)
        for address in addresses
    )
