"""The `check` command."""

from argparse import ArgumentParser, Namespace

from auditor.cli.arguments import add_input_flags, add_paths, add_report_flags, add_vary_flag
from auditor.cli.repeats import check_or_repeat
from auditor.cli.reporting import deliver, publish
from auditor.cli.requests import build_request, with_limit_scale
from auditor.engine.project.request import Upkeep
from auditor.engine.registry import Registry
from auditor.sources.units import UsageError

SUMMARY = "audit manifests, charts, kustomizations, inventories and node dumps"


def add_arguments(parser: ArgumentParser, registry: Registry) -> None:
    add_paths(parser)
    add_report_flags(parser, registry.formats)
    add_input_flags(parser)
    add_vary_flag(parser)
    add = parser.add_argument_group("changing files").add_argument
    add("--fix", action="store_true", help="write the fixes that have exactly one candidate")
    add("--dry-run", action="store_true", help="with --fix: print the patch, and write nothing")
    for flag, upkeep, summary in (
        ("--update-baseline", Upkeep.UPDATE, "write today's findings to the baseline"),
        ("--prune-baseline", Upkeep.PRUNE, "drop from the baseline what is gone; add nothing"),
    ):
        add(flag, dest="upkeep", action="store_const", const=upkeep, help=summary)


@with_limit_scale
def run(flags: Namespace, registry: Registry) -> int:
    if flags.dry_run and not flags.fix:
        raise UsageError("--dry-run goes with --fix")
    if flags.fix and flags.upkeep:
        raise UsageError("run --fix first, then change the baseline")
    if not flags.fix:
        return deliver(
            flags, registry, lambda: check_or_repeat(build_request(flags), flags, registry)
        )
    from auditor.cli.fixing import fix, preview

    act = preview if flags.dry_run else fix
    return publish(flags, registry, lambda: act(build_request(flags), registry))
