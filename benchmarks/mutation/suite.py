"""Runs chosen tests in forks of one process that has imported and collected them all."""

import gc
import math
import os
import pickle
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import pytest

from auditor.packages import modules_below
from benchmarks.mutation.sources import Functions, Mutant, compiled, source

T = TypeVar("T")

_TEMPORARY = Path("temporary").resolve()
OPTIONS = ["-q", "--tb=no", "--assert=plain", "-p", "no:cacheprovider", f"--basetemp={_TEMPORARY}"]
LEFT_OUT = [
    # This fails on any edit, until a generated file is written again.
    "--deselect=tests/test_samples.py::test_rule_reference_is_current",
    # These run the product in another process, on random input, or not at all.
    "--ignore=tests/inputs",
    "--ignore=tests/integrations",
    "--ignore=tests/sources/kubespray/test_against_ansible.py",
    "--ignore=tests/sources/kubespray/test_against_playbooks.py",
    "--ignore=tests/lab",
    "--ignore=tests/lsp",
    "--ignore=tests/test_lab_command.py",
    "--ignore=tests/test_packaging.py",
    # These are slow, and about no verdict.
    "--ignore=tests/engine/test_cache.py",
    "--ignore=tests/sources/helm",
    "--ignore=tests/sources/kustomize",
    "--ignore=tests/test_design.py",
    "--ignore=tests/test_growth.py",
]
_WARM_UP = "test_broken_sample_gives_its_rule_alone"
_TIMEOUT = 30  # seconds of processor time for one test


@dataclass(frozen=True)
class Outcome:
    """`test` is the one that failed."""

    name: str
    test: str = ""


class Suite:
    def __init__(self, session: pytest.Session) -> None:
        self.tests = {item.nodeid: item for item in session.items}
        self._reports: list[pytest.TestReport] = []
        session.config.pluginmanager.register(self)
        modules = [
            module
            for package in ("auditor.network", "auditor_rules")
            for module in modules_below(package)
        ]
        members = (member for module in modules for member in vars(module).values())
        self._caches = [member for member in members if hasattr(member, "cache_clear")]
        for test in self.tests:
            if _WARM_UP in test:
                self.passes(test)
        self.functions = Functions()
        gc.freeze()

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._reports.append(report)

    def passes(self, test: str) -> bool:
        for cache in self._caches:
            cache.cache_clear()
        self._reports.clear()
        item = self.tests[test]
        item.ihook.pytest_runtest_protocol(item=item, nextitem=None)
        _empty_temporary_folder()
        return not any(report.failed for report in self._reports)

    def timed(self, test: str) -> tuple[bool, float]:
        start = _processor_time()
        return self.passes(test), _processor_time() - start

    def in_fork(
        self, path: str, text: str, tests: Iterable[str], patience: float = math.inf
    ) -> Outcome:
        """With the functions of one file replaced, up to the first failure."""

        def run() -> Outcome:
            self.functions.replace(compiled(path, text))
            for test in tests:
                if _processor_time() > patience:
                    return Outcome("outlasted")
                signal.setitimer(signal.ITIMER_PROF, _TIMEOUT)
                if not self.passes(test):
                    return Outcome("killed", test)
            return Outcome("survived")

        return forked(run) or Outcome("timeout")


def in_new_process(mutant: Mutant, tests: Sequence[str]) -> Outcome:
    """For what runs on import: constants, defaults and decorators."""
    file, original = Path(mutant.path), source(mutant.path)
    command = [sys.executable, "-B", "-m", "pytest", *OPTIONS, "--exitfirst", "-rfE", *tests]
    try:
        file.write_text(mutant.text)
        run = subprocess.run(command, capture_output=True, text=True, timeout=20 * _TIMEOUT)
    except subprocess.TimeoutExpired:
        return Outcome("timeout")
    finally:
        file.write_text(original)
    if run.returncode == pytest.ExitCode.OK:
        return Outcome("survived")
    failed = (test for test in tests if f"\nFAILED {test}" in run.stdout)
    test = max(failed, key=len, default="")
    return Outcome("killed", test) if test else Outcome("invalid")


def forked(work: Callable[[], T]) -> T | None:
    """The result of work in a child process, or `None` if its timer ended it."""
    reading, writing = os.pipe()
    if (child := os.fork()) == 0:
        try:
            with os.fdopen(writing, "wb") as pipe:
                pickle.dump(work(), pipe)
            os._exit(0)
        except BaseException:
            sys.excepthook(*sys.exc_info())
            os._exit(1)
    os.close(writing)
    with os.fdopen(reading, "rb") as pipe:
        answer = pipe.read()
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if code == -signal.SIGPROF:
        return None
    if code:
        raise ChildProcessError(f"the harness failed with code {code}")
    result: T = pickle.loads(answer)
    return result


def with_suite(work: Callable[[Suite], bool]) -> int:
    """Collects the tests, and hands them to `work` which says whether all is well."""

    class Loop:
        def pytest_runtestloop(self, session: Any) -> bool:
            if session.testsfailed:
                pytest.exit("the tests cannot be collected", pytest.ExitCode.INTERRUPTED)
            plugins = session.config.pluginmanager
            plugins.get_plugin("terminalreporter")._tw._file = Path(os.devnull).open("w")  # noqa: SIM115
            session.testsfailed = not work(Suite(session))
            return True

    return pytest.main([*OPTIONS, *LEFT_OUT, "tests"], plugins=[Loop()])


def _empty_temporary_folder() -> None:
    # pytest lists the folder to number each new one.
    for path in _TEMPORARY.glob("*"):
        if path.is_symlink():
            path.unlink()
        else:
            shutil.rmtree(path, ignore_errors=True)


def _processor_time() -> float:
    times = os.times()
    return time.process_time() + times.children_user + times.children_system
