"""How often Helm runs, which is most of what a user waits for."""

import pytest

from auditor.api import Gap, Resource
from auditor.sources.variations import Change, Variable
from tests.sources.helm.support import POD, SERVICE, blame, chart, config_map, place, trail

REMOTE = "dependencies:\n  - {name: db, version: 1.x, repository: 'https://charts.invalid'}\n"
WIDGET = "apiVersion: x.io/v1\nkind: Widget\nmetadata: {name: a}\n"
SERVICES = """
    {{- range $name, $service := .Values.services }}
    ---
    apiVersion: v1
    kind: Service
    metadata: {name: {{ $name }}}
    spec:
      ports:
        - port: 80
          targetPort: {{ $service.target }}
    {{- end }}
"""
DEFINITION = """
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata:
      name: widgets.x.io
    spec:
      group: {{ .Values.group }}
"""


@pytest.mark.parametrize(("api", "renders", "objects"), [("y.io/v1", 1, 1), ("x.io/v1", 2, 2)])
def test_a_release_is_rendered_again_only_for_an_api_that_it_asks_for(
    audit, helm_calls, api, renders, objects
):
    condition = f'{{{{ if .Capabilities.APIVersions.Has "{api}" }}}}\n'
    template = condition + config_map("{}") + "{{ end }}"
    config = '[clusters.one]\npaths = ["widget.yaml", "app"]\n'
    files = chart("app", {"templates/a.yaml": template}) | {"widget.yaml": WIDGET}
    report = audit(files | {"cluster-auditor.toml": config}).report
    assert (len(helm_calls), report["objects"]) == (renders, objects)


def test_the_only_line_that_can_write_a_key_is_found_without_a_render(load, helm_calls):
    spec = load(chart("app", {"templates/service.yaml": SERVICE})).only.spec
    assert blame(spec["selector"]["app"]) == ("app/templates/service.yaml:7", "web", "exact")
    assert len(helm_calls) == 1


@pytest.mark.parametrize(
    ("other", "values", "line"),
    [
        ("type: NodePort", "", "templates/a.yaml:7"),
        ("{{- toYaml .Values.spec | nindent 2 }}", "spec: {type: NodePort}", "values.yaml:1"),
        ("{{ .Values.spec }}", "spec: 'type: NodePort'", "templates/a.yaml:7"),
        ('{{ dict "type" "NodePort" | toYaml }}', "", "templates/a.yaml:7"),
    ],
)
def test_a_line_is_not_blamed_for_what_another_branch_writes(load, other, values, line):
    template = (
        "apiVersion: v1\nkind: Service\nspec:\n  {{- if .Values.off }}\n  type: ClusterIP\n"
        f"  {{{{- else }}}}\n  {other}\n  {{{{- end }}}}\n"
    )
    files = {"templates/a.yaml": template, "values.yaml": values}
    assert place(load(chart("app", files)).only.spec["type"].key.locate()) == f"app/{line}"


@pytest.mark.parametrize(
    ("targets", "probes"),
    [("htpp htttp hptp hhtp", 0), ("htpp htpp htpp htpp", 1), ("81 81 81 81", 1), ("a1 " * 4, 1)],
)
def test_the_values_behind_several_fields_share_a_render(load, helm_calls, targets, probes):
    values = "".join(f"  s{n}: {{target: {text}}}\n" for n, text in enumerate(targets.split()))
    files = {"templates/a.yaml": SERVICES, "values.yaml": f"services:\n{values}"}
    services = load(chart("app", files)).of(Resource)
    trails = [trail(service.spec["ports"][0]["targetPort"]) for service in services]
    assert trails == [[f"app/values.yaml:{line}"] for line in range(2, 6)]
    assert len(helm_calls) == 2 + probes  # after the true render and the marked one


def test_a_value_is_probed_alone_if_the_chart_refuses_the_change_of_its_twin(load):
    check = '{{ if ne .Values.fixed.target "web" }}{{ fail "no" }}{{ end }}'
    values = "services:\n  a: {target: web}\nfixed: {target: web}\n"
    files = {"templates/a.yaml": SERVICES, "templates/check.yaml": check, "values.yaml": values}
    field = load(chart("app", files)).only.spec["ports"][0]["targetPort"]
    assert trail(field) == ["app/values.yaml:2"]


@pytest.mark.parametrize(
    ("call", "more"),
    [
        ('{{ include "db.data" . }}', 0),
        ('{{ $name := "db.data" }}{{ include $name . }}', 0),
        ('{{ include (print "db" "." "data") . }}', 1),
    ],
)
def test_templates_that_need_a_missing_dependency_are_found_together(load, helm_calls, call, more):
    needy = {f"templates/{n}.yaml": config_map(call) for n in range(9)}
    notes = {"templates/NOTES.txt": '{{ template "db.notes" . }}'}
    facts = load(chart("app", needy | notes | {"templates/pod.yaml": POD}, metadata=REMOTE))
    assert facts.names == ["web"]
    assert "10 of its templates cannot render" in facts.of(Gap)[0].reason
    assert len(helm_calls) == 4 + more  # the whole, a sample, one with stubs, and the rest


def test_stubs_are_tried_after_a_template_that_fails_for_another_reason(load, helm_calls):
    needy = {f"templates/{n}.yaml": config_map('{{ include "db.data" . }}') for n in range(9)}
    first = {"templates/z.yaml": config_map("{{ .Values.db.service.port }}")}
    facts = load(chart("app", needy | first | {"templates/pod.yaml": POD}, metadata=REMOTE))
    assert "10 of its templates cannot render" in facts.of(Gap)[0].reason
    assert len(helm_calls) == 5


@pytest.mark.parametrize(("switch", "names"), [("a", ["web"]), ("b", ["a", "web"])])
def test_other_values_start_with_the_stubs(load, helm_calls, switch, names):
    needy = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n"
    needy += '{{ if not .Values.b }}data: {{ include "db.data" . }}{{ end }}'
    files = {"templates/a.yaml": needy, "templates/pod.yaml": POD}
    (variable,) = load(chart("app", files, metadata=REMOTE)).of(Variable)
    helm_calls.clear()
    facts = variable.load([Change("--set", f"{switch}=true")])
    assert sorted(fact.name for fact in facts if isinstance(fact, Resource)) == names
    assert len(helm_calls) == 2


@pytest.mark.parametrize(
    "data",
    [
        '{a: {{ include "db.data" . | sha256sum }}}',
        '{{ (include "db.data" . | fromYaml).a.b }}',
        '{a: {{ include "db.data" . }}{{ required "give it" .Values.a }}}',
    ],
)
def test_a_template_in_which_a_stub_leaves_no_trace_is_left_out_too(load, data):
    files = {
        "templates/a.yaml": config_map('{{ include "db.data" . }}'),
        "templates/b.yaml": config_map(data),
        "templates/pod.yaml": POD,
    }
    facts = load(chart("app", files, metadata=REMOTE))
    assert facts.names == ["web"]
    assert "2 of its templates cannot render" in facts.of(Gap)[0].reason


def test_a_definition_is_parsed_once_and_placed_like_any_object(load):
    files = {"templates/crd.yaml": DEFINITION, "values.yaml": "group: x.io\n"}
    first, second = load(chart("app", files)).only, load({}, release="other").only
    assert first.spec.value is second.spec.value
    assert first.root.identity != second.root.identity
    assert place(second.spec["group"].locate()) == "app/templates/crd.yaml:6"
    assert trail(second.spec["group"]) == ["app/values.yaml:1"]
