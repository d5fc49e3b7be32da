"""A new LoadBalancer Service takes any free MetalLB address, from pools that others rely on.

MetalLB gives it the lowest free address, and reserves nothing for Services that are absent at that
moment. If one of those is recreated in the same rollout, the newcomer can take its address. DNS
records and firewall rules then lead to the wrong pods, and a Service that asks for that address
stays pending.

Give the new Service an address, or a pool, of its own. A pool with `autoAssign: false` keeps pinned
addresses out of reach.
"""

from collections.abc import Iterator, Sequence

from auditor.api import Assumes, Cluster, Finding, Label, Level, change_rule
from auditor.findings.wording import listing
from auditor.network.change.objects import object_changes, renamed_services
from auditor.network.load_balancer.pools import AddressRange, pool_ranges, pools_of
from auditor.network.load_balancer.requests import AddressRequest, is_pinned, requests_to
from auditor.network.service_index import services_by_resource
from auditor_plugins.products.metallb.balancer import METALLB

_SHOWN = 3


@change_rule(
    "unpinned-load-balancer-added",
    level=Level.WARNING,
    family="change",
    covers=("metallb-address-unpinned",),
)
def check(old: Cluster, new: Cluster) -> Iterator[Finding]:
    for request, competing in _newcomers(old, new):
        service, others = request.service, competing[:_SHOWN]
        names = [str(other.service) for other in others]
        if more := len(competing) - len(others):
            names.append(f"{more} more")
        yield Finding(
            f"{service} is a new LoadBalancer that asks for no address, so it can take that of "
            f"{listing(names)}",
            at=Label(service.spec["type"], "gets the lowest free address"),
            related=[
                Label(other.addresses or other.service.spec["type"], "draws on the same pool")
                for other in others
            ],
            help=f"annotate it `{request.annotation}: ADDRESS`",
            unless=[Assumes("another Service is recreated, or not yet applied, when this one is")],
        )


def _newcomers(old: Cluster, new: Cluster) -> Iterator[tuple[AddressRequest, list[AddressRequest]]]:
    """Each with the Services that draw on the same addresses."""
    changes, earlier = object_changes(old, new), services_by_resource(old)
    fresh = set(changes.added) - {after.resource for _, after in renamed_services(old, new)}
    fresh |= {
        after
        for after, before in changes.kept.items()
        if before in earlier and earlier[before].type in ("ClusterIP", "NodePort")
    }
    requests = requests_to(new, METALLB)
    settled = [each for each in requests if each.service.owner not in fresh]
    others: dict[str, list[AddressRequest]] = {}
    for request in requests:
        service, pool = request.service, request.pool.text
        is_new = service.owner in fresh and request.is_certain
        if is_new and not request.pool.unresolved and not is_pinned(new, request):
            if pool not in others:
                ranges = _usable(new, request)
                others[pool] = [each for each in settled if _competes(new, each, pool, ranges)]
            if others[pool]:
                yield request, others[pool]


def _usable(cluster: Cluster, request: AddressRequest) -> list[AddressRange]:
    ranges = pool_ranges(cluster, METALLB)
    return [found for found in ranges if request.may_draw_on(found.pool)]


def _competes(
    cluster: Cluster, other: AddressRequest, pool: str, ranges: Sequence[AddressRange]
) -> bool:
    if other.addresses.text:
        return any(address in found for address in other.asked for found in ranges)
    if not pools_of(cluster, METALLB):
        return other.pool.text == pool
    return any(other.may_draw_on(found.pool) for found in ranges)
