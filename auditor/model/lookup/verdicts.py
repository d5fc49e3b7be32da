"""What a lookup can come to, and the questions that it asks on the way."""

from collections.abc import Sequence
from typing import Protocol, TypeVar

from msgspec import Struct

from auditor.documents.fields import Field
from auditor.model.candidates import Candidates
from auditor.model.cluster import Cluster
from auditor.model.doubts import Unseen
from auditor.model.gaps import Gap
from auditor.model.labels import Mismatch
from auditor.model.resources import Resource

T = TypeVar("T")


class NearMiss(Struct, frozen=True):
    """`similar` would match after one small change `at` a field of the reference.

    `correction` is the text to write there, unless another would do too, or a gap may supply what
    is asked for as it stands. A selector's near miss has the `mismatch`.
    """

    similar: Resource
    at: Field
    correction: str = ""
    mismatch: Mismatch | None = None

    @property
    def doubts(self) -> Sequence[Unseen]:
        return ()


class Absent(Struct, frozen=True):
    """`similar` is a look-alike, or would match but for its namespace. No gap may supply it.

    `sign` is the object which shows that it was meant to be in the input, if any does. If it
    `is_renamed`, that is an installer's add-on, which goes by another name or label here.
    """

    unseen: Unseen
    similar: Resource | None = None
    mismatch: Mismatch | None = None
    sign: Resource | None = None
    is_renamed: bool = False

    @property
    def doubts(self) -> Sequence[Unseen]:
        return (self.unseen,)


Miss = NearMiss | Absent


class Search(Protocol[T]):
    def matches(self) -> Candidates[T]: ...

    def undecided(self) -> Gap | None:
        """If a variable or an encrypted value, on either side, could make a match."""

    def own_gap(self) -> Gap | None:
        """One that is known to supply this very name or label."""

    def any_gap(self) -> Gap | None: ...

    def near_miss(self, gap: Gap | None) -> Miss | None:
        """What comes so close that it counts for more than the gap, if there is one."""

    def presumed_gap(self) -> Gap | None:
        """One that follows from what the input lacks altogether."""

    def absent(self) -> Absent: ...


class Wanted(Protocol[T]):
    def search(self, cluster: Cluster, by: Resource) -> Search[T]: ...
