"""Findings, and what was not checked, as diagnostics."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from lsprotocol import types
from lsprotocol.types import DiagnosticSeverity

from auditor.findings.finding import Level
from auditor.findings.redaction import redacted_text
from auditor.findings.report import Omission, Result
from auditor.lsp.places import Places
from auditor.lsp.view import FileView, Stopped
from auditor.report.terminal import printable

SOURCE = "cluster-auditor"
_SEVERITIES = {
    Level.ERROR: DiagnosticSeverity.Error,
    Level.WARNING: DiagnosticSeverity.Warning,
    Level.NOTE: DiagnosticSeverity.Information,
}
_FILE_AND_LINE = re.compile(r"(.+?\.toml):(\d+): (.*)", re.DOTALL)


def of_file(
    file: FileView, root: Path, places: Places, *, is_open: bool
) -> Iterator[types.Diagnostic]:
    """What was not checked is a hint, and only in a file that is open."""
    yield from (of_result(result, root, places) for result in (*file.results, *file.caused))
    yield from (_of_stopped(stopped, root, places) for stopped in file.stopped)
    for omission in file.omissions if is_open else ():
        if omission.location:
            span = places.range(omission.location)
            yield _diagnostic(span, not_checked(omission), DiagnosticSeverity.Hint, "not-checked")
    if count := file.held_back:
        findings = "1 new finding waits" if count == 1 else f"{count} new findings wait"
        message = f"in other files, {findings} until this edit is complete or saved"
        yield _diagnostic(_line(0), message, DiagnosticSeverity.Hint, "held-back")


def of_result(result: Result, root: Path, places: Places) -> types.Diagnostic:
    span = places.range(result.at.location)
    message = f"{result.message} (with {result.flags})" if result.flags else result.message
    diagnostic = _diagnostic(span, message, _SEVERITIES[result.level], result.rule.id)
    diagnostic.related_information = [
        types.DiagnosticRelatedInformation(location, printable(place.message or "related"))
        for place in result.related
        if (location := places.location(root, place.location))
    ]
    return diagnostic


def _of_stopped(stopped: Stopped, root: Path, places: Places) -> types.Diagnostic:
    unit, span = stopped.unit, places.range(stopped.at)
    name = unit.subject.replace("/", " ", 1)
    variant = f" ({unit.variant})" if unit.variant and unit.subject.endswith(unit.path) else ""
    message = redacted_text(f"{name}{variant} no longer renders: {unit.reason}")
    diagnostic = _diagnostic(span, message, DiagnosticSeverity.Error, "stops-rendering")
    if where := stopped.where and places.location(root, stopped.where):
        diagnostic.related_information = [
            types.DiagnosticRelatedInformation(where, "it stops here")
        ]
    return diagnostic


def of_trouble(trouble: str) -> tuple[Path, types.Diagnostic] | None:
    """A fault of the config file, on its line."""
    match = _FILE_AND_LINE.fullmatch(trouble)
    if match is None:
        return None
    message = f"{redacted_text(match[3])} (findings are not updated until this is fixed)"
    diagnostic = _diagnostic(_line(int(match[2]) - 1), message, DiagnosticSeverity.Error, "config")
    return Path(os.path.realpath(match[1])), diagnostic


def of_incomplete(causes: Sequence[str]) -> types.Diagnostic:
    """Without it, a file that was not audited would look clean."""
    more = f" (and {len(causes) - 1} more)" if causes[1:] else ""
    message = f"the audit is incomplete: {redacted_text(causes[0])}{more}"
    return _diagnostic(_line(0), message, DiagnosticSeverity.Warning, "incomplete")


def not_checked(omission: Omission) -> str:
    return "; ".join(filter(None, (f"not checked: {omission.message}", omission.remedy)))


def _line(index: int) -> types.Range:
    return types.Range(types.Position(index, 0), types.Position(index + 1, 0))


def _diagnostic(
    span: types.Range, message: str, severity: DiagnosticSeverity, code: str
) -> types.Diagnostic:
    return types.Diagnostic(span, printable(message), severity, code, source=SOURCE)
