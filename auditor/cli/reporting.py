"""Where a report goes, and which exit code it earns."""

from argparse import Namespace
from collections.abc import Callable, Mapping
from pathlib import Path

from auditor.cli.streams import emit, wants_color
from auditor.engine.errors import suggestion
from auditor.engine.registry import Registry
from auditor.findings.finding import Level
from auditor.findings.redaction import redacted
from auditor.findings.report import Format, Report
from auditor.findings.trace import BROKEN, UNKNOWN
from auditor.sources.units import UsageError

_SUFFIX_FORMATS = {".sarif": "sarif", ".json": "json", ".md": "markdown", ".xml": "junit"}


def publish(flags: Namespace, registry: Registry, make_report: Callable[[], Report]) -> int:
    """Checks the flags before the report is made, as that may take long."""
    on_stdout, outputs = _destinations(flags, registry.formats)
    report = redacted(make_report())
    # A preview's standard output is its patch.
    if not getattr(flags, "dry_run", False):
        with registry.failures.guard(f"format {on_stdout.name}"):
            emit(on_stdout.render(report, wants_color()))
    for form, path in outputs:
        with registry.failures.guard(f"format {form.name}"):
            _write(path, form.render(report, False), registry)
    return int(_fails(report, flags))


def wants_paths(flags: Namespace, registry: Registry) -> bool:
    """Whether one of the chosen formats draws the broken paths."""
    if "output" not in flags:
        return False
    on_stdout, outputs = _destinations(flags, registry.formats)
    return on_stdout.shows_paths or any(form.shows_paths for form, _ in outputs)


def _destinations(
    flags: Namespace, formats: Mapping[str, Format]
) -> tuple[Format, list[tuple[Format, Path]]]:
    outputs = [_output(argument, flags.format, formats) for argument in flags.output]
    # `--format` describes a file that names no format of its own; otherwise it is for stdout.
    for_file = any("=" not in argument for argument in flags.output)
    return formats["text" if for_file else flags.format or "text"], outputs


def _output(
    argument: str, chosen: str | None, formats: Mapping[str, Format]
) -> tuple[Format, Path]:
    name, equals, file = argument.partition("=")
    if not equals:
        file = argument
        name = chosen or _SUFFIX_FORMATS.get(Path(file).suffix.lower(), "text")
    if name not in formats:
        raise UsageError(f"--output {argument}: unknown format `{name}`{suggestion(name, formats)}")
    if not file or Path(file).is_dir():
        raise UsageError(f"--output {argument}: a file name is needed")
    return formats[name], Path(file)


def _write(path: Path, text: str, registry: Registry) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8", errors="backslashreplace", newline="\n")
    except OSError as error:
        registry.failures.add(str(path), f"it cannot be written ({str(error.strerror).lower()})")


def _fails(report: Report, flags: Namespace) -> bool:
    if flags.strict and any(not (item.accepted or item.advisory) for item in report.omissions):
        return True
    if flags.strict and any(trace.state == UNKNOWN for trace in report.traces):
        return True
    if flags.fail_on == "never":
        return False
    if report.traces:
        return any(trace.state == BROKEN for trace in report.traces)
    return any(result.level >= Level[flags.fail_on.upper()] for result in report.results)
