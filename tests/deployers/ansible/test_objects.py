"""The ways in which a task applies objects and charts."""

import pytest

from tests.builders import pool, resource, service, text, workload
from tests.deployers.ansible.plays import APPLY, MISSING, PODS, SERVICE, WEB, dump, play
from tests.deployers.gitops import CHART

PORTS = pytest.mark.parametrize(("port", "verdicts"), [("http", []), ("nope", MISSING)])
TO_NODE = {"template": {"src": "web.j2", "dest": "/tmp/web.yaml"}}
VALUES_TO_NODE = {"template": "src=values.j2 dest=/tmp/values.yaml"}
HELM = {"name": "web", "chart_ref": "{{ playbook_dir }}/charts/web", "namespace": "shop"}


@PORTS
@pytest.mark.parametrize(
    "tasks",
    [
        [APPLY],
        [{"k8s": "template=web.j2"}],
        [{"community.kubernetes.k8s": {"template": [{"path": "web.j2"}]}}],
        [{"k8s": {"definition": "{{ lookup('template', 'web.j2') }}"}}],
        [{"k8s": {"definition": "{{ lookup('template', 'web.j2') | from_yaml_all | list }}"}}],
        [{"k8s": {"definition": "{{ lookup('template', '{{ item }}.j2') }}"}, "loop": ["web"]}],
        [{"k8s": {"template": "{{ item }}"}, "with_fileglob": ["templates/*.j2"]}],
        [TO_NODE, {"k8s": {"src": "/tmp/web.yaml"}}],
        [TO_NODE, {"command": "kubectl apply -f /tmp/web.yaml"}],
        [TO_NODE, {"shell": "kubectl apply -f web.yaml", "args": {"chdir": "/tmp"}}],
        [TO_NODE, {"shell": "kubectl apply -f .", "args": {"chdir": "/tmp"}}],
        [TO_NODE, {"shell": "kubectl apply -f /tmp/*.yaml"}],
        [
            {"template": {"src": "web.j2", "dest": "{{ ansible_env.HOME }}/k8s/web.yaml"}},
            {"shell": "kubectl apply -f {{ ansible_env.HOME }}/k8s/"},
        ],
        [{"template": {"src": "web.j2", "dest": "/var/lib/rancher/k3s/server/manifests/a.yaml"}}],
    ],
)
def test_a_template_is_blamed_with_its_variable(audit, tasks, port, verdicts):
    run = audit({"site.yml": play(*tasks, vars={"port": port}), "templates/web.j2": WEB})
    assert (run.verdicts, run.gaps) == (verdicts, [])
    for finding in run.findings:
        assert run.blamed == ["targetPort: {{ port }}"]
        assert ("site.yml", 3) in [(at["path"], at["line"]) for at in finding["related"]]


@pytest.mark.parametrize(
    "task",
    [
        "k8s:\n      definition: |",
        "copy:\n      dest: /var/lib/rancher/rke2/server/manifests/a.yaml\n      content: |",
        "command:\n      cmd: kubectl apply -f -\n      stdin: |",
    ],
)
def test_text_in_a_task_keeps_its_lines(audit, task):
    body = "".join(f"        {line}\n" for line in WEB.splitlines())
    run = audit({"site.yml": f"- hosts: all\n  vars: {{port: nope}}\n  tasks:\n  - {task}\n{body}"})
    assert (run.verdicts, run.blamed) == (MISSING, ["targetPort: {{ port }}"])


@pytest.mark.parametrize(
    "arguments",
    [
        {"src": "web/a.yaml"},
        {"definition": "{{ lookup('file', 'web/a.yaml') }}"},
    ],
)
@pytest.mark.parametrize(("namespace", "count"), [("shop", 0), ("edge", 1)])
def test_a_file_goes_to_the_tasks_namespace(audit, arguments, namespace, count):
    task = {"k8s": arguments | {"namespace": namespace}}
    run = audit({"site.yml": play(PODS, task), "web/a.yaml": text(service(namespace=None))})
    assert len(run.findings) == count


def test_a_kustomization_is_built(audit):
    task = {"k8s": {"definition": "{{ lookup('kubernetes.core.kustomize', dir='web') }}"}}
    files = {
        "web/kustomization.yaml": "resources: [a.yaml]",
        "web/a.yaml": text(service(target="nope")),
    }
    run = audit(files | {"site.yml": play(PODS, task)})
    assert (run.verdicts, run.gaps) == (MISSING, [])


@pytest.mark.parametrize(
    ("state", "verdicts"), [("absent", []), ("patched", []), ("present", MISSING)]
)
def test_only_what_is_present_is_deployed(audit, state, verdicts):
    task = {"k8s": {"state": state, "definition": service(target="nope")}}
    assert audit({"site.yml": play(PODS, task)}).verdicts == verdicts


def test_a_part_of_an_object_is_a_patch(audit):
    scale = {"k8s": {"definition": resource("apps/v1", "Deployment", "web", spec={"replicas": 2})}}
    run = audit({"site.yml": play(PODS, scale, {"k8s": {"definition": service()}})})
    assert (run.verdicts, len(run.report["clusters"])) == ([], 1)


