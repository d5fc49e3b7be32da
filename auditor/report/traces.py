"""Traced paths as text."""

from collections.abc import Iterator

from auditor.findings.report import Report
from auditor.findings.trace import BROKEN, OK, UNKNOWN, Step, Trace
from auditor.findings.wording import some
from auditor.report.terminal import Paint, counted, line_start, printable
from auditor.report.wording import line_of

STATE_STYLES = {OK: "good", UNKNOWN: "warning", BROKEN: "error"}
_STATE_WIDTH = len(UNKNOWN)


def trace_lines(trace: Trace, report: Report, paint: Paint) -> Iterator[str]:
    where = f" (in {some(trace.clusters)})" if len(report.clusters) > 1 else ""
    yield paint(line_start(f"{trace.origin} -> {trace.destination}{where}"), "strong")
    stage_width = max((len(step.stage) for step in trace.steps), default=0)
    indent = " " * (_STATE_WIDTH + stage_width + 6)
    for step in trace.steps:
        stage = step.stage.ljust(stage_width)
        yield f"  {_state(step.state, paint)}  {stage}  {printable(step.summary)}"
        yield from (indent + line for line in _details(step, report, paint))
    yield paint(verdict(trace), STATE_STYLES[trace.state])


def verdict(trace: Trace) -> str:
    if step := trace.first_broken:
        is_partial = any(row.state != BROKEN for row in step.nodes)
        return f"The path is broken{' on some nodes' * is_partial}, at: {step.stage}."
    unknown = sum(step.state == UNKNOWN for step in trace.steps)
    if unknown:
        return f"No hop is known to be broken; {counted(unknown, 'hop')} could not be decided."
    return "The path is open."


def _details(step: Step, report: Report, paint: Paint) -> Iterator[str]:
    notes = [line_of(step.location, report)] if step.location else []
    notes += [f"[{step.rule}]"] if step.rule else []
    if notes:
        yield paint("  ".join(notes), "frame")
    names = [line_start(some(row.names)) for row in step.nodes]
    width = max(map(len, names), default=0)
    for name, row in zip(names, step.nodes, strict=True):
        yield f"{name:<{width}}  {_state(row.state, paint)}  {printable(row.summary)}"


def _state(state: str, paint: Paint) -> str:
    return paint(state, STATE_STYLES[state]) + " " * (_STATE_WIDTH - len(state))
