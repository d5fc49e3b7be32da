"""A second process may spare the audit a silent rule, and nothing else."""

import os
import sys

import pytest

from auditor.api import Cluster, Level, rule
from auditor.engine import scouting
from benchmarks import repositories

pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks"),
    pytest.mark.filterwarnings("ignore:.*multi-threaded.*fork"),
]


@pytest.fixture
def finished_scout(monkeypatch):
    """Every cluster gets one, and it has said all before the first rule runs."""
    start = scouting._start

    def start_and_wait(*arguments):
        process, pipe = start(*arguments)
        os.waitid(os.P_PID, process, os.WEXITED | os.WNOWAIT)
        return process, pipe

    monkeypatch.setattr(scouting, "_pays", lambda cluster: True)
    monkeypatch.setattr(scouting, "_start", start_and_wait)


def left_to_run(**checks):
    rules = [rule(name, level=Level.NOTE)(check) for name, check in checks.items()]
    return [each.id for each in scouting.worth_running(rules, Cluster("", ()), None)]


def silent(cluster):
    return ()


def test_only_silent_built_in_rules_are_spared(finished_scout):
    checks = {"port": lambda cluster: ["a finding"], "port-name": silent, "acme/own": silent}
    assert left_to_run(**checks) == ["port", "acme/own"]


def test_a_rule_that_crashes_is_left_for_the_audit_to_report(finished_scout):
    assert left_to_run(first=silent, broken=lambda cluster: 1 / 0, last=silent) == [
        "first",
        "broken",
    ]


def test_without_a_second_process_every_rule_runs(monkeypatch):
    def refuse():
        raise BlockingIOError

    monkeypatch.setattr(scouting, "_pays", lambda cluster: True)
    monkeypatch.setattr(os, "fork", refuse)
    assert left_to_run(first=silent, last=silent) == ["first", "last"]


def test_the_report_is_the_same(audit, request):
    files = dict(repositories.files(repositories.FAULT_PERIOD))
    alone = audit(files)
    request.getfixturevalue("finished_scout")
    assert audit(files) == alone
    assert alone.verdicts == ["error target-port-missing"]
