"""What a node's dumps show of kube-proxy: its modes, and the settings that shape its rules."""

from collections.abc import Iterator, Mapping
from itertools import islice

from msgspec import Struct

from auditor.documents.fields import Field
from auditor.model import settings
from auditor.model.addresses import Network, parse_address
from auditor.model.cluster import Cluster, grouped, per_cluster
from auditor.model.filter_rules import FilterRule, Key, SetMark, address_number, numbered_network
from auditor.model.rulesets import VirtualServers
from auditor.network.node_dump.branches import Place
from auditor.network.node_dump.dumps import NodeDump, node_dumps
from auditor.network.node_dump.frontends import all_frontends

BALANCING_CHAINS = ("KUBE-SVC-", "KUBE-SVL-", "KUBE-XLB-", "service-", "local-")
_LEADING_ON = ("KUBE-NODEPORTS", "KUBE-SVC-", "KUBE-EXT-", "KUBE-FW-")
_MASQUERADE_CHAINS = ("KUBE-MARK-MASQ", "mark-for-masquerade")
_DEFAULT_MASQUERADE_MARK = 0x4000


class Proxy(Struct, frozen=True):
    """Rules of one of kube-proxy's modes that packets still reach."""

    mode: str
    at: Field
    backend: str = ""

    def __str__(self) -> str:
        return self.mode


@per_cluster
def proxies(cluster: Cluster) -> Mapping[NodeDump, list[Proxy]]:
    if not (dumps := node_dumps(cluster).values()):
        return {}
    addresses = (parse_address(ip.text) for s in cluster.services for ip in s.cluster_ips)
    cluster_ips = {address_number(address) for address in addresses if address}
    return {
        dump: _distinct(_proxies(dump, cluster_ips)) or _likely_ipvs(cluster, dump)
        for dump in dumps
    }


def _likely_ipvs(cluster: Cluster, dump: NodeDump) -> list[Proxy]:
    """A table without cluster IPs is kube-proxy's by the declared mode, or a balancer's address."""
    if not (dump.ipvs and dump.ipvs.lines):
        return []
    stated = cluster.stated(settings.PROXY_MODE)
    listed = {server.address for server in dump.ipvs.lines}
    taken = (frontend.address in listed for frontend in all_frontends(cluster))
    is_ipvs = stated.value == "ipvs" if stated else api_server_address(dump.ipvs) or any(taken)
    return [Proxy("ipvs", dump.ipvs.file.at(1, "ipvs"))] if is_ipvs else []


def api_server_address(ipvs: VirtualServers) -> int | None:
    """The Service `kubernetes` has the first address of the range, and leads to port 6443."""
    entries = (each for each in ipvs.lines if each.port == 443 and each.address % 256 == 1)
    return next((e.address for e in entries if any(r.port == 6443 for r in e.servers)), None)


def _distinct(found: list[Proxy]) -> list[Proxy]:
    """One for each mode, and for iptables mode one for each backend."""
    both = {"legacy", "nft"} <= {proxy.backend for proxy in found}
    return [alike[0] for alike in grouped(found, lambda p: (p.mode, both and p.backend)).values()]


def _proxies(dump: NodeDump, cluster_ips: set[int]) -> list[Proxy]:
    found = []
    for place in dump.chains("KUBE-SERVICES", "services"):
        table, rules = place.table, place.chain.rules
        if table.name == "kube-proxy":
            found.append(Proxy("nftables", place.at))
        elif table.name == "nat":
            if any(rule.target.startswith(_LEADING_ON) for rule in rules):
                found.append(Proxy("iptables", place.at, table.backend))
            if any("KUBE-CLUSTER-IP" in rule.text for rule in rules):
                found.append(Proxy("ipvs", place.at))
    if dump.ipvs:
        # keepalived and kube-vip use IPVS too, but not for cluster IPs.
        lines = (line for server, line in dump.ipvs.lines.items() if server.address in cluster_ips)
        found += (Proxy("ipvs", dump.ipvs.file.at(line, "ipvs")) for line in islice(lines, 1))
    return found


def local_range(dump: NodeDump, version: int) -> tuple[Network, Place] | None:
    """kube-proxy's `clusterCIDR`: the sources that it does not masquerade."""
    for place in _service_rules(dump, version):
        if place.rule and _marks(place.rule):
            for numbers in place.rule.patterns(Key.SOURCE, negated=True):
                if isinstance(numbers, range) and numbers:
                    return numbered_network(numbers), place
    return None


def _marks(rule: FilterRule) -> bool:
    """Newer releases in nftables mode set the mark in place."""
    return rule.target in _MASQUERADE_CHAINS or any(isinstance(a, SetMark) for a in rule.actions)


def _service_rules(dump: NodeDump, version: int) -> Iterator[Place]:
    """Every Service has the same masquerading rule, so the first few rules show it."""
    for table in dump.tables_for(version):
        names = (name for name in table.chains if name.startswith(("KUBE-SVC-", "service-")))
        for name in ("KUBE-SERVICES", "services", *islice(names, 4)):
            if chain := table.chains.get(name):
                yield from (Place(table, chain, n) for n in range(min(4, len(chain.rules))))


def masquerade_mark(dump: NodeDump) -> int:
    rules = (rule for place in dump.chains(*_MASQUERADE_CHAINS) for rule in place.chain.rules)
    marks = (action for rule in rules for action in rule.actions if isinstance(action, SetMark))
    return next((mark.flip for mark in marks), _DEFAULT_MASQUERADE_MARK)
