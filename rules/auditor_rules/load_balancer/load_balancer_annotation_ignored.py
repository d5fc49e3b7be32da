"""A Service asks for an address, a pool or sharing under a name that its balancer does not read.

The Service gets some other address, without an event. The annotation is misspelt, is written as a
label, belongs to another balancer, or is too new: MetalLB reads `metallb.io/` only from 0.14.9.
Where both prefixes are given, `metallb.io/` wins even if it is empty. `ip-allocated-from-pool` is
MetalLB's output, and asks for nothing. Nor is an annotation read on the workload or its pods.
A Service that asks for an address but leaves out `type` gets none; that is a warning.

Write the name that the finding gives. `metallb.universe.tf/` works in every version of MetalLB.
"""

from collections.abc import Iterator, Sequence

from auditor.api import Assumes, Balancer, Cluster, Field, Finding, Level, Service, Unseen, rule
from auditor.model.addresses import parse_address
from auditor.model.cluster import per_cluster
from auditor.model.near_miss import is_typo
from auditor.network.load_balancer.balancers import (
    balancer_named,
    installation,
    instances,
    names_read,
    serving_balancers,
)
from auditor.network.load_balancer.pools import pools_of
from auditor.network.load_balancer.requests import AddressRequest, address_requests, possible_pools
from auditor.network.load_balancer.sharing import conflicts
from auditor.network.load_balancer.wording import because, no_address, with_outcome
from auditor.network.selectors import selected_workloads


@rule("load-balancer-annotation-ignored", level=Level.ERROR, covers=("metallb-address-unpinned",))
def check(cluster: Cluster) -> Iterator[Finding]:
    for request in address_requests(cluster):
        outcome = f"a request of {request.service} is ignored"
        for found in _ignored(cluster, request):
            yield with_outcome(outcome, found, "not read", no_address(request))
    for service, found in _forgotten_types(cluster):
        yield with_outcome(f"a request of {service} is ignored", found, "not read", ())


def _ignored(cluster: Cluster, request: AddressRequest) -> Iterator[Finding]:
    """Those that would change the Service's address if they were read."""
    balancer, known = request.balancer, request.balancer.annotations
    purposes = (
        (known.addresses, request.addresses),
        (known.pool, request.pool),
        (known.sharing_key, request.sharing_key),
    )
    for names, _ in purposes:
        yield from _shadowed(request, names_read(cluster, balancer, names))
    read = names_read(cluster, balancer, (*known.addresses, *known.pool, *known.sharing_key))
    for name, value in request.service.annotations.items():
        if not value.text or value.key.unresolved or name in read:
            continue
        for names, effective in purposes:
            if effective.text != value.text and (
                fault := _misnamed(cluster, balancer, value.key, names)
            ):
                yield fault
        if not request.addresses.text and (fault := _foreign(cluster, request, value)):
            yield fault
    yield from _unreadable(request)
    yield from _on_pods(cluster, request)
    if fault := _reported_pool(cluster, request):
        yield fault
    # A pool's `serviceSelectors` may use any label, even one with such a name.
    if not any(pool.audience for pool in pools_of(cluster, request.balancer.name)):
        labels = request.service.owner.metadata["labels"]
        for names, effective in purposes:
            if names is known.sharing_key and request in _in_conflict(cluster):
                continue  # The conflict names the label as its cause.
            for label in filter(None, (labels[name] for name in names if not effective)):
                cause = f"`{label.key.text}` is a label, and {balancer} reads annotations"
                yield because(cause, label.key, "move it to `metadata.annotations`")


def _forgotten_types(cluster: Cluster) -> Iterator[tuple[Service, Finding]]:
    """Services that ask for an address, but leave out `type`. A written type is a choice."""
    if not instances(cluster):
        return
    # Behind a route, the annotation is more likely left over.
    routed = {backend.name.text for route in cluster.routes for backend in route.backends}
    for service in cluster.services_of_type("ClusterIP"):
        spec = service.spec
        if spec["type"] or spec["clusterIP"] or spec["externalIPs"] or service.name in routed:
            continue
        known = (
            balancer_named(cluster, b.name) for b in serving_balancers(cluster, service.outline)
        )
        names = (name for balancer in known for name in balancer.annotations.addresses)
        asked = (service.resource.annotation(name) for name in names)
        if value := next((each for each in asked if each.text), None):
            cause = f"it has no `type`, and `{value.key.text}` counts only on a LoadBalancer"
            remedy = "set `type: LoadBalancer`, or remove the annotation"
            doubt = Assumes("it is meant to be reached from outside the cluster")
            yield service, because(cause, value.key, remedy, unless=[doubt])


def _unreadable(request: AddressRequest) -> Iterator[Finding]:
    if not request.balancer.skips_invalid_addresses:
        return
    for field in (request.by_annotation, request.by_field):
        texts = [] if field.unresolved else field.text.replace(",", " ").split()
        if wrong := next((text for text in texts if not parse_address(text)), None):
            cause = f"{request.balancer} passes over `{wrong}`, which is not an address"
            yield because(cause, field, "write the address without a prefix length or range")


