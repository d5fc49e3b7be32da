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
from auditor.findings.report import Report, Result
from auditor.model.cluster import grouped
from auditor.records import record

_MAX_ROUNDS = 10  # one fix can uncover the next: a selector that matches shows its ports
# A fix that brings one of these has done harm.
_MALFORMED = ("input", "schema")


@record
class Repair:
    """`files` has each changed file before and after. `original` and `report` audit the two."""

    original: Report
    report: Report
    files: Mapping[Path, tuple[bytes, bytes]]
    fixed: Sequence[Result]


def repair(request: Request, registry: Registry) -> Repair:
    """Writes nothing. Raises `UsageError`."""
    first = audit(request, registry)
    state = Repair(first, first, {}, ())
    for _ in range(_MAX_ROUNDS):
        better = _best_of(state, _fixable(state.report), request, registry)
        if better is None:
            break
        state = better
    return state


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
    report = audit(replace(request, buffers=buffers), registry)
    results = [result for result, _ in offers]
    if _confirms(state.report, report, results):
        return Repair(state.original, report, files, [*state.fixed, *results])
    return None


def _confirms(before: Report, after: Report, fixed: Sequence[Result]) -> bool:
    """The findings are gone, and nothing is malformed or newly wrong on their lines."""
    lines = {(result.at.location.path, result.at.location.line) for result in fixed}

    def tally(results: Sequence[Result]) -> Counter[tuple[str, str, int]]:
        return Counter((r.rule.id, r.at.location.path, r.at.location.line) for r in results)

    left = tally(before.results) - tally(fixed)
    malformed = {rule.id for rule in after.rules if rule.family in _MALFORMED}
    fixed_rules = {result.rule.id for result in fixed}
    return len(after.failures) <= len(before.failures) and not any(
        rule in malformed or rule in fixed_rules or (path, line) in lines
        for rule, path, line in tally(after.results) - left
    )
