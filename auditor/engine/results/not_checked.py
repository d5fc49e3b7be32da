"""Collects what was not checked."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

from msgspec.structs import replace

from auditor.documents.fields import line_in_file
from auditor.documents.source import SourceFile
from auditor.engine.grouping.assembly import PROVIDED, Assembled
from auditor.engine.grouping.scope import Scope
from auditor.engine.loading.loader import Loaded
from auditor.engine.results.ledger import Ledger
from auditor.findings.coverage import Covered, asks_for_fetch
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


def _cause(gap: Gap) -> str:
    """Its reason without the particulars, so that gaps of one kind share it."""
    if asks_for_fetch(gap.remedy) and not gap.failed:
        return "a chart or base is remote"
    return gap.cause or re.sub("`[^`]*`", "`…`", gap.reason.partition(": ")[0])


class Omissions:
    def __init__(self, scope: Scope, ledger: Ledger, accepted: Sequence[str]) -> None:
        self._scope, self._ledger = scope, ledger
        self._accepted = accepted
        self._merged: dict[tuple[object, ...], Omission] = {}
        self._clusters: dict[tuple[object, ...], dict[str, None]] = {}

    def add_gap(self, assembled: Assembled, gap: Gap) -> None:
        """A gap in the unit that holds an asked file matters, wherever it is written."""
        self._scope.enter(assembled)
        holders = (loaded for loaded in assembled.units if gap in loaded.gaps)
        question = NotChecked(gap.subject, _title(gap), gap)
        self.add(
            assembled,
            question,
            asked=self._scope.is_narrow and any(map(self._is_asked, holders)),
        )

    def _is_asked(self, loaded: Loaded) -> bool:
        return self._scope.asks_for(loaded) or (
            self._scope.touches(loaded) and not (loaded.further and loaded.resources)
        )

    def add(self, assembled: Assembled, question: NotChecked, *, asked: bool = False) -> None:
        gap = question.gap
        if gap.subject.startswith(PROVIDED):
            return
        at = gap.at if question.at is None else question.at
        location = line_in_file(at)
        owner = None if at is None else self._scope.owner(assembled, at)
        if not (asked or self._scope.includes([location] if location else [], owner)):
            return
        self._ledger.note_gap(assembled, gap)
        accepted = not gap.failed and self._accepts(question.subject, gap.subject)
        reason = _reason(question)
        is_unused = assembled.group.why_unused([location.path] if location else [])
        omission = Omission(
            question.subject,
            question.what,
            reason,
            gap.remedy,
            location,
            accepted,
            gap.advisory or bool(is_unused and not gap.failed),
            (),
            _cause(gap),
            is_gap=question.what == _title(gap),
        )
        key = (self._scope.real_path(location) if location else "", question.what, reason)
        earlier = self._merged.setdefault(key, omission)
        self._merged[key] = replace(earlier, advisory=earlier.advisory and omission.advisory)
        self._clusters.setdefault(key, {})[assembled.cluster.name] = None

    def finished(self) -> list[Omission]:
        merged = (replace(o, clusters=(*self._clusters[key],)) for key, o in self._merged.items())
        omissions = [*merged, *map(self._of_unread, self._ledger.unread())]
        return sorted(omissions, key=_reading_order)

    def _of_unread(self, entry: Covered) -> Omission:
        subject, at = entry.subject, SourceFile(entry.path, "").start()
        what, accepted = subject.replace("/", " ", 1), self._accepts(subject)
        reason = entry.reason
        return Omission(subject, what, reason, entry.remedy, at, accepted, False, (), reason, True)

    def _accepts(self, *subjects: str) -> bool:
        return any(fnmatchcase(name, pattern) for name in subjects for pattern in self._accepted)


def _reading_order(omission: Omission) -> tuple[str, str, str]:
    return omission.location.path if omission.location else "", omission.what, omission.reason
