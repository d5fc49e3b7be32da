"""Where one node sends a new connection to a Service."""

from collections.abc import Callable, Mapping
from enum import Enum, auto
from functools import cached_property, partial
from ipaddress import ip_address

from msgspec import Struct, field
from msgspec.structs import replace

from auditor.documents.fields import Field
from auditor.model.addresses import parse_address
from auditor.model.filter_rules import PROTOCOLS, Key, Verdict, address_number, network_numbers
from auditor.model.gaps import Gap
from auditor.model.rulesets import VirtualServer, VirtualServers
from auditor.network.node_dump.branches import Branch, Place, limit_gap
from auditor.network.node_dump.dumps import NodeDump
from auditor.network.node_dump.frontends import Frontend, Socket, port_name, socket_text
from auditor.network.node_dump.packet import Packet
from auditor.network.node_dump.proxies import BALANCING_CHAINS, local_range
from auditor.network.node_dump.walker import KnownSplits, walk_chain, walk_hook

# Where kube-proxy stops what it did not translate.
_REFUSING_CHAINS = (
    "KUBE-EXTERNAL-SERVICES",
    "KUBE-SERVICES",
    "nodeport-endpoints-check",
    "service-endpoints-check",
)
_ANY_NODE_ADDRESS = {4: "192.0.2.254", 6: "2001:db8::fe"}


class Handling(Enum):
    SENT = auto()
    REFUSED = auto()
    NO_RULE = auto()
    UNKNOWN = auto()


class Delivery(Struct, frozen=True):
    """`shares` is the part of new connections that each endpoint gets.

    `locate` gives the line that decides it, or the one that leads to a given endpoint. `ways`
    walks the chains again, for the rules that lead to each endpoint. IPVS keeps the `drained` at
    weight 0. `comment` is that of the deciding rule.
    """

    handling: Handling
    locate: Callable[[Socket | None], Field]
    shares: Mapping[Socket, float] = field(default_factory=dict)
    ways: Callable[[], list[Branch]] = list
    past_limit: Gap | None = None
    drained: tuple[Socket, ...] = ()
    comment: str = ""

    @property
    def at(self) -> Field:
        return self.locate(None)

    @property
    def is_shown_whole(self) -> bool:
        return all(place.chain.complete for way in self.ways() for place in way.trail)

    def translation_to(self, socket: Socket) -> Field | None:
        return next((way.trail[-1].at for way in self.ways() if _target(way) == socket), None)


def shares_of(branches: list[Branch]) -> dict[Socket, float]:
    shares: dict[Socket, float] = {}
    for branch in branches:
        if socket := _target(branch):
            shares[socket] = shares.get(socket, 0) + branch.share
    return shares


def server_shares(server: VirtualServer) -> dict[Socket, float]:
    total = sum(real.weight for real in server.servers)
    return {
        (real.address, real.port): real.weight / total for real in server.servers if real.weight
    }


def share_texts(shares: Mapping[Socket, float]) -> list[str]:
    return [f"{share:.0%} to {socket_text(socket)}" for socket, share in shares.items()]


def _target(branch: Branch) -> Socket | None:
    packet = branch.packet
    if branch.translated and packet.destination is not None:
        return packet.destination, packet.destination_port
    return None


def _choosing_rule(branches: list[Branch], socket: Socket | None) -> Field:
    trail = next(b.trail for b in branches if _target(b) and socket in (None, _target(b)))
    choices = (p for p in reversed(trail) if p.chain.name.startswith(BALANCING_CHAINS))
    return next(choices, trail[-1]).at


def _decided_by(handling: Handling, place: Place) -> Delivery:
    return Delivery(handling, lambda _: place.at, comment=place.rule.comment if place.rule else "")


def _given_up(branches: list[Branch]) -> Delivery | None:
    place = next((branch.doubt for branch in branches if branch.past_limit), None)
    return place and replace(_decided_by(Handling.UNKNOWN, place), past_limit=limit_gap(branches))


