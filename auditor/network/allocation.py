"""Whether MetalLB can grant the address that a Service asks for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from auditor.documents.fields import Field
from auditor.model.addresses import Address, AddressPool, parse_address
from auditor.model.cluster import Cluster
from auditor.model.gaps import Unknown
from auditor.model.services import ServiceOutline
from auditor.model.settings import METALLB_VERSION
from auditor.network.absence import nothing_of_kind, undecided
from auditor.network.local_policy import serving_balancers
from auditor.network.pools import PoolContents, pool_contents
from auditor.network.spelling import is_typo

METALLB = "MetalLB"
_OLD_PREFIX, _NEW_PREFIX = "metallb.universe.tf/", "metallb.io/"


@dataclass(frozen=True, slots=True)
class AddressRequest:
    """What a LoadBalancer Service asks of MetalLB. `reported_pool` is output, and asks nothing."""

    service: ServiceOutline
    by_annotation: Field
    by_field: Field
    pool: Field
    reported_pool: Field
    prefix: str  # the newest annotation prefix that this MetalLB reads

    @property
    def addresses(self) -> Field:
        return self.by_annotation if self.by_annotation.text else self.by_field


@dataclass(frozen=True, slots=True)
class Refused:
    """`pools` are those that the request was held against."""

    at: Field
    cause: str
    remedy: str
    pools: Sequence[AddressPool] = ()


def address_requests(cluster: Cluster) -> Iterator[AddressRequest]:
    """One for each Service that MetalLB will serve, even if it asks for nothing in particular."""
    version = cluster.setting(METALLB_VERSION)
    reads_new = version is None or version.value.at_least(0, 14, 9)
    for service in (*(s.outline for s in cluster.services), *cluster.facts(ServiceOutline)):
        if not service.may_be_load_balancer:
            continue
        balancers = {balancer.name for balancer in serving_balancers(cluster, service)}
        names = [name for name, _ in service.annotations.items()]
        annotated = any(name.startswith((_OLD_PREFIX, _NEW_PREFIX)) for name in names)
        has_class = bool(service.spec["loadBalancerClass"].text)
        if balancers == {METALLB} or (annotated and (METALLB in balancers or not has_class)):
            yield _request(service, reads_new)


def _request(service: ServiceOutline, reads_new: bool) -> AddressRequest:
    def annotation(name: str) -> Field:
        old, new = (service.annotations[prefix + name] for prefix in (_OLD_PREFIX, _NEW_PREFIX))
        return new if reads_new and new else old

    return AddressRequest(
        service,
        by_annotation=annotation("loadBalancerIPs"),
        by_field=service.spec["loadBalancerIP"],
        pool=annotation("address-pool"),
        reported_pool=annotation("ip-allocated-from-pool"),
        prefix=_NEW_PREFIX if reads_new else _OLD_PREFIX,
    )


def metallb_pools(cluster: Cluster) -> dict[AddressPool, PoolContents]:
    return {pool: held for pool, held in pool_contents(cluster).items() if pool.balancer == METALLB}


def refusal(cluster: Cluster, request: AddressRequest) -> Refused | Unknown | None:
    """Why the Service will stay pending; `None` if the pools can grant the request."""
    asked, subject = request.addresses, request.service.owner.id
    if not asked.text and not request.pool.text:
        return None
    if request.by_annotation.text and request.by_field.text:
        cause = "it sets both `loadBalancerIP` and the `loadBalancerIPs` annotation"
        return Refused(request.by_field, cause, "keep only the annotation")
    if asked.unresolved or request.pool.unresolved:
        return Unknown(undecided(subject, "the address"))
    texts = asked.text.split(",") if asked is request.by_annotation else [asked.text]
    addresses = [address for text in texts if (address := parse_address(text))]
    if asked.text and len({address.version for address in addresses}) != len(texts):
        cause = f"`{asked.text}` is not one address, or one for each IP family"
        return Refused(asked, cause, "write the address without a prefix length or range")

    pools = metallb_pools(cluster)
    refused = _against_pools(request, addresses, pools)
    if refused is None:
        return None
    if gap := cluster.gap_for("IPAddressPool"):
        return Unknown(gap)
    if not pools and not cluster.complete:
        remedy = "audit it together with MetalLB's configuration"
        return Unknown(nothing_of_kind("IPAddressPool", "MetalLB pool", remedy))
    if any(held.undecided for held in pools.values()):
        return Unknown(undecided(subject, "a pool's range"))
    # An invalid entry has a finding of its own, and may be the one that was meant.
    return None if any(held.invalid for held in pools.values()) else refused


def _against_pools(
    request: AddressRequest, addresses: list[Address], pools: dict[AddressPool, PoolContents]
) -> Refused | None:
    name = request.pool.text
    candidates = [pool for pool in pools if not name or pool.name == name]
    if name and not candidates:
        similar = next((pool for pool in pools if is_typo(name, pool.name)), None)
        remedy = f"did you mean `{similar.name}`?" if similar else "name an existing pool"
        return Refused(request.pool, f"no pool is named `{name}`", remedy, list(pools))
    for address in addresses:
        holders = [p for p in candidates if any(address in found for found in pools[p].ranges)]
        if not holders:
            cause = f"{address} is " + (f"outside pool {name}" if name else "in no MetalLB pool")
            remedy = "ask for an address of a pool, or add this one to a pool"
            return Refused(request.addresses, cause, remedy, candidates)
        buggy = address.version == 4 and int(address) % 256 in (0, 255)
        if buggy and all(pool.avoid_buggy_ips for pool in holders):
            cause = f"{holders[0]} avoids addresses that end in .0 or .255, such as {address}"
            return Refused(request.addresses, cause, "ask for another address", holders)
    return None


def is_pinned(cluster: Cluster, request: AddressRequest) -> bool:
    """Whether recreating the Service must give it the same address."""
    name = request.pool.text
    usable = [
        held
        for pool, held in metallb_pools(cluster).items()
        if (pool.name == name if name else pool.auto_assign)
    ]
    # A named pool that is not in the input may well hold a single address.
    unknown = any(held.undecided for held in usable) or (bool(name) and not usable)
    single = sum(found.size for held in usable for found in held.ranges) == 1
    return bool(request.addresses.text) or unknown or single
