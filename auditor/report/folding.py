"""What the reports for people show in full, and what they fold into a count."""

from collections.abc import Sequence

from msgspec import Struct

from auditor.findings.coverage import asks_for_fetch
from auditor.findings.finding import Level
from auditor.findings.report import Detail, Omission, Report, Result
from auditor.model.cluster import grouped
from auditor.report.wording import EXAMPLES, gravest_first

_ROOM_FOR_SAMPLE = 130  # characters


class Findings(Struct, frozen=True):
    """`notes` are folded by rule, and `unused` ones by why nothing deploys their files."""

    in_full: Sequence[Result]
    notes: Sequence[Sequence[Result]]
    unused: Sequence[Sequence[Result]]


class Cause(Struct, frozen=True):
    """All that one cause left unchecked: first the gaps, then the checks that depend on them."""

    reason: str
    remedy: str
    omissions: Sequence[Omission]

    @property
    def sample(self) -> str:
        """As many entries as fit a line, and at least one."""
        shown = list(dict.fromkeys(omission.what for omission in self.omissions))[:EXAMPLES]
        while len(shown) > 1 and sum(map(len, shown)) > _ROOM_FOR_SAMPLE:
            shown.pop()
        return "; ".join(shown) + "; …" * (len(shown) < len(self.omissions))


def findings(report: Report) -> Findings:
    def is_folded(result: Result) -> bool:
        is_asked = report.traces or result.rule.id in report.detail.notes_of
        return result.level is Level.NOTE and not is_asked

    # A plan shows its own.
    results = [result for result in report.results if result.unused or not result.step]
    folded = list(filter(is_folded, results))
    by_rule = grouped((note for note in folded if not note.unused), lambda note: note.rule.id)
    by_reason = grouped((note for note in folded if note.unused), lambda note: note.unused)
    return Findings(
        gravest_first([result for result in results if not is_folded(result)]),
        # A rule that speaks once is more likely to have found a mistake than a habit.
        sorted(by_rule.values(), key=len),
        sorted(by_reason.values(), key=len, reverse=True),
    )


def open_questions(report: Report) -> list[Omission]:
    """Of those that a change leaves as they were, only what is asked for or fails the run."""
    detail = report.detail
    return [
        omission
        for omission in report.omissions
        if not omission.accepted
        if not omission.untouched or detail.gaps or (detail.strict and omission.fails_strict)
    ]


def listed(cause: Cause, detail: Detail) -> list[Omission]:
    """The entries that get a line each."""
    return [o for o in cause.omissions if detail.gaps or (detail.strict and o.fails_strict)]


def causes(omissions: Sequence[Omission]) -> list[Cause]:
    """The largest first, and advisory ones last."""
    groups = grouped(omissions, lambda o: o.cause or o.reason).values()
    ranked = sorted(groups, key=lambda alike: (all(o.advisory for o in alike), -len(alike)))
    return [_cause(sorted(alike, key=lambda o: not o.is_gap)) for alike in ranked]


def _cause(alike: Sequence[Omission]) -> Cause:
    first = alike[0]
    reason = first.reason if all(o.reason == first.reason for o in alike) else first.cause
    remedy = first.remedy
    if any(omission.remedy != remedy for omission in alike):
        is_fetchable = all(asks_for_fetch(omission.remedy) for omission in alike)
        remedy = "pass `--fetch`" if is_fetchable else remedy and f"for the first, {remedy}"
    return Cause(reason, remedy, alike)
