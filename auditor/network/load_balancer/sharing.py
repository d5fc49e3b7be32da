"""Whether Services that ask for one address may share it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from msgspec.structs import replace

from auditor.documents.fields import Field
from auditor.findings.finding import Finding, Label
from auditor.model.addresses import Address, parse_address
from auditor.model.cluster import Cluster, per_cluster
from auditor.model.doubts import Apart, Assumes
from auditor.model.relation import are_alternatives
from auditor.model.resources import may_share_namespace
from auditor.model.services import ServiceOutline
from auditor.network.load_balancer.balancers import names_read
from auditor.network.load_balancer.requests import AddressRequest, address_requests
from auditor.network.load_balancer.wording import because

# Keeps the time linear where thousands of Services share one address.
_MAX_COMPARED = 64


@per_cluster
def conflicts(cluster: Cluster) -> dict[AddressRequest, tuple[AddressRequest, Finding]]:
    """Each Service that cannot have its address beside an earlier one, with that one."""
    sharers: dict[tuple[str, Address], list[AddressRequest]] = {}
    found: dict[AddressRequest, tuple[AddressRequest, Finding]] = {}
    # Whoever has the address already keeps it.
    for request in sorted(address_requests(cluster), key=lambda request: not request.held):
        for address in (request.asked or request.held) if request.is_certain else ():
            if address.is_unspecified:
                continue  # a way to ask for DHCP
            earlier = sharers.setdefault((request.balancer.name, address), [])
            holders = () if address in request.held else islice(earlier, _MAX_COMPARED)
            for holder in (other for other in holders if _coexist(request, other)):
                if fault := next(_obstacles(cluster, request, holder), None):
                    found.setdefault(request, (holder, _worded(fault, request, holder, address)))
                    break
            else:
                earlier.append(request)
    return found


def fewest_addresses(sharers: Sequence[AddressRequest]) -> int:
    """How many addresses the Services with one sharing key need at the least."""
    shown = [(request, request.manifest) for request in sharers if request.manifest]
    ports = Counter(
        (p.number, p.protocol) for _, service in shown for p in service.ports if p.number
    )
    backends = {
        frozenset(_local_selector(request).items())
        for request, _ in shown
        if not _annotation(request, request.balancer.annotations.sharing_different_pods)
    }
    return max(1, len(backends), *ports.values())


def _coexist(one: AddressRequest, other: AddressRequest) -> bool:
    return not are_alternatives(one.service.owner, other.service.owner)


def _worded(
    found: Finding, own: AddressRequest, holder: AddressRequest, address: Address
) -> Finding:
    related = [
        *found.related,
        *(Label(r.at, f"{r.service} wants {address}") for r in (holder, own)),
    ]
    unshown = [each.service for each in (own, holder) if not each.manifest]
    return replace(
        found,
        message=f"both want {address}, but {found.message}",
        related=[label for label in related if label.field and label.field is not found.at.field],
        unless=[_premise(service) for service in unshown],
    )


def _premise(service: ServiceOutline) -> Assumes:
    if service.owner.kind == "Gateway":
        return Assumes("each Gateway gets a Service of its own")
    return Assumes("the chart uses these values as they are")


def _ports(service: ServiceOutline) -> dict[str, Field]:
    return {
        f"{entry['port'].text}/{entry['protocol'].text.upper() or 'TCP'}": entry["port"]
        for entry in service.spec["ports"]
        if entry["port"].integer
    }


def _common_ports(own: ServiceOutline, holder: ServiceOutline) -> Iterator[Finding]:
    taken = _ports(holder)
    for port, at in _ports(own).items():
        if port in taken:
            remedy = "use another port, or another address"
            yield because(f"both use port {port}", at, remedy, [(taken[port], "the same port")])


def external_conflicts(cluster: Cluster) -> Iterator[Finding]:
    """Gateways whose addresses become `externalIPs`, which no balancer hands out or refuses."""
    holders: dict[Address | None, list[ServiceOutline]] = {}
    for own in (each for each in cluster.facts(ServiceOutline) if each.owner.kind == "Gateway"):
        for at in own.spec["externalIPs"]:
            earlier = holders.setdefault(address := parse_address(at.text), [])
            for holder in earlier[:_MAX_COMPARED] if address else ():
                clash = next(_common_ports(own, holder), None)
                if clash and holder is not own and not are_alternatives(own.owner, holder.owner):
                    yield Finding(
                        f"{own.owner} or {holder.owner} will get no traffic on {address}: "
                        + clash.message,
                        Label(at, "already in use"),
                        [Label(holder.spec["externalIPs"], "also asks for it"), *clash.related],
                        "give each its own address, or merge the Gateways",
                        unless=[_premise(own), Apart(own.owner, holder.owner)],
                    )
                    break
            earlier.append(own)


def _annotation(request: AddressRequest, names: Sequence[str]) -> Field | None:
    return next(filter(None, (request.service.annotations[name] for name in names)), None)


def _permits_different_pods(request: AddressRequest) -> bool:
    written = _annotation(request, request.balancer.annotations.sharing_different_pods)
    return written is not None and written.text == "true"


def _obstacles(cluster: Cluster, own: AddressRequest, holder: AddressRequest) -> Iterator[Finding]:
    if not own.balancer.shares_without_key:
        yield from _keys(cluster, own, holder)
    yield from _common_ports(own.service, holder.service)
    if own.manifest and holder.manifest:
        if not own.balancer.shares_without_key:
            yield from _policies(own, holder)
        if own.balancer.annotations.sharing_namespaces:
            yield from _namespaces(own, holder)


def _keys(cluster: Cluster, own: AddressRequest, holder: AddressRequest) -> Iterator[Finding]:
    key, other = own.sharing_key, holder.sharing_key
    if key.unresolved or other.unresolved or (key.text and key.text == other.text):
        return
    names = names_read(cluster, own.balancer, own.balancer.annotations.sharing_key)
    if not names:
        yield because(f"{own.balancer} shares no address", own.at, "give each its own address")
        return
    remedy = f"give each its own address, or both the same `{names[0]}` annotation"
    labels = [label.key for each in (own, holder) if (label := _key_as_label(each))]
    if labels:
        cause = f"`{labels[0].text}` is a label, and {own.balancer} reads annotations"
        evidence = [(label, "also a label") for label in labels[1:]]
        yield because(cause, labels[0], "move it to `metadata.annotations`", evidence)
    elif key.text and other.text:
        cause = f"their sharing keys differ: `{key.text}` and `{other.text}`"
        yield because(cause, key, remedy, [(other, "the other key")])
    elif key.text or other.text:
        lacking, having = (holder, key) if key.text else (own, other)
        cause = f"{lacking.service} has no sharing key"
        yield because(cause, lacking.at, remedy, [(having, "only this one may share")])
    else:
        yield because("neither has a sharing key", own.at, remedy)


def _key_as_label(request: AddressRequest) -> Field | None:
    labels = request.service.owner.metadata["labels"]
    written = (labels[name] for name in request.balancer.annotations.sharing_key)
    return None if request.sharing_key else next(filter(None, written), None)


def _policies(own: AddressRequest, holder: AddressRequest) -> Iterator[Finding]:
    policy, other = (r.service.spec["externalTrafficPolicy"] for r in (own, holder))
    mine, theirs = _local_selector(own), _local_selector(holder)
    values = [value for r in (own, holder) for _, value in r.service.spec["selector"].items()]
    for each in (own, holder) if own.balancer.local_sharing_needs_selector else ():
        if each.is_local and not each.service.spec["selector"].value:
            cause = f"{each.service} has externalTrafficPolicy Local and no selector"
            at = each.service.spec["externalTrafficPolicy"]
            yield because(cause, at, "use the Cluster policy on both, or two addresses")
    if mine == theirs or any(field.unresolved for field in (policy, other, *values)):
        return
    if not (mine and theirs):
        local, plain = (policy, other) if mine else (other, policy)
        cause = "only one of them has externalTrafficPolicy Local"
        yield because(cause, local, "give both the same policy", [(plain, "the other policy")])
    elif not all(map(_permits_different_pods, (own, holder))):
        evidence: list[tuple[Field, str]] = [(other, "also Local")]
        evidence += [
            (r.service.spec["selector"].key, f"pods of {r.service}") for r in (own, holder)
        ]
        cause = "they select different pods under externalTrafficPolicy Local"
        yield because(cause, policy, "use the Cluster policy on both, or two addresses", evidence)


def _local_selector(request: AddressRequest) -> dict[str, str]:
    selector = request.service.spec["selector"]
    return {key: value.text for key, value in selector.items()} if request.is_local else {}


def _namespaces(own: AddressRequest, holder: AddressRequest) -> Iterator[Finding]:
    if may_share_namespace(own.service.owner.namespace, holder.service.owner.namespace):
        return
    names = own.balancer.annotations.sharing_namespaces
    for one, other in ((own, holder), (holder, own)):
        written = _annotation(one, names)
        allowed = {name.strip() for name in written.text.split(",")} if written else set()
        namespace = other.service.owner.namespace
        if allowed.isdisjoint({"*", namespace}) and not (written and written.unresolved):
            cause = f"{one.service} does not share with namespace {namespace}"
            remedy = f"let each name the other's namespace in `{names[0]}`"
            yield because(cause, written or one.sharing_key, remedy)
