"""Calico's NetworkPolicy and GlobalNetworkPolicy, with their tiers and network sets."""

import re
from collections.abc import Iterator
from math import inf

from auditor.api import Cluster, Field, Resource
from auditor.model.addresses import as_cidr
from auditor.model.labels import LabelSelector, labels_in
from auditor.model.policies import (
    ADMIN_TIER,
    BASELINE_TIER,
    STANDARD_TIER,
    Action,
    Direction,
    OpaquePolicy,
    Policy,
    PolicyApi,
    PolicyPort,
    PolicyRule,
    Tier,
)
from auditor.model.policy_peers import (
    NODES,
    AllOf,
    AnyOf,
    Backends,
    Block,
    Condition,
    Entity,
    Holder,
    Labelled,
    Not,
    Peer,
    Reach,
    Test,
    Unread,
    holds,
)
from auditor.network.namespace_labels import NAME_LABEL, selects_namespace
from auditor_plugins.products.cni import calico
from auditor_plugins.products.cni.calico_selectors import EVERYTHING, among, parse

_API = PolicyApi(
    add_address="add a rule with {} in `nets`",
    add_nodes="add a rule with the nodes' range in `nets`",
    add_namespace="add `namespaceSelector: projectcalico.org/name == '{}'`",
    name_namespace="select on `projectcalico.org/name == '{}'`",
    readers=("calico", "canal", "tigera"),
)
# Each with whether it denies what none of its rules matches.
_STOCK_TIERS = {
    "default": (STANDARD_TIER, True),
    **dict.fromkeys(("kube-admin", "adminnetworkpolicy"), (ADMIN_TIER, False)),
    **dict.fromkeys(("kube-baseline", "baselineadminnetworkpolicy"), (BASELINE_TIER, False)),
}
_ACTIONS = {"Allow": Action.ALLOW, "Deny": Action.DENY, "Pass": Action.PASS}
_PROTOCOLS = {"6": "TCP", "17": "UDP", "132": "SCTP"}
_SPEC_KEYS = {
    *("tier", "order", "types", "ingress", "egress", "selector", "namespaceSelector"),
    *("serviceAccountSelector", "doNotTrack", "preDNAT", "applyOnForward", "performanceHints"),
}
_RULE_KEYS = {
    *("action", "protocol", "notProtocol", "source", "destination", "metadata", "icmp", "notICMP"),
}
_SELECTORS = ("selector", "notSelector", "namespaceSelector", "serviceAccounts")
_PARTY_KEYS = {*_SELECTORS, "nets", "notNets", "services"}


