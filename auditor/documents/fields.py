"""Values that remember where they came from.

Parsed data is plain dicts and lists. A `Field` pairs a value with its key path, and the path is
turned into a line only when a finding needs one.
"""

import re
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from msgspec import Struct

from auditor.documents.source import Location, SourceFile

FieldPath = tuple[str | int, ...]

AUTOCONF_TOKEN = r"@[A-Z][A-Z0-9_]+@"
_TOKEN = rf"__[A-Z][A-Z0-9_]*__|{AUTOCONF_TOKEN}"  # what a script replaces
_PLACEHOLDER = re.compile(
    r"\$\{|\$\(|\{\{|\{%|#\{|^ENC\[|^\$[A-Za-z_]\w*$|\$[A-Z_]{2}|^<[^<>]+>$|^\{[A-Z][A-Z0-9_]+\}$"
    rf"|{_TOKEN}"
    r"|\bYOUR_[A-Z]|_PLACEHOLDER\b|\bPLACEHOLDER_|[A-Z]_HERE$"
    r"|(?<![A-Z])(REPLACE|CHANGE)_(ME|WITH|THIS)(?![A-Z])"
    r"|__(namespace|unknown)_"  # our own stand-ins, after a template's `lower`
)
_VARIABLE = r"\$\{[^}]*\}|\$\([^)]*\)|\{\{.*?\}\}|\$[A-Z_]\w*|" + _TOKEN
_SIGN = re.compile(r"[$\[{<_@]")  # Each placeholder has one, and this search is far quicker.
# No valid name belongs here: one object that is called so would answer to every reference.
_FILL_IN = frozenset({"PLACEHOLDER", "CHANGEME", "x.x.x.x", "xxx.xxx.xxx.xxx"})
_NOTHING: Iterator[Any] = iter(())


class Opaque(Struct, frozen=True):
    """A value that exists but cannot be known from the files, such as a vault text."""

    reason: str


def name_pattern(name: str) -> str:
    """A glob for what a name may become once its variables are filled in."""
    from glob import escape

    return "*".join(map(escape, re.split(_VARIABLE, name)))


def is_unresolved(value: object) -> bool:
    """Whether something else will decide this value: it is encrypted, or to be filled in."""
    if isinstance(value, str):
        return _PLACEHOLDER.search(value) is not None if _SIGN.search(value) else value in _FILL_IN
    if isinstance(value, dict) and len(value) == 1:
        # YAML reads an unquoted `{NAME}` as a mapping.
        ((key, child),) = value.items()
        return child is None and is_unresolved(f"{{{key}}}")
    return isinstance(value, Opaque)


class Locator:
    """Finds the line to edit for a key path of one document."""

    @abstractmethod
    def locate(self, path: FieldPath, on_key: bool) -> Location:
        """Where the value (or its key) is written; for a missing one, its nearest parent."""

    def trail(self, path: FieldPath) -> Sequence[tuple[Location, str]]:
        """Other lines that shape the value, such as the `values.yaml` entry that feeds it."""
        return ()

    def generated(self, path: FieldPath) -> Sequence[str]:
        """Text at that place which a program wrote in a fixed form, so that it holds no secret."""
        return ()


def gives_value(how: str) -> bool:
    """Whether the words of a step in a trail say that the value is written on that line."""
    return how.endswith(("is set here", "comes from here"))


class Document:
    """Parsed data and the locator for it."""

    __slots__ = ("data", "locator")

    def __init__(self, data: Any, locator: Locator) -> None:
        self.data = data
        self.locator = locator

    @property
    def root(self) -> "Field":
        return Field(self.data, self, ())


