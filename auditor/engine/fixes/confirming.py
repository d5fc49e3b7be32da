"""Tries the fixes of some findings in memory, and keeps those that do no harm."""

import gc
from collections.abc import Collection, Iterator, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from auditor.engine.errors import Failures
from auditor.engine.fixes.harms import Attempt, ClusterChange, Harm
from auditor.engine.fixes.intents import Intents
from auditor.engine.fixes.states import Readers, State, whole_states, with_buffers
from auditor.engine.fixes.texts import EditedFile, TextEdit, Texts
from auditor.engine.project.selection import Selection
from auditor.engine.results.examination import examine
from auditor.findings.report import Result
from auditor.findings.rule import Rule
from auditor.model.cluster import grouped

_MAX_TRIALS = 16
_INCOMPLETE = "the audit of the whole repository is incomplete"


class Confirmation(Struct, frozen=True):
    """`results` keep only the fixes that hold, and `files` have those made.

    `withheld` are the findings whose fix does not hold, each with the reason.
    """

    results: Sequence[Result]
    files: Sequence[EditedFile] = ()
    withheld: Sequence[tuple[Result, str]] = ()


def confirm(results: Sequence[Result], audited: State, *, complete: bool) -> Confirmation:
    """What goes wrong outside of what was asked for costs the fixes, and is not reported."""
    registry, texts = audited.loader.registry, Texts(audited.project)
    edits = {id(result): texts.edit_of(result.fix) for result in results if result.fix}
    offers: dict[TextEdit, list[Rule]] = {}
    for result in results:
        if result.fix:
            offers.setdefault(edits[id(result)], []).append(result.rule)
    reported, registry.failures = registry.failures, Failures()
    try:
        if complete:
            refused = _Trials(audited, texts, offers).refusals()
        else:
            refused = dict.fromkeys(offers, _INCOMPLETE)
    finally:
        registry.failures = reported
    reasons = [(r, refused.get(edits[id(r)], "") if r.fix else "") for r in results]
    return Confirmation(
        [replace(result, fix=None) if reason else result for result, reason in reasons],
        list(filter(None, texts.with_edits(offers.keys() - refused.keys()).values())),
        [(result, reason) for result, reason in reasons if reason],
    )


class _Trials:
    def __init__(
        self, audited: State, texts: Texts, offers: Mapping[TextEdit, Collection[Rule]]
    ) -> None:
        self._texts, self._offers, self._registry = texts, offers, audited.loader.registry
        self._states = whole_states(audited, (n for e in offers for n in texts.names_of(e.path)))
        self._intents = Intents(offers, texts, self._registry.failures)
        self._rules = Selection(self._registry)

    def refusals(self) -> dict[TextEdit, str]:
        """All edits are tried at once. Only those that share the blame for a harm are split up."""
        units = (u for state in self._states for each in state.clusters for u in each.units)
        if self._registry.failures.sorted() or any(loaded.failed for loaded in units):
            return dict.fromkeys(self._offers, _INCOMPLETE)
        refused = dict.fromkeys(_conflicting(self._offers), "findings want different text there")
        for edit, path in self._texts.excluded_users(self._offers).items():
            refused[edit] = f"{path} has the same text, and is excluded"
        confirmed: set[TextEdit] = set()
        waiting = [self._offers.keys() - refused.keys()]
        for trial in range(_MAX_TRIALS):
            if not (waiting := list(filter(None, waiting))):
                break
            if trial:
                gc.collect()  # The command line turns the collector off.
            batch = waiting.pop()
            if harms := list(self._harms(frozenset(confirmed | batch))):
                culprits, postponed = _blame(harms, batch)
                refused |= culprits
                waiting += [postponed, batch - postponed - culprits.keys()]
            else:
                confirmed |= batch
        undecided = self._offers.keys() - confirmed - refused.keys()
        return refused | dict.fromkeys(undecided, "it cannot be told from fixes that do harm")

    def _harms(self, edits: frozenset[TextEdit]) -> Iterator[Harm]:
        files = self._texts.with_edits(edits)
        if stale := [path for path, file in files.items() if file is None]:
            for path in stale:
                yield Harm(frozenset(e for e in edits if e.path == path), "its text has changed")
            return
        buffers = {name: file.after for file in files.values() if file for name in file.names}
        readers = Readers(edits, self._texts, self._states[0].project.workspace)
        failures = self._registry.failures = Failures()
        wanted: set[TextEdit] = set()
        for state in self._states:
            after = {a.cluster.name: a for a in with_buffers(state, buffers, readers).clusters}
            touched = [
                before
                for before in state.clusters
                if (now := after.get(before.cluster.name)) is None or now.units != before.units
            ]
            attempt = Attempt(edits, self._texts, readers, self._intents.of, touched)
            for before in touched:
                wanted.update(intent.edit for intent in self._intents.of(before))
                if (now := after.get(before.cluster.name)) is None:
                    read = frozenset().union(*map(readers.edits_in, before.units))
                    yield Harm(read, f"it changes what belongs to cluster {before.cluster.name}")
                    continue
                change = ClusterChange(attempt, before, now)
                # After a side effect, the findings say little about the other edits.
                yield from list(change.side_effects()) or change.findings_left(
                    examine(self._rules.concerning(now.cluster), now.cluster, None, failures)[0]
                )
        for edit in edits - wanted:
            yield Harm(frozenset({edit}), "an audit of the whole repository does not ask for it")
        if failures.sorted():
            yield Harm(frozenset(), "the audit fails with it")


def _conflicting(edits: Collection[TextEdit]) -> list[TextEdit]:
    by_place = grouped(edits, lambda edit: (edit.path, edit.line, edit.column))
    return [edit for some in by_place.values() if len(some) > 1 for edit in some]


def _blame(
    harms: Sequence[Harm], batch: set[TextEdit]
) -> tuple[dict[TextEdit, str], set[TextEdit]]:
    """The edits that surely do harm, and half of those that may, which are to be tried apart."""
    suspected: dict[frozenset[TextEdit], str] = {}
    for harm in harms:
        suspected.setdefault(harm.suspects & batch or frozenset(batch), harm.reason)
    culprits = {min(some): reason for some, reason in suspected.items() if len(some) == 1}
    postponed: set[TextEdit] = set()
    for some in suspected:
        if some.isdisjoint(culprits) and some.isdisjoint(postponed):
            postponed.update(sorted(some)[len(some) // 2 :])
    return culprits, postponed
