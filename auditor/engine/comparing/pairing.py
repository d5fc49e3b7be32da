"""Recognises a cluster or a finding again after a change."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence

from msgspec import Struct

from auditor.engine.grouping.assembly import Assembled
from auditor.engine.results import read_errors
from auditor.findings.report import Result
from auditor.model.cluster import pair_off

_RELEASE_NUMBER = re.compile(r"(?<![\d.])\d+\.\d+(\.\d+)?(?![\d.])")


def predecessors(old: Sequence[Assembled], new: Sequence[Assembled]) -> dict[str, Assembled]:
    """For the name of each new cluster that is not new, its old state.

    An inferred name changes when a folder is renamed or a second environment appears. Such a
    cluster continues the vanished one with which it has most in common.
    """
    vanished = {assembled.cluster.name: assembled for assembled in old}
    names = [assembled.cluster.name for assembled in new]
    pairs = {name: vanished.pop(name) for name in names if name in vanished}
    holders: dict[str, list[str]] = {}
    for name, assembled in vanished.items():
        for mark in _marks(assembled):
            holders.setdefault(mark, []).append(name)
    shared = Counter(
        (assembled.cluster.name, holder)
        for assembled in new
        if holders and assembled.cluster.name not in pairs
        for mark in _marks(assembled)
        for holder in holders.get(mark, ())
    )
    for (name, holder), count in sorted(shared.items(), key=lambda item: (-item[1], item[0])):
        if name not in pairs and holder in vanished and 2 * count >= _size(vanished[holder]):
            pairs[name] = vanished.pop(holder)
    return pairs


def _marks(assembled: Assembled) -> set[str]:
    cluster = assembled.cluster
    return {
        *(loaded.unit.label for loaded in assembled.group.units),
        *(resource.id for resource in cluster.resources),
        *(f"Node/{node.name}" for node in cluster.nodes),
    }


def _size(assembled: Assembled) -> int:
    cluster = assembled.cluster
    return len({resource.id for resource in cluster.resources}) + len(cluster.nodes)


class Matched(Struct, frozen=True):
    new: list[Result]
    gone: list[Result]


def match_results(
    old: Sequence[Result], new: Sequence[Result], old_names: Mapping[str, str]
) -> Matched:
    """`old_names` gives each continued cluster's old name.

    A finding is new also if its level rose, or if it spread to a cluster that was free of it.
    """
    pairs: dict[int, int] = {}
    for key in _LIKENESSES:
        pair_off(old, new, key, pairs)
    fresh = [
        result
        for index, result in enumerate(new)
        if index not in pairs or _is_worse(old[pairs[index]], result, old_names)
    ]
    kept = set(pairs.values())
    return Matched(fresh, [result for index, result in enumerate(old) if index not in kept])


def _is_worse(old: Result, new: Result, old_names: Mapping[str, str]) -> bool:
    continued = {old_names[name] for name in new.clusters if name in old_names}
    return new.level > old.level or not continued <= set(old.clusters)


def _field(result: Result) -> tuple[str, ...]:
    """The fingerprint without the number that tells repeats apart."""
    context = read_errors.context_of(result)
    cause = read_errors.cause(result.message) if context else ""
    return result.fingerprint.partition(":")[0], context, cause


def _gist(result: Result) -> tuple[str, ...]:
    return result.rule.id, _RELEASE_NUMBER.sub("", result.message), read_errors.context_of(result)


# From the surest sign that two results are one finding to the weakest.
_LIKENESSES: tuple[Callable[[Result], Hashable], ...] = (
    lambda result: (_field(result), result.message),
    lambda result: (_gist(result), result.at.location.path),
    lambda result: (_field(result), result.at.location.text),  # its evidence changed
    _gist,  # its file was renamed
)
