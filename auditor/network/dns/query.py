"""The way that a query takes: from a pod to the node-local cache, to CoreDNS, and upstream."""

from collections.abc import Iterator, Sequence
from enum import Enum, auto

from msgspec import Struct

from auditor.documents.fields import Field
from auditor.model import settings
from auditor.model.addresses import Address, parse_address
from auditor.model.cluster import Cluster, per_cluster
from auditor.network.dns.answering import Fate, Visit, visit
from auditor.network.dns.cluster_dns import dns_caches, resolvers, service_addresses, service_at
from auditor.network.dns.corefile import Directive, upstream_address, zones
from auditor.network.dns.domain import claimed_domains, served_zones
from auditor.network.dns.names import DEFAULT_DOMAIN
from auditor.network.dns.plugins import FORWARDERS
from auditor.network.dns.pod_resolver import SearchPath, uses_cluster_dns
from auditor.network.dns.servers import DnsServer, dns_servers
from auditor.network.selectors import selected_workloads

OWN_RESOLVER = "/etc/resolv.conf"
# The cache fills these in when it starts.
_CLUSTER_DNS, _NODE_RESOLVER = "__PILLAR__CLUSTER__DNS__", "__PILLAR__UPSTREAM__SERVERS__"
_MOST_VISITS = 8  # a rewrite may lengthen the name on each round


class Beyond(Enum):
    """Where a query goes that no Corefile of the input gets."""

    CLUSTER_DNS = auto()
    OUTSIDE = auto()
    UNKNOWN = auto()


class Way(Struct, frozen=True):
    """If the last visit forwards the query, it goes `beyond`; if not there, it goes round."""

    visits: Sequence[Visit]
    beyond: Beyond | None = None

    @property
    def last(self) -> Visit:
        return self.visits[-1]

    @property
    def loops(self) -> bool:
        return self.last.fate is Fate.FORWARDED and self.beyond is None


def follow(cluster: Cluster, server: DnsServer, name: str, port: int | None = None) -> Way:
    """Of several upstreams, it takes the first."""
    visits = [visit(server, name, port)]
    while len(visits) < _MOST_VISITS:
        last = visits[-1]
        if not (last.fate is Fate.FORWARDED and last.block and last.plugin):
            break
        words = last.plugin.arguments[1:]
        goal = destination(cluster, last.server, last.block, words[0]) if words else Beyond.UNKNOWN
        if isinstance(goal, Beyond):
            return Way(visits, goal)
        following = visit(goal[0], last.name, goal[1])
        if any((v.block, v.asked) == (following.block, following.asked) for v in visits):
            break
        visits.append(following)
    return Way(visits)


def look_up(cluster: Cluster, first: DnsServer, name: str, search: SearchPath) -> Way:
    """The first of a resolver's queries that gets an address; failing that, the plain name's."""
    for query in search.queries(name):
        way = follow(cluster, first, query)
        service = way.last.service
        is_own = any(each.rewrites for each in way.visits) or query == name
        if way.last.fate is Fate.ANSWERED and (
            is_own or (service and cluster.named_in("Service", service[1], service[0]))
        ):
            return way
    return follow(cluster, first, name)


def destination(
    cluster: Cluster, server: DnsServer, block: Directive, word: Field
) -> tuple[DnsServer, int | None] | Beyond:
    """The server that an upstream is, with the port unless it is behind a Service."""
    main = cluster_server(cluster)
    to_cluster = (main, None) if main else Beyond.CLUSTER_DNS
    if word.text == _CLUSTER_DNS:
        return to_cluster
    if word.text == _NODE_RESOLVER and _has_stub_settings(cluster):
        return Beyond.UNKNOWN
    if word.text in (OWN_RESOLVER, _NODE_RESOLVER):
        return to_cluster if _is_client_of_cluster(server) else Beyond.OUTSIDE
    if word.text.startswith("tls://"):
        return Beyond.OUTSIDE
    if not (upstream := upstream_address(word)):
        return Beyond.UNKNOWN
    address, port = upstream
    if _listens(server, block, address):
        is_served = any(k.port_number(server.default_port) == port for k in server.corefile.zones)
        return (server, port) if is_served else Beyond.UNKNOWN
    if port == 53 and address in _cluster_addresses(cluster):
        return (server, None) if server.for_cluster else to_cluster
    if service := service_at(cluster, address):
        pods = selected_workloads(cluster, service) if port == 53 else []
        behind = (other for other in dns_servers(cluster) if other.workload in pods)
        return next(((other, None) for other in behind), Beyond.UNKNOWN)
    return Beyond.OUTSIDE if _is_outside(cluster, address) else Beyond.UNKNOWN


