"""Whether one rule of a policy covers a party and a port. `None` is unknown."""

import re
from collections.abc import Mapping
from enum import Enum
from ipaddress import ip_network

from msgspec import Struct

from auditor.documents.fields import Field, is_unresolved
from auditor.model.addresses import Address, Network, parse_network
from auditor.model.cluster import Cluster
from auditor.model.gaps import Gap
from auditor.model.labels import LabelSelector, all_of, any_of, labels_in
from auditor.model.lookup.gaps import presumed
from auditor.model.near_miss import is_typo
from auditor.model.nodes import CONTROL_PLANE_KEYS
from auditor.model.policies import Action, Policy, PolicyPort, PolicyRule
from auditor.model.policy_peers import (
    Backends,
    Block,
    Condition,
    Domain,
    Entity,
    Holder,
    Labelled,
    Peer,
    Test,
    holds,
)
from auditor.model.relation import applied_together
from auditor.model.resources import Resource, may_share_namespace
from auditor.model.settings import POD_RANGES
from auditor.model.workloads import Workload
from auditor.network.namespace_labels import NAME_LABEL, label_fields
from auditor.network.network_policy.enforcement import plugin_reach
from auditor.network.selectors import selected_workloads

_PRIVATE = tuple(map(ip_network, ("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16")))
_EVERYTHING = tuple(map(ip_network, ("0.0.0.0/0", "::/0")))
# kubeadm's DNS Service, by default. Even where the ranges are not known, no pod has this address.
_KUBEADM_DNS = ip_network("10.96.0.10/32")

# They say which application pods belong to. No controller puts them on a Namespace.
APP_KEYS = ("app", "k8s-app", "app.kubernetes.io/name", "app.kubernetes.io/component")
# No installer gives kube-system these.
_NAME_KEYS = ("name", "namespace")

_CONTROLLERS = Gap("Missing/Controller", "controllers label namespaces too, under their prefixes")


class Someone(Enum):
    """A party of which little is known."""

    ANYONE = "anyone"  # admitted if some party is
    OUTSIDE = "a client outside the cluster"
    ELSEWHERE = "a caller outside its namespace"
    NODE = "a node"
    API_SERVER = "the API server"
    PLUGIN_PROXY = "the network plugin's proxy"

    def __str__(self) -> str:
        return self.value


class StockPods(Struct, frozen=True, eq=False):
    """An installer's pods. They have `labels`, and may have others that are not `absent`."""

    name: str
    namespace: str
    labels: Mapping[str, str]
    absent: tuple[str, ...] = ()

    def __str__(self) -> str:
        return self.name


Party = Workload | StockPods | Address | Someone

# The entities that each party belongs to (True), or may (None).
_ENTITIES: dict[Someone, dict[Entity, bool | None]] = {
    Someone.ANYONE: dict.fromkeys(Entity),
    Someone.ELSEWHERE: dict.fromkeys(Entity),
    # A node that passes a connection on may give it its own address.
    Someone.OUTSIDE: {Entity.WORLD: True, Entity.OWN_NODE: None, Entity.OTHER_NODES: None},
    Someone.NODE: {Entity.OTHER_NODES: True, Entity.OWN_NODE: None, Entity.API_SERVER: None},
    Someone.PLUGIN_PROXY: {Entity.PROXY: True},
    Someone.API_SERVER: {
        Entity.API_SERVER: True,
        **dict.fromkeys((Entity.OWN_NODE, Entity.OTHER_NODES, Entity.WORLD)),
    },
}


class PodPort(Struct, frozen=True):
    """A port on the receiving pod, after the Service's translation, with the pod's names for it."""

    number: int
    protocol: str
    names: frozenset[str] = frozenset()

    def __str__(self) -> str:
        return f"{self.number}/{self.protocol}"


def pod_port(workload: Workload, number: int, protocol: str) -> PodPort:
    same = (p for p in workload.ports if (p.number, p.protocol) == (number, protocol))
    return PodPort(number, protocol, frozenset(port.name for port in same if port.name))


def covers_port(rule: PolicyRule, port: PodPort) -> bool | None:
    listed = any_of(entry_covers(entry, port) for entry in rule.ports) if rule.ports else True
    if not rule.except_ports:
        return listed
    excepted = any_of(entry_covers(entry, port) for entry in rule.except_ports)
    return all_of((listed, None if excepted is None else not excepted))


def entry_covers(entry: PolicyPort, port: PodPort) -> bool | None:
    if entry.undecided:
        return None
    if not entry.carries(port.protocol):
        return False
    if (first := entry.port.integer) is not None:
        return first <= port.number <= (entry.end or first)
    if not entry.port:
        return True
    name = entry.port.text
    # The API server refuses a quoted number.
    return None if name.isdecimal() or any(map(is_unresolved, port.names)) else name in port.names


