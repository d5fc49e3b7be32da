"""The built-in report formats, registered like any plugin's."""

from collections.abc import Iterator

from auditor.findings.report import Format
from auditor.hooks import hookimpl
from auditor.report import github, gitlab, json_report, junit, line, markdown, sarif, text


@hookimpl
def cluster_auditor_formats() -> Iterator[Format]:
    yield Format("text", text.render)
    yield Format("line", line.render)
    yield Format("sarif", sarif.render)
    yield Format("json", json_report.render)
    yield Format("github", github.render)
    yield Format("gitlab", gitlab.render)
    yield Format("junit", junit.render)
    yield Format("markdown", markdown.render, shows_paths=True)
