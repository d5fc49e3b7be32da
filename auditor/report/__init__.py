"""The built-in report formats, registered like any plugin's."""

from collections.abc import Iterator

from auditor.findings.report import Format
from auditor.hooks import hookimpl
from auditor.report import json_report, line, sarif, text


@hookimpl
def cluster_auditor_formats() -> Iterator[Format]:
    yield Format("text", text.render)
    yield Format("line", line.render)
    yield Format("sarif", sarif.render)
    yield Format("json", json_report.render)