def covers_party(cluster: Cluster, policy: Policy, rule: PolicyRule, party: Party) -> bool | None:
    if not rule.peers:
        return True
    if party is Someone.ANYONE:
        # What is denied or passed on for some leaves the others to later rules.
        return {Action.ALLOW: True, Action.DENY: False, Action.PASS: None}[rule.action]
    return any_of(peer_covers(cluster, policy, peer, party) for peer in rule.peers)


def meets(
    cluster: Cluster, policy: Policy, condition: Condition | None, party: Party
) -> bool | None:
    return condition is None or holds(condition, lambda test: _passes(cluster, policy, test, party))


def _passes(cluster: Cluster, policy: Policy, test: Test, party: Party) -> bool | None:
    match test:
        case Peer():
            return peer_covers(cluster, policy, test, party)
        case Entity():
            return _belongs(cluster, party, test)
        case Labelled() if isinstance(party, Workload | StockPods):
            return _is_labelled(cluster, test, party)
        case Labelled():
            return None if party is Someone.ELSEWHERE else False
        case Block():
            return _block_covers(cluster, test, party)
        case Domain():
            return False if _belongs(cluster, party, Entity.WORLD) is False else None
        case Backends():
            return _is_backend(cluster, test, party)
        case _:
            return None


def _is_pod(party: Party) -> bool:
    return (
        not party.on_host_network if isinstance(party, Workload) else isinstance(party, StockPods)
    )


def _is_node(cluster: Cluster, party: Party) -> bool:
    if party is Someone.API_SERVER:
        return any(key in node.labels for node in cluster.nodes for key in CONTROL_PLANE_KEYS)
    return party is Someone.NODE or (isinstance(party, Workload) and party.on_host_network)


def _belongs(cluster: Cluster, party: Party, entity: Entity) -> bool | None:
    if _is_pod(party):
        return entity is Entity.PODS
    if isinstance(party, Address):  # A DNS cache on the node, which plugins class either way.
        return None if entity in (Entity.OWN_NODE, Entity.WORLD) else False
    if entity is Entity.WORLD and _is_node(cluster, party):
        return False
    return _ENTITIES[party if isinstance(party, Someone) else Someone.NODE].get(entity, False)


def _is_labelled(cluster: Cluster, test: Labelled, party: Workload | StockPods) -> bool | None:
    selector, labels = LabelSelector(test.selector), party.labels
    if test.holder is Holder.POD:
        fits = _pods_match(selector, party)
    elif test.holder is Holder.NAMESPACE:
        fits = namespace_matches(cluster, test.selector, party.namespace)
        written = label_fields(cluster, party.namespace or "")
        labels = labels_in(next(iter(written), None)) | {NAME_LABEL: party.namespace or ""}
    elif isinstance(party, Workload):
        name = party.service_account or "default"
        account = cluster.referenced(party.resource, "ServiceAccount", name)
        labels = labels_in(account.metadata["labels"] if account else None) | {NAME_LABEL: name}
        fits = selector.matches(labels, partial=account is None)
    else:
        return None
    if not (fits and test.pattern):
        return fits
    values = (labels.get(each["key"].text, "") for each in selector.expressions)
    return all(re.fullmatch(test.pattern, value) for value in values)


def _is_backend(cluster: Cluster, wanted: Backends, party: Party) -> bool | None:
    if wanted.name == "kubernetes" and wanted.namespace in ("default", None):
        return _belongs(cluster, party, Entity.API_SERVER)
    if not isinstance(party, Workload | StockPods):
        return False if party is Someone.PLUGIN_PROXY else None
    if not may_share_namespace(wanted.namespace, party.namespace):
        return False
    named = cluster.named_in("Service", wanted.name, party.namespace)
    services = [service for service in cluster.services if service.resource in named]
    if not services or isinstance(party, StockPods):
        return None
    return any(party in selected_workloads(cluster, service) for service in services)


def peer_covers(cluster: Cluster, policy: Policy, peer: Peer, party: Party) -> bool | None:
    if peer.condition is None:
        return _selects(cluster, policy, peer, party)
    selected = _selects(cluster, policy, peer, party) if peer.pods or peer.namespaces else True
    return selected is not False and all_of(
        (selected, meets(cluster, policy, peer.condition, party))
    )


