"""All that is said of each sample and reported case: levels, lines, words, fixes and hops.

After a change that is meant, run `scripts/regenerate` and read the diff.
"""

import os
from pathlib import Path

import pytest

from tests.inputs.samples import CHECK_RULES, sample
from tests.remembering import copy_of
from tests.reported.test_reported import CASES, described
from tests.snapshots.edits import effects, is_quick
from tests.snapshots.transcripts import report_lines, trace_lines
from tests.test_samples import RULES

HERE = Path(__file__).parent
UPDATING = bool(os.environ.get("UPDATE_SNAPSHOTS"))


def compare(snapshot, lines):
    text = "".join(f"{line.rstrip()}\n" for line in lines)
    if UPDATING:
        snapshot.parent.mkdir(exist_ok=True)
        snapshot.write_text(text)
    known = snapshot.read_text() if snapshot.exists() else ""
    assert text == known, "if this is meant, run scripts/regenerate"


@pytest.mark.parametrize("rule", RULES)
def test_sample(cli, samples, monkeypatch, rule):
    lines, seen = [f"# usually {RULES[rule].level}"], set()
    for state in ("broken", "fixed"):
        monkeypatch.chdir(samples / rule / state)
        command = ["diff", "../before", "."] if RULES[rule].compares else ["check", "--root=."]
        lines += [f"# {state}", *report_lines(cli(*command, "--format", "json").report)]
        lines += () if RULES[rule].compares else trace_lines(seen)
    compare(HERE / "samples" / f"{rule}.txt", lines)


@pytest.mark.parametrize("rule", [rule for rule in CHECK_RULES if is_quick(sample(rule))])
def test_neighbours(tmp_path, rule):
    """What each verdict rests on. No edit may crash a rule."""
    compare(HERE / "neighbours" / f"{rule}.txt", effects(sample(rule), tmp_path / "input"))


@pytest.mark.parametrize(
    "name", [name for name in sorted(CASES) if (CASES[name] / "broken").is_dir()]
)
def test_reported_case(cli, monkeypatch, name):
    monkeypatch.chdir(copy_of(CASES[name]) / "broken")
    run = cli("check", "--root=.", "--format", "json", *described(name).get("args", ()))
    compare(HERE / "reported" / f"{name}.txt", report_lines(run.report))


@pytest.mark.parametrize(
    ("folder", "names"), [("samples", RULES), ("neighbours", RULES), ("reported", CASES)]
)
def test_no_snapshot_outlives_its_input(folder, names):
    assert [path.name for path in (HERE / folder).iterdir() if path.stem not in names] == []
