"""Builds plain dicts and lists from the events of one YAML document. This is the hot loop."""

from typing import Any

from auditor.documents.dialects import Dialect, Scalar, key_text
from auditor.documents.fields import Opaque
from auditor.documents.limits import CHARACTERS_PER_VALUE, MAX_ALIAS_EXPANSION, MAX_DEPTH, scaled
from auditor.documents.list_items import Item, Items
from auditor.documents.repeated_keys import Overwritten
from auditor.documents.sealed import ANSIBLE_VAULT
from auditor.documents.yaml_events import Events, TooDeepError, TooManyAliasesError, YamlError

_NO_KEY: Any = object()
_MERGE: Any = object()
_UNSEEN: Any = object()
_MERGE_TAG = "tag:yaml.org,2002:merge"  # yq writes `!!merge <<`
_TYPED_TAGS = {f"tag:yaml.org,2002:{name}" for name in ("int", "float", "bool", "null")}
# Equal scalars are resolved once, and share one object.
_RESOLVED: dict[Dialect, dict[str, Scalar]] = {}
_MOST_RESOLVED = 20_000


class ValueBuilder:
    """Reads the documents of one file."""

    def __init__(self, dialect: Dialect) -> None:
        self._dialect = dialect
        self._plain = _RESOLVED.setdefault(dialect, {})
        if len(self._plain) > _MOST_RESOLVED:
            self._plain.clear()
        self._anchors = _Anchors()
        self.overwritten: list[Overwritten] = []  # in the last document
        self.items: Items = {}  # likewise
        # The keys that `<<` brought into each mapping, which is kept so that its id is not reused.
        self._merged: dict[int, tuple[set[str], object]] = {}

    def __call__(self, events: Events) -> Any:
        next_event, kinds, may_have_tags = events.next, events.kinds, events.may_have_tags
        scalar, alias, stream_end = kinds.ScalarEvent, kinds.AliasEvent, kinds.StreamEndEvent
        mapping_start, mapping_end = kinds.MappingStartEvent, kinds.MappingEndEvent
        sequence_start, sequence_end = kinds.SequenceStartEvent, kinds.SequenceEndEvent
        plain, resolve = self._plain, self._dialect.resolve
        anchors = self._anchors
        anchors.start_document()
        self.overwritten, self.items, self._merged = [], {}, {}
        repeats: dict[str, int] = {}
        top: list[Any] = []
        container: Any = top
        key: Any = None  # None inside a list
        parents: list[tuple[Any, Any, Any]] = []

        while True:
            event = next_event()
            kind = type(event)
            if kind is scalar:
                text = event.value
                if may_have_tags and event.tag is not None:
                    if event.tag == _MERGE_TAG and key is _NO_KEY:
                        key = _MERGE
                        continue
                    value = self._tagged(event.tag, text)
                elif event.style:
                    value = text
                else:
                    value = plain.get(text, _UNSEEN)
                    if value is _UNSEEN:
                        if text == "<<" and key is _NO_KEY:
                            key = _MERGE
                            continue
                        value = resolve(text)
                        if text != "<<":
                            plain[text] = value
                if event.anchor is not None:
                    anchors.define(event.anchor, value)
            elif kind is mapping_start or kind is sequence_start:
                parents.append((container, key, event))
                if len(parents) > MAX_DEPTH:
                    raise _too_deep(event)
                container, key = ({}, _NO_KEY) if kind is mapping_start else ([], None)
                continue
            elif kind is mapping_end or kind is sequence_end:
                value, last = container, event
                container, key, event = parents.pop()
                if key is None and 0 < len(parents) < 3 and kind is mapping_end:
                    self._note_item(parents, len(container), event, last)
                if event.anchor is not None:
                    anchors.define(event.anchor, value)
            elif kind is alias:
                value = anchors.expand(event, len(parents))
            elif kind is stream_end:
                if anchors or self._merged:
                    self.items = {}  # They cannot be read apart.
                return top[0] if top else None
            else:
                continue

            if key is _NO_KEY:
                key = value if type(value) is str else _scalar_key(value, event)
                if key in container and not self._overrides_merge(container, key):
                    self.overwritten.append((container, key, container[key]))
                    if len(parents) == 1:
                        _check_repeat(container, key, event, repeats)
            elif key is None:
                container.append(value)
            else:
                if key is _MERGE:
                    self._merge(container, value, event)
                else:
                    container[key] = value
                key = _NO_KEY

    def _note_item(self, parents: list[Any], index: int, first: Any, last: Any) -> None:
        holder = [key for _, key, _ in parents[1:]]
        if holder in ([], ["items"]):
            start = first.start_mark
            indent = 0 if first.flow_style else start.column
            self.items[*holder, index] = Item(start.index, last.end_mark.index, indent)

    def _tagged(self, tag: str, text: str) -> Any:
        if tag in ("!vault", "!vault-encrypted"):
            return Opaque(ANSIBLE_VAULT)
        return self._dialect.resolve(text) if tag in _TYPED_TAGS else text

    def _merge(self, mapping: dict[str, Any], value: Any, event: Any) -> None:
        merged: dict[str, Any] = {}
        for part in reversed(value) if isinstance(value, list) else [value]:
            if not isinstance(part, dict):
                raise YamlError("`<<` needs a mapping or a list of them", event.start_mark.index)
            merged |= part
        brought, _ = self._merged.setdefault(id(mapping), (set(), mapping))
        brought.update(merged.keys() - mapping.keys())
        mapping.update(merged if self._dialect.merge_overrides else merged | mapping)

    def _overrides_merge(self, mapping: dict[str, Any], key: str) -> bool:
        """Whether the key is written for the first time, although the mapping has it."""
        brought, _ = self._merged.get(id(mapping), (set(), None))
        is_first = key in brought
        brought.discard(key)
        return is_first


