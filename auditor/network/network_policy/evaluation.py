"""May this source reach that pod port, or the pods behind that Service port?"""

from collections.abc import Hashable, Iterable, Iterator, Mapping

from msgspec import Struct
from msgspec.structs import replace

from auditor.documents.fields import Field
from auditor.model.candidates import Candidates
from auditor.model.cluster import Cluster, grouped, per_cluster
from auditor.model.gaps import Gap, Unknown
from auditor.model.labels import all_of
from auditor.model.policies import Action, Direction, OpaquePolicy, Policy, PolicyRule
from auditor.model.policy_peers import Unread, tests_in
from auditor.model.services import Service, ServicePort
from auditor.model.workloads import Spread, Workload
from auditor.network.network_policy.matching import (
    Party,
    PodPort,
    covers_party,
    covers_port,
    meets,
    pod_port,
)
from auditor.network.network_policy.precedence import Chain, stages
from auditor.network.network_policy.selection import policy_index
from auditor.network.ports import port_path


class Question(Struct, frozen=True):
    """One end of a connection: the pods whose policies decide, and the party at the other end."""

    direction: Direction
    subject: Workload
    other: Party
    port: PodPort


class Allowed(Struct, frozen=True):
    """By a rule of a policy; with neither, no policy isolates the pods."""

    policy: Policy | None = None
    rule: PolicyRule | None = None

    @property
    def at(self) -> Field | None:
        return self.rule.root if self.rule else None


class Denied(Struct, frozen=True):
    """The `policies` isolate the pods, and none of their rules admits the connection.

    With a `rule`, that rule of the first policy denies it.
    """

    question: Question
    policies: Candidates[Policy]
    rule: PolicyRule | None = None


class Plausible(Unknown, frozen=True):
    """A rule admits it if the other party has the labels or the address that it asks for."""


Decision = Allowed | Denied | Unknown
_End = tuple[Workload, PodPort]
_UNISOLATED = Allowed()


def questions(source: Party, target: Party, port: PodPort) -> list[Question]:
    """A connection needs the source's egress and the target's ingress."""
    ends = ((Direction.EGRESS, source, target), (Direction.INGRESS, target, source))
    return [
        Question(way, end, other, port) for way, end, other in ends if isinstance(end, Workload)
    ]


def may_reach(cluster: Cluster, source: Party, target: Party, port: PodPort) -> Decision:
    worst: Decision = _UNISOLATED
    for question in questions(source, target, port):
        decision = decide(cluster, question)
        # Of two that allow it, the one with a rule says more.
        if worst is _UNISOLATED or rank(decision) > rank(worst):
            worst = decision
    return worst


def rank(decision: Decision) -> int:
    """Higher for a worse answer."""
    return (Allowed, Plausible, Unknown, Denied).index(type(decision))


def decide(cluster: Cluster, question: Question) -> Decision:
    subject, direction = question.subject, question.direction
    index = policy_index(cluster)
    if direction not in index.directions or subject.on_host_network:
        return _UNISOLATED
    selecting, known = index.selecting(subject), _decisions(cluster)
    asked = as_subject(cluster, subject), direction, index.as_peer(question.other), question.port
    if (decision := known.get(asked)) is None:
        decision = known[asked] = _by_rules(cluster, question)
    elif isinstance(decision, Denied):
        decision = replace(decision, question=question)
    for policy in selecting.possible.where(isinstance, OpaquePolicy):
        if isinstance(policy, OpaquePolicy) and direction in policy.directions:
            is_admitted = isinstance(decision, Allowed) and decision.rule
            if policy.may_deny or not is_admitted:
                return _unread(policy, policy.resource.at)
    gap = _policy_gap(cluster, subject) if isinstance(decision, Denied) else None
    return Unknown(gap) if gap else decision


@per_cluster
def _decisions(_: Cluster) -> dict[Hashable, Decision]:
    return {}


def as_subject(cluster: Cluster, workload: Workload) -> Hashable:
    """Equal for pods to which the same rules apply."""
    index = policy_index(cluster)
    return workload if index.has_rules_for_some_pods else index.selecting(workload)


def _by_rules(cluster: Cluster, question: Question) -> Decision:
    """Follows each way that the unknowns leave open, and decides if they all end alike."""
    ends: list[Allowed | Denied] = []
    doubts: list[tuple[Policy, PolicyRule | None]] = []
    index = policy_index(cluster)
    tiers = stages(cluster, index.selecting(question.subject), question.direction)
    for stage in tiers:
        is_settled = may_pass = False
        for step in stage.steps:
            for policy, rule, is_certain in _matches(cluster, step, question):
                if rule.action is Action.PASS:
                    may_pass = True
                elif rule.action is Action.DENY:
                    others = (each for each in stage.isolating if each is not policy)
                    ends.append(Denied(question, Candidates([policy, *others]), rule))
                elif is_certain and index.only_admits and stage is tiers[0]:
                    return Allowed(policy, rule)
                else:
                    ends.append(Allowed(policy, rule))
                is_settled = is_settled or is_certain
                doubts += [] if is_certain else [(policy, rule)]
            if is_settled:
                break
        if not is_settled and (isolating := stage.isolating or stage.may_isolate):
            ends.append(Denied(question, isolating))
            is_settled = bool(stage.isolating)
            doubts += [] if is_settled else [(isolating[0], None)]
        if is_settled and not may_pass:
            break
    else:
        ends.append(_UNISOLATED)
    if len(set(map(type, ends))) == 1:
        return ends[-1]
    return _undecided(doubts, next(end for end in ends if isinstance(end, Denied)))


