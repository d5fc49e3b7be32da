"""Which of several matching objects is meant, when the input holds alternatives."""

from collections.abc import Sequence
from typing import Protocol, TypeVar

from auditor.model.cluster import grouped
from auditor.model.resources import Resource, nearness


class _HasResource(Protocol):
    @property
    def resource(self) -> Resource: ...


T = TypeVar("T", bound=_HasResource)


def meant_by(subject: Resource, matches: Sequence[T]) -> list[T]:
    """The matches that will really stand beside `subject`.

    Of objects defined twice, the nearest is kept. Where a namespace is unknown, only the nearest
    objects are taken to share it.
    """
    if len(matches) < 2:
        return list(matches)
    certain = [m for m in matches if subject.namespace and m.resource.namespace is not None]
    certain = certain or _applied_with(subject, matches)
    return [
        max(alike, key=lambda match: nearness(subject, match.resource))
        for alike in grouped(certain, lambda m: (m.resource.kind, m.resource.name)).values()
    ]


def _applied_with(subject: Resource, matches: Sequence[T]) -> list[T]:
    """Those of its unit; for a plain file, or failing that, those of the nearest folder."""
    in_unit = [match for match in matches if match.resource.unit == subject.unit]
    if in_unit and subject.unit != subject.source:
        return in_unit
    best = max(nearness(subject, match.resource)[1:] for match in matches)
    return [match for match in matches if nearness(subject, match.resource)[1:] == best]
