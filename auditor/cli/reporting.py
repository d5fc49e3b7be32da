"""Where a report goes, and which exit code it earns."""

from argparse import Namespace
from collections.abc import Callable

from msgspec import Struct
from msgspec.structs import replace

from auditor.cli.outputs import check_outputs, outputs_of
from auditor.cli.streams import INCOMPLETE, emit, wants_color
from auditor.engine.registry import Registry
from auditor.findings.coverage import Ending
from auditor.findings.finding import Level
from auditor.findings.redaction import redacted
from auditor.findings.report import Detail, Format, Report
from auditor.findings.trace import BROKEN, UNKNOWN


class Printout(Struct, frozen=True):
    """A report as standard output and each `--output` get it. `inputs` may not be written over."""

    stdout: str
    files: list[bytes | None]
    inputs: list[str]
    exit_code: int


def publish(flags: Namespace, registry: Registry, make_report: Callable[[], Report]) -> int:
    return deliver(flags, registry, lambda: printout_of(make_report(), flags, registry))


def deliver(flags: Namespace, registry: Registry, make_printout: Callable[[], Printout]) -> int:
    """Checks the flags before the report is made, as that may take long."""
    outputs = outputs_of(flags, registry.formats)
    check_outputs(outputs, flags)
    printout = make_printout()
    emit(printout.stdout)
    for output, data in zip(outputs, printout.files, strict=True):
        destination = output.destination(flags, printout.inputs)
        try:
            if data is not None:
                destination.write(data)
        except OSError as error:
            registry.failures.add(str(output.path), destination.explain(error))
    return printout.exit_code


def printout_of(report: Report, flags: Namespace, registry: Registry) -> Printout:
    report = redacted(report)
    report = replace(report, detail=_detail(report, flags))

    def rendered(form: Format, *, color: bool = False) -> str | None:
        with registry.failures.guard(f"format {form.name}"):
            return form.render(report, color)
        return None

    # A preview's standard output is its patch.
    is_preview = getattr(flags, "dry_run", False)
    stdout = None if is_preview else rendered(_stdout_format(flags, registry), color=wants_color())
    texts = [rendered(output.format) for output in outputs_of(flags, registry.formats)]
    files = [None if text is None else text.encode(errors="backslashreplace") for text in texts]
    read = (Ending.AUDITED, Ending.NOT_CHECKED)
    inputs = [
        f"{report.root}/{f.path}" for f in report.coverage.files if files and f.ending in read
    ]
    code = int(_fails(report, flags)) if report.coverage.complete else INCOMPLETE
    return Printout(stdout or "", files, inputs, code)


def wants_paths(flags: Namespace, registry: Registry) -> bool:
    """Whether one of the chosen formats draws the broken paths."""
    if "output" not in flags:
        return False
    formats = [output.format for output in outputs_of(flags, registry.formats)]
    return any(form.shows_paths for form in (_stdout_format(flags, registry), *formats))


def _detail(report: Report, flags: Namespace) -> Detail:
    """Whatever was asked for by name, or fails the run, is shown in full."""
    every = flags.show_notes or flags.fail_on == "note"
    rules = (result.rule for result in report.results)
    asked = (rule.id for rule in rules if every or {rule.id, rule.family} & set(flags.select))
    return Detail(frozenset(asked), flags.show_gaps, flags.strict)


def _stdout_format(flags: Namespace, registry: Registry) -> Format:
    # `--format` describes a file that names no format of its own; otherwise it is for stdout.
    for_file = any("=" not in argument for argument in flags.output)
    return registry.formats["text" if for_file else flags.format or "text"]


def _fails(report: Report, flags: Namespace) -> bool:
    if flags.strict and any(omission.fails_strict for omission in report.omissions):
        return True
    if flags.strict and any(trace.state == UNKNOWN for trace in report.traces):
        return True
    if flags.fail_on == "never":
        return False
    if report.traces:
        return any(trace.state == BROKEN for trace in report.traces)
    return any(result.level >= Level[flags.fail_on.upper()] for result in report.results)
