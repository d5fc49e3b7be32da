"""firewalld's permanent configuration: `firewalld.conf`, zones and policies."""

import posixpath
import re
from collections.abc import Iterator
from functools import partial

from msgspec import Struct

from auditor.api import Field, Gap, Includes, InputError, LoadContext, SourceFile, Tree, Unit
from auditor.documents.sealed import unsealed
from auditor.model.addresses import Network, as_cidr, parse_network
from auditor.model.addressing import PortRange
from auditor.model.cluster import grouped
from auditor.model.host_firewalls import PLAIN_SERVICES, OpenPorts, ZoneFirewall

_PATH = re.compile(
    r"((?:.*/)?firewalld)/(?:firewalld\.conf|direct\.xml|(?:zones|policies)/[^/]+\.xml)"
)


class Zone(Struct, frozen=True):
    """`elements` holds the attributes of each element, by its name."""

    name: str
    at: Field
    elements: dict[str, list[dict[str, str]]]

    def values(self, element: str, attribute: str) -> list[str]:
        return [found.get(attribute, "") for found in self.elements.get(element, ())]

    @property
    def accepts(self) -> bool:
        return "ACCEPT" in self.values("zone", "target")


def discover(tree: Tree) -> Iterator[Unit]:
    matches = (_PATH.fullmatch(path) for path in tree.files if "firewalld/" in path)
    for same_node in grouped(filter(None, matches), lambda match: match[1]).values():
        paths = [match[0] for match in same_node]
        tree.take(paths)
        yield Unit("firewalld", paths[0], partial(_load, paths))


def _load(paths: list[str], context: LoadContext) -> Iterator[object]:
    yield Includes(frozenset(paths))
    sources = [unsealed(context.workspace.read(path)) for path in paths]
    conf = "".join(source.text for source in sources if source.path.endswith(".conf"))
    options = dict(re.findall(r"^(\w+)=(\S+)", conf, re.MULTILINE))
    zones = [_zone(source) for source in sources if "/zones/" in source.path]
    default_name = options.get("DefaultZone", "public")
    default = next((zone for zone in zones if zone.name == default_name), None)
    if default_name == "trusted" or (default and default.accepts):
        return
    at = default.at if default else Field.at(sources[0].start(), "DefaultZone")
    trusted = tuple(_trusted_sources(zones))
    services = [name for zone in zones for name in zone.values("service", "name")]
    shows_ports = default and all(name.startswith(PLAIN_SERVICES) for name in services)
    # With the iptables backend a plugin lets its own tunnel in first, but opens no TCP port.
    if shows_ports and not _doubt(paths, zones, ("tcp", "6")):
        yield OpenPorts("firewalld", at, "tcp", tuple(_ports(zones, "tcp")), trusted)
    is_legacy = options.get("FirewallBackend") == "iptables"
    if reason := "iptables backend is" if is_legacy else _doubt(paths, zones):
        yield Gap(
            f"File/{paths[0]}", f"firewalld's {reason} not evaluated", at=at, kinds=frozenset()
        )
        return
    yield ZoneFirewall("firewalld", at, trusted)
    if shows_ports:
        yield OpenPorts("firewalld", at, "udp", tuple(_ports(zones, "udp")), trusted)


def _doubt(paths: list[str], zones: list[Zone], protocols: tuple[str, ...] = ()) -> str:
    """What may let in more than the ports say: of these `protocols`, or else of any."""
    if any("/policies/" in path or path.endswith("direct.xml") for path in paths):
        return "policies and direct rules are"
    whole = (name for zone in zones for name in zone.values("protocol", "value"))
    if any("rule" in z.elements for z in zones) or any(
        name in protocols or not protocols for name in whole
    ):
        return "rich rules and protocols are"
    accepting = [zone for zone in zones if zone.accepts]
    if any("interface" in z.elements or "" in z.values("source", "address") for z in accepting):
        return "trusted interfaces and sets are"
    return ""


def _trusted_sources(zones: list[Zone]) -> Iterator[Network]:
    for zone in zones:
        for text in zone.values("source", "address") if zone.accepts else ():
            if network := parse_network(as_cidr(text)):
                yield network


def _ports(zones: list[Zone], protocol: str) -> Iterator[PortRange]:
    for port in (found for zone in zones for found in zone.elements.get("port", ())):
        if port.get("protocol") == protocol and (ports := PortRange.parse(port.get("port", ""))):
            yield ports


def _zone(source: SourceFile) -> Zone:
    from xml.parsers import expat

    parser = expat.ParserCreate()
    elements: dict[str, list[dict[str, str]]] = {}
    lines: list[int] = []

    def start(name: str, attributes: dict[str, str]) -> None:
        elements.setdefault(name, []).append(attributes)
        lines.append(parser.CurrentLineNumber)

    def refuse(*_: object) -> None:
        raise InputError("a zone cannot declare entities", source.start())

    parser.StartElementHandler, parser.EntityDeclHandler = start, refuse
    try:
        parser.Parse(source.text, True)
    except expat.ExpatError as error:
        line = source.whole_line(min(error.lineno, len(source.lines)))
        raise InputError(f"invalid XML: {expat.ErrorString(error.code)}", line) from error
    name = posixpath.basename(source.path).removesuffix(".xml")
    return Zone(name, Field.at(source.whole_line(lines[0]), "zone"), elements)
