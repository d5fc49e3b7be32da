"""The host firewall does not open the UDP port of the pod network's tunnel.

All pod traffic between nodes arrives on that port: 8472 for flannel and Cilium, 4789 for Calico.
Nodes are Ready and pods start, but they reach only pods of their own node, so DNS fails on most.

The firewall is read from ufw's and firewalld's files, and from the INPUT chain of saved rules.

Open the port for UDP, at least to the other nodes.
"""

from collections.abc import Iterator

from auditor.api import (
    Assumes,
    Breaks,
    Claim,
    Cluster,
    Finding,
    Label,
    Level,
    NotChecked,
    rule,
    settings,
)
from auditor.findings.wording import listing
from auditor.model.addresses import parse_address
from auditor.model.addressing import TUNNEL_PORT
from auditor.model.cluster import grouped
from auditor.model.datapaths import datapath_of
from auditor.model.filter_rules import PROTOCOLS, address_number
from auditor.network.forwarding import Dataplane
from auditor.network.node_dump.branches import Branch, Place, limit_gap
from auditor.network.node_dump.dumps import NodeDump, node_dumps
from auditor.network.node_dump.packet import Packet, first_packet
from auditor.network.node_dump.walker import walk_hook
from auditor_rules.forward.closed_ports import closed_in_files

_ESTABLISHED = frozenset({"established"})


@rule("tunnel-port-closed", level=Level.WARNING)
def check(cluster: Cluster) -> Iterator[Finding | NotChecked]:
    ports = cluster.claims(TUNNEL_PORT)
    if len({port.value for port in ports}) == 1 and len(cluster.nodes) != 1:
        yield from closed_in_files(cluster, ports[0], "udp", "pod traffic between nodes is dropped")
        yield from _in_saved_rules(cluster, ports[0])


def _in_saved_rules(cluster: Cluster, port: Claim[int]) -> Iterator[Finding | NotChecked]:
    dropping: list[tuple[NodeDump, Place]] = []
    for dump in _judged_dumps(cluster):
        packet = first_packet(4, PROTOCOLS["udp"], _peer(cluster, dump), None, port.value)
        packet = packet._replace(destination_type="local")
        ways, replies = _walk(dump, packet), _walk(dump, packet._replace(state=_ESTABLISHED))
        if gap := limit_gap([*ways, *replies]):
            yield NotChecked(gap.subject, f"whether INPUT on {dump} lets in the tunnel", gap)
        # A machine that dropped replies too could not have joined, so its dump is abridged.
        elif all(way.dropped for way in ways) and not all(way.dropped for way in replies):
            dropping.append((dump, ways[-1].trail[-1]))
    for alike in grouped(dropping, lambda found: (found[1].chain.name, found[1].rule)).values():
        first, *others = (Label(place.at, f"stops it on {dump}") for dump, place in alike)
        yield Finding(
            f"pod traffic between nodes is dropped: on {listing(dump for dump, _ in alike)},"
            f" INPUT does not let in {port.value}/udp, which {port.by} uses",
            at=first,
            related=[*others, Label(port.at, f"tunnels over {port.value}/udp")],
            help=f"accept {port.value}/udp from the other nodes before this",
            unless=[] if cluster.nodes else [Assumes("the cluster has several nodes")],
            breaks=[Breaks(Dataplane.POD_NETWORK)],
        )


def _judged_dumps(cluster: Cluster) -> list[NodeDump]:
    plugin = cluster.setting(settings.NETWORK_PLUGIN)
    may_open = plugin is None or datapath_of(cluster, plugin.value).opens_tunnel_port
    return [dump for dump in node_dumps(cluster).values() if not (may_open and dump.at_boot)]


def _peer(cluster: Cluster, dump: NodeDump) -> int | None:
    """The address of another node."""
    others = (node for node in cluster.nodes if dump.node and node is not dump.node)
    addresses = (parse_address(text) for node in others for text in node.addresses)
    return next((address_number(ip) for ip in addresses if ip and ip.version == 4), None)


def _walk(dump: NodeDump, packet: Packet) -> list[Branch]:
    return walk_hook(dump.tables_for(4), "input", packet, nat=False)
