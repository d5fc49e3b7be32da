"""Markdown for a job summary, a pull request or a change ticket."""

from collections.abc import Iterable, Iterator, Sequence

from auditor.findings.report import Report, Result
from auditor.findings.trace import BROKEN, Step, Trace
from auditor.findings.wording import some
from auditor.report import folding
from auditor.report.excerpts import source_lines
from auditor.report.markdown_text import code, fenced, inline
from auditor.report.mermaid import diagram
from auditor.report.network_changes import markdown_block
from auditor.report.plans import checklist
from auditor.report.summary import coverage, outcome
from auditor.report.terminal import Paint, counted
from auditor.report.traces import verdict
from auditor.report.wording import first_of, line_of, notes, unused_title

_ROOM = 36_000  # of the 65,536 characters that a comment on GitHub may have
_ROOM_FOR_LIST = 6_000
_PLAIN = Paint(enabled=False)


def render(report: Report, color: bool) -> str:
    title = report.comparison.title if report.comparison else "cluster-auditor"
    blocks = [f"## {inline(title)}"]
    blocks += _fitting((_trace(trace, report) for trace in report.traces), _ROOM // 2, "path")
    blocks.append(f"**{outcome(report, _PLAIN)}**")
    blocks += (f"Failed: {inline(str(failure))}" for failure in report.failures[:5])
    blocks += _fitting(checklist(report), _ROOM, "item")
    if report.comparison and report.comparison.network is not None:
        blocks.append(markdown_block(report.comparison.network, report))
    paths = list(report.broken_paths)
    findings = folding.findings(report)
    in_full = (_finding(result, report, paths) for result in findings.in_full)
    blocks += _fitting(in_full, _ROOM - sum(map(len, blocks)), "finding")
    blocks += _notes(findings, report)
    gone = report.comparison.gone if report.comparison else ()
    lines = [f"- {code(result.rule.id)} {inline(result.message)}" for result in gone]
    blocks += _folded(f"Gone ({len(gone):,})", lines)
    omissions = folding.open_questions(report)
    lines = list(_not_checked(folding.causes(omissions), report))
    blocks += _folded(f"Not checked ({len(omissions):,})", lines, is_open=report.detail.strict)
    blocks.append(inline(" ".join(coverage(report))))
    if findings.in_full:
        blocks.append(f"**{outcome(report, _PLAIN)}**")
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


def _folded(title: str, items: list[str], *, is_open: bool = False) -> list[str]:
    body = "\n".join(_fitting(items, _ROOM_FOR_LIST, "line"))
    head = f"<details{' open' * is_open}><summary>{title}</summary>"
    return [head, body, "</details>"] if items else []


def _notes(findings: folding.Findings, report: Report) -> list[str]:
    def item(alike: Sequence[Result], words: str) -> str:
        return f"- {words}, at {code(line_of(alike[0].at.location, report))}{first_of(alike)}"

    by_rule = [item(n, f"{code(n[0].rule.id)} {inline(n[0].message)}") for n in findings.notes]
    by_reason = [item(alike, inline(alike[0].unused)) for alike in findings.unused]
    return [
        *_folded(counted(sum(map(len, findings.notes)), "note"), by_rule, is_open=True),
        *_folded(unused_title(findings.unused), by_reason),
    ]


def _not_checked(causes: Sequence[folding.Cause], report: Report) -> Iterator[str]:
    for cause in causes:
        remedy = f" ({cause.remedy})" if cause.remedy else ""
        head = f"- **{len(cause.omissions):,}** because {inline(cause.reason + remedy)}"
        if listed := folding.listed(cause, report.detail):
            yield head
            yield from (f"  - {code(o.subject)} {inline(o.message)}" for o in listed)
        else:
            yield f"{head}: {inline(cause.sample)}"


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
