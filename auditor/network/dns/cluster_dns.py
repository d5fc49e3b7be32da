"""Whether the resolver that pods are given leads to a DNS server."""

from collections.abc import Sequence

from msgspec import Struct

from auditor.documents.fields import Field
from auditor.model import settings
from auditor.model.addresses import Address, Network, parse_address
from auditor.model.candidates import Candidates
from auditor.model.cluster import Cluster, per_cluster
from auditor.model.doubts import Unseen
from auditor.model.gaps import Found, Gap, Unknown
from auditor.model.lookup import Absent, conclude
from auditor.model.lookup.gaps import nothing_of_kind, undecided
from auditor.model.services import Service
from auditor.model.settings import Claim
from auditor.model.workloads import Workload
from auditor.network.node_agents import node_agents
from auditor.network.service_index import added_service_ranges

_DNS_NAMES = ("kube-dns", "coredns")


class DnsCache(Struct, frozen=True):
    """A NodeLocal DNSCache workload. `addresses` is its `-localip` flag."""

    workload: Workload
    addresses: Field

    def may_bind(self, address: Address) -> bool:
        return self.addresses.unresolved or address in bound_addresses(self)


def bound_addresses(cache: DnsCache) -> list[Address]:
    return list(filter(None, map(parse_address, cache.addresses.text.split(","))))


class NotAnAddress(Struct, frozen=True):
    pass


class OutsideServiceRange(Struct, frozen=True):
    ranges: Claim[tuple[Network, ...]]


class NoServer(Struct, frozen=True):
    """Nothing has the address. There are no `doubts` if the input shows where every server is."""

    link_local: bool
    doubts: Sequence[Unseen]


class Resolver(Struct, frozen=True):
    """One entry of a kubelet's `clusterDNS`. `Found(None)`: a cache or an installer serves it."""

    claim: Claim[tuple[Field, ...]]
    at: Field
    verdict: Found[Service | None] | NotAnAddress | OutsideServiceRange | NoServer | Unknown


@per_cluster
def dns_services(cluster: Cluster) -> list[Service]:
    """The Services that give the cluster its DNS, each once."""
    found = {
        service.name: service
        for service in cluster.services
        if service.namespace in ("kube-system", None)
        and not service.headless
        and _is_named_as_dns(service)
        and any(port.number == 53 for port in service.ports)
    }
    return list(found.values())


def _is_named_as_dns(service: Service) -> bool:
    label = service.resource.metadata["labels"]["k8s-app"].text
    # A site's own server is often called `coredns-` and something.
    return label.startswith(_DNS_NAMES) or service.name.removesuffix("-upstream") in _DNS_NAMES


@per_cluster
def dns_caches(cluster: Cluster) -> list[DnsCache]:
    return [
        DnsCache(workload, addresses)
        for workload in node_agents(cluster)
        if not (workload.resource.kind == "Pod" and workload.resource.is_owned)
        for container in workload.containers
        if "dns" in container.image.text or "node-cache" in container.name
        if (addresses := cluster.invocation(workload, container).flag("localip"))
    ]


@per_cluster
def resolvers(cluster: Cluster) -> list[Resolver]:
    """A default counts only where no source states the kubelet's value."""
    claims = cluster.claims(settings.CLUSTER_DNS)
    stated = [claim for claim in claims if claim.strength > settings.Strength.DEFAULT]
    entries = {
        (id(entry.document), entry.path, entry.text): (claim, entry)
        for claim in reversed(stated or claims)
        for entry in claim.value
    }
    return [Resolver(claim, entry, _look_up(cluster, entry)) for claim, entry in entries.values()]


def _look_up(
    cluster: Cluster, entry: Field
) -> Found[Service | None] | NotAnAddress | OutsideServiceRange | NoServer | Unknown:
    if entry.unresolved:
        return Unknown(undecided("Setting/clusterDNS", "the address"))
    address = parse_address(entry.text)
    if address is None:
        return NotAnAddress()
    search = _ServerSearch(cluster, address)
    verdict = conclude(cluster, search)
    if isinstance(verdict, Found):
        return Found(verdict.value[0])
    if search.outside:
        return OutsideServiceRange(search.outside)
    if isinstance(verdict, Unknown):
        return verdict
    return NoServer(address.is_link_local, () if search.shows_every_server else verdict.doubts)


