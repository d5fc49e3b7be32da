"""Selectors for the pods that an operator labels with the name of a custom resource."""

from collections.abc import Mapping
from fnmatch import fnmatchcase
from itertools import chain
from operator import itemgetter

from auditor.documents.derived import combine
from auditor.documents.fields import Field
from auditor.model.cluster import Cluster, grouped, per_cluster
from auditor.model.doubts import Unseen
from auditor.model.gaps import Gap
from auditor.model.labels import Difference, Mismatch, compare
from auditor.model.lookup.verdicts import Absent, NearMiss
from auditor.model.resources import Resource
from auditor.model.workloads import Spread, Workload

_KEY, _NAME = itemgetter(1), itemgetter(2)


def misspelt_owner(
    cluster: Cluster, entries: Mapping[str, Field], namespace: str | None, gap: Gap | None
) -> NearMiss | None:
    """The custom resource whose name the selector nearly has. With a `gap`, no fix is sure."""
    every = cluster.gaps_in(namespace).gathered(_labelled)
    near = (every.having(_KEY, key).typos_for(entries[key].text, _NAME) for key in entries)
    for operated, key, name in sorted(chain(*near), key=every.place_of):
        owner = _by_id(cluster)[operated.subject][0]
        mismatch = compare(_pods_of(owner, key), entries, key)
        return NearMiss(owner, entries[key], "" if gap else name, mismatch)
    return None


def unlabelled_by_owner(
    cluster: Cluster, entries: Mapping[str, Field], namespace: str | None
) -> Absent | None:
    """The custom resource that the selector names, if its pods lack one of the other keys."""
    every = cluster.gaps_in(namespace).gathered(_labelled)
    named = [it for k in entries for it in every.having(_KEY, k).having(_NAME, entries[k].text)]
    if len({operated for operated, *_ in named}) != 1:
        return None
    operated, key, _ = min(named, key=every.place_of)
    for wanted in entries if operated.label_keys else ():
        if not any(fnmatchcase(wanted, pattern) for pattern in operated.label_keys):
            owner = _by_id(cluster)[operated.subject][0]
            mismatch = Mismatch(Difference.LACKING, _pods_of(owner, key), entries[wanted], None)
            return Absent(
                Unseen("gives the pods that label", expected=True), owner, mismatch, owner
            )
    return None


def _labelled(gap: Gap) -> list[tuple[Gap, str, str]]:
    return [(gap, key, name) for key, name in gap.labelled]


@per_cluster
def _by_id(cluster: Cluster) -> dict[str, list[Resource]]:
    return grouped(cluster.resources, lambda resource: resource.id)


def _pods_of(owner: Resource, key: str) -> Workload:
    """What its operator makes, of which only the label with its name is known."""
    template = owner.metadata["name"]
    for step in (key, "labels", "metadata"):
        template = combine({step: template}, owner.spec)
    return Workload(owner, template, Spread.REPLICAS)
