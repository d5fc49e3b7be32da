"""The sysctls that bear on a cluster's network, and the lines of a file that set them."""

import re
from collections.abc import Iterator

from auditor.documents.fields import Field
from auditor.documents.source import Location, SourceFile
from auditor.model import settings

_LINE = re.compile(r"\s*-?([\w./-]+)\s*=\s*(\S+)\s*")
LOADS_BRIDGE_MODULE = r"(?m)^[ \t]*(br[_-]netfilter)\b"  # in a file of modules-load.d
SYSCTLS = {
    "net.ipv4.ip_forward": settings.IP_FORWARD,
    "net.ipv4.conf.all.forwarding": settings.IP_FORWARD,
    "net.ipv6.conf.all.forwarding": settings.IPV6_FORWARD,
    "net.bridge.bridge-nf-call-iptables": settings.BRIDGE_NETFILTER,
    "net.ipv4.conf.all.rp_filter": settings.STRICT_RP_FILTER,
}


def is_on(setting: settings.Setting[bool], text: str) -> bool:
    """rp_filter has a third value, 2, for a loose check."""
    value = text.strip().lower().lstrip("0")
    if setting is settings.STRICT_RP_FILTER:
        return value in ("1", "true", "yes", "on")
    return value not in ("", "false", "no", "off")


def assignments(source: SourceFile) -> Iterator[Field]:
    """Each with the value `None` if it is not a number."""
    for number, line in enumerate(source.lines, 1):
        match = _LINE.fullmatch(re.sub(r"\s[#;].*", "", line))
        if match and (key := match[1].replace("/", ".")) in SYSCTLS:
            value = is_on(SYSCTLS[key], match[2]) if match[2].isdecimal() else None
            yield Field.at(
                Location(source, number, match.start(2) + 1, match.end(2) + 1), key, value
            )
