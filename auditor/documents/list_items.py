"""Where each object of a `List` or a bare array stands, so that one can be located alone."""

from contextlib import suppress
from typing import NamedTuple

import msgspec

from auditor.documents.fields import FieldPath


class Item(NamedTuple):
    """Offsets in the document. In YAML's block style, its first key has an `indent`."""

    start: int
    end: int
    indent: int = 0


Items = dict[FieldPath, Item]


class _List(msgspec.Struct):
    items: list[msgspec.Raw] = []


def json_items(text: str) -> Items:
    """msgspec skips over values many times faster than anything reads them."""
    items: Items = {}
    with suppress(msgspec.MsgspecError, UnicodeError):
        found = msgspec.json.decode(text, type=_List | list[msgspec.Raw])
        holder, written = (("items",), found.items) if isinstance(found, _List) else ((), found)
        end = 0
        for index, raw in enumerate(written):
            own = bytes(raw).decode()
            start = text.index(own, end)
            items[*holder, index] = Item(start, end := start + len(own))
    return items
