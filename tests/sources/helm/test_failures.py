import pytest

from auditor.api import Gap, Options, Version
from auditor.documents.limits import RAISE_LIMITS, SCALE_VARIABLE
from auditor.external.allowance import Allowance
from auditor.model.gaps import Unreadable
from auditor_plugins.sources.helm import assembly
from tests.sources.helm.support import chart, config_map, inline, package, place

SECRET = "hunter2-S3CRET"


def app(data, helpers="", **keywords):
    files = {"templates/map.yaml": config_map(data), "templates/_helpers.tpl": helpers}
    return chart("app", files | {"values.yaml": f"password: {SECRET}\n"}, **keywords)


@pytest.mark.parametrize(
    ("data", "reason", "remedy"),
    [
        (
            '{{ required "name the host" .Values.host }}',
            "it needs a value: name the host",
            "`--set host=VALUE`",
        ),
        ("{{ .Values.db.host }}", "it needs the value `db.host`", "`--set db.host=VALUE`"),
        (
            '{{ fail (printf "%s is too weak" .Values.password) }}',
            "it needs a value: … is too weak",
            "`--values FILE`",
        ),
        ("{{ fail .Values.password }}", "it refuses its values", "`--values FILE`"),
        (
            "{{ range .Values.password }}{{ end }}",
            "it does not render with these values: range can't iterate",
            "`--values FILE`",
        ),
        (
            '{{ tpl (print "{{" .Values.password "}}") . }}',
            "it does not render with these values: `tpl` fails",
            "`--values FILE`",
        ),
    ],
)
def test_a_chart_that_needs_a_value_is_not_checked(load, data, reason, remedy):
    facts = load(app(data))
    assert not facts.of(Unreadable)
    assert (facts.gap.subject, facts.gap.listed, facts.gap.reason) == ("Chart/app", True, reason)
    assert remedy in facts.gap.remedy
    assert place(facts.gap.at.locate()) == "app/templates/map.yaml:5"


@pytest.mark.parametrize(
    ("data", "helpers", "where", "message"),
    [
        ("{{ if }}", "", "map.yaml:5", "does not parse: missing value for if"),
        ("{{ tuple2 1 }}", "", "map.yaml:5", 'function "tuple2" not defined'),
        ("{}", "#\n{{ end }}", "_helpers.tpl:2", "does not parse: unexpected {{end}}"),
        ('{{ include "absent" . }}', "", "map.yaml:5", "includes `absent`, which is not defined"),
        ("\n{{/*\n\n*/}}\n  a: {{ .Values.password }}: c", "", "map.yaml:9", "invalid YAML"),
        (
            '{{ include "data" . | nindent 2 }}',
            '{{ define "data" -}}\na: b\nc: d: e\n{{- end }}',
            "_helpers.tpl:3",
            "invalid YAML",
        ),
        ("{}\n---\n{{ .Values.password }}", "", "map.yaml:1", "a document that is no object"),
    ],
)
def test_a_broken_template_is_a_finding_at_its_line(load, data, helpers, where, message):
    facts = load(app(data, helpers))
    assert message in facts.unreadable.message
    assert SECRET not in facts.unreadable.message + facts.gap.reason
    assert place(facts.unreadable.at.locate()) == f"app/templates/{where}"
    assert not facts.gap.listed


@pytest.mark.parametrize(
    ("name", "text", "line", "message"),
    [
        ("values.yaml", "a: 1\nb: c: d\n", 2, "invalid YAML"),
        ("values.yaml", "- a\n", 1, "must be a mapping"),
        ("Chart.yaml", "name: app\n", 1, "has no `version`"),
        ("Chart.yaml", "apiVersion: v2\nname: app\nversion: one\n", 3, "refuses the `version`"),
    ],
)
def test_broken_metadata_or_values_are_a_finding(load, name, text, line, message):
    facts = load(app("{}") | {f"app/{name}": text})
    assert message in facts.unreadable.message
    assert place(facts.unreadable.at.locate()) == f"app/{name}:{line}"
    assert any(gap.may_supply("Pod") for gap in facts.of(Gap))


