"""Takes credentials out of what a report says, whichever rule or plugin quoted them."""

import re
from collections.abc import Iterable

from msgspec.structs import replace

from auditor.findings.coverage import Covered
from auditor.findings.credentials import may_hold_credential, without_credentials
from auditor.findings.report import Comparison, Omission, Place, Report, Result
from auditor.findings.trace import MapEntry, NetworkChange, NetworkMap, Step, Trace
from auditor.model.candidates import Candidates

# Prose is read word by word, or all that follows "Service shop/token:" would be a value.
_CODE_OR_WORD = r"(`)([^`]*)`|[^\s`]+"
_URL = re.compile(r"\b([a-z][a-z0-9+]{0,19}://(?:[^`\s]*@)?[^/?#`\s]*[/?#])[^`\s]*[^`\s,:;.)]")
_PORT_OR_SWITCH = re.compile(r"(?<=\w:)\d{1,5}\b(?!\S*@)|(?<=: )(?:true|false)\Z")


def redacted(report: Report) -> Report:
    comparison, coverage = report.comparison, report.coverage
    return replace(
        report,
        results=list(map(redacted_result, report.results)),
        omissions=list(map(_omission, report.omissions)),
        failures=[replace(each, message=redacted_text(each.message)) for each in report.failures],
        comparison=comparison and _comparison(comparison),
        coverage=replace(
            coverage,
            units=list(map(_covered, coverage.units)),
            files=list(map(_covered, coverage.files)),
        ),
        traces=list(map(_trace, report.traces)),
        broken_paths=list(map(_trace, report.broken_paths)),
        maps=list(map(_map, report.maps)),
    )


def redacted_text(text: str) -> str:
    return re.sub(_CODE_OR_WORD, _piece, text) if may_hold_credential(text) else text


def redacted_words(text: str, known: str = "") -> str:
    """For what a rule says. It is never about the path of a URL, unless the user gave it."""
    if "://" in text:
        text = _URL.sub(lambda url: url[0] if url[0] in known else f"{url[1]}***", text)
    return redacted_text(text)


def _piece(match: re.Match[str]) -> str:
    tick, text = match[1] or "", match[2] if match[1] else match[0]
    return tick + without_credentials(text, keep=_PORT_OR_SWITCH) + tick


def redacted_result(result: Result) -> Result:
    return replace(
        result,
        message=redacted_words(result.message),
        at=_place(result.at),
        related=tuple(map(_place, result.related)),
        help=redacted_words(result.help),
        assumption=redacted_words(result.assumption),
        object=redacted_words(result.object),
    )


def _place(place: Place) -> Place:
    message = redacted_words(place.message)
    return place if message == place.message else replace(place, message=message)


def _omission(omission: Omission) -> Omission:
    return replace(
        omission,
        subject=redacted_text(omission.subject),
        what=redacted_text(omission.what),
        reason=redacted_text(omission.reason),
        remedy=redacted_text(omission.remedy),
        cause=redacted_text(omission.cause),
    )


def _covered(entry: Covered) -> Covered:
    return replace(entry, reason=redacted_text(entry.reason)) if entry.reason else entry


def _comparison(comparison: Comparison) -> Comparison:
    network = comparison.network and list(map(_change, comparison.network))
    return replace(comparison, gone=list(map(redacted_result, comparison.gone)), network=network)


def _change(change: NetworkChange) -> NetworkChange:
    addresses = list(map(redacted_words, change.addresses))
    return replace(change, summary=redacted_words(change.summary), addresses=addresses)


def _map(found: NetworkMap) -> NetworkMap:
    clients = [replace(group, summary=redacted_words(group.summary)) for group in found.clients]
    return replace(found, entries=list(map(_entry, found.entries)), clients=clients)


def _entry(entry: MapEntry) -> MapEntry:
    pods = entry.pods
    return replace(
        entry,
        address=redacted_words(entry.address),
        kind=redacted_words(entry.kind),
        owner=redacted_words(entry.owner),
        pods=pods.once(_names) if isinstance(pods, Candidates) else _names(pods),
        through=redacted_words(entry.through),
        fronts=list(map(redacted_words, entry.fronts)),
        guards=redacted_words(entry.guards),
        backend=redacted_words(entry.backend),
        step=entry.step and _step(entry.step, ""),
        outage=entry.outage and _step(entry.outage, ""),
    )


def _names(names: Iterable[str]) -> list[str]:
    return list(map(redacted_words, names))


def _trace(trace: Trace) -> Trace:
    steps = [_step(step, trace.destination) for step in trace.steps]
    return replace(trace, destination=redacted_text(trace.destination), steps=steps)


def _step(step: Step, destination: str) -> Step:
    rows = tuple(replace(row, summary=redacted_words(row.summary)) for row in step.nodes)
    return replace(step, summary=redacted_words(step.summary, destination), nodes=rows)
