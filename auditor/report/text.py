"""The default format: annotated source lines, then what was and was not checked."""

from collections.abc import Iterator, Sequence

from auditor.findings.report import Omission, Report, Result
from auditor.model.cluster import grouped
from auditor.report.terminal import Paint, printable
from auditor.report.wording import EXAMPLES, coverage, line_of, outcome

_REASONS = 12


def render(report: Report, color: bool) -> str:
    paint = Paint(color)
    blocks: list[list[str]] = []
    if report.traces:
        from auditor.report.traces import trace_lines

        blocks += [list(trace_lines(trace, report, paint)) for trace in report.traces]
    if report.results:
        from auditor.report.excerpts import annotated

        blocks += [list(annotated(result, report, paint)) for result in report.results]
    if report.comparison:
        blocks.insert(0, [paint(printable(report.comparison.title), "strong")])
        blocks.append(list(_gone(report.comparison.gone, report, paint)))
    open_questions = [omission for omission in report.omissions if not omission.accepted]
    blocks.append(list(not_checked(open_questions, report, paint, brief=True)))
    if not report.traces:
        blocks.append([*coverage(report), outcome(report, paint)])
    return "\n\n".join("\n".join(block) for block in blocks if block) + "\n"


def _gone(results: Sequence[Result], report: Report, paint: Paint) -> Iterator[str]:
    if results:
        yield paint("Gone:", "strong")
    for result in results:
        where = line_of(result.at.location, report)
        yield f"  - {result.level}[{result.rule.id}]: {printable(result.message)}  {where}"


def not_checked(
    omissions: Sequence[Omission], report: Report, paint: Paint, *, brief: bool
) -> Iterator[str]:
    """Omissions by reason. The `brief` form gives a few examples of each."""
    if not omissions:
        return
    yield paint("Not checked:", "strong")
    reasons = list(grouped(omissions, lambda omission: (omission.reason, omission.remedy)).items())
    shown = 0
    for (reason, remedy), alike in reasons[: _REASONS if brief else None]:
        yield f"  because {printable(reason)}{f' ({printable(remedy)})' if remedy else ''}"
        for omission in alike[: EXAMPLES if brief else None]:
            shown += 1
            place = omission.location
            where = f"  {line_of(place, report)}" if place else ""
            tag = "" if brief else f"  [{'accepted: ' * omission.accepted}{omission.subject}]"
            yield f"    - {printable(omission.what)}{where}{printable(tag)}"
    if shown < len(omissions):
        yield f"  and {len(omissions) - shown} more; `cluster-auditor clusters` lists them all"
