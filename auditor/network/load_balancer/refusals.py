"""Why a balancer refuses a pool, or cannot grant the address that a Service asks for."""

from collections.abc import Iterable, Iterator

from auditor.documents.fields import Field, is_unresolved
from auditor.findings.finding import Finding, NotChecked
from auditor.model.addresses import Address
from auditor.model.cluster import Cluster, grouped, per_cluster
from auditor.model.doubts import Assumes
from auditor.model.gaps import Gap, Unknown
from auditor.model.load_balancer import AddressPool, Balancer
from auditor.model.lookup.gaps import nothing_of_kind, presumed, undecided
from auditor.model.near_miss import is_typo
from auditor.network.load_balancer.balancers import balancer_named, does, installation
from auditor.network.load_balancer.matching import admits
from auditor.network.load_balancer.pools import BUGGY_ENDS, overlaps, pools_gap, pools_of
from auditor.network.load_balancer.requests import (
    AddressRequest,
    address_requests,
    families,
    granted_families,
    offered_pools,
    possible_pools,
)
from auditor.network.load_balancer.wording import because, no_address, with_outcome

_SHOWN = 4


def invalid_pools(cluster: Cluster, balancer: str) -> Iterator[Finding | NotChecked]:
    for pool, contents in pools_of(cluster, balancer).items():
        for entry in contents.invalid:
            yield _refused_pool(
                cluster, pool, because(entry.cause, entry.at, entry.remedy), "invalid"
            )
        for at in contents.undecided[:1]:
            known = balancer_named(cluster, balancer)
            kind = known.pool_kind if known.has_own_rules else "AddressPool"
            gap = Gap(f"{kind}/{pool.name}", "a range is encrypted or holds a variable")
            yield NotChecked(gap.subject, f"the addresses of {pool}", gap, at)


def overlapping_pools(cluster: Cluster, balancer: str) -> Iterator[Finding]:
    for earlier, later in overlaps(cluster):
        if later.pool.balancer == balancer:
            owner = "the same pool" if earlier.pool is later.pool else earlier.pool
            cause = f"{later.at.text} overlaps {earlier.at.text} of {owner}"
            evidence = [(earlier.at, f"in {earlier.pool}")]
            found = because(cause, later.at, "let each address be in one range only", evidence)
            yield _refused_pool(cluster, later.pool, found, "overlaps another range")


def _refused_pool(cluster: Cluster, pool: AddressPool, found: Finding, label: str) -> Finding:
    # A Service that no pool fits may have been meant for this one.
    breaks = no_address(pool, *_unplaced(cluster).get(pool.balancer, ()))
    return with_outcome(f"{pool.balancer} will refuse {pool}", found, label, breaks)


@per_cluster
def _unplaced(cluster: Cluster) -> dict[str, list[AddressRequest]]:
    requests = (each for each in address_requests(cluster) if not possible_pools(cluster, each))
    return grouped(requests, lambda request: request.balancer.name)


def refused_requests(
    cluster: Cluster, requests: Iterable[AddressRequest]
) -> Iterator[Finding | NotChecked]:
    for request in requests:
        service, verdict = request.service, refusal(cluster, request)
        if isinstance(verdict, Unknown):
            yield NotChecked(service.owner.id, f"the address of {service}", verdict.gap, request.at)
        elif verdict:
            label = f"{request.balancer} cannot grant this"
            yield with_outcome(f"{service} will stay pending", verdict, label, no_address(request))


def no_pools_gap(cluster: Cluster, balancer: Balancer) -> Gap | None:
    """Why it is no fault that the input has none of its pools. Many balancers run without any."""
    if gap := pools_gap(cluster, balancer.name):
        return gap
    gap = nothing_of_kind(
        balancer.pool_kind, f"{balancer} pool", "audit it together with the pools"
    )
    if not balancer.has_own_rules:
        return gap
    return None if installation(cluster, balancer.name) else presumed(cluster, gap)


