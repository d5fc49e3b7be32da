"""A secret that no finding needs is in nothing that the auditor prints or stores.

`SECRET_SEEDS=10` tries more samples in more ways.
"""

import json
import os
import random
import re
from pathlib import Path

import pytest

from tests.builders import resource, text, workload
from tests.inputs.samples import CHANGE_RULES, CHECK_RULES, SAMPLES, files_in, lay_out, sample
from tests.report import planting
from tests.report.planting import SECRET

FORMATS = ("text", "line", "json", "sarif", "github", "gitlab", "junit", "markdown")
OUTPUTS = [f"--output={form}=../out/{form}" for form in FORMATS]
SEEDS = range(int(os.environ.get("SECRET_SEEDS", "1")))
LEAK = re.compile(rf"(?m)^.*(?:{SECRET}|7654321).*")
SECRETIVE = files_in(Path(__file__).parent / "secretive")
WAYS = (
    planting.in_comments,
    lambda files: planting.on_one_line(files, as_json=False),
    lambda files: planting.on_one_line(files, as_json=True),
)


@pytest.fixture
def enter(tmp_path, monkeypatch):
    def lay_out_and_enter(files):
        monkeypatch.chdir(tmp_path)
        (tmp_path / "out").mkdir(exist_ok=True)
        monkeypatch.chdir(lay_out(files, tmp_path / "new"))

    return lay_out_and_enter


def printed(cli, *words):
    """Both streams, and each format. Nothing crashed."""
    run = cli(*words, *OUTPUTS)
    reports = {form: Path("../out", form).read_text() for form in FORMATS}
    assert json.loads(reports["json"])["failures"] == []
    return "\n".join([run.stdout, run.stderr, *reports.values()]), json.loads(reports["json"])


def printed_by_other_commands(cli, files):
    said = cli("check", "--baseline", "../out/baseline", "--update-baseline").stderr
    said += Path("../out/baseline").read_text() + cli("clusters").stdout + cli("map").stdout
    Path("../out/baseline").unlink()
    services = re.findall(rb"kind: Service\nmetadata:\s+name: ([\w-]+)", b"".join(files.values()))
    for name in services[:1]:
        run = cli("trace", name.decode(), "--format", "markdown")
        said += run.stdout + run.stderr
    return said


def places(report):
    return [at for found in report["findings"] for at in (found["location"], *found["related"])]


def quotes_a_planted_line(report):
    lines = (Path(at["path"]).read_text().split("\n")[at["line"] - 1] for at in places(report))
    return any(SECRET in line for line in lines)


@pytest.mark.parametrize("seed", SEEDS)
def test_beside_what_a_finding_points_at(cli, enter, seed):
    rng, leaks, at_risk = random.Random(seed), {}, 0
    rules = rng.sample(CHECK_RULES, 40)
    for number, rule in enumerate(rules):
        # Without a hosts file, an inventory is known only by the lines of its variables.
        is_bare = all("group_vars/" in name or name.endswith(".toml") for name in sample(rule))
        enter(rng.choice(WAYS[:1] if is_bare else WAYS)(sample(rule)))
        said, report = printed(cli, "check", "--fix", "--dry-run")
        said += printed_by_other_commands(cli, sample(rule)) if number % 4 == 0 else ""
        leaks[rule] = LEAK.findall(said)[:1]
        at_risk += quotes_a_planted_line(report)
    assert {rule: lines for rule, lines in leaks.items() if lines} == {}
    assert at_risk > len(rules) * 0.7


@pytest.mark.parametrize("seed", SEEDS)
def test_in_a_change(cli, enter, tmp_path, seed):
    rng, leaks, at_risk = random.Random(seed), {}, 0
    for rule in rng.sample(CHANGE_RULES, 8):
        plant = rng.choice(WAYS)
        lay_out(plant(files_in(SAMPLES / rule / "before")), tmp_path / "old")
        enter(plant(sample(rule)))
        said, report = printed(cli, "diff", "../old", ".")
        leaks[rule] = LEAK.findall(said)[:1]
        at_risk += bool(report["findings"])
    assert {rule: lines for rule, lines in leaks.items() if lines} == {}
    assert at_risk > 4


