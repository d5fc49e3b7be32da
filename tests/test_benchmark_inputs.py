"""The benchmark's repositories hold the faults that it expects, and no others."""

import pytest

from benchmarks.speed import __main__ as table
from benchmarks.speed import rows
from benchmarks.speed.inputs import plain
from benchmarks.speed.inputs.common import Fault
from benchmarks.speed.measuring import Result, Row, Run, WrongResultError


@pytest.mark.parametrize(
    "shape", ["files", "stream", "namespaces", "policies", "nodes", "clusters", "flux"]
)
def test_planted_faults(audit, shape):
    files = getattr(plain, shape)(plain.FAULT_PERIOD)
    assert audit(dict(files)).verdicts == ["error target-port-missing"]


def test_a_row_is_measured_and_printed(capsys):
    assert table.main(["plain/stream/6"]) == 0
    assert capsys.readouterr().out.splitlines()[2].startswith("| plain/stream/6 ")


def test_a_missed_fault_fails_the_benchmark(monkeypatch, capsys):
    monkeypatch.setattr(rows, "_plain_faults", lambda *_: [Fault("a-rule", "all.yaml")])
    assert table.main(["plain/stream/6"]) == 1
    assert "plain/stream/6 is wrong: missed" in capsys.readouterr().err


@pytest.mark.parametrize("planted", [[], ["other.yaml"], ["app-25.yaml", "app-25.yaml"]])
def test_only_exactly_the_planted_faults_count(write, cli, planted):
    write(dict(plain.files(25)))
    run = Run(1, code=1, output=cli("check").stdout)
    run.finding([Fault("target-port-missing", "app-25.yaml")])
    with pytest.raises(WrongResultError):
        run.finding([Fault("target-port-missing", path) for path in planted])


@pytest.mark.parametrize(
    ("seconds", "floor", "holds"), [(3, 1, "yes"), (0.5, 0.1, "yes"), (0.6, 0.1, "NO")]
)
def test_a_row_holds_within_either_limit(seconds, floor, holds):
    row = Row("edit", "a render", None, ratio=3, seconds=0.5)
    assert table.cells(row, [Result(Run(seconds), floor)])[5:7] == ["3x or 0.5 s", holds]


def test_a_misspelt_row_is_not_passed_over(capsys):
    with pytest.raises(SystemExit):
        table.main(["plain", "fluxx"])
    assert "no row is named `fluxx`" in capsys.readouterr().err
