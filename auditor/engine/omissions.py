"""Collects what was not checked."""

from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

from auditor.engine.assembly import PROVIDED, Assembled
from auditor.engine.scope import Scope
from auditor.findings.finding import NotChecked
from auditor.findings.report import Omission
from auditor.model.gaps import Gap


def _title(gap: Gap) -> str:
    return gap.subject.replace("/", " ", 1)


def _reason(question: NotChecked) -> str:
    """A gap that is written elsewhere in the input is named, unless its reason does that."""
    gap = question.gap
    is_elsewhere = gap.at is not None and gap.subject != question.subject
    is_named = _title(gap).replace(" -/", " ").lower() in gap.reason.lower()
    if is_elsewhere and not is_named:
        return f"{_title(gap)} is not known: {gap.reason}"
    return gap.reason


class Omissions:
    def __init__(self, scope: Scope, accepted: Sequence[str]) -> None:
        self._scope = scope
        self._accepted = accepted
        self._merged: dict[tuple[object, ...], Omission] = {}

    def add_gap(self, assembled: Assembled, gap: Gap) -> None:
        """A gap in the unit that holds an asked file matters, wherever it is written."""
        holders = (loaded for loaded in assembled.group.units if gap in loaded.gaps)
        question = NotChecked(gap.subject, _title(gap), gap)
        self.add(
            assembled,
            question,
            asked=self._scope.is_narrow and any(map(self._scope.touches, holders)),
        )

    def add(self, assembled: Assembled, question: NotChecked, *, asked: bool = False) -> None:
        gap = question.gap
        if gap.subject.startswith(PROVIDED):
            return
        at = gap.at if question.at is None else question.at
        location = None if at is None else at.locate()
        if location and not location.path:
            location = None
        owner = None if at is None else self._scope.owner(assembled, at)
        if not (asked or self._scope.includes([location] if location else [], owner)):
            return
        accepted = any(
            fnmatchcase(subject, pattern)
            for subject in (question.subject, gap.subject)
            for pattern in self._accepted
        )
        reason = _reason(question)
        clusters: tuple[str, ...] = (assembled.cluster.name,)
        omission = Omission(
            question.subject,
            question.what,
            reason,
            gap.remedy,
            location,
            accepted,
            gap.advisory,
            clusters,
        )
        key = (self._scope.real_path(location) if location else "", question.what, reason)
        earlier = self._merged.get(key, omission)
        clusters = tuple(dict.fromkeys(earlier.clusters + clusters))
        self._merged[key] = replace(earlier, clusters=clusters)

    def finished(self) -> list[Omission]:
        return sorted(self._merged.values(), key=_reading_order)


def _reading_order(omission: Omission) -> tuple[str, str, str]:
    return omission.location.path if omission.location else "", omission.what, omission.reason
