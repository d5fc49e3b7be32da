"""A fault shows on the line of the values or variables that brings it about."""

import pytest
from lsprotocol import types

from tests.builders import ingress, resource, service, text, workload

pytestmark = pytest.mark.asyncio

MISSING = "target-port-missing"
VALUES, SERVICE = "chart/values.yaml", "chart/templates/service.yaml"
CHART = {
    "chart/Chart.yaml": "apiVersion: v2\nname: web\nversion: 1.0.0\n",
    VALUES: "pods:\n  port: http\nservice:\n  name: web\n  target: http\n",
    "chart/templates/pods.yaml": text(workload()).replace("http", "{{ .Values.pods.port }}"),
    SERVICE: text(service("NAME", {"app": "web"}, target="TARGET"))
    .replace("NAME", '{{ required "name the Service" .Values.service.name }}')
    .replace("TARGET", "{{ .Values.service.target }}"),
    "chart/templates/route.yaml": text(ingress()),
}
HOSTS = "[kube_control_plane]\na ip=192.168.0.1\n[etcd]\na\n[kube_node]\na\n"
HOSTS += "[k8s_cluster:children]\nkube_control_plane\nkube_node\n"


def release(**values):
    source = {"kind": "GitRepository", "name": "flux-system", "namespace": "flux-system"}
    spec = {"interval": "1h", "chart": {"spec": {"chart": "./chart", "sourceRef": source}}}
    spec["values"] = values
    return text(resource("helm.toolkit.fluxcd.io/v2", "HelmRelease", "web", spec=spec))


async def marks(editor, name):
    """The code of each error in a file, and its line."""
    await editor.shown()
    lines = editor.text(name).split("\n")
    return [
        (found.code, lines[found.range.start.line].strip())
        for found in editor.client.diagnostics.get(editor.uri(name), ())
        if found.severity == types.DiagnosticSeverity.Error
    ]


async def test_a_saved_value_is_marked_beside_its_template_and_fixed_there(start):
    async with start(CHART | {VALUES: CHART[VALUES].replace("et: http", "et: htpt")}) as editor:
        assert await editor.shown() == {VALUES: [MISSING], SERVICE: [MISSING]}
        (found,) = editor.client.diagnostics[editor.uri(VALUES)]
        assert found.range.start == editor.position(VALUES, "htpt")
        assert editor.line_at(found.related_information[0].location)[0] == SERVICE
        assert f"error[{MISSING}]" in await editor.hover(VALUES, "htpt")
        offered = await editor.actions(VALUES, "htpt")
        for title in ("Change htpt to http", f"Ignore {MISSING} here"):
            editor.open(VALUES, (editor.root / VALUES).read_text())
            editor.apply(offered[title])
            assert await editor.shown() == {}


async def test_a_value_that_breaks_another_line_is_marked_for_as_long_as_it_does(start):
    async with start(CHART) as editor:
        editor.replace(VALUES, "port: http", "port: dashboard")
        marked = [(MISSING, "port: dashboard")]
        assert sorted(await marks(editor, VALUES)) == [*marked, (MISSING, "target: http")]
        editor.replace(VALUES, "pods:", "# ours\nother: [\npods:")
        assert [code for code, _ in await marks(editor, VALUES)] == ["unreadable-input"]
        editor.replace(VALUES, "[", "[]")
        editor.save(VALUES)
        assert sorted(await marks(editor, VALUES)) == [*marked, (MISSING, "target: http")]
        editor.replace(VALUES, "target: http", "target: dashboard")
        assert await editor.shown() == {}


async def test_an_edit_is_not_blamed_for_what_was_there_or_came_from_disk(start):
    broken = CHART | {"chart/templates/route.yaml": text(ingress("wbe"))}
    async with start(broken) as editor:
        editor.replace(VALUES, "pods:", "replicas: 2\npods:")
        assert await marks(editor, VALUES) == []
        editor.change_on_disk("chart/templates/route.yaml", text(ingress(port=81)))
        editor.change_on_disk(VALUES, f"replicas: 3\n{CHART[VALUES]}")
        editor.type(VALUES, f"replicas: 3\n{CHART[VALUES]}")
        assert list(await editor.shown()) == ["chart/templates/route.yaml"]


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        (VALUES, "name: web", 'name: ""'),
        (VALUES, "pods:\n  port: http", "pods: 3"),
        (SERVICE, "targetPort: {{ .Values.service.target }}", "targetPort: {{ .Values.a.b }}"),
    ],
)
async def test_a_chart_that_stops_rendering_is_an_error_on_the_typed_line(start, name, old, new):
    async with start(CHART) as editor:
        editor.replace(name, old, new)
        assert await marks(editor, name) == [("stops-rendering", new)]
        editor.replace(name, new, old)
        assert await editor.shown() == {}


async def test_a_chart_that_never_rendered_alone_is_no_error(start):
    async with start(CHART | {VALUES: CHART[VALUES].replace("web", '""')}) as editor:
        editor.replace(VALUES, "port: http", "port: web")
        assert await marks(editor, VALUES) == []


@pytest.mark.parametrize("name", [VALUES, "release.yaml"])
async def test_a_refused_release_is_marked_on_its_values(start, name):
    own = {"service": {"name": "web"}} if name != VALUES else {}
    async with start(CHART | {"release.yaml": release(**own)}) as editor:
        editor.replace(name, "name: web", 'name: ""')
        assert ("unreadable-input", 'name: ""') in await marks(editor, name)


@pytest.mark.parametrize(
    ("values", "marked"),
    [
        ({"service": {"name": ""}}, ["name: ''"]),
        ({"pods": 3, "service": {"name": "web"}}, ["pods: 3"]),
        ({"pods": None}, ["pods: null"]),
    ],
)
async def test_a_saved_refusal_is_marked_on_the_value_that_helm_names(start, values, marked):
    async with start(CHART | {"release.yaml": release(**values)}) as editor:
        assert [line for _, line in await marks(editor, "release.yaml")][1:] == marked
        assert await marks(editor, VALUES) == []


async def test_a_variable_is_marked_where_it_is_typed(start):
    own = "group_vars/all.yml"
    files = {
        "hosts.ini": HOSTS,
        own: "our_pods: 10.8.0.0/16\n",
        "group_vars/k8s_cluster.yml": 'kube_pods_subnet: "{{ our_pods }}"\n',
    }
    async with start(files) as editor:
        editor.replace(own, "10.8.0.0/16", "10.233.0.0/16")
        assert {line for _, line in await marks(editor, own)} == {"our_pods: 10.233.0.0/16"}
