"""Why a connection is denied, and which line comes closest to admitting it."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from operator import itemgetter

from msgspec import Struct
from msgspec.structs import replace

from auditor.documents.fields import Field, is_unresolved
from auditor.model.addresses import Address
from auditor.model.candidates import Candidates
from auditor.model.cluster import Cluster, grouped, per_cluster
from auditor.model.labels import Difference, LabelSelector, Mismatch, compare, pair_text
from auditor.model.name_index import NameIndex
from auditor.model.near_miss import is_typo
from auditor.model.policies import FIRST_ORDER, Direction, PluginProxy, Policy, PolicyRule
from auditor.model.policy_peers import Block, Peer
from auditor.model.services import ServicePort
from auditor.model.workloads import ContainerPort, Workload
from auditor.network.network_policy.evaluation import Denied, Question, as_subject, rule_matches
from auditor.network.network_policy.matching import (
    Party,
    PodPort,
    Someone,
    StockPods,
    covers_party,
    covers_port,
    entry_covers,
    labels_cover,
    meets,
    namespace_covers,
)
from auditor.network.network_policy.near_misses import idle_policies, namespace_miss
from auditor.network.network_policy.selection import policy_index, selected_pods
from auditor.network.ports import ports_of

_Rule = tuple[Policy, PolicyRule]
_POLICY = itemgetter(0)


class Cause(Struct, frozen=True):
    """`clause` follows the policy's name. A `mistake` shows that the policy means to admit it.

    It is a `near_miss` if a selector would match after one small change. If it `lacks_port`, a rule
    does admit the other end.
    """

    policy: Policy
    at: Field
    clause: str
    remedy: str
    mistake: bool = False
    evidence: Sequence[tuple[Field, str]] = ()
    near_miss: bool = False
    lacks_port: bool = False

    def fault(self, port: PodPort) -> Hashable:
        """Equal for denials that one edit ends: by line and port, or for a mistake by line."""
        return self.policy, self.at.path, None if self.mistake else port


def cause_of(cluster: Cluster, denied: Denied, service_port: ServicePort | None) -> Cause:
    question = denied.question
    asked = (
        question.subject if question.subject in _nearly_selecting(cluster) else None,
        as_subject(cluster, question.subject),
        (question.direction, question.other, question.port, denied.policies[0], id(denied.rule)),
        (service_port.number, service_port.name) if service_port else None,
    )
    if (cause := _plain_causes(cluster).get(asked)) is None:
        causes = _causes(cluster, denied, service_port)
        cause = next(causes)
        cause = cause if cause.mistake else next((each for each in causes if each.mistake), cause)
        if not cause.evidence:
            _plain_causes(cluster)[asked] = cause
    is_open = cause.mistake or cause.lacks_port or denied.rule
    if denied.question.other is Someone.PLUGIN_PROXY and not is_open:
        return replace(cause, remedy=cluster.facts(PluginProxy)[0].remedy)
    return cause


@per_cluster
def _plain_causes(_: Cluster) -> dict[Hashable, Cause]:
    """Those that cite no pod and no Service, and so hold for all that are asked about alike."""
    return {}


def _causes(cluster: Cluster, denied: Denied, service_port: ServicePort | None) -> Iterator[Cause]:
    """The most telling first."""
    question = denied.question
    direction, port, other = question.direction, question.port, question.other
    index = policy_index(cluster)
    selecting = index.selecting(question.subject).certain
    if denied.rule and (denial := _denial(cluster, denied, denied.rule, selecting)):
        yield denial
        return
    subject = question.subject if index.has_rules_for_some_pods else None
    rules = denied.policies.once(_rules, cluster, selecting, direction, subject)
    for policy, rule in _worth_asking(rules.where(_lists, port), other):
        for peer in rule.peers:
            yield from _peer_causes(cluster, policy, peer, question)
        yield _lacks_peer(policy, rule, question)
    near = index.with_peer_for(other, direction)
    telling = rules
    if sum(map(len, near)) < len(rules):
        parts = (rules.having(_POLICY, policy) for some in near for policy in some)
        telling = rules.union(rules.where(_has_no_ports), *parts)
    for policy, rule in telling:
        if covers_party(cluster, policy, rule, other) is not False:
            yield from _port_causes(cluster, policy, rule, question, service_port)
            clause = f"does not list port {port}"
            yield Cause(policy, rule.ports_at.key, clause, f"add port {port}", lacks_port=True)
        elif not rule.ports:
            for peer in rule.peers:
                # Without a port to go by, only known labels show whom a peer is meant for.
                if not isinstance(other, StockPods) or labels_cover(peer, other) is not None:
                    yield from _peer_causes(cluster, policy, peer, question)
    yield from _idle_rules(cluster, question)
    yield _lacks_rule(denied, rules)


def _rules(
    denying: Candidates[Policy],
    cluster: Cluster,
    selecting: Candidates[Policy],
    direction: Direction,
    subject: Workload | None,
) -> Candidates[_Rule]:
    """Those that admit something, in the tier that denies. `subject` is for their conditions."""
    return Candidates(
        (policy, rule)
        for policy in dict.fromkeys((*denying, *selecting))
        for rule in policy.admitting(direction)
        if policy.tier == denying[0].tier
        if subject is None or meets(cluster, policy, rule.condition, subject)
    )


def _worth_asking(rules: Candidates[_Rule], other: Party) -> list[_Rule]:
    """The first, and those that may be a mistake: a peer nearly has one of the pods' values."""
    if len(rules) < 2 or not isinstance(other, Workload):
        return rules
    if any(map(is_unresolved, (*other.labels, *other.labels.values()))):
        return rules
    values, places = rules.once(_by_value, *other.added_labels)
    near = {places[i] for text in ("", *other.labels.values()) for i in values.few_edits_from(text)}
    return [rules[place] for place in sorted({0, *near})]


