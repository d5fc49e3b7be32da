"""Reads charts.toml, which says which values of each chart are followed."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from msgspec import Struct, toml

FOLDER = Path(__file__).parent
_ALTERNATIVES = re.compile(r"\{([^{}]*)\}")


class Recipe(Struct, frozen=True, forbid_unknown_fields=True):
    """A row of charts.toml, which explains the fields."""

    others: tuple[str, ...]
    unmodelled: str
    switches: str = ""
    texts: str = ""
    numbers: str = ""
    lists: str = ""
    mappings: str = ""
    choices: dict[str, list[str | bool]] = {}
    fixed: dict[str, bool] = {}
    flags: str = ""
    tag: str = ""
    config_maps: bool = False


@cache
def recipes() -> dict[str, Recipe]:
    return toml.decode((FOLDER / "charts.toml").read_bytes(), type=dict[str, Recipe])


def paths(listed: str) -> Iterator[str]:
    for path in listed.split():
        if group := _ALTERNATIVES.search(path):
            for word in group[1].split(","):
                yield from paths(path.replace(group[0], word, 1))
        else:
            yield path


def steps(path: str) -> list[str | int]:
    return [int(step) if step.isdigit() else step for step in path.split(".")]
