"""The one way to follow a reference, by name or by labels, to what it means."""

from typing import TypeVar

from auditor.model.candidates import Candidates
from auditor.model.cluster import Cluster
from auditor.model.gaps import Found, Unknown
from auditor.model.lookup.by_labels import Selected
from auditor.model.lookup.by_name import Named
from auditor.model.lookup.verdicts import Absent, Miss, NearMiss, Search, Wanted
from auditor.model.resources import Resource

__all__ = ["Absent", "Miss", "Named", "NearMiss", "Selected", "conclude", "resolve"]

T = TypeVar("T")


def resolve(
    cluster: Cluster, by: Resource, wanted: Wanted[T]
) -> Found[Candidates[T]] | Miss | Unknown:
    return conclude(cluster, wanted.search(cluster, by))


def conclude(cluster: Cluster, search: Search[T]) -> Found[Candidates[T]] | Miss | Unknown:
    """The first rung that applies decides. A setting, which is no object, starts here."""
    if found := search.matches():
        return Found(found)
    # Operators name siblings alike (`db-rw`, `db-ro`), so a gap for this very one beats a typo.
    if certain := search.undecided() or search.own_gap():
        return Unknown(certain)
    gap = search.any_gap()
    if miss := search.near_miss(gap):
        return miss
    if gap := gap or (None if cluster.complete else search.presumed_gap()):
        return Unknown(gap)
    return search.absent()