def _is_client_of_cluster(server: DnsServer) -> bool:
    if not server.workload:
        return bool(server.outline) and not (server.for_cluster or server.cache)
    spec = server.workload.pod_spec
    # An abridged manifest may leave its dnsPolicy out.
    return uses_cluster_dns(server.workload) and bool(spec["dnsPolicy"] or spec["volumes"])


def _listens(server: DnsServer, block: Directive, address: Address) -> bool:
    bound = [argument.text for bind in block.all("bind") for argument in bind.arguments]
    # On the host's network, another program may have a loopback address to itself.
    on_host = server.workload and server.workload.on_host_network
    return str(address) in bound or (address.is_loopback and not bound and not on_host)


def _is_outside(cluster: Cluster, address: Address) -> bool:
    if address.is_global:
        return True
    ranges = cluster.claimed(settings.SERVICE_RANGES)
    is_shown = bool(ranges or _cluster_addresses(cluster))
    is_local = address.is_loopback or address.is_link_local
    return is_shown and not is_local and not any(address in network for network in ranges)


def _has_stub_settings(cluster: Cluster) -> bool:
    """The cache adds the stub domains and upstreams of this ConfigMap to its Corefile."""
    return any(c.root["data"].value for c in cluster.named_in("ConfigMap", "kube-dns", None))


@per_cluster
def _cluster_addresses(cluster: Cluster) -> set[Address]:
    """Where the DNS Service is. A cache shows it by where it sends the cluster domain."""
    words = (
        word
        for server in dns_servers(cluster)
        if server.cache
        for block, forward in server.corefile.plugins(*FORWARDERS)
        if any(key.name == cluster_domain(cluster) for key in zones(block))
        for word in forward.arguments[1:]
    )
    return set(service_addresses(cluster)) | {a[0] for a in map(upstream_address, words) if a}


@per_cluster
def cluster_server(cluster: Cluster) -> DnsServer | None:
    """The cluster's own CoreDNS, unless the input has several that differ."""
    own = [server for server in dns_servers(cluster) if server.for_cluster]
    parts = (server.outline.parts if server.outline else [server.corefile.at] for server in own)
    return own[0] if len({tuple(part.text for part in some) for some in parts}) == 1 else None


@per_cluster
def cluster_domain(cluster: Cluster) -> str:
    main = cluster_server(cluster)
    served = [key.name for key in served_zones(main) if key.name] if main else []
    claimed = [domain.name for domain in claimed_domains(cluster)]
    served.sort(key=lambda name: name != DEFAULT_DOMAIN)
    return next(iter(claimed or served), DEFAULT_DOMAIN)


@per_cluster
def asked_cache(cluster: Cluster) -> DnsServer | None:
    """The node-local cache, unless the kubelet's settings show that pods go past it."""
    cache = next((server for server in dns_servers(cluster) if server.cache), None)
    handed = [parse_address(resolver.at.text) for resolver in resolvers(cluster)]
    if cache is None or not handed or not all(handed):
        return cache
    bound = list(_bound(cluster, cache))
    # One that binds no address of its own gets the DNS Service's traffic by redirection.
    is_open = not bound or any(address is None or address.is_unspecified for address in bound)
    return cache if is_open or any(address in bound for address in handed) else None


def _bound(cluster: Cluster, cache: DnsServer) -> Iterator[Address | None]:
    flags = [each.addresses for each in dns_caches(cluster) if each.workload is cache.workload]
    words = [word for _, bind in cache.corefile.plugins("bind") for word in bind.arguments]
    return (parse_address(text) for field in flags or words for text in field.text.split(","))


def first_server(cluster: Cluster) -> DnsServer | None:
    """The one that gets the queries of a pod with the usual dnsPolicy."""
    return asked_cache(cluster) or cluster_server(cluster)