@PORTS
@pytest.mark.parametrize(
    "tasks",
    [
        [{"helm": HELM | {"values": {"port": "{{ port }}"}}}],
        [{"helm": HELM | {"values": "{{ lookup('template', 'values.j2') | from_yaml }}"}}],
        [{"helm": HELM | {"set_values": [{"value": "a=b,port={{ port }}"}]}}],
        [
            {"copy": {"src": "charts/web", "dest": "/opt/"}},
            {"command": "helm install web /opt/web --set port={{ port }}"},
        ],
        [VALUES_TO_NODE, {"helm": HELM | {"values_files": ["/tmp/values.yaml"]}}],
        [
            VALUES_TO_NODE,
            {"shell": "helm install web {{ playbook_dir }}/charts/web -f /tmp/values.yaml"},
        ],
    ],
)
def test_a_chart_gets_the_tasks_values(audit, tasks, port, verdicts):
    files = {"site.yml": play(*tasks, vars={"port": port}), "values.j2": "port: {{ port }}"}
    run = audit(CHART | files | {"charts/web/values.yaml": "port: unset"})
    assert (run.verdicts, run.gaps) == (verdicts, [])


def test_a_values_file_that_is_not_there_hides_values(audit):
    task = {"helm": HELM | {"values_files": ["/etc/web.yaml"]}}
    run = audit(CHART | {"site.yml": play(task), "charts/web/values.yaml": "port: unset"})
    assert (run.verdicts, set(run.gaps)) == ([], {"Release/shop/web"})


@pytest.mark.parametrize(
    "adding",
    [
        {"helm_repository": {"name": "acme", "repo_url": "https://charts.example.com"}},
        {"command": "helm repo add acme https://charts.example.com"},
    ],
)
@pytest.mark.parametrize(
    "installing",
    [{"helm": HELM | {"chart_ref": "acme/web"}}, {"command": "helm install web acme/web"}],
)
def test_a_remote_chart_can_be_fetched(audit, adding, installing):
    (gap,) = audit({"site.yml": play(adding, installing)}).not_checked
    assert gap["reason"] == "its chart is remote"


@pytest.mark.parametrize(
    ("one", "other", "level"),
    [
        ("a.rc == 0", "a.rc != 0", "note"),
        ("a.rc == 0", "a.rc == 0", "error"),
        (True, True, "error"),
    ],
)
def test_an_unknown_condition_causes_no_conflict(audit, one, other, level):
    tasks = [
        {"k8s": {"definition": pool(name, "192.168.1.0/28")}, "when": when}
        for name, when in (("one", one), ("other", other))
    ]
    run = audit({"site.yml": play({"command": "true", "register": "a"}, *tasks)})
    assert [f["level"] for f in run.findings if "overlap" in f["rule"]] == [level]


def test_a_task_under_an_unknown_condition_is_audited(audit):
    task = APPLY | {"when": "ansible_os_family == 'Debian'"}
    assert audit({"site.yml": play(task, vars={"port": "nope"}), "web.j2": WEB}).verdicts == MISSING


@pytest.mark.parametrize(
    "template", ["{% if ansible_fqdn %}\n" + SERVICE + "{% endif %}", SERVICE + "{% broken", None]
)
def test_what_cannot_be_rendered_is_a_gap(audit, template):
    files = {"site.yml": play(PODS, APPLY | {"name": "Publish"}), "web.j2": template or ""}
    run = audit({name: content for name, content in files.items() if content})
    assert (run.verdicts, run.gaps) == ([], ["Task/Publish"])


@pytest.mark.parametrize(
    "files",
    [
        {"k/roles/kubespray_defaults/defaults/main.yml": "a: 1", "k/roles/web/tasks/main.yml": 0},
        {"roles/web/meta/.galaxy_install_info": "version: 1", "roles/web/tasks/main.yml": 0},
        {"c/MANIFEST.json": "{}", "c/roles/web/tasks/main.yml": 0},
    ],
)
def test_vendored_roles_deploy_nothing(audit, files):
    tasks = dump([PODS, {"k8s": {"definition": service(target="nope")}}])
    files = {name: content or tasks for name, content in files.items()}
    assert audit(files | {"a.yaml": text(workload("other"))}).verdicts == []


def test_a_role_with_a_chart_file_for_its_docs_is_no_chart(audit):
    role = {
        "roles/web/Chart.yaml": CHART["charts/web/Chart.yaml"],
        "roles/web/tasks/main.yml": dump([APPLY]),
        "roles/web/defaults/main.yml": "port: nope",
        "roles/web/templates/web.j2": WEB,
    }
    assert audit(role).verdicts == MISSING


def test_a_custom_resource_without_a_spec_is_whole(audit):
    every_pool = resource("metallb.io/v1beta1", "L2Advertisement", "all", "metallb-system")
    run = audit({"site.yml": play({"k8s": {"definition": every_pool}})})
    assert run.report["objects"] == 1


@pytest.mark.parametrize(
    "line",
    [
        "helm install web -n {{ place }} {{ playbook_dir }}/charts/w{{ rest }}",
        "helm install web -n {{ place }} {{ playbook_dir }}/charts/web -f {{ file }}",
    ],
)
def test_one_unknown_word_says_nothing_of_another(audit, line):
    copy = {"copy": {"content": "port: nope", "dest": "{{ file }}"}}
    files = {"site.yml": play(copy, {"shell": line}), "charts/web/values.yaml": "port: http"}
    if "rest" in line:
        files["charts/web/values.yaml"] = "port: nope"
    run = audit(CHART | files)
    assert run.verdicts == MISSING
    assert "Service web " in run.findings[0]["message"]
