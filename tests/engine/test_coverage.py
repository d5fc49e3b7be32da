"""Every file and unit ends in one of four ways, and that decides the exit code."""

import json
from pathlib import Path

import pytest

from tests.builders import HEALTHY, TYPO, resource, text
from tests.deployers.gitops import release
from tests.sources.helm.support import FAULTY, chart, config_map

NEEDS_VALUE = chart("db", {"templates/a.yaml": config_map('{a: {{ required "a" .Values.a }} }')})
REMOTE = text(
    resource(
        "source.toolkit.fluxcd.io/v1", "HelmRepository", "all", spec={"url": "https://c.example"}
    ),
    release("db", {"kind": "HelmRepository", "name": "all"}, "1.0.0"),
)
LOST_BASE = {"repo/prod/kustomization.yaml": "resources: [../../base]"}
LOST_BASE |= {"base/kustomization.yaml": "resources: [web.yaml]", "base/web.yaml": HEALTHY}


def states(run, part):
    return {entry["path"]: entry["state"] for entry in run.report["coverage"][part]}


def test_each_file_and_unit_has_one_ending(audit):
    run = audit(
        NEEDS_VALUE
        | {
            "cluster-auditor.toml": 'exclude = ["vendor"]',
            ".gitignore": "build",
            "build/a.yaml": TYPO,
            "vendor/a.yaml": TYPO,
            "web.yaml": HEALTHY,
            "web.yaml.j2": HEALTHY,
            "ci.yaml": "jobs: {}",
        }
    )
    assert states(run, "units") == {"db": "not checked"}
    assert states(run, "files") == {
        "build": "excluded",
        "vendor": "excluded",
        "db/Chart.yaml": "not checked",
        "db/templates/a.yaml": "not checked",
        "web.yaml": "audited",
        "web.yaml.j2": "not checked",
    }
    assert run.report["coverage"]["notKubernetes"] == 3
    assert (run.code, run.report["coverage"]["complete"]) == (0, True)


def test_the_summary_gives_the_share_and_what_fetching_adds(write, cli):
    write({"web.yaml": HEALTHY, "release.yaml": REMOTE})
    assert "Coverage: 0 of 1 HelmRelease audited; `--fetch` would add 1." in cli("check").stdout
    assert "Coverage" not in cli("check", "web.yaml").stdout


def test_clusters_names_what_is_excluded(write, cli):
    write({"web.yaml": HEALTHY, ".gitignore": "build", "build/a.yaml": TYPO})
    assert "Excluded:\n  because git ignores it: build\n" in cli("clusters").stdout


def test_input_that_is_refused_counts_as_audited(audit):
    run = audit({"prod/kustomization.yaml": "resources: [gone.yaml]"})
    assert (run.code, states(run, "units")) == (1, {"prod": "audited"})


def test_an_audit_of_nothing_fails_and_says_why(audit):
    run = audit(NEEDS_VALUE)
    assert run.code == 2 and "nothing was audited" in run.stderr and "Chart db" in run.stderr


@pytest.mark.parametrize("command", ["check", "clusters"])
def test_a_failure_decides_the_exit_code_after_the_rest_is_reported(write, cli, command):
    write(LOST_BASE | {"repo/other.yaml": TYPO})
    run = cli(command, "--root", "repo", "repo", "--format", "json")
    assert (run.code, len(run.findings), run.report["coverage"]["complete"]) == (2, 1, False)


def test_a_failure_shows_in_every_verdict_and_cannot_be_accepted(write, cli):
    write(LOST_BASE | {"repo/cluster-auditor.toml": 'accept-gaps = ["*"]', "repo/a.yaml": HEALTHY})
    run = cli("check", "repo", "--fail-on", "never", "--output", "sarif=out.sarif")
    assert run.code == 2 and "The audit is incomplete." in run.stdout
    (invocation,) = json.loads(Path("out.sarif").read_text())["runs"][0]["invocations"]
    assert invocation["executionSuccessful"] is False


def test_a_failure_outside_path_is_no_failure_of_the_run(write, cli):
    write(LOST_BASE | {"repo/cluster-auditor.toml": "", "repo/web/a.yaml": HEALTHY})
    assert cli("check", "repo/web").code == 0


def test_manifests_beside_a_python_environment_are_audited(audit):
    files = {"ops/pyvenv.cfg": "home = /usr", "ops/lib/site-packages/a/b.yaml": TYPO}
    assert audit(files | {"ops/web.yaml": TYPO}).summary == [
        "error service-selects-no-pods ops/web.yaml:29"
    ]


def test_an_empty_submodule_is_listed(audit, tmp_path):
    (tmp_path / "shared/base").mkdir(parents=True)
    modules = '[submodule "base"]\n\tpath = shared/base\n\turl = ../base.git\n'
    run = audit({".gitmodules": modules, "web.yaml": HEALTHY}, "--strict")
    assert (run.code, run.gaps) == (1, ["Folder/shared/base"])


def test_one_clusters_job_names_a_unit_that_no_cluster_takes(audit):
    config = '[clusters.prod]\npaths = ["prod"]\n[clusters.dev]\npaths = ["dev"]'
    files = {"cluster-auditor.toml": config, "prod/a.yaml": HEALTHY, "dev/a.yaml": TYPO}
    assert audit(files, "--cluster", "prod", "--strict").code == 0
    run = audit({"new/a.yaml": TYPO}, "--cluster", "prod", "--strict")
    assert (run.code, run.gaps) == (1, ["File/new/a.yaml"])


LEAVING_THE_AUDIT = {
    "excluded": {"cluster-auditor.toml": 'exclude = ["app"]'},
    "ignored": {".gitignore": "app"},
    "needs a value": {"app/templates/a.yaml": '{{ required "a" .Values.a }}'},
    "refused": {"app/templates/a.yaml": "{{ if }}"},
}


@pytest.mark.parametrize("change", LEAVING_THE_AUDIT.values(), ids=LEAVING_THE_AUDIT)
def test_pruning_keeps_what_was_not_looked_for(audit, change):
    audit(FAULTY | {"web.yaml": HEALTHY}, "--baseline", "b.json", "--update-baseline")
    stored = Path("b.json").read_text()
    audit(change, "--baseline", "b.json", "--prune-baseline")
    assert "service-selects-no-pods" in stored == Path("b.json").read_text()


def test_pruning_drops_the_entries_of_a_deleted_file(audit):
    audit({"a.yaml": TYPO, "b/a.yaml": config_map("{}")}, "--baseline=b.json", "--update-baseline")
    Path("a.yaml").unlink()
    audit({}, "--baseline", "b.json", "--prune-baseline")
    assert json.loads(Path("b.json").read_text())["baseline"] == []
