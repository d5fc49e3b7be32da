"""Makes small faults in the verdicts and the rules, and counts those that the tests notice.

    pip install -e '.[dev,mutation]'
    python -m benchmarks.mutation FOLDER [--seed N] [--sample N] [--minutes N]

FOLDER gets a copy of HEAD, and keeps the progress: the same command goes on where it stopped, and
takes in tests that you add there. Read `unnoticed-SEED.txt` and `unreached.txt` in it.
The exit code is 1 if a test fails on the original.

    killed     a test fails, which passes when run alone on the original
    survived   every test that reaches the mutant passes
    outlasted  those that fit into --patience pass, and a run with more of it goes on to the rest
    uncovered  no test reaches it, or the condition that it drops decides in none
    timeout    a test does not end
    invalid    it cannot be imported, or its test fails on the original too; not in the score
"""

import argparse
import math
import os
import signal
import subprocess
import sys
from pathlib import Path

from benchmarks.mutation.campaign import Campaign
from benchmarks.mutation.results import results, summarise
from benchmarks.mutation.suite import with_suite

ROOT = Path(__file__).resolve().parents[2]


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=lambda text: Path(text).resolve())
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--sample", type=int, help="by default, every mutant")
    parser.add_argument("--minutes", type=float, default=math.inf, help="stop after this long")
    parser.add_argument("--patience", type=float, default=90, help="seconds of tests for a mutant")
    flags = parser.parse_args()
    if flags.folder != ROOT:
        return _run_in_copy(flags.folder)
    # A mutant that is written to the copy must be undone on the way out.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    code = with_suite(lambda suite: Campaign(suite, flags).run())
    if results(flags.seed):
        summarise(flags.seed)
    return code


def _run_in_copy(folder: Path) -> int:
    if not folder.exists():
        folder.mkdir(parents=True)
        tree = subprocess.run(["git", "archive", "HEAD"], cwd=ROOT, capture_output=True, check=True)
        subprocess.run(["tar", "-x"], cwd=folder, input=tree.stdout, check=True)
        (folder / ".tools").symlink_to(ROOT / ".tools")
    roots = os.pathsep.join(str(folder / root) for root in (".", "rules", "plugins"))
    arguments = [str(folder) if Path(word).resolve() == folder else word for word in sys.argv[1:]]
    return subprocess.run(
        [sys.executable, "-m", "benchmarks.mutation", *arguments],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": roots, "PYTHONHASHSEED": "0"},
    ).returncode


if __name__ == "__main__":
    sys.exit(main())
