"""The inventory of a network as text."""

from collections import Counter
from collections.abc import Iterator

from auditor.findings.report import Report
from auditor.findings.trace import BROKEN, OK, UNKNOWN, MapEntry, NetworkMap, Step
from auditor.findings.wording import some
from auditor.model.cluster import grouped
from auditor.report import folding
from auditor.report.summary import coverage
from auditor.report.terminal import Paint, counted, line_start, printable
from auditor.report.text import not_checked
from auditor.report.traces import STATE_STYLES
from auditor.report.wording import line_of

_ADMISSIONS = {OK: "may", UNKNOWN: "unknown", BROKEN: "may not"}
_LOSSES = {BROKEN: "dark", UNKNOWN: "at risk"}
_INDENT = " " * 11


def render(report: Report, color: bool) -> str:
    paint = Paint(color)
    blocks: list[list[str]] = []
    for each in report.maps:
        if len(report.clusters) > 1:
            blocks.append([paint(f"Cluster {printable(each.cluster)}", "strong")])
        blocks += (_outages if each.without else _entries)(each, report, paint)
        blocks += _clients(each, report, paint)
    gaps = [omission for omission in folding.open_questions(report) if omission.is_gap]
    blocks.append(list(not_checked(gaps, report, paint, in_full=len(gaps) < 4)))
    blocks.append([*coverage(report), _tally(report)])
    return "\n\n".join("\n".join(block) for block in blocks if block) + "\n"


def entrance(entry: MapEntry) -> str:
    """The way in that it shares with others."""
    if entry.through:
        return entry.through + (f" at {', '.join(entry.fronts)}" if entry.fronts else "")
    return entry.kind if entry.outside else "inside"


def _heading(entry: MapEntry) -> str:
    if entry.through:
        return f"From outside, through {entrance(entry)}:"
    return "From outside, by address and port:" if entry.outside else "From inside only:"


def _entries(found: NetworkMap, report: Report, paint: Paint) -> Iterator[list[str]]:
    if not any(entry.outside for entry in found.entries):
        yield ["No way in from outside was found in what was read."]
    for heading, entries in grouped(found.entries, _heading).items():
        lines = [paint(printable(heading), "strong")]
        doubts = Counter(e.step.summary for e in entries if e.step and e.state == UNKNOWN)
        usual = next((doubt for doubt, count in doubts.most_common(1) if count > 2), "")
        lines += (
            [printable(f"  (unknown, where no other reason is given: {usual})")] if usual else []
        )
        rows = (tuple(_entry(entry, usual, report, paint)) for entry in entries)
        yield [*lines, *(line for row in dict.fromkeys(rows) for line in row)]


def _entry(entry: MapEntry, usual: str, report: Report, paint: Paint) -> Iterator[str]:
    yield _row(entry.state, entry.state, _way(entry), paint)
    if entry.outside and entry.location:
        yield _INDENT + paint(line_of(entry.location, report), "frame")
    if entry.step and (entry.state == BROKEN or entry.step.summary != usual):
        yield from _reason(entry.step, report)


def _outages(found: NetworkMap, report: Report, paint: Paint) -> Iterator[list[str]]:
    lines = [paint(printable(f"Without node {found.without}:"), "strong")]
    for state, word in _LOSSES.items():
        for entry in found.entries:
            if entry.outage and entry.outage.state == state:
                lines += _row(word, state, _way(entry), paint), *_reason(entry.outage, report)
    spared = sum(not entry.outage for entry in found.entries)
    yield [*lines, f"  {spared:,} of {len(found.entries):,} do not depend on it."]


def _clients(found: NetworkMap, report: Report, paint: Paint) -> Iterator[list[str]]:
    for target, groups in grouped(found.clients, lambda group: group.target).items():
        lines = [paint(printable(f"Workloads that may reach {target}:"), "strong")]
        for group in groups:
            names = [*(f"{name} (calls it)" for name in group.callers)]
            names += (name for name in group.names if name not in group.callers)
            # Those that a policy lets in are the answer; the rest may be the whole cluster.
            listed = ", ".join(names) if group.state == OK and group.location else some(names)
            lines.append(_row(_ADMISSIONS[group.state], group.state, listed, paint))
            where = f"  {line_of(group.location, report)}" if group.location else ""
            lines.append(_INDENT + line_start(group.summary) + where)
        yield lines


def _row(word: str, state: str, text: str, paint: Paint) -> str:
    return f"  {paint(word, STATE_STYLES[state])}{' ' * (9 - len(word))}{printable(text)}"


def _way(entry: MapEntry) -> str:
    owner = entry.owner if entry.through else f"{entry.owner} ({entry.kind})"
    pods = some([name for name in entry.pods if name != entry.owner])
    way = " -> ".join(filter(None, (entry.address, owner, entry.backend, pods)))
    return way + (f"; limited by {entry.guards}" if entry.guards else "")


def _reason(step: Step, report: Report) -> Iterator[str]:
    text = f"{step.stage}: {step.summary}" + (f" [{step.rule}]" if step.rule else "")
    is_shown = step.location and step.state == BROKEN
    where = f"  {line_of(step.location, report)}" if step.location and is_shown else ""
    yield _INDENT + printable(text) + where
    if any(row.state != BROKEN for row in step.nodes):
        for row in (each for each in step.nodes if each.state == BROKEN):
            yield f"{_INDENT}only on {printable(some(row.names))}"


def _tally(report: Report) -> str:
    entries = [entry for each in report.maps for entry in each.entries]
    outside, states = sum(e.outside for e in entries), Counter(e.state for e in entries)
    return (
        f"Mapped {counted(outside, 'way')} in from outside and {len(entries) - outside:,} inside;"
        f" {states[BROKEN]:,} broken, {states[UNKNOWN]:,} undecided."
    )
