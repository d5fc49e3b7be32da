"""Addresses, networks and ports."""

from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

Address = IPv4Address | IPv6Address
Network = IPv4Network | IPv6Network

IP_FAMILIES = {"IPv4": 4, "IPv6": 6}
MAX_PORT = 65535


def parse_address(text: str) -> Address | None:
    text = text.strip()
    if not (text[:1].isdecimal() or ":" in text):
        return None  # a host name, which ipaddress is slow to turn down
    try:
        return ip_address(text)
    except ValueError:
        return None


def as_cidr(text: str) -> str:
    """Where a bare address stands for itself."""
    return text if "/" in text else f"{text}/{128 if ':' in text else 32}"


def parse_network(text: str) -> Network | None:
    """A CIDR as Go reads it: the prefix length is required, and host bits are masked off."""
    if not text.strip().partition("/")[2].isdecimal():
        return None
    try:
        return ip_network(text.strip(), strict=False)
    except ValueError:
        return None
