"""Turns ranges and addresses as they are written into facts. For plugins."""

import re
from collections.abc import Iterator
from urllib.parse import urlsplit

from auditor.documents.fields import Field
from auditor.model import settings
from auditor.model.addresses import Network, parse_address, parse_network
from auditor.model.addressing import (
    DEFAULT_NODE_PORTS,
    HostAddress,
    InvalidRange,
    PortRange,
    StatedRange,
    UndecidedRange,
    Use,
)
from auditor.model.settings import Strength

NODE_PORT_FLAG = "service-node-port-range"

_COMMENT_OR_NODE_PORTS = rf"""(?m)^[ \t]*[#;].*|{NODE_PORT_FLAG}(?:[= ]|: )["']?(\d+[-+]\d+)"""
_ONE_PER_FAMILY = (Use.PODS, Use.SERVICES, Use.LOCAL_TRAFFIC)


def number_in(field: Field) -> int | None:
    """A count or a prefix length, written as a number or as text."""
    text = field.text.strip()
    return int(text) if text.isdecimal() and len(text) < 10 else None


def entries(field: Field) -> list[Field]:
    """The items of a list, or of a text that commas or spaces divide."""
    if isinstance(field.value, list):
        return [entry for item in field for entry in entries(item)]
    if field.unresolved:
        return [field]
    words = field.text.replace(",", " ").split()
    return [field] if words == [field.value] else [field.with_value(word) for word in words]


def range_facts(
    use: Use,
    written: Field | tuple[Field, ...],
    by: str,
    source: str,
    strength: Strength = Strength.EXPLICIT,
    *,
    checked_by: str = "",
    block: Field | None = None,
) -> Iterator[object]:
    """A fact for each range that is `written`, and the claim that they make together."""
    networks: list[Network] = []
    length = number_in(block) if block else None
    fields = written if isinstance(written, tuple) else (written,)
    for entry in (entry for field in fields for entry in entries(field)):
        network = parse_network(entry.text)
        if entry.unresolved or _is_placeholder(entry.text):
            yield UndecidedRange(use, entry, by)
        elif network is None:
            yield InvalidRange(entry, by, why_no_range(entry.text))
        elif use in _ONE_PER_FAMILY and any(n.version == network.version for n in networks):
            yield InvalidRange(entry, by, f"`{network}` is its second IPv{network.version} range")
        else:
            networks.append(network)
            yield StatedRange(use, network, entry, by, source, strength, checked_by, length, block)
    if networks and use is not Use.BRIDGE:
        setting = settings.SERVICE_RANGES if use is Use.SERVICES else settings.POD_RANGES
        yield setting.claim(tuple(networks), fields[0], by, strength)


def domain_claims(
    field: Field, by: str, strength: Strength = Strength.EXPLICIT
) -> Iterator[object]:
    if field.text and not field.unresolved:
        yield settings.CLUSTER_DOMAIN.claim(field.text, field, by, strength)


def why_no_range(text: str) -> str:
    if parse_address(text):
        return f"`{text}` has no prefix length"
    return f"`{text}` is not a range in CIDR form"


def _is_placeholder(text: str) -> bool:
    """A word such as `POD_CIDR`, which a script replaces."""
    return not any(mark in text for mark in ".:/")


def host_and_port(text: str) -> tuple[str, int | None]:
    """Of a URL, `host:port`, `[host]:port` or a bare host."""
    if parse_address(text):
        return text.strip(), None
    try:
        parts = urlsplit(text.strip() if "//" in text else f"//{text.strip()}")
        return parts.hostname or "", parts.port
    except ValueError:
        return "", None


def host_address(
    field: Field, by: str, source: str, node: str | None = None, *, floating: bool = False
) -> Iterator[HostAddress]:
    """Nothing for a name, or for an address that stands for whichever machine uses it."""
    address = parse_address(host_and_port(field.text)[0])
    if address and not (address.is_loopback or address.is_unspecified):
        yield HostAddress(address, field, by, source, node, floating)


def wider_node_ports(text: str) -> Iterator[tuple[re.Match[str], PortRange]]:
    """The API server's flag in a script or a unit. Group 1 of each match is its value.

    It may be for another cluster, so it counts only where it widens the default.
    """
    for found in re.finditer(_COMMENT_OR_NODE_PORTS, text) if NODE_PORT_FLAG in text else ():
        ports = PortRange.parse(found[1]) if found[1] else None
        if ports and DEFAULT_NODE_PORTS.first in ports and DEFAULT_NODE_PORTS.last in ports:
            yield found, ports