def _selects(cluster: Cluster, policy: Policy, peer: Peer, party: Party) -> bool | None:
    if not (peer.pods or peer.namespaces) or party is Someone.ANYONE:
        return None  # the API server refuses an empty peer
    if party is Someone.ELSEWHERE:
        return None if peer.namespaces else False
    if not isinstance(party, Workload | StockPods):
        return False
    selected = selectors_cover(cluster, policy, peer, party)
    # Such a pod has its node's address, which plugins do not trace back to its labels.
    return False if selected and isinstance(party, Workload) and party.on_host_network else selected


def selectors_cover(
    cluster: Cluster, policy: Policy, peer: Peer, party: Workload | StockPods
) -> bool | None:
    pods = labels_cover(peer, party)
    return pods is not False and all_of((pods, namespace_covers(cluster, policy, peer, party)))


def labels_cover(peer: Peer, party: Workload | StockPods) -> bool | None:
    return _pods_match(LabelSelector(peer.pods), party)


def _pods_match(selector: LabelSelector, party: Workload | StockPods) -> bool | None:
    if isinstance(party, Workload):
        return selector.matches_pods(party)
    known = {*party.labels, *party.absent}
    return selector.matches_unless(party.labels, lambda key, _: key not in known)


def namespace_covers(
    cluster: Cluster, policy: Policy, peer: Peer, party: Workload | StockPods
) -> bool | None:
    if peer.namespaces:
        return namespace_matches(cluster, peer.namespaces, party.namespace)
    if isinstance(party, Workload):
        return same_namespace(policy.resource, party.resource)
    # What is installed without a namespace does not go into the installer's own.
    return policy.resource.namespace == party.namespace


def _block_covers(cluster: Cluster, block: Block, party: Party) -> bool | None:
    reach = block.reach or plugin_reach(cluster)
    stands_for = reach.pods if _is_pod(party) else not _is_node(cluster, party) or reach.nodes
    if stands_for is False or party is Someone.PLUGIN_PROXY:
        return False
    whole = parse_network(block.cidr.text)
    holes = [network for entry in block.holes if (network := parse_network(entry.text))]
    if whole is None or len(holes) != len(block.holes):
        return None
    if isinstance(party, Address):
        return party in whole and not any(party in hole for hole in holes)
    if _is_pod(party):
        return all_of((stands_for, _holds_pods(cluster, whole, holes)))
    if party in (Someone.ELSEWHERE, Someone.API_SERVER) and reach.nodes is not True:
        return None  # Either may be on a node.
    return stands_for if whole in _EVERYTHING and not holes else None


def _holds_pods(cluster: Cluster, whole: Network, holes: list[Network]) -> bool | None:
    if whole == _KUBEADM_DNS:
        return False
    ranges = cluster.claimed(POD_RANGES)
    if all(
        pods[0] in whole and pods[-1] in whole and not any(map(pods.overlaps, holes))
        for pods in [each for each in ranges if each.version == 4] or ranges or _EVERYTHING[:1]
    ):
        return True
    if not ranges and (whole.version == 6 or not holes):
        return False if whole.is_link_local or (whole.is_global and whole.prefixlen > 8) else None
    return None if any(_shares(whole, holes, pods) for pods in ranges or _PRIVATE) else False


def _shares(whole: Network, holes: list[Network], pods: Network) -> bool:
    """Whether a block without its holes has an address of the range."""
    if whole.version != pods.version or not whole.overlaps(pods):
        return False
    shared = max(whole, pods, key=lambda network: network.prefixlen)
    return not any(shared[0] in hole and shared[-1] in hole for hole in holes)


def same_namespace(one: Resource, other: Resource) -> bool | None:
    """Objects without a namespace share one if they are applied together."""
    if one.namespace and other.namespace:
        return one.namespace == other.namespace
    if one.namespace or other.namespace:
        return None
    return applied_together(one, other) or None


def namespace_matches(cluster: Cluster, selector: Field, namespace: str | None) -> bool | None:
    wanted = LabelSelector(selector)
    if namespace is None:
        return wanted.matches({}, partial=True)
    definitions = list(map(labels_in, label_fields(cluster, namespace)))

    def matches(written: dict[str, str]) -> bool | None:
        labels = written | {NAME_LABEL: namespace}

        def is_open(key: str, _: str | None) -> bool:
            if key in labels or is_typo_of_name_label(key):
                return False
            if not definitions:
                return not (namespace == "kube-system" and key in _NAME_KEYS)
            is_foreign = "/" in key and key not in APP_KEYS
            may_be_added = is_foreign and presumed(cluster, _CONTROLLERS) is not None
            return may_be_added or any(map(is_unresolved, labels))

        return wanted.matches_unless(labels, is_open)

    return any_of(map(matches, definitions or [{}]))


def is_typo_of_name_label(key: str) -> bool:
    return key in ("metadata.name", "kubernetes.io/name") or is_typo(key, NAME_LABEL)
