"""A source line with its span underlined."""

from collections.abc import Iterator

from auditor.findings.report import Place
from auditor.report.redaction import redacted_line
from auditor.report.terminal import Paint, printable, width

_CONTEXT = 100  # characters kept on each side of the span, and of the span itself


def excerpt(
    place: Place, gutter: int, mark: str, style: str, paint: Paint, *, hide: bool = False
) -> Iterator[str]:
    location = place.location
    line = redacted_line(location, hide=hide).replace("\t", " ")
    blank = paint(f"{'':>{gutter}} |", "frame")
    if not line.strip():
        if place.message:
            yield f"{blank} {paint(printable(place.message), style)}"
        return
    start = location.column - 1
    end = min(location.end_column - 1, start + _CONTEXT)
    before = printable(line[:start] if start <= _CONTEXT else "…" + line[start - _CONTEXT : start])
    span = printable(line[start:end])
    after = line[end:].rstrip()
    after = printable(after if len(after) <= _CONTEXT else after[:_CONTEXT] + "…")
    number = paint(f"{location.line:>{gutter}} |", "frame")
    yield f"{number} {printable(before + span + after)}"
    underline = f"{mark * max(1, width(span))} {printable(place.message)}".rstrip()
    yield f"{blank} {' ' * width(before)}{paint(underline, style)}"
