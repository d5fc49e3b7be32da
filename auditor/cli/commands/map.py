"""The `map` command."""

from argparse import ArgumentParser, Namespace

from auditor.cli.arguments import add_input_flags, add_paths
from auditor.cli.requests import build_request, with_limit_scale
from auditor.cli.streams import INCOMPLETE, emit, wants_color
from auditor.engine.map import Focus, network_map
from auditor.engine.registry import Registry
from auditor.findings.redaction import redacted
from auditor.findings.wording import listing
from auditor.report import map_picture, maps
from auditor.sources.units import UsageError

SUMMARY = "show what is reachable, through which address and route, down to the pods"


def add_arguments(parser: ArgumentParser, _registry: Registry) -> None:
    add_paths(parser)
    add = parser.add_argument
    add("--to", default="", metavar="SERVICE", help="who may reach [NAMESPACE/]SERVICE[:PORT]")
    add("--without-node", default="", metavar="NAME", help="what goes dark without this node")
    add("--format", choices=("text", "json", "mermaid"), default="text")
    add_input_flags(parser)


@with_limit_scale
def run(flags: Namespace, registry: Registry) -> int:
    focus = Focus(flags.to, flags.without_node)
    report = redacted(network_map(focus, build_request(flags), registry))
    if flags.format == "mermaid" and len(report.maps) > 1:
        names = listing(f"`{each.cluster}`" for each in report.maps)
        raise UsageError(f"a picture shows one cluster; choose with --cluster from {names}")
    own = {"text": maps.render, "mermaid": map_picture.render}
    emit(own.get(flags.format, registry.formats["json"].render)(report, wants_color()))
    return 0 if report.coverage.complete else INCOMPLETE
