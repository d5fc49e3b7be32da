"""What a change does to the network, for people."""

from collections.abc import Iterator, Sequence

from auditor.findings.report import Report
from auditor.findings.trace import NetworkChange
from auditor.findings.wording import clipped, some
from auditor.model.cluster import grouped
from auditor.report.markdown_text import code, inline
from auditor.report.terminal import Paint, printable
from auditor.report.wording import line_of

_NOTHING = "No change to the network in what was read."
_ROOM = 6  # lines of each effect in a comment
_ROOM_FOR_TEXT = 480  # characters of each
_STYLES = {"exposed": "warning", "opened": "warning", "broken": "error"}


def text_lines(changes: Sequence[NetworkChange], report: Report, paint: Paint) -> Iterator[str]:
    yield paint("Network:", "strong") if changes else _NOTHING
    for change in changes:
        effect = paint(change.effect.ljust(9), _STYLES.get(change.effect, "strong"))
        yield f"  {effect}  {printable(change.summary)}"
        line = line_of(change.location, report) if change.location else ""
        if where := (line + printable(_side(change, report))).strip():
            yield " " * 13 + paint(where, "frame")


def markdown_block(changes: Sequence[NetworkChange], report: Report) -> str:
    lines = ["### Network", ""]
    for effect, alike in grouped(changes, lambda change: change.effect).items():
        for change in alike[:_ROOM]:
            summary = clipped(change.summary, _ROOM_FOR_TEXT)
            line = f", at {code(line_of(change.location, report))}" if change.location else ""
            side = inline(_side(change, report))
            lines.append(f"- **{effect.title()}:** {inline(summary)}{line}{side}")
        if rest := len(alike[_ROOM:]):
            lines.append(f"- **{effect.title()}:** {rest:,} more, which text and JSON list")
    return "\n".join(lines) if changes else _NOTHING


def _side(change: NetworkChange, report: Report) -> str:
    old = f" (in {report.comparison.old})" if change.old and report.comparison else ""
    is_ambiguous = sum(not (each.unused or each.alone) for each in report.clusters) > 1
    return old + (f" [{some(change.clusters)}]" if is_ambiguous else "")
