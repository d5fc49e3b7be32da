"""Keeps passwords out of messages and out of the source lines that reports quote."""

import re
from dataclasses import replace

from auditor.api import Location, SourceFile
from auditor.documents.fields import FieldPath, Locator
from auditor.records import record

_WORDS = "pass|passwd|password|passphrase|secret|token|(?:secret|api|access|ipsec|certificate)_key"
_SECRET_NAME = re.compile(rf"(?:^|_)(?:{_WORDS})$", re.IGNORECASE)
_ASSIGNMENT = re.compile(rf"""(?<![a-z0-9])(?:{_WORDS})["']?[ \t]*[:=][ \t]*(.+)""", re.IGNORECASE)
_HINTS = ("pass", "secret", "token", "_key")  # every one of `_WORDS` holds one
_NEXT_ASSIGNMENT = re.compile(r"""(?:"[^"]*"|'[^']*'|[^\s"']+)(?=[ \t]\w+=)""")


def is_secret(name: object) -> bool:
    return isinstance(name, str) and _SECRET_NAME.search(name) is not None


def redacted(source: SourceFile) -> SourceFile:
    """The file with each password starred out. Every position stays as it was."""
    if not any(map(source.text.casefold().__contains__, _HINTS)):
        return source
    pieces, done = [], 0
    while match := _ASSIGNMENT.search(source.text, done):
        start, end = match.span(1)
        if value := _NEXT_ASSIGNMENT.match(source.text, start, end):
            end = value.end()
        pieces += [source.text[done:start], "*" * (end - start)]
        done = end
    return SourceFile(source.path, "".join(pieces) + source.text[done:]) if pieces else source


@record
class RedactingLocator(Locator):
    inner: Locator
    shown: SourceFile

    def locate(self, path: FieldPath, on_key: bool) -> Location:
        return replace(self.inner.locate(path, on_key), source=self.shown)
