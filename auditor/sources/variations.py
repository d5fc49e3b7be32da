"""Other ways to install a unit, which its source offers and the engine audits."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from msgspec import Struct

from auditor.documents.fields import Field


class Change(Struct, frozen=True):
    """One flag of `check`, such as `--set a.enabled=true`. `readers` are templates that name it.

    One that `moves` a name or a number may leave behind another value that repeated it. One that
    `places` the package in a namespace may leave behind a value that says where it belongs.
    One that is `private_to` a part is not offered by the whole: only templates whose names start
    so have to follow it.
    """

    flag: str
    argument: str
    moves: bool = False
    readers: frozenset[str] = frozenset()
    places: bool = False
    private_to: str = ""


class Variation(Struct, frozen=True):
    """A `partial` one leaves switches off that its others may need."""

    name: str
    changes: tuple[Change, ...]
    partial: bool = False


class Offer(Struct, frozen=True):
    """`failed_renders` were spent on finding out which switches the unit refuses."""

    variations: Sequence[Variation]
    failed_renders: int = 0


class Variable(ABC):
    """A fact: the package at `path` takes values. Its methods may run on any thread.

    It was loaded `as_it_is` if it was given none. One that `is_published` is meant for others.
    One that `looks_downloaded` has the form that packaging gives it.
    """

    path: str
    as_it_is: bool
    is_published: bool
    looks_downloaded: bool

    @property
    @abstractmethod
    def content(self) -> str:
        """A digest of all that decides its variations and their objects."""

    @abstractmethod
    def offer(self) -> Offer:
        """The same on every run. Raises `IncompleteError`."""

    @abstractmethod
    def load(self, changes: Sequence[Change]) -> Sequence[object]:
        """Its facts; none if it does not render. Raises `IncompleteError`."""

    @abstractmethod
    def template_of(self, field: Field) -> str:
        """The one that wrote the object of a field, if it is the package's own. It is quick."""

    @abstractmethod
    def templates_for(self, kind: str) -> set[str]:
        """Those of its own that may write such an object, named as by `template_of`."""

    @abstractmethod
    def is_sample(self, field: Field) -> bool:
        """Whether a field's value is a default that users replace: in a list, or a template."""

    @abstractmethod
    def may_follow(self, field: Field) -> bool:
        """Whether a field's line offers a value of its own, by which users follow a move."""

    @abstractmethod
    def is_template(self, path: str) -> bool:
        """Whether a file is one of its templates, and not of its values."""
