"""Finds the entry of the values that feeds a rendered field.

Candidates are entries whose text shows in the field. One that the template line names is taken
at its word, as is the only source of a word. Any other is changed, and counts only if the change
shows in a new render.
"""

import re
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

from msgspec import Struct

from auditor.api import Field
from auditor.documents.fields import FieldPath, descend
from auditor_plugins.sources.helm.release import Release
from auditor_plugins.sources.helm.rendering import Output
from auditor_plugins.sources.helm.syntax import VALUES_PATH
from auditor_plugins.sources.helm.values import Layer

MAX_PROBES = 6  # candidates for one field

_WORD = re.compile(r"\w+")
_PLAIN_WORD = re.compile(r"[A-Za-z0-9]{3,}")
_BOOLEANS = ("true", "false")


class Feed(Struct, frozen=True, eq=False):
    """An entry of the values, at `path` in its layer. Its key feeds the field if `by_key`."""

    layer: Layer
    path: FieldPath
    text: str
    by_key: bool = False

    def field(self, levels_up: int = 0) -> Field:
        return descend(self.layer.root, self.path[: len(self.path) - levels_up])


class Question(Struct, frozen=True):
    """A `field` without children, the template `code` around it, and its chart's `scope`.

    `read` gives the field at a path of the same object in another render of the release.
    """

    field: Field
    code: str
    scope: tuple[str, ...]
    read: Callable[[Output, FieldPath], Field | None]


class Feeds:
    def __init__(self, release: Release) -> None:
        self._release = release

    def find(self, question: Question) -> Feed | None:
        text = question.field.text
        named = [
            (*question.scope, *path.split(".")[1:]) for path in VALUES_PATH.findall(question.code)
        ]
        words = {word.lower() for word in _WORD.findall(question.code)}
        steps = {str(step).lower() for step in question.field.path}

        def is_named(feed: Feed) -> bool:
            """Whether the code has the entry's whole path, or dumps a mapping above it."""
            path = (*feed.layer.scope, *feed.path)
            shared = shared_tail(path, question.field.path)
            return not (feed.by_key and text) and any(
                path[: len(prefix)] == prefix and len(path) - len(prefix) <= shared
                for prefix in named
            )

        def promise(feed: Feed) -> tuple[object, ...]:
            path = (*feed.layer.scope, *feed.path)
            keys = {str(step).lower() for step in path}
            return (
                is_named(feed),
                feed.text == text,
                shared_tail(path, question.field.path),
                not feed.by_key,
                len(keys & (words | steps)),
                path[: len(question.scope)] == question.scope,
            )

        candidates = [feed for feed in self._entries if _may_feed(feed, question.field)]
        # The sort is stable, so among equals the strongest layer stays first.
        candidates.sort(key=promise, reverse=True)
        likely = candidates[:MAX_PROBES]
        for feed in likely:
            if is_named(feed) and not self._release.reference.set_values:
                return feed
            twins = [each for each in self._entries if each in likely and _are_twins(feed, each)]
            if self._is_only_source(feed, question.field) or self._changes(feed, twins, question):
                return feed
        return None

    def may_give_key(self, field: Field) -> bool:
        """Whether the field may be part of a mapping or a text of the values, written out whole."""
        key, beside = field.key.text, descend(field.document.root, field.path[:-1]).value
        return any(key in each for each in self._release.reference.set_values) or any(
            (feed.text == key and feed.field(levels_up=1).value.keys() <= beside.keys())
            if feed.by_key
            else f"{key}:" in feed.text
            for feed in self._entries
        )

    @cached_property
    def _entries(self) -> list[Feed]:
        layers = reversed(self._release.values.layers)
        return [feed for layer in layers for feed in _entries(layer, layer.root, ())]

    @cached_property
    def _input(self) -> bytes:
        job = self._release.job
        arguments = " ".join(job.arguments).encode(errors="replace")
        return b"\n".join((*job.files.values(), *job.values, arguments)).lower()

    def _is_only_source(self, feed: Feed, field: Field) -> bool:
        """Whether it has a word that Helm is given nowhere else, as is usual for a typo."""
        is_copy = feed.text == field.text and feed.path[-1:] == field.path[-1:]
        # A number may also be a sum.
        words = (word for word in _PLAIN_WORD.findall(feed.text) if is_copy or not word.isdigit())
        return any(self._input.count(word.lower().encode()) == 1 for word in words)

    def _changes(self, feed: Feed, twins: list[Feed], question: Question) -> bool:
        """Its `twins` share the render, in which each is altered in its own way."""
        data, old, path = feed.layer.root.value, question.field.text, question.field.path
        altered = {twin: _altered(twin, way) for way, twin in enumerate(twins)}
        for twin, value in altered.items():
            data = _replaced(data, twin.path, value, twin.by_key)
        output, changed = feed.layer.swapped(self._release.job, data).run(), altered[feed]
        if not old:
            holder = question.read(output, path[:-1])
            return holder is not None and changed in dict(holder.items())
        field = question.read(output, path)
        text = "" if field is None else field.text
        if not text and len(twins) > 1:  # the chart may have refused another's change
            return self._changes(feed, [feed], question)
        mark = str(changed).lower()
        # A chart may refuse or replace an altered choice, such as the `type` of a Service.
        is_copy = feed.text == old and feed.path[-1:] == path[-1:]
        shows = text.lower().count(mark) > old.lower().count(mark)
        return shows or (text != old and is_copy and _is_choice(feed))


