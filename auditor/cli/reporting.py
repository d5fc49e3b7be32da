"""Where a report goes, and which exit code it earns."""

from argparse import Namespace
from collections.abc import Callable, Mapping
from pathlib import Path

from auditor.cli.streams import emit, wants_color
from auditor.engine.errors import suggestion
from auditor.engine.registry import Registry
from auditor.findings.finding import Level
from auditor.findings.report import Format, Report
from auditor.sources.units import UsageError

_SUFFIX_FORMATS = {".sarif": "sarif", ".json": "json"}


def publish(flags: Namespace, registry: Registry, make_report: Callable[[], Report]) -> int:
    """Checks the flags before the report is made, as that may take long."""
    formats = registry.formats
    outputs = [_output(argument, flags.format, formats) for argument in flags.output]
    # `--format` describes a file that names no format of its own; otherwise it is for stdout.
    for_file = any("=" not in argument for argument in flags.output)
    on_stdout = formats["text" if for_file else flags.format or "text"]
    report = make_report()
    with registry.failures.guard(f"format {on_stdout.name}"):
        emit(on_stdout.render(report, wants_color()))
    for form, path in outputs:
        with registry.failures.guard(f"format {form.name}"):
            _write(path, form.render(report, False), registry)
    return int(_fails(report, flags))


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
    if flags.fail_on == "never":
        return False
    return any(result.level >= Level[flags.fail_on.upper()] for result in report.results)
