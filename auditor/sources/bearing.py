"""Reads the table of how units bear on each other."""

import re
from functools import cache
from pathlib import Path

from msgspec import Struct, convert, field


class Bearing(Struct, frozen=True, forbid_unknown_fields=True):
    identities: frozenset[str] = field(name="is", default=frozenset())
    mentions: frozenset[str] = frozenset()
    users: frozenset[str] = field(name="for", default=frozenset())
    controls: bool = False


def bearings() -> list[Bearing]:
    return [convert(row, Bearing) for name, row in _table().items() if name != "deployers"]


def may_deploy(text: str) -> bool:
    """Whether it has an object that deploys further units, perhaps as an item of a list."""
    return any(
        group in text
        and re.search(rf"(?m)(^[ -]{{0,2}}|[{{,\"] *)kind\W+({'|'.join(kinds)})\b", text)
        for group, kinds in _table()["deployers"].items()
    )


@cache
def _table() -> dict[str, dict[str, list[str]]]:
    import tomllib

    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
