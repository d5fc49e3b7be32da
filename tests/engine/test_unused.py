"""Findings in what nothing deploys are notes, and such files supply nothing."""

import pytest

from tests.builders import HEALTHY, TYPO, ingress, service, text, workload
from tests.deployers.gitops import application, kustomization
from tests.engine.test_grouping import chart

FAULT = "service-selects-no-pods"


def app(name):
    return text(workload(name), service(name))


def synced(*names):
    folders = {f"apps/{name}": name.replace("/", "-") for name in names}
    root = text(*(kustomization(name, folder) for folder, name in folders.items()))
    files = {f"{folder}/x.yaml": app(name) for folder, name in folders.items()}
    return files | {"clusters/main/apps.yaml": root}


@pytest.mark.parametrize(
    ("files", "path", "level"),
    [
        (synced("a", "b"), "apps/c/x.yaml", "note"),
        (synced("a", "b"), "apps/bootstrap/x.yaml", "error"),
        (synced("a", "b"), "elsewhere/x.yaml", "error"),
        (synced("a"), "apps/c/x.yaml", "error"),
        (synced("a", "b") | {"apps/d/x.yaml": app("d")}, "apps/c/x.yaml", "error"),
        (
            synced("a", "b", *(f"more/{n}" for n in "stuvwxz"))
            | {"apps/d/x.yaml": app("d"), "apps/e/x.yaml": app("e")},
            "apps/c/x.yaml",
            "note",
        ),
        ({"k8s/x.yaml": app("a")}, "tests/x.yaml", "note"),
        ({"k8s/x.yaml": app("a")}, "docs/guide/x.yaml", "note"),
        ({"k8s/x.yaml": app("a")}, "k8s/web.old.yaml", "note"),
        ({"k8s/x.yaml": app("a")}, "k8s/backup.yaml", "error"),
        ({"k8s/x.yaml": app("a")}, "clusters/end-to-end-tests/x.yaml", "note"),
        ({"k8s/x.yaml": app("a")}, "clusters/test/x.yaml", "error"),
        ({"k8s/x.yaml": app("a")}, "scratch/x.yaml", "note"),
        ({"k8s/x.yaml": app("a")}, "local/patches/x.yaml", "note"),
        ({"k8s/x.yaml": app("a")}, "k8s/dispatch.yaml", "error"),
        (
            synced("a") | {"web/base/kustomization.yaml": "resources: [x.yaml]"},
            "web/base/x.yaml",
            "note",
        ),
        ({"web/base/kustomization.yaml": "resources: [x.yaml]"}, "web/base/x.yaml", "error"),
        ({}, "examples/x.yaml", "error"),
        ({"k8s/x.yaml": app("a"), "tests/y.yaml": app("a-tests")}, "tests/x.yaml", "note"),
        ({"k8s/x.yaml": app("a"), "docs/y.yaml": app("docs")}, "docs/x.yaml", "error"),
        ({"app.yaml": text(application("web", "examples"))}, "examples/x.yaml", "error"),
    ],
)
def test_levels(audit, files, path, level):
    assert audit(files | {path: TYPO}).summary[0].startswith(f"{level} {FAULT} {path}")


def test_path_does_not_deploy(audit):
    run = audit(synced("a", "b") | {"apps/c/x.yaml": TYPO}, "apps/c")
    assert run.verdicts == [f"note {FAULT}"]


def test_the_config_file_does(audit):
    config = {"cluster-auditor.toml": '[clusters.main]\npaths = ["."]'}
    run = audit(synced("a", "b") | config | {"apps/c/x.yaml": TYPO})
    assert run.verdicts == [f"error {FAULT}"]


def test_an_unused_file_supplies_nothing(audit):
    files = {"apps/a/x.yaml": text(workload(), ingress()), "apps/c/x.yaml": text(service())}
    assert audit(synced("a", "b") | files).verdicts == ["warning backend-service-missing"]


@pytest.mark.parametrize(
    ("base", "own", "level"), [(TYPO, app("a"), "error"), (app("a"), TYPO, "note")]
)
def test_a_base_is_live_though_only_a_sample_builds_on_it(audit, base, own, level):
    files = {
        "deploy/kustomization.yaml": "resources: [x.yaml]",
        "deploy/x.yaml": base,
        "examples/kustomization.yaml": "resources: [../deploy, x.yaml]",
        "examples/x.yaml": own,
        "setup/x.yaml": app("b"),
    }
    assert audit(files).verdicts == [f"{level} {FAULT}"]


