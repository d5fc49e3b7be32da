"""Which policies select a workload's pods, and which may have a peer for them."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from functools import cached_property
from typing import Any

from msgspec import Struct

from auditor.documents.fields import Field, is_unresolved
from auditor.model.candidates import Candidates, inverted
from auditor.model.cluster import Cluster, per_cluster
from auditor.model.label_index import pod_index
from auditor.model.labels import LabelSelector, all_of
from auditor.model.policies import Action, Direction, OpaquePolicy, Policy
from auditor.model.policy_peers import Block, Domain, Entity
from auditor.model.relation import stands_beside
from auditor.model.workloads import Workload
from auditor.network.network_policy.enforcement import policies_in_force
from auditor.network.network_policy.matching import Party, meets, namespace_matches, same_namespace

AnyPolicy = Policy | OpaquePolicy
_Pair = tuple[str, str]


class Selecting(Struct, frozen=True):
    """`possible` policies may select the pods, or have rules that are not evaluated.

    Pods that are selected alike share the lists.
    """

    certain: Candidates[Policy]
    possible: Candidates[AnyPolicy]


class _Asked:
    """The labels that some selectors ask about."""

    def __init__(self, roots: Iterable[Field]) -> None:
        selectors = list(map(LabelSelector, roots))
        self._pairs = {pair for selector in selectors for pair in selector.pairs.items()}
        self._any_value = {each["key"].text for s in selectors for each in s.expressions}
        self._keys = self._any_value | {key for key, _ in self._pairs}

    def traits(self, workload: Workload) -> Hashable:
        """Equal for pods with known labels that none of the selectors can tell apart."""
        labels = (p for p in workload.labels.items() if p in self._pairs or p[0] in self._any_value)
        added = (pair for pair in workload.added_labels.items() if pair[0] in self._keys)
        return workload.namespace, workload.namespace or workload.resource.batch, *labels, (*added,)


class PolicyIndex:
    """Files each policy under its namespace and the rarest label that it asks for."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._vague = set(pod_index(cluster).undecided)
        self._added = {key for workload in cluster.workloads for key in workload.added_labels}
        self._answers: dict[Workload, Selecting] = {}
        self._parts: dict[Hashable, Selecting] = {}
        self._in_force = Candidates(policies_in_force(cluster))
        self._all = Candidates[AnyPolicy]([*self._in_force, *cluster.facts(OpaquePolicy)])
        self.directions = {way for policy in self._all for way in policy.directions}
        rules = [rule for each in self._in_force for some in each.rules.values() for rule in some]
        self.only_admits = all(rule.action is Action.ALLOW for rule in rules)
        self.has_rules_for_some_pods = any(rule.condition for rule in rules)
        self._names = Counter(own.id for own in {policy.resource for policy in self._all})
        self._filed: dict[str | None, dict[_Pair | None, Candidates[AnyPolicy]]] = {}
        pairs = self._rarest([policy.pods for policy in self._all])
        for policy, pair in zip(self._all, pairs, strict=True):
            namespace = None if policy.cluster_wide else policy.resource.namespace
            self._filed.setdefault(namespace, {}).setdefault(pair, Candidates()).append(policy)

    def selecting(self, workload: Workload) -> Selecting:
        if workload not in self._answers:
            parts = self.parts(workload)
            certain = self._in_force.union(*(part.certain for part in parts))
            possible = self._all.union(*(part.possible for part in parts))
            self._answers[workload] = Selecting(certain, possible)
        return self._answers[workload]

    def parts(self, workload: Workload) -> list[Selecting]:
        """The answer of each file, which many pods share even if each has a policy of its own."""
        found = []
        for filed in self._files(workload):
            asked = len(filed) > 1 and workload not in self._vague and filed.once(self._asked_by)
            key = filed, asked.traits(workload) if asked else workload
            if key not in self._parts:
                self._parts[key] = part = Selecting(Candidates(), Candidates())
                for policy in filed:
                    selects = self._selects(policy, workload)
                    if selects and isinstance(policy, Policy):
                        part.certain.append(policy)
                    elif selects is not False:
                        part.possible.append(policy)
            found.append(self._parts[key])
        return found

    def place_of(self, policy: Policy) -> int:
        return self._in_force.place_of(policy)

    def as_peer(self, party: Party) -> Hashable:
        """Equal for parties that no rule can tell apart."""
        if isinstance(party, Workload) and party not in self._vague and self._asked_of_peers:
            return self._asked_of_peers.traits(party), party.on_host_network
        return party

    def with_peer_for(self, party: Party, direction: Direction) -> list[list[Policy]]:
        """Between them, these lists have each policy with a rule that may cover the party."""
        if not isinstance(party, Workload) or party in self._vague:
            return [self._in_force]
        filed = self._in_force.once(self._by_peer, direction)
        return [filed[pair] for pair in (None, *party.labels.items()) if pair in filed]

    def _by_peer(self, _: object, direction: Direction) -> dict[_Pair | None, list[Policy]]:
        rules = [(each, rule) for each in self._in_force for rule in each.rules.get(direction, ())]
        peers = [(policy, peer.pods) for policy, rule in rules for peer in rule.peers]
        filed: dict[_Pair | None, list[Policy]] = {None: [p for p, r in rules if not r.peers]}
        for (policy, root), pair in zip(peers, self._rarest([p[1] for p in peers]), strict=True):
            filed.setdefault(None if LabelSelector(root).is_malformed else pair, []).append(policy)
        return filed

    def _rarest(self, roots: list[Field]) -> list[_Pair | None]:
        """For each selector, one of the entries that only a pod's template can satisfy."""
        plain = [
            [
                (key, value.text)
                for key, value in LabelSelector(root).entries.items()
                if not (value.unresolved or is_unresolved(key) or key in self._added)
            ]
            for root in roots
        ]
        uses = Counter(pair for some in plain for pair in some)
        return [min(some, key=uses.__getitem__, default=None) for some in plain]

    def _files(self, workload: Workload) -> Iterator[Candidates[AnyPolicy]]:
        is_vague = workload in self._vague
        for namespace in (workload.namespace, None) if workload.namespace else self._filed:
            filed = self._filed.get(namespace, {})
            pairs = filed if is_vague else (None, *workload.labels.items())
            yield from (filed[pair] for pair in pairs if pair in filed)

    def _asked_by(self, policies: list[AnyPolicy]) -> _Asked | None:
        """`None` if more than labels and the namespace decide."""
        if any(isinstance(each, Policy) and each.subject.condition for each in policies):
            return None
        has_twins = any(self._names[each.resource.id] > 1 for each in policies)
        return None if has_twins else _Asked(policy.pods for policy in policies)

    @cached_property
    def _asked_of_peers(self) -> _Asked | None:
        peers = [peer for policy in self._in_force for peer in policy.peers]
        is_plain = all(isinstance(p.condition, Block | Domain | Entity | None) for p in peers)
        return _Asked(peer.pods for peer in peers) if is_plain else None

    def _selects(self, policy: AnyPolicy, workload: Workload) -> bool | None:
        own = policy.resource
        reaches = policy.cluster_wide or same_namespace(own, workload.resource)
        if isinstance(policy, Policy) and (policy.cluster_wide or policy.subject.condition):
            cluster, subject = self._cluster, policy.subject
            within = namespace_matches(cluster, subject.namespaces, workload.namespace)
            reaches = all_of((reaches, within, meets(cluster, policy, subject.condition, workload)))
        if policy.pods.value == {}:  # Such a policy meets every workload of its namespace.
            selects = reaches
        else:
            selects = all_of((reaches, LabelSelector(policy.pods).matches_pods(workload)))
        has_twin = self._names[own.id] > 1
        if has_twin and not stands_beside(self._cluster, workload.resource, own):
            # Another definition is nearer, so this one can only add doubt.
            return selects and None
        return selects


@per_cluster
def policy_index(cluster: Cluster) -> PolicyIndex:
    return PolicyIndex(cluster)


@per_cluster
def selected_pods(cluster: Cluster) -> dict[Policy, Candidates[Workload]]:
    """For each policy, the workloads that it selects or may."""
    index, policies = policy_index(cluster), policies_in_force(cluster)
    lists: dict[Workload, list[Candidates[Any]]] = {
        workload: [some for part in index.parts(workload) for some in (part.certain, part.possible)]
        for workload in (cluster.workloads if policies else ())
    }
    found = inverted(lists)
    return {policy: found.get(policy) or Candidates() for policy in policies}
