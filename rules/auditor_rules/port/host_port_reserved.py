"""Pods need a port of the node on which the kubelet, kube-proxy or the network plugin listens.

The scheduler does not know of these ports, so the pods start and exit with "address already in
use". metrics-server and the webhooks of cert-manager and External Secrets listen on 10250, as the
kubelet does, which matters once they are put on the host's network.

Move the pods to another port.
"""

from collections.abc import Iterator

from auditor.api import Assumes, Breaks, Cluster, Field, Finding, Label, Level, rule, settings
from auditor.model.addressing import TUNNEL_PORT
from auditor.model.datapaths import datapath_of
from auditor.model.nodes import HostPods
from auditor.network.addressing.reading import number_in
from auditor.network.node_agents import proxy_mode
from auditor.network.placement import host_ports

_KUBELET, _PROXY_HEALTH = 10250, 10256
# By port and protocol: who listens there, and the line that shows it.
_Holders = dict[tuple[int | None, str], tuple[str, Field | None]]


@rule("host-port-reserved", level=Level.WARNING)
def check(cluster: Cluster) -> Iterator[Finding]:
    held = _holders(cluster)
    for workload in (each for each in cluster.workloads if each.on_host_network):
        for port, number in host_ports(workload):
            holder, shown = held.get((number.integer, port.protocol), ("", None))
            own = f"{workload.resource.name} {port.container.name} {port.container.image_name}"
            # The component's own pods declare its port, and so may those that only expose it.
            if (
                holder
                and holder.removeprefix("the ") not in own
                and not _is_plugin(shown, port.root)
            ):
                yield _finding(workload, number, holder, shown, "it", [Breaks(workload)])
    for pods in cluster.facts(HostPods):
        if pods.port and (found := held.get((number_in(pods.port), "TCP"))):
            yield _finding(pods.owner, pods.port, *found, f"`{pods.port_key}`", [])


def _is_plugin(shown: Field | None, port: Field) -> bool:
    return shown is not None and shown.document.data is port.document.data


def _holders(cluster: Cluster) -> _Holders:
    held: _Holders = {(_KUBELET, "TCP"): ("the kubelet", None)}
    if mode := proxy_mode(cluster):
        held[_PROXY_HEALTH, "TCP"] = "kube-proxy", mode.at
    if plugin := cluster.setting(settings.NETWORK_PLUGIN):
        for port in datapath_of(cluster, plugin.value).held_ports:
            held[port, "TCP"] = plugin.value, plugin.at
        if tunnel := cluster.setting(TUNNEL_PORT):
            held[tunnel.value, "UDP"] = plugin.value, tunnel.at
    return held


def _finding(
    pods: object, port: Field, holder: str, shown: Field | None, key: str, breaks: list[Breaks]
) -> Finding:
    return Finding(
        f"the pods of {pods} cannot listen on port {port.text} of their node: {holder} has it",
        at=Label(port, "on the host's network"),
        related=[Label(shown, "listens on every node")] if shown else [],
        help=f"move {key} to another port",
        unless=[Assumes(f"{holder} keeps its usual port")],
        breaks=breaks,
    )
