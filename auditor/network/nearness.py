"""Which of several matching objects is meant, when the input holds alternatives."""

from collections.abc import Sequence
from typing import Protocol, TypeVar

from auditor.model.cluster import Cluster
from auditor.model.resources import Resource, may_share_namespace, nearness


class _HasResource(Protocol):
    @property
    def resource(self) -> Resource: ...


T = TypeVar("T", bound=_HasResource)


def meant_by(cluster: Cluster, subject: Resource, matches: Sequence[T]) -> list[T]:
    """The matches that will really stand beside `subject`.

    Of an object that is defined twice, only the nearest definitions count, whether or not they
    match. Where a namespace is unknown, only the nearest objects are taken to share it.
    """
    standing = [match for match in matches if stands_beside(cluster, subject, match.resource)]
    certain = [m for m in standing if subject.namespace and m.resource.namespace is not None]
    return certain or (_applied_with(subject, standing) if standing else [])


def stands_beside(cluster: Cluster, subject: Resource, other: Resource) -> bool:
    """Whether no other definition of `other` is nearer to `subject`."""
    if len(cluster.named(other.kind, other.name)) < 2:
        return True
    twins = [
        twin
        for twin in cluster.namesakes(other.kind, other.name, other.namespace or subject.namespace)
        if twin is not other and twin.group == other.group
        if may_share_namespace(twin.namespace, subject.namespace)
    ]

    def rank(resource: Resource) -> tuple[object, ...]:
        return _is_whole(resource), nearness(subject, resource)

    return not twins or rank(other) >= max(map(rank, twins))


def _is_whole(resource: Resource) -> bool:
    """A patch names an object without defining it."""
    return any(resource.spec[key] for key in ("selector", "ports", "externalName", "containers"))


def _applied_with(subject: Resource, matches: Sequence[T]) -> list[T]:
    """Those of its unit; for a plain file, or failing that, those of the nearest folder."""
    in_unit = [match for match in matches if match.resource.unit == subject.unit]
    is_plain = subject.unit.lower().endswith((".yaml", ".yml", ".json"))
    if in_unit and not is_plain:
        return in_unit
    best = max(nearness(subject, match.resource)[1:] for match in matches)
    return [match for match in matches if nearness(subject, match.resource)[1:] == best]