def refusal(cluster: Cluster, request: AddressRequest) -> Finding | Unknown | None:
    """Why the Service will stay pending; `None` if the pools can grant the request."""
    asked, subject = request.addresses, request.service.owner.id
    particular = bool(asked.text or request.pool.text)
    if not particular and (request.held or not request.is_certain):
        return None
    if request.balancer.strict_requests and request.by_annotation.text and request.by_field.text:
        cause = "it sets both `loadBalancerIP` and the `loadBalancerIPs` annotation"
        evidence = [(request.by_annotation, "also asks for an address")]
        return because(cause, request.by_field, "keep only the annotation", evidence)
    # A word to fill in may be a real name in lower case, but is never an address.
    if asked.unresolved or is_unresolved(asked.text.upper()) or request.pool.unresolved:
        return Unknown(undecided(subject, "the address"))
    if malformed := _malformed(request):
        return malformed
    if request.balancer.takes_any_address and asked.text:
        return None
    pools = pools_of(cluster, request.balancer.name)
    if not pools:
        gap = no_pools_gap(cluster, request.balancer) if particular else None
        return Unknown(gap) if gap else None
    refused = _against_pools(cluster, request)
    if refused is None:
        return _wrong_family(cluster, request)
    if gap := pools_gap(cluster, request.balancer.name):
        return Unknown(gap)
    if any(held.undecided or is_unresolved(pool.name) for pool, held in pools.items()):
        return Unknown(undecided(subject, "a pool's range"))
    # An invalid entry has a finding of its own, and may be the one that was meant.
    return None if any(held.invalid for held in pools.values()) else refused


def _malformed(request: AddressRequest) -> Finding | None:
    addresses, asked = request.asked, request.addresses
    count = len({address.version for address in addresses})
    if not request.balancer.strict_requests or count == len(request.address_texts):
        return None
    cause = f"`{asked.text}` is not one address, or one for each IP family"
    return because(cause, asked, "write the address without a prefix length or range")


def _wrong_family(cluster: Cluster, request: AddressRequest) -> Finding | None:
    needed = granted_families(cluster, request.manifest)
    offered = {address.version for address in request.asked}
    if not request.balancer.strict_requests or not offered or not needed or needed.fits(offered):
        return None
    cause = f"it is {needed}, but asks for `{request.addresses.text}`"
    remedy = "ask for one address in each of its families, or change `ipFamilyPolicy`"
    return because(cause, request.addresses, remedy, [(needed.at, str(needed))])


def _against_pools(cluster: Cluster, request: AddressRequest) -> Finding | None:
    name, pools = request.pool.text, list(pools_of(cluster, request.balancer.name))
    if request.asked and does(cluster, request.balancer.address_overrides_pool):
        name = ""
    named = [pool for pool in pools if not name or pool.name == name]
    if not named:
        similar = {pool.name for pool in pools if is_typo(name, pool.name)}
        remedy = f"did you mean `{min(similar)}`?" if similar else "name an existing pool"
        evidence = [(pool.at, str(pool)) for pool in pools[:_SHOWN]]
        right = min(similar) if len(similar) == 1 else ""
        return because(
            f"no pool is named `{name}`", request.pool, remedy, evidence, replacement=right
        )
    if request.asked:
        faults = (_for_address(cluster, request, address, named) for address in request.asked)
        return next(filter(None, faults), None) or _split(cluster, request)
    return None if possible_pools(cluster, request) else _none_fits(cluster, request)


