"""Names that are a character or two apart on purpose."""

import re

from auditor.network.spelling import is_typo

_INWARD = re.compile(r"(?<![a-z])(?:int(?=ernal|(?![a-z]))|in(?=gress))")


def is_pair(one: str, other: str) -> bool:
    """Whether they differ only as `internal` and `external` do, or `ingress` and `egress`."""

    def outward(name: str) -> str:
        return _INWARD.sub(lambda found: "ext" if found[0] == "int" else "e", name)

    return one != other and outward(one) == outward(other)


def is_slip(written: str, meant: str) -> bool:
    return is_typo(written, meant) and not is_pair(written, meant)
