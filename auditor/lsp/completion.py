"""What may be typed at the cursor.

A marker is put there and one unit is loaded again. The link that then holds the marker knows its
options, whether the text reached it directly, through a patch or through a chart's values.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from auditor.documents.dialects import KUBECTL
from auditor.documents.source import Location, SourceFile
from auditor.findings.redaction import redacted_words
from auditor.lsp.edits import word_at
from auditor.lsp.links import Link, Option, links
from auditor.lsp.previews import first_reader_edited
from auditor.lsp.snapshots import Buffers, Snapshot, only_unsaved
from auditor.report.terminal import printable

_MARKER = "zqxmarker"  # valid as a name, a port's name and a label
_LETTER = r"[\w./-]"
_PLAIN = r'[\w./${}": -]+'
_OPENS_KEY = r"\s*[\"']?|.*(?<!\{)[{,]\s*[\"']?"
_OPENS_VALUE = r".*(?::|^\s*-)\s+[\"']?"
_NO_DATA = r"(?:^|\s)#|\{\{(?!.*\}\})"


class Suggestion(Struct, frozen=True):
    text: str
    detail: str


class Blank(Struct, frozen=True):
    """The word `at` the cursor, and the whole `text` with the marker in its place."""

    at: Location
    text: str
    is_key: bool
    needs_value: bool

    def suggestions(self, last: Snapshot, buffers: Buffers, file: Path) -> list[Suggestion]:
        marked = {**only_unsaved(buffers), file: self.text.encode(errors="replace")}
        state = first_reader_edited(last, marked, file)
        found: dict[str, Suggestion] = {}
        for link in links(state.clusters[0].cluster) if state and state.clusters else ():
            for each in self._keys(link) if self.is_key else _values(link, self.text):
                if re.fullmatch(_PLAIN, each.text) and redacted_words(each.text) == each.text:
                    found.setdefault(each.text, each)
        return list(found.values())

    def _keys(self, link: Link) -> Iterator[Suggestion]:
        for option in link.options() if link.is_label and link.at.key.text == _MARKER else ():
            key, value = option.field.key.text, _scalar(option)
            yield Suggestion(f"{key}: {value}" if self.needs_value else key, _detail(option))


def blank_at(cursor: Location) -> Blank | None:
    """`None` where no name or label can stand, which saves the render."""
    source, line = cursor.source, cursor.line_text
    at = word_at(cursor, _LETTER)
    before, after = line[: at.column - 1], line[at.end_column - 1 :]
    is_key = not re.fullmatch(_OPENS_VALUE, before)
    if re.search(_NO_DATA, before) or (is_key and not _opens_label(source, cursor.line, before)):
        return None
    needs_value = is_key and not re.match(r"[\"']?\s*:", after)
    lines = list(source.lines)
    lines[cursor.line - 1] = f"{before}{_MARKER}{': x' * needs_value}{after}"
    return Blank(at, "\n".join(lines), is_key, needs_value)


def _opens_label(source: SourceFile, line: int, before: str) -> bool:
    indent = len(before) - len(before.lstrip())
    outer = (text for text in reversed(source.lines[: line - 1]) if text[:indent].strip(" #"))
    context = before if before.strip(" \"'") else next(outer, "")
    return bool(re.fullmatch(_OPENS_KEY, before) and re.search(r"(?i)selector|labels", context))


def _values(link: Link, typed: str) -> Iterator[Suggestion]:
    """A template may put text of its own around the value."""
    head, marker, tail = link.at.text.partition(_MARKER)
    if not marker:
        return
    is_manifest = f"kind: {link.owner.kind}" in typed and "{{" not in typed
    for option in link.options():
        if link.is_label and option.field.key.text != link.at.key.text:
            continue
        text = _as_written(option, link) if is_manifest else option.field.text
        if own := re.fullmatch(f"{re.escape(head)}(.+){re.escape(tail)}", text):
            yield Suggestion(own[1] if head or tail else _scalar(option, text), _detail(option))


def _as_written(option: Option, link: Link) -> str:
    """An overlay renames a Service together with what refers to it by its written name."""
    text, owner = option.field.text, option.owner
    if option.field.path != ("metadata", "name") or owner.unit != link.owner.unit:
        return text
    at = option.field.locate()
    return at.text if at.text in text else text


def _scalar(option: Option, text: str = "") -> str:
    """Text that YAML would take for a number or a boolean needs quotes."""
    text = text or option.field.text
    is_text = isinstance(option.field.value, str)
    return f'"{text}"' if is_text and KUBECTL.resolve(text) != text else text


def _detail(option: Option) -> str:
    return printable(redacted_words(", ".join(filter(None, (str(option.owner), option.detail)))))
