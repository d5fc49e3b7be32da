"""flannel's bridge on each node, against the subnet that the node has now."""

from collections.abc import Iterator

from auditor.api import Assumes, Cluster, Field, settings
from auditor.model.addresses import Address, parse_address
from auditor.model.cluster import grouped
from auditor.model.cni import PluginConflict
from auditor.model.nodes import Link
from auditor.network.addressing.blocks import pod_cidrs


def stale_bridges(cluster: Cluster) -> Iterator[PluginConflict]:
    """The bridge plugin adds no pod while `cni0` has another address than the subnet's first."""
    plugins = {claim.value for claim in cluster.claims(settings.NETWORK_PLUGIN)}
    runs = bool(plugins or cluster.config_maps_with("net-conf.json"))
    blocks = {
        each.node.name: (each.network[0], each.at)
        for each in pod_cidrs(cluster)
        if each.network.version == 4 and runs
    }
    for node, links in grouped(cluster.facts(Link), lambda link: link.node).items():
        named = {link.name: link for link in links}
        bridge, tunnel = named.get("cni0"), named.get("flannel.1")
        # Under Canal, a bridge is left over and unused.
        if not bridge or plugins - {"flannel"} or any(name.startswith("cali") for name in named):
            continue
        starts: list[tuple[Address, Field]] = [blocks[node]] if node in blocks else []
        starts += [(address, tunnel.at) for address in _ipv4(tunnel)] if tunnel else []
        held = _ipv4(bridge)
        if held and starts and all(int(a) != int(start) + 1 for a in held for start, _ in starts):
            start, at = starts[0]
            cause = f"cni0 on {node} has {held[0]}, but the node's subnet starts at {start}"
            remedy = "run `ip link delete cni0` on the node, and restart its pods"
            doubt = Assumes("its CNI configuration does not set `forceAddress`")
            yield PluginConflict("flannel", cause, remedy, bridge.at, at, [doubt])


def _ipv4(link: Link) -> list[Address]:
    return [found for found in map(parse_address, link.addresses) if found and found.version == 4]
