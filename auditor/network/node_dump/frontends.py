"""The addresses and ports at which kube-proxy takes connections for each Service."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from ipaddress import ip_address

from msgspec import Struct

from auditor.documents.fields import Field
from auditor.model.addresses import Address, parse_address, parse_network
from auditor.model.cluster import Cluster, per_cluster
from auditor.model.endpoints import Endpoint, endpoint_lists
from auditor.model.filter_rules import PROTOCOLS, address_number, numbered_address
from auditor.model.resources import UNSHOWN
from auditor.model.services import Service, ServicePort
from auditor.network.node_dump.packet import OUTSIDE, Packet, first_packet

Socket = tuple[int, int]
_OTHER_PROXY = "service.kubernetes.io/service-proxy-name"


def socket_text(socket: Socket) -> str:
    address = numbered_address(socket[0])
    return f"[{address}]:{socket[1]}" if address.version == 6 else f"{address}:{socket[1]}"


def port_name(service: Service, port: ServicePort) -> str:
    """As kube-proxy writes it."""
    return f"{service.namespace or 'default'}/{service.name}:{port.name}".rstrip(":")


class Frontend(Struct, frozen=True, eq=False, dict=True):
    """Without an `address`, it is a node port. `client` is an address that may connect to it.

    One that is `local` leads only to the node's own endpoints.
    """

    service: Service
    port: ServicePort
    at: Field
    version: int
    address: int | None
    number: int
    external: bool
    local: bool
    client: int
    endpoints: Mapping[Socket, Endpoint]

    def expected(self, node: str) -> Mapping[Socket, Endpoint]:
        """Where kube-proxy sends new connections on a node."""
        return self._by_node.get(node, {}) if self.local else self.everywhere

    def first_packet(self, address: int | None) -> Packet:
        protocol = PROTOCOLS[self.port.protocol.lower()]
        return first_packet(self.version, protocol, self.client, address, self.number)

    @property
    def has_known_policy(self) -> bool:
        return not (self.external and self.service.spec["externalTrafficPolicy"].unresolved)

    @property
    def entrance(self) -> tuple[Service, str, bool]:
        """The same for all the frontends among which a journey may choose."""
        return self.service, self.port.name, self.external

    @cached_property
    def everywhere(self) -> Mapping[Socket, Endpoint]:
        return _usable(self.endpoints)

    @cached_property
    def may_be_narrowed(self) -> bool:
        """Whether topology lets a node use only some of the endpoints."""
        hinted = any(endpoint.hinted for endpoint in self.endpoints.values())
        return not self.local and (hinted or bool(self.service.spec["topologyKeys"]))

    @cached_property
    def _by_node(self) -> dict[str, Mapping[Socket, Endpoint]]:
        found: dict[str, dict[Socket, Endpoint]] = {}
        for socket, endpoint in self.endpoints.items():
            found.setdefault(endpoint.node.text, {})[socket] = endpoint
        return {node: _usable(endpoints) for node, endpoints in found.items()}

    def __str__(self) -> str:
        if self.address is None:
            return f"node port {self.number}/{self.port.protocol}"
        return f"{socket_text((self.address, self.number))}/{self.port.protocol}"


def _usable(endpoints: Mapping[Socket, Endpoint]) -> dict[Socket, Endpoint]:
    """With none ready, kube-proxy falls back on those that still serve while they terminate."""
    ready = {socket: endpoint for socket, endpoint in endpoints.items() if endpoint.ready}
    return ready or {s: e for s, e in endpoints.items() if e.serving and e.terminating}


def is_proxied(service: Service) -> bool:
    labels = service.resource.metadata["labels"]
    return not (service.headless or service.type == "ExternalName" or labels[_OTHER_PROXY])


@per_cluster
def frontends(cluster: Cluster) -> Mapping[Service, Sequence[Frontend]]:
    """Of the Services whose cluster IPs and endpoints are in the input."""
    # A manifest may stand beside the object that was read back.
    read_back_last = sorted(cluster.services, key=lambda service: service.resource.observed)
    services = {(s.namespace, s.name): s for s in read_back_last if s.cluster_ips and is_proxied(s)}
    return {
        service: list(frontends_of(cluster, service))
        for service in services.values()
        if _shows_endpoints(cluster, service)
    }


def _shows_endpoints(cluster: Cluster, service: Service) -> bool:
    """A paste may mask them, cut their list short, or not say which port each is for."""
    lists = endpoint_lists(cluster, service)
    shortened = (e for found in lists if found.resource.observed for e in found.endpoints)
    if any(parse_address(e.address.text) is None for e in shortened):
        return False
    names = {port.name for found in lists for port in found.ports}
    names |= {port.name for port in service.ports}
    is_empty = not any(found.endpoints for found in lists)
    return bool(lists) and (UNSHOWN not in names or len(service.ports) == 1 or is_empty)


def all_frontends(cluster: Cluster) -> list[Frontend]:
    return [frontend for some in frontends(cluster).values() for frontend in some]


def frontends_of(cluster: Cluster, service: Service) -> Iterator[Frontend]:
    """Where its cluster IP is masked or not shown, its other IPv4 frontends still count."""
    spec = service.spec
    ingress = service.outline.ingress
    balanced = [entry["ip"] for entry in ingress if entry["ipMode"].text != "Proxy"]
    balanced = balanced if service.type == "LoadBalancer" else []
    for cluster_ip in service.cluster_ips or [spec["clusterIP"]]:
        address = parse_address(cluster_ip.text)
        if address is None and not service.resource.observed:
            continue
        version = address.version if address else 4
        anyone = ip_address(OUTSIDE[version])
        admitted = _admitted_client(service, anyone)
        addresses = [(cluster_ip, anyone), *((ip, anyone) for ip in spec["externalIPs"])]
        addresses += [(ip, admitted) for ip in balanced if admitted]
        for port in service.ports:
            if port.protocol.lower() not in PROTOCOLS:
                continue
            endpoints = _endpoints(cluster, service, port, version)
            ways: list[tuple[Field, int | None, int, Address]] = [
                (at, address_number(ip), port.number, client)
                for at, client in addresses
                if port.number and (ip := parse_address(at.text)) and ip.version == version
            ]
            node_port = port.root["nodePort"]
            if node_port.integer and service.type in ("NodePort", "LoadBalancer"):
                ways.append((node_port, None, node_port.integer, anyone))
            for at, ip_number, number, client in ways:
                external = at is not cluster_ip
                local = spec[f"{'ex' if external else 'in'}ternalTrafficPolicy"].text == "Local"
                way = (version, ip_number, number, external, local, address_number(client))
                yield Frontend(service, port, at, *way, endpoints)


def _admitted_client(service: Service, anyone: Address) -> Address | None:
    ranges = list(filter(None, map(parse_network, service.outline.source_ranges[1])))
    if not ranges or any(anyone in network for network in ranges):
        return anyone
    return next((network[-1] for network in ranges if network.version == anyone.version), None)


def _endpoints(
    cluster: Cluster, service: Service, port: ServicePort, version: int
) -> dict[Socket, Endpoint]:
    listed = [e for found in endpoint_lists(cluster, service) for e in found.endpoints]
    found = {}
    # While a pod moves between slices it is in both, and the ready entry counts.
    for endpoint in sorted(listed, key=lambda endpoint: endpoint.ready):
        address, target = parse_address(endpoint.address.text), endpoint.ports.get(port.name)
        if UNSHOWN in (port.name, *endpoint.ports) and len(service.ports) == 1:
            target = next(iter(endpoint.ports.values()), None)
        fits = target and target.protocol in (port.protocol, UNSHOWN.upper())
        if address and address.version == version and target and fits:
            found[address_number(address), target.number or 0] = endpoint
    return {socket: endpoint for socket, endpoint in found.items() if socket[1]}
