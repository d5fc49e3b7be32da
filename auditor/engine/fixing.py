"""Works out which fixes hold, by auditing again before anything is written."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from auditor.documents.editing import Replacement, edited
from auditor.engine.audit import audit
from auditor.engine.registry import Registry
from auditor.engine.request import Request
from auditor.findings.finding import Level
from auditor.findings.report import Report, Result
from auditor.model.cluster import grouped
from auditor.records import record

_MAX_ROUNDS = 10  # one fix can uncover the next: a selector that matches shows its ports
# A fix that brings one of these has done harm.
_MALFORMED = ("input", "schema")


@record
class Repair:
    """`files` has each changed file before and after. `original` and `report` audit the two.

    `whole` audits the changed files with every cluster and rule, however narrow the request is.
    """

    original: Report
    report: Report
    whole: Report
    files: Mapping[Path, tuple[bytes, bytes]]
    fixed: Sequence[Result]


def repair(request: Request, registry: Registry) -> Repair:
    """Writes nothing. Raises `UsageError`."""
    first = audit(request, registry)
    wide = _widened(request, first.root) if _fixable(first) else None
    state = Repair(first, first, audit(wide, registry) if wide else first, {}, ())
    for _ in range(_MAX_ROUNDS):
        better = _best_of(state, _fixable(state.report), request, registry)
        if better is None:
            break
        state = better
    return state


def _widened(request: Request, root: Path) -> Request | None:
    """A line may also serve what was not asked about. `None` if nothing is left out."""
    # Flags such as `--set` belong to the one chart in PATH.
    is_whole = request.chart or all(path.resolve() == root for path in request.paths)
    wide = request if is_whole else replace(request, paths=[root])
    wide = replace(wide, clusters=(), select=(), ignore=())
    is_narrow = not is_whole or request.clusters or request.select or request.ignore
    return wide if is_narrow else None


def _fixable(report: Report) -> list[tuple[Result, Replacement]]:
    """Findings that want different text in one place cancel each other."""
    offers = [(result, result.fix) for result in report.results if result.fix]
    by_place = grouped(
        offers, lambda o: (o[1].location.path, o[1].location.line, o[1].location.column)
    )
    agreed = (some for some in by_place.values() if len({fix.text for _, fix in some}) == 1)
    return [offer for some in agreed for offer in some]


def _best_of(
    state: Repair, offers: list[tuple[Result, Replacement]], request: Request, registry: Registry
) -> Repair | None:
    """All of them if they hold together, else the first half that does."""
    if not offers:
        return None
    if better := _tried(state, offers, request, registry):
        return better
    middle = len(offers) // 2
    halves = (offers[:middle], offers[middle:]) if middle else ()
    return next(filter(None, (_best_of(state, half, request, registry) for half in halves)), None)


def _tried(
    state: Repair, offers: list[tuple[Result, Replacement]], request: Request, registry: Registry
) -> Repair | None:
    files, root = dict(state.files), state.report.root
    fixes = (fix for _, fix in offers)
    for path, own in grouped(
        fixes, lambda f: Path(os.path.realpath(root / f.location.path))
    ).items():
        try:
            original, current = files.get(path) or (path.read_bytes(),) * 2
        except OSError:
            return None
        if (changed := edited(current, own)) is None:
            return None
        files[path] = original, changed
    buffers = {path: changed for path, (_, changed) in files.items()}
    trial = replace(request, buffers=buffers)
    report, wide = audit(trial, registry), _widened(trial, root)
    whole = audit(wide, registry) if wide else report
    results = [result for result, _ in offers]
    if _confirms(state.report, report, results) and _confirms(state.whole, whole, results):
        return Repair(state.original, report, whole, files, [*state.fixed, *results])
    return None


def _confirms(before: Report, after: Report, fixed: Sequence[Result]) -> bool:
    """The findings are gone, and nothing is malformed or newly wrong on their lines."""
    lines = {(result.at.location.path, result.at.location.line) for result in fixed}

    def tally(results: Sequence[Result]) -> Counter[tuple[str, str, int]]:
        return Counter((r.rule.id, r.at.location.path, r.at.location.line) for r in results)

    left = tally(before.results) - tally(fixed)
    malformed = {rule.id for rule in after.rules if rule.family in _MALFORMED}
    fixed_rules = {result.rule.id for result in fixed}
    new = tally(after.results) - left
    # A value that feeds the blamed line may feed others too. What goes wrong there is the fix's
    # doing, whereas a further fault of the mended object has only come to light.
    is_shared = any(r.fix and r.fix.location.path != r.at.location.path for r in fixed)
    mended = {result.object for result in fixed}
    elsewhere = [r for r in after.results if r.object not in mended and r.level > Level.NOTE]
    if len(after.failures) > len(before.failures) or (is_shared and new & tally(elsewhere)):
        return False
    return not any(
        rule in malformed or rule in fixed_rules or (path, line) in lines
        for rule, path, line in new
    )
