"""The interfaces and addresses that pod traffic has on a node, which no dump states."""

from collections.abc import Iterator

from msgspec import Struct

from auditor.model import settings
from auditor.model.addresses import Network, parse_address
from auditor.model.addressing import ENCAPSULATION
from auditor.model.cluster import Cluster, per_cluster
from auditor.model.conventions import FOREIGN_DEVICES, POD_DEVICES, TUNNEL_DEVICES, UPLINK_DEVICES
from auditor.model.datapaths import Datapath, datapath_of
from auditor.model.filter_rules import (
    FilterRule,
    Key,
    address_number,
    network_numbers,
    numbered_network,
)
from auditor.network.addressing.blocks import pod_cidrs
from auditor.network.node_dump.dumps import NodeDump
from auditor.network.node_dump.packet import UPLINK, Interface
from auditor.network.node_dump.proxies import local_range

_ANY_POD_SIDE = Interface(unlike=f"{FOREIGN_DEVICES}|{UPLINK_DEVICES}|{TUNNEL_DEVICES}")
_ANY_TUNNEL = Interface(unlike=f"{FOREIGN_DEVICES}|{POD_DEVICES}")
_POD_INTERFACES_TRIED = 8
_WIDEST_GUESS = 12


class Wiring(Struct, frozen=True):
    """`pod` is on this node and `remote_pod` on another; `None` if no pod range is known.

    `pod_sides` are the interfaces of several pods, since a network policy may cut off some.
    """

    version: int
    plugin: Datapath
    pod_sides: tuple[Interface, ...]
    tunnel: Interface
    pod: int | None
    remote_pod: int | None
    pod_range: Network | None


def wirings(cluster: Cluster, dump: NodeDump) -> list[Wiring]:
    """One for each address family that pods have; IPv4 if none is known."""
    both = [_wiring(cluster, dump, version) for version in (4, 6)]
    return [wiring for wiring in both if wiring.pod is not None] or both[:1]


def _wiring(cluster: Cluster, dump: NodeDump, version: int) -> Wiring:
    rules = list(_forward_rules(dump, version))
    keys = (Key.IN_INTERFACE, Key.OUT_INTERFACE)
    named = list(
        dict.fromkeys(str(p) for rule in rules for key in keys for p in rule.patterns(key))
    )
    plugin = _plugin(cluster, dump, rules, named)
    pod_sides, tunnel = _pod_sides(plugin, named), _tunnel(cluster, dump, plugin, named, version)
    return Wiring(version, plugin, pod_sides, tunnel, *_addresses(cluster, dump, plugin, version))


def _forward_rules(dump: NodeDump, version: int) -> Iterator[FilterRule]:
    for table in dump.tables_for(version):
        pending = [chain for hook, chain in table.base_chains if hook.name == "forward"]
        seen = set(pending)
        while pending:
            for rule in pending.pop().rules:
                yield rule
                if (target := table.chains.get(rule.target)) and target not in seen:
                    seen.add(target)
                    pending.append(target)


def _plugin(
    cluster: Cluster, dump: NodeDump, rules: list[FilterRule], interfaces: list[str]
) -> Datapath:
    """The dump's own signs come first."""
    names = [*interfaces, *(table.name for table in dump.tables)]

    def is_shown(plugin: Datapath) -> bool:
        return bool(
            any(dump.chains(*plugin.chains))
            or (plugin.comment and any(plugin.comment in rule.comment for rule in rules))
            or (plugin.device_prefix and any(n.startswith(plugin.device_prefix) for n in names))
            or _annotated_backend(cluster, dump, plugin)
        )

    claim = cluster.setting(settings.NETWORK_PLUGIN)
    stated = claim.value if claim else ""
    shown = [each.name for each in cluster.facts(Datapath) if not each.parts and is_shown(each)]
    for whole in cluster.facts(Datapath) if shown else ():
        if shown[0] in whole.parts and (whole.name == stated or set(whole.parts) <= set(shown)):
            return whole
    return datapath_of(cluster, shown[0] if shown else stated)


def _annotated_backend(cluster: Cluster, dump: NodeDump, plugin: Datapath) -> str:
    nodes = cluster.named("Node", dump.name) if plugin.backend_annotation else ()
    return next((node.annotation(plugin.backend_annotation).text for node in nodes), "")


def _starting_with(prefix: str, interfaces: list[str]) -> list[str]:
    return [name for name in interfaces if name.startswith(prefix) and not name.endswith("*")]


