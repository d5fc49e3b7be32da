"""PATH narrows the report, and never the knowledge."""

import tempfile
from pathlib import Path

import pytest

from tests.builders import HEALTHY, TYPO, ingress, service, text, workload
from tests.deployers.gitops import CHART, kustomization, release
from tests.git import git

APART = {"front/service.yaml": text(service()), "back/deployment.yaml": text(workload())}
NO_PODS = "error service-selects-no-pods"


@pytest.mark.parametrize("path", ["front", "front/service.yaml"])
def test_the_working_directory_gives_the_knowledge(audit, path):
    run = audit(APART, path, "--strict")
    assert (run.code, run.verdicts) == (0, [])


def test_the_git_work_tree_gives_the_knowledge(write, audit, monkeypatch):
    write(APART)
    git("init", "-q")
    monkeypatch.chdir("front")
    assert audit({}, "--strict").code == 0


@pytest.mark.parametrize(
    ("files", "flags"),
    [
        ({}, ["--root", "front"]),
        ({"front/cluster-auditor.toml": ""}, []),
        ({".gitignore": "front"}, []),
        ({"clone/.git/HEAD": ""}, []),
    ],
    ids=["flag", "config file", "ignored", "folder of clones"],
)
def test_an_edge_keeps_the_rest_out(audit, files, flags):
    assert audit(APART | files, "front", "--strict", *flags).code == 1


def test_the_temporary_folder_is_no_repository(audit, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    assert audit(APART, "front", "--strict").code == 1


def test_faults_outside_path_are_not_reported(audit):
    other = text(workload("api"), service("api", {"app": "apj"}))
    assert audit({"a/web.yaml": HEALTHY, "b/api.yaml": other}, "a").verdicts == []


@pytest.mark.parametrize(
    "changed",
    [workload(labels={"app": "wbe"}), workload(labels={"app": "storefront"}), workload(ports=[])],
    ids=["typo", "other label", "port removed"],
)
def test_a_file_is_told_what_it_breaks_elsewhere(audit, changed):
    whole = audit(APART | {"back/deployment.yaml": text(changed)})
    narrowed = audit({}, "back/deployment.yaml")
    assert narrowed.summary == whole.summary != []
    assert narrowed.findings[0]["fix"] is None


def test_an_overlay_is_told_of_its_base_but_not_of_its_sibling(audit):
    operation = "- {op: add, path: /spec/selector/app, value: wbe}"
    patch = f"patches: [{{target: {{kind: Service}}, patch: '{operation}'}}]"
    files = {
        "base/kustomization.yaml": "resources: [web.yaml]",
        "base/web.yaml": HEALTHY,
        "overlays/dev/kustomization.yaml": "resources: [../../base]\n" + patch,
        "overlays/prod/kustomization.yaml": "resources: [../../base]",
    }
    assert audit(files, "overlays/prod").verdicts == []
    assert audit({}, "overlays/dev").verdicts == [NO_PODS]
    assert audit({"base/web.yaml": TYPO}, "overlays/prod").verdicts == [NO_PODS]


def test_a_flux_object_is_told_of_what_it_deploys(audit):
    files = CHART | {
        "clusters/prod/apps.yaml": text(kustomization("apps", "./apps")),
        "apps/release.yaml": text(release(values={"port": "htp"})),
    }
    assert audit(files, "clusters/prod").verdicts == audit({}).verdicts != []


REPOSITORY = CHART | {
    "clusters/prod/apps.yaml": text(kustomization("apps", "./apps")),
    "apps/release.yaml": text(release()),
    "apps/edge/ingress.yaml": text(ingress("api")),
    "apps/api/service.yaml": text(service("api", target="htp")),
    "apps/api/deployment.yaml": text(workload("api")),
}


@pytest.mark.parametrize(
    "path", sorted({str(part) for file in REPOSITORY for part in (Path(file), Path(file).parent)})
)
def test_no_path_raises_what_the_whole_does_not(audit, path):
    assert set(audit(REPOSITORY, path).summary) <= set(audit({}).summary)


def test_a_fingerprint_starts_at_the_folder_that_path_names(audit):
    """As stored by release 1.0.0, for which that folder was the root."""
    (narrowed,) = audit({"apps/web/all.yaml": TYPO}, "apps").findings
    (rooted,) = audit({}, "apps", "--root", "apps").findings
    (whole,) = audit({}).findings
    assert narrowed["fingerprint"] == rooted["fingerprint"] != whole["fingerprint"]


@pytest.mark.parametrize(
    "rest",
    [
        {"app/kustomization.yaml": "resources: [templates/web.yaml"},
        {"app/kustomization.yaml": "resources: [templates/web.yaml, absent.yaml]"},
        {
            "app/Chart.yaml": "{apiVersion: v2, name: app, version: 1.0.0}",
            "app/templates/other.yaml": "{{ if }",
        },
    ],
    ids=["syntax", "missing resource", "template"],
)
def test_a_file_is_told_what_stops_its_build(audit, rest):
    files = rest | {"app/templates/web.yaml": TYPO, "other/api.yaml": text(workload("api"))}
    run = audit(files, "app/templates/web.yaml")
    assert (run.code, run.verdicts) == (1, ["error unreadable-input"])
    assert audit({}, "other").verdicts == []


def test_a_kustomization_file_is_told_what_it_breaks(audit):
    operation = "- {op: remove, path: /spec/template/spec/containers/0/ports}"
    patch = f"patches: [{{target: {{kind: Deployment}}, patch: '{operation}'}}]"
    files = {
        "base/kustomization.yaml": "resources: [web.yaml]",
        "base/web.yaml": text(workload(), service(target="http")),
        "overlays/dev/kustomization.yaml": "resources: [../../base]\n" + patch,
        "overlays/prod/kustomization.yaml": "resources: [../../base]",
    }
    assert audit(files, "overlays/dev/kustomization.yaml").verdicts == ["error target-port-missing"]
    assert audit({}, "overlays/prod/kustomization.yaml").verdicts == []


def test_a_gap_in_the_base_of_a_helmfile_is_not_about_path(audit):
    files = {
        "helmfile.yaml": "bases: [base.yaml]\nreleases: [{name: db, inherit: [{template: far}]}]\n",
        "base.yaml": "templates: {far: {chart: 'oci://example.com/db', namespace: data}}\n",
        "web/all.yaml": HEALTHY,
    }
    assert audit(files).gaps == ["Release/data/db"]
    assert audit({}, "web").gaps == []
