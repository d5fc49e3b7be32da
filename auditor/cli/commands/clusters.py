"""The `clusters` command."""

from argparse import ArgumentParser, Namespace

from auditor.cli.arguments import add_input_flags, add_paths
from auditor.cli.requests import build_request, with_limit_scale
from auditor.cli.streams import INCOMPLETE, complain, emit, wants_color
from auditor.documents.paths import relative_path
from auditor.engine.check import check
from auditor.engine.project.config import CONFIG_NAME
from auditor.engine.registry import Registry
from auditor.external.files import Destination
from auditor.findings.redaction import redacted
from auditor.findings.report import Report
from auditor.report import clusters as cluster_report
from auditor.sources.units import UsageError

SUMMARY = "show what was found, how it was grouped, what is not checked"


def add_arguments(parser: ArgumentParser, _registry: Registry) -> None:
    add_paths(parser)
    parser.add_argument("--format", choices=("text", "json"), default="text")
    parser.add_argument(
        "--write-config",
        action="store_true",
        help="write this grouping to a new cluster-auditor.toml in the root",
    )
    add_input_flags(parser)


@with_limit_scale
def run(flags: Namespace, registry: Registry) -> int:
    # The rules run too: which questions stay open is known only once they are asked.
    report = check(build_request(flags), registry)
    render = registry.formats["json"].render if flags.format == "json" else cluster_report.render
    emit(render(redacted(report), wants_color()))
    if flags.write_config:
        _write_config(report)
    return 0 if report.coverage.complete else INCOMPLETE


def _write_config(report: Report) -> None:
    config = Destination(report.root / CONFIG_NAME, None, "it exists already")
    name = relative_path(config.path)
    try:
        config.write(cluster_report.starter_config(report).encode(errors="replace"))
    except OSError as error:
        raise UsageError(f"{name}: {config.explain(error)}") from error
    complain(f"wrote {name}")
