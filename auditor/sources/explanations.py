"""What a source can tell an editor about a name in one of its files."""

from collections.abc import Callable, Sequence

from msgspec import Struct

from auditor.documents.fields import Field
from auditor.documents.source import Location


class Explanation(Struct, frozen=True):
    """`lines` are shown as they are, so they hold no secret.

    `deciding` are the definitions in force, and `mentions` all that define or use the name.
    """

    lines: Sequence[str]
    deciding: Sequence[Field] = ()
    mentions: Sequence[Field] = ()


class Explanations(Struct, frozen=True, eq=False):
    """A fact: `explain` is given the word under the cursor."""

    explain: Callable[[Location], Explanation | None]
