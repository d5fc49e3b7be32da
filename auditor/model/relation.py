"""Which objects are applied together, and which is meant when the input holds alternatives."""

from enum import Enum, auto
from typing import TypeVar

from auditor.model.candidates import Candidates
from auditor.model.cluster import Cluster, per_cluster
from auditor.model.resources import Resource, may_share_namespace, nearness
from auditor.model.services import Service
from auditor.model.workloads import Workload

Held = Resource | Workload | Service
H = TypeVar("H", bound=Held)


class Relation(Enum):
    TOGETHER = auto()  # of one unit, or in plain files of one folder
    SAME_CLUSTER = auto()
    APART = auto()  # they may be unrelated examples
    ALTERNATIVES = auto()  # two definitions of one object


def relation(cluster: Cluster, one: Resource, other: Resource) -> Relation:
    if are_alternatives(one, other):
        return Relation.ALTERNATIVES
    if may_exclude(one, other):
        return Relation.APART
    if applied_together(one, other):
        return Relation.TOGETHER
    if one.kind == other.kind == "Service" and _select_alike(one, other):
        return Relation.APART
    are_placed = one.namespace is not None and other.namespace is not None
    return Relation.SAME_CLUSTER if are_placed or cluster.complete else Relation.APART


def _select_alike(one: Resource, other: Resource) -> bool:
    """Two Services for the same pods, kept apart, are likely two ways to expose them.

    One that runs is no mere choice.
    """
    if one.observed or other.observed:
        return False
    selector = one.spec["selector"].value
    is_beside = may_share_namespace(one.namespace, other.namespace)
    return is_beside and bool(selector) and selector == other.spec["selector"].value


def may_exclude(one: Resource, other: Resource) -> bool:
    """Two objects of a kind under different conditions may be the branches of one choice."""
    conditions = {one.condition, other.condition}
    return one.kind == other.kind and len(conditions) == 2 and all(conditions)


@per_cluster
def conditional(cluster: Cluster) -> dict[int, Resource]:
    """The objects with a condition, by the identity of their data."""
    return {id(each.root.value): each for each in cluster.facts(Resource) if each.condition}


def applied_together(one: Resource, other: Resource) -> bool:
    return one.batch == other.batch


def written_together(one: Resource, other: Resource) -> bool:
    """Stricter, for what a folder often holds a choice of: network plugins, or lists of nodes."""
    return one.unit == other.unit


def are_alternatives(one: Resource, other: Resource) -> bool:
    same_name = (one.kind, one.name) == (other.kind, other.name)
    return one is not other and same_name and may_share_namespace(one.namespace, other.namespace)


def resource_of(item: Held) -> Resource:
    return item if isinstance(item, Resource) else item.resource


def name_of(item: Held) -> str:
    return resource_of(item).name


def batch_of(item: Held) -> str:
    return resource_of(item).batch


def unit_of(item: Held) -> str:
    return resource_of(item).unit


def applied_with(subject: Resource, items: Candidates[H]) -> Candidates[H]:
    return items.having(batch_of, subject.batch)


def meant_by(cluster: Cluster, subject: Resource, matches: Candidates[H]) -> Candidates[H]:
    """The matches that will really stand beside `subject`.

    Of an object that is defined twice, only the nearest definitions count, whether or not they
    match. Where a namespace is unknown, only the nearest objects are taken to share it.
    """
    standing = standing_beside(cluster, subject, matches)
    if subject.namespace and (certain := standing.where(_has_namespace)):
        return certain
    return applied_with(subject, standing) or nearest(subject, standing)


def standing_beside(cluster: Cluster, subject: Resource, items: Candidates[H]) -> Candidates[H]:
    if not items.where(_shares_name, cluster):
        return items
    # All objects of one place see the same, so the first stands for them.
    place = subject.namespace, subject.unit, subject.source
    return items.where(_stands_beside, cluster, _first_at(cluster).setdefault(place, subject))


def stands_beside(cluster: Cluster, subject: Resource, other: Resource) -> bool:
    """Whether no other definition of `other` is nearer to `subject`."""
    if not _shares_name(other, cluster):
        return True
    namespaces = other.namespace or subject.namespace, subject.namespace
    twins = _definitions(cluster, other.kind, other.name, other.group, *namespaces)

    def rank(resource: Resource) -> tuple[object, ...]:
        return _is_whole(resource), nearness(subject, resource)

    return twins in ([], [other]) or rank(other) >= rank(
        nearest(subject, twins.where(_is_whole) or twins)[0]
    )


def nearest(subject: Resource, items: Candidates[H]) -> Candidates[H]:
    """Those of the highest `nearness`."""
    folders = (items.having(unit_of, subject.unit) or items).once(_shallowest_below)
    own = _folder(subject)
    holders = (own[:length] for length in range(len(own), -1, -1))
    return next((folders[folder] for folder in holders if folder in folders), items)


def _shallowest_below(items: Candidates[H]) -> dict[tuple[str, ...], Candidates[H]]:
    depths: dict[tuple[str, ...], int] = {}
    found: dict[tuple[str, ...], list[H]] = {}
    for item in sorted(items, key=lambda item: len(_folder(item))):
        own = _folder(item)
        for folder in (own[:length] for length in range(len(own) + 1)):
            if depths.setdefault(folder, len(own)) == len(own):
                found.setdefault(folder, []).append(item)
    return {folder: Candidates(some) for folder, some in found.items()}


def _folder(item: Held) -> tuple[str, ...]:
    return tuple(resource_of(item).source.split("/")[:-1])


@per_cluster
def _definitions(
    cluster: Cluster, kind: str, name: str, group: str, namespace: str | None, beside: str | None
) -> Candidates[Resource]:
    return Candidates(
        twin
        for twin in cluster.named_in(kind, name, namespace)
        if twin.group == group and may_share_namespace(twin.namespace, beside)
    )


@per_cluster
def _first_at(_: Cluster) -> dict[object, Resource]:
    return {}


def _has_namespace(item: Held) -> bool:
    return item.namespace is not None


def _shares_name(item: Held, cluster: Cluster) -> bool:
    resource = resource_of(item)
    return len(cluster.named(resource.kind, resource.name)) > 1


def _stands_beside(item: Held, cluster: Cluster, subject: Resource) -> bool:
    return stands_beside(cluster, subject, resource_of(item))


def _is_whole(resource: Resource) -> bool:
    """A patch names an object without defining it."""
    return any(resource.spec[key] for key in ("selector", "ports", "externalName", "containers"))
