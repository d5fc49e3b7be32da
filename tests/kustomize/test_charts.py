import pytest

from tests.kustomize.samples import SERVICE, line_of, port, service_patch

CHART = {
    "charts/web/Chart.yaml": "apiVersion: v2\nname: web\nversion: 1.0.0\n",
    "charts/web/values.yaml": "app: default\n",
    "charts/web/templates/service.yaml": SERVICE.replace("app: web", "app: {{ .Values.app }}"),
    "values.yaml": "app: file\n",
    "more.yaml": "app: more\n",
}
PATCH = {"p.yaml": service_patch("ports:\n  - port: 9090\n    targetPort: 9091\n")}


def test_chart_objects_are_patched_and_keep_their_positions(build):
    text = "namespace: shop\nhelmCharts: [{name: web}]\npatches: [{path: p.yaml}]\n"
    facts = build(CHART | PATCH | {"kustomization.yaml": text})
    service = facts.one("Service")
    assert facts.ids == ["Service/shop/web"]
    assert port(service, 9090)["targetPort"].value == 9091
    assert line_of(port(service, 9090)["targetPort"]) == "p.yaml:7"
    assert line_of(port(service, 80)["targetPort"]) == "charts/web/templates/service.yaml:11"
    assert not service["metadata"]["annotations"]


@pytest.mark.parametrize(
    ("settings", "app"),
    [
        ("valuesFile: values.yaml", "file"),
        ("valuesFile: values.yaml, valuesInline: {app: inline}", "inline"),
        ("valuesFile: values.yaml, valuesInline: {app: inline}, valuesMerge: merge", "file"),
        ("valuesInline: {app: inline}, valuesMerge: merge", "default"),
        ("valuesFile: values.yaml, valuesInline: {x: y}, valuesMerge: replace", "default"),
        ("valuesInline: {app: inline}, additionalValuesFiles: [more.yaml]", "more"),
    ],
)
def test_values_precedence(build, settings, app):
    facts = build(CHART | {"kustomization.yaml": f"helmCharts: [{{name: web, {settings}}}]"})
    assert facts.one("Service")["spec"]["selector"]["app"].value == app


def test_remote_chart_is_a_gap_and_its_patches_are_harmless(build):
    facts = build(
        PATCH
        | {
            "kustomization.yaml": """
                resources: [own.yaml]
                helmCharts: [{name: web, repo: "http://127.0.0.1:1", namespace: shop}]
                patches: [{path: p.yaml}]
                """,
            "own.yaml": SERVICE.replace("name: web", "name: own"),
        }
    )
    assert facts.ids == ["Service/-/own"] and facts.faults == []
    assert [(gap.subject, gap.namespace) for gap in facts.listed] == [
        ("HelmChart/shop/web", "shop")
    ]
