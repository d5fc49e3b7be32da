import json
import shutil
import subprocess

import pytest

from auditor.api import Options, RemoteChart, Resource, Version
from auditor.external.cache import Cache
from auditor.external.errors import UnavailableError
from auditor.sources.units import ReadsCapabilities
from auditor_plugins.sources.helm import assembly
from tests.sources.helm.support import (
    SERVICE,
    blame,
    chart,
    config_map,
    inline,
    package,
    place,
    trail,
)

APP = chart("app", {"templates/service.yaml": SERVICE, "values.yaml": "port: web\n"})


def target(facts):
    return facts.only.spec["ports"][0]["targetPort"]


def data(load, expression, files=None, metadata="", **release):
    template = config_map(f"{{ value: {{{{ {expression} | quote }}}} }}")
    files = chart("app", {"templates/map.yaml": template, **(files or {})}, metadata=metadata)
    return load(files, **release).only.root["data"]["value"].value


def test_a_release_is_named_after_its_chart_unless_told(load):
    assert load(APP).names == ["app-app"]
    assert load(APP, release="edge").names == ["edge-app"]
    assert load(APP, release="${TEAM}_edge").names == ["team-edge-app"]


def test_later_values_win_and_set_wins_over_all(load):
    files = APP | {"prod.yaml": "port: file\n"}
    values = ("prod.yaml", inline("port: inline"))
    assert target(load(files, values=values)).text == "inline"
    assert target(load(files, values=values[::-1])).text == "file"
    assert target(load(files, values=values, set_values=("port=flag",))).text == "flag"


def test_the_chart_and_its_values_files_are_included(load):
    facts = load(APP | {"prod.yaml": "# nothing yet\n"}, values=("prod.yaml",))
    assert facts.includes == {"app", "prod.yaml"}
    assert facts.only.source == "app"


def test_values_keep_their_types_and_odd_characters(load):
    values = inline('a: "on"\nb: 1000\nc: "\\U0001F600\\x85${X}"\n')
    text = data(load, "list .Values.a .Values.b .Values.c | toJson", values=(values,))
    assert json.loads(text) == ["on", 1000, "\U0001f600\x85${X}"]


@pytest.mark.parametrize(
    ("written", "given", "expected"),
    [
        ("", "edge", "edge"),
        ("", None, None),
        ("", "${NS}", None),
        ("{{ .Release.Namespace }}", "edge", "edge"),
        ("{{ .Release.Namespace }}", None, None),
        ("{{ .Release.Namespace | lower }}-jobs", None, None),
        ("kube-system", None, "kube-system"),
        ("kube-system", "edge", "kube-system"),
    ],
)
def test_namespace(load, written, given, expected):
    template = f"apiVersion: v1\nkind: Secret\nmetadata:\n  name: a\n  namespace: {written}\n"
    facts = load(chart("app", {"templates/a.yaml": template}), namespace=given)
    assert facts.only.namespace == expected


def test_hooks_and_crds_are_kept_but_tests_are_not(load):
    def hook(name):
        return config_map("{}", f"{name}\n  annotations: {{helm.sh/hook: {name}}}")

    files = {
        f"templates/{name}.yaml": hook(name) for name in ("pre-install", "test", "test-success")
    }
    crd = "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\n"
    files["crds/widgets.yaml"] = f"{crd}metadata:\n  name: a\n---\n{crd}metadata:\n  name: b\n"
    facts = load(chart("app", files))
    assert facts.names == ["a", "b", "pre-install"]
    assert blame(facts.of(Resource)[1].at) == ("app/crds/widgets.yaml:9", "b", "exact")


def test_the_clusters_version_and_apis_reach_the_templates(load):
    expression = 'print .Capabilities.KubeVersion.Minor (.Capabilities.APIVersions.Has "x.io/v1/W")'
    options = Options(kubernetes_version=Version(1, 29), api_versions=("x.io/v1/W",))
    assert data(load, expression, options=options) == "29true"
    assert load({}).of(ReadsCapabilities)


@pytest.mark.parametrize(
    ("expression", "asked"),
    [
        (".Capabilities.KubeVersion.Minor", ""),
        ('print "x.io/v1" .Capabilities.KubeVersion.Minor', ""),
        ('.Capabilities.APIVersions.Has "x.io/v1"', "x.io/v1"),
        ('.Capabilities.APIVersions.Has (printf "x.io/v1/%s" "W")', "x.io/v1/W"),
        ('.Capabilities.APIVersions.Has (print "x.io/" "v1")', "x.io/v1 x.io/v1/W"),
        ('.Capabilities.APIVersions.Has (printf "%s/v1" "x.io")', "x.io/v1 x.io/v1/W"),
        ('"y.io/v1" | .Capabilities.APIVersions.Has', "y.io/v1"),
        ("len .Capabilities.APIVersions", "x.io/v1 x.io/v1/W y.io/v1"),
    ],
)
def test_a_chart_is_told_only_of_the_apis_that_it_may_ask_for(load, expression, asked):
    data(load, expression)
    (reads,) = load({}).of(ReadsCapabilities)
    assert list(filter(reads.asks, ["x.io/v1", "x.io/v1/W", "y.io/v1"])) == asked.split()


def test_a_chart_that_ignores_capabilities_does_not_ask_for_them(load):
    assert not load(APP).of(ReadsCapabilities)