class _ServerSearch:
    """Looks for what answers at an address: a Service, or `None` for a cache or an installer's."""

    def __init__(self, cluster: Cluster, address: Address) -> None:
        self._cluster, self._address, self._is_local = cluster, address, address.is_link_local
        self._services, self._caches = dns_services(cluster), dns_caches(cluster)
        self._installed = _claimed(cluster, settings.DNS_SERVICE_ADDRESSES)
        self._promised = _claimed(cluster, settings.DNS_CACHE_ADDRESSES)
        ranges = service_range_without(cluster, address)
        # Within the service range, even a resolver of the user's choice needs a Service.
        if ranges or not cluster.claims(settings.SERVICE_RANGES):
            self._promised |= _claimed(cluster, settings.EXTERNAL_DNS_ADDRESSES)
        self.outside = None if self._is_local else ranges

    @property
    def shows_every_server(self) -> bool:
        if self._is_local:
            return bool(self._caches or self._promised)
        return bool(self._services) and all(service.cluster_ips for service in self._services)

    def matches(self) -> Candidates[Service | None]:
        address = self._address
        if holder := service_at(self._cluster, address):
            return Candidates([holder])
        is_bound = address in self._promised or any(c.may_bind(address) for c in self._caches)
        is_installed = address in self._installed and not self.outside
        return Candidates([None] if is_bound or is_installed else [])

    def undecided(self) -> Gap | None:
        addresses = (field for service in self._services for field in service.cluster_ips)
        if not self._is_local and any(field.unresolved for field in addresses):
            return undecided("Setting/clusterDNS", "a DNS Service's address")
        return None

    def own_gap(self) -> Gap | None:
        """No gap is known to supply an address."""
        return None

    def any_gap(self) -> Gap | None:
        kind, names = ("Pod", ("node-local-dns",)) if self._is_local else ("Service", _DNS_NAMES)
        for gap in self._cluster.gaps_in("kube-system"):
            # An installer's own DNS is accounted for by its claims.
            is_provided = gap.subject.startswith("Provided/") and not self._installed
            is_open = (is_provided or not gap.names) and not (gap.at_run_time or gap.labels)
            if is_open and any(gap.may_supply(kind, "kube-system", name) for name in names):
                return gap
        return None

    def near_miss(self, gap: Gap | None) -> None:
        """Addresses that look alike are not related."""

    def presumed_gap(self) -> Gap | None:
        switches = self._cluster.claims(settings.DNS_CACHE_ADDRESSES)
        if self.shows_every_server or self._services:
            return None
        if switches if self._is_local else self._installed:
            return None
        noun = "node-local DNS cache" if self._is_local else "DNS Service"
        return nothing_of_kind("DNS", noun, "add its manifest or a dump of kube-system")

    def absent(self) -> Absent:
        does = "installs the cache" if self._is_local else "gives a Service that address"
        return Absent(Unseen(does, expected=True))


def service_range_without(cluster: Cluster, address: Address) -> Claim[tuple[Network, ...]] | None:
    """The service range, if no source states one that holds the address."""
    claims = cluster.claims(settings.SERVICE_RANGES)
    stated = cluster.claimed(settings.SERVICE_RANGES)
    held = any(address in network for network in (*stated, *added_service_ranges(cluster)))
    return claims[0] if claims and not held else None


def _claimed(cluster: Cluster, *wanted: settings.Setting[tuple[str, ...]]) -> set[Address]:
    texts = (text for one in wanted for text in cluster.claimed(one))
    return {address for text in texts if (address := parse_address(text))}


def service_addresses(cluster: Cluster) -> dict[Address, Field]:
    """Where the cluster's DNS Service is, with the line that says so."""
    claims = cluster.claims(settings.DNS_SERVICE_ADDRESSES)
    places = [(text, claim.at) for claim in claims for text in claim.value]
    places += [(ip.text, ip) for service in dns_services(cluster) for ip in service.cluster_ips]
    return {address: at for text, at in places if (address := parse_address(text))}


def service_at(cluster: Cluster, address: Address) -> Service | None:
    for service in cluster.services:
        if any(parse_address(field.text) == address for field in service.cluster_ips):
            return service
    return None