def _by_value(rules: Candidates[_Rule], *added: str) -> tuple[NameIndex, list[int]]:
    """For each peer, the rarest value that only a pod's template can give, and its rule's place."""

    def plain(selector: LabelSelector) -> list[str]:
        return [
            value.text
            for key, value in ({} if selector.is_malformed else selector.entries).items()
            if not (value.unresolved or is_unresolved(key))
            if not any(key == other or is_typo(key, other) for other in added)
        ]

    peers = [(place, peer) for place, (_, rule) in enumerate(rules) for peer in rule.peers]
    asked = [plain(LabelSelector(peer.pods)) for _, peer in peers]
    uses = Counter(value for some in asked for value in some)
    rarest = [min(some, key=uses.__getitem__, default="") for some in asked]
    return NameIndex(rarest), [place for place, _ in peers]


def _lists(own: _Rule, port: PodPort) -> bool:
    return bool(own[1].ports) and covers_port(own[1], port) is not False


def _has_no_ports(own: _Rule) -> bool:
    return not own[1].ports


def _denial(
    cluster: Cluster, denied: Denied, rule: PolicyRule, selecting: list[Policy]
) -> Cause | None:
    """`None` for a default deny: one of everything, which hides no rule and comes last."""
    policy, question = denied.policies[0], denied.question
    hidden = [
        (each.root, f"{other} would admit it, but is overruled")
        for other in selecting
        for each in other.admitting(question.direction)
        if rule_matches(cluster, other, each, question)
    ]
    if not (hidden or rule.peers or rule.ports or rule.order == FIRST_ORDER):
        return None
    remedy = "narrow the rule, so that it leaves this connection out"
    return Cause(policy, rule.root, "has a rule that denies it", remedy, evidence=hidden[:1])


