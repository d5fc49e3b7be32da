"""Finds the line of a key path by parsing its document a second time, for marks alone."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from auditor.documents.dialects import Dialect, key_text
from auditor.documents.fields import FieldPath, Locator
from auditor.documents.list_items import Items, json_items
from auditor.documents.repeated_keys import Overwritten
from auditor.documents.source import Location, Precision, SourceFile
from auditor.documents.yaml_events import Events, YamlError, consume

_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F][0-9a-fA-F]{2}")


class _Node(Struct):
    start: int
    end: int
    scalar: str | None = None
    entries: dict[str | int, tuple["_Node | None", "_Node"]] = {}
    target: "_Node | None" = None  # what an alias stands for
    replaces: "_Node | None" = None  # of a key: where its mapping first has it
    key: "_Node | None" = None  # of a value: the key under which it is written
    is_plain: bool = False  # of a scalar: it has no quotes

    @property
    def has_text(self) -> bool:
        return self.scalar is not None and self.end > self.start


class TextLocator(Locator):
    """Locates paths in the YAML or JSON document at `source.text[start:end]`.

    Each of its `items` is parsed on its own. One of them has an `indent`, for which its `- ` and
    whatever else stands before it on its line count as blanks.
    """

    def __init__(
        self,
        source: SourceFile,
        start: int,
        end: int,
        dialect: Dialect,
        overwritten: Sequence[Overwritten] = (),
        items: Items | None = None,
        *,
        json: bool = False,
        indent: int = 0,
    ) -> None:
        self.overwritten = overwritten
        self._source = source
        self._start = start
        self._end = end
        self._dialect = dialect
        self._json = json
        self._indent = indent
        self._items = items
        self._parts: dict[FieldPath, TextLocator] = {}

    def locate(self, path: FieldPath, on_key: bool) -> Location:
        if part := self._part(path):
            return part[0].locate(part[1], on_key)
        if self._tree is None:
            return self._source.span(self._start, self._end, Precision.BLOCK)
        key, node, shared, is_found = None, self._tree, False, True
        for step in path:
            entry = (node.target or node).entries.get(step)
            if entry is None:
                is_found = False
                break
            shared = shared or node.target is not None
            key, node = entry
        if is_found and on_key and key:
            location, written = self._span(key, not shared), key
        else:
            has_text = is_found and (node.target is not None or node.has_text)
            blamed = node if has_text else key or self._opening(node)
            location = self._span(blamed, has_text and not shared and node.target is None)
            written = self._written(node.target, is_found) if node.target else blamed
        if shared or node.target:
            return replace(location, anchor=self._span(written, exact=False).position)
        return location

    def _written(self, anchored: _Node, is_found: bool) -> _Node:
        """What would be blamed, were the value reached where it is written."""
        if is_found and anchored.has_text:
            return anchored
        return anchored.key or self._opening(anchored)

    def locate_first(self, path: FieldPath) -> Location | None:
        """Where a key that is repeated is first written."""
        if part := self._part(path):
            return part[0].locate_first(part[1])
        key, node = None, self._tree
        for step in path:
            if node is None:
                return None
            key, node = (node.target or node).entries.get(step, (None, None))
        return self._span(key.replaces, exact=True) if key and key.replaces else None

    def _part(self, path: FieldPath) -> tuple["TextLocator", FieldPath] | None:
        """The locator of the item that holds a path, and the path within it."""
        own = path[: 2 if path[:1] == ("items",) else 1]
        if not own or isinstance(own[-1], str):
            return None
        if self._items is None:
            self._items = json_items(self._source.text[self._start : self._end])
        if own not in self._parts and own in self._items:
            start, end, indent = self._items[own]
            place = self._source, self._start + start - indent, self._start + end
            self._parts[own] = TextLocator(
                *place, self._dialect, (), {}, json=self._json, indent=indent
            )
        part = self._parts.get(own)
        return (part, path[len(own) :]) if part and part._tree else None

    @staticmethod
    def _opening(node: _Node) -> _Node:
        """The first entry of a collection that has no key to point at."""
        for key, value in node.entries.values():
            return _Node((key or value).start, max(value.end, (key or value).end))
        return node

    def _span(self, node: _Node, exact: bool) -> Location:
        precision = Precision.EXACT if exact else Precision.BLOCK
        return self._source.span(self._start + node.start, self._start + node.end, precision)

    @cached_property
    def _tree(self) -> _Node | None:
        text = " " * self._indent + self._source.text[self._start + self._indent : self._end]
        if self._json:
            # With these two changes, which keep every offset, JSON is YAML that libyaml accepts.
            text = _SURROGATE_ESCAPE.sub(r"\\u0020", text.replace("\t", " "))
        try:
            return consume(text, self._compose)
        except YamlError:
            return None

    def _compose(self, events: Events) -> _Node | None:
        kinds, next_event = events.kinds, events.next
        anchors: dict[str, _Node] = {}
        children: list[_Node] = []
        parents: list[tuple[list[_Node], Any]] = []
        while (kind := type(event := next_event())) is not kinds.StreamEndEvent:
            if kind is kinds.ScalarEvent:
                node = _Node(event.start_mark.index, event.end_mark.index, event.value)
                node.is_plain = not event.style
            elif kind is kinds.MappingStartEvent or kind is kinds.SequenceStartEvent:
                parents.append((children, event))
                children = []
                continue
            elif kind is kinds.MappingEndEvent or kind is kinds.SequenceEndEvent:
                own, (children, event) = children, parents.pop()
                node = _Node(event.start_mark.index, event.end_mark.index)
                if kind is kinds.MappingEndEvent:
                    self._fill_mapping(node, own)
                else:
                    node.entries = {index: (None, item) for index, item in enumerate(own)}
            elif kind is kinds.AliasEvent:
                target = anchors.get(event.anchor)
                children.append(_Node(event.start_mark.index, event.end_mark.index, target=target))
                continue
            else:
                continue
            if event.anchor:
                anchors[event.anchor] = node
            children.append(node)
        return children[0] if children else None

    def _fill_mapping(self, mapping: _Node, children: list[_Node]) -> None:
        written: dict[str, _Node] = {}
        for key, value in zip(children[::2], children[1::2], strict=True):
            spelt = key.target or key
            if (name := spelt.scalar or "") != "<<":
                name = key_text(self._dialect.resolve(name)) if spelt.is_plain else name
                key.replaces, value.key = written.get(name), key
                written.setdefault(name, key)
                mapping.entries[name] = (key, value)
                continue
            merged = (value.target or value).entries
            if 0 in merged:
                parts = [item.target or item for _, item in reversed(merged.values())]
                merged = {name: entry for part in parts for name, entry in part.entries.items()}
            # Merged values are shared with other mappings, as an alias's are.
            shared = {
                name: (key, _Node(item.start, item.end, target=item.target or item))
                for name, (key, item) in merged.items()
            }
            overrides = self._dialect.merge_overrides
            mapping.entries = mapping.entries | shared if overrides else shared | mapping.entries