def _matches(
    cluster: Cluster, step: Mapping[Policy, Chain], question: Question
) -> Iterator[tuple[Policy, PolicyRule, bool]]:
    """The rules that may be the first of their chain to match, and whether that is certain."""
    index = policy_index(cluster)
    policies: Iterable[Policy] = step
    unsure = index.selecting(question.subject).possible
    if len(step) > 1:
        near = index.with_peer_for(question.other, question.direction)
        if sum(map(len, near)) < len(step):
            kept = (policy for some in near for policy in some if policy in step)
            policies = sorted(set(kept), key=lambda each: (each in unsure, index.place_of(each)))
    for policy in policies:
        for rule in step[policy].rules:
            if (matches := rule_matches(cluster, policy, rule, question)) is not False:
                yield policy, rule, bool(matches) and policy not in unsure
            if matches:
                break


def rule_matches(
    cluster: Cluster, policy: Policy, rule: PolicyRule, question: Question
) -> bool | None:
    if (on_port := covers_port(rule, question.port)) is False:
        return False
    own = meets(cluster, policy, rule.condition, question.subject)
    return all_of((on_port, own, covers_party(cluster, policy, rule, question.other)))


def _undecided(doubts: list[tuple[Policy, PolicyRule | None]], denial: Denied) -> Unknown:
    for policy, rule in doubts:
        parts = (policy.subject, *((rule.condition, *rule.peers) if rule else ()))
        for test in (test for part in parts for test in tests_in(part)):
            if isinstance(test, Unread):
                return _unread(policy, test.at)
    if not doubts:
        own = denial.policies[0].resource
        reason = f"{denial.policies[0]} denies it, and a policy of the same order does not"
        return Unknown(Gap(own.id, reason, at=own.at))
    policy = doubts[0][0]
    reason = f"whether {policy} covers it depends on labels or addresses that are not known"
    return Plausible(Gap(policy.resource.id, reason, at=policy.resource.at))


def _unread(policy: Policy | OpaquePolicy, at: Field) -> Unknown:
    which = "the" if isinstance(policy, OpaquePolicy) else "some"
    reason = f"{which} rules of {policy.resource} are not evaluated"
    cause = "a policy has rules that are not evaluated"
    return Unknown(Gap(policy.resource.id, reason, at=at, cause=cause))


def _policy_gap(cluster: Cluster, subject: Workload) -> Gap | None:
    """Unread input that may hold a further policy for these pods."""
    gaps = cluster.gaps_in(subject.namespace).where(_may_hold_policy, subject.namespace)
    return gaps[0] if gaps else None


def _may_hold_policy(gap: Gap, namespace: str | None) -> bool:
    if gap.kinds is None or any(kind.endswith("NetworkPolicy") for kind in gap.kinds):
        return True
    is_bundle = gap.may_supply("Pod") and gap.is_open and not gap.at_run_time
    brings = gap.install.brings if gap.install else None
    return (is_bundle or "NetworkPolicy" in (brings or ())) and gap.namespace == namespace


class Target(Struct, frozen=True):
    """Where packets arrive, and the Service that they go through. `at` is a line that shows it."""

    party: Party
    port: PodPort
    service: Service | None = None
    service_port: ServicePort | None = None
    at: Field | None = None

    def __str__(self) -> str:
        if self.service:
            return f"{self.service_port} of {self.service}"
        return f"{self.port} of {self.party}"


def behind(
    cluster: Cluster,
    ports: Iterable[ServicePort],
    *,
    distinct: bool = False,
    only: Workload | None = None,
) -> Iterator[Target]:
    """With `distinct`, only the first of the pods that the policies treat alike.

    `only` is one of the workloads that the Services select.
    """
    for port in ports:
        if (path := port_path(cluster, port)) and not port.root["protocol"].unresolved:
            workloads = Candidates([only]) if only else path.workloads
            ends = workloads.gathered(_end, port.target.value, port.protocol)
            for end in ends.once(_distinct, cluster) if distinct and len(ends) > 1 else ends:
                yield Target(*end, path.service, path.port)


def _end(workload: Workload, target: int | str, protocol: str) -> Iterator[_End]:
    lasting = (p for p in workload.ports if p.container.keeps_running)
    named = (p.number for p in lasting if (p.name, p.protocol) == (str(target), protocol))
    number = target if isinstance(target, int) and target else next(named, None)
    if number and workload.spread is not Spread.UNTIL_DONE:
        yield workload, pod_port(workload, number, protocol)


def _distinct(ends: Candidates[_End], cluster: Cluster) -> list[_End]:
    return [some[0] for some in grouped(ends, lambda e: (likeness(cluster, e[0]), e[1])).values()]


def likeness(cluster: Cluster, server: Workload) -> Hashable:
    """Equal for pods at which every client fares alike."""
    index = policy_index(cluster)
    as_peer = Direction.EGRESS in index.directions and index.as_peer(server)
    return as_subject(cluster, server), as_peer, server.namespace, server.on_host_network


def best_answer(
    cluster: Cluster, source: Party, targets: Iterable[Target]
) -> tuple[Decision, Target] | None:
    """One target that can be reached is enough. `None` if there are none."""
    answers = []
    for target in targets:
        answers.append((may_reach(cluster, source, target.party, target.port), target))
        if isinstance(answers[-1][0], Allowed):
            break
    return min(answers, key=lambda answer: rank(answer[0]), default=None)
