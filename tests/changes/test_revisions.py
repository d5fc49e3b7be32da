import os
import subprocess
from pathlib import Path

import pytest

from auditor_plugins.kubespray.releases.table import releases
from tests.changes.inventories import HOSTS
from tests.objects import HEALTHY, TYPO


def git(*arguments):
    identity = ("-c", "user.name=Test", "-c", "user.email=test@example.com")
    environment = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull}
    command = ["git", *identity, *arguments]
    return subprocess.run(
        command, check=True, capture_output=True, text=True, env=environment
    ).stdout


@pytest.fixture
def commit(write):
    git("init", "-q")

    def run(files):
        write(files)
        git("add", "--force", *files)
        git("commit", "-qm", "change")

    return run


def snapshot():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def test_work_tree_against_head_touches_nothing(commit, write, cli):
    commit({"apps/web.yaml": HEALTHY})
    write({"apps/web.yaml": TYPO})
    before = snapshot()
    run = cli("diff", "HEAD", "--format", "json")
    assert run.verdicts == ["error service-selects-no-pods"]
    assert snapshot() == before


def test_paths_of_revisions_start_at_the_working_directory(commit, cli, monkeypatch):
    commit({"apps/web.yaml": HEALTHY, "other/web.yaml": HEALTHY})
    commit({"apps/web.yaml": TYPO, "other/web.yaml": TYPO})
    monkeypatch.chdir("apps")
    (found,) = cli("diff", "HEAD~1", "HEAD", "--format", "json").findings
    assert found["location"]["path"] == "web.yaml"
    (gone,) = cli("diff", "HEAD", "HEAD~1", "--format", "json").report["comparison"]["gone"]
    assert gone["location"]["path"] == "web.yaml"


def test_hooks_filters_and_export_rules_play_no_part(commit, write, cli, tmp_path):
    commit({"web.yaml": TYPO, ".gitattributes": "*.yaml filter=x diff=x export-ignore\n"})
    script = tmp_path / ".git" / "mark.sh"
    for path in (
        script,
        *(tmp_path / ".git/hooks" / n for n in ("post-checkout", "post-index-change")),
    ):
        write({str(path): f"#!/bin/sh\ntouch {tmp_path}/ran\n"})
        path.chmod(0o755)
    for key in ("filter.x.smudge", "filter.x.clean", "diff.x.textconv", "core.fsmonitor"):
        git("config", key, str(script))
    run = cli("diff", "HEAD", "--format", "json")
    assert (run.summary, run.report["comparison"]["remaining"]) == ([], 1)
    assert not (tmp_path / "ran").exists()


def test_tracked_file_counts_though_ignored(commit, cli):
    commit({"web.yaml": TYPO, ".gitignore": "*.yaml\n"})
    assert cli("diff", "HEAD", "--format", "json").report["comparison"]["remaining"] == 1


def test_checked_out_submodule_is_on_both_sides(commit, write, cli):
    write({"base/web.yaml": TYPO})
    for step in (("init", "-q"), ("add", "."), ("commit", "-qm", "base")):
        git("-C", "base", *step)
    git("add", "base")
    commit({"README": "x"})
    run = cli("diff", "HEAD", "--format", "json")
    assert (run.summary, run.report["comparison"]["remaining"]) == ([], 1)


def test_moved_submodule_pin_is_an_upgrade(commit, cli):
    commits = {str(release.version): release.commit for release in releases()}
    modules = '[submodule "k"]\npath = kubespray\nurl = https://example.com/kubespray.git\n'
    for number, version in enumerate(("2.24.1", "2.26.0")):
        pin = commits[version].ljust(40, "0")
        git("update-index", "--add", "--cacheinfo", f"160000,{pin},kubespray")
        commit({".gitmodules": modules, "inventory/hosts.ini": HOSTS, "n": str(number)})
    run = cli("diff", "HEAD~1", "HEAD", "--format", "json", "--select", "upgrade-step-unsupported")
    assert [found["message"] for found in run.findings] == [
        "going from kubespray 2.24.1 to 2.26.0 skips 2.25, which is not supported"
    ]


def test_ignored_chart_dependencies_are_on_both_sides(commit, write, cli):
    chart = "apiVersion: v2\nname: {}\nversion: 1.0.0\n"
    commit({"app/Chart.yaml": chart.format("app"), ".gitignore": "charts/\n"})
    write({"app/charts/db/Chart.yaml": chart.format("db"), "app/charts/db/templates/a.yaml": TYPO})
    run = cli("diff", "HEAD", "--format", "json")
    assert (run.summary, run.report["comparison"]["remaining"]) == ([], 1)


@pytest.mark.parametrize("name", ["nowhere", "HEAD~5", "HEAD:web.yaml"])
def test_unknown_revision(commit, cli, name):
    commit({"web.yaml": HEALTHY})
    run = cli("diff", name)
    assert (run.code, f"{name}: no such folder or git revision" in run.stderr) == (2, True)


def test_bad_config_of_a_revision_is_named_as_the_user_knows_it(commit, write, cli):
    commit({"web.yaml": HEALTHY, "cluster-auditor.toml": "exclud = []\n"})
    write({"cluster-auditor.toml": ""})
    assert cli("diff", "HEAD").stderr.startswith("cluster-auditor: in HEAD: cluster-auditor.toml:1")


def test_outside_a_repository(write, cli):
    write({"web.yaml": HEALTHY})
    assert "in no git repository" in cli("diff", "main").stderr
