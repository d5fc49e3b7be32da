"""What could make a finding untrue. Rules state doubts, and the engine weighs them."""

from msgspec import Struct

from auditor.model.resources import Resource


class Unseen(Struct, frozen=True):
    """Something that the input lacks would put it right. `does` says how: "makes such pods".

    With a `kind`, a gap that may supply such an object leaves the question open. It is `expected`
    if the input shows that it was meant to be here: its workload or a look-alike is applied with
    it, the repository installs the product that needs it, or it was there before this change.

    Three fields tell a chart's fault from input that it waits for. `absent_kind` and `absent_name`
    are those of an object which is named in vain. What is `left_to_installer`, such as outside
    callers, no chart can know.
    """

    does: str
    kind: str = ""
    namespace: str | None = None
    name: str | None = None
    expected: bool = False
    absent_kind: str = ""
    left_to_installer: bool = False
    absent_name: str = ""

    def __str__(self) -> str:
        return f"nothing outside these files {self.does}"


class Assumes(Struct, frozen=True):
    """Something likely about intent, a program or a machine, which no file could show.

    What it assumes `of_nodes` is not even likely of an example, which may go to any cluster.
    """

    clause: str
    of_nodes: bool = False

    def __str__(self) -> str:
        return self.clause


class AtVersion(Struct, frozen=True):
    """A version or default of a component, where nothing in the input shows it."""

    clause: str

    def __str__(self) -> str:
        return self.clause


class Apart(Struct, frozen=True):
    """Two objects conflict only if they meet, and unrelated examples never do."""

    one: Resource
    other: Resource

    def __str__(self) -> str:
        return "both are applied to one cluster"


class WithValues(Struct, frozen=True):
    """It shows only with these `flags`. If it is `partial`, further values put it right."""

    flags: str
    partial: bool = False

    def __str__(self) -> str:
        return "no further value is set" if self.partial else ""


Doubt = Unseen | Assumes | AtVersion | Apart | WithValues
