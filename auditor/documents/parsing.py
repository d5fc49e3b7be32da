"""Turns a YAML or JSON file into documents."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from threading import Lock
from typing import Any

from auditor.documents.dialects import KUBECTL, Dialect
from auditor.documents.fields import Document
from auditor.documents.limits import (
    MAX_BROKEN_DOCUMENTS,
    MAX_DEPTH,
    MAX_DOCUMENTS,
    MAX_INLINE_VALUES,
    scaled,
)
from auditor.documents.list_items import Items
from auditor.documents.repeated_keys import Overwritten
from auditor.documents.sealed import seal_of
from auditor.documents.source import InputError, LimitError, Location, SourceFile
from auditor.documents.yaml_events import TooDeepError, TooManyAliasesError, YamlError, consume
from auditor.documents.yaml_positions import TextLocator
from auditor.documents.yaml_values import ValueBuilder

_SEPARATOR = re.compile(r"\n(?=---(?:\s|\Z))")
_DIRECTIVE = r"(?m)^%(?:YAML|TAG) .*\n(?:[ \t]*+(?:#.*)?\n)*+\Z"
JSON_START = re.compile(r'\s*(\{\s*["}]|\[\s*[{\["\]])')
_BLANKS = re.compile(r"\s*")
_DEFINITION = "\nkind: CustomResourceDefinition\n"
_building = Lock()


class DocumentError(InputError):
    """One document of a stream does not parse. `text` is that document."""

    def __init__(self, message: str, location: Location, text: str) -> None:
        super().__init__(message, location)
        self.text = text


def parse(source: SourceFile, dialect: Dialect = KUBECTL) -> list[Document | InputError]:
    """Every document that is not empty, in order. A broken one does not hide those after it."""
    if sealed := seal_of(source):
        return [sealed]
    if excess := _excess(source.text):
        return [LimitError(excess, SourceFile(source.path, "").start())]
    if not JSON_START.match(source.text):
        return _while_worthwhile(_parse_yaml(source, dialect))
    as_json = list(_parse_json(source, dialect))
    if not isinstance(as_json[-1], DocumentError):
        return as_json
    # Flow-style YAML can open like JSON.
    as_yaml = _while_worthwhile(_parse_yaml(source, dialect))
    return as_json if any(isinstance(item, InputError) for item in as_yaml) else as_yaml


def parse_one(source: SourceFile, dialect: Dialect = KUBECTL) -> Document:
    """The first document of a file, whose data is `None` if it is empty. Raises `InputError`."""
    for item in parse(source, dialect):
        if isinstance(item, InputError):
            raise item
        return item
    return Document(None, TextLocator(source, 0, 0, dialect))


def _excess(text: str) -> str:
    """The limit that a text is past, as far as counting tells."""
    documents, values = scaled(MAX_DOCUMENTS), scaled(MAX_INLINE_VALUES)
    if len(text) > documents and text.count("\n---") > documents:
        return f"it has more than {documents:,} documents"
    if len(text) > values and max(map(text.count, ",[{")) > values:
        return f"it has more than {values:,} commas or brackets"
    return ""


def _while_worthwhile(items: Iterator[Document | InputError]) -> list[Document | InputError]:
    kept: list[Document | InputError] = []
    broken, allowed = 0, scaled(MAX_BROKEN_DOCUMENTS)
    for item in items:
        if isinstance(item, InputError) and (broken := broken + 1) > allowed:
            message = f"over {allowed} documents do not parse; the rest is not read"
            return [*kept, DocumentError(message, item.location, item.location.source.text)]
        kept.append(item)
    return kept


def _parse_yaml(source: SourceFile, dialect: Dialect) -> Iterator[Document | InputError]:
    builder = ValueBuilder(dialect)
    # Like kubectl, split first: libyaml cannot go on after an error.
    starts = [0, *(match.end() for match in _SEPARATOR.finditer(source.text))]
    for start, end in zip(starts, [*starts[1:], len(source.text)], strict=True):
        text = source.text[start:end]
        if ("%YAML" in text or "%TAG" in text) and (directive := re.search(_DIRECTIVE, text)):
            text = text[: directive.start()]
        try:
            if _DEFINITION in text:
                (data, overwritten), items = _definition(text, dialect), Items()
            else:
                data, overwritten, items = (
                    consume(text, builder),
                    builder.overwritten,
                    builder.items,
                )
        except YamlError as error:
            offset = start + min(error.offset, len(text.rstrip()))
            location = source.span(offset, offset + 1)
            if isinstance(error, TooDeepError | TooManyAliasesError):
                raisable = not isinstance(error, TooDeepError)
                yield LimitError(error.message, location, raisable=raisable)
            else:
                yield DocumentError(f"invalid YAML: {error.message}", location, text)
        else:
            if data is not None:
                place = source, start, start + len(text)
                locator = TextLocator(*place, dialect, overwritten, items)
                yield Document(data, locator)


def _definition(text: str, dialect: Dialect) -> tuple[Any, list[Overwritten]]:
    """These are large, and each render repeats them. Only the top, an object's identity, is new."""
    with _building:
        shared, overwritten = _built(text, dialect)
    data = shared.copy() if isinstance(shared, dict) else shared
    return data, [(data if holder is shared else holder, k, v) for holder, k, v in overwritten]


