"""Markdown for a job summary, a pull request or a change ticket."""

from collections.abc import Iterable, Iterator

from auditor.findings.report import Report, Result
from auditor.findings.trace import BROKEN, Step, Trace
from auditor.report.excerpts import source_lines
from auditor.report.markdown_text import code, fenced, inline
from auditor.report.mermaid import diagram
from auditor.report.terminal import Paint, counted
from auditor.report.traces import verdict
from auditor.report.wording import coverage, gravest_first, line_of, notes, outcome, some

_ROOM = 48_000  # of the 65,536 characters that a comment on GitHub may have
_ROOM_FOR_LIST = 6_000
_PLAIN = Paint(enabled=False)


def render(report: Report, color: bool) -> str:
    title = report.comparison.title if report.comparison else "cluster-auditor"
    blocks = [f"## {inline(title)}"]
    blocks += _fitting((_trace(trace, report) for trace in report.traces), _ROOM // 2, "path")
    blocks.append(f"**{outcome(report, _PLAIN)}**")
    blocks += (f"Failed: {inline(str(failure))}" for failure in report.failures[:5])
    paths = list(report.broken_paths)
    findings = (_finding(result, report, paths) for result in gravest_first(report.results))
    blocks += _fitting(findings, _ROOM - sum(map(len, blocks)), "finding")
    gone = report.comparison.gone if report.comparison else ()
    blocks += _folded("Gone", [f"- {code(r.rule.id)} {inline(r.message)}" for r in gone])
    blocks += _folded("Not checked", list(_not_checked(report)))
    blocks.append(inline(" ".join(coverage(report))))
    return "\n\n".join(blocks) + "\n"


def _fitting(blocks: Iterable[str], room: int, noun: str) -> Iterator[str]:
    pending = iter(blocks)
    for block in pending:
        room -= len(block) + 2
        if room < 0:
            left = counted(1 + sum(1 for _ in pending), f"more {noun}")
            yield f"\n_Left out for length: {left}. The other formats list all._"
            return
        yield block


def _folded(title: str, items: list[str]) -> list[str]:
    body = "\n".join(_fitting(items, _ROOM_FOR_LIST, "line"))
    head = f"<details><summary>{title} ({len(items):,})</summary>"
    return [head, body, "</details>"] if items else []


def _not_checked(report: Report) -> Iterator[str]:
    for omission in report.omissions:
        if not omission.accepted:
            yield f"- {code(omission.subject)} {inline(omission.message)}"


def _finding(result: Result, report: Report, paths: list[Trace]) -> str:
    """Takes the diagram of its path out of `paths`, so that each is drawn once."""
    lines = [f"### {str(result.level).title()}: {inline(result.message)}", ""]
    lines += [*fenced(source_lines(result, report, _PLAIN)), ""]
    lines += (f"- **{title.title()}:** {inline(note)}" for title, note in notes(result, report))
    lines.append(f"- **Rule:** {code(result.rule.id)}")
    for trace in paths:
        if any(_is_about(step, result) for step in trace.steps):
            paths.remove(trace)
            lines += ["", f"The path {_ends(trace)}:", "", *fenced(diagram(trace), "mermaid")]
            break
    return "\n".join(lines)


def _is_about(step: Step, result: Result) -> bool:
    return (step.state, step.rule, step.location) == (BROKEN, result.rule.id, result.at.location)


def _ends(trace: Trace) -> str:
    return inline(f"from {trace.origin} to {trace.destination}")


def _trace(trace: Trace, report: Report) -> str:
    where = inline(f" in {some(trace.clusters)}") if len(report.clusters) > 1 else ""
    lines = [f"### Path {_ends(trace)}{where}", "", f"**{verdict(trace)}**", ""]
    lines += [*fenced(diagram(trace), "mermaid"), ""]
    lines += ["| Hop | State | What happens | Decided by |", "| --- | --- | --- | --- |"]
    for step in trace.steps:
        place = code(line_of(step.location, report)) if step.location else ""
        lines.append(f"| {step.stage} | {_state(step.state)} | {inline(step.summary)} | {place} |")
    for step in (step for step in trace.steps if step.nodes):
        lines += ["", f"| Nodes | State | {step.stage.capitalize()} |", "| --- | --- | --- |"]
        for row in step.nodes:
            cells = inline(some(row.names)), _state(row.state), inline(row.summary)
            lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)


def _state(state: str) -> str:
    return f"**{state}**" if state == BROKEN else state
