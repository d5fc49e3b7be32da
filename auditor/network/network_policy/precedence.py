"""The order in which the policies of a workload's pods are asked."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from operator import attrgetter

from msgspec import Struct

from auditor.model.candidates import Candidates
from auditor.model.cluster import Cluster, grouped, per_cluster
from auditor.model.policies import Direction, Policy, PolicyRule
from auditor.network.network_policy.selection import Selecting

_TIER, _ORDER = attrgetter("tier"), attrgetter("order")


class Chain(Struct, frozen=True):
    """Rules of one policy and one `order`, of which the first to match counts."""

    policy: Policy
    order: float
    rules: Sequence[PolicyRule]


class Stage(Struct, frozen=True):
    """One tier. Its `steps` are asked in turn; the chains of one step, in any order."""

    steps: Sequence[Mapping[Policy, Chain]]
    isolating: Candidates[Policy]
    may_isolate: Candidates[Policy]


@per_cluster
def stages(cluster: Cluster, selecting: Selecting, direction: Direction) -> list[Stage]:
    possible = [each for each in selecting.possible if isinstance(each, Policy)]
    chains, found = _chains(cluster, direction), []
    for _, tier in groupby(sorted(selecting.certain + possible, key=_TIER), _TIER):
        policies = list(tier)
        steps = _steps([chain for policy in policies for chain in chains[policy]])
        isolating = [policy for policy in policies if direction in policy.isolates]
        unsure = (
            [policy for policy in isolating if policy in selecting.possible] if possible else []
        )
        sure = isolating[: len(isolating) - len(unsure)]
        found.append(Stage(list(steps), Candidates(sure), Candidates(unsure)))
    return found


@per_cluster
def _chains(cluster: Cluster, direction: Direction) -> dict[Policy, list[Chain]]:
    return {
        policy: [Chain(policy, *some) for some in grouped(rules, _ORDER).items()]
        for policy in cluster.facts(Policy)
        for rules in [policy.rules.get(direction, ())]
    }


def _steps(chains: list[Chain]) -> Iterator[dict[Policy, Chain]]:
    for _, alike in groupby(sorted(chains, key=_ORDER), _ORDER):
        tied = {chain.policy: chain for chain in alike}
        if all(policy.tie_break for policy in tied):
            yield from ({each: tied[each]} for each in sorted(tied, key=attrgetter("tie_break")))
        else:
            yield tied
