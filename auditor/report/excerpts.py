"""A finding with its source lines, and their spans underlined."""

from collections.abc import Iterator

from auditor.findings.report import Place, Report, Result
from auditor.findings.wording import clipped
from auditor.report.quoting import quote
from auditor.report.terminal import Paint, printable, width
from auditor.report.wording import notes, position

_CONTEXT = 100  # characters kept on each side of the span, and of the span itself


def annotated(result: Result, report: Report, paint: Paint) -> Iterator[str]:
    style = str(result.level)
    headline = paint(printable(result.message), "strong")
    yield f"{paint(f'{result.level}[{result.rule.id}]', style)}: {headline}"
    yield from source_lines(result, report, paint)
    lead = f"{' ' * _gutter(result)} {paint('=', 'frame')}"
    for title, note in notes(result, report):
        yield f"{lead} {paint(title, 'strong')}: {printable(note)}"


def source_lines(result: Result, report: Report, paint: Paint) -> Iterator[str]:
    gutter = _gutter(result)
    indent = " " * gutter
    yield f"{indent}{paint('-->', 'frame')} {position(result.at.location, report)}"
    yield from _excerpt(result.at, gutter, "^", str(result.level), paint)
    for place in result.related:
        yield f"{indent}{paint(':::', 'frame')} {position(place.location, report)}"
        yield from _excerpt(place, gutter, "-", "frame", paint)


def _gutter(result: Result) -> int:
    return max(2, *(len(str(place.location.line)) for place in (result.at, *result.related)))


def _excerpt(place: Place, gutter: int, mark: str, style: str, paint: Paint) -> Iterator[str]:
    location = place.location
    quoted = quote(location, place.needed, place.message)
    line = quoted.text.replace("\t", " ")
    blank = paint(f"{'':>{gutter}} |", "frame")
    if not line.strip():
        if place.message:
            yield f"{blank} {paint(printable(place.message), style)}"
        return
    start, end = quoted.start, min(quoted.end, quoted.start + _CONTEXT)
    before = printable(line[:start] if start <= _CONTEXT else "…" + line[start - _CONTEXT : start])
    span = printable(line[start:end])
    after = printable(clipped(line[end:].rstrip(), _CONTEXT))
    number = paint(f"{location.line:>{gutter}} |", "frame")
    yield f"{number} {printable(before + span + after)}"
    underline = f"{mark * max(1, width(span))} {printable(place.message)}".rstrip()
    yield f"{blank} {' ' * width(before)}{paint(underline, style)}"
