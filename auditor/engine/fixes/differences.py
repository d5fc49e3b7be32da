"""What differs between the objects of a cluster before and after some edits."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import zip_longest
from typing import TypeVar

from msgspec import Struct

from auditor.documents.fields import Field
from auditor.engine.loading.loader import Loaded
from auditor.model.cluster import grouped
from auditor.model.conventions import CONTENT_HASH
from auditor.model.resources import Resource

T = TypeVar("T")

# PEM, plain or in base64, and a salted bcrypt hash. Random passwords are the same in each render.
_KEY_MATERIAL = re.compile(r"^(?:-----BEGIN |LS0tLS1CRUdJTi|(?:[^\s:]+:)?\$2[aby]\$\d\d\$)")
_CHECKSUM = re.compile(r"[0-9a-f]{32}|^[0-9a-f]{7,}$")

Renames = Collection[tuple[str, str]]


class Difference(Struct, frozen=True):
    """`field` is that of the earlier object. `old` and `new` are empty unless both are scalars."""

    resource: Resource
    field: Field
    old: str = ""
    new: str = ""

    @property
    def may_be_generated(self) -> bool:
        """Key material, new with each render, or a checksum of what is compared itself."""
        is_annotation = "annotations" in self.field.path[-2:-1]
        forms = (_KEY_MATERIAL, _CHECKSUM) if is_annotation else (_KEY_MATERIAL,)
        return any(form.search(self.old) and form.search(self.new) for form in forms)


def changed_units(
    before: Sequence[Loaded], after: Sequence[Loaded]
) -> list[tuple[Loaded | None, Loaded | None]]:
    """Those that were loaded again, each with its earlier self."""
    kept = set(before) & set(after)
    old, new = ([loaded for loaded in side if loaded not in kept] for side in (before, after))
    return _pairs(old, new, lambda each: (each.unit.kind, each.unit.label, each.further))


def paired_objects(before: Loaded, after: Loaded) -> list[tuple[Resource | None, Resource | None]]:
    """By name, and those that are left by kind."""
    pairs = _pairs(before.resources, after.resources, lambda r: CONTENT_HASH.sub("", r.id))
    gone = [old for old, new in pairs if old and not new]
    added = [new for old, new in pairs if new and not old]
    return [*filter(all, pairs), *_pairs(gone, added, lambda resource: resource.kind)]


def differences(before: Resource, after: Resource, renames: Renames) -> Iterator[Difference]:
    """`renames` are the keys that may have become others, each as its old and new text."""
    if before.namespace != after.namespace:
        namespaces = before.namespace or "", after.namespace or ""
        yield Difference(before, before.metadata["namespace"], *namespaces)
    yield from _within(before, before.root, after.root, renames)


def _within(resource: Resource, old: Field, new: Field, renames: Renames) -> Iterator[Difference]:
    was, now = old.value, new.value
    if was == now:
        return
    if isinstance(was, dict) and isinstance(now, dict):
        added = now.keys() - was.keys()
        for key in was:
            name = key if key in now else next((k for k in added if (key, k) in renames), key)
            if name != key:
                added.remove(name)
                yield Difference(resource, old[key].key, key, name)
            yield from _within(resource, old[key], new[name], renames)
        if added:
            yield Difference(resource, old)
    elif isinstance(was, list) and isinstance(now, list) and len(was) == len(now):
        for items in zip(old, new, strict=True):
            yield from _within(resource, *items, renames)
    elif not (old.text and new.text):
        yield Difference(resource, old)
    elif not _differ_in_hash(old.text, new.text):
        yield Difference(resource, old, resource.plain_text(old), resource.plain_text(new))


def _differ_in_hash(old: str, new: str) -> bool:
    stems = CONTENT_HASH.subn("", old), CONTENT_HASH.subn("", new)
    return stems[0] == stems[1] and stems[0][1] > 0


def _pairs(
    before: Sequence[T], after: Sequence[T], key: Callable[[T], object]
) -> list[tuple[T | None, T | None]]:
    old, new = grouped(before, key), grouped(after, key)
    return [
        pair for name in old | new for pair in zip_longest(old.get(name, ()), new.get(name, ()))
    ]