class Field:
    """A value in a document. Indexing never fails: a missing child has the value `None`."""

    __slots__ = ("_place", "_step", "document", "on_key", "value")

    def __init__(
        self, value: Any, document: Document, path: FieldPath, on_key: bool = False
    ) -> None:
        self.value = value
        self.document = document
        self.on_key = on_key
        # The path itself; for a child, the parent, from which `_step` leads here.
        self._place: FieldPath | Field = path
        self._step: str | int

    @property
    def path(self) -> FieldPath:
        field, steps = self, []
        while isinstance(place := field._place, Field):
            steps.append(field._step)
            field = place
        return (*place, *reversed(steps))

    @property
    def identity(self) -> tuple[int, FieldPath]:
        """Equal for two fields that stand for one place, such as a value and its key."""
        return id(self.document.data), self.path

    @staticmethod
    def at(location: Location, name: str, value: Any = None) -> "Field":
        """A field for input that has lines but no structure. `name` identifies it in its file."""
        return Document({name: value}, _FixedLocator(location)).root[name]

    @staticmethod
    def for_file(path: str, name: str = "file") -> "Field":
        """Stands for a file as a whole, without quoting any of it."""
        return Field.at(SourceFile(path, "").start(), name)

    def __getitem__(self, step: str | int) -> "Field":
        parent = self.value
        child: Field = _Child()
        if parent is None:
            child.value = None
        elif isinstance(parent, dict):
            child.value = parent.get(step)
        elif isinstance(parent, list) and isinstance(step, int) and step < len(parent):
            child.value = parent[step]
        else:
            child.value = None
        child.document = self.document
        child._place = self
        child._step = step
        return child

    def __iter__(self) -> Iterator["Field"]:
        """The items of a list; nothing for any other value."""
        if isinstance(self.value, list):
            return map(self.__getitem__, range(len(self.value)))
        return _NOTHING

    def items(self) -> Iterator[tuple[str, "Field"]]:
        """The entries of a mapping; nothing for any other value."""
        if isinstance(self.value, dict):
            return zip(self.value, map(self.__getitem__, self.value), strict=False)
        return _NOTHING

    def children(self) -> list["Field"]:
        """The items of a list, or the values of a mapping."""
        return [*self, *(child for _, child in self.items())]

    def leaves(self) -> Iterator["Field"]:
        """What has no children, at any depth."""
        if not (children := self.children()):
            yield self
        for child in children:
            yield from child.leaves()

    def __bool__(self) -> bool:
        """Whether there is a value at all, so that `a or b` picks the first one written."""
        return self.value is not None

    @property
    def key(self) -> "Field":
        """The key under which this value stands."""
        path = self.path
        return Field(path[-1] if path else None, self.document, path, on_key=True)

    @property
    def text(self) -> str:
        """A scalar as text; empty for anything else."""
        value = self.value
        if isinstance(value, str):
            return value
        if value is None:
            return ""
        if isinstance(value, bool):
            return "true" if value else "false"
        return str(value) if isinstance(value, (int, float)) else ""

    @property
    def integer(self) -> int | None:
        return self.value if type(self.value) is int else None

    @property
    def texts(self) -> list[str]:
        """The items of a list, as text."""
        return [item.text for item in self] if self.value else []

    @property
    def unresolved(self) -> bool:
        return is_unresolved(self.value)

    def locate(self) -> Location:
        return self.document.locator.locate(self.path, self.on_key)

    def trail(self) -> Sequence[tuple[Location, str]]:
        return self.document.locator.trail(self.path)

    def with_value(self, value: Any) -> "Field":
        """A part of this value, or what it implies, that is blamed on the same line."""
        return Field(value, self.document, self.path, self.on_key)

    def made_of(self, parts: "dict[str, Field] | list[Field]") -> "Field":
        """This value in another shape, each of whose parts is still blamed on its own line."""
        return _Rearranged(self, parts)

    def as_document(self) -> Document:
        """This value as a document of its own, such as one item of a `List`."""
        return Document(self.value, _NestedLocator(self))

    def named_path(self) -> str:
        """The path with list items called by name, so that it survives reordering."""
        field, steps = self.document.root, []
        for step in self.path:
            field = field[step]
            steps.append(f"[{item_name(field) or step}]" if isinstance(step, int) else f".{step}")
        return "".join(steps).removeprefix(".")

    def __repr__(self) -> str:
        return f"Field({self.named_path()})"


class _Child(Field):
    """Rules spend more time making these than anywhere else, so no Python constructor runs."""

    __slots__ = ()
    on_key = False
    __init__ = object.__init__


class _Rearranged(Field):
    __slots__ = ("_parts",)

    def __init__(self, whole: Field, parts: dict[str, Field] | list[Field]) -> None:
        value: object
        self._parts: dict[Any, Field]
        if isinstance(parts, dict):
            self._parts, value = parts, {key: part.value for key, part in parts.items()}
        else:
            self._parts, value = dict(enumerate(parts)), [part.value for part in parts]
        super().__init__(value, whole.document, whole.path)

    def __getitem__(self, step: str | int) -> Field:
        return self._parts[step] if step in self._parts else super().__getitem__(step)


def item_name(item: Field) -> str:
    names = (item[key].text for key in ("name", "host", "path", "port", "containerPort", "key"))
    return item.text or next(filter(None, names), "")


def descend(field: Field, path: Iterable[str | int]) -> Field:
    for step in path:
        field = field[step]
    return field


def pointer_steps(pointer: str) -> list[str]:
    """Of a JSON pointer."""
    return [step.replace("~1", "/").replace("~0", "~") for step in pointer.split("/")[1:]]


def line_in_file(field: Field | None) -> Location | None:
    """`None` also for what has no file, such as a claim that a flag makes."""
    location = None if field is None else field.locate()
    return location if location and location.path else None


class _FixedLocator(Locator, Struct, frozen=True):
    location: Location

    def locate(self, path: FieldPath, on_key: bool) -> Location:
        return self.location if len(path) == 1 and not on_key else self.location.inexact()


class _NestedLocator(Locator, Struct, frozen=True):
    parent: Field

    def locate(self, path: FieldPath, on_key: bool) -> Location:
        return self.parent.document.locator.locate(self.parent.path + path, on_key)

    def trail(self, path: FieldPath) -> Sequence[tuple[Location, str]]:
        return self.parent.document.locator.trail(self.parent.path + path)


def is_true(switch: Field | None) -> bool:
    """As Go reads a flag or a variable. What is unknown is neither true nor false."""
    return switch is not None and switch.text.lower() in ("true", "t", "1")


def is_false(switch: Field | None) -> bool:
    return switch is not None and switch.text.lower() in ("false", "f", "0")