def test_an_application_that_was_taken_off_its_parents_list(audit):
    files = {
        "root.yaml": text(kustomization("root", "apps")),
        "apps/kustomization.yaml": "resources: [a/ks.yaml, b/ks.yaml]",
    }
    for name in "abc":
        files[f"apps/{name}/ks.yaml"] = text(kustomization(name, f"apps/{name}/app"))
        files[f"apps/{name}/app/x.yaml"] = TYPO if name == "c" else app(name)
    assert audit(files).verdicts == [f"note {FAULT}"]


def test_what_is_not_checked_there_does_not_fail_strict(audit):
    files = {"k8s/x.yaml": HEALTHY, "tests/x.yaml.j2": HEALTHY}
    run = audit(files, "--strict")
    assert (run.code, len(run.not_checked)) == (0, 1)


def test_a_root_beside_the_applications_that_it_deploys(audit):
    files = {"apps/root/all.yaml": text(*(kustomization(n, f"apps/{n}") for n in "ab"))}
    for name in "ab":
        files[f"apps/{name}/ks.yaml"] = text(kustomization(f"{name}-app", f"manifests/{name}"))
        files[f"manifests/{name}/x.yaml"] = TYPO if name == "a" else app(name)
    assert audit(files).verdicts == [f"error {FAULT}"]


@pytest.mark.parametrize(("name", "level"), [("state-backup.yaml", "note"), ("live.yaml", "error")])
def test_saved_output_of_kubectl(audit, name, level):
    saved = TYPO.replace("metadata:\n  name", "metadata:\n  uid: a1\n  name")
    assert audit({"k8s/x.yaml": app("a"), name: saved}).verdicts == [f"{level} {FAULT}"]


def test_what_nothing_deploys_cannot_make_an_audit_incomplete(audit):
    outside = "resources: [../../../../shared]"
    run = audit({"k8s/x.yaml": app("a"), "archive/web/kustomization.yaml": outside})
    assert (run.code, len(run.not_checked)) == (0, 1)
    assert audit({"apps/web/kustomization.yaml": outside}).code == 2


@pytest.mark.parametrize(
    ("names", "level"),
    [
        (["ci/full-values.yaml"], "note"),
        (["ci/ha.yaml"], "note"),
        (["examples/ubi/values.yaml"], "note"),
        (["values-cis.yaml"], "error"),
        (["test-values.yaml"], "note"),
        (["environments/test/values.yaml"], "error"),
        (["linter_values.yaml"], "note"),
        (["values-test.yaml", "values-prod.yaml"], "error"),
        (["values-ha.yaml"], "error"),
    ],
)
def test_values_that_only_test_a_chart(audit, names, level):
    template = text(workload(), service(target="{{ .Values.target }}"))
    files = chart("web", template) | {f"web/{name}": "target: http" for name in names}
    files |= {"web/values.yaml": "target: http", f"web/{names[0]}": "target: htp"}
    assert audit(files).verdicts == [f"{level} target-port-missing"]


def test_a_reference_that_the_templates_break_counts_under_test_values(audit):
    template = text(workload()) + "---\n{{ if .Values.a }}\n" + text(service(target="htp"))
    files = chart("web", template + "{{ end }}", "ci/all-values.yaml")
    assert audit(files).verdicts == ["error target-port-missing"]
    keys = (
        "apiVersion: v2\nappVersion: a\ndescription: a\nhome: a\nicon: a\nname: web\nversion: 1.0.0"
    )
    assert audit({"web/Chart.yaml": keys}, "--no-vary").verdicts == ["note target-port-missing"]


@pytest.mark.parametrize(
    ("folder", "command", "level"),
    [
        ("manifests", "helm install web ./chart", "note"),
        ("manifests", "helm install web ./chart; kubectl apply -f manifests", "error"),
        ("manifests/prod", "helm install web ./chart", "error"),
        ("manifests", "helm lint ./chart", "error"),
    ],
)
def test_plain_files_that_repeat_an_install(audit, folder, command, level):
    files = chart("chart") | {f"{folder}/x.yaml": TYPO, "deploy.sh": command}
    assert audit(files).verdicts == [f"{level} {FAULT}"]


def test_a_rendered_copy_is_an_alternative_to_its_chart(audit):
    job = workload("seed", kind="Job", labels={"app": "web"}, ports=[])
    files = chart("chart", text(workload(), job)) | {
        "rendered/all.yaml": text(workload(), service(target=8080)),
        "README.md": "```sh\nkubectl apply -f rendered\n```",
        "deploy.sh": "helm install web ./chart",
    }
    run = audit(files)
    assert (run.summary, len(run.report["clusters"])) == ([], 2)


