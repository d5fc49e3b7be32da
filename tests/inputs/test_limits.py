"""Past a limit the file is named with the cause, and the rest is audited."""

import sys
from pathlib import Path

import pytest

from auditor.external.allowance import Allowance
from auditor.external.programs import Program
from auditor.external.renderers import Render, Renderer
from auditor_plugins.sources.helm import files as chart_files
from benchmarks.speed.inputs.excess import QUICK, SLOW
from tests.builders import TYPO, config_map, text
from tests.inputs.samples import sample


def assert_named(audit, case):
    """A failure makes the exit code 2; whatever else is said leaves it to the typo."""
    run = audit({"typo.yaml": TYPO, **case.beside, case.path: case.content().encode()})
    failures = [failure["message"] for failure in run.report["failures"]]
    said = [(found["location"], found["message"]) for found in run.findings]
    said += [(gap["location"], gap["reason"]) for gap in run.not_checked]
    assert any(case.cause in message for message in failures) or any(
        at and at["path"] == case.path and case.cause in words for at, words in said
    ), (failures, said)
    assert "service-selects-no-pods" in [found["rule"] for found in run.findings]
    assert run.code == (2 if failures else 1)
    return run


@pytest.mark.parametrize("case", QUICK.values(), ids=QUICK)
def test_the_file_and_the_cause_are_named(audit, case):
    assert_named(audit, case)


@pytest.mark.parametrize("name", ["build time", "doubling patch"])
def test_a_runaway_program_fails_the_audit(audit, monkeypatch, name):
    monkeypatch.setattr(Allowance, "clock_seconds", 60)
    monkeypatch.setattr(Allowance, "for_rendering", lambda _: Allowance(0.3))
    run = assert_named(audit, SLOW[name])
    assert (run.code, len(run.findings)) == (2, 1)


@pytest.mark.parametrize(
    ("script", "allowance", "limit"),
    [
        ("kept = b'x' * 2**28", Allowance(60, memory_bytes=2**27), "0.125 GiB of memory"),
        ("print('x' * 2**21, flush=True)", Allowance(60, output_bytes=2**20), "1 MiB of output"),
        ("while True: pass", Allowance(0.1), "0.1 s of processor time"),
    ],
)
def test_a_program_is_stopped_at_its_allowance(tmp_path, script, allowance, limit):
    arguments = ["-c", f"{script}\nimport time; time.sleep(60)"]
    outcome = Program(sys.executable).run(arguments, tmp_path, allowance=allowance)
    assert (outcome.past_limit, outcome.stderr) == (True, f"no result within {limit}")


@pytest.mark.parametrize(("uses", "objects", "seconds"), [(1, 1000, 25), (100, 10, 10)])
def test_only_written_objects_earn_kustomize_more_time(audit, monkeypatch, uses, objects, seconds):
    given = []

    def render(_renderer, _arguments, _files, allowance):
        given.append(allowance.processor_seconds)
        return Render(TYPO.encode())

    monkeypatch.setattr(Renderer, "render", render)
    manifest = text(*(config_map(f"a{number}", {}) for number in range(objects)))
    audit({"kustomization.yaml": f"resources: {['a.yaml'] * uses}", "a.yaml": manifest})
    assert max(given) == seconds


def test_links_that_multiply_a_charts_files(write, audit, monkeypatch):
    monkeypatch.setattr(chart_files, "MAX_ENTRIES", 200)
    write({"chart/Chart.yaml": "{apiVersion: v2, name: a, version: 1.0.0}", "chart/30/a": ""})
    for level in range(30):
        Path(f"chart/{level}").mkdir()
        for name in "ab":
            Path(f"chart/{level}/{name}").symlink_to(f"../{level + 1}")
    run = audit({})
    assert (run.code, run.findings) == (2, [])
    assert run.not_checked[0]["reason"] == "its chart has more than 200 files and folders"


@pytest.mark.parametrize("step", [0, 1], ids=["loop", "doubling"])
def test_chains_that_never_end_give_no_verdict(audit, step):
    chains = "".join(f":C{n} - [0:0]\n" for n in range(39))
    jumps = "".join(f"-A C{n} -j C{n + step}\n" * 3 for n in range(38))
    dump = f"*filter\n:FORWARD DROP [0:0]\n{chains}-A FORWARD -j C0\n{jumps}COMMIT\n"
    files = sample("forward-chain-drops")
    assert audit(files).verdicts == ["error forward-chain-drops"]
    run = audit({"nodes/worker-1/iptables-save.txt": dump})
    # A loop is the dump's own fault, whereas chains that double are past a limit.
    assert (run.findings, run.code) == ([], 2 * step)
    assert [gap["location"]["path"] for gap in run.not_checked] == [
        "nodes/worker-1/iptables-save.txt"
    ]


def test_thousands_of_unknown_fields_in_one_object(audit):
    fields = "".join(f"field{number}: x\n" for number in range(2000))
    run = audit({"a.yaml": f"apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: a}}\n{fields}"})
    assert run.verdicts == ["error schema-violation"] * 2000


@pytest.mark.parametrize(
    "value", ["!Ref x", "!!binary aGk=", "9" * 5000, "٨٠", "x" * 2**20], ids=lambda value: value[:8]
)
def test_odd_scalars_are_text(audit, value):
    run = audit({"a.yaml": TYPO.replace("app: wbe", f"app: wbe\n  externalName: {value}")})
    assert "error unreadable-input" not in run.verdicts
    assert run.code == 1


def test_the_widest_pools_are_counted_and_not_listed(audit):
    files = sample("load-balancer-pool-exhausted")
    wide = b"'::/0'\n    - 0.0.0.0/0"
    files = {name: data.replace(b"192.0.2.130/32", wide) for name, data in files.items()}
    assert audit(files).verdicts == []