class ServiceProxy:
    """kube-proxy on one node, in a `mode` that is empty if the dumps do not show it.

    Unless it `is_seen` on this node, the mode is that of the others.
    """

    def __init__(
        self,
        dump: NodeDump,
        mode: str,
        ipvs: VirtualServers | None,
        *,
        is_seen: bool,
        known: KnownSplits,
    ) -> None:
        self._known = known
        self.ipvs = ipvs
        self.is_seen = is_seen
        self.dump = dump
        self.mode = mode
        self._tables = {version: dump.tables_for(version) for version in (4, 6)}
        self._node_address = {version: self._find_node_address(version) for version in (4, 6)}
        self._unhooked = {version: self._find_unhooked(version) for version in (4, 6)}
        ranges = (local_range(dump, version) for version in (4, 6))
        self._pod_ranges = [network_numbers(found[0]) for found in ranges if found]

    def deliver(self, frontend: Frontend) -> Delivery:
        if frontend.local and any(frontend.client in numbers for numbers in self._pod_ranges):
            # Such a client would count as a pod, and be let past the policy.
            return self._not_shown
        if self.mode == "ipvs":
            return self._through_ipvs(frontend)
        version = frontend.version
        address = self._node_address[version] if frontend.address is None else frontend.address
        packet = frontend.first_packet(address)
        if frontend.address is None:
            packet = packet._replace(destination_type="local")
        walk = partial(self._walk, packet, version)
        branches = walk(self._known)
        doubt = next((branch.doubt for branch in branches if branch.doubt), None)
        if doubt and (given_up := _given_up(branches)):
            return given_up
        if doubt and any(b.verdict is Verdict.UNKNOWN for b in branches):
            return self._refusal(frontend, packet, branches) or _decided_by(Handling.UNKNOWN, doubt)
        if doubt and len(set(map(_target, branches))) > 1:
            return _decided_by(Handling.UNKNOWN, doubt)
        if shares := shares_of(branches):
            return Delivery(Handling.SENT, lambda to: _choosing_rule(walk(), to), shares, walk)
        return self._refusal(frontend, packet, branches) or self._unhandled(frontend)

    def _walk(self, packet: Packet, version: int, known: KnownSplits | None = None) -> list[Branch]:
        if start := self._unhooked[version]:
            return walk_chain(start.table, start.chain, Branch(None, packet), known)
        return walk_hook(self._tables[version], "prerouting", packet, nat=True, known=known)

    def _find_unhooked(self, version: int) -> Place | None:
        """kube-proxy's first chain, in an excerpt that leaves out how packets get there."""
        for place in self.dump.chains("KUBE-SERVICES", "services", version=version):
            hooks = [hook.name for hook, _ in place.table.base_chains]
            if place.table.name in ("nat", "kube-proxy") and "prerouting" not in hooks:
                return place
        return None

    def _refusal(
        self, frontend: Frontend, packet: Packet, translating: list[Branch]
    ) -> Delivery | None:
        for place in translating[0].trail:
            if place.rule and place.rule.target == "KUBE-MARK-DROP":
                return _decided_by(Handling.REFUSED, place)
        for table, chain, *_ in self.dump.chains(*_REFUSING_CHAINS, version=frontend.version):
            if table.name != "nat":
                branches = walk_chain(table, chain, Branch(None, packet))
                if given_up := _given_up(branches):
                    return given_up
                if all(branch.dropped for branch in branches):
                    deciding = [place for place in branches[0].trail if place.line]
                    return _decided_by(Handling.REFUSED, (deciding or branches[0].trail)[-1])
        if frontend.local and frontend.external and self._excerpted_drops:
            comment = f"{port_name(frontend.service, frontend.port)} has no local endpoints"
            if found := self._excerpted_drops.get((frontend.version, comment)):
                return _decided_by(Handling.REFUSED, found)
        return None

    @cached_property
    def _excerpted_drops(self) -> dict[tuple[int, str], Place]:
        """Where the way to a chain is not shown, only its comment says which Service it is for."""
        return {
            (version, rule.comment): Place(table, chain, position)
            for version, tables in self._tables.items()
            for table in tables
            if not table.base_chains
            for chain in table.chains.values()
            for position, rule in enumerate(chain.rules)
            if rule.target == "KUBE-MARK-DROP"
        }

    def _unhandled(self, frontend: Frontend) -> Delivery:
        wanted = "nat" if self.mode == "iptables" else "kube-proxy" if self.mode else None
        names = ("KUBE-NODEPORTS",) * (frontend.address is None) + ("KUBE-SERVICES", "services")
        entries = self.dump.chains("PREROUTING", version=frontend.version)
        cut_off = [
            p for p in entries if all(rule.target != "KUBE-SERVICES" for rule in p.chain.rules)
        ]
        for place in (*cut_off, *self.dump.chains(*names, "PREROUTING", version=frontend.version)):
            if place.table.name == wanted:
                return _decided_by(Handling.NO_RULE, place)
        return self._not_shown

    def _through_ipvs(self, frontend: Frontend) -> Delivery:
        ipvs = self.ipvs
        if ipvs is None:
            return self._not_shown
        protocol = PROTOCOLS[frontend.port.protocol.lower()]
        alike = self._virtual_servers.get((protocol, frontend.number), {})
        server = alike.get(frontend.address or self._node_address[frontend.version])
        if server is None and frontend.address is None:
            # `nodePortAddresses` may leave out the node's main address.
            family = (
                s for s in alike.values() if (s.address >> 128 > 0) == (frontend.version == 6)
            )
            server = next(family, None)
        if server is None:
            at = ipvs.file.at(
                max(1, min(ipvs.lines.values(), default=0) - 3), "ipvs"
            )  # its heading
            return Delivery(Handling.NO_RULE if ipvs.complete else Handling.UNKNOWN, lambda _: at)
        shares = server_shares(server)

        def locate(socket: Socket | None) -> Field:
            sockets = [None, *((real.address, real.port) for real in server.servers)]
            return ipvs.file.at(ipvs.lines[server] + sockets.index(socket), str(frontend))

        if shares:
            return Delivery(Handling.SENT, locate, shares)
        drained = tuple((real.address, real.port) for real in server.servers)
        return Delivery(Handling.REFUSED, locate, drained=drained)

    @cached_property
    def _not_shown(self) -> Delivery:
        return Delivery(Handling.UNKNOWN, lambda _: self.dump.at)

    @cached_property
    def _virtual_servers(self) -> dict[tuple[int, int], dict[int, VirtualServer]]:
        found: dict[tuple[int, int], dict[int, VirtualServer]] = {}
        for server in self.ipvs.lines if self.ipvs else ():
            found.setdefault((server.protocol, server.port), {})[server.address] = server
        return found

    def _find_node_address(self, version: int) -> int:
        """One that serves node ports: the rules name it if `nodePortAddresses` narrows them."""
        named = [
            pattern
            for place in self.dump.chains("KUBE-SERVICES", version=version)
            for rule in place.chain.rules[-8:]
            if rule.target == "KUBE-NODEPORTS"
            for pattern in rule.patterns(Key.DESTINATION)
        ]
        sets = (table.sets.get("nodeport-ips") for table in self._tables[version])
        named += [row[0] for elements in sets if elements for row in elements.rows]
        own = map(parse_address, self.dump.node.addresses if self.dump.node else ())
        named += [address_number(ip) for ip in own if ip and ip.version == version]
        fallback = address_number(ip_address(_ANY_NODE_ADDRESS[version]))
        return next((number for number in named if isinstance(number, int)), fallback)
