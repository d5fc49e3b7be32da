"""Finds the faults that only other values show, and the fewest values that show each."""

from collections.abc import Callable, Iterator, Sequence

from msgspec import Struct

from auditor.documents.fields import Field
from auditor.documents.source import Location
from auditor.engine.varying.trials import Fault, Trials
from auditor.findings.finding import Finding, Level
from auditor.model.doubts import Unseen
from auditor.sources.variations import Change, Variation

MAX_SHRINKING = 120  # renders for one package
_FEW = 8  # changes, which are faster left out in turn than halved

_Changes = tuple[Change, ...]


class Sighting(Struct, frozen=True):
    """With these changes, the finding at `index` among those of its fault is new."""

    fault: Fault
    index: int
    changes: _Changes
    partial: bool


class Outcome(Struct, frozen=True):
    sightings: tuple[Sighting, ...]
    renders: int


def search(trials: Trials) -> Outcome:
    """Raises `IncompleteError`."""
    offer = trials.variable.offer()
    if not offer.variations or trials.run(()) is None:
        return Outcome((), 0)
    first: dict[Fault, Variation] = {}
    for variation in sorted(offer.variations, key=lambda each: each.partial):
        trial = trials.run(variation.changes)
        for fault in trial.findings if trial else ():
            if fault.template and _new(trials, fault, variation.changes):
                first.setdefault(fault, variation)
    shrinker = _Shrinker(trials)
    sightings = tuple(
        sighting for fault, seen in first.items() for sighting in shrinker.sightings(fault, seen)
    )
    return Outcome(sightings, len(trials) + offer.failed_renders)


def _new(trials: Trials, fault: Fault, changes: Sequence[Change]) -> dict[int, Finding]:
    """The errors and warnings of this fault that the defaults lack."""
    before, after = (
        [finding for _, finding in trial.findings.get(fault, ())] if trial else []
        for trial in (trials.run(()), trials.run(changes))
    )
    known, absent = {finding.message for finding in before}, _absent_by_default(trials, fault.rule)
    return {
        index: finding
        for index, finding in enumerate(after if len(after) > len(before) else ())
        if finding.message not in known and finding.level is not Level.NOTE
        if absent.isdisjoint(_absent(finding))
    }


def _absent_by_default(trials: Trials, rule: str) -> set[tuple[str, str]]:
    """One more caller of what the defaults call in vain is no fault of other values."""
    trial = trials.run(())
    raised = (pair for some in trial.findings.values() for pair in some) if trial else ()
    failing = (each for by, each in raised if by.id == rule and each.level is not Level.NOTE)
    return {named for finding in failing for named in _absent(finding)}


def _absent(finding: Finding) -> set[tuple[str, str]]:
    doubts = (doubt for doubt in finding.unless if isinstance(doubt, Unseen))
    return {(doubt.absent_kind, doubt.absent_name) for doubt in doubts if doubt.absent_name}