class Reader:
    def __init__(self, cluster: Cluster, reach: Reach) -> None:
        self._cluster, self._reach = cluster, reach
        self._tiers = {
            tier.name: (
                Tier(_order(tier.spec), tier.name),
                tier.spec["defaultAction"].text != "Pass",
            )
            for tier in calico.objects(cluster, "Tier")
        } | _STOCK_TIERS
        self._sets = calico.objects(cluster, "NetworkSet", "GlobalNetworkSet")

    def policy(self, resource: Resource) -> Policy | OpaquePolicy | None:
        spec, is_global = resource.spec, resource.kind == "GlobalNetworkPolicy"
        if spec["preDNAT"].value or spec["doNotTrack"].value:
            return None  # These act only on host endpoints.
        subject, tier_name = _subject(spec, is_global), spec["tier"].text or "default"
        if tier_name not in self._tiers or not _is_readable(spec):
            return OpaquePolicy(resource, subject.pods, frozenset(Direction), is_global, True)
        (tier, denies), types = self._tiers[tier_name], _types(resource)
        rules = {
            way: tuple(
                self._rule(resource, rule, way)
                for rule in spec[way.value]
                if rule["action"].text in _ACTIONS
            )
            for way in Direction
        }
        in_force = {way: rules.pop(way) for way in types}
        isolates = types if denies else {}
        name = f"{resource.name}/{'' if is_global else resource.namespace}/{resource.kind}"
        return Policy(
            resource, _API, spec, subject, isolates, in_force, spec["types"], rules, tier, name
        )

    def _rule(self, resource: Resource, root: Field, way: Direction) -> PolicyRule:
        source, destination = root["source"], root["destination"]
        other, own = (source, destination) if way is Direction.INGRESS else (destination, source)
        unread = [value for key, value in root.items() if key not in _RULE_KEYS and value]
        unread = [each for each in unread if (each.key.text, each.value) != ("ipVersion", 4)]
        unread += [source[key] for key in ("ports", "notPorts") if source[key].value]
        conditions: list[Condition] = [*map(Unread, unread)]
        if peers := self._peers(resource, own):
            conditions.append(AnyOf(peers))
        excepted = [_port(entry, root["protocol"]) for entry in destination["notPorts"]]
        if refused := root["notProtocol"]:
            excepted.append(_port(refused.with_value(None), refused))
        ports = [_port(entry, root["protocol"]) for entry in destination["ports"]]
        if not ports and (protocol := root["protocol"]):
            ports = [_port(protocol.with_value(None), protocol)]
        return PolicyRule(
            root,
            self._peers(resource, other),
            tuple(ports),
            other,
            destination["ports"] or root["protocol"] or destination,
            _ACTIONS[root["action"].text],
            _order(resource.spec),
            tuple(excepted),
            AllOf(tuple(conditions)) if conditions else None,
        )

    def _peers(self, resource: Resource, party: Field) -> tuple[Peer, ...]:
        """Everything that a `source` or `destination` says must hold. None if it says nothing."""
        known = _PARTY_KEYS | {"ports", "notPorts"}
        also: list[Condition] = [Unread(value) for key, value in party.items() if key not in known]
        if party["nets"].value:
            also.append(self._blocks(party["nets"]))
        if party["notNets"].value:
            also.append(Not(self._blocks(party["notNets"])))
        if service := party["services"]:
            namespace = service["namespace"].text or resource.namespace
            also.append(Backends(service["name"].text, namespace))
        written = [key for key in _SELECTORS if party[key].value]
        if written == ["notSelector"] and resource.kind == "GlobalNetworkPolicy":
            # Alone in a global policy, it also takes what is no endpoint at all.
            wanted = parse(party["notSelector"], Holder.POD)
            also.append(Not(AnyOf(tuple(self._endpoints(resource, party, [wanted], [])))))
        elif written:
            return tuple(self._endpoints(resource, party, _terms(party), also))
        if not also:
            return ()
        return (Peer.where(party, also[0] if len(also) == 1 else AllOf(tuple(also))),)

    def _blocks(self, nets: Field) -> Condition:
        blocks = tuple(Block(net.with_value(as_cidr(net.text)), reach=self._reach) for net in nets)
        return blocks[0] if len(blocks) == 1 else AnyOf(blocks or (Unread(nets),))

    def _endpoints(
        self, resource: Resource, party: Field, terms: list[Condition], also: list[Condition]
    ) -> Iterator[Peer]:
        """A selector picks pods, network sets and host endpoints alike."""
        scope = party["namespaceSelector"]
        is_wide = bool(scope.value) or resource.kind == "GlobalNetworkPolicy"
        spaces = parse(scope, Holder.NAMESPACE)
        yield _pods(party, [*terms, *also], spaces if is_wide else None)
        whole = AllOf((*terms, spaces))
        for each in self._sets:
            is_near = each.kind == "NetworkSet" and each.namespace == resource.namespace
            if (is_wide or is_near) and (fits := self._takes(whole, each)) is not False:
                nets = self._blocks(each.spec["nets"])
                yield Peer.where(party, AllOf((nets, *also, *([] if fits else [Unread(party)]))))
        # Host endpoints are often made at run time, with their node's labels.
        if is_wide and holds(whole, _fits_host) is not False:
            yield Peer.where(party, AllOf((NODES, *also, Unread(party))))

    def _takes(self, selector: Condition, network_set: Resource) -> bool | None:
        is_namespaced = network_set.kind == "NetworkSet"

        def passes(test: Test) -> bool | None:
            if test is Entity.PODS:
                return is_namespaced
            if not isinstance(test, Labelled) or test.pattern:
                return None
            if test.holder is Holder.NAMESPACE and is_namespaced:
                return selects_namespace(self._cluster, test.selector, network_set.namespace)
            labels = labels_in(network_set.metadata["labels"]) if test.holder is Holder.POD else {}
            return LabelSelector(test.selector).matches(labels)

        return holds(selector, passes)


