"""Names that are a character or two apart on purpose."""

import re

from auditor.network.spelling import is_typo

_INSIDE = re.compile(r"(?<![a-z])int(?=ernal|(?![a-z]))")


def is_slip(written: str, meant: str) -> bool:
    """A typo, unless one is the `internal` and the other the `external` of a pair."""
    return is_typo(written, meant) and _INSIDE.sub("ext", written) != _INSIDE.sub("ext", meant)
