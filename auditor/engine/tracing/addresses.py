"""Finds the Service or the client that a question names by its address."""

import re
from collections.abc import Iterator

from auditor.findings.breaks import Stage
from auditor.model.addresses import Address, parse_address, parse_network
from auditor.model.cluster import Cluster
from auditor.model.filter_rules import address_number
from auditor.model.nodes import Node
from auditor.model.services import Service
from auditor.model.snapshots import Replaced
from auditor.model.workloads import Workload
from auditor.network.load_balancer.requests import request_of
from auditor.network.node_dump.delivery import server_shares, share_texts
from auditor.network.node_dump.dumps import node_dumps
from auditor.network.node_dump.named import named_services
from auditor.network.path.hops import Hop, State

_SOCKET = r"(?:\[(.+)\]|([\d.]+))(?::([0-9]{1,5})(?:/(TCP|UDP|SCTP))?)?"


def parse_target(text: str) -> tuple[Address, str | None, str | None] | None:
    """The address, port and protocol of `ADDRESS[:PORT[/PROTOCOL]]`."""
    match = re.fullmatch(_SOCKET, text, re.IGNORECASE)
    address = parse_address(match[1] or match[2] if match else text)
    if address is None:
        return None
    return (address, match[3], match[4]) if match else (address, None, None)


def services_at(
    cluster: Cluster, address: Address, port: str | None
) -> Iterator[tuple[Service, bool]]:
    """Each with whether that is an address for clients outside the cluster."""
    running = {each.by: Service(each.running) for each in cluster.facts(Replaced)}
    is_node = isinstance(owner_of(cluster, address), Node)
    for service in (*cluster.services, *named_services(cluster)):
        forms = [service, running.get(service.resource, service)]
        if any(parse_address(ip.text) == address for form in forms for ip in form.cluster_ips):
            yield service, False
        elif address in _external(cluster, forms) or (
            is_node and any(each.root["nodePort"].text == port for each in service.ports)
        ):
            yield service, True


def _external(cluster: Cluster, forms: list[Service]) -> list[Address | None]:
    request = request_of(cluster, forms[0]) if forms[0].type == "LoadBalancer" else None
    texts = list(map(str, request.asked)) if request else []
    for form in forms:
        held = form.resource.root["status"]["loadBalancer"]["ingress"]
        texts += [*form.spec["externalIPs"].texts, form.spec["loadBalancerIP"].text]
        texts += (entry["ip"].text for entry in held)
    return list(map(parse_address, texts))


def owner_of(cluster: Cluster, address: Address) -> Node | Workload | None:
    """Nodes come first, since a pod on the host's network has its node's address."""
    for node in cluster.nodes:
        if address in map(parse_address, node.addresses):
            return node
    for pod in cluster.workloads:
        status = pod.resource.root["status"]
        own = (status["podIP"], *(entry["ip"] for entry in status["podIPs"]))
        if any(parse_address(each.text) == address for each in own):
            return pod
    return None


def source_range_hops(service: Service, client: Address) -> Iterator[Hop]:
    written, texts = service.outline.source_ranges
    ranges = list(map(parse_network, texts))
    if service.type != "LoadBalancer" or not ranges:
        return
    if any(network and client in network for network in ranges):
        yield Hop(Stage.ADDRESS, State.OK, f"its source ranges admit {client}", written)
    else:
        state = State.BROKEN if all(ranges) else State.UNKNOWN
        yield Hop(Stage.ADDRESS, state, f"none of its source ranges has {client}", written)


def virtual_server_hops(cluster: Cluster, address: Address, port: str | None) -> Iterator[Hop]:
    """IPVS's table names no Service, but still shows where connections go."""
    for dump in node_dumps(cluster).values():
        for server, line in dump.ipvs.lines.items() if dump.ipvs else ():
            is_asked = server.address == address_number(address) and port in (
                None,
                f"{server.port}",
            )
            if is_asked and dump.ipvs:
                shares = ", ".join(share_texts(server_shares(server)))
                fate = f"sends {shares} of new connections" if shares else "has no endpoint"
                summary = f"for port {server.port}, IPVS on {dump} {fate}"
                at = dump.ipvs.file.at(line, "ipvs")
                yield Hop(Stage.NODE, State.OK if shares else State.BROKEN, summary, at)
