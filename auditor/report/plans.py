"""The steps of an upgrade: as text, and as a checklist in Markdown."""

from collections.abc import Iterator

from auditor.findings.finding import Level
from auditor.findings.report import Chore, Report, Result
from auditor.findings.wording import some
from auditor.model.cluster import grouped
from auditor.report.excerpts import annotated
from auditor.report.markdown_text import code, inline
from auditor.report.terminal import Paint, printable
from auditor.report.wording import first_of, gravest_first, line_of, notes, position

_MOST_NOTES = 5
_HEADINGS = {
    Level.ERROR: "Fix first",
    Level.WARNING: "Decide first",
    Level.NOTE: "Be aware",
}


def text_blocks(report: Report, paint: Paint) -> Iterator[list[str]]:
    for number, step in enumerate(report.plan, 1):
        yield [paint(printable(_title(number, report)), "strong")]
        short = []
        for result, more in _results(number, report):
            if _is_in_full(result, report):
                yield list(annotated(result, report, paint))
            else:
                head = paint(f"note[{result.rule.id}]", "note")
                where = position(result.at.location, report) + more
                short += [
                    f"{head}: {printable(result.message)}",
                    f"  {paint('-->', 'frame')} {where}",
                ]
                short += [f"   = help: {printable(result.help)}"] * bool(result.help)
        yield short
        yield [f"  - {printable(_chore(chore, report))}" for chore in step.chores]


def checklist(report: Report) -> Iterator[str]:
    for number, step in enumerate(report.plan, 1):
        yield f"### {inline(_title(number, report))}"
        results = _results(number, report)
        for level, heading in _HEADINGS.items():
            if alike := [each for each in results if each[0].level is level]:
                yield f"**{heading}**"
                yield from (_item(*each, report) for each in alike)
        chores = [inline(_chore(chore, report)) for chore in step.chores]
        yield "**Do**"
        yield "\n".join(f"- [ ] {text}" for text in chores or [f"Upgrade to {inline(step.goal)}"])


def _title(number: int, report: Report) -> str:
    step = report.plan[number - 1]
    where = f", in {some(step.clusters)}" if len(step.clusters) < len(report.clusters) else ""
    return f"Step {number} of {len(report.plan)}: {step.goal}{where}"


def _results(number: int, report: Report) -> list[tuple[Result, str]]:
    """Many notes of one rule are cut to the first, with words that say so."""
    own = [result for result in report.results if result.step == number and not result.unused]
    shown: list[tuple[Result, str]] = []
    for alike in grouped(
        gravest_first(own), lambda result: (result.level, result.rule.id)
    ).values():
        is_cut = len(alike) > _MOST_NOTES and not _is_in_full(alike[0], report)
        shown += [(alike[0], first_of(alike))] if is_cut else [(result, "") for result in alike]
    return shown


def _is_in_full(result: Result, report: Report) -> bool:
    return result.level > Level.NOTE or result.rule.id in report.detail.notes_of


def _chore(chore: Chore, report: Report) -> str:
    return chore.text + (f" in {line_of(chore.location, report)}" if chore.location else "")


def _item(result: Result, cut: str, report: Report) -> str:
    is_note = result.level is Level.NOTE
    where = code(line_of(result.at.location, report)) + cut
    head = f"- {'[ ] ' * (not is_note)}{where}: {inline(result.message)} ({code(result.rule.id)})"
    more = (f"  - {title.title()}: {inline(note)}" for title, note in notes(result, report))
    return "\n".join([head, *more])
