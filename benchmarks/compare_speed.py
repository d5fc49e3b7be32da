"""Times whole processes side by side: an audit, PyYAML's C loader alone, and checkov.

python -m benchmarks.compare_speed [--runs N] [--growth]

Each audit runs every rule with an empty cache, and counts only if it finds the planted faults.
checkov runs once, offline, if it is on PATH.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks import repositories as shapes

_LOADER = """\
import os, sys, yaml
for name in os.listdir(sys.argv[1]):
    with open(os.path.join(sys.argv[1], name), "rb") as file:
        list(yaml.load_all(file, Loader=yaml.CSafeLoader))
"""
_COMPARED = [
    (shapes.stream, 1),
    *((shape, apps) for apps in (400, 4000) for shape in (shapes.files, shapes.stream)),
]
_GROWN = [
    (shapes.namespaces, 400),
    (shapes.policies, 40),
    (shapes.nodes, 26),
    (shapes.charts, 10),
    (shapes.clusters, 50),
    (shapes.flux, 50),
]


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: int


def _run(command: Sequence[str], scratch: Path) -> tuple[Cost, bytes]:
    environment = os.environ | {
        "XDG_CACHE_HOME": tempfile.mkdtemp(dir=scratch),
        "CKV_SKIP_PACKAGE_UPDATE_CHECK": "true",
        "PYTHONDONTWRITEBYTECODE": "",  # An installed package has bytecode.
    }
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=output, env=environment)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in (0, 1):
            sys.exit(f"{' '.join(command)} exited with {process.returncode}")
        output.seek(0)
        megabytes = usage.ru_maxrss >> (20 if sys.platform == "darwin" else 10)
        return Cost(seconds, usage.ru_utime + usage.ru_stime, megabytes), output.read()


def _audit(folder: Path, apps: int) -> tuple[Cost, int]:
    """The cost, and the number of objects."""
    command = [sys.executable, "-m", "auditor", "check", "--format", "json", str(folder)]
    cost, output = _run(command, folder.parent)
    report = json.loads(output)
    found = [finding["rule"] for finding in report["findings"]]
    if found != ["target-port-missing"] * (apps // shapes.FAULT_PERIOD):
        sys.exit(f"{folder.name}: the audit did not find exactly the planted faults, but {found}")
    return cost, report["objects"]


def _load(folder: Path) -> Cost:
    return _run([sys.executable, "-c", _LOADER, str(folder)], folder.parent)[0]


def _median(costs: Sequence[Cost]) -> Cost:
    return Cost(*map(statistics.median_low, zip(*costs, strict=True)))


def _write(shape: shapes.Shape, apps: int, scratch: Path) -> Path:
    return shapes.write(shape, apps, scratch / f"{shape.__name__}-{apps}")


def _compare(scratch: Path, runs: int) -> Iterator[str]:
    yield "| Input | Objects | Findings | Audit (s) | C loader (s) | Ratio | CPU ratio | MB |"
    for shape, apps in _COMPARED:
        folder = _write(shape, apps, scratch)
        pairs = [(_audit(folder, apps), _load(folder)) for _ in range(runs)]
        ours, loader = _median([p[0][0] for p in pairs]), _median([p[1] for p in pairs])
        yield (
            f"| {shape.__name__} | {pairs[0][0][1]:,} | {apps // shapes.FAULT_PERIOD} "
            f"| {ours.seconds:.2f} | {loader.seconds:.2f} | {ours.seconds / loader.seconds:.1f} "
            f"| {ours.cpu_seconds / loader.cpu_seconds:.1f} | {ours.megabytes} |"
        )
    if checkov := shutil.which("checkov"):
        flags = ["--skip-download", "--framework", "kubernetes", "--output", "json", "--quiet"]
        cost, output = _run([checkov, *flags, "--directory", str(scratch / "files-400")], scratch)
        summary = json.loads(output)["summary"]
        yield (
            f"checkov {summary['checkov_version']} on 2,001 objects: {cost.seconds:.0f} s, "
            f"{cost.cpu_seconds:.0f} s of CPU, {summary['failed']:,} findings of its own checks"
        )


def _grow(scratch: Path, runs: int) -> Iterator[str]:
    yield "| Growing | Objects | Audit (s) | Ten times as many (s) | Ratio | CPU ratio |"
    for shape, apps in _GROWN:
        costs = []
        for size in (10 * apps, apps):
            folder = _write(shape, size, scratch)
            results = [_audit(folder, size) for _ in range(runs)]
            costs.append(_median([cost for cost, _ in results]))
        large, small = costs
        yield (
            f"| {shape.__name__} | {results[0][1]:,} | {small.seconds:.1f} | {large.seconds:.1f} "
            f"| {large.seconds / small.seconds:.1f} | {large.cpu_seconds / small.cpu_seconds:.1f} |"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--runs", type=int, default=11, help="the median of so many is printed")
    parser.add_argument("--growth", action="store_true", help="time each input at two sizes")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for line in (_grow if options.growth else _compare)(Path(scratch), options.runs):
            print(line, flush=True)


if __name__ == "__main__":
    main()