class _Shrinker:
    def __init__(self, trials: Trials) -> None:
        self._trials, self._variable = trials, trials.variable
        self._limit = len(trials) + MAX_SHRINKING
        self._smallest: list[_Changes] = []

    def sightings(self, fault: Fault, seen: Variation) -> Iterator[Sighting]:
        """Findings of one fault that involve other templates may need other changes."""
        findings = _new(self._trials, fault, seen.changes).values()
        moves = tuple(change for change in seen.changes if change.moves)
        # One render places them all, while each would take several to be shrunk.
        worthwhile = (each for each in findings if self._is_templates_fault(each, moves))
        for involved in dict.fromkeys(map(self._involved, worthwhile)):
            changes = self._shrunk(fault, involved, seen.changes)
            if not all(fault.template.startswith(change.private_to) for change in changes):
                continue
            for index, finding in self._alike(fault, involved, changes).items():
                if self._is_templates_fault(finding, changes):
                    partial = seen.partial or _belongs_to_system(finding, changes)
                    partial = partial or self._waits_for_input(finding, seen)
                    yield Sighting(fault, index, changes, partial)

    def _shrunk(self, fault: Fault, involved: frozenset[str], every: _Changes) -> _Changes:
        def shows(changes: _Changes) -> bool:
            is_affordable = changes in self._trials or len(self._trials) < self._limit
            return is_affordable and bool(self._alike(fault, involved, changes))

        read = tuple(c for c in every if not c.readers.isdisjoint(involved))
        # Names and namespaces reach a template through its helpers.
        likely = tuple(c for c in every if c in read or c.moves or not c.readers)
        earlier = (some for some in self._smallest if set(some) <= set(every))
        start = next(filter(shows, (*earlier, read, likely)), every)
        self._smallest.append(_fewest((), start, shows))
        return self._smallest[-1]

    def _alike(
        self, fault: Fault, involved: frozenset[str], changes: _Changes
    ) -> dict[int, Finding]:
        """With the same evidence, or a missing switch might break it for another reason."""
        new = _new(self._trials, fault, changes)
        return {index: each for index, each in new.items() if self._involved(each) >= involved}

    def _waits_for_input(self, finding: Finding, seen: Variation) -> bool:
        trial = self._trials.run(seen.changes)

        def has_idle_template(kind: str) -> bool:
            """An object that only a move hides was there before it."""
            if not (kind and trial) or any(change.moves for change in seen.changes):
                return False
            objects = trial.assembled.cluster.of_kind(kind)
            busy = {self._variable.template_of(each.at) for each in objects}
            return bool(self._variable.templates_for(kind) - busy)

        return any(
            doubt.left_to_installer or has_idle_template(doubt.absent_kind)
            for doubt in finding.unless
            if isinstance(doubt, Unseen)
        )

    def _involved(self, finding: Finding) -> frozenset[str]:
        labels = finding.at, *finding.related
        return frozenset(self._variable.template_of(label.field) for label in labels)

    def _is_templates_fault(self, finding: Finding, changes: _Changes) -> bool:
        """Not a sample among the values, nor a value that repeats one which was moved."""
        field = finding.at.field
        if not self._variable.is_template(field.locate().path) or self._variable.is_sample(field):
            return False
        lines: list[Location] = []
        moved = [change.argument.rpartition("=")[2] for change in changes if change.moves]
        if moved and not any(value in field.text for value in moved):
            if self._variable.may_follow(field):
                return False
            lines += (location for location, _ in field.trail())
        elif not moved and (places := {change.argument for change in changes if change.places}):
            stated = (each for each in _namespaces(field) if each.text not in places)
            hosts = [field] if ".svc" in field.text else []
            lines += (location for each in (*stated, *hosts) for location, _ in each.trail())
        return all(self._variable.is_template(line.path) for line in lines)


def _belongs_to_system(finding: Finding, changes: _Changes) -> bool:
    """An add-on that names that namespace is installed nowhere else."""
    named = (label.field.text for label in finding.related)
    return any(change.places for change in changes) and "kube-system" in named


def _namespaces(field: Field) -> list[Field]:
    """That of a field's object, and those in which a monitor looks."""
    root = field.document.root
    stated = root["metadata"]["namespace"], *root["spec"]["namespaceSelector"]["matchNames"]
    return [each for each in stated if each]


def _fewest(kept: _Changes, rest: _Changes, shows: Callable[[_Changes], bool]) -> _Changes:
    """Those of the `rest` that are needed besides the `kept`, found by halving."""
    if len(rest) <= _FEW:
        for change in rest:
            fewer = tuple(each for each in rest if each is not change)
            if fewer and shows(kept + fewer):
                rest = fewer
        return rest
    front, back = rest[: len(rest) // 2], rest[len(rest) // 2 :]
    if shows(kept + front):
        return _fewest(kept, front, shows)
    back = _fewest(kept + front, back, shows)
    return back if shows(kept + back) else _fewest(kept + back, front, shows) + back