def _for_address(
    cluster: Cluster, request: AddressRequest, address: Address, named: list[AddressPool]
) -> Finding | None:
    pools, at = pools_of(cluster, request.balancer.name), request.line_of(address)
    holders = [pool for pool in named if address in pools[pool]]
    if not holders:
        remedy = "ask for an address of a pool, or add this one to a pool"
        if len(named) == len(pools) and not request.pool.text:
            return because(
                f"{address} is in no {request.balancer} pool", at, remedy, _ranges(named)
            )
        evidence = [*_ranges(named), (request.pool, "names the pool")]
        return because(f"{address} is outside pool {request.pool.text}", at, remedy, evidence)
    buggy = address.version == 4 and int(address) % 256 in BUGGY_ENDS
    if buggy and all(pool.avoid_buggy_ips for pool in holders):
        cause = f"{holders[0]} avoids addresses that end in .0 or .255, such as {address}"
        return because(cause, at, "ask for another address", _ranges(holders))
    if all(any(address in found.reserved for found in pools[pool].ranges) for pool in holders):
        cause = f"{holders[0]} keeps back the first and last address of a CIDR, such as {address}"
        remedy = 'ask for another address, or set `allowFirstLastIPs: "Yes"`'
        return because(cause, at, remedy, _ranges(holders))
    if all(admits(cluster, pool, request.service) is False for pool in holders):
        return _kept_out(request, holders, f"{address} is in {holders[0]}, which is")
    if all(pool.disabled for pool in holders) and address not in request.held:
        cause = f"{address} is in {holders[0]}, which is disabled"
        remedy = "enable the pool, or ask for an address of another"
        doubt = Assumes("the Service does not hold the address already")
        return because(cause, at, remedy, _ranges(holders), unless=[doubt])
    return None


def _split(cluster: Cluster, request: AddressRequest) -> Finding | None:
    pools = pools_of(cluster, request.balancer.name)
    if not request.balancer.strict_requests or any(
        all(address in held for address in request.asked) for held in pools.values()
    ):
        return None
    cause = f"no one pool holds both of `{request.addresses.text}`"
    return because(cause, request.addresses, "put both families in one pool", _ranges(pools))


def _none_fits(cluster: Cluster, request: AddressRequest) -> Finding:
    offered, pools = offered_pools(cluster, request), pools_of(cluster, request.balancer.name)
    releases = request.balancer.empty_audience_admits_none
    if releases and not offered and (bare := [pool for pool in pools if pool.auto_assign]):
        cause = f"{releases.releases} offers {bare[0]} to no Service, as it names none"
        evidence = [(bare[0].at, "its `serviceAllocation` has no namespaces or selectors")]
        return because(cause, request.at, "list namespaces in `serviceAllocation`", evidence)
    if not offered:
        cause = "it asks for no address or pool, and no pool assigns addresses automatically"
        evidence = [(pool.at, "not assigned automatically") for pool in list(pools)[:_SHOWN]]
        return because(
            cause, request.at, f"ask for an address with `{request.annotation}`", evidence
        )
    open_pools = [pool for pool in offered if admits(cluster, pool, request.service) is not False]
    needed = families(cluster, request.manifest)
    if not open_pools or not needed:
        subject = f"{offered[0]} is" if len(offered) == 1 else "every pool it could use is"
        return _kept_out(request, offered, subject)
    lacks = "both families" if len(needed.versions) == 2 else "such addresses"
    cause = f"it is {needed}, and no pool it could use has {lacks}"
    at = needed.at if needed.at.document is request.at.document else request.at
    return because(cause, at, "add a range of the missing family to a pool", _ranges(open_pools))


def _kept_out(request: AddressRequest, pools: list[AddressPool], subject: str) -> Finding:
    evidence = [
        (field, f"whom {pool} is for")
        for pool in pools[:_SHOWN]
        if (whom := pool.audience)
        for field in (*whom.namespaces, *whom.namespace_selectors, *whom.service_selectors)[:2]
    ]
    remedy = "let the pool admit this Service, or use another pool"
    return because(f"{subject} kept for other namespaces or Services", request.at, remedy, evidence)


def _ranges(pools: Iterable[AddressPool]) -> list[tuple[Field, str]]:
    return [
        (next(iter(pool.entries), pool.at), f"{pool}: {', '.join(pool.entries.texts[:_SHOWN])}")
        for pool in list(pools)[:_SHOWN]
    ]
