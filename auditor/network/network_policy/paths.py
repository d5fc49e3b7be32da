"""The connections that the input shows to be wanted."""

from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct

from auditor.documents.fields import Field
from auditor.model.accounts import BoundAccount, bound_accounts
from auditor.model.candidates import Candidates
from auditor.model.cluster import Cluster, grouped, per_cluster
from auditor.model.gaps import Found
from auditor.model.label_index import pod_index
from auditor.model.labels import LabelSelector
from auditor.model.monitors import Monitor, Scraper
from auditor.model.policies import Direction, KnownProxy, PluginProxy, Policy, PolicyRule
from auditor.model.policy_peers import Peer
from auditor.model.resources import Resource
from auditor.model.services import Route, RouteApi, Service
from auditor.model.workloads import Workload
from auditor.network.backends import backend_paths
from auditor.network.dns.names import dialled_ports, lookups
from auditor.network.namespace_labels import NAME_LABEL
from auditor.network.network_policy.evaluation import Target, behind
from auditor.network.network_policy.matching import (
    Party,
    PodPort,
    Someone,
    StockPods,
    covers_port,
    pod_port,
    selectors_cover,
)
from auditor.network.network_policy.selection import policy_index, selected_pods
from auditor.network.routing.attachment import attached
from auditor.network.routing.classes import Served, route_classes
from auditor.network.routing.controllers import controller_of, gateway_classes
from auditor.network.routing.monitors import monitor_targets
from auditor.network.selectors import selected_workloads, selecting_services

# Words in the names of ports on which replicas talk to each other.
_PEER_PORTS = frozenset(
    {"cluster", "election", "follower", "gossip", "memberlist", "peer", "raft", "serf", "transport"}
)

_USUAL_PORTS = (6443, 443, 8443, 7443, 16443)


class Path(Struct, frozen=True):
    """The line `at` of `owner` shows that the source needs one of the targets."""

    source: Party
    targets: Sequence[Target]
    owner: Resource
    at: Field


def client_paths(cluster: Cluster) -> Iterator[Path]:
    for client, found in lookups(cluster).items():
        for lookup in found:
            mention = lookup.mention
            if mention.tentative or len(lookup.services) != 1 or client.replicas == 0:
                continue
            service = lookup.services[0]
            # A pod can always reach itself, and its own name is often only what it advertises.
            is_own = client in selected_workloads(cluster, service)
            if not is_own or (client.replicas != 1 and (service.headless or lookup.name.pod)):
                targets = behind(cluster, dialled_ports(cluster, lookup, service), distinct=True)
                yield Path(client, list(targets), client.resource, mention.address_at)
    yield from _peer_paths(cluster)


def _peer_paths(cluster: Cluster) -> Iterator[Path]:
    for service in (each for each in cluster.services if each.headless):
        ports = [p for p in service.ports if _PEER_PORTS.intersection(p.name.split("-"))]
        for target in behind(cluster, ports):
            pods, port = target.party, target.service_port
            if isinstance(pods, Workload) and port and (pods.replicas or 0) > 1:
                yield Path(pods, [target], pods.resource, port.root["name"])


def route_paths(cluster: Cluster) -> Iterator[Path]:
    for found in backend_paths(cluster):
        if isinstance(found.verdict, Found) and not found.backend.idle:
            route = found.route
            targets = behind(cluster, found.ports, distinct=True)
            yield Path(_caller(cluster, route), list(targets), route.resource, found.backend.name)
    for monitor, verdict in monitor_targets(cluster).items():
        if isinstance(verdict, Found):
            for port in monitor.ports:
                scraped = verdict.value.gathered(_scraped, cluster, port.at.text, port.on_pod)
                yield Path(_scraper(cluster, monitor), scraped, monitor.resource, port.at)


def _caller(cluster: Cluster, route: Route) -> Party:
    if _is_served_by_plugin(cluster, route):
        return Someone.PLUGIN_PROXY
    if controller := controller_of(cluster, route):
        return controller
    # An Ingress's controller runs in a namespace of its own, unless something there may be it.
    is_away = route.api in (RouteApi.INGRESS, RouteApi.API_SERVER)
    if is_away and route.resource.namespace not in _proxy_namespaces(cluster):
        return Someone.ELSEWHERE
    return Someone.ANYONE


