"""One packet-filter rule, whether iptables or nftables wrote it.

Nothing here knows its file or line, so that nodes with the same rule share one object.
"""

from enum import Enum, IntEnum, auto
from functools import cached_property
from ipaddress import IPv4Address, IPv6Address, ip_network

from msgspec import Struct

from auditor.model.addresses import Address, Network

_IPV6_BASE = 1 << 128
PROTOCOLS = {"icmp": 1, "tcp": 6, "udp": 17, "ipv6-icmp": 58, "icmpv6": 58, "sctp": 132}
PROTOCOL_NAMES = {number: name.upper() for name, number in PROTOCOLS.items()}


def address_number(address: Address) -> int:
    """Addresses of both families on one scale."""
    return int(address) + (_IPV6_BASE if address.version == 6 else 0)


def numbered_address(number: int) -> Address:
    return IPv6Address(number - _IPV6_BASE) if number >= _IPV6_BASE else IPv4Address(number)


def numbered_network(numbers: range) -> Network:
    """The smallest network that holds a range of address numbers."""
    first = numbered_address(numbers[0])
    host_bits = (numbers[0] ^ numbers[-1]).bit_length()
    return ip_network((first, max(0, first.max_prefixlen - host_bits)), strict=False)


def network_numbers(network: Network) -> range:
    first = address_number(network.network_address)
    return range(first, first + network.num_addresses)


class Key(IntEnum):
    """What a rule can ask of a packet."""

    FAMILY = 0
    PROTOCOL = auto()
    SOURCE = auto()
    SOURCE_PORT = auto()
    SOURCE_TYPE = auto()
    DESTINATION = auto()
    DESTINATION_PORT = auto()
    DESTINATION_TYPE = auto()
    IN_INTERFACE = auto()
    OUT_INTERFACE = auto()
    MARK = auto()
    STATE = auto()


class Bits(Struct, frozen=True):
    value: int
    mask: int


# Names are in lower case, but for those of interfaces, which may end in `*`.
Pattern = int | range | str | Bits


class Verdict(Enum):
    ACCEPT = auto()
    DROP = auto()
    REJECT = auto()
    RETURN = auto()
    UNKNOWN = auto()


class Jump(Struct, frozen=True):
    """After a `goto`, the packet does not come back to this chain."""

    chain: str
    goto: bool = False


class SetMark(Struct, frozen=True):
    """The mark becomes `mark & keep ^ flip`."""

    keep: int
    flip: int


class Translate(Struct, frozen=True):
    """Destination NAT."""

    address: int
    port: int | None


class Elements(Struct, frozen=True, eq=False, dict=True):
    """A set, or with `actions` a map. Each row has a pattern for each key looked up.

    `lines` are given where rows stand apart from the rule that uses them.
    """

    rows: tuple[tuple[Pattern, ...], ...]
    actions: tuple[Verdict | Jump | Translate, ...] = ()
    lines: tuple[int, ...] = ()

    @cached_property
    def exact(self) -> dict[tuple[object, ...], int]:
        """The index of each row that holds only numbers."""
        rows = enumerate(self.rows)
        return {row: index for index, row in rows if all(type(part) is int for part in row)}

    @cached_property
    def inexact(self) -> list[int]:
        return [index for index, row in enumerate(self.rows) if row not in self.exact]


class Lookup(Struct, frozen=True):
    """`among` is a set, or the name of one in the rule's table.

    As a match it asks whether the packet is in the set; as an action it follows the map.
    """

    keys: tuple[Key, ...]
    among: Elements | str
    negated: bool = False


class Spread(Struct, frozen=True):
    """Picks a number below `modulus` for each connection, and follows the map."""

    modulus: int
    choices: Elements


# A number is the share of connections that match; `None` is a match that is not understood.
Match = Lookup | float | None
Action = Verdict | Jump | SetMark | Translate | Lookup | Spread


class FilterRule(Struct, frozen=True, eq=False):
    text: str
    matches: tuple[Match, ...]
    actions: tuple[Action, ...]
    comment: str = ""

    @property
    def target(self) -> str:
        """The chain to which it jumps, if it does."""
        return next((action.chain for action in self.actions if type(action) is Jump), "")

    @property
    def chance(self) -> float | None:
        """The share of connections that it takes, if it picks them or their way by chance."""
        if any(type(action) is Spread for action in self.actions):
            return 1.0
        return next((m for m in self.matches if type(m) is float and 0 < m < 1), None)

    def patterns(self, key: Key, *, negated: bool = False) -> list[Pattern]:
        """What the rule itself lists for one key."""
        return [
            row[0]
            for match in self.matches
            if type(match) is Lookup and match.keys == (key,) and match.negated is negated
            for row in (() if isinstance(match.among, str) else match.among.rows)
        ]


def one_of(key: Key, *patterns: Pattern, negated: bool = False) -> Lookup:
    return Lookup((key,), Elements(tuple((pattern,) for pattern in patterns)), negated)
