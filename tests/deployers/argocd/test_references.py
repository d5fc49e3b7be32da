"""An Application's project, `$ref` sources and paths."""

import pytest

from tests.builders import HEALTHY, config_map, resource, text
from tests.deployers.gitops import CHART, URL, application, application_set, application_spec

ROOT = application("root", "argo")


def project(name="shop", repositories=("*",), namespaces=("*",)):
    destinations = [{"server": "*", "namespace": each} for each in namespaces]
    spec = {"sourceRepos": list(repositories), "destinations": destinations}
    return resource("argoproj.io/v1alpha1", "AppProject", name, "argocd", spec=spec)


def member(name="shop"):
    found = application("web", "web")
    found["spec"]["project"] = name
    return found


@pytest.fixture
def verdicts(audit):
    files = CHART | {"web/a.yaml": HEALTHY}
    return lambda *objects: audit(files | {"argo/a.yaml": text(*objects)}).verdicts


@pytest.mark.parametrize(
    ("objects", "level"),
    [
        ([member("default"), project(), ROOT], None),
        ([member("shpo"), project()], "error"),
        ([member("billing"), project(), ROOT], "warning"),
        ([member("billing"), ROOT], None),
    ],
)
def test_projects(verdicts, objects, level):
    assert verdicts(*objects) == ([f"{level} argocd-project-missing"] if level else [])


@pytest.mark.parametrize(
    ("permitted", "count"),
    [
        ({"repositories": [URL.removesuffix(".git").upper()]}, 0),
        ({"repositories": ["https://git.example.com/team/*"]}, 0),
        ({"repositories": ["https://git.example.com/**"]}, 0),
        ({"repositories": ["https://git.example.com/*"]}, 1),
        ({"repositories": ["git@git.example.com:team/infra.git"]}, 1),
        ({"repositories": ["!https://other.example/*"]}, 0),
        ({"namespaces": ["sh*"]}, 0),
        ({"namespaces": ["!kube-system"]}, 0),
        ({"namespaces": ["billing"]}, 1),
    ],
)
def test_what_a_project_permits(verdicts, permitted, count):
    assert verdicts(member(), project(**permitted)) == ["warning argocd-project-forbids"] * count


def test_a_global_project_may_permit_more(verdicts):
    settings = config_map("argocd-cm", {"globalProjects": "- projectName: all"}, "argocd")
    assert verdicts(member(), project(namespaces=["billing"]), settings) == []


@pytest.mark.parametrize(
    ("file", "found"),
    [
        ("$config/a.yaml", ["error argocd-ref-missing"]),
        ("$ARGOCD_APP_NAME/a.yaml", []),
        ("absent.yaml", ["warning argocd-path-missing"]),
    ],
)
def test_values_files(verdicts, file, found):
    assert verdicts(ROOT, application("web", "charts/web", helm={"valueFiles": [file]})) == found


@pytest.mark.parametrize(("revision", "level"), [("HEAD", "warning"), ("next", "note")])
def test_a_path_may_be_on_another_branch(verdicts, revision, level):
    found = verdicts(ROOT, application("old", "retired", targetRevision=revision))
    assert found == [f"{level} argocd-path-missing"]


@pytest.mark.parametrize(("selector", "level"), [({}, "warning"), ({"a": "b"}, "note")])
def test_a_set_that_waits_for_labelled_clusters(verdicts, selector, level):
    generator = {"clusters": {"selector": {"matchLabels": selector}} if selector else {}}
    found = verdicts(ROOT, application_set(generator, application_spec("retired")))
    assert found == [f"{level} argocd-path-missing"]


@pytest.mark.parametrize(
    ("template", "found"), [("{{ .Values.n }}", []), ("a: b: c", ["error unreadable-input"])]
)
def test_a_placeholder_does_not_reach_the_chart(audit, template, found):
    spec = application_spec("charts/web", helm={"values": 'n: "{{number}}"'.replace("n:", '"n":')})
    manifest = f"apiVersion: example.com/v1\nkind: A\nmetadata: {{name: a}}\nspec:\n  n: {template}"
    files = CHART | {"charts/web/templates/a.yaml": manifest}
    assert (
        audit(files | {"a.yaml": text(application_set({"pullRequest": {}}, spec))}).verdicts
        == found
    )


def named(name, project_name):
    found = application(name, "elsewhere", repoURL="https://other.example/apps.git")
    found["spec"]["project"] = project_name
    return found


@pytest.mark.parametrize(
    ("others", "place", "level"),
    [
        (["blog", "mail"], "projects/shop.yaml", "note"),
        (["blog"], "projects/shop.yaml", "warning"),
        (["blog", "mail"], "argo/shop.yaml", "warning"),
        (["blog", "mail"], "web/shop.yaml", "warning"),
    ],
)
def test_a_loose_project_counts_unless_most_have_no_file(audit, others, place, level):
    members = text(member(), *(named(name, name) for name in others))
    files = {"web/a.yaml": HEALTHY, "argo/a.yaml": members}
    files[place] = text(project(namespaces=["billing"]))
    run = audit(files, "--select", "argocd-project-forbids")
    assert run.verdicts == [f"{level} argocd-project-forbids"]


def test_what_one_entry_permits_is_one_finding(verdicts):
    members, narrow = [named(name, "shop") for name in "abc"], project(namespaces=["billing"])
    assert verdicts(*members, narrow) == ["warning argocd-project-forbids"]
    members[2]["spec"]["destination"]["namespace"] = "blog"
    assert verdicts(*members, narrow).count("warning argocd-project-forbids") == 2
