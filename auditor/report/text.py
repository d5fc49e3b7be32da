"""The default format: annotated source lines, then what was and was not checked."""

from collections import Counter
from collections.abc import Iterator, Sequence

from auditor.documents.source import Location
from auditor.findings.finding import Level
from auditor.findings.report import Omission, Report, Result
from auditor.model.cluster import grouped
from auditor.report.excerpts import excerpt
from auditor.report.redaction import is_secret
from auditor.report.terminal import Paint, counted, printable

_EXAMPLES = 3
_REASONS = 12


def render(report: Report, color: bool) -> str:
    paint = Paint(color)
    blocks = [list(_result(result, report, paint)) for result in report.results]
    if report.comparison:
        blocks.insert(0, [paint(printable(report.comparison.title), "strong")])
        blocks.append(list(_gone(report.comparison.gone, report, paint)))
    open_questions = [omission for omission in report.omissions if not omission.accepted]
    blocks.append(list(not_checked(open_questions, report, paint, brief=True)))
    blocks.append(list(_summary(report, paint)))
    return "\n\n".join("\n".join(block) for block in blocks if block) + "\n"


def position(location: Location, report: Report) -> str:
    return f"{printable(report.display_path(location.path))}:{location.line}:{location.column}"


def _result(result: Result, report: Report, paint: Paint) -> Iterator[str]:
    style = str(result.level)
    headline = paint(printable(result.message), "strong")
    yield f"{paint(f'{result.level}[{result.rule.id}]', style)}: {headline}"
    gutter = max(2, *(len(str(place.location.line)) for place in (result.at, *result.related)))
    indent = " " * gutter
    yield f"{indent}{paint('-->', 'frame')} {position(result.at.location, report)}"
    yield from excerpt(result.at, gutter, "^", style, paint)
    for place in result.related:
        yield f"{indent}{paint(':::', 'frame')} {position(place.location, report)}"
        # What feeds a secret is one too.
        hide = place.feeds and is_secret(result.at.location)
        yield from excerpt(place, gutter, "-", "frame", paint, hide=hide)
    clusters = _some(result.clusters) if len(report.clusters) > 1 else ""
    for title, note in (("assumes", result.assumption), ("in", clusters), ("help", result.help)):
        if note:
            yield f"{indent} {paint('=', 'frame')} {paint(title, 'strong')}: {printable(note)}"


def _gone(results: Sequence[Result], report: Report, paint: Paint) -> Iterator[str]:
    if results:
        yield paint("Gone:", "strong")
    for result in results:
        where = position(result.at.location, report).rpartition(":")[0]
        yield f"  - {result.level}[{result.rule.id}]: {printable(result.message)}  {where}"


def _some(names: Sequence[str]) -> str:
    more = f" and {len(names) - _EXAMPLES} more" if len(names) > _EXAMPLES else ""
    return ", ".join(names[:_EXAMPLES]) + more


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
        for omission in alike[: _EXAMPLES if brief else None]:
            shown += 1
            place = omission.location
            where = f"  {position(place, report).rpartition(':')[0]}" if place else ""
            tag = "" if brief else f"  [{'accepted: ' * omission.accepted}{omission.subject}]"
            yield f"    - {printable(omission.what)}{where}{printable(tag)}"
    if shown < len(omissions):
        yield f"  and {len(omissions) - shown} more; `cluster-auditor clusters` lists them all"


def _summary(report: Report, paint: Paint) -> Iterator[str]:
    units = {(u.kind, u.path, u.variant) for cluster in report.clusters for u in cluster.units}
    nodes = sum(cluster.nodes for cluster in report.clusters)
    things = counted(report.objects, "object") + (f" and {counted(nodes, 'node')}" if nodes else "")
    clusters = counted(len(report.clusters), "cluster")
    yield f"Audited {things} from {counted(len(units), 'unit')} in {clusters}."
    versions = dict.fromkeys(version for cluster in report.clusters for version in cluster.versions)
    if versions:
        yield f"Versions: {printable('; '.join(map(str, versions)))}."
    levels = Counter(result.level for result in report.results)
    tally = [
        paint(counted(levels[level], str(level)), str(level))
        for level in reversed(Level)
        if levels[level]
    ]
    accepted = sum(omission.accepted for omission in report.omissions)
    comparison = report.comparison
    extras = {
        "gone": len(comparison.gone) if comparison else 0,
        "as before": comparison.remaining if comparison else 0,
        "suppressed": report.suppressed,
        "not checked": len(report.omissions) - accepted,
        "not checked but accepted": accepted,
        "failed to run": len(report.failures),
    }
    found, none = ("New:", "No new findings") if comparison else ("Found", "No findings")
    verdict = f"{found} {', '.join(tally)}" if tally else none
    yield "; ".join([verdict, *(f"{n:,} {what}" for what, n in extras.items() if n)]) + "."
