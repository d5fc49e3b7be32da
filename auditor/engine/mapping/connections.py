"""The connections between workloads that a change opens or closes."""

import json
import sys
from collections.abc import Hashable, Iterator

from auditor.documents.fields import Field
from auditor.engine.mapping.differences import Difference
from auditor.findings.breaks import Journey
from auditor.findings.wording import listing
from auditor.model.candidates import Candidates
from auditor.model.cluster import Cluster, grouped, per_cluster
from auditor.model.policies import OpaquePolicy, Policy
from auditor.model.resources import Resource
from auditor.model.workloads import Workload
from auditor.network.change.objects import object_changes
from auditor.network.inventory.clients import admission, calls, explained
from auditor.network.inventory.entries import ROUTE, Entry, inner_name
from auditor.network.network_policy.enforcement import policies_in_force, unenforcing_plugin
from auditor.network.network_policy.evaluation import Allowed, Decision, Denied, behind, likeness
from auditor.network.network_policy.selection import AnyPolicy, Selecting, policy_index
from auditor.network.path.hops import Hop, State
from auditor.network.selectors import owners

# Pairs of a client and a port. It keeps a change to every pod of a large cluster to seconds.
_MAX_PAIRS = 100_000
_MAX_NAMED = 3


def connection_differences(
    old: Cluster, new: Cluster, pairs: dict[Entry, Entry]
) -> Iterator[Difference]:
    """Between workloads and Services that both states have."""
    kept, earlier = object_changes(old, new).kept, {w.resource: w for w in old.workloads}
    clients = {
        w: earlier[kept[w.resource]] for w in new.workloads if kept.get(w.resource) in earlier
    }
    ports = {
        now.journeys[0]: then.journeys[0]
        for now, then in pairs.items()
        if now.kind != ROUTE and now.journeys and then.journeys
    }
    yield from _calls(old, new, clients, ports)
    if policies_in_force(old) or policies_in_force(new):
        yield from _admissions(old, new, clients, ports)
    yield from _policies(old, new)


def _policies(old: Cluster, new: Cluster) -> Iterator[Difference]:
    """They also decide for pods and addresses that the input does not show."""
    before, after = _policy_objects(old), _policy_objects(new)
    for name, policy in after.items():
        if name not in before:
            yield Difference("added", str(policy), policy.at)
        elif edit := _first_edit(_rules(before[name]), _rules(policy)):
            yield Difference("changed", f"the rules of {policy}", edit[0], edit[1], policy.at)
    for name, policy in before.items():
        if name not in after:
            yield Difference("removed", str(policy), policy.at, old=True)


def _policy_objects(cluster: Cluster) -> dict[str, Resource]:
    policies: list[AnyPolicy] = [*cluster.facts(Policy), *cluster.facts(OpaquePolicy)]
    return {policy.resource.id: policy.resource for policy in policies}


def _rules(policy: Resource) -> Field:
    return policy.spec or policy.root["specs"]


def _first_edit(old: Field, new: Field) -> tuple[Field, bool] | None:
    """The first value that differs, and whether only the old side has it."""
    if old.value == new.value:
        return None
    steps: list[str | int] = []
    if isinstance(old.value, dict) and isinstance(new.value, dict):
        steps += {**new.value, **old.value}
    elif isinstance(old.value, list) and isinstance(new.value, list):
        steps += range(max(len(old.value), len(new.value)))
    inner = filter(None, (_first_edit(old[step], new[step]) for step in steps))
    return next(inner, (new, False) if new else (old, True))


def _calls(
    old: Cluster, new: Cluster, clients: dict[Workload, Workload], ports: dict[Journey, Journey]
) -> Iterator[Difference]:
    """What a workload's own settings name."""
    by_line = {now.port.root: (now, then) for now, then in ports.items()}
    for (client, line), at in calls(new).items():
        if isinstance(client, Workload) and client in clients and line in by_line:
            now, then = by_line[line]
            if (clients[client], then.port.root) not in calls(old):
                yield Difference("changed", f"{client} now calls {_target(now)}", at)
    callers = grouped(calls(old), lambda call: call[1])
    later: dict[object, tuple[int, Workload]]
    later = {before: (place, client) for place, (client, before) in enumerate(clients.items())}
    for now, then in ports.items():
        kept = filter(None, (later.get(client) for client, _ in callers.get(then.port.root, ())))
        for _, client in sorted(kept):
            if (client, now.port.root) not in calls(new):
                summary = f"{client} no longer calls {_target(now)}"
                at = calls(old)[clients[client], then.port.root]
                yield Difference("changed", summary, at, old=True)


def _target(journey: Journey) -> str:
    return f"{journey.port} of {journey.service}"


