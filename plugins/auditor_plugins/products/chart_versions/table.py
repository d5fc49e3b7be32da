"""Reads `versions.toml`, which explains the fields."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

from msgspec import Struct, toml

from auditor.api import Version
from auditor.model.versions import Behaviour


class Span(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    since: str = ""
    until: str = ""

    def holds_in(self, version: Version) -> bool:
        return Behaviour("", Version.parse(self.since), Version.parse(self.until)).holds_in(version)


class Removed(Span, frozen=True, kw_only=True):
    paths: tuple[str, ...]
    help: str
    refuses: bool = False
    only: tuple[str, ...] = ()
    but: tuple[str, ...] = ()
    unless: Mapping[str, str] = {}
    level: str = "warning"


class Kinds(Span, frozen=True, kw_only=True):
    kinds: tuple[str, ...]
    help: str
    api: str = ""
    field: str = ""


class Default(Span, frozen=True, kw_only=True):
    path: str
    effect: str
    given: tuple[str, ...] = ()
    unless: Mapping[str, str] = {}
    level: str = "note"


class Table(Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    known: Span
    not_from: tuple[str, ...] = ()
    image: str = ""
    stepwise: bool = False
    kubernetes: Mapping[str, str] = {}
    removed: tuple[Removed, ...] = ()
    kinds: tuple[Kinds, ...] = ()
    defaults: tuple[Default, ...] = ()


@cache
def tables() -> dict[str, Table]:
    return toml.decode(
        Path(__file__).with_name("versions.toml").read_bytes(), type=dict[str, Table]
    )
