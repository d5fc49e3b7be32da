"""The entry point."""

import gc
import sys
from collections.abc import Sequence
from typing import NoReturn

from auditor import report
from auditor.cli.arguments import build_parser
from auditor.cli.check import check
from auditor.cli.clusters import clusters
from auditor.cli.explain import explain
from auditor.cli.streams import complain
from auditor.engine.registry import Registry
from auditor.sources.units import UsageError

_COMMANDS = {"check": check, "clusters": clusters, "explain": explain}
_INCOMPLETE = 2
_INTERRUPTED = 130


def main(arguments: Sequence[str]) -> int:
    registry = Registry(report)
    parser = build_parser(registry.formats)
    try:
        flags, extra = parser.parse_known_args(arguments)
        # argparse takes only the first run of paths: `check a --strict b`.
        if extra and (flags.command == "explain" or any(w[:1] == "-" != w for w in extra)):
            parser.error(f"unrecognized arguments: {' '.join(extra)}")
    except SystemExit as stop:
        return _INCOMPLETE if stop.code else 0
    if extra:
        flags.paths += extra
    code = _INCOMPLETE
    with registry.failures.guard("internal error"):
        try:
            code = _COMMANDS[flags.command](flags, registry)
        except UsageError as error:
            complain(str(error))
    failures = registry.failures.sorted()
    for failure in failures:
        complain(str(failure))
    return _INCOMPLETE if failures else code


def run() -> NoReturn:
    # Nearly everything allocated lives until the report is out, so collecting only costs time.
    gc.disable()
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
