"""GitLab's Code Quality report. It has no place for what was not checked."""

import json

from auditor.findings.finding import Level
from auditor.findings.report import Report
from auditor.report.wording import explanation

_SEVERITIES = {Level.ERROR: "critical", Level.WARNING: "major", Level.NOTE: "info"}


def render(report: Report, color: bool) -> str:
    entries = [
        {
            "description": "; ".join(explanation(result, report)),
            "check_name": result.rule.id,
            "fingerprint": result.fingerprint,
            "severity": _SEVERITIES[result.level],
            "location": {
                "path": report.display_path(result.at.location.path),
                "lines": {"begin": result.at.location.line},
            },
        }
        for result in report.results
    ]
    return json.dumps(entries, indent=2) + "\n"
