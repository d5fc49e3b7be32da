"""A large cluster with every node's dump, of which three are stale."""

import base64
import hashlib
import random
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import yaml

POD_RANGE = "10.128.0.0/14"
SERVICES, ENDPOINTS_EACH, PODS = 300, 10, 9000


@dataclass(frozen=True)
class Service:
    """Every tenth is a LoadBalancer with Local policy. `endpoints` are addresses with nodes."""

    number: int
    endpoints: tuple[tuple[str, str], ...]

    @property
    def name(self) -> str:
        return f"app-{self.number}"

    @property
    def exposed(self) -> bool:
        return self.number % 10 == 0

    @property
    def cluster_ip(self) -> str:
        return f"10.96.{self.number // 200}.{self.number % 200 + 10}"

    @property
    def balancer_ip(self) -> str:
        return f"198.51.100.{self.number // 10 + 1}"

    @property
    def node_port(self) -> int:
        return 30000 + self.number


def node_name(index: int) -> str:
    return f"node-{index:03}"


def block(index: int) -> str:
    return f"10.{128 + index // 256}.{index % 256}"


def _object(kind: str, name: str, labels: dict[str, str], **fields: Any) -> dict[str, Any]:
    version = "discovery.k8s.io/v1" if kind == "EndpointSlice" else "v1"
    metadata = {"name": name, "labels": labels, "resourceVersion": "1"}
    metadata |= {} if kind == "Node" else {"namespace": "shop"}
    return {"apiVersion": version, "kind": kind, "metadata": metadata, **fields}


def objects(
    nodes: int, pods: list[tuple[str, str]], services: list[Service]
) -> Iterator[dict[str, Any]]:
    for index in range(nodes):
        name, address = node_name(index), f"10.0.{index // 200}.{index % 200 + 10}"
        status = {"addresses": [{"type": "InternalIP", "address": address}]}
        spec: dict[str, Any] = {"podCIDR": f"{block(index)}.0/24"}
        yield _object("Node", name, {"kubernetes.io/hostname": name}, spec=spec, status=status)
    for index, (address, node) in enumerate(pods):
        container = {"name": "app", "image": "example.com/app:1", "ports": [{"containerPort": 80}]}
        yield _object(
            "Pod",
            f"pod-{index}",
            {"app": f"app-{index // ENDPOINTS_EACH}"},
            spec={"nodeName": node, "containers": [container]},
            status={"phase": "Running", "podIP": address},
        )
    for service in services:
        port = {"port": 80} | ({"nodePort": service.node_port} if service.exposed else {})
        spec = {"clusterIP": service.cluster_ip, "selector": {"app": service.name}, "ports": [port]}
        balancer = {"ingress": [{"ip": service.balancer_ip}]} if service.exposed else {}
        if service.exposed:
            spec |= {"type": "LoadBalancer", "externalTrafficPolicy": "Local"}
        yield _object("Service", service.name, {}, spec=spec, status={"loadBalancer": balancer})
        yield _object(
            "EndpointSlice",
            f"{service.name}-1",
            {"kubernetes.io/service-name": service.name},
            addressType="IPv4",
            ports=[{"port": 80}],
            endpoints=[{"addresses": [ip], "nodeName": node} for ip, node in service.endpoints],
        )


def _suffix(text: str) -> str:
    return base64.b32encode(hashlib.sha256(text.encode()).digest()).decode()[:16]


