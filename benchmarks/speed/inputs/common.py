"""What the generators share."""

import itertools
import random
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

Files = Iterator[tuple[str, str]]

_SEEDS = Path(__file__).parent.with_name("seeds")
_STEMS = (
    "amber birch cobalt dune ember fjord granite harbor indigo juniper kelp lumen marble nickel"
)
_ROLES = "archive broker courier digest forum gallery journal library mailer notebook planner"


class Fault(NamedTuple):
    """The rule that must fire, and a file that its finding must point at."""

    rule: str
    path: str


class Edit(NamedTuple):
    path: str
    old: str
    new: str


class Target(NamedTuple):
    """A healthy file in the folder of a unit, with a harmless edit and one that breaks it."""

    unit: str
    harmless: Edit
    breaking: Edit
    rule: str


def names(count: int) -> list[str]:
    """No two are alike enough for one to pass as a typo of the other."""
    pairs = list(itertools.product(_STEMS.split(), _ROLES.split()))
    return ["-".join(pair) for pair in random.Random(0).sample(pairs, count)]


def seed(name: str, folder: str, **words: str) -> dict[str, str]:
    """The files of `seeds/NAME` by their path under `folder`, with each word replaced."""
    files = {}
    for path in sorted(path for path in (_SEEDS / name).rglob("*") if path.is_file()):
        text = path.read_text()
        for word, replacement in words.items():
            text = text.replace(word, replacement)
        files[f"{folder}/{path.relative_to(_SEEDS / name).as_posix()}"] = text
    return files


def edited(files: dict[str, str], edit: Edit) -> dict[str, str]:
    if edit.old not in files[edit.path]:
        raise ValueError(f"{edit.path} lacks `{edit.old}`")
    return files | {edit.path: files[edit.path].replace(edit.old, edit.new, 1)}


def listing(key: str, entries: list[str]) -> str:
    return f"{key}:\n" + "".join(f"  - {entry}\n" for entry in entries)


def write(files: Files, folder: Path) -> Path:
    for name, text in files:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder
