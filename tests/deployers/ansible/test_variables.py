"""Which value a template gets, also compared with the real Ansible."""

import re
from base64 import b64decode
from pathlib import Path

import pytest
import yaml

from tests.builders import service
from tests.deployers.ansible.plays import APPLY, MISSING, PODS, WEB, dump, play
from tests.sources.kubespray.real_ansible import run_ansible

ROLE = {
    "roles/web/tasks/main.yml": dump([APPLY]),
    "roles/web/templates/web.j2": WEB,
    "roles/web/defaults/main.yml": "port: default",
}
HOSTS = {"inventory/hosts.ini": "[web]\none ansible_connection=local\n"}
INCLUDE = {"include_role": {"name": "web"}}
VAULT = "$ANSIBLE_VAULT;1.1;AES256\n3132333435\n"
CASES = {
    "default": {"site.yml": play(roles=["web"])},
    "group": {"site.yml": play(INCLUDE), "inventory/group_vars/web.yml": "port: group"},
    "beside": {
        "site.yml": play(INCLUDE),
        "inventory/group_vars/web.yml": "port: group",
        "group_vars/web.yml": "port: beside",
    },
    "file": {
        "site.yml": play(INCLUDE, vars={"port": "play"}, vars_files=["more.yml"]),
        "more.yml": "port: '{{ other }}'\nother: file",
    },
    "included": {
        "site.yml": play({"include_vars": "more.yml"}, INCLUDE),
        "vars/more.yml": "port: included",
        "roles/web/vars/main.yml": "port: role",
    },
    "fact": {"site.yml": play({"set_fact": {"port": "{{ 'FACT' | lower }}"}}, INCLUDE)},
    "item": {
        "site.yml": play(INCLUDE | {"vars": {"port": "{{ item.key }}"}, "with_dict": {"item": 1}})
    },
    "parameter": {
        "site.yml": dump([{"import_playbook": "other.yml"}]),
        "other.yml": play(roles=["shop"]),
        "roles/shop/meta/main.yml": "dependencies: [{role: web, target: parameter, port: 22}]",
        "roles/web/defaults/main.yml": "{port: '{{ target }}', target: default}",
    },
}


@pytest.mark.parametrize("winner", CASES)
def test_precedence(audit, winner):
    run = audit(ROLE | HOSTS | CASES[winner])
    assert run.verdicts == MISSING
    assert winner in run.findings[0]["message"]


def test_ansible_agrees(write):
    # A module that writes the file would take three times as long.
    showing = {"debug": {"msg": "RENDERED {{ lookup('template', 'web.j2') | b64encode }}"}}
    role = ROLE | {"roles/web/tasks/main.yml": dump([showing])}
    for winner in ("beside", "file", "included", "item", "parameter"):
        files = role | HOSTS | CASES[winner]
        write({f"{winner}/{name}": content for name, content in files.items()})
        arguments = ("-i", f"{winner}/inventory", f"{winner}/site.yml", "--skip-tags", "always")
        said = run_ansible("-m", "ansible", "playbook", *arguments)
        rendered = yaml.safe_load_all(b64decode(re.search(r'RENDERED (.*)"', said)[1]))
        assert list(rendered)[1] == service(target=winner)


def test_extra_vars_win(audit):
    files = ROLE | {"site.yml": play(INCLUDE, vars={"port": "nope"})}
    assert audit(files, "--extra-vars", "port=http").verdicts == []


def test_a_role_that_no_playbook_names_has_its_defaults(audit):
    assert audit(ROLE).verdicts == MISSING


def test_a_role_that_a_playbook_names_is_not_read_with_its_defaults(audit):
    assert audit(ROLE | {"site.yml": play(INCLUDE, vars={"port": "http"})}).verdicts == []


@pytest.mark.parametrize(
    "files",
    [
        {
            "site.yml": play({"command": "true", "register": "port"}, INCLUDE),
            "roles/web/defaults/main.yml": "",
        },
        {"site.yml": play(INCLUDE), "group_vars/all.yml": VAULT},
        {"site.yml": play(INCLUDE, vars={"port": "{{ db_password }}", "db_password": "hunter2"})},
        {"site.yml": play(INCLUDE, vars_prompt=[{"name": "port"}])},
        {"site.yml": play({"include_vars": "{{ stage }}.yml"}, INCLUDE), "vars/a.yml": "port: x"},
        {"site.yml": play({"set_fact": {"port": "x"}, "when": "ansible_fqdn"}, INCLUDE)},
    ],
)
def test_an_unknown_value_is_not_guessed(audit, files):
    run = audit(ROLE | files)
    assert run.verdicts == []
    assert "hunter2" not in run.stdout