def iptables_save(node: str, services: list[Service]) -> str:
    """In the shape of kube-proxy 1.25 and later."""
    nat: dict[str, list[str]] = {"KUBE-MARK-MASQ": ["-j MARK --set-xmark 0x4000/0x4000"]}
    portals, node_ports, refusals = [], [], []
    for service in services:
        key, note = _suffix(service.name), f'-m comment --comment "shop/{service.name}"'
        tcp, chains = f"-p tcp {note} -m tcp", {}
        for ip, _ in service.endpoints:
            chains[ip] = f"KUBE-SEP-{_suffix(service.name + ip)}"
            nat[chains[ip]] = [
                f"-s {ip}/32 {note} -j KUBE-MARK-MASQ",
                f"{tcp} -j DNAT --to-destination {ip}:80",
            ]
        front = f"-d {service.cluster_ip}/32 {tcp} --dport 80"
        portals.append(f"{front} -j KUBE-SVC-{key}")
        nat[f"KUBE-SVC-{key}"] = [f"! -s {POD_RANGE} {front} -j KUBE-MARK-MASQ"]
        nat[f"KUBE-SVC-{key}"] += _choices(note, list(chains.values()))
        if service.exposed:
            front = f"-d {service.balancer_ip}/32 {tcp} --dport 80"
            portals.append(f"{front} -j KUBE-EXT-{key}")
            node_ports.append(f"{tcp} --dport {service.node_port} -j KUBE-EXT-{key}")
            nat[f"KUBE-EXT-{key}"] = [f"-s {POD_RANGE} {note} -j KUBE-SVC-{key}"]
            if local := [chains[ip] for ip, host in service.endpoints if host == node]:
                nat[f"KUBE-EXT-{key}"].append(f"-j KUBE-SVL-{key}")
                nat[f"KUBE-SVL-{key}"] = _choices(note, local)
            else:
                refusals += [f"{front} -j DROP", f"{tcp} --dport {service.node_port} -j DROP"]
    nat["KUBE-NODEPORTS"] = node_ports
    nat["KUBE-SERVICES"] = [*portals, "-m addrtype --dst-type LOCAL -j KUBE-NODEPORTS"]
    nat["PREROUTING"] = ["-j KUBE-SERVICES"]
    check = ["-m conntrack --ctstate NEW -j KUBE-EXTERNAL-SERVICES"]
    filters = {"INPUT": check, "FORWARD": check, "KUBE-EXTERNAL-SERVICES": refusals}
    return _table("filter", filters) + _table("nat", nat)


def _choices(note: str, chains: list[str]) -> list[str]:
    chances = [
        f" -m statistic --mode random --probability {1 / n:.11f}" for n in range(len(chains), 1, -1)
    ]
    return [f"{note}{p} -j {chain}" for p, chain in zip([*chances, ""], chains, strict=True)]


def _table(name: str, chains: dict[str, list[str]]) -> str:
    heads = [f":{chain} {'-' if '-' in chain else 'ACCEPT'} [0:0]" for chain in chains]
    rules = [f"-A {chain} {rule}" for chain in chains for rule in chains[chain]]
    return "\n".join([f"*{name}", *heads, *rules, "COMMIT", ""])


def write_cluster(folder: Path, nodes: int) -> set[str]:
    """Gives the stale nodes: one lacks a local pod, one a Service, and one has a dead backend."""
    chance = random.Random(0)
    pods = [
        (f"{block(n % nodes)}.{n // nodes % 250 + 2}", node_name(n % nodes)) for n in range(PODS)
    ]
    pods = list(dict.fromkeys(pods))
    chance.shuffle(pods)
    starts = range(0, min(SERVICES * ENDPOINTS_EACH, len(pods)), ENDPOINTS_EACH)
    services = [Service(n, tuple(pods[at : at + ENDPOINTS_EACH])) for n, at in enumerate(starts)]
    listing = {"apiVersion": "v1", "kind": "List", "items": list(objects(nodes, pods, services))}
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "cluster.yaml").write_text(yaml.dump(listing, Dumper=yaml.CSafeDumper))
    exposed, inner, *rest = services
    blind = exposed.endpoints[0][1]
    forgetful, haunted = chance.sample(sorted({node for _, node in pods} - {blind}), 2)
    elsewhere = tuple(endpoint for endpoint in exposed.endpoints if endpoint[1] != blind)
    gone = (("10.131.255.9", ""), *inner.endpoints[1:])
    stale = {
        blind: [replace(exposed, endpoints=elsewhere), inner, *rest],
        forgetful: [exposed, *rest],
        haunted: [exposed, replace(inner, endpoints=gone), *rest],
    }
    for node in map(node_name, range(nodes)):
        known = stale.get(node, services)
        path = folder / "nodes" / node / "iptables-save.txt"
        path.parent.mkdir(parents=True, exist_ok=True)
        # kube-proxy writes Services in a different order on each node.
        path.write_text(iptables_save(node, chance.sample(known, len(known))))
    return set(stale)


def stale_nodes(report: dict[str, Any]) -> set[str]:
    """Every node that an error or a warning names."""
    serious = [found for found in report["findings"] if found["level"] != "note"]
    return {name for found in serious for name in re.findall(r"node-\d+", found["message"])}
