"""The built-in report formats, registered like any plugin's."""

import importlib
from collections.abc import Callable, Iterator

from auditor.findings.report import Format, Report
from auditor.hooks import hookimpl


@hookimpl
def cluster_auditor_formats() -> Iterator[Format]:
    yield Format("text", _renderer("text"))
    yield Format("line", _renderer("line"))
    yield Format("sarif", _renderer("sarif"))
    yield Format("json", _renderer("json_report"))
    yield Format("github", _renderer("github"))
    yield Format("gitlab", _renderer("gitlab"))
    yield Format("junit", _renderer("junit"))
    yield Format("markdown", _renderer("markdown"), shows_paths=True)


def _renderer(module: str) -> Callable[[Report, bool], str]:
    """The module's `render`, which is imported only if the format is chosen."""

    def render(report: Report, color: bool) -> str:
        return str(importlib.import_module(f"{__name__}.{module}").render(report, color))

    return render
