"""A document is a template only if template syntax is what breaks it."""

import pytest

from tests.builders import HEALTHY, TYPO, service, text, workload

SOUND = {"sound.yaml": HEALTHY}
HEAD = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n"
MISINDENTED = "  labels:\n    a: b\n   c: d\n"


@pytest.mark.parametrize(
    "body",
    [
        "data:\n  a: {{ .Values.a }}\n",
        "data:\n  a: { { .Values.a } }\n",
        'data:\n  a: "{{ include "a" . }}"\n',
        "{{- if .Values.a }}\ndata: {}\n{{- else }}\n  labels: {}\n{{- end }}\n",
        "  labels:\n{{ toYaml .labels\n  | indent 4 }}\n",
        "{{/* the rest\n---\nof the remark: is: here */}}\n",
        "{% for a in b %}\ndata: {}\n{% endfor %}\n",
        "{# a remark #}\ndata: {}\n",
        "data:\n<% b.each do |a| %>\n  <%= a %>: b\n<% end %>\n",
        "data:\n  a: b\n${MORE}\n",
        "data:\n  a: b\n$MORE\n",
        "data:\n  a: ${a ? b : c}\n",
        "data:\n%{ for a in b ~}\n  ${a}: b\n%{ endfor ~}\n",
        "# {% if a %}\nspec: {a: 1}\n# {% else %}\nspec: {a: 2}\n# {% endif %}\n",
    ],
)
def test_a_template_is_listed(audit, body):
    run = audit(SOUND | {"a.yaml": HEAD + body})
    assert (run.summary, run.gaps) == ([], ["File/a.yaml"])
    assert run.not_checked[0]["reason"] == "it is a template"


@pytest.mark.parametrize(
    "rest",
    [
        'data:\n  a: "{{ $labels.instance }} is down"\n',
        "data:\n  a: |\n    {{ range .Alerts }}\n    ${HOME}\n    {{ end }}\n",
        "# see {{ docs }}\n",
        f"---\n{HEAD}data:\n  a: {{{{ .Values.a }}}}\n",
    ],
)
def test_braces_elsewhere_excuse_no_syntax_error(audit, rest):
    run = audit({"a.yaml": HEAD + MISINDENTED + rest})
    assert run.summary == ["error unreadable-input a.yaml:7"]


def test_nor_do_braces_before_it_or_on_its_line(audit):
    run = audit({"a.yaml": f'{HEAD}data:\n  a: "{{{{ b }}}}"\n c: "{{{{ d }}}}"\n'})
    assert run.summary == ["error unreadable-input a.yaml:7"]


@pytest.mark.parametrize("name", ["a.yaml.j2", "a.yml.tpl", "a.yaml.tmpl", "a.yaml.gotmpl", "a.j2"])
def test_a_manifest_named_as_a_template_is_listed(audit, name):
    run = audit(SOUND | {name: HEAD, "nginx.conf.j2": "listen {{ port }};"}, "--strict")
    assert (run.code, run.summary, run.gaps) == (1, [], [f"File/{name}"])


def test_a_template_of_another_tools_documents_is_not(audit):
    talos = "apiVersion: v1alpha1\nkind: HostnameConfig\nhostname: {{ name }}\n"
    talos += "policy:\n  apiVersion: audit.k8s.io/v1\n  kind: Policy\n"
    run = audit(SOUND | {"node.yaml.j2": talos}, "--strict")
    assert (run.code, run.gaps) == (0, [])


def test_a_charts_own_templates_are_not(audit):
    chart = {"c/Chart.yaml": "{apiVersion: v2, name: a, version: 1.0.0}"}
    run = audit(chart | {"c/templates/_a.tpl": HEAD, "c/templates/a.yaml": HEAD})
    assert (run.summary, run.gaps) == ([], [])


def test_nor_is_the_template_of_a_readme(audit):
    run = audit(SOUND | {"README.md.gotmpl": f"Apply this:\n\n```yaml\n{HEAD}```\n"}, "--strict")
    assert (run.code, run.gaps) == (0, [])


@pytest.mark.parametrize(
    ("address", "verdicts"),
    [
        ("x.x.x.x", []),
        ("YOUR_NODE_IP", []),
        ("REPLACE_WITH_ADDRESS", []),
        ("10.0.0.x", ["error service-value-invalid"]),
    ],
)
def test_a_value_may_ask_to_be_filled_in(audit, address, verdicts):
    assert audit({"a.yaml": text(workload(), service(externalIPs=[address]))}).verdicts == verdicts


@pytest.mark.parametrize("name", ["placeholder", "EXCHANGE_METRICS"])
def test_a_real_name_is_nothing_to_fill_in(audit, name):
    other = text(workload("spare", {"app": name}))
    assert audit({"a.yaml": TYPO, "b.yaml": other}).verdicts == ["error service-selects-no-pods"]