def _is_served_by_plugin(cluster: Cluster, route: Route) -> bool:
    classes: list[tuple[object, Field | None]]
    if route.parents:
        gateways = [each.gateway for each in attached(cluster, route)]
        classes = [(gateway_classes(cluster).get(each), each.class_name) for each in gateways]
    else:
        classes = [(route_classes(cluster).get(route), route.class_name)]
    return any(
        verdict.route_class.controller.text == proxy.controller
        if isinstance(verdict, Served) and verdict.route_class
        else name is not None and name.text == proxy.class_name
        for verdict, name in classes
        for proxy in cluster.facts(PluginProxy)
    )


@per_cluster
def _proxy_namespaces(cluster: Cluster) -> set[str | None]:
    running = (each for proxy in cluster.facts(KnownProxy) for each in cluster.running(proxy.word))
    return {"kube-system"} | {workload.namespace for workload, _ in running}


def _scraper(cluster: Cluster, monitor: Monitor) -> Party:
    """An operator makes Prometheus's pods, so only their namespace can be known."""
    namespaces = {scraper.resource.namespace for scraper in cluster.facts(Scraper)}
    if len(namespaces) == 1 and (namespace := namespaces.pop()) and monitor.resource.namespace:
        return StockPods("Prometheus", namespace, {})
    return Someone.ANYONE


def _scraped(
    item: Service | Workload, cluster: Cluster, wanted: str, on_pod: bool
) -> Iterator[Target]:
    if isinstance(item, Service) and not on_pod:
        ports = (each for each in item.ports if each.name == wanted)
        yield from behind(cluster, ports, distinct=True)
        return
    for pods in selected_workloads(cluster, item) if isinstance(item, Service) else [item]:
        for each in pods.ports:
            if each.number and wanted in (each.name, str(each.number)):
                yield Target(pods, pod_port(pods, each.number, each.protocol))


def service_paths(cluster: Cluster) -> Iterator[Path]:
    for service in cluster.services:
        for port in service.ports:
            targets = list(behind(cluster, [port], distinct=True))
            yield Path(Someone.ANYONE, targets, service.resource, port.root["port"])
            if service.type in ("LoadBalancer", "NodePort"):
                yield Path(Someone.OUTSIDE, targets, service.resource, service.spec["type"])


def api_server_paths(cluster: Cluster) -> Iterator[Path]:
    """Only for an account that one workload has to itself: of several, any may be the user."""
    if Direction.EGRESS not in policy_index(cluster).directions:
        return
    users = grouped(cluster.workloads, lambda w: (w.namespace, w.service_account))
    targets = [
        Target(Someone.API_SERVER, PodPort(port, "TCP")) for port in _api_server_ports(cluster)
    ]
    for account, subject in _entitled(cluster).items():
        found = users.get(account, [])
        if len(found) == 1 and _has_token(cluster, found[0]) and found[0].replicas != 0:
            yield Path(found[0], targets, found[0].resource, subject)


def _api_server_ports(cluster: Cluster) -> list[int]:
    """Policies see the server's own port, not the 443 of Service `kubernetes`."""
    files = cluster.of_kind("InitConfiguration", "kubeadm.k8s.io")
    stated = [file.root["localAPIEndpoint"]["bindPort"].integer or 6443 for file in files]
    return stated or list(_USUAL_PORTS)


def _entitled(cluster: Cluster) -> dict[tuple[str | None, str], Field]:
    """The service accounts that a role lets list or watch, each with the line that binds it."""
    return {
        (account.namespace, account.name.text): account.name
        for account in bound_accounts(cluster)
        if _may_watch(cluster, account)
    }


def _may_watch(cluster: Cluster, account: BoundAccount) -> bool:
    role = cluster.referenced(account.binding, *account.role)
    verbs = {verb for rule in (role.root["rules"] if role else ()) for verb in rule["verbs"].texts}
    return not verbs.isdisjoint(("list", "watch", "*"))


def _has_token(cluster: Cluster, workload: Workload) -> bool:
    name = workload.service_account
    mounts = workload.pod_spec["automountServiceAccountToken"]
    if not mounts and (account := cluster.referenced(workload.resource, "ServiceAccount", name)):
        mounts = account.root["automountServiceAccountToken"]
    return mounts.value is not False


