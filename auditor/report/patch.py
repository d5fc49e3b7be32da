"""The preview of `--fix`, as a unified diff."""

from collections.abc import Iterator

from auditor.documents.source import SourceFile, decode
from auditor.report.redaction import redacted_line
from auditor.report.terminal import Paint, printable


def patch_lines(name: str, before: bytes, after: bytes, paint: Paint) -> Iterator[str]:
    """With no context, as the lines around a fix may hold secrets. A fix never adds a line."""
    old, new = (SourceFile(name, decode(data)) for data in (before, after))
    yield paint(f"--- a/{printable(name)}", "strong")
    yield paint(f"+++ b/{printable(name)}", "strong")
    for number, (was, now) in enumerate(zip(old.lines, new.lines, strict=True), 1):
        if was != now:
            yield paint(f"@@ -{number} +{number} @@", "frame")
            yield paint(f"-{printable(redacted_line(old.whole_line(number)))}", "error")
            yield paint(f"+{printable(redacted_line(new.whole_line(number)))}", "good")
