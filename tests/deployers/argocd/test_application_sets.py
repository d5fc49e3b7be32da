"""The Applications that an ApplicationSet generates."""

import pytest

from tests.builders import text
from tests.deployers.gitops import (
    BAD_DEFAULT,
    DIRECTORIES,
    FAULTY,
    MISSING,
    UNPLACED,
    URL,
    application_set,
    application_spec,
    assert_not_checked,
    related,
    services,
)

LIST = {"list": {"elements": [{"name": "one"}]}}


@pytest.mark.parametrize(
    ("generator", "path", "namespace"),
    [
        (LIST, "apps/{{name}}", "{{ .name }}"),
        (LIST, "apps/{{name}}", "{{ or .namespace .name }}"),
        ({"git": {"repoURL": URL, "directories": DIRECTORIES}}, "{{path}}", "{{path.basename}}"),
        (
            {"git": {"repoURL": URL, "directories": DIRECTORIES}},
            "{{ .path.path }}",
            "{{ index .path.segments 1 }}",
        ),
        (
            {"git": {"repoURL": URL, "files": [{"path": "apps/**/app.json"}]}},
            "{{path}}",
            "{{ .team.name | lower }}",
        ),
        (
            {"matrix": {"generators": [LIST, {"list": {"elements": [{"top": "apps"}]}}]}},
            "{{top}}/{{name}}",
            "{{name}}",
        ),
    ],
)
def test_generators(audit, generator, path, namespace):
    files = {
        "set.yaml": text(application_set(generator, application_spec(path, namespace))),
        "apps/one/a.yaml": FAULTY,
        "apps/one/app.json": '{"team": {"name": "ONE"}}',
        "apps/two/a.yaml": UNPLACED,
    }
    run = audit(files)
    assert (services(run), run.gaps) == (["one/web"], [])


def test_a_generator_that_needs_the_cluster_is_a_gap_and_its_template_is_followed(audit):
    generated = application_set({"clusters": {}}, application_spec("web"))
    run = audit({"set.yaml": text(generated), "web/a.yaml": FAULTY})
    assert (services(run), run.gaps) == (["shop/web"], ["ApplicationSet/argocd/all"])


def test_too_many_applications_fail_the_audit(write, cli, monkeypatch):
    monkeypatch.setattr("auditor_plugins.deployers.argocd.application_sets._MAX_APPLICATIONS", 1)
    generator = {"list": {"elements": [{"name": "a"}, {"name": "b"}]}}
    made = application_set(generator, application_spec("apps", "{{name}}"))
    write({"set.yaml": text(made), "apps/web.yaml": UNPLACED})
    run = cli("check")
    assert run.code == 2 and "--limit-scale" in run.stdout + run.stderr
    assert cli("check", "--limit-scale", "2").code == 0


def for_each_cluster(**helm):
    spec = application_spec("charts/web", helm=helm)
    return application_set({"clusters": {}}, spec, "web-{{name}}")


@pytest.mark.parametrize(
    ("written", "path"),
    [
        ("values-{{name}}.yaml", "charts/web/values-{}.yaml"),
        ("../../env/{{ .name }}/web.yaml", "env/{}/web.yaml"),
        ('/env/{{ index .metadata.labels "env" }}.yaml', "env/{}.yaml"),
    ],
)
def test_an_open_parameter_stands_for_each_file_that_matches(audit, written, path):
    files = {path.format("dev"): "port: http", path.format("prod"): "port: nope"}
    run = audit(BAD_DEFAULT | files | {"a.yaml": text(for_each_cluster(valueFiles=[written]))})
    assert (run.verdicts, related(run)[0]) == (MISSING, path.format("prod"))


def test_a_parameter_has_one_value_in_all_files(audit):
    files = {
        "env/dev/a.yaml": "port: nope",
        "env/dev/b.yaml": "port: http",
        "env/prod/a.yaml": "port: http",
        "env/prod/b.yaml": "other: 1",
        "a.yaml": text(for_each_cluster(valueFiles=[f"/env/{{{{name}}}}/{x}.yaml" for x in "ab"])),
    }
    run = audit(BAD_DEFAULT | files)
    assert (run.verdicts, run.gaps) == ([], ["ApplicationSet/argocd/all"])


def test_a_path_that_any_file_would_match_is_not_expanded(audit):
    run = audit(BAD_DEFAULT | {"a.yaml": text(for_each_cluster(valueFiles=["{{name}}.yaml"]))})
    assert_not_checked(run, "Application/argocd/web-{{name}}")


def git(**options):
    return {"git": {"repoURL": URL, **options}}


ELEMENTS = [{"path": f"apps/all/{name}", "name": name} for name in ("one", "two")]


ONLY_ONE = {"selector": {"matchLabels": {"name": "one"}}}


@pytest.mark.parametrize(
    ("generator", "deployed"),
    [
        (git(files=[{"path": "apps/*/app.json"}]), 2),
        (git(files=[{"path": "apps/*/app.json"}, {"path": "*two*", "exclude": True}]), 1),
        (git(files=[{"path": "apps/all/*/app.json"}]) | ONLY_ONE, 1),
        (git(directories=[{"path": "apps/*/*"}, {"path": "apps/*", "exclude": True}]), 2),
        ({"list": {"elements": ELEMENTS}} | ONLY_ONE, 1),
        ({"list": {"elements": [], "elementsYaml": text(ELEMENTS)}}, 2),
    ],
)
def test_what_a_generator_gives(audit, generator, deployed):
    files = {"set.yaml": text(application_set(generator, application_spec("{{path}}"), "{{path}}"))}
    for name in ("one", "two"):
        files[f"apps/all/{name}/a.yaml"] = FAULTY.replace("web", name)
        files[f"apps/all/{name}/app.json"] = f'{{"name": "{name}"}}'
    run = audit(files)
    placed = [name for name in services(run) if name.startswith("shop/")]
    assert (placed, run.gaps) == (["shop/one", "shop/two"][:deployed], [])