def intended_paths(cluster: Cluster) -> Iterator[Path]:
    for policy, pods in selected_pods(cluster).items():
        # Of pods that a condition may leave out, none stands for the policy.
        for way in policy.rules if pods and not policy.subject.condition else ():
            for rule in (each for each in policy.admitting(way) if not each.condition):
                for peer in (each for each in rule.peers if not each.condition):
                    if way is Direction.EGRESS:
                        yield from _by_service_port(cluster, policy, rule, peer, pods[0])
                    if other := _meant(cluster, policy, peer, pods):
                        ends = (pods[0], other) if way is Direction.EGRESS else (other, pods[0])
                        served = _served(cluster, ends[1]).once(_first_on_each_port)
                        targets = [each for each in served if covers_port(rule, each.port)]
                        yield Path(ends[0], targets, ends[0].resource, peer.pods)


@per_cluster
def _served(cluster: Cluster, workload: Workload) -> Candidates[Target]:
    ports = (port for service in selecting_services(cluster, workload) for port in service.ports)
    return Candidates(behind(cluster, ports, only=workload))


def _first_on_each_port(targets: Iterable[Target]) -> list[Target]:
    return [alike[0] for alike in grouped(targets, lambda target: target.port).values()]


def _by_service_port(
    cluster: Cluster, policy: Policy, rule: PolicyRule, peer: Peer, client: Workload
) -> Iterator[Path]:
    """The rule names a server's pods, and none of their ports but that of their Service."""
    if not (rule.ports and (pairs := LabelSelector(peer.pods).pairs)):
        return
    namespace = None if peer.namespaces else policy.namespace
    for server in pod_index(cluster).matching(pairs, namespace):
        served = _served(cluster, server)
        in_use = {port.number for port in server.ports}
        if any(covers_port(rule, each.port) is not False for each in served):
            continue
        for entry in rule.ports:
            wanted = entry.port.integer, entry.protocol
            meant = [
                t for t in served if (p := t.service_port) and (p.number, p.protocol) == wanted
            ]
            if meant and wanted[0] not in in_use and selectors_cover(cluster, policy, peer, server):
                yield Path(client, meant, client.resource, peer.pods)
                return


def _meant(cluster: Cluster, policy: Policy, peer: Peer, pods: list[Workload]) -> Workload | None:
    """The one workload that a peer stands for, if the input leaves no doubt."""
    namespace, index = policy.namespace, pod_index(cluster)
    pairs = LabelSelector(peer.pods).pairs
    if not pairs:
        return None
    own = index.matching(pairs, namespace)
    if len(own) > 1 or (own and own[0] in pods):
        return None
    if own and not peer.namespaces:
        # A policy for many pods lists the peers of any of them.
        is_pair = len(pods) == 1 and selectors_cover(cluster, policy, peer, own[0])
        return own[0] if is_pair else None
    match index.matching(pairs, None) if namespace else []:
        case [only] if LabelSelector(peer.pods).matches_pods(only):
            if own:
                return only if _asks_elsewhere_in_vain(cluster, peer, pairs) else None
            if peer.namespaces or _may_hide(cluster, namespace, pairs):
                return None
            # Where that namespace has this policy too, it is another copy of the application.
            twins = cluster.named_in(policy.resource.kind, policy.resource.name, only.namespace)
            return None if twins else only
    return None


def _asks_elsewhere_in_vain(cluster: Cluster, peer: Peer, pairs: dict[str, str]) -> bool:
    """It names a namespace whose workloads the input shows, and none of them fits."""
    name = LabelSelector(peer.namespaces).entries.get(NAME_LABEL)
    if name is None or name.text == "kube-system" or name.text not in pod_index(cluster).namespaces:
        return False
    return not (
        pod_index(cluster).matching(pairs, name.text) or _may_hide(cluster, name.text, pairs)
    )


def _may_hide(cluster: Cluster, namespace: str | None, pairs: dict[str, str]) -> bool:
    return any(gap.may_supply_pods(namespace, pairs) for gap in cluster.gaps_in(namespace))