def test_a_broken_template_that_nobody_can_edit_is_only_a_gap(load):
    origin = inline("chart: app.tgz")["chart"]
    facts = load({"app.tgz": package(app("{{ if }}"))}, "app.tgz", origin=origin)
    assert not facts.of(Unreadable)
    assert facts.gap.listed
    assert facts.gap.reason.endswith("(app/templates/map.yaml:5)")
    assert place(facts.gap.at.locate()) == "release.yaml:1"


def test_a_version_that_the_chart_refuses(load):
    options = Options(kubernetes_version=Version(1, 33))
    gap = load(app("{}", metadata="kubeVersion: <1.25.0"), options=options).gap
    assert gap.reason == "its chart needs Kubernetes <1.25.0"
    assert place(gap.at.locate()) == "app/Chart.yaml:4"


@pytest.mark.parametrize("argument", [f"a={SECRET},,x[", f"a={SECRET},a.b=1"])
def test_a_bad_set_argument_is_a_usage_error(write, cli, argument):
    write(app("{}"))
    run = cli("check", "--set", argument)
    assert (run.code, run.stdout) == (2, "")
    assert "Helm cannot apply a `--set`" in run.stderr
    assert SECRET not in run.stderr


def test_a_missing_chart_or_values_file(load):
    assert "there is no app/Chart.yaml" in load({}).gap.reason
    gap = load(app("{}"), values=("prod.yaml",)).gap
    assert "there is no prod.yaml" in gap.reason
    assert not gap.failed


def needing(folder):
    return app("{}", metadata=f"dependencies: [{{name: db, repository: 'file://../{folder}'}}]")


def test_what_lies_outside_the_root_fails_the_audit(load):
    for gap in (
        load({}, "../app").gap,
        load(needing("../db")).gap,
        load(app("{}"), values=("../prod.yaml",)).gap,
    ):
        assert gap.failed
        assert "lies outside the repository" in gap.reason


def test_a_chart_in_an_empty_submodule_is_a_gap(load):
    files = {".gitmodules": '[submodule "vendor"]\n\tpath = vendor\n'}
    for gap in (load(files, "vendor/db").gap, load(needing("vendor/db")).gap):
        assert not gap.failed
        assert "submodule that is not checked out" in gap.reason


def test_an_endless_template_fails_the_audit(load, monkeypatch):
    monkeypatch.setattr(Allowance, "clock_seconds", 2)
    facts = load(app("{{ $n := until 9999 }}" + "{{ range $n }}" * 3 + "{{ end }}" * 3))
    assert (facts.gap.reason, facts.gap.failed) == ("`helm` gave no result after 2 s", True)
    assert not facts.of(Unreadable)


def test_a_limit_on_charts_fails_the_audit_and_can_be_raised(load, monkeypatch):
    monkeypatch.setattr(assembly, "MAX_CHARTS", 1)
    gap = load(app("{}") | chart("db", folder="app/charts/db")).gap
    assert (gap.failed, gap.remedy) == (True, RAISE_LIMITS)
    monkeypatch.setenv(SCALE_VARIABLE, "2")
    assert load({}).only.name == "settings"


def test_output_that_an_unresolved_variable_breaks_is_no_finding(load):
    facts = load(app("{ a: {{ .Values.ip }} }"), values=(inline("ip: ${IP}"),))
    assert not facts.of(Unreadable)
    assert "a variable in its values is unresolved" in facts.gap.reason


def test_a_file_name_that_no_disk_can_hold_is_rendered(load):
    archive = package(chart("app", {f"templates/{'x' * 300}.yaml": config_map("{}")}))
    assert load({"app.tgz": archive}, "app.tgz").names == ["settings"]
