"""Data made from other data, whose positions lead back to what it was made from."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from msgspec import Struct

from auditor.documents.fields import Document, Field, FieldPath, Locator, pointer_steps
from auditor.documents.source import Location

# Given a string, its new value and the fields that went into it.
Rewrite = Callable[[str], tuple[Any, Sequence[Field]]]


def combine(parts: Mapping[str, Field], holder: Field) -> Field:
    """A mapping of fields from anywhere, in the place of `holder`. Empty ones are left out."""
    present = {key: part for key, part in parts.items() if part}
    document = Document(holder.document.data, _CombinedLocator(present, holder))
    return Field({key: part.value for key, part in present.items()}, document, holder.path)


def merge(layers: Sequence[Field]) -> Field:
    """Mappings merged in depth, later ones winning, as Helm merges values."""
    mappings: list[Field] = []
    for layer in reversed(layers):
        if not isinstance(layer.value, dict):
            break
        mappings.insert(0, layer)
    if len(mappings) < 2:
        return layers[-1]
    keys = dict.fromkeys(key for layer in mappings for key in layer.value)
    parts = {key: merge([layer[key] for layer in mappings if key in layer.value]) for key in keys}
    return combine(parts, mappings[-1])


def overlays(patch: Field) -> list[Field]:
    """A patch as mappings to `merge`: itself, or one for each step of a JSON patch.

    A step that removes gives no value. One on a list's item gives a mapping in the list's place.
    """
    if not isinstance(patch.value, list):
        return [patch] if patch else []
    layers = []
    for step in (step for step in patch if step["op"].text in ("add", "replace", "remove")):
        layer = step["value"]
        for key in reversed(pointer_steps(step["path"].text)):
            layer = combine({key: layer}, step).with_value({key: layer.value})
        layers.append(layer)
    return layers


def rewrite(field: Field, replace: Rewrite) -> Field:
    """A copy with each string replaced. What went into a string becomes part of its trail."""
    sources: dict[FieldPath, Sequence[Field]] = {}

    def copy(value: Any, path: FieldPath) -> Any:
        if isinstance(value, dict):
            return {str(replace(k)[0]): copy(child, (*path, k)) for k, child in value.items()}
        if isinstance(value, list):
            return [copy(child, (*path, index)) for index, child in enumerate(value)]
        if not isinstance(value, str):
            return value
        replaced, used = replace(value)
        if replaced != value:
            sources[path] = used
        return replaced

    data = copy(field.value, field.path)
    if data == field.value:
        return field
    locator = _RewrittenLocator(field.document.locator, sources)
    return Field(data, Document(field.document.data if field.path else data, locator), field.path)


def because_of(field: Field, causes: Sequence[Field]) -> Field:
    """The same field, with those that make it wrong in its trail."""
    locator = _RewrittenLocator(field.document.locator, {field.path: causes} if causes else {})
    return Field(field.value, Document(field.document.data, locator), field.path, field.on_key)


class _CombinedLocator(Locator, Struct, frozen=True):
    parts: Mapping[str, Field]
    holder: Field

    def locate(self, path: FieldPath, on_key: bool) -> Location:
        locator, inner = self._route(path)
        return locator.locate(inner, on_key)

    def trail(self, path: FieldPath) -> Sequence[tuple[Location, str]]:
        locator, inner = self._route(path)
        return locator.trail(inner)

    def _route(self, path: FieldPath) -> tuple[Locator, FieldPath]:
        depth = len(self.holder.path)
        if len(path) > depth and path[:depth] == self.holder.path:
            part = self.parts.get(str(path[depth]))
            if part is not None:
                return part.document.locator, part.path + path[depth + 1 :]
        return self.holder.document.locator, path


class _RewrittenLocator(Locator, Struct, frozen=True):
    inner: Locator
    sources: Mapping[FieldPath, Sequence[Field]]

    def locate(self, path: FieldPath, on_key: bool) -> Location:
        location = self.inner.locate(path, on_key)
        return location.inexact() if path in self.sources and not on_key else location

    def trail(self, path: FieldPath) -> Sequence[tuple[Location, str]]:
        used = self.sources.get(path, ())
        own = [(field.locate(), f"`{field.key.text}` is set here") for field in used]
        return [*own, *self.inner.trail(path)]