def test_a_fact_holds_under_the_condition_that_set_it(audit):
    block = {"when": "ansible_fqdn", "block": [{"set_fact": {"port": "x"}}, INCLUDE]}
    assert audit(ROLE | {"site.yml": play(block)}).verdicts == MISSING


def test_an_object_in_a_variable_is_blamed_there(audit):
    task = {"k8s": {"definition": "{{ item }}"}, "loop": "{{ objects }}"}
    files = {"group_vars/all.yml": dump({"objects": [service(target="nope")]})}
    assert audit(files | {"site.yml": play(PODS, task)}).blamed == ["targetPort: nope"]


@pytest.mark.parametrize(
    "hosts", ["[web]\none\n", "[kube_control_plane]\none\n[kube_node]\none\n[etcd]\none\n"]
)
def test_each_inventory_is_one_cluster(audit, hosts):
    files = {"site.yml": play(INCLUDE)}
    for name, port in (("east", "http"), ("west", "nope")):
        files[f"inventory/{name}/hosts.ini"] = hosts
        files[f"inventory/{name}/group_vars/all.yml"] = f"port: {port}"
    run = audit(ROLE | files)
    assert [cluster["name"] for cluster in run.report["clusters"]] == ["east", "west"]
    assert (run.verdicts, run.findings[0]["clusters"]) == (MISSING, ["west"])


def test_a_task_for_one_host_of_a_play_is_found(audit):
    task = INCLUDE | {"when": "inventory_hostname == groups['servers'][0]"}
    files = {"hosts": "[agents]\na\n[servers]\nb\nc\n", "site.yml": play(task)}
    assert audit(ROLE | files).verdicts == MISSING


@pytest.mark.parametrize("tasks", ["- include_tasks: main.yml", "- a: [", "{a: b}"])
def test_broken_tasks_are_no_crash(audit, tasks):
    run = audit({"site.yml": play(PODS, INCLUDE), "roles/web/tasks/main.yml": tasks})
    assert run.report["failures"] == []
    assert ("File/site.yml" in run.gaps) == tasks.startswith("-")


PLUGIN = """
open("ran", "w").close()
class FilterModule:
    def filters(self):
        return {"own": str}
"""


@pytest.mark.parametrize(
    "expression",
    [
        "lookup('pipe', 'touch ran; echo hunter2')",
        "query('ansible.builtin.lines', 'touch ran') | first",
        "lookup('password', 'ran')",
        "lookup('env', 'PORT')",
        "lookup('own', 'a')",
        "'a' | own",
    ],
)
def test_no_plugin_or_command_runs(audit, write, monkeypatch, expression):
    monkeypatch.setenv("PORT", "hunter2")
    write({"hosts.sh": "#!/bin/sh\ntouch ran"})
    Path("hosts.sh").chmod(0o755)
    looping = {"command": "touch ran; kubectl apply -f {{ item }}", "with_pipe": "touch ran"}
    files = {
        "site.yml": play(looping, INCLUDE, vars={"port": f"{{{{ {expression} }}}}"}),
        "ansible.cfg": "[defaults]\ninventory = hosts.sh\nvault_password_file = hosts.sh",
        "lookup_plugins/own.py": PLUGIN,
        "filter_plugins/own.py": PLUGIN,
    }
    run = audit(ROLE | files)
    assert (run.verdicts, run.report["objects"]) == ([], 2)
    assert "hunter2" not in run.stdout + run.stderr
    assert not Path("ran").exists()


def test_a_playbook_that_a_test_imports_is_still_deployed(audit):
    files = {
        "site.yml": play(INCLUDE),
        "tests/smoke.yml": dump([{"import_playbook": "../site.yml"}]),
        "other.yaml": dump(service(name="other", namespace="other")),
    }
    assert MISSING[0] in audit(ROLE | files).verdicts
