import pytest

from tests.builders import text
from tests.deployers.gitops import CHART, application
from tests.sources.helm.support import chart

INGRESS = """\
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: site}
spec:
  rules:
    {{- range .Values.hosts }}
    - host: {{ . }}
    {{- end }}
"""
SITE = {"templates/ingress.yaml": INGRESS, "values.yaml": "hosts: []\ntier: a\n"}
CHARTS = chart("site", SITE) | chart("other")
HOSTS = "hosts: [a.example.com]\ntier: b\n"


def refused(run):
    return [item for item in run.findings if item["rule"] == "ingress-value-invalid"]


@pytest.mark.parametrize("path", ["config/ovh.yaml", "site/values-prod.yaml"])
def test_a_blank_that_the_repository_fills_in_is_not_checked(audit, path):
    run = audit(CHARTS | {path: HOSTS})
    assert refused(run) == []
    reasons = [entry["reason"] for entry in run.not_checked]
    assert f"its defaults lack a value that {path} gives" in reasons


@pytest.mark.parametrize(
    "files",
    [
        pytest.param({}, id="no values"),
        pytest.param({"config/ovh.yaml": "hosts: []\ntier: b\n"}, id="left blank"),
        pytest.param({"site/ci/a-values.yaml": HOSTS}, id="only for tests"),
        pytest.param(
            {"config/ovh.yaml": HOSTS, "other/values.yaml": HOSTS}, id="may be another chart's"
        ),
        pytest.param(
            {"site/values-prod.yaml": HOSTS, "site/values-dev.yaml": "tier: c"},
            id="one set forgets it",
        ),
    ],
)
def test_a_blank_that_stays_is_an_error(audit, files):
    assert [item["level"] for item in refused(audit(CHARTS | files))] == ["error"]


def test_a_wrong_default_is_an_error_although_a_set_replaces_it(audit):
    files = {"site/values.yaml": "hosts: [A_B]\n", "site/values-prod.yaml": HOSTS}
    assert [item["level"] for item in refused(audit(CHARTS | files))] == ["error"]


@pytest.mark.parametrize(
    ("line", "values", "is_refused"),
    [
        ("port: {{ .Values.web.port }}", "web: {port: 0}", False),
        ("port: 80\n      name: {{ .Values.team }}-http", "team: ''", False),
        ("port: 80\n      name: {{ .Values.team }}-http", "team:", False),
        ("port: {{ .Values.web.port }}", "web: {port: 70000}", True),
        ("port: 0", "port: 0", True),
        ("port: 80\n      name: {{ .Values.global.team }}-http", "global: {}", False),
        ("port: 80\n      name: {{ .Values.taem }}-http", "team: a", True),
    ],
)
def test_a_placeholder_is_for_whoever_installs_the_chart(audit, line, values, is_refused):
    template = "apiVersion: v1\nkind: Service\nmetadata: {name: web}\nspec:\n  ports:\n    - "
    run = audit(chart("web", {"templates/a.yaml": template + line, "values.yaml": values}))
    assert run.verdicts == ["error service-value-invalid"] * is_refused
    assert any("placeholder" in entry["reason"] for entry in run.not_checked) != is_refused


@pytest.mark.parametrize(("values", "is_refused"), [("stage:", False), ("stage: prud", True)])
def test_a_placeholder_in_the_name_of_a_values_file(audit, values, is_refused):
    helm = {"valueFiles": ["values-STAGE.yaml"]}
    root = text(application("web", "charts/web", helm=helm)).replace("STAGE", "{{ .Values.stage }}")
    files = chart("root", {"templates/a.yaml": root, "values.yaml": values})
    run = audit(files | CHART | {"charts/web/values-prod.yaml": "port: http"})
    assert run.verdicts == ["error unreadable-input"] * is_refused
