"""A node's kernel has a setting at 0 that pod traffic needs.

The saved output of `sysctl -a` shows what holds now, whatever the files say. With forwarding off,
only pods of one node reach each other, and only by their own addresses. With bridge netfilter off,
a Service fails when client and server are on the same node.

Set it to 1 with `sysctl -w`, and in a file of `/etc/sysctl.d` that sorts after any that resets it.
The bridge setting exists only once the module `br_netfilter` is loaded.
"""

from collections.abc import Iterator, Sequence

from auditor.api import (
    Breaks,
    Claim,
    Clients,
    Cluster,
    Finding,
    Label,
    Level,
    Strength,
    rule,
    settings,
)
from auditor.findings.wording import listing
from auditor.model.datapaths import datapath_of
from auditor.network.forwarding import Dataplane
from auditor.network.node_dump.forwarding import node_forwarding


@rule("node-sysctl-off", level=Level.ERROR, covers=("ip-forward-off", "bridge-netfilter-off"))
def check(cluster: Cluster) -> Iterator[Finding]:
    ranges = cluster.claimed(settings.POD_RANGES)
    versions = {network.version for network in ranges} or {4}
    bridged = _pods_share_a_bridge(cluster)
    for setting, needed in (
        (settings.IP_FORWARD, 4 in versions),
        (settings.IPV6_FORWARD, 6 in versions),
        (settings.BRIDGE_NETFILTER, bridged and 4 in versions),
        (settings.BRIDGE_MODULE, bridged),
    ):
        claims = cluster.claims(setting) if needed else []
        if off := [c for c in claims if c.strength is Strength.OBSERVED and not c.value]:
            nodes = {None, *(claim.node for claim in off)}
            written = (c for c in claims if c.strength is Strength.EXPLICIT and c.node in nodes)
            yield _finding(off, next(written, None))


def _pods_share_a_bridge(cluster: Cluster) -> bool:
    stated = [datapath_of(cluster, c.value) for c in cluster.claims(settings.NETWORK_PLUGIN)]
    plugins = stated or [
        node.forwarder.wiring.plugin for both in node_forwarding(cluster).values() for node in both
    ]
    return bool(plugins) and all(plugin.shares_bridge for plugin in plugins)


def _finding(off: Sequence[Claim[bool]], declared: Claim[bool] | None) -> Finding:
    setting = off[0].setting
    labels = [Label(claim.at, f"off on {claim.node}") for claim in off]
    if declared and declared.value:
        labels.insert(1, Label(declared.at, "declared, but not in force"))
    elif declared:
        labels.insert(0, Label(declared.at, "leaves it off"))
    if setting in (settings.BRIDGE_NETFILTER, settings.BRIDGE_MODULE):
        outcome, clients = "Services fail between pods of the same node", ~Clients.OUTSIDE
    else:
        outcome, clients = "pod traffic is not forwarded", Clients.ALL
    if setting is settings.BRIDGE_MODULE:
        cause = f"{setting.name} is not loaded, so there is no {settings.BRIDGE_NETFILTER.name}"
        remedy = f"run `modprobe {setting.name}` there, and list it in /etc/modules-load.d"
    else:
        cause = f"{setting.name} is 0"
        remedy = f"run `sysctl -w {setting.name}=1` there, and keep it so in /etc/sysctl.d"
    nodes = {claim.node or "": cause for claim in off}
    return Finding(
        f"on {listing(claim.node for claim in off)}, {outcome}: {cause}",
        at=labels[0],
        related=labels[1:],
        help=remedy,
        breaks=[Breaks(Dataplane.POD_NETWORK, clients=clients, nodes=nodes)],
    )