def _pod_sides(plugin: Datapath, named: list[str]) -> tuple[Interface, ...]:
    prefix, is_pattern, _ = plugin.pod_interface.partition("*")
    if not is_pattern:
        return (Interface(prefix) if prefix else _ANY_POD_SIDE,)
    names = _starting_with(prefix, named)[:_POD_INTERFACES_TRIED]
    return tuple(map(Interface, names or [f"{prefix}0"]))


def _tunnel(
    cluster: Cluster, dump: NodeDump, plugin: Datapath, named: list[str], version: int
) -> Interface:
    if not (usual := plugin.vxlan_devices.get(version)):
        return Interface(plugin.tunnel_device) if plugin.tunnel_device else _ANY_TUNNEL
    claim = cluster.setting(ENCAPSULATION)
    backend = _annotated_backend(cluster, dump, plugin) or (claim.value if claim else "")
    if backend in ("host-gw", "none"):
        return UPLINK
    if backend in ("", "vxlan"):
        names = _starting_with(plugin.device_prefix, named)
        return Interface(usual if usual in names or not names else names[0])
    return _ANY_TUNNEL


def _addresses(
    cluster: Cluster, dump: NodeDump, plugin: Datapath, version: int
) -> tuple[int | None, int | None, Network | None]:
    """Those of real pods if there are any, then from the Nodes' blocks, then from a pod range."""
    ranges = [
        network for network in _pod_ranges(cluster, dump, version) if network.version == version
    ]
    samples, blocks = _pod_addresses(cluster)[version], _block_addresses(cluster)[version]
    if not samples and (plugin.uses_pod_cidrs or not ranges):
        samples = blocks
    known = list(samples.values()) or [_sample(network) for network in ranges[:1]]
    if not known:
        return None, None, None
    remote = next((address for name, address in samples.items() if name != dump.name), known[0])
    pod = _accepted_pod(dump, version) or samples.get(dump.name, remote)
    span = numbered_network(range(min(pod, *known), max(pod, *known) + 1))
    holding = (network for network in ranges if span[0] in network and span[-1] in network)
    # Without a stated range, the blocks of several Nodes show how far it reaches at least.
    spanned = span if len(samples) > 1 and span.prefixlen >= _WIDEST_GUESS else None
    return pod, remote, next(holding, spanned if samples is blocks else None)


def _pod_ranges(cluster: Cluster, dump: NodeDump, version: int) -> Iterator[Network]:
    if local := local_range(dump, version):
        yield local[0]
    yield from cluster.claimed(settings.POD_RANGES)
    for plugin in cluster.facts(Datapath):
        for place in dump.chains(*plugin.pod_range_rules, version=version):
            sign = plugin.pod_range_rules[place.chain.name]
            rules = (rule for rule in place.chain.rules if sign in rule.text)
            sources = (source for rule in rules for source in rule.patterns(Key.SOURCE))
            yield from (numbered_network(p) for p in sources if isinstance(p, range) and p)


def _accepted_pod(dump: NodeDump, version: int) -> int | None:
    """The `firewall` plugin accepts each pod by its own address."""
    rules = (r for place in dump.chains("CNI-FORWARD", version=version) for r in place.chain.rules)
    return next((p for r in rules for p in r.patterns(Key.SOURCE) if isinstance(p, int)), None)


def _sample(network: Network) -> int:
    return network_numbers(network)[min(77, network.num_addresses - 1)]


@per_cluster
def _pod_addresses(cluster: Cluster) -> dict[int, dict[str, int]]:
    """The address of one pod on each node, by family."""
    found: dict[int, dict[str, int]] = {4: {}, 6: {}}
    for pod in cluster.of_kind("Pod"):
        status, node = pod.root["status"], pod.spec["nodeName"].text
        if pod.spec["hostNetwork"].value is not True and status["phase"].text == "Running":
            for written in [entry["ip"] for entry in status["podIPs"]] or [status["podIP"]]:
                if address := parse_address(written.text):
                    found[address.version].setdefault(node, address_number(address))
    return found


@per_cluster
def _block_addresses(cluster: Cluster) -> dict[int, dict[str, int]]:
    """An address in each Node's podCIDR, by family."""
    found: dict[int, dict[str, int]] = {4: {}, 6: {}}
    for each in pod_cidrs(cluster):
        found[each.network.version][each.node.name] = _sample(each.network)
    return found
