"""How each file and unit ended. engine/results/ledger.py keeps this record."""

from collections.abc import Callable, Collection, Sequence
from enum import StrEnum

from msgspec import Struct

FILE = "file"
UNREACHED = "the change does not reach it"


def asks_for_fetch(remedy: str) -> bool:
    return "--fetch" in remedy


class Ending(StrEnum):
    AUDITED = "audited"
    NOT_CHECKED = "not checked"
    EXCLUDED = "excluded"
    NOT_KUBERNETES = "not Kubernetes"


class Covered(Struct, frozen=True):
    """A file, a folder that was left out whole, or a unit of this `kind` and `variant`.

    One that is audited in part has a `reason` too. That comes from the gap of this `subject`, which
    the config file may have `accepted`. Input that its applier would refuse counts as audited,
    since the refusal is a finding.
    """

    kind: str
    path: str
    ending: Ending
    reason: str = ""
    variant: str = ""
    objects: int = 0
    subject: str = ""
    remedy: str = ""
    accepted: bool = False
    may_lack_objects: bool = False  # some gap of its own may stand for them
    unused: str = ""  # why nothing deploys it
    modelled: str = ""  # the chart and version that were modelled from values, and not rendered


class Whereabouts(Struct, frozen=True):
    """Where an earlier audit had a finding, and the messages of what it left unchecked."""

    path: str
    object: str = ""
    clusters: Sequence[str] = ()
    evidence: Sequence[str] = ()
    open_before: Collection[str] = ()


class Coverage(Struct, frozen=True):
    """Unless it is `complete`, the audit itself failed somewhere, and the exit code is 2.

    `looked_for` says whether an earlier finding would have been found again. Only then is its
    absence a reason to call it gone.
    """

    units: Sequence[Covered] = ()
    files: Sequence[Covered] = ()
    complete: bool = True
    looked_for: Callable[[Whereabouts], bool] = lambda _: False
