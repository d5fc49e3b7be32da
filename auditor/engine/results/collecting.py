"""Turns findings into results: located, filtered, fingerprinted, and merged over clusters."""

from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from auditor.documents.editing import Replacement
from auditor.documents.fields import Field
from auditor.documents.source import Location, Precision
from auditor.documents.workspace import is_within
from auditor.engine.grouping.assembly import Assembled
from auditor.engine.grouping.scope import Scope
from auditor.engine.loading.loader import Loaded
from auditor.engine.results.edits import place_edit
from auditor.engine.results.field_names import field_name
from auditor.engine.results.grading import (
    assumption_of,
    flags_of,
    is_left_to_installer,
    may_be_doubted,
    reported_level,
)
from auditor.engine.results.on_purpose import shown_on_purpose
from auditor.engine.results.repeats import distinct, reading_order, without_repeats
from auditor.engine.results.suppression import Suppressions
from auditor.external.cache import digest
from auditor.findings.finding import Finding, Label, Level, NotChecked
from auditor.findings.needed import Needs
from auditor.findings.report import Place, Result
from auditor.findings.rule import OldLabel, Rule
from auditor.model.doubts import AtVersion
from auditor.model.gaps import Gap, Unreadable
from auditor.model.resources import object_id
from auditor.sources.units import Blanks, Role


class Results:
    def __init__(self, scope: Scope, suppressions: Suppressions | None) -> None:
        self._scope, self._suppressions = scope, suppressions
        self._merged: dict[tuple[object, ...], Result] = {}
        self._clusters: dict[tuple[object, ...], dict[str, None]] = {}
        self._repeats: Counter[tuple[object, ...]] = Counter()
        self._suppressed: set[tuple[object, ...]] = set()
        self._guessed_members: dict[str, set[str]] = {}
        self._open: dict[Loaded, tuple[list[Blanks], Gap | None]] = {}
        self.raised: list[tuple[Assembled, Finding, bool]] = []

    @property
    def suppressed(self) -> int:
        return len(self._suppressed)

    def note_cluster(self, assembled: Assembled) -> None:
        if assembled.group.config is None:
            for loaded in assembled.units:
                if loaded.unit.role is Role.PLAIN and not loaded.further:
                    clusters = self._guessed_members.setdefault(loaded.unit.path, set())
                    clusters.add(assembled.cluster.name)

    def open_question(self, assembled: Assembled, found: Finding) -> NotChecked | None:
        """What a finding comes to if it rests on a value that is blank, or may be overridden."""
        owner = self._scope.owner(assembled, found.at.field)
        for blanks in self._left_open(owner)[0]:
            if gap := blanks.gap_at(found.at.field):
                return NotChecked(gap.subject, f"whether {found.message}", gap, found.at.field)
        for field in (label.field for label in (found.at, *found.related)):
            gap = self._left_open(self._scope.owner(assembled, field))[1]
            if gap and field.trail() and not (field.on_key and _is_exact(field.locate())):
                return NotChecked(gap.subject, f"whether {found.message}", gap, found.at.field)
        return None

    def _left_open(self, unit: Loaded | None) -> tuple[list[Blanks], Gap | None]:
        """Its values that are blank, and the gap that may override any."""
        if unit and unit not in self._open:
            blanks = [fact for fact in unit.facts if type(fact) is Blanks]
            self._open[unit] = blanks, next((gap for gap in unit.gaps if gap.hides_values), None)
        return self._open[unit] if unit else ([], None)

    def add(self, assembled: Assembled, rule: Rule, forced: Level | None, found: Finding) -> None:
        field = found.at.field
        needs = Needs(found)
        at = _place(found.at, needs)
        location = at.location
        trail = [replace(at, location=step, message=how, feeds=True) for step, how in field.trail()]
        deciding = [location, *(place.location for place in trail)]
        owner = self._scope.owner(assembled, field)
        if not self._scope.reports(deciding, owner, [label.field for label in found.related]):
            return
        # A library's line serves several charts, each with faults of its own.
        is_own = owner and is_within(location.path, owner.unit.path)
        if (flags := flags_of(found)) and is_own and self._is_reported(rule, location):
            return
        name = field_name(field, at.needed)
        fingerprint = _fingerprint(rule, field, name, self._scope.fingerprint_path(location))
        key: tuple[object, ...] = (fingerprint, location.line, location.column)
        if trail and not _is_exact(location):
            # Two values that feed one template line are two lines to edit.
            key = (*key, *trail[0].location.position)
        # One line of a template can make several objects, each with a finding of its own.
        repeat = (assembled.cluster.name, owner or object(), *key)
        self._repeats[repeat] += 1
        key = (*key, self._repeats[repeat])
        self.raised.append((assembled, found, may_be_doubted(found, assembled.cluster)))
        if self._suppressions and self._suppressions.hide(rule, field, deciding):
            self._suppressed.add(key)
            return
        evidence = [_place(label, needs) for label in found.related]
        places = [place.location for place in (at, *trail, *evidence)]
        is_reference = rule.broken_reference and not is_left_to_installer(found)
        unused = assembled.group.why_unused((it.path for it in places), is_reference=is_reference)
        if assembled.group.is_example and not unused:
            unused = shown_on_purpose(places)
        is_unnamed = bool(assembled.group.unsynced and not unused)
        if is_unnamed:
            holders = [owner] if owner else _refused_at(assembled, field)
            unused = assembled.group.why_unsynced(holders, is_refused=rule.admission)
        result = Result(
            rule=rule,
            level=reported_level(rule, forced, found, unused=bool(unused)),
            message=found.message,
            at=at,
            related=distinct([*trail, *evidence], at),
            help=found.help,
            assumption=assumption_of(found),
            fingerprint=fingerprint,
            clusters=(),
            object=object_id(field.document.root),
            field=name,
            guesses_version=any(isinstance(doubt, AtVersion) for doubt in found.unless),
            written_name=_written_name(field.document.root),
            fix=place_edit(found.fix) if found.fix else None,
            unused=unused,
            flags=flags,
            cure=found.cure,
            if_applied=reported_level(rule, forced, found) if unused else None,
            is_unnamed=is_unnamed and bool(unused),
        )
        if earlier := self._merged.get(key):
            fix = result.fix if _text_of(result.fix) == _text_of(earlier.fix) else None
            gravest = max(earlier, result, key=lambda each: (each.level, not each.unused))
            result = replace(gravest, fix=fix)
        self._merged[key] = result
        self._clusters.setdefault(key, {})[assembled.cluster.name] = None

    def _is_reported(self, rule: Rule, location: Location) -> bool:
        return any(
            result.rule is rule and result.at.location.position == location.position
            for result in self._merged.values()
            if not result.unused
        )

    def add_general(self, rule: Rule, forced: Level | None, found: Finding) -> None:
        """A finding about the input as a whole, and no cluster."""
        field, location = found.at.field, found.at.field.locate()
        if self._scope.includes([location], None):
            needed = Needs(found).of(field, location)
            name = field_name(field, needed)
            fingerprint = _fingerprint(rule, field, name, self._scope.fingerprint_path(location))
            self._merged[fingerprint, *location.position] = Result(
                rule=rule,
                level=reported_level(rule, forced, found),
                message=found.message,
                at=Place(location, found.at.message, needed=needed),
                related=(),
                help=found.help,
                assumption=assumption_of(found),
                fingerprint=fingerprint,
                clusters=(),
                field=name,
            )

    def finished(self) -> list[Result]:
        """In file order, each with a fingerprint of its own."""
        merged = (
            replace(r, clusters=(*self._clusters.get(k, ()),)) for k, r in self._merged.items()
        )
        kept = [result for result in merged if not self._rests_on_guess(result)]
        seen: Counter[str] = Counter()
        results = []
        # Whether values are varied must not change the fingerprints of the others.
        for result in sorted(_uncovered(kept), key=lambda r: (bool(r.flags), reading_order(r))):
            seen[result.fingerprint] += 1
            count = seen[result.fingerprint]
            unique = result.fingerprint if count == 1 else f"{result.fingerprint}:{count}"
            results.append(replace(result, fingerprint=unique))
        return sorted(without_repeats(results), key=reading_order)

    def _rests_on_guess(self, result: Result) -> bool:
        """Whether only our guess that a file belongs to every cluster makes it look wrong.

        That is so if it is fine in one of them, and nothing particular to another is in evidence.
        """
        everywhere = self._guessed_members.get(result.at.location.path, set())
        return set() < set(result.clusters) < everywhere and all(
            self._guessed_members.get(place.location.path) == everywhere for place in result.related
        )