@pytest.mark.parametrize(
    ("constraint", "known", "expected"),
    [
        (">=1.20.0-0 <1.25.0-0", None, "v1.24.0"),
        ("~1.22.3", None, "v1.22.4"),
        ("1.26.x || 1.28.x", None, "v1.28.1"),
        (">=1.30.2", Version(1, 30), "v1.30.3"),
    ],
)
def test_a_version_is_chosen_that_the_chart_admits(load, constraint, known, expected):
    version = data(
        load,
        ".Capabilities.KubeVersion.Version",
        metadata=f'kubeVersion: "{constraint}"',
        options=Options(kubernetes_version=known),
    )
    assert version == expected


def test_chance_and_the_clock_do_not_change_the_output(load):
    expression = 'print (randAlphaNum 5) (3 | randNumeric) uuidv4 now.Unix " now "'
    first = data(load, expression)
    shutil.rmtree(Cache().folder)
    assert data(load, expression) == first
    assert first.startswith("xxxxx111")
    assert first.endswith(" now ")


@pytest.mark.parametrize(
    "expression",
    [
        'keys .Values | join ""',
        '.Values | keys | join ""',
        'join "" (keys (merge (dict "a" ") keys |") .Values))',
        '$k := keys .Values -}} {{ join "" $k',
    ],
)
def test_keys_come_in_one_order(load, expression):
    values = inline(json.dumps(dict.fromkeys("lkjihgfedcba", 1)))
    assert data(load, expression, values=(values,)) == "abcdefghijkl"


def test_a_warm_run_renders_nothing_even_to_place_a_field(load, helm_calls):
    def audit():
        field = target(load(APP, set_values=("other=1",)))
        return place(field.locate()), trail(field)

    cold = audit()
    assert len(helm_calls) == 3  # the true render, the marked one and a changed value
    assert audit() == cold
    assert len(helm_calls) == 3


def test_an_edit_is_seen_despite_the_cache(load):
    assert target(load(APP)).text == "web"
    assert target(load({"app/values.yaml": "port: other\n"})).text == "other"


def test_a_missing_helm_fails_the_audit(load, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    gap = load(APP).gap
    assert (gap.reason, gap.failed) == ("`helm` is not on PATH", True)


def test_a_link_out_of_the_repository_is_not_followed(load, write, tmp_path, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside") / "map.yaml"
    outside.write_text(config_map("{}", "outside"))
    write(APP)
    (tmp_path / "app/templates/link.yaml").symlink_to(outside)
    facts = load({})
    assert facts.names == ["app-app"]
    assert "app/templates/link.yaml is a link" in facts.gap.reason


@pytest.mark.parametrize(
    "rules", ["*.txt", "/a.txt", "docs/", "docs/*.txt", "a.txt/", "deep\n# b.md", "[^a].*"]
)
def test_helmignore_hides_what_it_hides_from_helm(load, rules):
    files = dict.fromkeys(("a.txt", "b.md", "docs/a.txt", "docs/deep/c.txt"), "text")
    listing = '{{ range $name, $_ := .Files.Glob "**.{txt,md}" }}{{ $name }},{{ end }}'
    files |= {".helmignore": rules, "templates/map.yaml": config_map(f'"{listing}"')}
    seen = load(chart("app", files)).only.root["data"].text
    direct = subprocess.run(["helm", "template", "app"], capture_output=True, text=True, check=True)
    assert f'data: "{seen}"' in direct.stdout


@pytest.mark.parametrize(
    ("names", "optional", "expected"),
    [(("values.yaml",), False, "web"), (("ha.yaml",), False, "ha"), (("absent",), True, "http")],
)
def test_a_remote_charts_own_files_replace_its_defaults(
    load, monkeypatch, names, optional, expected
):
    archive = package(APP | {"app/ha.yaml": "port: ha"})
    monkeypatch.setattr(assembly, "chart_archive", lambda *_: archive)
    remote, origin = RemoteChart("https://charts.invalid", "app", "1.0.0"), inline("a: b")["a"]
    facts = load({}, remote, origin=origin, default_files=names, optional_default_files=optional)
    assert target(facts).text == expected
    facts = load({}, remote, origin=origin, default_files=(*names, "absent"))
    assert facts.unreadable.message == "the chart has no values file absent"


@pytest.mark.parametrize("failed", [False, True])
def test_a_fetch_that_failed_fails_the_audit(load, monkeypatch, failed):
    def unavailable(*_):
        raise UnavailableError("is remote", "", failed=failed)

    monkeypatch.setattr(assembly, "chart_archive", unavailable)
    needs = "dependencies: [{name: db, repository: 'https://charts.invalid'}]"
    assert load(APP | chart("app", metadata=needs)).gap.failed is failed
    assert load({}, RemoteChart("https://charts.invalid", "db")).gap.failed is failed


@pytest.mark.parametrize(
    ("expression", "kind"),
    [
        ('(genCA "ca" 1).Key', "EC"),
        ('(genSignedCert "web" nil (list "web") 1 (genCA "ca" 1)).Key', "EC"),
        ('(genSelfSignedCert "web" nil nil 1).Key', "EC"),
        ('genPrivateKey "rsa"', "EC"),
        ('(1 | genCA "ca").Key', "RSA"),
    ],
)
def test_generated_keys_are_of_a_quick_kind(load, expression, kind):
    assert data(load, expression).startswith(f"-----BEGIN {kind} PRIVATE KEY")