@pytest.mark.parametrize(("release", "count"), [("db", 0), ("cache", 1)])
def test_a_readme_may_install_a_remote_chart(audit, release, count):
    readme = f"```sh\nhelm install {release} bitnami/mysql -n shop\n```"
    host = {"name": "DB_HOST", "value": "db-mysql.shop.svc.cluster.local"}
    pods = workload(container={"env": [host]})
    run = audit({"README.md": readme, "k8s/x.yaml": text(pods, service())})
    assert len(run.summary) == count


@pytest.mark.parametrize(("names", "level"), [("abcd", "note"), ("a", "error")])
def test_a_kustomization_that_has_none_of_its_many_files(audit, names, level):
    listed = "".join(f"\n- {name}.yaml" for name in names)
    run = audit({"k8s/x.yaml": app("a"), "web/kustomization.yaml": f"resources:{listed}"})
    assert set(run.verdicts) == {f"{level} unreadable-input"}


LIVE = {"k8s/x.yaml": app("a")}


@pytest.mark.parametrize(
    ("files", "path", "level"),
    [
        (LIVE, "archived_projects/x.yaml", "note"),
        (LIVE, "05.tests/x.yaml", "note"),
        (LIVE, "vendor/web/x.yaml", "note"),
        (LIVE, "apps-deprecated/x.yaml", "note"),
        (LIVE, "archive-service/x.yaml", "error"),
        (LIVE, "demo/web/x.yaml", "note"),
        (LIVE, "k8s/demo/x.yaml", "error"),
        ({"prod/x.yaml": app("a")}, "demo/x.yaml", "error"),
        (LIVE | {"demo/y.yaml": app("demo-api")}, "demo/x.yaml", "error"),
        (synced("a/prod", "b/prod", "c/prod"), "apps/a/staging/x.yaml", "note"),
        (synced("a/prod", "b/prod", "c/staging"), "apps/a/staging/x.yaml", "error"),
        (synced("a/prod", "b/prod"), "apps/a/staging/x.yaml", "error"),
    ],
)
def test_folders_that_are_set_aside(audit, files, path, level):
    assert f"{level} {FAULT}" in audit(files | {path: TYPO}).verdicts


@pytest.mark.parametrize(
    ("entry", "level"),
    [("#- ../extra", "note"), ("  # - ../extra # later", "note"), ("# see ../extra", "error")],
)
def test_a_kustomization_that_another_has_commented_out(audit, entry, level):
    files = {
        "config/default/kustomization.yaml": f"resources:\n- x.yaml\n{entry}\n",
        "config/default/x.yaml": app("a"),
        "config/extra/kustomization.yaml": "resources: [x.yaml]",
        "config/extra/x.yaml": TYPO,
    }
    assert audit(files).verdicts == audit({}, "config/extra").verdicts == [f"{level} {FAULT}"]
    above = {"README.md": "```sh\nkubectl apply -k config\n```"}
    assert f"{level} {FAULT}" in audit(above).verdicts
    named = {"README.md": "```sh\nkubectl apply -k config/extra\n```"}
    assert audit(named).verdicts == [f"error {FAULT}"]
    user = {"README.md": "", "live/kustomization.yaml": "resources: [../config/extra]"}
    assert audit(user).verdicts == [f"error {FAULT}"]


@pytest.mark.parametrize(
    ("name", "script", "level"),
    [
        ("restore-TIMESTAMP", "", "note"),
        ("restore", "", "error"),
        ("restore-TIMESTAMP", 'sed "s/TIMESTAMP/1/" jobs/x.yaml | kubectl apply -f -', "error"),
    ],
)
def test_a_task_whose_name_is_to_be_filled_in(audit, name, script, level):
    job = text(workload(name, {"app": "restore"}, kind="Job", container={"args": [True]}))
    run = audit(LIVE | {"jobs/x.yaml": job, "run.sh": script})
    assert f"{level} schema-violation" in run.verdicts


@pytest.mark.parametrize(
    ("more", "level"),
    [
        ({}, "note"),
        ({"ship.sh": "kubectl apply -k later"}, "error"),
        ({"later/x.yaml": HEALTHY}, "error"),
        ({"prod/kustomization.yaml": "resources: [../later]\n"}, "error"),
    ],
)
def test_an_empty_kustomization_counts_once_something_needs_it(audit, more, level):
    run = audit({"k8s/x.yaml": HEALTHY, "later/kustomization.yaml": ""} | more)
    assert run.verdicts == [f"{level} unreadable-input"]