def _refused_at(assembled: Assembled, field: Field) -> list[Loaded]:
    """The units that cannot be read because of a field, which no object holds."""
    return [
        loaded
        for loaded in assembled.units
        if any(
            type(fact) is Unreadable and fact.at.identity == field.identity for fact in loaded.facts
        )
    ]


def _uncovered(results: Sequence[Result]) -> list[Result]:
    """A variable and the object rendered from it are two fields, but one line to edit.

    Two objects that one template line makes each keep their findings.
    """
    covering: dict[tuple[object, ...], list[Result]] = {}
    for result in results:
        for rule in result.rule.covers:
            place = (rule, *result.at.location.position, result.clusters)
            covering.setdefault(place, []).append(result)
    return [
        result
        for result in results
        if all(
            other.object and result.object and other.object != result.object
            for other in covering.get(
                (result.rule.id, *result.at.location.position, result.clusters), ()
            )
        )
    ]


def _fingerprint(rule: Rule, field: Field, name: str, path: str) -> str:
    root = field.document.root
    return digest(rule.id, path, root["kind"].text, _written_name(root), name)[:32]


def _written_name(root: Field) -> str:
    name = root["metadata"]["name"]
    return name.locate().text.strip("\"'") if name else ""


def _text_of(fix: Replacement | None) -> str | None:
    return fix.text if fix else None


def _place(label: Label, needs: Needs) -> Place:
    at = label.field.locate()
    needed = needs.of(label.field, at)
    return Place(at, label.message, old=isinstance(label, OldLabel), needed=needed)


def _is_exact(location: Location) -> bool:
    return location.precision is Precision.EXACT
