"""The programs that bring a unit's objects into the cluster."""

from auditor.documents.fields import Field
from auditor.records import record


@record(eq=False)
class Applier:
    """What applies a unit. `at` is the line that decides whether it prunes.

    It `prunes` objects that leave the unit (`None`: a person decides each time), and `cascades`
    if it also deletes them when the whole unit goes. One that applies `client_side` works out a
    patch itself. One that `forces` deletes and recreates an object that it cannot update.
    In a cluster, `unit` is the `Resource.unit` of the objects that it applies.
    """

    name: str
    at: Field | None = None
    prunes: bool | None = None
    cascades: bool | None = None
    client_side: bool = True
    forces: bool = False
    unit: str = ""

    def __str__(self) -> str:
        return self.name


HELM = Applier("Helm", prunes=True, cascades=True)
