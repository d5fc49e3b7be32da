"""What a rule yields. Rules name fields; the engine turns them into lines."""

from collections.abc import Sequence
from enum import IntEnum

from msgspec import Struct

from auditor.documents.fields import Field
from auditor.findings.breaks import Breaks
from auditor.model.doubts import Doubt
from auditor.model.gaps import Gap


class Level(IntEnum):
    NOTE = 1
    WARNING = 2
    ERROR = 3

    def __str__(self) -> str:
        return self.name.lower()


class Label(Struct, frozen=True):
    field: Field
    message: str = ""


class Edit(Struct, frozen=True):
    """New text for one scalar or key. A rule offers it only where there is no other candidate."""

    field: Field
    replacement: str


class Finding(Struct, frozen=True):
    """`message` says what breaks, `at` is the line to edit, and `related` is the evidence.

    `level` is how bad it is if it is real, where that differs from the rule's. `unless` are the
    doubts that may lower it, and `breaks` the connections that it stops. Many findings of a rule
    that name the same `cure` are shown as one.
    """

    message: str
    at: Label
    related: Sequence[Label] = ()
    help: str = ""
    level: Level | None = None
    fix: Edit | None = None
    unless: Sequence[Doubt] = ()
    breaks: Sequence[Breaks] = ()
    cure: str = ""


class NotChecked(Struct, frozen=True):
    """A question that a rule had to leave open.

    `subject` is `Kind/namespace/name` or the like, and `what` the part of it left unchecked.
    """

    subject: str
    what: str
    gap: Gap
    at: Field | None = None
    may_break: Sequence[Breaks] = ()


class UnusedIgnore(Struct, frozen=True):
    """Known only once every cluster is audited, so the engine hands these to the rules last."""

    name: str
    at: Field
    cause: str = "there is no such finding here"
