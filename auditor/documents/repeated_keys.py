"""Keys that one mapping has twice. Parsing keeps the last value, and notes the others."""

from collections.abc import Iterator, Sequence
from typing import Any

from auditor.documents.fields import Field

# A mapping, one of its keys, and a value that a later one replaced.
Overwritten = tuple[dict[str, Any], str, Any]


def repeated_in(root: Field, overwritten: Sequence[Overwritten]) -> Iterator[tuple[Field, bool]]:
    """The value that is kept for each such key, and whether it lacks something of the others."""
    by_mapping: dict[int, dict[str, bool]] = {}
    for mapping, key, earlier in overwritten:
        losses = by_mapping.setdefault(id(mapping), {})
        losses[key] = losses.get(key, False) or not _holds(mapping[key], earlier)
    pending = [root]
    while pending and by_mapping:
        field = pending.pop()
        for key, is_loss in by_mapping.pop(id(field.value), {}).items():
            yield field[key], is_loss
        children = field.children()
        pending += (child for child in reversed(children) if isinstance(child.value, dict | list))


def _holds(kept: Any, earlier: Any) -> bool:
    if isinstance(kept, dict) and isinstance(earlier, dict):
        return all(_holds(kept.get(key), value) for key, value in earlier.items())
    if isinstance(kept, list) and isinstance(earlier, list):
        return kept == earlier or set(map(repr, earlier)) <= set(map(repr, kept))
    return earlier in (None, "", {}, []) or bool(earlier == kept) or str(earlier) == str(kept)
