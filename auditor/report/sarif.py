"""SARIF 2.1.0, as GitHub code scanning and the VS Code viewer need it."""

import json
import re
import zlib
from typing import Any
from urllib.parse import quote

from auditor import __version__
from auditor.documents.editing import Replacement
from auditor.documents.source import Location
from auditor.findings.finding import Level
from auditor.findings.report import Omission, Place, Report, Result
from auditor.findings.rule import Rule
from auditor.report.terminal import printable
from auditor.report.wording import gravest_first

_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
_FINGERPRINT_KEY = "clusterAuditor/v1"
_MAX_DESCRIPTION = 1024
_MAX_RESULTS = 25_000  # GitHub refuses a run with more
_SHOWN_RESULTS = 5_000
_MAX_BYTES = 9_500_000  # it refuses 10 MB, gzipped, and the upload action adds to the file
_SEVERITIES = {Level.ERROR: "error", Level.WARNING: "warning", Level.NOTE: "recommendation"}


def render(report: Report, color: bool) -> str:
    room = _MAX_RESULTS
    while True:
        text = _log(report, room)
        if len(text) <= _MAX_BYTES or len(zlib.compress(text.encode())) <= _MAX_BYTES or not room:
            return text
        room = min(room, max(len(report.results), len(report.omissions))) // 2


def _log(report: Report, room: int) -> str:
    """With at most `room` results, and as many notes of what was not checked."""
    results, omissions = list(report.results), report.omissions
    notifications = [_not_checked(omission, report) for omission in omissions[:room]]
    notifications += [_notification("error", str(failure)) for failure in report.failures]
    if len(omissions) > room:
        cut = f"only {room:,} of {len(omissions):,} things not checked are in this file"
        notifications.append(_notification("warning", cut))
    if len(results) > room:
        cut = f"only the gravest {room:,} of {len(results):,} findings are in this file"
        notifications.append(_notification("warning", cut))
        results = gravest_first(results)[:room]
    if len(results) > _SHOWN_RESULTS:
        shown = (
            f"GitHub shows only the gravest {_SHOWN_RESULTS:,} of these {len(results):,} findings"
        )
        notifications.append(_notification("warning", shown))
    indexes = {rule.id: index for index, rule in enumerate(report.rules)}
    versions = {cluster.name: list(map(str, cluster.versions)) for cluster in report.clusters}
    driver = {
        "name": "cluster-auditor",
        "semanticVersion": __version__,
        "rules": list(map(_rule, report.rules)),
    }
    run = {
        "tool": {"driver": driver},
        "columnKind": "utf16CodeUnits",
        "newlineSequences": ["\r\n", "\n", "\r"],
        "invocations": [
            {
                "executionSuccessful": report.coverage.complete,
                "toolExecutionNotifications": notifications,
            }
        ],
        "results": [_result(result, indexes[result.rule.id], report) for result in results],
        "properties": {"versions": versions},
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _rule(rule: Rule) -> dict[str, Any]:
    page = f"{rule.summary}\n\n{rule.description}".strip()
    first_paragraph = " ".join((rule.description or rule.summary).partition("\n\n")[0].split())
    return {
        "id": rule.id,
        "name": "".join(word.title() for word in re.split(r"\W", rule.id))[:255],
        "shortDescription": {"text": rule.summary[:_MAX_DESCRIPTION]},
        "fullDescription": {"text": first_paragraph[:_MAX_DESCRIPTION]},
        "help": {"text": page, "markdown": page},
        "defaultConfiguration": {"level": str(rule.level)},
        "properties": {"tags": [rule.family], "problem.severity": _SEVERITIES[rule.level]},
    }


def _result(result: Result, rule_index: int, report: Report) -> dict[str, Any]:
    sentences = [_plain(result.message)]
    if result.at.message:
        sentences.append(f"Here: {_plain(result.at.message)}")
    # Readers show a related location only where the message links to it.
    links = [
        f"[{_plain(place.message or 'related', in_link=True)}]({number})"
        for number, place in enumerate(result.related, 1)
    ]
    if links:
        sentences.append(f"See: {'; '.join(links)}")
    if result.unused:
        sentences.append(f"Unused: {_plain(result.unused)}")
    if result.flags:
        sentences.append(f"With: {_plain(result.flags)}")
    if result.assumption:
        sentences.append(f"Assumes: {_plain(result.assumption)}")
    if result.help:
        sentences.append(f"Help: {_plain(result.help)}")
    return {
        "ruleId": result.rule.id,
        "ruleIndex": rule_index,
        "level": str(result.level),
        "message": {"text": " ".join(s if s.endswith(("?", ".")) else f"{s}." for s in sentences)},
        "locations": [_place(result.at, report)],
        "relatedLocations": [
            {"id": number, **_place(place, report)}
            for number, place in enumerate(result.related, 1)
        ],
        "partialFingerprints": {_FINGERPRINT_KEY: result.fingerprint},
        "properties": {"clusters": result.clusters}
        | ({"unused": result.unused} if result.unused else {})
        | ({"flags": result.flags} if result.flags else {}),
    } | ({"fixes": [_fix(result.fix, report)]} if result.fix else {})


def _fix(fix: Replacement, report: Report) -> dict[str, Any]:
    place = _location(fix.location, report)["physicalLocation"]
    change = {"deletedRegion": place["region"], "insertedContent": {"text": fix.text}}
    return {
        "description": {"text": _plain(f"Write {fix.text}")},
        "artifactChanges": [
            {"artifactLocation": place["artifactLocation"], "replacements": [change]}
        ],
    }


def _plain(text: str, *, in_link: bool = False) -> str:
    """Text that a reader takes for neither a placeholder nor a link."""
    text = printable(text).replace("{", "{{").replace("}", "}}")
    return re.sub(r"[\\\[\]]", r"\\\g<0>", text) if in_link or "](" in text else text


def _place(place: Place, report: Report) -> dict[str, Any]:
    message = {"message": {"text": _plain(place.message)}} if place.message else {}
    return _location(place.location, report) | message


def _location(location: Location, report: Report) -> dict[str, Any]:
    start = _utf16_column(location, location.column)
    region = {
        "startLine": location.line,
        "startColumn": start,
        "endLine": location.line,
        "endColumn": max(start + 1, _utf16_column(location, location.end_column)),
    }
    uri = quote(report.display_path(location.path), errors="surrogateescape")
    artifact = {"uri": uri, "uriBaseId": "%SRCROOT%"}
    return {"physicalLocation": {"artifactLocation": artifact, "region": region}}


def _utf16_column(location: Location, column: int) -> int:
    before = location.line_text[: column - 1]
    return column if before.isascii() else column + sum(char > "\uffff" for char in before)


def _not_checked(omission: Omission, report: Report) -> dict[str, Any]:
    remedy = f" ({omission.remedy})" if omission.remedy else ""
    notification = _notification("note", f"Not checked: {omission.message}{remedy}")
    if omission.location:
        notification["locations"] = [_location(omission.location, report)]
    properties = {"subject": omission.subject, "accepted": omission.accepted}
    return notification | {"properties": properties}


def _notification(level: str, text: str) -> dict[str, Any]:
    return {"level": level, "message": {"text": _plain(text)}}