@lru_cache(maxsize=512)
def _built(text: str, dialect: Dialect) -> tuple[Any, list[Overwritten]]:
    builder = ValueBuilder(dialect)
    return consume(text, builder), builder.overwritten


def _parse_json(source: SourceFile, dialect: Dialect) -> Iterator[Document | InputError]:
    text, end = source.text, 0
    overwritten: list[Overwritten] = []

    def mapping_of(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        mapping = dict(pairs)
        if len(mapping) < len(pairs):
            last = {key: index for index, (key, _) in enumerate(pairs)}
            earlier = (pair for index, pair in enumerate(pairs) if index < last[pair[0]])
            overwritten.extend((mapping, *pair) for pair in earlier)
        return mapping

    decoder = json.JSONDecoder(parse_float=dialect.resolve, object_pairs_hook=mapping_of)
    while (start := _skip_blanks(text, end)) < len(text):
        try:
            data, end = decoder.raw_decode(text, start)
            _check_depth(data)
        except RecursionError:
            message = f"nesting is deeper than {MAX_DEPTH} levels"
            yield LimitError(message, source.span(start, start + 1), raisable=False)
            return
        except ValueError as error:
            cause, location = json_fault(source, error, start)
            yield DocumentError(f"invalid JSON: {cause}", location, text[start:])
            return
        yield Document(data, TextLocator(source, start, end, dialect, overwritten, json=True))
        overwritten = []


def json_fault(source: SourceFile, error: ValueError, start: int = 0) -> tuple[str, Location]:
    """The cause and its place. Python releases differ on those of a trailing comma."""
    text = source.text
    offset = min(getattr(error, "pos", start), len(text.rstrip()))
    cause = getattr(error, "msg", "a number is too long").removesuffix(" at").lower()
    before = text[:offset].rstrip()
    if text.startswith(("]", "}"), offset) and before.endswith(","):
        offset, cause = len(before) - 1, "trailing comma"
    elif "trailing comma" in cause:
        cause = "trailing comma"
    return cause, source.span(offset, offset + 1)


def _skip_blanks(text: str, offset: int) -> int:
    match = _BLANKS.match(text, offset)
    return match.end() if match else offset


def _check_depth(data: Any) -> None:
    level: list[Any] = [[data]]
    for _ in range(MAX_DEPTH + 1):
        level = [
            child
            for value in level
            for child in (value.values() if type(value) is dict else value)
            if type(child) is dict or type(child) is list
        ]
        if not level:
            return
    raise RecursionError
