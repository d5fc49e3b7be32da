"""Something connects to a node port on localhost, where kube-proxy does not serve it.

iptables mode serves node ports on 127.0.0.1, but not with `localhostNodePorts: false` or with
`nodePortAddresses` that leave it out. IPVS mode never does, and nftables mode only with the gate
`KubeProxyNFTablesLocalhostNodePorts` and `localhost` in that list. An image such as
`localhost:30500/app`, from a registry in the cluster, then stays in ImagePullBackOff.

Use the node's own address, or give the server a hostPort.
"""

import re
from collections.abc import Iterator
from ipaddress import IPv4Address
from typing import Any

from auditor.api import (
    Assumes,
    Claim,
    Cluster,
    Field,
    Finding,
    Label,
    Level,
    Workload,
    rule,
    settings,
)
from auditor.model.addresses import Network, parse_network
from auditor.model.proxy import LOCALHOST_NODE_PORTS, NODE_PORT_ADDRESSES, RequestedMode
from auditor.network.node_agents import proxy_mode

_ON_LOOPBACK = r"(?<![\w.-])(?:localhost|127\.0\.0\.1):(\d{1,5})\b"
_NO_OTHER_SERVER = Assumes(
    "nothing else on the node listens on that port, or mirrors that registry"
)


@rule("node-port-on-loopback", level=Level.WARNING)
def check(cluster: Cluster) -> Iterator[Finding]:
    cause = _loopback_off(cluster)
    if cause is None:
        return
    node_ports = {
        port.root["nodePort"].text: (service, port.root["nodePort"])
        for service in cluster.services
        for port in service.ports
        if port.root["nodePort"].integer
    }
    is_mode = cause.setting is settings.PROXY_MODE
    why = f"in {cause.value} mode" if is_mode else f"with this `{cause.by}`"
    for workload in cluster.workloads if node_ports else ():
        for field in _read_on_node(cluster, workload):
            for number in sorted(node_ports.keys() & re.findall(_ON_LOOPBACK, field.text)):
                service, node_port = node_ports[number]
                yield Finding(
                    f"{workload} cannot reach node port {number} of {service}"
                    f" on localhost: {why}, kube-proxy serves no node port there",
                    at=Label(field, "connects to the node's loopback address"),
                    related=[
                        Label(cause.at, "no node ports on localhost"),
                        Label(node_port, "the node port"),
                    ],
                    help="use the node's own address, or give the server a hostPort",
                    unless=[_NO_OTHER_SERVER],
                )


def _read_on_node(cluster: Cluster, workload: Workload) -> list[Field]:
    """The values in which `localhost` means the node. The node pulls every image."""
    fields = [container.image for container in workload.containers]
    if workload.on_host_network:
        for container in workload.containers:
            invocation = cluster.invocation(workload, container)
            fields += (*invocation.words, *invocation.variables.values())
    return list({field.identity: field for field in fields}.values())


def _loopback_off(cluster: Cluster) -> Claim[Any] | None:
    mode, limit = proxy_mode(cluster), cluster.setting(NODE_PORT_ADDRESSES)
    if mode is None:
        return None
    if mode.value == "nftables":
        has_relay = any(request.localhost_gate for request in cluster.facts(RequestedMode))
        return None if has_relay and limit and _names_loopback(limit) else mode
    if mode.value == "ipvs":
        return mode
    if (switch := cluster.setting(LOCALHOST_NODE_PORTS)) and not switch.value:
        return switch
    if not limit or not limit.value or "all" in limit.value or _names_loopback(limit):
        return None
    loopback = IPv4Address("127.0.0.1")
    return None if any(loopback in served for served in _served_ranges(limit)) else limit


def _names_loopback(limit: Claim[tuple[str, ...]]) -> bool:
    ranges = _served_ranges(limit)
    return "localhost" in limit.value or any(
        each.is_loopback and each.version == 4 for each in ranges
    )


def _served_ranges(claim: Claim[tuple[str, ...]]) -> list[Network]:
    return list(filter(None, map(parse_network, claim.value)))
