"""What a source adds to the plan of an upgrade."""

from collections.abc import Callable

from msgspec import Struct

from auditor.documents.fields import Field
from auditor.model.cluster import Cluster


class Task(Struct, frozen=True, eq=False):
    """Something to do for the step that is being loaded, which is no fault of the input.

    It is left out where the rest of the cluster's input shows that it `is_settled`.
    """

    text: str
    at: Field | None = None
    is_settled: Callable[[Cluster], bool] | None = None
