"""Which balancer takes a Service, what the Service asks of it, and which pools can answer."""

from collections.abc import Iterator, Sequence, Set

from msgspec import Struct

from auditor.documents.fields import Field, is_unresolved
from auditor.model.addresses import IP_FAMILIES, Address, parse_address
from auditor.model.addressing import Use
from auditor.model.cluster import Cluster, per_cluster
from auditor.model.load_balancer import AddressPool, Balancer
from auditor.model.services import Service, ServiceOutline
from auditor.model.settings import SERVICE_RANGES, Strength
from auditor.network.addressing.ranges import is_undecided
from auditor.network.load_balancer.balancers import (
    balancer_named,
    does,
    installation,
    names_read,
    serving_balancers,
)
from auditor.network.load_balancer.matching import admits
from auditor.network.load_balancer.pools import pools_of


class AddressRequest(Struct, frozen=True, eq=False):
    """What a Service asks of its balancer. `reported_pool` is output, and asks nothing.

    `manifest` is `None` for a Service that only a chart's values show.
    """

    service: ServiceOutline
    manifest: Service | None
    balancer: Balancer
    by_annotation: Field
    by_field: Field
    pool: Field
    sharing_key: Field
    reported_pool: Field
    annotation: str  # the newest name under which this balancer reads an address

    @property
    def addresses(self) -> Field:
        return self.by_annotation if self.by_annotation.text else self.by_field

    @property
    def address_texts(self) -> list[str]:
        asked = self.addresses
        texts = asked.text.split(",") if asked is self.by_annotation else [asked.text]
        is_further = self.by_field.text not in ("", *map(str.strip, texts))
        if self.balancer.grants_field_and_annotation and is_further:
            texts.append(self.by_field.text)
        return texts if asked.text else []

    def line_of(self, address: Address) -> Field:
        return self.by_field if parse_address(self.by_field.text) == address else self.addresses

    @property
    def asked(self) -> list[Address]:
        return [address for text in self.address_texts if (address := parse_address(text))]

    @property
    def held(self) -> list[Address]:
        """The addresses in its status."""
        return list(filter(None, (parse_address(each["ip"].text) for each in self.service.ingress)))

    def may_draw_on(self, pool: AddressPool) -> bool:
        """By the pool that it names, if any, whomever the pool is kept for."""
        return pool.name == self.pool.text if self.pool.text else pool.auto_assign

    @property
    def is_local(self) -> bool:
        return self.service.spec["externalTrafficPolicy"].text == "Local"

    @property
    def is_certain(self) -> bool:
        """Whether the Service is known to be a LoadBalancer."""
        return self.service.spec["type"].text == "LoadBalancer"

    @property
    def at(self) -> Field:
        """The line that says most about the address it gets."""
        written = (field for field in (self.addresses, self.pool) if field.text)
        return next(written, self.service.spec["type"] or self.service.owner.at)


def load_balancers(cluster: Cluster) -> Iterator[tuple[ServiceOutline, Service | None]]:
    for service in cluster.services_of_type("LoadBalancer"):
        yield service.outline, service
    for outline in cluster.facts(ServiceOutline):
        if outline.may_be_load_balancer:
            yield outline, None


@per_cluster
def address_requests(cluster: Cluster) -> list[AddressRequest]:
    """One for each Service whose balancer is known, even if it asks for nothing in particular."""
    return [
        _request(cluster, service, manifest, balancer_named(cluster, name))
        for service, manifest in load_balancers(cluster)
        if (name := _taker(cluster, service))
    ]


def request_of(cluster: Cluster, service: Service) -> AddressRequest | None:
    return _by_manifest(cluster).get(service)


@per_cluster
def _by_manifest(cluster: Cluster) -> dict[Service | None, AddressRequest]:
    return {request.manifest: request for request in address_requests(cluster)}


def _taker(cluster: Cluster, service: ServiceOutline) -> str:
    wanted = service.spec["loadBalancerClass"].text
    serving = list(dict.fromkeys(found.name for found in serving_balancers(cluster, service)))
    addressed = addressed_balancers(cluster, service)
    # One without pools may only be there to announce what another hands out.
    allocating = [name for name in serving if pools_of(cluster, name)]
    if meant := [name for name in addressed if name in (allocating or serving)]:
        return meant[0]
    if allocating:
        return allocating[0] if len(allocating) == 1 else ""
    by_class = [
        b.name for b in cluster.facts(Balancer) if b.keyword and b.keyword in wanted.lower()
    ]
    for name in by_class if wanted else addressed:
        found = installation(cluster, name)
        if found is None or is_unresolved(found.service_class):
            return name
    return serving[0] if len(serving) == 1 else ""


def addressed_balancers(cluster: Cluster, service: ServiceOutline) -> list[str]:
    """Those whose annotations a Service carries."""
    keys = [key for key, _ in service.annotations.items()]
    known = cluster.facts(Balancer)
    return [b.name for b in known if any(key.startswith(b.annotations.prefixes) for key in keys)]