def _lacks_rule(denied: Denied, rules: Sequence[_Rule]) -> Cause:
    """Of several policies, the one that has rules is the one to add to."""
    direction = denied.question.direction
    remedy = f"add an {direction} rule for {denied.question.port}"
    if rules:
        policy = next((each for each, _ in rules if not each.cluster_wide), rules[0][0])
        at = policy.spec[direction.value].key
        return Cause(policy, at, f"has no {direction} rule for it", remedy)
    policy = denied.policies[0]
    at, types = denied.rule.root if denied.rule else policy.isolates[direction], policy.types
    (other,) = set(Direction) - {direction}
    is_implied = types is not None and not (types.value or policy.spec[direction.value])
    if types is not None and is_implied and policy.rules.get(other):
        name = types.key.text
        clause = f"has only {other} rules, but without `{name}` it shuts off {direction} too"
        return Cause(policy, at, clause, f"set `{name}: [{other.title()}]`", mistake=True)
    return Cause(policy, at, f"admits no {direction}", remedy)


def _lacks_peer(policy: Policy, rule: PolicyRule, question: Question) -> Cause:
    other, side = question.other, "from" if question.direction is Direction.INGRESS else "to"
    remedy = f"add a peer for {other}"
    if isinstance(other, Address):
        remedy = policy.api.add_address.format(f"{other}/{other.max_prefixlen}")
    return Cause(
        policy, rule.peers_at.key, f"admits {question.port}, but not {side} {other}", remedy
    )


def _port_causes(
    cluster: Cluster,
    policy: Policy,
    rule: PolicyRule,
    question: Question,
    service_port: ServicePort | None,
) -> Iterator[Cause]:
    port = question.port
    target = question.subject if question.direction is Direction.INGRESS else question.other
    declared = target.ports if isinstance(target, Workload) else []
    # An entry that suits another port of the policy's pods is there for that one.
    in_use = _spellings(declared)
    if target is question.subject:
        in_use = selected_pods(cluster)[policy].gathered(ports_of).once(_spellings)
    for entry in rule.ports:
        written = entry.port
        if not written.text or (written.value, entry.protocol or port.protocol) in in_use:
            continue
        if entry.protocol and entry_covers(entry, PodPort(port.number, entry.protocol, port.names)):
            clause = f"admits port {written.text} only for {entry.protocol}"
            yield Cause(policy, written, clause, f"add it with `protocol: {port.protocol}`", True)
        elif not entry.carries(port.protocol):
            continue
        elif service_port and written.value in (service_port.number, service_port.name):
            clause = f"lists the Service's port {written.text}, but policies see the pod's"
            evidence = [(service_port.target, f"the packet arrives on {port.number}")]
            yield Cause(policy, written, clause, f"list port {port.number}", True, evidence)
        elif isinstance(written.value, str) and target is question.subject:
            clause = f"lists port `{written.text}`, which the pods do not declare"
            is_mistake = len(rule.ports) == 1 or any(is_typo(written.text, n) for n in port.names)
            yield Cause(policy, written, clause, f"list port {port.number}", is_mistake)


def _spellings(ports: Iterable[ContainerPort]) -> set[tuple[object, str]]:
    return {(name, port.protocol) for port in ports for name in (port.name, port.number)}


def _peer_causes(
    cluster: Cluster, policy: Policy, peer: Peer, question: Question
) -> Iterator[Cause]:
    other = question.other
    if not isinstance(other, Workload | StockPods):
        return
    if isinstance(peer.condition, Block) and not peer.pods:
        cidr = peer.condition.cidr
        if (
            isinstance(other, StockPods)
            and cidr.text.endswith("/32")
            and question.port.number == 53
        ):
            clause = f"admits {cidr.text}, but policies see the address of {other}, not a Service's"
            yield Cause(policy, cidr, clause, f"select {other} in {other.namespace} by label")
        return
    if not (peer.pods or peer.namespaces) or meets(cluster, policy, peer.condition, other) is False:
        return
    labels, namespace = labels_cover(peer, other), namespace_covers(cluster, policy, peer, other)
    selector = LabelSelector(peer.pods)
    if isinstance(other, Workload) and other.on_host_network and labels and namespace:
        clause = f"selects {other} by labels, but on the host's network it has its node's address"
        evidence = [(other.pod_spec["hostNetwork"], "no selector matches such pods")]
        yield Cause(policy, peer.root, clause, policy.api.add_nodes, True, evidence)
    elif labels is not False and not peer.namespaces and not selector.is_empty:
        clause = f"looks for `{selector}` only in its own namespace, not in {other.namespace}"
        remedy = policy.api.add_namespace.format(other.namespace)
        yield Cause(policy, _start(peer.pods), clause, remedy, True)
    elif labels is not False and peer.namespaces:
        miss = namespace_miss(cluster, peer)
        if miss and miss.meant == other.namespace:
            clause = f"asks for `{miss.asked}`, a label that namespace {miss.meant} does not have"
            remedy = policy.api.name_namespace.format(miss.meant)
            evidence = [] if miss.labels is None else [(miss.labels, "the namespace's labels")]
            yield Cause(policy, miss.at, clause, remedy, True, evidence, miss.is_typo)
        elif (
            policy.api.split_peer and not selector.is_empty and other.namespace == policy.namespace
        ):
            clause = (
                f"looks for `{selector}` only in namespaces with `{LabelSelector(peer.namespaces)}`"
            )
            remedy = policy.api.split_peer
            evidence = [(peer.namespaces.key, "in the same peer, so both must match")]
            yield Cause(policy, peer.pods.key, clause, remedy, True, evidence)
    elif namespace is not False:
        yield from _label_causes(policy, selector, other)


