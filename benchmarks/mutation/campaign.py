"""Tries a sample of the mutants, in the copy of the repository that is the working directory."""

import pickle
import random
import time
from argparse import Namespace
from collections.abc import Callable
from dataclasses import asdict, dataclass
from itertools import accumulate
from pathlib import Path
from typing import TypeVar

from benchmarks.mutation.reach import Probes, likeliest_first
from benchmarks.mutation.results import MUTANTS, record, results
from benchmarks.mutation.sources import Mutant, compiled, paths, source
from benchmarks.mutation.suite import Outcome, Suite, forked, in_new_process

T = TypeVar("T")

_CONTROL = Path("control.pickle")


@dataclass(frozen=True)
class Control:
    """The tests that pass on the original, with the sites that they reach and their seconds."""

    reached: dict[str, int]
    seconds: dict[str, float]
    failed: list[str]


class Campaign:
    def __init__(self, suite: Suite, flags: Namespace) -> None:
        self._suite, self._flags, self._probes = suite, flags, Probes()
        self._mutants = _kept(MUTANTS, _all_mutants)
        known = _kept(_CONTROL, lambda: Control({}, {}, []))
        if known.seconds.keys() != suite.tests.keys():
            _CONTROL.write_bytes(pickle.dumps(forked(lambda: self._run_control(known))))
        self._control: Control = pickle.loads(_CONTROL.read_bytes())
        self._trusted: set[str] = set()

    def run(self) -> bool:
        """Returns whether the control passed. A test that fails there gets no mutants."""
        passed, failed = len(self._control.reached), self._control.failed
        print(f"control: {passed} tests pass, {len(failed)} fail", *failed, sep="\n", flush=True)
        self._list_unreached()
        seed, patience = self._flags.seed, self._flags.patience
        # Any beginning of a shuffled list is a fair sample, so a run may stop and go on.
        random.Random(seed).shuffle(self._mutants)
        known, deadline = results(seed), time.monotonic() + 60 * self._flags.minutes
        for index, mutant in enumerate(self._mutants[: self._flags.sample]):
            row = known.get(index)
            if row and (row["name"] != "outlasted" or row["patience"] >= patience):
                continue
            if time.monotonic() > deadline:
                break
            row = {"index": index, "patience": patience, "old": mutant.old}
            record(seed, row | asdict(mutant) | asdict(self._try(mutant)))
        return not failed

    def _run_control(self, known: Control) -> Control:
        """Only tests that are new, or that failed, are run."""
        self._probes.install(self._suite.functions)
        control = Control({}, {}, [])
        for test in self._suite.tests:
            if test in known.reached:
                control.seconds[test] = known.seconds[test]
                control.reached[test] = known.reached[test]
                continue
            passed, control.seconds[test] = self._suite.timed(test)
            sites = self._probes.take()
            if passed:
                control.reached[test] = sites
            else:
                control.failed.append(test)
        by_speed = sorted(control.reached.items(), key=lambda pair: control.seconds[pair[0]])
        return Control(dict(by_speed), control.seconds, control.failed)

    def _list_unreached(self) -> None:
        reached = 0
        for sites in self._control.reached.values():
            reached |= sites
        missed = [site for bit, site in enumerate(self._probes.sites) if not reached >> bit & 1]
        with Path("unreached.txt").open("w") as file:
            for site in sorted(missed, key=lambda site: (site.path, site.span)):
                line, column = site.span[:2]
                end = site.span[3] if site.span[2] == line else None
                text = source(site.path).split("\n")[line - 1][column:end]
                text = f"never decides: {text}" if site.is_condition else text
                print(f"{site.path}:{line}: {text}", file=file)
        total = len(self._probes.sites)
        print(f"unreached: {len(missed)} of {total} statements, branches and conditions")

    def _try(self, mutant: Mutant) -> Outcome:
        try:
            compiled(mutant.path, mutant.text)
        except SyntaxError:
            return Outcome("invalid")
        site, nearby = self._probes.site_of(mutant), self._probes.in_file(mutant.path)
        readers = 0 if site else self._probes.readers(mutant)
        tests = likeliest_first(self._control.reached, site or readers or nearby, nearby | readers)
        if not tests:
            return Outcome("uncovered")
        chosen, patience = tests, self._flags.patience
        if site:
            outcome = self._suite.in_fork(mutant.path, mutant.text, tests, patience)
        else:
            spent = accumulate((self._control.seconds[test] for test in tests[:-1]), initial=0.0)
            chosen = tests[: sum(seconds < patience for seconds in spent)]
            outcome = in_new_process(mutant, chosen)
        if outcome.test and outcome.test not in self._trusted:
            if self._suite.in_fork(mutant.path, source(mutant.path), [outcome.test]).test:
                return Outcome("invalid", outcome.test)
            self._trusted.add(outcome.test)
        is_cut_short = outcome.name == "survived" and chosen != tests
        return Outcome("outlasted") if is_cut_short else outcome


def _all_mutants() -> list[Mutant]:
    from benchmarks.mutation.mutants import mutants_of  # libcst would make every fork slower

    return [mutant for path in paths() for mutant in mutants_of(path)]


def _kept(file: Path, make: Callable[[], T]) -> T:
    if not file.exists():
        file.write_bytes(pickle.dumps(forked(make)))
    kept: T = pickle.loads(file.read_bytes())
    return kept
