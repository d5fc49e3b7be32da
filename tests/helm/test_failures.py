import pytest

from auditor.api import Gap, Options, Version
from auditor.external.allowance import Allowance
from auditor.model.gaps import Unreadable
from tests.helm.support import chart, config_map, inline, package, place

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


def test_a_bad_set_argument_is_not_quoted(load):
    gap = load(app("{}"), set_values=(SECRET,)).gap
    assert gap.reason == "Helm cannot parse a `--set` argument"


def test_a_missing_chart_or_values_file(load):
    assert "there is no app/Chart.yaml" in load({}).gap.reason
    assert "prod.yaml is missing" in load(app("{}"), values=("prod.yaml",)).gap.reason


def test_an_endless_template_is_stopped(load, monkeypatch):
    monkeypatch.setattr(Allowance, "clock_seconds", 0.5)
    gap = load(app("{{ $n := until 9999 }}" + "{{ range $n }}" * 3 + "{{ end }}" * 3)).gap
    assert gap.reason == "Helm gave no result after 0.5 s"


def test_output_that_an_unresolved_variable_breaks_is_no_finding(load):
    facts = load(app("{ a: {{ .Values.ip }} }"), values=(inline("ip: ${IP}"),))
    assert not facts.of(Unreadable)
    assert "a variable in its values is unresolved" in facts.gap.reason


def test_a_file_name_that_cannot_be_written(load):
    archive = package(chart("app", {f"templates/{'x' * 300}.yaml": ""}))
    assert load({"app.tgz": archive}, "app.tgz").gap.reason.endswith("file name too long")
