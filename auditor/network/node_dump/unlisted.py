"""Cluster IPs whose endpoints the input does not list, so that only the dumps speak of them."""

from collections.abc import Iterator
from itertools import chain

from auditor.documents.assembled import Implied, assemble
from auditor.model import settings
from auditor.model.cluster import Cluster, per_cluster
from auditor.model.filter_rules import PROTOCOL_NAMES, Jump, network_numbers, numbered_address
from auditor.model.resources import Resource
from auditor.model.rulesets import DumpFile
from auditor.model.services import Service
from auditor.network.node_dump.dumps import has_dumps, node_dumps
from auditor.network.node_dump.frontends import Frontend, all_frontends, frontends_of, is_proxied
from auditor.network.node_dump.named import named_services
from auditor.network.node_dump.proxies import api_server_address

_Rows = Iterator[tuple[tuple[int, int, int], DumpFile, int]]
# Node ports, and the API server's behind kube-vip or keepalived.
_OUTER_PORTS = {*range(30000, 32768), 6443}


@per_cluster
def unlisted_frontends(cluster: Cluster) -> list[Frontend]:
    """Each once: by its object, else by the comment of a rule, else by its entry in a table."""
    if not has_dumps(cluster):
        return []
    listed = {_entry(frontend) for frontend in all_frontends(cluster)}
    found: dict[object, Frontend] = {}
    for service in (*cluster.services, *named_services(cluster), *_bare_services(cluster, listed)):
        for frontend in frontends_of(cluster, service) if is_proxied(service) else ():
            if not (frontend.external or _entry(frontend) in listed):
                found.setdefault(_entry(frontend), frontend)
    return list(found.values())


def _entry(frontend: Frontend) -> tuple[str, int | None, int]:
    return frontend.port.protocol, frontend.address, frontend.number


def _bare_services(cluster: Cluster, listed: set[tuple[str, int | None, int]]) -> Iterator[Service]:
    """One for each entry of a table, with its address for a name."""
    seen = set(listed)
    for (protocol, number, port), file, line in chain(_in_ipvs(cluster), _in_nftables(cluster)):
        if (name := PROTOCOL_NAMES.get(protocol)) and (entry := (name, number, port)) not in seen:
            seen.add(entry)
            address = str(numbered_address(number))
            spec = {"clusterIP": address, "ports": [{"port": port, "protocol": name}]}
            root = assemble(Implied(file.at(line, address), {"spec": spec})).root
            yield Service(Resource(root, "v1", "Service", address, None, file.path))


def _in_ipvs(cluster: Cluster) -> _Rows:
    """The table also has the nodes' and the balancers' addresses, which differ by right."""
    stated = [network_numbers(each) for each in cluster.claimed(settings.SERVICE_RANGES)]
    for ipvs in (dump.ipvs for dump in node_dumps(cluster).values() if dump.ipvs):
        ranges = stated or _likely_range(api_server_address(ipvs))
        for server, line in ipvs.lines.items():
            if server.port not in _OUTER_PORTS and any(server.address in r for r in ranges):
                yield (server.protocol, server.address, server.port), ipvs.file, line


def _in_nftables(cluster: Cluster) -> _Rows:
    """Other addresses, and those under a Local policy, lead to chains of other names."""
    for table in (table for dump in node_dumps(cluster).values() for table in dump.tables):
        if table.name == "kube-proxy" and (found := table.sets.get("service-ips")):
            for row, action, line in zip(found.rows, found.actions, found.lines, strict=False):
                match row, action:
                    case (int(address), int(protocol), int(port)), Jump(name):
                        if name.startswith("service-"):
                            yield (protocol, address, port), table.file, line


def _likely_range(first: int | None) -> list[range]:
    """kubeadm's /12 is known by its start. Of any other, a /16 is a fair guess."""
    if first is None:
        return []
    size = 1 << (20 if str(numbered_address(first)) == "10.96.0.1" else 16)
    return [range(first, first - first % size + size)]