def shared_tail(one: FieldPath, other: FieldPath) -> int:
    """How many last steps two paths share. List positions shift, so any two count as equal."""
    count = 0
    for own, theirs in zip(reversed(one), reversed(other), strict=False):
        if own != theirs and not (isinstance(own, int) and isinstance(theirs, int)):
            break
        count += 1
    return count


def _entries(layer: Layer, field: Field, path: FieldPath) -> Iterator[Feed]:
    if field.text:
        yield Feed(layer, path, field.text)
    for name, child in field.items():
        yield Feed(layer, (*path, name), name, by_key=True)
        yield from _entries(layer, child, (*path, name))
    for index, child in enumerate(field):
        yield from _entries(layer, child, (*path, index))


def _may_feed(feed: Feed, field: Field) -> bool:
    part, text = feed.text, field.text
    if not text:  # an empty value has only its key to go by
        same_key = feed.by_key and feed.path[-1:] == field.path[-1:]
        return same_key and bool(feed.field().value == field.value)
    if not part or part not in text:
        return False
    return re.search(rf"(?<![A-Za-z0-9]){re.escape(part)}(?![A-Za-z0-9])", text) is not None


def _is_choice(feed: Feed) -> bool:
    """Kubernetes spells enumerations with a capital, and names never have one."""
    return not feed.by_key and feed.text.isalpha() and feed.text[0].isupper()


def _are_twins(feed: Feed, other: Feed) -> bool:
    """Equal values under equal keys, if they can be altered in more than one way."""
    is_free = not (feed.by_key or other.by_key or _is_choice(feed) or feed.text in _BOOLEANS)
    is_equal = feed.text == other.text and feed.path[-1:] == other.path[-1:]
    return feed is other or (is_free and is_equal and feed.layer is other.layer)


def _altered(feed: Feed, way: int) -> Any:
    """A value of the same type and form, so that the chart still accepts it."""
    value, text = feed.text if feed.by_key else feed.field().value, feed.text
    if isinstance(value, bool):
        return not value
    if isinstance(value, int | float):
        return value + 1 + way
    if text[-1].isdigit():
        return text[:-1] + "123456789".replace(text[-1], "")[way]
    return text + "qjkwxz"[way]


def _replaced(data: Any, path: FieldPath, changed: Any, rename: bool) -> Any:
    """A copy of `data` with another value, or another key, at `path`."""
    if not path:
        return changed
    step = path[0]
    if rename and len(path) == 1:
        return {changed if key == step else key: value for key, value in data.items()}
    copy = data.copy()
    copy[step] = _replaced(data[step], path[1:], changed, rename)
    return copy
