"""Replaces spans of a file, and leaves every other byte as it is."""

from collections.abc import Iterable
from itertools import groupby

from msgspec import Struct

from auditor.documents.encodings import lossless_codec
from auditor.documents.source import Location


class Replacement(Struct, frozen=True):
    """New text for exactly the span of `location`."""

    location: Location
    text: str


def edited(data: bytes, replacements: Iterable[Replacement]) -> bytes | None:
    """`None` if the file no longer has what a replacement expects, or two of them overlap."""
    codec, errors = lossless_codec(data)
    try:
        # Unlike text, bytes are split only at CR and LF.
        lines = data.decode(codec, errors).encode(errors=errors).splitlines(keepends=True)
    except UnicodeDecodeError:
        return None
    spans = {(r.location.line, r.location.column, r.location.text, r.text) for r in replacements}
    for number, own in groupby(sorted(spans), lambda span: span[0]):
        line = lines[number - 1].decode(errors=errors) if number <= len(lines) else ""
        pieces, done = list[str](), 0
        for _, column, old, new in own:
            start = column - 1 + line.startswith("\ufeff")
            if start < done or line[start : start + len(old)] != old:
                return None
            pieces += line[done:start], new
            done = start + len(old)
        lines[number - 1] = "".join([*pieces, line[done:]]).encode(errors=errors)
    return b"".join(lines).decode(errors=errors).encode(codec, errors)
