"""The last lines of a report: what was covered, and the verdict."""

from collections import Counter
from collections.abc import Iterator, Sequence

from auditor.findings.coverage import FILE, UNREACHED, Covered, Ending, asks_for_fetch
from auditor.findings.finding import Level
from auditor.findings.report import Report
from auditor.model.cluster import grouped
from auditor.report.terminal import Paint, counted, printable


def coverage(report: Report) -> Iterator[str]:
    entries = [*report.coverage.units, *report.coverage.files]
    yield _audited(report, entries)
    # What a fixture assumes says nothing of the user's clusters.
    clusters = [cluster for cluster in report.clusters if not cluster.unused] or report.clusters
    versions = dict.fromkeys(version for cluster in clusters for version in cluster.versions)
    if versions:
        by_product = grouped(versions, lambda used: used.product).values()
        yield f"Versions: {printable('; '.join(str(v) for alike in by_product for v in alike))}."
    charts = sorted({str(chart) for cluster in report.clusters for chart in cluster.charts})
    if charts:
        yield f"Charts: {printable('; '.join(charts))}."
    if report.varied:
        renders = counted(sum(report.varied.values()), "render")
        yield f"Varied: the values of {counted(len(report.varied), 'chart')}, in {renders}."
    deployed = [entry for entry in entries if not entry.unused]
    if clauses := [
        *_shares(deployed),
        *_modelled(deployed),
        *_fetchable(deployed),
        *_unused(entries),
        *_unreached(report.coverage.files),
    ]:
        yield f"Coverage: {printable('; '.join(clauses))}."


def _audited(report: Report, entries: Sequence[Covered]) -> str:
    units = {(u.kind, u.path, u.variant) for cluster in report.clusters for u in cluster.units}
    units -= {(e.kind, e.path, e.variant) for e in entries if e.ending is Ending.NOT_CHECKED}
    nodes = sum(cluster.nodes for cluster in report.clusters)
    things = counted(report.objects, "object") + (f" and {counted(nodes, 'node')}" if nodes else "")
    used = [cluster for cluster in report.clusters if not cluster.unused]
    clusters = sum(not cluster.alone for cluster in used)
    where = f" in {counted(clusters, 'cluster')}" if clusters else ""
    if clusters and (alone := len(used) - clusters):
        where = f",{where} and {alone:,} on {'its' if alone == 1 else 'their'} own"
    return f"Audited {things} from {counted(len(units), 'unit')}{where}."


def _shares(entries: Sequence[Covered]) -> Iterator[str]:
    """Of each kind of input of which some is not checked."""
    shares = []
    for kind, alike in grouped(entries, lambda entry: entry.kind).items():
        endings = Counter(entry.ending for entry in alike)
        audited, missed = endings[Ending.AUDITED], endings[Ending.NOT_CHECKED]
        if missed:
            shares.append(f"{audited:,} of {counted(audited + missed, _noun(kind))}")
    if shares:
        yield f"{', '.join(shares)} audited"


def _modelled(entries: Sequence[Covered]) -> Iterator[str]:
    charts = Counter(e.modelled for e in entries if e.kind != FILE and e.modelled)
    if charts:
        releases = counted(charts.total(), "release")
        yield f"{releases} modelled from values, not rendered ({', '.join(sorted(charts))})"


def _fetchable(entries: Sequence[Covered]) -> Iterator[str]:
    """A chart whose dependency is remote is audited in part."""
    endings = Counter(e.ending for e in entries if e.kind != FILE and asks_for_fetch(e.remedy))
    missed, partial = endings[Ending.NOT_CHECKED], endings[Ending.AUDITED]
    gains = [f"add {missed:,}"] * bool(missed) + [f"complete {counted(partial, 'unit')}"] * bool(
        partial
    )
    if gains:
        yield f"`--fetch` would {' and '.join(gains)}"


def _unused(entries: Sequence[Covered]) -> Iterator[str]:
    """A file counts only if it is a unit itself, and not a part of one."""
    unused = (e for e in entries if e.unused and (e.kind != FILE or e.objects))
    # One chart with twenty files of test values is not twenty charts.
    if kinds := Counter(
        "values set" if e.kind == "chart" and e.variant else e.kind for e in unused
    ):
        yield f"nothing deploys {', '.join(counted(n, _noun(kind)) for kind, n in kinds.items())}"


def _unreached(files: Sequence[Covered]) -> Iterator[str]:
    if count := sum(file.reason == UNREACHED for file in files):
        yield f"`--show-gaps` would add {counted(count, 'file')} that the change does not reach"


def _noun(kind: str) -> str:
    return "values file" if kind == "values" else kind.removesuffix("s")


def outcome(report: Report, paint: Paint) -> str:
    levels = Counter(result.level for result in report.results)
    tally = [
        paint(counted(levels[level], str(level)), str(level))
        for level in reversed(Level)
        if levels[level]
    ]
    accepted = sum(omission.accepted for omission in report.omissions)
    unaccepted = [omission for omission in report.omissions if not omission.accepted]
    comparison, baseline = report.comparison, report.baseline
    extras = {
        "fixable with --fix": 0 if comparison else sum(bool(r.fix) for r in report.results),
        "gone": len(comparison.gone) if comparison else 0,
        "as before": comparison.remaining if comparison else 0,
        "in the baseline": baseline.known if baseline else 0,
        "to drop with --prune-baseline": baseline.stale if baseline else 0,
        "suppressed": report.suppressed,
        "not checked": len(report.omissions) - accepted,
        "of them untouched by the change": sum(o.untouched for o in unaccepted),
        "failing --strict": report.detail.strict * sum(o.fails_strict for o in report.omissions),
        "not checked but accepted": accepted,
        "failed to run": len(report.failures),
    }
    only_new = comparison or baseline
    found, none = ("New:", "No new findings") if only_new else ("Found", "No findings")
    verdict = f"{found} {', '.join(tally)}" if tally else none
    if not report.coverage.complete:
        verdict = f"{paint('The audit is incomplete.', 'error')} {verdict}"
    return "; ".join([verdict, *(f"{n:,} {what}" for what, n in extras.items() if n)]) + "."
