"""Following goes from the entry points down, and builds only what is deployed."""

import pytest

from auditor.engine.loading.loader import Loader
from auditor.external.programs import Program
from tests.builders import resource, text
from tests.deployers.gitops import CHART, FAULTY, MISSING, UNPLACED, application, kustomization

APPS = ("one", "two", "three")
FOR_CHILDREN = {
    "target": {"kind": "Kustomization", "name": "one|two|three"},
    "patch": "- op: add\n  path: /spec/targetNamespace\n  value: shop\n",
}


@pytest.fixture
def builds(monkeypatch):
    """Has an entry for each run of `kustomize build`."""
    runs, real = [], Program.run

    def run(program, arguments, *rest, **named):
        runs.extend(arguments[:1] if arguments[0] == "build" else ())
        return real(program, arguments, *rest, **named)

    monkeypatch.setattr(Program, "run", run)
    return runs


@pytest.fixture
def overlays(monkeypatch):
    """The discovered kustomizations and charts that are loaded in full."""
    paths, real = [], Loader._load

    def load(loader, unit, *rest):
        paths.extend([unit.label] if unit.kind in ("kustomization", "chart") else ())
        return real(loader, unit, *rest)

    monkeypatch.setattr(Loader, "_load", load)
    return paths


def folder(path, files, **keys):
    named = {f"{path}/{name}": content for name, content in files.items()}
    return named | {f"{path}/kustomization.yaml": text({"resources": list(files)} | keys)}


def apps(names=APPS):
    files = {}
    for name in names:
        content = FAULTY if name == "one" else UNPLACED
        files |= folder(f"apps/{name}", {"all.yaml": content.replace("web", name)})
    return files


CHILDREN = {f"{name}.yaml": text(kustomization(name, f"apps/{name}")) for name in APPS}
PARENT = text(kustomization("all", "sync", patches=[FOR_CHILDREN]))


@pytest.mark.parametrize(
    ("layout", "count"),
    [
        ({"root.yaml": PARENT} | folder("sync", CHILDREN), 4),
        ({"root.yaml": PARENT} | {f"sync/{name}": it for name, it in CHILDREN.items()}, 4),
        (folder("root", {"all.yaml": PARENT}) | folder("sync", CHILDREN), 5),
        (folder("sync", CHILDREN | {"all.yaml": PARENT}), 5),
    ],
    ids=["listed", "plain files", "a built root", "a root that deploys itself"],
)
def test_a_child_is_built_once_and_with_its_parents_patches(audit, builds, layout, count):
    run = audit(layout | apps())
    assert run.verdicts == MISSING
    assert "Service shop/one" in run.findings[0]["message"]
    assert len(builds) == count


def test_a_cluster_of_the_config_file_is_followed_likewise(audit, builds):
    config = {"cluster-auditor.toml": '[clusters.home]\npaths = ["."]\n'}
    run = audit(config | {"root.yaml": PARENT} | folder("sync", CHILDREN) | apps())
    assert (run.verdicts, len(builds)) == (MISSING, 4)


def test_a_child_waits_for_its_parents_variables(audit, builds):
    settings = resource("v1", "ConfigMap", "settings", "flux-system", data={"PREFIX": "live-"})
    variables = {"substituteFrom": [{"kind": "ConfigMap", "name": "settings"}]}
    roots = kustomization("all", "sync", postBuild=variables), kustomization("settings", "settings")
    child = kustomization("one", "apps/one", namePrefix="${PREFIX}")
    files = {"root.yaml": text(*roots), "sync/one.yaml": text(child)} | apps(APPS[:1])
    run = audit(files | folder("settings", {"all.yaml": text(settings)}))
    assert ("live-one" in run.findings[0]["message"], len(builds)) == (True, 2)


def test_what_differs_only_in_its_variables_is_built_once(audit, builds):
    users = (kustomization(name, "app", postBuild={"substitute": {"APP": name}}) for name in APPS)
    files = folder("app", {"all.yaml": FAULTY.replace("web", "${APP}")})
    run = audit(files | {"sync.yaml": text(*users)})
    assert (run.report["objects"], len(builds)) == (9, 1)


def test_only_a_folder_that_no_application_names_is_built_by_itself(audit, overlays):
    listed = {f"{name}.yaml": text(application(name, f"apps/{name}")) for name in APPS[:2]}
    run = audit(folder("argo", listed) | apps())
    assert (run.verdicts, overlays) == (MISSING, ["apps/three", "argo"])


def test_a_chart_is_not_rendered_by_itself_in_a_form_that_is_deployed(audit, overlays):
    values = {f"charts/web/values-{name}.yaml": "port: nope" for name in ("prod", "qa")}
    web = application("web", "charts/web", helm={"valueFiles": ["values-prod.yaml"]})
    run = audit(CHART | values | {"web.yaml": text(web)})
    assert (MISSING[0] in run.verdicts, overlays) == (True, ["charts/web (qa)"])


def test_a_folder_that_is_named_and_then_patched_away_is_still_audited(audit):
    away = {
        "target": {"kind": "Kustomization"},
        "patch": "- op: replace\n  path: /spec/path\n  value: apps/two\n",
    }
    run = audit(folder("sync", {"one.yaml": CHILDREN["one.yaml"]}, patches=[away]) | apps(APPS[:2]))
    assert run.verdicts == MISSING


def test_a_root_that_does_not_build_hides_nothing_that_lies_beside_it(audit):
    root = {"sync.yaml": text(kustomization("flux-system", "home"))}
    files = folder("home/flux-system", root) | folder("home/broken", {}, resources=["gone.yaml"])
    child = text(kustomization("one", "apps/one", targetNamespace="shop"))
    run = audit(files | {"home/one.yaml": child} | apps(APPS[:1]))
    assert any("Service shop/one" in found["message"] for found in run.findings)


def test_overlays_share_the_search_for_what_breaks_their_base(audit, builds):
    patch = {"target": {"kind": "Service"}, "patch": "- op: remove\n  path: /spec/gone\n"}
    files = folder("base", {"app.yaml": FAULTY}, patches=[patch])
    for name in APPS:
        files |= folder(f"overlays/{name}", {}, resources=["../../base"], namespace=name)
    assert audit(files).verdicts
    assert len(builds) <= len(APPS) + 2
