"""What one CoreDNS does with a query for an address: the block that takes it, then its plugins."""

from collections.abc import Sequence
from enum import Enum, auto
from functools import lru_cache

from msgspec import Struct

from auditor.documents.dialects import go_pattern
from auditor.network.dns import plugins
from auditor.network.dns.corefile import Directive, is_under, zones
from auditor.network.dns.plugins import Rewrite
from auditor.network.dns.servers import DnsServer


class Fate(Enum):
    ANSWERED = auto()  # by the plugin whose name it is; a Service or a record may yet be missing
    DENIED = auto()  # NXDOMAIN
    FAILED = auto()  # SERVFAIL or REFUSED
    FORWARDED = auto()
    UNKNOWN = auto()


class Visit(Struct, frozen=True):
    """`plugin` decides the `fate` of `name`, which is what the `rewrites` make of `asked`.

    `reached` are all the plugins that took the name for theirs, and had a look.
    """

    server: DnsServer
    asked: str
    name: str
    fate: Fate
    block: Directive | None = None
    plugin: Directive | None = None
    reached: Sequence[Directive] = ()
    rewrites: Sequence[Rewrite] = ()

    @property
    def service(self) -> tuple[str, str] | None:
        """The namespace and name of the Service whose address is the answer."""
        if self.block and self.plugin and self.plugin.name == "kubernetes":
            match _labels(self.block, self.plugin, self.name):
                case [*_, name, namespace, "svc"] if self.fate is Fate.ANSWERED:
                    return namespace, name
        return None


def visit(server: DnsServer, asked: str, port: int | None = None) -> Visit:
    """Without a `port`, it comes by the server's Service."""
    block = _block_for(server, asked, port)
    if block is None:
        is_open = server.corefile.imports or not server.corefile.blocks
        return Visit(server, asked, asked, Fate.UNKNOWN if is_open else Fate.FAILED)
    name, reached, rewrites = asked, list[Directive](), list[Rewrite]()
    for plugin, own_zones, rule in _chain(block):
        if rule:
            if not (rewrites and rewrites[-1].stops) and (new := rule.apply(name)) is not None:
                name = new
                rewrites.append(rule)
                reached.append(plugin)
        elif _takes(plugin, own_zones, name):
            reached.append(plugin)
            if fate := _fate(server, block, plugin, name):
                return Visit(server, asked, name, fate, block, plugin, reached, rewrites)
    fate = Fate.UNKNOWN if block.all("import") else Fate.FAILED
    return Visit(server, asked, name, fate, block, None, reached, rewrites)


def service_port(server: DnsServer) -> int | None:
    """The port of plain DNS: the default if it is served, and else the first."""
    keys = (key for key in server.corefile.zones if key.scheme == "dns")
    ports = [key.port_number(server.default_port) for key in keys]
    return server.default_port if server.default_port in ports else next(iter(ports), None)


def _block_for(server: DnsServer, name: str, port: int | None) -> Directive | None:
    """That of the longest zone. No other gets the query, whatever becomes of it there."""
    blocks, labels = _blocks(server, port), name.split(".")
    domains = (".".join(labels[start:]) for start in range(len(labels) + 1))
    return next((blocks[domain] for domain in domains if domain in blocks), None)


@lru_cache(maxsize=32)
def _blocks(server: DnsServer, port: int | None) -> dict[str, Directive]:
    port = port or service_port(server)
    return {
        key.name: block
        for block in reversed(server.corefile.blocks)
        for key in zones(block)
        if key.scheme == "dns" and key.port_number(server.default_port) == port
    }


@lru_cache(maxsize=256)
def _chain(block: Directive) -> list[tuple[Directive, list[str], Rewrite | None]]:
    return [
        (plugin, plugins.plugin_zones(block, plugin), plugins.name_rewrite(plugin))
        for plugin in plugins.chain(block)
    ]


@lru_cache(maxsize=256)
def _host_names(server: DnsServer, plugin: Directive) -> set[str]:
    return plugins.host_names(plugin, server.files)


def _takes(plugin: Directive, own_zones: Sequence[str], name: str) -> bool:
    if plugin.name == "rewrite":
        return False  # of something other than the name
    if plugin.name == "template" and not plugins.takes_addresses(plugin):
        return False
    return any(is_under(name, zone) for zone in own_zones) and not plugins.excepts(plugin, name)


def _fate(server: DnsServer, block: Directive, plugin: Directive, name: str) -> Fate | None:
    """`None` if it hands the query to the next plugin."""
    match plugin.name:
        case "forward" | "proxy":
            return Fate.UNKNOWN if plugin.all("next", "next_on_nodata") else Fate.FORWARDED
        case "hosts":
            listed = _host_names(server, plugin)
            if name in listed or f"*.{name.partition('.')[2]}" in listed:
                return Fate.ANSWERED
            otherwise = Fate.FAILED
        case "template":
            if fate := _by_template(plugin, name):
                return fate
            otherwise = Fate.FAILED
        case "kubernetes":
            if _is_in_cluster(plugin, _labels(block, plugin, name)):
                return Fate.ANSWERED
            otherwise = Fate.DENIED
        case "file" | "k8s_external":
            otherwise = Fate.ANSWERED
        case _:
            return Fate.UNKNOWN
    return None if plugins.falls_through(plugin, name) else otherwise


def _by_template(template: Directive, name: str) -> Fate | None:
    written = plugins.template_patterns(template)
    patterns = [go_pattern(word.text) for word in written]
    if patterns and not any(pattern and pattern.search(f"{name}.") for pattern in patterns):
        return None
    if template.all("expr"):
        return Fate.UNKNOWN
    return Fate.ANSWERED if template.all("answer") else Fate.DENIED


def _labels(block: Directive, plugin: Directive, name: str) -> list[str]:
    """Those in front of the plugin's zone."""
    own = (zone for zone in plugins.plugin_zones(block, plugin) if is_under(name, zone))
    return name.removesuffix(max(own, key=len)).removesuffix(".").split(".")


def _is_in_cluster(kubernetes: Directive, labels: list[str]) -> bool:
    """Whether they can be those of a Service, an endpoint or a pod."""
    exposed = plugins.exposed_namespaces(kubernetes)
    is_shaped = len(labels) >= 3 and labels[-1] in ("svc", "pod")
    is_shaped = is_shaped and len(labels) <= (5 if kubernetes.all("multicluster") else 4)
    return is_shaped and (not exposed or labels[-2] in exposed)