def _request(
    cluster: Cluster, service: ServiceOutline, manifest: Service | None, balancer: Balancer
) -> AddressRequest:
    def annotation(names: Sequence[str]) -> Field:
        read = (service.annotations[name] for name in names_read(cluster, balancer, names))
        return next(filter(None, read), service.annotations[""])

    known = balancer.annotations
    usable = names_read(cluster, balancer, known.addresses) or known.addresses[-1:]
    return AddressRequest(
        service,
        manifest,
        balancer,
        by_annotation=annotation(known.addresses),
        by_field=service.spec["loadBalancerIP"],
        pool=annotation(known.pool),
        sharing_key=annotation(known.sharing_key),
        reported_pool=annotation(known.reported_pool),
        annotation=usable[0] if usable else "spec.loadBalancerIP",
    )


def requests_to(cluster: Cluster, balancer: str) -> list[AddressRequest]:
    return [request for request in address_requests(cluster) if request.balancer.name == balancer]


def unassigned_services(cluster: Cluster) -> Iterator[ServiceOutline]:
    for service, _ in load_balancers(cluster):
        if service.spec["type"].text == "LoadBalancer" and not service.ingress.value:
            yield service


class Families(Struct, frozen=True):
    """`versions` is empty for a single-stack Service whose family is left to an unknown cluster."""

    versions: frozenset[int]
    at: Field

    def fits(self, offered: Set[int]) -> bool:
        return offered == self.versions if self.versions else len(offered) == 1

    def __str__(self) -> str:
        if len(self.versions) == 1:
            return f"IPv{min(self.versions)} only"
        return "dual-stack" if self.versions else "single-stack"


def families(cluster: Cluster, service: Service | None) -> Families | None:
    """`None` if it could have one family or both."""
    if service is None:
        return None
    policy, listed = service.spec["ipFamilyPolicy"], service.spec["ipFamilies"]
    if policy.text == "RequireDualStack":
        return Families(frozenset({4, 6}), policy)
    versions = {IP_FAMILIES.get(text, 0) for text in listed.texts}
    if policy.text not in ("", "SingleStack") or listed.unresolved or 0 in versions:
        return None
    if versions:
        return Families(frozenset(versions), listed)
    for written in service.cluster_ips[:1]:
        if address := parse_address(written.text):
            return Families(frozenset({address.version}), written)
    ranges = cluster.stated(SERVICE_RANGES)
    if ranges and ranges.value:
        return Families(frozenset({ranges.value[0].version}), ranges.at)
    return Families(frozenset(), policy or service.spec["type"])


def granted_families(cluster: Cluster, service: Service | None) -> Families | None:
    """Those of its cluster IPs. One that only prefers both can do with a pool of either."""
    if service is None or (policy := service.spec["ipFamilyPolicy"]).text != "PreferDualStack":
        return families(cluster, service)
    held = [parse_address(written.text) for written in service.cluster_ips]
    if service.resource.observed and held and all(held):
        return Families(frozenset(address.version for address in held if address), policy)
    stated = (c for c in cluster.claims(SERVICE_RANGES) if c.strength > Strength.DEFAULT)
    versions = {frozenset(network.version for network in claim.value) for claim in stated}
    is_whole = len(versions) == 1 and not is_undecided(cluster, Use.SERVICES)
    return Families(versions.pop(), policy) if is_whole else None


def possible_pools(cluster: Cluster, request: AddressRequest) -> list[AddressPool]:
    """The pools from which the Service may get its address."""
    pools, addresses = pools_of(cluster, request.balancer.name), request.asked or request.held
    if addresses:
        return [p for p, held in pools.items() if held.undecided or addresses[0] in held]
    if request.addresses.text or request.pool.unresolved:
        return list(pools)
    needed = families(cluster, request.manifest)
    versions = needed.versions if needed and request.balancer.strict_requests else frozenset()
    verdicts = {
        pool: admits(cluster, pool, request.service)
        for pool in offered_pools(cluster, request)
        if versions <= pools[pool].families or not pools[pool].is_known
    }
    last = min((pool.rank for pool, verdict in verdicts.items() if verdict), default=None)
    return [p for p, v in verdicts.items() if v is not False and (last is None or p.rank <= last)]


def offered_pools(cluster: Cluster, request: AddressRequest) -> list[AddressPool]:
    name = request.pool.text
    pools = pools_of(cluster, request.balancer.name)
    if name:
        return [pool for pool in pools if pool.name == name]
    is_strict = does(cluster, request.balancer.empty_audience_admits_none)
    return [pool for pool in pools if pool.auto_assign and not (is_strict and _names_nobody(pool))]


def _names_nobody(pool: AddressPool) -> bool:
    if (whom := pool.audience) is None:
        return False
    return not (whom.namespaces or whom.namespace_selectors or whom.service_selectors)


def is_pinned(cluster: Cluster, request: AddressRequest) -> bool:
    """Whether recreating the Service must give it the same address."""
    pools = pools_of(cluster, request.balancer.name)
    usable = [pools[pool] for pool in offered_pools(cluster, request)]
    # A named pool that is not in the input may well hold a single address.
    unknown = any(held.undecided for held in usable) or (bool(request.pool.text) and not usable)
    single = sum(found.size for held in usable for found in held.ranges) == 1
    return bool(request.addresses.text) or unknown or single
