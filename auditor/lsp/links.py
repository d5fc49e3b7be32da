"""What refers to what in a cluster: selectors, ports and the names of Services."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from auditor.documents.fields import Field
from auditor.findings.wording import some
from auditor.model.cluster import Cluster, per_cluster
from auditor.model.gaps import Found, Unknown
from auditor.model.label_index import pod_index, service_label_index
from auditor.model.labels import LabelSelector, carries, own_selector
from auditor.model.policies import Direction, Policy
from auditor.model.policy_peers import Peer
from auditor.model.resources import Resource, may_share_namespace
from auditor.model.services import RouteApi, Service, ServicePort
from auditor.model.workloads import ContainerPort, Workload
from auditor.network.backends import BackendPath, NoServicePort, backend_paths
from auditor.network.dns.names import distinct_lookups
from auditor.network.network_policy.matching import namespace_matches
from auditor.network.ports import OnSomePods, PortPath, Reaches, Undeclared, port_paths
from auditor.network.routing.monitors import monitor_targets
from auditor.network.selectors import Selection, selected_workloads, selections

_MAX_NAMED = 5
Holder = Workload | Service


class Option(Struct, frozen=True):
    """A field whose text a reference could have, in the object `owner`."""

    field: Field
    owner: Resource
    detail: str = ""


class Link(Struct, frozen=True):
    """The field `at` of an object refers to `targets`, which are `also_called` otherwise.

    The `sentence` says so, and fits the fields `beside` it too. One without targets may have
    `nearest` places to look at.
    """

    owner: Resource
    at: Field
    sentence: str
    targets: Sequence[Field] = ()
    options: Callable[[], Iterable[Option]] = tuple
    also_called: Sequence[Field] = ()
    beside: Sequence[Field] = ()
    nearest: Sequence[Field] = ()
    is_label: bool = False


@per_cluster
def links(cluster: Cluster) -> list[Link]:
    kinds = _of_services, _of_routes, _of_workloads, _of_policies, _of_monitors
    return [link for kind in kinds for link in kind(cluster) if link.at]


def _of_services(cluster: Cluster) -> Iterator[Link]:
    for service, selection in selections(cluster).items():
        whole = service.spec["selector"]
        sentence, closest = _selection(selection)
        selected = selected_workloads(cluster, service)
        labels = [workload.labels_at for workload in selected]
        yield Link(service.resource, whole, sentence, labels, nearest=closest)
        among = partial(pod_index(cluster).matching, {}, service.namespace)
        yield from _of_labels(
            service.resource, service.selector, selected, among, sentence, closest
        )
    yield from map(_of_target_port, port_paths(cluster))


def _selection(selection: Selection) -> tuple[str, list[Field]]:
    if isinstance(selection, Found):
        return _selects(selection.value), []
    if isinstance(selection, Unknown):
        return f"which pods it selects is not known: {selection.reason}", []
    if closest := selection.miss.similar:
        mismatch = selection.miss.mismatch
        place = mismatch.holder_side if mismatch else closest.metadata["namespace"]
        return f"selects no pod; the closest is {closest}", [place]
    return "selects no pod", []


def _of_target_port(path: PortPath) -> Link:
    port, target, pods = path.port, path.target, _names(path.workloads)
    ports = [(w, p) for w in path.workloads for p in w.ports if p.protocol == port.protocol]
    link = _of_port(path.service.resource, port.target, ports, by_name=None)
    if isinstance(target, Reaches):
        sentence = f"{port} leads to port {target.declared} of {pods}"
    elif isinstance(target, OnSomePods):
        sentence = f"{port} leads to port {target.declared}, which {_names(target.lacking)} lacks"
    elif isinstance(target, Unknown):
        sentence = f"where {port} leads is not known: {target.reason}"
    else:
        sentence = f"{port} leads to no port of {pods}"
        if isinstance(target, Undeclared) or not path.named:
            sentence = (
                f"{port} leads to port {port.target.text} of {pods}, where it is not declared"
            )
    beside = [port.root["name"], port.root["port"]]
    options = tuple if port.target_omitted else link.options
    nearest = [workload.pod_spec["containers"] for workload in path.workloads]
    return replace(link, sentence=sentence, beside=beside, options=options, nearest=nearest)


def _of_routes(cluster: Cluster) -> Iterator[Link]:
    for path in backend_paths(cluster):
        yield from _of_backend(cluster, path)


def _of_backend(cluster: Cluster, path: BackendPath) -> Iterator[Link]:
    owner, backend, verdict = path.route.resource, path.backend, path.verdict
    options = partial(_service_names, cluster, backend.namespace)
    if not isinstance(verdict, Found | NoServicePort):
        sentence = "leads to no Service"
        if isinstance(verdict, Unknown):
            sentence = f"where it leads is not known: {verdict.reason}"
        yield Link(owner, backend.name, sentence, options=options, beside=[backend.port])
        return
    service = verdict.value if isinstance(verdict, Found) else verdict.service
    ports = [(service, port) for port in service.ports if port.protocol == backend.protocol]
    takes_numbers = path.route.api in (RouteApi.GATEWAY, RouteApi.API_SERVER)
    key = backend.port.key.text
    by_name = False if takes_numbers or key == "number" else key == "name" or None
    link = _of_port(owner, backend.port, ports, by_name=by_name)
    if isinstance(verdict, Found):
        sentence = f"leads to {', '.join(map(str, path.ports)) or 'that port'} of {service}"
        targets = [each.root["port"] for each in path.ports]
        names = [each.root["name"] for each in path.ports]
        yield Link(owner, backend.name, f"leads to {service}", [service.resource.at], options)
        yield replace(link, sentence=sentence, targets=targets, also_called=names)
    else:
        sentence = f"{service} has no such port"
        yield Link(owner, backend.name, sentence, [service.resource.at], options)
        yield replace(
            link, sentence=sentence, targets=(), also_called=(), nearest=[service.resource.at]
        )


def _of_workloads(cluster: Cluster) -> Iterator[Link]:
    for workload in cluster.workloads:
        owner, selector = workload.resource, own_selector(workload)
        selected = (
            [workload] if all(carries(workload, k, v.text) for k, v in selector.items()) else []
        )
        yield from _of_labels(owner, selector, selected, partial(list, [workload]))
        for container in workload.containers:
            ports = [(workload, p) for p in workload.ports if p.container == container]
            for _, at in container.probe_ports:
                yield _of_port(owner, at, ports, by_name=False if at.path[-2] == "grpc" else None)
        options = partial(_service_names, cluster, workload.namespace)
        for at in filter(None, (owner.spec["serviceName"], workload.pod_spec["subdomain"])):
            named = cluster.named_in("Service", at.text, workload.namespace)
            sentence = f"names {_names(named)}" if named else ""
            yield Link(owner, at, sentence, [each.at for each in named], options)
    for lookup in distinct_lookups(cluster):
        if services := lookup.services:
            mention, targets = lookup.mention, [service.resource.at for service in services]
            yield Link(mention.by, mention.address_at, f"calls {_names(services)}", targets)


def _of_policies(cluster: Cluster) -> Iterator[Link]:
    for policy in cluster.facts(Policy):
        selected: dict[int, list[Workload]] = {}
        for peer in (policy.subject, *policy.peers):
            among, selector = partial(_in_reach, cluster, policy, peer), LabelSelector(peer.pods)
            carriers = among(selector.pairs) if peer.pods or peer.namespaces else []
            own = selected[id(peer)] = [w for w in carriers if selector.matches_pods(w)]
            yield from _of_labels(policy.resource, selector.entries, own, partial(among, {}))
        for direction, rules in policy.rules.items():
            for rule in rules:
                ends = [policy.subject] if direction is Direction.INGRESS else rule.peers
                pods = dict.fromkeys(w for peer in ends for w in selected[id(peer)])
                for port in rule.ports:
                    ports = [(w, p) for w in pods for p in w.ports if port.carries(p.protocol)]
                    yield _of_port(policy.resource, port.port, ports, by_name=None)


def _in_reach(
    cluster: Cluster, policy: Policy, peer: Peer, pairs: dict[str, str]
) -> list[Workload]:
    if not peer.namespaces:
        return pod_index(cluster).matching(pairs, policy.namespace)
    carriers = pod_index(cluster).matching(pairs, None)
    return [w for w in carriers if namespace_matches(cluster, peer.namespaces, w.namespace)]


def _of_monitors(cluster: Cluster) -> Iterator[Link]:
    for monitor, verdict in monitor_targets(cluster).items():
        index = pod_index(cluster) if monitor.selects == "Pod" else service_label_index(cluster)
        among = partial(_in_namespaces, index.matching, monitor.namespaces)
        selected = verdict.value if isinstance(verdict, Found) else []
        entries = LabelSelector(monitor.selector).entries
        yield from _of_labels(monitor.resource, entries, selected, among)
        for scraped in monitor.ports:
            holders: Sequence[Holder] = selected
            if scraped.on_pod and monitor.selects != "Pod":
                services = (each for each in selected if isinstance(each, Service))
                holders = [w for service in services for w in selected_workloads(cluster, service)]
            ports = [(holder, port) for holder in holders for port in holder.ports]
            by_name = {"port": True, "portNumber": False}.get(scraped.at.key.text)
            yield _of_port(monitor.resource, scraped.at, ports, by_name=by_name)


def _in_namespaces(
    matching: Callable[[dict[str, str], str | None], Sequence[Holder]],
    namespaces: Iterable[str | None],
) -> list[Holder]:
    return [holder for namespace in namespaces for holder in matching({}, namespace)]


def _of_labels(
    owner: Resource,
    entries: dict[str, Field],
    selected: Sequence[Holder],
    among: Callable[[], Sequence[Holder]],
    sentence: str = "",
    closest: Sequence[Field] = (),
) -> Iterator[Link]:
    """One for each entry of a selector, which looks `among` some pods or Services."""

    def options(key: str) -> Iterator[Option]:
        others = {other: value.text for other, value in entries.items() if other != key}
        fitting = [h for h in among() if all(carries(h, *pair) for pair in others.items())]
        for holder in fitting or among():
            labels = (label for name, label in holder.labels_at.items() if name not in others)
            yield from (Option(label, holder.resource) for label in labels)

    sentence = sentence or (_selects(selected) if selected else "")
    for key, value in entries.items():
        labels = [holder.labels_at[key] or holder.labels_at for holder in selected]
        own = partial(options, key)
        yield Link(owner, value, sentence, labels, own, nearest=closest, is_label=True)


def _of_port(
    owner: Resource,
    at: Field,
    ports: Sequence[tuple[Holder, ContainerPort | ServicePort]],
    *,
    by_name: bool | None,
) -> Link:
    """`by_name` is `None` where a name or a number will do."""

    def spellings(port: ContainerPort | ServicePort) -> list[Field]:
        return [port.root["name"], port.root["containerPort"] or port.root["port"]]

    def options() -> Iterator[Option]:
        for holder, port in ports:
            name, number = spellings(port)
            field = name if by_name or (name and by_name is None) else number
            yield Option(field, holder.resource, str(port))

    meant = [(h, p, f) for h, p in ports for f in spellings(p) if f.value == at.value]
    sentence = f"port {meant[0][1]} of {_names([each[0] for each in meant])}" if meant else ""
    others = [field for _, port, _ in meant for field in spellings(port)]
    return Link(owner, at, sentence, [each[2] for each in meant], options, others)


def _service_names(cluster: Cluster, namespace: str | None) -> Iterator[Option]:
    for service in cluster.services:
        if may_share_namespace(service.namespace, namespace):
            ports = ", ".join(map(str, service.ports))
            yield Option(service.resource.metadata["name"], service.resource, ports)


def _selects(holders: Sequence[Holder]) -> str:
    return f"selects {'the pods of ' * isinstance(holders[0], Workload)}{_names(holders)}"


def _names(objects: Sequence[object]) -> str:
    return some(list(dict.fromkeys(map(str, objects))), _MAX_NAMED)
