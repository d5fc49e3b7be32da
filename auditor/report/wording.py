"""Phrases that several formats share."""

from collections.abc import Iterator, Sequence

from auditor.documents.source import Location
from auditor.documents.workspace import is_within
from auditor.findings.report import Report, Result
from auditor.findings.wording import some
from auditor.report.terminal import counted, line_start

EXAMPLES = 3
ALL_NOTES = "`--show-notes` shows each note in full."
ALL_GAPS = "`--show-gaps` lists all that was not checked."


def line_of(location: Location, report: Report) -> str:
    return f"{line_start(report.display_path(location.path))}:{location.line}"


def position(location: Location, report: Report) -> str:
    return f"{line_of(location, report)}:{location.column}"


def first_of(notes: Sequence[Result]) -> str:
    return f" (the first of {counted(len(notes), 'note')})" if len(notes) > 1 else ""


def unused_title(groups: Sequence[Sequence[Result]]) -> str:
    return f"{counted(sum(map(len, groups)), 'note')} in files that nothing deploys"


def gravest_first(results: Sequence[Result]) -> list[Result]:
    return sorted(results, key=lambda result: -result.level)


def notes(result: Result, report: Report) -> Iterator[tuple[str, str]]:
    """What follows a finding's lines, each with its title."""
    fix = f"`--fix` writes `{result.fix.text}`" if result.fix else ""
    titled = {
        "unused": result.unused,
        "with": result.flags,
        "assumes": result.assumption,
        "in": _clusters(result, report),
        "help": result.help,
        "fix": fix,
    }
    return ((title, note) for title, note in titled.items() if note)


def _clusters(result: Result, report: Report) -> str:
    """Nothing if there is no other, or if it is only the chart or the like that holds the line."""
    names, path = result.clusters, result.at.location.path
    if result.unused or sum(not cluster.unused for cluster in report.clusters) < 2:
        return ""
    is_alone = any(cluster.alone for cluster in report.clusters if (cluster.name,) == names)
    return "" if is_alone and is_within(path, names[0]) else some(names)


def explanation(result: Result, report: Report) -> list[str]:
    """A finding's lines of text, for a reader that can show only one location."""
    lines = [result.message]
    lines += (f"{line_of(p.location, report)}: {p.message or 'related'}" for p in result.related)
    lines += (f"{title}: {note}" for title, note in notes(result, report))
    return list(map(line_start, lines))
