"""Reads the table of how units bear on each other."""

import re
from functools import cache
from pathlib import Path
from typing import Any

from msgspec import Struct, convert, field, toml

_OTHERS = ("ordinary", "deployers", "deployer-patterns", "release-patterns")


class Bearing(Struct, frozen=True, forbid_unknown_fields=True):
    identities: frozenset[str] = field(name="is", default=frozenset())
    mentions: frozenset[str] = frozenset()
    users: frozenset[str] = field(name="for", default=frozenset())
    controls: bool = False
    local: bool = False


def bearings() -> list[Bearing]:
    return [convert(row, Bearing) for name, row in _table().items() if name not in _OTHERS]


def without_ordinary_groups(text: str) -> str:
    """Text in lower case, less the `apiVersion` of each object that any application may have."""
    kinds = "|".join(_table()["ordinary"]["kinds"])
    return re.sub(rf"apiversion: \S{{1,80}}+(?=\s++kind:\W+(?:{kinds})\b)", "", text)


def may_deploy(text: str, *, has_charts: bool) -> bool:
    """Whether it has an object that deploys further units, perhaps in a list or in values."""
    signs = _deployers(has_charts)
    return any(word in text and re.search(pattern, text) for word, pattern in signs)


@cache
def _deployers(has_charts: bool) -> list[tuple[str, str]]:
    """A word that rules out most texts quickly, and a pattern."""
    patterns = _table()["deployer-patterns"] | (_table()["release-patterns"] if has_charts else {})
    found = [(word, each) for word, own in patterns.items() for each in own]
    for group, kinds in _table()["deployers"].items():
        kind, version = rf"kind\W+({'|'.join(kinds)})\b", re.escape(group)
        # Deeper down and without an apiVersion beside it, a kind is that of a reference.
        nested = rf"{version}\S*\s+{kind}|{kind}\W+apiVersion\W+{version}"
        found.append((group, rf"(?m)(^[ -]{{0,2}}|[{{,\"] *){kind}|{nested}"))
    return found


@cache
def _table() -> Any:
    return toml.decode(Path(__file__).with_suffix(".toml").read_bytes())