def _start(selector: Field) -> Field:
    """Its key; in a list of selectors it has none."""
    return selector if selector.key.integer is not None else selector.key


def _label_causes(
    policy: Policy, selector: LabelSelector, other: Workload | StockPods
) -> Iterator[Cause]:
    entries = selector.entries
    missed = [key for key, value in entries.items() if other.labels.get(key) != value.text]
    if 1 < len(missed) < len(entries) and not any(key in other.labels for key in missed):
        asked = ", ".join(pair_text(entries[key]) for key in missed)
        clause = f"also asks for `{asked}`, which are not labels of {other}"
        yield Cause(policy, entries[missed[0]], clause, "take them out of the selector")
    if len(missed) != 1:
        return
    entry = entries[missed[0]]
    clause = f"asks for `{pair_text(entry)}`, which is not a label of {other}"
    if isinstance(other, StockPods):
        labels = ", ".join(f"{key}: {value}" for key, value in other.labels.items())
        yield Cause(policy, entry, clause, f"select on `{labels}`", "dns" in entry.text)
    elif (mismatch := compare(other, entries, missed[0])).difference <= Difference.OTHER_KEY:
        evidence = [(mismatch.holder_side, "the pods' label")]
        at, is_near = mismatch.selector_side, mismatch.difference <= Difference.VALUE_TYPO
        yield Cause(policy, at, clause, "select on that label", True, evidence, is_near)


@per_cluster
def _nearly_selecting(cluster: Cluster) -> dict[object, list[tuple[Policy, Mismatch]]]:
    return grouped(idle_policies(cluster).items(), lambda idle: idle[1].holder)


def _has_ignored(policy: Policy) -> bool:
    return any(policy.ignored.values())


def _idle_rules(cluster: Cluster, question: Question) -> Iterator[Cause]:
    """Rules that would admit the connection, if they applied."""

    direction = question.direction

    def would_admit(policy: Policy, rules: Sequence[PolicyRule]) -> bool:
        return any(
            covers_port(rule, question.port)
            and covers_party(cluster, policy, rule, question.other) is not False
            for rule in rules
        )

    for policy in policy_index(cluster).selecting(question.subject).certain.where(_has_ignored):
        if policy.types and would_admit(policy, policy.ignored.get(direction, ())):
            at, kind = policy.types.key, direction.title()
            clause = f"has a rule for it, which is ignored since `{at.text}` lacks {kind}"
            yield Cause(policy, at, clause, f"add {kind}", True)
    for policy, mismatch in _nearly_selecting(cluster).get(question.subject, ()):
        if would_admit(policy, policy.admitting(direction)):
            clause = f"would admit it, but selects no pods with `{pair_text(mismatch.wanted)}`"
            evidence = [(mismatch.holder_side, "the pods' labels")]
            remedy = "select on the pods' labels"
            yield Cause(policy, mismatch.selector_side, clause, remedy, True, evidence, True)