def _on_pods(cluster: Cluster, request: AddressRequest) -> Iterator[Finding]:
    """A request on the workload or its pods, where the Service makes none of its own."""
    if request.manifest is None or request.addresses.text or request.pool.text:
        return
    known = request.balancer.annotations
    for workload in selected_workloads(cluster, request.manifest):
        for holder in (workload.resource.metadata, workload.template["metadata"]):
            asked = (holder["annotations"][name] for name in (*known.addresses, *known.pool))
            if value := next((each for each in asked if each.text), None):
                yield because(
                    f"`{value.key.text}: {value.text}` is on {workload}, not on the Service",
                    value.key,
                    "move it to the Service's annotations",
                    [(request.service.owner.at, "gets any free address")],
                    unless=[Assumes("it is meant for this Service")],
                )
                return


def _reported_pool(cluster: Cluster, request: AddressRequest) -> Finding | None:
    """The balancer's own output, written by hand to name a pool that the Service will not get."""
    reported = request.reported_pool
    if request.service.owner.observed or request.addresses.text or request.pool.text:
        return None
    named = [
        pool for pool in pools_of(cluster, request.balancer.name) if pool.name == reported.text
    ]
    possible = possible_pools(cluster, request) if named else []
    if not possible or any(pool in possible for pool in named):
        return None
    right = _with_prefix_of(reported.key, request.balancer.annotations.pool)
    return because(
        f"`{reported.key.text}` is only {request.balancer}'s output, so it will not get {named[0]}",
        reported.key,
        f"write `{right[0]}`" if right else "ask for an address of that pool",
        [(possible[0].at, "its address comes from here")],
    )


def _foreign(cluster: Cluster, request: AddressRequest, value: Field) -> Finding | None:
    """An address request that is left over from another balancer."""
    name = value.key.text
    other = next((b for b in cluster.facts(Balancer) if name in b.annotations.addresses), None)
    if not other or other is request.balancer or installation(cluster, other.name):
        return None
    if not (installed := installation(cluster, request.balancer.name)):
        return None
    return because(
        f"`{name}` is for {other.name}, but {request.balancer} serves it",
        value.key,
        f"write `{request.annotation}`",
        [(installed.at, f"{request.balancer} is installed here")],
        unless=[Unseen(f"installs {other}", expected=True)],
    )


def _shadowed(request: AddressRequest, names: Sequence[str]) -> Iterator[Finding]:
    """An annotation that another for the same purpose overrides."""
    written = [value for name in names if (value := request.service.annotations[name])]
    for loser in written[1:]:
        winner = written[0]
        if loser.text not in ("", winner.text) and not (loser.unresolved or winner.unresolved):
            other = f"is `{winner.text}`" if winner.text else "is empty"
            cause = f"`{winner.key.text}` {other}, and wins over `{loser.key.text}: {loser.text}`"
            evidence = [(winner.key, "is read instead")]
            yield because(cause, loser.key, "keep only one of the two", evidence)


def _misnamed(
    cluster: Cluster, balancer: Balancer, key: Field, names: Sequence[str]
) -> Finding | None:
    read = names_read(cluster, balancer, names)
    version = cluster.setting(balancer.version) if balancer.version else None
    if key.text in names and version:
        running, since = f"{balancer} {version.value}", balancer.annotations.since[key.text].first
        return because(
            f"{running} does not know `{key.text}`, which came in {since}",
            key,
            f"write `{read[0]}`" if read else "set `spec.loadBalancerIP`",
            [(version.at, running)],
            replacement=read[0] if read else "",
        )
    meant = [name for name in names if _is_typo_for(key.text, name, balancer)]
    if not meant or not read:
        return None
    right = (_with_prefix_of(key, read) or [name for name in meant if name in read] or read)[0]
    cause = f"{balancer} does not know `{key.text}`"
    return because(cause, key, f"write `{right}`", replacement=right)


def _with_prefix_of(key: Field, names: Sequence[str]) -> list[str]:
    return [name for name in names if name.partition("/")[0] == key.text.partition("/")[0]]


def _is_typo_for(written: str, name: str, balancer: Balancer) -> bool:
    (prefix, _, word), (own_prefix, _, own_word) = written.rpartition("/"), name.rpartition("/")
    is_near = prefix == own_prefix or is_typo(prefix, own_prefix)
    if balancer.keyword:
        is_near = is_near or prefix.startswith(balancer.keyword)
    plain, own_plain = (text.lower().replace("-", "").replace("_", "") for text in (word, own_word))
    if is_near and (plain == own_plain or is_typo(plain, own_plain)):
        return True
    # A kind such as IPAddressPool tempts people to name the annotation after it.
    return f"{prefix}/" in balancer.annotations.prefixes and plain.rstrip("s") == f"ip{own_plain}"


@per_cluster
def _in_conflict(cluster: Cluster) -> set[AddressRequest]:
    return {each for own, (holder, _) in conflicts(cluster).items() for each in (own, holder)}
