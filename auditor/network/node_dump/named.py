"""Services that the input shows only in the comments of kube-proxy's rules."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from auditor.documents.assembled import Implied, assemble
from auditor.model.cluster import Cluster, grouped, per_cluster
from auditor.model.filter_rules import PROTOCOL_NAMES, Key, numbered_address
from auditor.model.resources import UNSHOWN, Resource
from auditor.model.services import Service
from auditor.network.node_dump.branches import Place
from auditor.network.node_dump.dumps import node_dumps

_ENTRY_CHAINS = ("KUBE-SERVICES", "KUBE-EXTERNAL-SERVICES", "KUBE-NODEPORTS")
_COMMENT = r"([a-z0-9-]+)/([a-z0-9-]+)(?::([a-z0-9-]*))?(?: (.*))?"
_Entry = tuple[re.Match[str], Place]


@per_cluster
def named_services(cluster: Cluster) -> list[Service]:
    """Those that no object stands for."""
    by_name = grouped(_entries(cluster), lambda entry: (entry[0][1], entry[0][2]))
    return [
        _service(cluster, namespace, name, entries)
        for (namespace, name), entries in by_name.items()
        if not cluster.named_in("Service", name, namespace)
    ]


def _entries(cluster: Cluster) -> Iterator[_Entry]:
    seen = set()
    for dump in node_dumps(cluster).values():
        for table, chain, *_ in dump.chains(*_ENTRY_CHAINS):
            for position, rule in enumerate(chain.rules):
                if rule not in seen and (match := re.fullmatch(_COMMENT, rule.comment)):
                    seen.add(rule)
                    yield match, Place(table, chain, position)


def _number(place: Place, key: Key) -> int | None:
    patterns = place.rule.patterns(key) if place.rule else ()
    return next((each for each in patterns if isinstance(each, int)), None)


def _service(cluster: Cluster, namespace: str, name: str, entries: Sequence[_Entry]) -> Service:
    ports: dict[str, dict[str, Any]] = {}
    addresses: dict[str, dict[str, None]] = {"cluster": {}, "external": {}, "loadbalancer": {}}
    for match, place in entries:
        role, address = match[4] or "", _number(place, Key.DESTINATION)
        if role.startswith("health check"):
            continue
        port = ports.setdefault(match[3] or "", {"name": match[3] or None, "targetPort": UNSHOWN})
        port["protocol"] = PROTOCOL_NAMES.get(_number(place, Key.PROTOCOL) or 0)
        has_address = bool(place.rule and place.rule.patterns(Key.DESTINATION))
        is_node_port = place.chain.name == "KUBE-NODEPORTS" or not has_address
        port["nodePort" if is_node_port else "port"] = _number(place, Key.DESTINATION_PORT)
        if address is not None and not is_node_port:
            usual = "cluster" if place.chain.name == "KUBE-SERVICES" else "loadbalancer"
            own = addresses.get(role.partition(" ")[0], addresses[usual])
            own[str(numbered_address(address))] = None
    has_node_port = any(port.get("nodePort") for port in ports.values())
    kind = "LoadBalancer" if addresses["loadbalancer"] else "NodePort" if has_node_port else None
    spec = {
        "type": kind,
        "clusterIPs": list(addresses["cluster"]),
        "externalIPs": list(addresses["external"]),
        "externalTrafficPolicy": "Local" if _is_local(cluster, entries) else None,
        "ports": list(ports.values()),
    }
    shape = {
        "apiVersion": "v1",
        "kind": "Service",
        "metadata": {"name": name, "namespace": namespace, "resourceVersion": UNSHOWN},
        "spec": spec,
        "status": {"loadBalancer": {"ingress": [{"ip": ip} for ip in addresses["loadbalancer"]]}},
    }
    first = entries[0][1]
    root = assemble(Implied(first.at, shape)).root
    return Service(Resource(root, "v1", "Service", name, namespace, first.table.file.path))


def _is_local(cluster: Cluster, entries: Sequence[_Entry]) -> bool:
    """Each chain of a Service port ends in the same hash."""
    hashes = {place.rule.target.rpartition("-")[2] for _, place in entries if place.rule}
    chains = [f"KUBE-{kind}-{each}" for each in hashes for kind in ("XLB", "SVL")]
    signs = ("health check node port", "has no local endpoints")
    return any(match[4] in signs for match, _ in entries) or any(
        any(dump.chains(*chains)) for dump in node_dumps(cluster).values()
    )
