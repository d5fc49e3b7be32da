"""Takes credentials out of what a report says, whichever rule or plugin quoted them."""

import re
from dataclasses import replace

from auditor.findings.credentials import credential_spans, may_hold_credential, starred
from auditor.findings.report import Omission, Place, Report, Result
from auditor.findings.trace import Step, Trace

# Prose is read word by word, or all that follows "Service shop/token:" would be a value.
_CODE_OR_WORD = r"(`)([^`]*)`|[^\s`]+"
_PORT = re.compile(r"(?<=\w:)\d{1,5}\b(?!\S*@)")


def redacted(report: Report) -> Report:
    comparison = report.comparison
    return replace(
        report,
        results=list(map(_result, report.results)),
        omissions=list(map(_omission, report.omissions)),
        failures=[replace(each, message=redacted_text(each.message)) for each in report.failures],
        comparison=comparison and replace(comparison, gone=list(map(_result, comparison.gone))),
        traces=list(map(_trace, report.traces)),
        broken_paths=list(map(_trace, report.broken_paths)),
    )


def redacted_text(text: str) -> str:
    return re.sub(_CODE_OR_WORD, _piece, text) if may_hold_credential(text) else text


def _piece(match: re.Match[str]) -> str:
    tick, text = match[1] or "", match[2] if match[1] else match[0]
    spans = [span for span in credential_spans(text) if not _PORT.match(text, span[0])]
    return tick + re.sub(r"\*+", "***", starred(text, spans)) + tick if spans else match[0]


def _result(result: Result) -> Result:
    return replace(
        result,
        message=redacted_text(result.message),
        at=_place(result.at),
        related=tuple(map(_place, result.related)),
        help=redacted_text(result.help),
        assumption=redacted_text(result.assumption),
        object=redacted_text(result.object),
    )


def _place(place: Place) -> Place:
    message = redacted_text(place.message)
    return place if message == place.message else replace(place, message=message)


def _omission(omission: Omission) -> Omission:
    return replace(
        omission,
        subject=redacted_text(omission.subject),
        what=redacted_text(omission.what),
        reason=redacted_text(omission.reason),
        remedy=redacted_text(omission.remedy),
    )


def _trace(trace: Trace) -> Trace:
    destination, steps = redacted_text(trace.destination), list(map(_step, trace.steps))
    return replace(trace, destination=destination, steps=steps)


def _step(step: Step) -> Step:
    rows = tuple(replace(row, summary=redacted_text(row.summary)) for row in step.nodes)
    return replace(step, summary=redacted_text(step.summary), nodes=rows)
