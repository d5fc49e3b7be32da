"""Prints what each kind of work costs, against the least that it could cost.

python -m benchmarks.speed [ROW...] [--runs N] [--no-peers] [--checkout FOLDER [--file FILE]]

A ROW is a part of a name, such as `flux` or `diff/charts`. The exit code is 1 if an audit does
not find exactly the planted faults. docs/measurements.md has the method.
"""

import argparse
import compileall
import statistics
import sys
import tempfile
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from importlib.util import find_spec
from pathlib import Path

from benchmarks.speed import checkouts, commands, edits, rows
from benchmarks.speed.measuring import Bench, Result, Row, WrongResultError

_COLUMNS = {"Work": 24, "Floor": 23, "Floor (s)": 9, "CPU (s)": 7, "Ratio": 5, "Limit": 11}
_COLUMNS |= {"Holds": 5, "Renders": 7, "MB": 4, "Beside it": 15}


def _line(cells: Iterable[str]) -> str:
    return f"| {' | '.join(map(str.ljust, cells, _COLUMNS.values()))} |"


def cells(row: Row, results: Sequence[Result]) -> list[str]:
    """Times are medians. Peers run only in the first pass."""
    run = sorted((result.run for result in results), key=lambda run: run.seconds)[len(results) // 2]
    floors = [result.floor for result in results if result.floor]
    floor = statistics.median_high(floors) if floors else None
    limits = {}
    if row.ratio and floor:
        limits[f"{row.ratio:g}x"] = row.ratio * floor
    if row.seconds:
        limits[f"{row.seconds:g} s"] = row.seconds
    return [
        row.name,
        *([row.floor, f"{floor:.2f}"] if floor else ["", ""]),
        f"{run.seconds:.2f}",
        f"{run.seconds / floor:.1f}" if floor else "",
        " or ".join(limits),
        ("yes" if run.seconds <= max(limits.values()) else "NO") if limits else "",
        *("" if count is None else str(count) for count in (run.renders, run.megabytes)),
        ", ".join(f"{name} {seconds:.1f} s" for name, seconds in results[0].peers),
    ]


def _compile() -> None:
    """An installed package has bytecode."""
    for package in ("auditor", "auditor_rules", "auditor_plugins"):
        spec = find_spec(package)
        for folder in (spec and spec.submodule_search_locations) or ():
            compileall.compile_dir(folder, quiet=1)


def _named(part: str, among: Sequence[Row]) -> list[Row]:
    return [row for row in among if f"/{part}/" in f"/{row.name}/"]


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("rows", nargs="*", metavar="ROW", help="only rows with this in their name")
    parser.add_argument("--runs", type=int, default=1, help="the median of so many is printed")
    parser.add_argument("--no-peers", action="store_true", help="leave out checkov and helmfile")
    parser.add_argument("--checkout", type=Path, help="measure a copy of this folder instead")
    parser.add_argument("--file", type=Path, help="a YAML file, relative to the checkout")
    parser.add_argument("--keep", type=Path, help="write the inputs in this folder, and leave them")
    options = parser.parse_args(arguments)
    if options.checkout and not options.checkout.is_dir():
        parser.error(f"{options.checkout} is not a folder")
    if options.file and not (options.checkout and (options.checkout / options.file).is_file()):
        parser.error("--file must name a file in the folder of --checkout")
    if options.checkout:
        usual, further = list(checkouts.rows(options.checkout, options.file)), []
    else:
        usual, further = [*rows.usual(), *commands.rows(), *edits.rows()], [*rows.on_request()]
    chosen = [] if options.rows else usual
    for part in options.rows:
        # `flux` means the usual rows on Flux, and `growth/flux` the other.
        if not (named := _named(part, usual) or _named(part, further)):
            names = ", ".join(row.name for row in usual + further)
            parser.error(f"no row is named `{part}`; there are {names}")
        chosen += [row for row in named if row not in chosen]
    _compile()
    print(_line(_COLUMNS), _line("-" * width for width in _COLUMNS.values()), sep="\n")
    code = 0
    with ExitStack() as stack:
        scratch = options.keep or Path(stack.enter_context(tempfile.TemporaryDirectory()))
        scratch.mkdir(parents=True, exist_ok=True)
        benches = [
            Bench(Path(tempfile.mkdtemp(dir=scratch)).resolve(), peers=not (n or options.no_peers))
            for n in range(max(options.runs, 1))
        ]
        for row in chosen:
            try:
                print(_line(cells(row, [row.measure(bench) for bench in benches])), flush=True)
            except WrongResultError as error:
                print(f"{row.name} is wrong: {error}", file=sys.stderr)
                code = 1
    return code


if __name__ == "__main__":
    sys.exit(main())