def _fits_host(test: Test) -> bool | None:
    """A host has no namespace and no account, and none of the labels that name programs."""
    if isinstance(test, Labelled) and test.holder is Holder.POD:
        keys = LabelSelector(test.selector).pairs
        return False if any(key.startswith(("app", "k8s-app")) for key in keys) else None
    return None if isinstance(test, Unread) else False


def _is_readable(spec: Field) -> bool:
    return (
        isinstance(spec.value, dict)
        and spec.value.keys() <= _SPEC_KEYS
        and isinstance(spec["order"].value or 0, int | float)
        and all(isinstance(spec[key].value or [], list) for key in ("types", *Direction))
        and set(spec["types"].texts) <= {"Ingress", "Egress"}
        and all(
            r["action"].text in (*_ACTIONS, "Log") for way in Direction for r in spec[way.value]
        )
    )


def _order(spec: Field) -> float:
    order = spec["order"].value
    return order if isinstance(order, int | float) else inf


def _types(resource: Resource) -> dict[Direction, Field]:
    spec = resource.spec
    if spec["types"].value:
        return {Direction(entry.text.lower()): entry for entry in spec["types"]}
    lines = {way: spec[way.value].key if spec[way.value].value else spec.key for way in Direction}
    if resource.group.startswith("crd."):
        return lines  # Nothing fills in the default here, and Felix takes no types for both.
    with_rules = {way: at for way, at in lines.items() if spec[way.value].value}
    return with_rules or {Direction.INGRESS: spec.key}


def _subject(spec: Field, is_global: bool) -> Peer:
    terms = [parse(spec["selector"], Holder.POD)]
    if (accounts := spec["serviceAccountSelector"]).value:
        terms.append(parse(accounts, Holder.ACCOUNT))
    spaces = parse(spec["namespaceSelector"], Holder.NAMESPACE) if is_global else None
    return _pods(spec, terms, spaces)


def _terms(party: Field) -> list[Condition]:
    terms = [parse(party["selector"], Holder.POD)]
    if party["notSelector"].value:
        terms.append(Not(parse(party["notSelector"], Holder.POD)))
    accounts = party["serviceAccounts"]
    if names := accounts["names"].texts:
        terms.append(among(accounts["names"], Holder.ACCOUNT, NAME_LABEL, names))
    return [*terms, parse(accounts["selector"], Holder.ACCOUNT)]


def _pods(root: Field, terms: list[Condition], spaces: Condition | None) -> Peer:
    """Plain `key == 'value'` terms become label selectors, in which near misses can be found."""
    pods, rest = _plain_labels(AllOf(tuple(terms)), Holder.POD)
    namespaces, others = _plain_labels(spaces or EVERYTHING, Holder.NAMESPACE)
    return Peer(
        root,
        root["selector"].with_value(pods),
        root["namespaceSelector"].with_value(None if spaces is None else namespaces),
        AllOf((*rest, *others)) if rest or others else None,
    )


def _plain_labels(condition: Condition, holder: Holder) -> tuple[object, list[Condition]]:
    labels: dict[str, str] = {}
    rest: list[Condition] = []
    for term in _conjuncts(condition):
        is_own = isinstance(term, Labelled) and term.holder is holder
        pairs = LabelSelector(term.selector).pairs if isinstance(term, Labelled) and is_own else {}
        if pairs and labels.keys().isdisjoint(pairs):
            labels |= pairs
        elif term is not Entity.PODS:
            rest.append(term)
    return {"matchLabels": labels} if labels else {}, rest


def _conjuncts(condition: Condition) -> list[Condition]:
    if isinstance(condition, AllOf):
        return [term for part in condition.parts for term in _conjuncts(part)]
    return [condition]


def _port(entry: Field, protocol: Field) -> PolicyPort:
    name = _PROTOCOLS.get(protocol.text, protocol.text.upper())
    undecided = entry.unresolved or protocol.unresolved
    if numbers := re.fullmatch("([0-9]{1,5})(?::([0-9]{1,5}))?", entry.text):
        end = int(numbers[2]) if numbers[2] else None
        return PolicyPort(entry, name, entry.with_value(int(numbers[1])), end, undecided)
    return PolicyPort(entry, name, entry, None, undecided)