def _admissions(
    old: Cluster, new: Cluster, clients: dict[Workload, Workload], ports: dict[Journey, Journey]
) -> Iterator[Difference]:
    is_general = _circumstances(old) != _circumstances(new)
    everyone = owners(Candidates(clients))
    moved = [w for w in everyone if is_general or _standing(new, w) != _standing(old, clients[w])]
    room = _MAX_PAIRS
    flipped: dict[Hashable, list[list[Workload]]] = {}
    for now, then in ports.items():
        is_moved = _arrivals(new, now) != _arrivals(old, then)
        asked = everyone if is_moved else moved
        if (room := room - len(asked)) < 0:
            summary = f"too many connections may change; from {now.service} on, none is compared"
            yield Difference("unknown", summary, now.service.resource.at)
            return
        key = is_moved, _likeness(old, then), _likeness(new, now)
        if key not in flipped:
            answers = {
                w: (admission(old, clients[w], then.port), admission(new, w, now.port))
                for w in asked
            }
            flips = {w: _cause(*both) for w, both in answers.items() if _effect(*both)}
            flipped[key] = list(grouped(flips, flips.__getitem__).values())
        for alike in flipped[key]:
            was = admission(old, clients[alike[0]], then.port)
            is_ = admission(new, alike[0], now.port)
            before, after = explained(old, was, then.port), explained(new, is_, now.port)
            names = _some(sorted(alike, key=lambda w: (w, now.port.root) not in calls(new)))
            yield _flip(_effect(was, is_), names, before, after, now)


def _likeness(cluster: Cluster, journey: Journey) -> Hashable:
    """Equal for ports at which every client fares alike."""
    ends = behind(cluster, [journey.port], distinct=True)
    return tuple(
        (likeness(cluster, e.party), e.port) for e in ends if isinstance(e.party, Workload)
    )


def _effect(old: Decision | None, new: Decision | None) -> str:
    """An answer that turns undecided counts too, in the direction in which it may have gone."""
    if old is None or new is None:
        return ""
    if isinstance(old, Denied):
        return "" if isinstance(new, Denied) else "opened"
    if isinstance(old, Allowed):
        return "" if isinstance(new, Allowed) else "closed"
    return "closed" if isinstance(new, Denied) else "opened" if isinstance(new, Allowed) else ""


def _cause(*decisions: Decision | None) -> tuple[object, ...]:
    return tuple(
        (type(d), d.policies[0] if isinstance(d, Denied) else getattr(d, "policy", None))
        for d in decisions
    )


def _flip(effect: str, clients: str, before: Hop, after: Hop, journey: Journey) -> Difference:
    service = journey.service
    perhaps = "perhaps " * (State.UNKNOWN in (before.state, after.state))
    summary, at = f"{perhaps}for {clients}: {after.summary}", after.at
    is_old = at is None and before.at is not None
    if is_old:
        summary, at = f"{summary}; before, {before.summary}", before.at
    address, about = f"{inner_name(service)}:{journey.port}", service.resource.at
    return Difference(effect, summary, about if at is None else at, is_old, about, address)


def _some(workloads: list[Workload]) -> str:
    more = len(workloads) - _MAX_NAMED
    return listing([*workloads[:_MAX_NAMED], *[f"{more:,} more"] * (more > 0)])


def _circumstances(cluster: Cluster) -> object:
    """What may alter the answer for any pod."""
    labels = {each.name: each.metadata["labels"].value for each in cluster.of_kind("Namespace")}
    return bool(unenforcing_plugin(cluster)), {name: own for name, own in labels.items() if own}


def _standing(cluster: Cluster, workload: Workload) -> object:
    """What policies ask of a pod, and the policies that select it."""
    policies = _texts(cluster, policy_index(cluster).selecting(workload))
    account, on_host = workload.service_account, workload.on_host_network
    return workload.namespace, workload.labels, account, on_host, policies


@per_cluster
def _texts(cluster: Cluster, selecting: Selecting) -> list[set[str]]:
    text_of = _policy_texts(cluster).__getitem__
    return [set(map(text_of, selecting.certain)), set(map(text_of, selecting.possible))]


@per_cluster
def _policy_texts(cluster: Cluster) -> dict[AnyPolicy, str]:
    """Interned, so that those of two states are quick to compare."""
    policies: list[AnyPolicy] = [*cluster.facts(Policy), *cluster.facts(OpaquePolicy)]
    written = ([each.resource.id, each.resource.root.value] for each in policies)
    texts = (sys.intern(json.dumps(each, sort_keys=True, default=str)) for each in written)
    return dict(zip(policies, texts, strict=True))


def _arrivals(cluster: Cluster, journey: Journey) -> object:
    ends = behind(cluster, [journey.port], distinct=True)
    return [(e.port, _standing(cluster, e.party)) for e in ends if isinstance(e.party, Workload)]
