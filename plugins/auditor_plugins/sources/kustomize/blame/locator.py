"""Chooses, among the base and the steps that ran on it, the line that set a field.

kustomize does not say which step changed what. So each step is asked what it would write, and
the built value decides between their claims.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from auditor.api import Field, Location, Resource
from auditor.documents.fields import Document, FieldPath, Locator, descend
from auditor_plugins.sources.kustomize.blame.matching import counterpart, has, merge_keys
from auditor_plugins.sources.kustomize.blame.steps import Identity, Step, Write

_HASH_SUFFIX = re.compile(r"-[a-z0-9]{10}$")


@dataclass(eq=False, slots=True)
class Origin:
    """An object as written, and the groups of steps that ran while it was among the resources."""

    resource: Resource
    history: list[list[Step]]

    def replay(self, built: Field) -> tuple[list[Step], Identity]:
        """The steps that selected it, and its identity after them."""
        identity, selected = identity_of(self.resource.root, built), []
        for steps in self.history:
            for step in steps:
                if step.selects(identity):
                    selected.append(step)
                    identity = step.advance(identity)
        return selected, identity


def identity_of(written: Field, built: Field | None = None) -> Identity:
    """Labels are those it has at either end of the build."""
    metadata = written["metadata"]
    ends = [metadata] if built is None else [built["metadata"], metadata]
    return Identity(
        written["apiVersion"].text,
        written["kind"].text,
        (metadata["name"].text,),
        (metadata["namespace"].text,),
        {key: item.text for end in ends for key, item in end["labels"].items()},
        {key: item.text for end in ends for key, item in end["annotations"].items()},
    )


def likeliest(data: dict[str, Any], origins: Sequence[Origin]) -> Origin:
    """The origin that the steps would have given this object's kind, name and namespace."""
    if len(origins) == 1:
        return origins[0]
    built = Document(data, origins[0].resource.root.document.locator).root
    kind, name = built["kind"].text, built["metadata"]["name"].text

    def likeness(origin: Origin) -> tuple[bool, bool, int, int]:
        identity = origin.replay(built)[1]
        return (
            identity.names[-1] in (name, _HASH_SUFFIX.sub("", name)),
            identity.namespaces[-1] == built["metadata"]["namespace"].text,
            len(origin.resource.name) if origin.resource.name in name else 0,
            sum(item.value == built[key].value for key, item in origin.resource.root.items()),
        )

    of_kind = [each for each in origins if each.resource.kind == kind] or origins
    # Replaying every origin for every object would take the square of their number.
    named = (each for each in of_kind if each.resource.name in name)
    alike = max(named, key=likeness, default=None)
    return alike if alike and all(likeness(alike)[:2]) else max(of_kind, key=likeness)


class BuiltLocator(Locator):
    """`origins` are the objects of the file that `data` came from. All work waits for a call."""

    def __init__(self, data: dict[str, Any], origins: Sequence[Origin]) -> None:
        self._data = data
        self._origins = origins

    @cached_property
    def _origin(self) -> Origin:
        return likeliest(self._data, self._origins)

    @cached_property
    def _steps(self) -> list[Step]:
        return self._origin.replay(self._built)[0]

    @property
    def _built(self) -> Field:
        return Document(self._data, self).root

    def locate(self, path: FieldPath, on_key: bool) -> Location:
        base = self._origin.resource.root
        if path in ((), ("metadata", "name")):
            # Always the base's, so that the object is the same one in every overlay.
            field = descend(base, path)
            location = (field.key if on_key else field).locate()
            renamed = path and field.value != descend(self._built, path).value
            return location.inexact() if renamed else location
        present = self._present_part(path)
        if present != path:
            return self._locate_missing(path[: len(present) + 1])
        write = self._choose(path)
        if write is None:
            return self.locate(path[:-1], on_key=True).inexact()
        if on_key and write.key is not None:
            return write.key.locate().inexact()
        location = (write.field.key if on_key else write.field).locate()
        as_built = on_key or write.value == descend(self._built, path).value
        return location if write.literal and as_built else location.inexact()

    def trail(self, path: FieldPath) -> Sequence[tuple[Location, str]]:
        write = self._choose(path) if self._present_part(path) == path else None
        if write is None or self._data.get("kind") == "Secret":
            return ()
        trail = [*write.field.trail(), *((at.locate(), words) for at, words in write.related)]
        base = self._base_write(path)
        if base and base.field.text and base.value != write.value:
            trail.append((base.field.locate(), "overridden when the kustomization is built"))
        return trail

    def _present_part(self, path: FieldPath) -> FieldPath:
        field = self._built
        for depth, step in enumerate(path):
            if not has(field, step):
                return path[:depth]
            field = field[step]
        return path

    def _locate_missing(self, path: FieldPath) -> Location:
        """The step that removed the last key of `path`, else where it could be added."""
        for step in reversed(self._steps):
            if (removal := step.removal(self._built, path)) is not None:
                return removal.locate().inexact()
        holder = path[:-1]
        write = self._choose(holder, by_change=False)
        if write is None:
            return self.locate(holder, on_key=True).inexact()
        return write.field.locate().inexact()

    def _base_write(self, path: FieldPath) -> Write | None:
        found = counterpart(self._origin.resource.root, self._built, path, keyed=False)
        return None if found is None else Write(found, found.value)

    def _choose(self, path: FieldPath, *, by_change: bool = True) -> Write | None:
        built = self._built
        claims = [self._base_write(path), *(step.write(built, path) for step in self._steps)]
        writes = [write for write in claims if write]
        firm = [write for write in writes if not write.tentative]
        field = descend(built, path)
        agreeing = [write for write in writes if write.value == field.value]
        if isinstance(field.value, dict | list):
            is_item = bool(path) and isinstance(path[-1], int)
            keys = merge_keys(descend(built, path[:-1])) if is_item else ()
            changing = [write for write in firm if by_change and _changes(write, field, keys)]
            whole = [write for write in agreeing if not write.tentative]
            choices = whole[-1:] + changing[-1:] + agreeing[-1:] + firm[:1]
        else:
            choices = [
                *reversed([each for each in agreeing if not each.tentative and not each.restates]),
                *(each for each in agreeing if each.restates),
                *reversed(agreeing),
                # Nothing wrote this very value, as when a reference follows a renamed object.
                *reversed(firm),
            ]
        return next(iter(choices), None)


def _changes(write: Write, built: Field, keys: tuple[str, ...]) -> bool:
    """Whether it sets a scalar directly in a mapping, rather than passing through."""
    return not write.restates and any(
        item.text and key not in keys and item.value == built[key].value
        for key, item in write.field.items()
    )