def _scalar_key(value: Any, event: Any) -> str:
    if isinstance(value, dict | list):
        raise YamlError("a mapping or list is used as a key", event.start_mark.index)
    return key_text(value)


def _check_repeat(root: dict[str, Any], key: str, event: Any, repeats: dict[str, int]) -> None:
    """The last of two equal keys wins. At the top of a manifest, that loses a whole object."""
    repeats.setdefault(key, event.start_mark.index)
    if "apiVersion" not in root or "kind" not in root:
        return
    if {"kind", "metadata"} <= repeats.keys():
        message = "a second object starts here and replaces the first; is a `---` missing?"
        raise YamlError(message, min(repeats.values()))
    if key == "spec" and root[key]:
        raise YamlError("`spec` is written twice, and the first is lost", repeats[key])


def _too_deep(event: Any) -> YamlError:
    message = f"nesting is deeper than {MAX_DEPTH} levels"
    return TooDeepError(message, event.start_mark.index)


class _Anchors:
    """Aliases share their value, so their cost is counted here and not left to later walks."""

    def __init__(self) -> None:
        self._values: dict[str, Any] = {}
        self._extents: dict[int, tuple[int, int, Any]] = {}
        self._expanded = 0
        self._allowed = scaled(MAX_ALIAS_EXPANSION)

    def __bool__(self) -> bool:
        return bool(self._values)

    def start_document(self) -> None:
        self._values.clear()

    def define(self, name: str, value: Any) -> None:
        self._values[name] = value

    def expand(self, event: Any, depth: int) -> Any:
        offset = event.start_mark.index
        if event.anchor not in self._values:
            raise YamlError("an alias names no complete anchor before it", offset)
        value = self._values[event.anchor]
        size, height = self._extent(value)
        self._expanded += size
        if self._expanded > self._allowed:
            message = f"aliases expand to more than {self._allowed:,} values"
            raise TooManyAliasesError(message, offset)
        if depth + height > MAX_DEPTH:
            raise _too_deep(event)
        return value

    def _extent(self, value: Any) -> tuple[int, int]:
        if not isinstance(value, dict | list):
            return 1 + (len(value) // CHARACTERS_PER_VALUE if type(value) is str else 0), 0
        if id(value) not in self._extents:
            size = height = 0
            for child in value.values() if isinstance(value, dict) else value:
                child_size, child_height = self._extent(child)
                size, height = size + child_size, max(height, child_height)
            # The value is kept so that its id is not reused.
            self._extents[id(value)] = (size + 1, height + 1, value)
        return self._extents[id(value)][:2]
