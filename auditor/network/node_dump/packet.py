"""A packet, and whether it matches a rule's comparison. `None` stands for "cannot be known"."""

import re
from typing import NamedTuple

from auditor.model.conventions import FOREIGN_DEVICES, PLUGIN_DEVICES, POD_DEVICES, TUNNEL_DEVICES
from auditor.model.filter_rules import Bits, Elements, Key, Pattern

# Any client outside the cluster, and ports that no firewall singles out.
OUTSIDE = {4: "203.0.113.77", 6: "2001:db8:77::77"}
CLIENT_PORT = 49731
SERVER_PORT = 18731


class Interface(NamedTuple):
    """One with no known `name` may have any that does not start as the pattern `unlike` does."""

    name: str = ""
    unlike: str = ""

    def matches(self, pattern: str) -> bool | None:
        if pattern == "*":
            return True
        if not self.name:
            return False if re.match(self.unlike, pattern) else None
        return self.name.startswith(pattern[:-1]) if pattern[-1:] == "*" else self.name == pattern


UPLINK = Interface(unlike=f"{FOREIGN_DEVICES}|{POD_DEVICES}|{TUNNEL_DEVICES}|{PLUGIN_DEVICES}")


class Packet(NamedTuple):
    """Its fields are in the order of `Key`. Addresses are numbers."""

    family: str
    protocol: int
    source: int | None
    source_port: int
    source_type: str
    destination: int | None
    destination_port: int
    destination_type: str
    in_interface: Interface
    out_interface: Interface
    mark: int
    state: frozenset[str]

    def reply(self) -> "Packet":
        return self._replace(
            source=self.destination,
            source_port=self.destination_port,
            destination=self.source,
            destination_port=self.source_port,
            in_interface=self.out_interface,
            out_interface=self.in_interface,
            mark=0,
            state=self.state - {"new"} | {"established"},
        )


_NEW = frozenset({"new"})


def first_packet(
    version: int, protocol: int, source: int | None, destination: int | None, port: int
) -> Packet:
    """The one that opens a connection, as it arrives from outside the node."""
    sender, receiver = (source, CLIENT_PORT, "unicast"), (destination, port, "unicast")
    return Packet(f"ipv{version}", protocol, *sender, *receiver, UPLINK, Interface(), 0, _NEW)


ABSENT = -1


def find_row(packet: Packet, keys: tuple[Key, ...], elements: Elements) -> int | None:
    """The index of the row that the packet matches, or `ABSENT`."""
    values = tuple([packet[key] for key in keys])
    found = elements.exact.get(values)
    if found is not None:
        return found
    result: int | None = ABSENT
    for index in range(len(elements.rows)) if None in values else elements.inexact:
        row = elements.rows[index]
        parts = list(map(_matches, keys, values, row)) if len(row) == len(keys) else [None]
        if False not in parts:
            if None not in parts:
                return index
            result = None
    return result


def _matches(key: Key, value: object, pattern: Pattern) -> bool | None:
    if isinstance(value, Interface):
        return value.matches(pattern) if isinstance(pattern, str) else None
    if isinstance(value, frozenset):
        return pattern in value if isinstance(pattern, str) else None
    if isinstance(value, str):
        return value == pattern if isinstance(pattern, str) else None
    if not isinstance(value, int):
        return None
    if isinstance(pattern, range):
        return value in pattern
    if isinstance(pattern, Bits):
        return value & pattern.mask == pattern.value
    if isinstance(pattern, str):
        # The protocols that packets here can have are all known by name; ports and hosts are not.
        return False if key is Key.PROTOCOL and pattern[:1].isalpha() else None
    return value == pattern
