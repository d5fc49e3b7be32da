"""Compares two states of a repository: what `diff` and `upgrade` share."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial

from msgspec import Struct, field
from msgspec.structs import replace

from auditor.documents.source import Location, SourceFile
from auditor.documents.workspace import parent
from auditor.engine.audit import Audit, Placed
from auditor.engine.comparing.blaming import Change
from auditor.engine.comparing.lapses import lapses
from auditor.engine.comparing.pairing import Matched, match_results, predecessors
from auditor.engine.grouping.assembly import Assembled
from auditor.engine.project.request import Project, Request
from auditor.engine.project.selection import Selection
from auditor.engine.registry import Registry
from auditor.engine.results import read_errors
from auditor.engine.results.baselining import open_baseline, with_baseline
from auditor.engine.results.examination import Raised, examine
from auditor.engine.results.repeats import folded, reading_order
from auditor.engine.varying.choosing import may_vary, undeployed
from auditor.findings.coverage import Whereabouts
from auditor.findings.finding import Finding, NotChecked
from auditor.findings.report import Comparison, Omission, Place, Report, Result
from auditor.model.cluster import Cluster

# Leads the paths of the old side, so that one `display_path` serves both.
_OLD = "<old>/"


class Side(Struct, frozen=True):
    """One state. `name` is what the user calls it.

    Change rules do not start from a cluster about which there are `doubts`; those are listed.
    """

    name: str
    project: Project
    clusters: Sequence[Assembled]
    doubts: Mapping[str, Sequence[NotChecked]] = field(default_factory=dict)


class Comparing:
    """The new side's config file chooses the rules for both.

    Where units were spared, only the findings in the `reached` paths are counted as remaining.
    """

    def __init__(
        self,
        old: Side,
        new: Side,
        request: Request,
        registry: Registry,
        reached: Collection[str] | None = None,
    ) -> None:
        self._reached = reached
        self._old, self._new, self._request, self._registry = old, new, request, registry
        levels = new.project.config.levels
        self._rules = Selection(registry, levels, request.select, request.ignore, compares=True)
        self._before = Audit(old.project, self._rules, replace(request, with_paths=False), registry)
        self._after = Audit(new.project, self._rules, request, registry)
        self._earlier = predecessors(old.clusters, new.clusters)
        self._old_names = {name: then.cluster.name for name, then in self._earlier.items()}
        self._old_findings: list[Placed] = []
        self._changes: list[tuple[Change, Sequence[Raised]]] = []

    def changed(self, report: Report) -> Iterator[tuple[Assembled, Finding, bool]]:
        """Of the findings that each side has `raised`, those that came or went."""
        gone = report.comparison.gone if report.comparison else ()
        for audit, results in ((self._after, report.results), (self._before, gone)):
            wordings = {result.message for result in results}
            yield from (each for each in audit.raised if each[1].message in wordings)

    def report(self) -> Report:
        """Raises `UsageError`."""
        old, new = self._old, self._new
        baseline = open_baseline(self._request, new.project)
        self._examine()
        if may_vary(new.project, self._request):
            self._vary()
        old_report = self._before.report()
        # A change may delete all that PATH held.
        if self._reached is None and not (new.project.is_narrow and old_report.objects):
            self._after.require_input()
        report = self._after.report()
        # An upgrade edits no file, so what it hides is listed, but is nobody's fault.
        if old.project is not new.project:
            self._fail_on_lapses(old_report, report)
        matched = self._match(old_report.results, report.results)
        gone, unconfirmed = self._sort_gone(matched.gone, old_report, report)
        failures = self._registry.failures.sorted()
        report = replace(
            report,
            display_path=self._display_path,
            results=matched.new,
            omissions=[*report.omissions, *unconfirmed],
            failures=failures,
            coverage=replace(report.coverage, complete=not failures),
            comparison=Comparison(
                old.name, new.name, gone, self._remaining(report.results, matched)
            ),
        )
        # A baseline knows a finding by the line that `check` blames.
        report = with_baseline(report, baseline, new.project, self._request)
        blamed = self._blamed_on_changes(report.results)
        results: Iterable[Result] = (_with_places(result, self._marked) for result in blamed)
        if old.project is not new.project:
            results = self._in_use(results)
        # Only `check` tries a fix out.
        return folded(replace(report, results=[replace(result, fix=None) for result in results]))

    def _in_use(self, fresh: Iterable[Result]) -> Iterator[Result]:
        """What somebody edits is no leftover. Nor is a file that only its damage sets aside."""
        live = (each for each in self._old.clusters if not each.group.unused)
        paths = {loaded.unit.path for each in live for loaded in each.units if not loaded.further}
        for result in fresh:
            file = result.at.location.source
            was_live = file.path in paths or (not file.text and parent(file.path) in paths)
            is_damaged = was_live and result.rule.id == read_errors.RULE
            if result.if_applied is not None and (result.is_unnamed or is_damaged):
                yield replace(result, level=result.if_applied, unused="")
            else:
                yield result

    def _remaining(self, results: Sequence[Result], matched: Matched) -> int:
        fresh, reached = set(map(id, matched.new)), self._reached
        paths = (result.at.location.path for result in results if id(result) not in fresh)
        return sum(reached is None or path in reached for path in paths)

    def _examine(self) -> None:
        def findings_of(cluster: Cluster) -> list[Raised]:
            return examine(self._rules, cluster, None, self._registry.failures)[0]

        for assembled in self._old.clusters:
            self._old_findings += ((assembled, *raised) for raised in self._before.add(assembled))
        for assembled in self._new.clusters:
            then = self._earlier.get(assembled.cluster.name)
            doubts = self._old.doubts.get(then.cluster.name, ()) if then else ()
            was_asked = partial(self._before.asks_for, then or assembled)
            old_state = then.cluster if then and not doubts else None
            findings = self._after.add(assembled, old_state, doubts, was_asked)
            if old_state:
                self._changes.append((Change(old_state, assembled, findings_of), findings))

    def _vary(self) -> None:
        """Only the packages that changed, on both sides, so that an old fault is not new."""
        old, new = (undeployed(side.clusters, side.project) for side in (self._old, self._new))
        if not new:
            return
        from auditor.engine.varying.running import changed, vary_all

        for audit, packages in zip((self._before, self._after), changed(old, new), strict=True):
            audit.add_varied(vary_all(packages, self._registry, self._request.progress))

    def _fail_on_lapses(self, old: Report, new: Report) -> None:
        for entry in lapses(old.coverage, new.coverage):
            name = f"{entry.kind} {entry.variant or self._new.project.display_path(entry.path)}"
            problem = f"it is audited in {self._old.name}, but not in {self._new.name}"
            remedy = f"if that is meant, add `{entry.subject}` to `accept-gaps`"
            parts = f"{problem}: {entry.reason}", entry.remedy, remedy
            self._registry.failures.add(name, "; ".join(filter(None, parts)))

    def _match(self, old: Sequence[Result], new: Sequence[Result]) -> Matched:
        """With PATH, a finding may have come from outside it, or lie outside and stem from it."""
        if not self._new.project.is_narrow:
            return match_results(old, new, self._old_names)
        caused = self._beyond(self._new, new, self._left_by_removal())
        rules = {result.rule for result in (*new, *caused)}
        known = self._beyond(self._old, old, (p for p in self._old_findings if p[1] in rules))
        matched = match_results([*old, *known], [*new, *caused], self._old_names)
        inside = set(map(id, old))
        gone = [result for result in matched.gone if id(result) in inside]
        return Matched(matched.new, gone)

    def _beyond(
        self, side: Side, inside: Sequence[Result], findings: Iterable[Placed]
    ) -> list[Result]:
        reported = {_key(result.rule.id, result.message, result.at.location) for result in inside}
        audit = Audit(side.project.whole, self._rules, self._request, self._registry)
        results = audit.results_of(findings)
        return [r for r in results if _key(r.rule.id, r.message, r.at.location) not in reported]

    def _left_by_removal(self) -> Iterator[Placed]:
        """What PATH took away leaves no line in it that a finding could point at."""
        for change, findings in self._changes:
            then = self._earlier[change.assembled.cluster.name]
            if any(self._before.asks_for(then, item.at) for item in change.withdrawn()):
                untouched = (raised for raised in findings if change.is_untouched(*raised))
                yield from ((change.assembled, *raised) for raised in untouched)

    def _sort_gone(
        self, results: Sequence[Result], old: Report, new: Report
    ) -> tuple[list[Result], list[Omission]]:
        open_before = {omission.message for omission in old.omissions}
        gone, unconfirmed = [], []
        for result in results:
            marked = _with_places(result, partial(_on_old_side, name=self._old.name))
            if new.coverage.looked_for(_whereabouts(result, self._old_names, open_before)):
                gone.append(marked)
            else:
                unconfirmed.append(_unconfirmed(marked, self._new.name))
        return gone, unconfirmed

    def _blamed_on_changes(self, results: Sequence[Result]) -> list[Result]:
        keys = [_key(result.rule.id, result.message, result.at.location) for result in results]
        reported, wordings = set(keys), {key[:2] for key in keys}
        moved, left = [], set()
        for change, findings in self._changes:
            # The wording comes first, since a line in a chart takes further renders to find.
            for rule, finding in (r for r in findings if (r[0].id, r[1].message) in wordings):
                key = _key(rule.id, finding.message, finding.at.field.locate())
                if key in reported and (blamed := change.blame(rule, finding)) is not finding:
                    moved.append((change.assembled, rule, blamed))
                    left.add(key)
        staying = [result for result, key in zip(results, keys, strict=True) if key not in left]
        return sorted([*staying, *self._after.results_of(moved)], key=reading_order)

    def _display_path(self, path: str) -> str:
        side = self._old if path.startswith(_OLD) else self._new
        return side.project.display_path(path.removeprefix(_OLD))

    def _marked(self, place: Place) -> Place:
        return _on_old_side(place, self._old.name) if place.old else place


def _key(rule: str, message: str, at: Location) -> tuple[object, ...]:
    return rule, message, at.path, at.line, at.column


def _whereabouts(
    result: Result, old_names: Mapping[str, str], open_before: set[str]
) -> Whereabouts:
    clusters = [name for name, old_name in old_names.items() if old_name in result.clusters]
    evidence = [place.location.path for place in result.related]
    return Whereabouts(result.at.location.path, result.object, clusters, evidence, open_before)


def _unconfirmed(result: Result, side: str) -> Omission:
    """It is advisory, since its cause is a gap of its own, or the user's choice."""
    what, reason = f"whether still {result.message}", f"it could not be checked in {side}"
    at = result.at.location
    return Omission(result.object or f"File/{at.path}", what, reason, "", at, False, True, ())


def _with_places(result: Result, change: Callable[[Place], Place]) -> Result:
    return replace(result, at=change(result.at), related=tuple(map(change, result.related)))


def old_location(location: Location) -> Location:
    return replace(location, source=SourceFile(_OLD + location.path, location.source.text))


def _on_old_side(place: Place, name: str) -> Place:
    location = old_location(place.location)
    return replace(
        place, location=location, message=f"{place.message} (in {name})".strip(), old=True
    )