def verdicts(report):
    found = [(each["message"], each["location"]["line"]) for each in report["findings"]]
    return found, [entry["subject"] for entry in report["notChecked"]]


@pytest.mark.parametrize("seed", SEEDS)
def test_in_each_scalar_that_no_finding_needs(cli, enter, seed):
    """A scalar is needed if a report names it or points at it, or a verdict changes with it."""
    rng, leaks, planted = random.Random(seed), {}, 0
    for rule in rng.sample(CHECK_RULES, len(CHECK_RULES)):
        if planted >= 20:
            break
        files = sample(rule)
        enter(files)
        _, clean = printed(cli, "check")
        named = json.dumps([clean["findings"], clean["notChecked"], clean["clusters"]])
        named += " ".join(re.findall(r"\[.*?\]", Path("../out/junit").read_text()))
        # The picture of a broken path names the objects that it goes through.
        written = b"\n".join(files.values()).decode()
        named += " ".join(re.findall(r"(?m)^metadata:\n  name: (.*)", written))
        blamed = {(at["path"], at["line"] - 1, at["column"] - 1) for at in places(clean)}
        groups = [
            [
                (name, node)
                for name, node in planting.scalars(files)
                if node.value not in named
                and (name, node.start_mark.line, node.start_mark.column) not in blamed
            ]
        ]
        while groups:
            group = groups.pop()
            enter(planting.in_scalars(files, group))
            report = json.loads(cli("check", "--format", "json").stdout or "{}")
            if report and not report["failures"] and verdicts(report) == verdicts(clean):
                planted += len(group)
                leaks.setdefault(rule, []).extend(LEAK.findall(printed(cli, "check")[0])[:1])
            elif len(group) > 1:
                groups += group[: len(group) // 2], group[len(group) // 2 :]
    assert {rule: lines for rule, lines in leaks.items() if lines} == {}
    assert planted >= 20


def secretive(word, number="7654321"):
    """A repository with a secret wherever one has been seen to leak."""
    return {
        name: data.replace(b"PLANTED", word.encode()).replace(b"7654321", number.encode())
        for name, data in SECRETIVE.items()
    }


def test_no_output_depends_on_a_secret(cli, enter):
    """Not even by a hash, from which a weak one could be guessed."""
    outputs = []
    for files in (secretive(SECRET), secretive("k3pw9", "1000001")):
        enter(files)
        said, report = printed(cli, "check", "--fix", "--dry-run")
        outputs.append(said + printed_by_other_commands(cli, files))
    assert LEAK.findall(outputs[0]) == []
    assert outputs[0] == outputs[1]
    assert len(report["findings"]) > 30


@pytest.mark.parametrize(
    ("kind", "old", "new"),
    [
        ("ConfigMap", {"data": {"word": SECRET}}, {"data": {"word": f"{SECRET}2"}}),
        ("Job", {"args": [SECRET]}, {"args": [f"{SECRET}2"]}),
    ],
)
def test_immutable_value_that_changes(cli, enter, tmp_path, kind, old, new):
    def files(fields):
        frozen = resource("v1", kind, "seed", immutable=True, **fields)
        made = workload(kind=kind, container=fields) if kind == "Job" else frozen
        return {"a.yaml": text(made).encode()}

    lay_out(files(old), tmp_path / "old")
    enter(files(new))
    said, report = printed(cli, "diff", "../old", ".")
    assert [found["rule"] for found in report["findings"]] == ["immutable-field-changes"]
    assert LEAK.findall(said) == []


def test_overridden_variable(cli, enter):
    files = sample("kubespray-variable-overridden")
    files["group_vars/k8s_cluster/k8s-cluster.yml"] += b"cluster_name: cluster.local\n"
    files["group_vars/all.yml"] += f"cluster_name: {SECRET}\n".encode()
    enter(files)
    said, _ = printed(cli, "check")
    assert "`cluster_name` has no effect" in said
    assert LEAK.findall(said) == []
