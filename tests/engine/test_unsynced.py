"""Beside Flux or Argo CD, the findings of what nothing names count for less."""

import pytest

from tests.builders import HEALTHY, TYPO, ingress, service, text, workload
from tests.deployers.gitops import REMOTE, REPOSITORY, application, kustomization, release
from tests.engine.test_unused import FAULT, app, synced

REFUSED = text(workload(container={"args": [True]}))
PROBED = {"livenessProbe": {"tcpSocket": {"port": "htpp"}}}
FEW, MOST = synced("a", "b"), synced(*(f"all/{name}" for name in "abcdefgh"))
APPLY = "kubectl apply -f apps/extra"
ANYWHERE = {"clusters/main/any.yaml": text(application("any", "{{path}}"))}
HERE = {"clusters/main/any.yaml": text(application("any", "apps/extra/{{path}}"))}


@pytest.mark.parametrize(
    ("files", "path", "content", "level"),
    [
        (MOST, "apps/extra/x.yaml", TYPO, "note"),
        (MOST | ANYWHERE, "apps/extra/x.yaml", TYPO, "note"),
        (MOST | HERE, "apps/extra/x.yaml", TYPO, "error"),
        (MOST, "apps/extra/x.yaml", text(workload(kind="Job", container=PROBED)), "warning"),
        (MOST, "extra/x.yaml", TYPO, "error"),
        (MOST, "apps/all/a/y.yaml", TYPO, "error"),
        (MOST, "bootstrap/x.yaml", TYPO, "error"),
        (MOST | {"up.sh": APPLY}, "apps/extra/x.yaml", TYPO, "error"),
        (
            MOST | {"README.md": f"```sh\n{APPLY}\n```"},
            "apps/extra/x.yaml",
            TYPO,
            "error",
        ),
        (FEW, "extra/x.yaml", TYPO, "error"),
        (FEW, "extra/x.yaml", REFUSED, "note"),
        (
            FEW | {"extra/kustomization.yaml": "resources: [x.yaml]"},
            "extra/x.yaml",
            REFUSED,
            "error",
        ),
        (FEW | {"extra/kustomization.yaml": "resources: [y.yaml]"}, "extra/x.yaml", TYPO, "note"),
        (FEW, "extra/x.yaml", TYPO + "a: [", "note"),
        (FEW, "root-app.yaml", TYPO + "a: [", "error"),
        (FEW, "clusters/main/more.yaml", TYPO + "a: [", "error"),
        (FEW, "apps/a/y.yaml", REFUSED, "error"),
        (synced("a"), "extra/x.yaml", REFUSED, "error"),
    ],
)
def test_levels(audit, files, path, content, level):
    assert {line.split()[0] for line in audit(files | {path: content}).summary} == {level}


def test_it_still_supplies_what_it_defines(audit):
    files = {"apps/all/a/y.yaml": text(workload(), ingress()), "apps/extra/x.yaml": text(service())}
    assert audit(MOST | files).verdicts == []


@pytest.mark.parametrize(("faulty", "level"), [("a", "error"), ("e", "note")])
def test_applications_that_no_parent_lists(audit, faulty, level):
    listed = "abc"
    files = {"clusters/root.yaml": text(kustomization("root", "apps"))}
    files["apps/kustomization.yaml"] = f"resources: {[f'{n}/ks.yaml' for n in [*listed, 'x/d']]}"
    files["apps/x/d/ks.yaml"] = text(kustomization("d", "apps/x/d/app"))
    files["apps/x/d/app/x.yaml"] = app("d")
    for name, folder in {**{n: f"apps/{n}" for n in listed}, "e": "apps/x/e"}.items():
        files[f"{folder}/ks.yaml"] = text(kustomization(name, f"{folder}/app"))
        files[f"{folder}/app/x.yaml"] = TYPO if name == faulty else app(name)
    assert audit(files).verdicts == [f"{level} {FAULT}"]


@pytest.mark.parametrize(
    ("folders", "level"), [("ae", "error"), ("a", "error"), ("e", "note")], ids=str
)
def test_a_remote_chart_of_an_application_that_no_parent_lists(audit, folders, level):
    """The first of the `folders` holds the release, and each of them deploys it."""
    files = {"clusters/root.yaml": text(kustomization("root", "apps"))}
    files["apps/kustomization.yaml"] = "resources: [a/ks.yaml, b/ks.yaml, c/ks.yaml]"
    for name in "abce":
        extra = [f"../../{folders[0]}/app/release.yaml"] * (name in folders)
        files[f"apps/{name}/ks.yaml"] = text(kustomization(name, f"apps/{name}/app"))
        files[f"apps/{name}/app/kustomization.yaml"] = f"resources: {['x.yaml', *extra]}"
        files[f"apps/{name}/app/x.yaml"] = app(name)
    pods = {"main": {"containers": {"app": {"image": {"repository": "web", "tag": "1"}}}}}
    port = {"port": 80, "targetPort": "nope"}
    values = {"controllers": pods, "service": {"main": {"ports": {"http": port}}}}
    known = release("app-template", REMOTE, "4.1.2", values=values)
    files[f"apps/{folders[0]}/app/release.yaml"] = text(known, REPOSITORY)
    assert audit(files).verdicts == [f"{level} target-port-missing"]


@pytest.mark.parametrize(
    ("files", "before", "after", "verdicts"),
    [
        (MOST, HEALTHY, TYPO, [f"error {FAULT}"]),
        (MOST, TYPO, f"# edited\n{TYPO}", []),
        (MOST, HEALTHY, HEALTHY + "a: [", ["error unreadable-input"]),
    ],
)
def test_a_change_shows_that_a_file_is_in_use(diff, files, before, after, verdicts):
    run = diff(*(files | {"apps/extra/x.yaml": content} for content in (before, after)))
    assert [each for each in run.verdicts if "left-behind" not in each] == verdicts


def damaged(name):
    files = {f"apps/{n}/{name or n}.yaml": text(application(n, f"apps/{n}/k8s")) for n in "abc"}
    files |= {f"apps/{n}/k8s/x.yaml": app(n) for n in "abc"}
    first = next(iter(files))
    return files, files | {first: files[first] + "a: ["}


def test_an_application_that_a_change_damages(diff):
    assert "error unreadable-input" in diff(*damaged("")).verdicts


def test_a_damaged_application_that_is_named_like_the_others(audit):
    assert audit(damaged("application")[1]).verdicts == ["error unreadable-input"]


def test_an_emptied_overlay_of_an_environment(audit):
    files = {"x.yaml": HEALTHY, "overlays/prod/kustomization.yaml": ""}
    assert audit(files).verdicts == ["error unreadable-input"]


def test_a_kustomization_that_a_change_empties(diff):
    files = {"x.yaml": HEALTHY, "web/kustomization.yaml": "configMapGenerator: [{name: a}]"}
    run = diff(files, files | {"web/kustomization.yaml": ""})
    assert "error unreadable-input" in run.verdicts
