"""Selectors for the pods that an operator labels with the name of a custom resource."""

from collections.abc import Mapping
from fnmatch import fnmatchcase
from operator import attrgetter

from auditor.documents.derived import combine
from auditor.documents.fields import Field
from auditor.model.cluster import Cluster
from auditor.model.doubts import Unseen
from auditor.model.gaps import Gap
from auditor.model.labels import Difference, Mismatch, compare
from auditor.model.lookup.verdicts import Absent, NearMiss
from auditor.model.near_miss import is_typo
from auditor.model.resources import Resource
from auditor.model.workloads import Spread, Workload

_LABELLED = attrgetter("labelled")


def misspelt_owner(
    cluster: Cluster, entries: Mapping[str, Field], namespace: str | None, gap: Gap | None
) -> NearMiss | None:
    """The custom resource whose name the selector nearly has. With a `gap`, no fix is sure."""
    for operated in cluster.gaps_in(namespace).where(_LABELLED):
        for key, name in operated.labelled:
            if key in entries and is_typo(entries[key].text, name):
                owner = next(item for item in cluster.resources if item.id == operated.subject)
                mismatch = compare(_pods_of(owner, key), entries, key)
                return NearMiss(owner, entries[key], "" if gap else name, mismatch)
    return None


def unlabelled_by_owner(
    cluster: Cluster, entries: Mapping[str, Field], namespace: str | None
) -> Absent | None:
    """The custom resource that the selector names, if its pods lack one of the other keys."""
    named = [
        (operated, key)
        for operated in cluster.gaps_in(namespace).where(_LABELLED)
        for key, name in operated.labelled
        if key in entries and entries[key].text == name
    ]
    if len({operated for operated, _ in named}) != 1:
        return None
    operated, key = named[0]
    for wanted in entries if operated.label_keys else ():
        if not any(fnmatchcase(wanted, pattern) for pattern in operated.label_keys):
            owner = next(item for item in cluster.resources if item.id == operated.subject)
            mismatch = Mismatch(Difference.LACKING, _pods_of(owner, key), entries[wanted], None)
            return Absent(
                Unseen("gives the pods that label", expected=True), owner, mismatch, owner
            )
    return None


def _pods_of(owner: Resource, key: str) -> Workload:
    """What its operator makes, of which only the label with its name is known."""
    template = owner.metadata["name"]
    for step in (key, "labels", "metadata"):
        template = combine({step: template}, owner.spec)
    return Workload(owner, template, Spread.REPLICAS)
