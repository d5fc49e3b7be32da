"""The `diff` command."""

from argparse import ArgumentParser, Namespace

from msgspec.structs import replace

from auditor.cli.arguments import add_input_flags, add_report_flags, add_vary_flag
from auditor.cli.reporting import publish
from auditor.cli.requests import build_request, with_limit_scale
from auditor.engine.comparing.diff import diff
from auditor.engine.registry import Registry
from auditor.sources.units import UsageError

SUMMARY = "report what a change breaks: new findings, and edits that are valid but dangerous"


def add_arguments(parser: ArgumentParser, registry: Registry) -> None:
    add = parser.add_argument
    add("old", metavar="OLD", help="a folder, else a git revision")
    add("new", metavar="NEW", nargs="?", help="likewise; default: the work tree")
    add("--path", action="append", default=[], help="compare only this path of each side")
    add_report_flags(parser, registry.formats)
    add_input_flags(parser)
    add_vary_flag(parser)


@with_limit_scale
def run(flags: Namespace, registry: Registry) -> int:
    if "-" in flags.path:
        raise UsageError("--path -: standard input has no old and new state")
    request = build_request(Namespace(**vars(flags), paths=flags.path))
    request = replace(request, lists_gaps=flags.strict or flags.show_gaps)
    return publish(flags, registry, lambda: diff(flags.old, flags.new, request, registry))
