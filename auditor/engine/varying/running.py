"""Varies packages side by side, and remembers what each content showed."""

import gc
import shlex
import sys
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from auditor import __version__
from auditor.engine.grouping.assembly import Assembled
from auditor.engine.registry import Registry
from auditor.engine.results.grading import graded
from auditor.engine.varying.choosing import Package
from auditor.engine.varying.search import Outcome, Sighting, search
from auditor.engine.varying.trials import Trials
from auditor.external.cache import Cache, digest
from auditor.external.errors import IncompleteError
from auditor.external.programs import WORKERS
from auditor.findings.finding import Finding
from auditor.findings.report import Failure
from auditor.findings.rule import Rule
from auditor.model.doubts import WithValues

_SECTION = "variations"


class Varied(Struct, frozen=True):
    """What varying the package at `path` gave. Each finding has the cluster that shows it."""

    path: str
    renders: int = 0
    findings: Sequence[tuple[Assembled, Rule, Finding]] = ()
    failures: Sequence[Failure] = ()


def changed(old: Sequence[Package], new: Sequence[Package]) -> tuple[list[Package], list[Package]]:
    """The new ones whose content differs, and what they were before, perhaps in another folder."""
    try:
        same = {each.variable.content for each in old} & {each.variable.content for each in new}
    except IncompleteError:
        return [], []  # Helm does not work, and loading has said so
    after = [each for each in new if each.variable.content not in same]
    names = {Path(each.variable.path).name for each in after}
    return [each for each in old if Path(each.variable.path).name in names], after


def vary_all(
    packages: Sequence[Package],
    registry: Registry,
    progress: Callable[[int, int], None] | None = None,
) -> Iterator[Varied]:
    from concurrent.futures import ThreadPoolExecutor

    pool = ThreadPoolExecutor(WORKERS)
    try:
        jobs = [pool.submit(vary, package, registry) for package in packages]
        for done, job in enumerate(jobs):
            if progress:
                progress(done, len(jobs))
            yield job.result()
            gc.collect(1)  # The command line turns the collector off.
        if progress and jobs:
            progress(len(jobs), len(jobs))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def vary(
    package: Package, registry: Registry, checkpoint: Callable[[], None] = lambda: None
) -> Varied:
    """All rules for references run, so that one search serves whichever a run selects.

    `checkpoint` is called between renders, and may raise to end the search.
    """
    path = package.variable.path
    trials = Trials(package.variable, package.cluster, registry, checkpoint)
    varied, culprit = Varied(path), f"varying the values of {path}"
    with trials.failures.guard(culprit):
        try:
            outcome = _remembered(trials, registry)
            found = [each for seen in outcome.sightings for each in _findings(trials, seen)]
            varied = Varied(path, outcome.renders, found)
        except IncompleteError as error:
            trials.failures.add(culprit, f"{error.reason}; {error.remedy}, or pass `--no-vary`")
    return replace(varied, failures=trials.failures.sorted())


def _remembered(trials: Trials, registry: Registry) -> Outcome:
    rules = tuple(rule for rule in registry.application_rules.values() if rule.broken_reference)
    store, key = Cache(), digest(trials.variable.content, _edition(rules))
    if stored := store.get(_SECTION, key):
        with suppress(msgspec.DecodeError):
            return msgspec.json.decode(stored, type=Outcome)
    outcome = search(trials)
    if not trials.failures.sorted():
        store.put(_SECTION, key, msgspec.json.encode(outcome))
    return outcome


@cache
def _edition(rules: Collection[Rule]) -> str:
    """A plugin's rules change without a release of the auditor."""
    files = (getattr(sys.modules.get(rule.check.__module__), "__file__", None) for rule in rules)
    code = (Path(file).read_bytes() for file in files if file and Path(file).is_file())
    return digest(__version__, *(rule.id for rule in rules), *code)


def _findings(trials: Trials, seen: Sighting) -> Iterator[tuple[Assembled, Rule, Finding]]:
    if (trial := trials.run(seen.changes)) is None:
        return
    ordered = sorted(seen.changes, key=lambda change: (change.flag != "--set", change.argument))
    flags = shlex.join(word for change in ordered for word in (change.flag, change.argument))
    for rule, finding in trial.findings.get(seen.fault, [])[seen.index : seen.index + 1]:
        # A fix is tried only with the values that the repository deploys.
        doubted = replace(
            finding, unless=[WithValues(flags, seen.partial), *finding.unless], fix=None
        )
        for label in (finding.at, *finding.related):
            label.field.locate()  # here, since it takes further renders
        if isinstance(weighed := graded(rule, doubted, trial.assembled.cluster), Finding):
            yield trial.assembled, rule, weighed
