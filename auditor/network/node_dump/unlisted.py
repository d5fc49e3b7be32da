"""Cluster IPs whose endpoints the input does not list, so that only the dumps speak of them."""

from collections.abc import Iterator

from auditor.documents.assembled import Implied, assemble
from auditor.model import settings
from auditor.model.cluster import Cluster, per_cluster
from auditor.model.filter_rules import PROTOCOLS, network_numbers, numbered_address
from auditor.model.resources import Resource
from auditor.model.services import Service
from auditor.network.node_dump.dumps import has_dumps, node_dumps
from auditor.network.node_dump.frontends import Frontend, all_frontends, frontends_of, is_proxied
from auditor.network.node_dump.named import named_services
from auditor.network.node_dump.proxies import api_server_address

_NAMES = {number: name.upper() for name, number in PROTOCOLS.items()}
# Node ports, and the API server's behind kube-vip or keepalived.
_OUTER_PORTS = {*range(30000, 32768), 6443}


@per_cluster
def unlisted_frontends(cluster: Cluster) -> list[Frontend]:
    """Each once: by its object, else by the comment of a rule, else by its entry in IPVS."""
    if not has_dumps(cluster):
        return []
    listed = {_entry(frontend) for frontend in all_frontends(cluster)}
    found: dict[object, Frontend] = {}
    for service in (*cluster.services, *named_services(cluster), *_in_ipvs(cluster, listed)):
        for frontend in frontends_of(cluster, service) if is_proxied(service) else ():
            if not (frontend.external or _entry(frontend) in listed):
                found.setdefault(_entry(frontend), frontend)
    return list(found.values())


def _entry(frontend: Frontend) -> tuple[str, int | None, int]:
    return frontend.port.protocol, frontend.address, frontend.number


def _in_ipvs(cluster: Cluster, listed: set[tuple[str, int | None, int]]) -> Iterator[Service]:
    """The table also has the nodes' and the balancers' addresses, which differ by right."""
    seen = set(listed)
    stated = [network_numbers(each) for each in cluster.claimed(settings.SERVICE_RANGES)]
    for ipvs in (dump.ipvs for dump in node_dumps(cluster).values() if dump.ipvs):
        ranges = stated or _likely_range(api_server_address(ipvs))
        for server, line in ipvs.lines.items():
            entry = _NAMES[server.protocol], server.address, server.port
            is_inner = server.port not in _OUTER_PORTS and any(server.address in r for r in ranges)
            if is_inner and entry not in seen:
                seen.add(entry)
                address = str(numbered_address(server.address))
                spec = {
                    "clusterIP": address,
                    "ports": [{"port": server.port, "protocol": entry[0]}],
                }
                root = assemble(Implied(ipvs.file.at(line, address), {"spec": spec})).root
                yield Service(Resource(root, "v1", "Service", address, None, ipvs.file.path))


def _likely_range(first: int | None) -> list[range]:
    """kubeadm's /12 is known by its start. Of any other, a /16 is a fair guess."""
    if first is None:
        return []
    size = 1 << (20 if str(numbered_address(first)) == "10.96.0.1" else 16)
    return [range(first, first - first % size + size)]
