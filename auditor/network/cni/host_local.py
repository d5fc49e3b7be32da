"""The subnets that CNI files give to `host-local`, which knows nothing of other nodes."""

import re
from collections.abc import Iterator
from itertools import pairwise

from auditor.documents.fields import Field
from auditor.model.addresses import parse_network
from auditor.model.addressing import StatedRange, Use
from auditor.model.cluster import Cluster
from auditor.model.cni import PluginConflict

_BY = "host-local's subnet"


def own_subnets(ipam: Field, path: str) -> Iterator[StatedRange]:
    """They are one node's share, so they say nothing of the cluster's pod range."""
    subnets = [ipam["subnet"], *(entry["subnet"] for group in ipam["ranges"] for entry in group)]
    for subnet in subnets if ipam["type"].text == "host-local" else ():
        if network := parse_network(subnet.text):
            yield StatedRange(Use.POD_POOL, network, subnet, _BY, path)


def shared_subnets(cluster: Cluster) -> Iterator[PluginConflict]:
    """The first two nodes that hand out the same addresses."""
    placed = [
        (found, folder[1])
        for found in cluster.facts(StatedRange)
        if found.by == _BY and (folder := re.search(r"(?:^|/)nodes/([^/]+)/", found.source))
    ]
    placed.sort(key=lambda pair: (pair[0].network.version, pair[0].network))
    for (one, node), (other, other_node) in pairwise(placed):
        if node != other_node and other.network[0] in one.network:
            cause = f"{node} and {other_node} both give pods addresses from {other.network}"
            remedy = "give each node a subnet of its own, such as its podCIDR"
            yield PluginConflict("host-local", cause, remedy, other.at, one.at)
            return
