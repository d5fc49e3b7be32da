"""The same inventories, read by the plugin and by the real ansible-core."""

import json
import os
import random
import subprocess
import sys
from pathlib import Path

import netaddr
import pytest
import yaml

from auditor.api import Unreadable
from tests.kubespray.conftest import HOSTS, inventory_of

# Reads every job in one process, since starting Ansible takes a second.
ORACLE = """
import json, sys
from ansible.inventory.manager import InventoryManager
from ansible.parsing.dataloader import DataLoader
from ansible.plugins.loader import init_plugin_loader
from ansible.vars.manager import VariableManager

init_plugin_loader()
results = []
for path in sys.argv[1:]:
    try:
        loader = DataLoader()
        inventory = InventoryManager(loader, [path])
        manager = VariableManager(loader, inventory)
        hosts = {}
        for host in inventory.get_hosts():
            found = manager.get_vars(host=host, include_hostvars=False)
            hosts[host.name] = {
                name: value
                for name, value in found.items()
                if name.startswith("t_") or name in ("group_names", "ansible_port")
            }
        results.append({"hosts": hosts, "groups": inventory.get_groups_dict()})
    except Exception:
        results.append(None)
print(json.dumps(results))
"""


def run_ansible(*arguments):
    home = Path("ansible-home").absolute()
    environment = os.environ | {
        "ANSIBLE_HOME": str(home),
        "ANSIBLE_INVENTORY_UNPARSED_FAILED": "true",
        "ANSIBLE_INVENTORY_ENABLED": "yaml,ini",
        "LC_ALL": "C.UTF-8",
    }
    done = subprocess.run(
        [sys.executable, *arguments],
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def ansible_reads(*hosts_files):
    return json.loads(run_ansible("-c", ORACLE, *hosts_files))


def assert_same(cluster, expected):
    inventory = inventory_of(cluster)
    assert set(inventory.hosts.hosts) == set(expected["hosts"])
    names = {name for variables in expected["hosts"].values() for name in variables}
    for host in inventory.hosts.hosts.values():
        variables = inventory.variables(host)
        found = {name: variables[name].value for name in names if variables[name].stated}
        found["group_names"] = variables["group_names"].value
        assert json.dumps(found, sort_keys=True) == json.dumps(
            expected["hosts"][host.name], sort_keys=True
        ), host.name
    for group, members in expected["groups"].items():
        if group not in ("all", "ungrouped"):
            assert [host.name for host in inventory.members(group)] == members, group


INI = r"""
    loose t_a=1
    [all]
    m[01:05:2] t_int=5 t_octal=010 t_true=True t_word=true t_list=[1,2] t_none=None
    n[a:c]:2222 t_quoted="a b" t_twice="'5'" t_cut=a#b t_lost=1
    r[1:2]-[:1].example t_map="{'a': (1, 2)}" t_empty= t_equals=a=b t_float=1.30
    [2001:db8::1]:22 t_escape='a\d' t_dots=... t_version=1.2.3 t_near=1in
    2001:db8::2 t_space=a\ b

    ; a comment
    [kube_control_plane]  # another
    m03 t_int=6
    m01

    [kube_node:vars]
    t_group = a b # not a comment
    t_typed=[1, 'x']
    t_text="quoted"

    [k8s_cluster:children]
    kube_node
    kube_control_plane # trailing

    [kube_node]
    n[a:b]:2200
    [kube_node:children]
    gpu
    [gpu]
    m05
    [all:vars]
    t_group=weak
"""

YAML = """
    all:
      vars: {t_all: 1, t_yes: yes, t_y: y, t_octal: 010, t_time: 22:22, t_float: 1.30, t_exp: 1e3}
      hosts:
        m[1:3]: &shared
          t_host: {a: 1}
        other:2222:
          <<: *shared
          t_more: off
      children:
        k8s_cluster:
          vars: {t_all: 2}
          children:
            kube_control_plane:
              hosts: m2
            kube_node:
              unknown: {a: 1}
              hosts:
                m3: {t_host: {b: 2}}
                m1:
    etcd:
      children: kube_control_plane
      hosts:
"""

FILES = {
    "group_vars/all/10.yml": "t_order: ten\nt_ten: 1",
    "group_vars/all/9.yml": "t_order: nine",
    "group_vars/all/deep/er/x.yaml": "t_deep: 1",
    "group_vars/all/dotted.d/x.yml": "t_dotted: 1",
    "group_vars/all/plain": "t_plain: 1",
    "group_vars/all/a.json": '{"t_json": [1, null]}',
    "group_vars/all/.hidden.yml": "t_hidden: 1",
    "group_vars/all/old.yml.bak": "t_bak: 1",
    "group_vars/all/old~": "t_tilde: 1",
    "group_vars/all/empty.yml": "---\n# nothing\n",
    "group_vars/all.yml": "t_behind_folder: 1",
    "group_vars/kube_node.yml": "t_extension: yml\nt_repeated: 1\nt_repeated: 2",
    "group_vars/kube_node.yaml": "t_extension: yaml\nt_behind_yml: 1",
    "group_vars/nobody.yml": "t_nobody: 1",
    "host_vars/w1/a.yml": "t_order: own",
    "host_vars/w2": "t_order: bare",
}


@pytest.mark.parametrize(
    "files",
    [
        {"hosts.ini": INI},
        {"hosts.yaml": YAML},
        {"hosts.json": json.dumps(yaml.safe_load(YAML))},
        {"hosts": HOSTS} | FILES,
    ],
    ids=["ini", "yaml", "json", "files"],
)
def test_hosts_groups_and_variables(load, files):
    cluster = load(files, "2.26")
    assert_same(cluster, *ansible_reads(next(iter(files))))


def random_inventory(chance):
    """Groups nested at random, with four variables set at random in every possible place."""
    groups = ["kube_control_plane", "a", "b", "c", "d", "e"]
    chance.shuffle(groups)
    hosts = ["h1", "h2", "h3", "h4"]

    def variables(place):
        return {f"t_{n}": f"{place}/{n}" for n in range(4) if chance.random() < 0.25}

    tree = {"all": {"vars": variables("all"), "hosts": {host: variables(host) for host in hosts}}}
    for index, group in enumerate(groups):
        priority = {"ansible_group_priority": chance.randint(0, 3)} if chance.random() < 0.3 else {}
        tree[group] = {
            "hosts": {host: variables(f"{group}/{host}") for host in chance.sample(hosts, 2)},
            "children": {child: None for child in groups[index + 1 :] if chance.random() < 0.25},
            "vars": variables(group) | priority,
        }
    if chance.random() < 0.5:
        files = {"hosts.yml": yaml.safe_dump(tree, sort_keys=False)}
    else:
        files = {"hosts.ini": "\n".join(ini_lines(tree))}
    for folder, names in (("group_vars", ["all", *groups]), ("host_vars", hosts)):
        for name in names:
            for path in chance.sample([f"{name}.yml", f"{name}.json", f"{name}/x.yml"], 2):
                files[f"{folder}/{path}"] = json.dumps(variables(f"{folder}/{path}"))
    return files


def ini_lines(tree):
    for group, body in tree.items():
        yield f"[{group}:children]"
        yield from body.get("children", ())
        yield f"[{group}]"
        for host, own in body["hosts"].items():
            yield " ".join([host, *(f"{name}={value}" for name, value in own.items())])
        yield f"[{group}:vars]"
        yield from (f"{name}={value}" for name, value in body["vars"].items())


def test_precedence_in_random_inventories(load):
    clusters = {}
    for seed in range(60):
        files = {
            f"{seed}/{path}": text for path, text in random_inventory(random.Random(seed)).items()
        }
        clusters[next(iter(files))] = load(files, "2.26", root=str(seed))
    for cluster, expected in zip(clusters.values(), ansible_reads(*clusters), strict=True):
        assert_same(cluster, expected)


BROKEN = [
    ("hosts.ini", "[kube_control_plane]\na b\n", 2),
    ("hosts.ini", "[kube_control_plane]\na x='b\n", 2),
    ("hosts.ini", "[kube_control_plane]\na[1:]\n", 2),
    ("hosts.ini", "[kube_control_plane]\na[01:100]\n", 2),
    ("hosts.ini", "[kube_control_plane]\na[z:b]\n", 2),
    ("hosts.ini", "[kube_control_plane]\na[1:3:0]\n", 2),
    ("hosts.ini", "[kube_control_plane]\na:\n", 2),
    ("hosts.ini", "[kube_control_plane]\na\n[x y]\n", 3),
    ("hosts.ini", "[kube_control_plane]\na\n[x:child]\n", 3),
    ("hosts.ini", "[kube_control_plane]\na\n[x:vars]\nb=1\n", 3),
    ("hosts.ini", "[kube_control_plane]\na\n[all:vars]\nb\n", 4),
    ("hosts.ini", "[kube_control_plane]\na\n[x:children]\ny\n", 4),
    ("hosts.ini", "[kube_control_plane:children]\nkube_control_plane\n", 2),
    ("hosts.yml", "kube_control_plane:\n  hosts: [a]\n", 2),
    ("hosts.yml", "kube_control_plane:\n  hosts:\n    a: b\n", 3),
    ("hosts.yml", "kube_control_plane:\n  hosts:\n    a: {{ b }}\n", 3),
    ("hosts.yml", "kube_control_plane:\n  hosts: a\n---\nb: {}\n", 4),
    ("hosts.yml", "kube_control_plane:\n  hosts: a\n  vars: {ansible_group_priority: x}\n", 3),
]


def test_what_ansible_refuses_is_a_finding_at_its_line(load):
    paths = []
    for number, (name, text, line) in enumerate(BROKEN):
        paths.append(f"{number}/{name}")
        (fault,) = load({paths[-1]: text}, root=str(number)).facts(Unreadable)
        assert fault.at.locate().line == line, text
    assert ansible_reads(*paths) == [None] * len(BROKEN)


TEMPLATES = [
    "{{ number }}",
    "{{ mapping }}",
    "{{ chained }}-{{ number + 1 }}",
    "{{ inventory_hostname }}/{{ inventory_hostname_short }}/{{ ansible_host }}",
    "{{ group_names }}",
    "{{ groups['kube_node'] | map('extract', hostvars, 'ip') | list }}",
    "{{ hostvars[groups.kube_control_plane[0]].ip }}",
    "{{ hostvars['w2'].missing | default('none') }}",
    "{{ inventory_hostname in groups['kube_node'] }}",
    "{{ missing | default(number) }}",
    "{{ missing.a.b | d('deep') }}",
    "{{ needs_missing | default('fallback') }}",
    "{{ '' | default('empty', true) }}",
    "{{ missing is defined }}",
    "{{ number if true else cycle }}",
    "{{ ['yes', 'no', 'True', '1', 0, 'on'] | map('bool') | list }}",
    "{{ 'x' if text_false else 'y' }}",
    "{{ mapping | combine({'b': {'d': 2}}) }}",
    "{{ mapping | combine({'b': {'d': 2}}, recursive=true) }}",
    "{{ mapping | dict2items | selectattr('key', 'eq', 'a') | items2dict }}",
    "{{ [1, [2, [3, none]]] | flatten }}",
    "{{ [1, [2, [3]]] | flatten(levels=1) }}",
    "{{ [3, 1, 3] | unique | union([2]) | difference([1]) | sort }}",
    "{{ [1, 2] | intersect([2, 3]) }}",
    "{{ (number > 3) | ternary('big', 'small') }}",
    r"{{ 'v1.29.5' | regex_replace('^v(\d+)\.(\d+).*$', '\1-\2') }}",
    r"{{ 'node12' | regex_search('[0-9]+') | int }}",
    r"{{ ip is match('^(\d+\.){3}\d+$') }}",
    "{{ 'a1b22' | regex_findall('[0-9]+') }}",
    "{{ ['1.9.0' is version('1.28', '<'), 'v1.28.1' is version('v1.28.1', 'ge')] }}",
    "{{ ip.split('.')[:3] | join('.') }}.200",
    "{{ '%s=%03d' | format('a', number) }} {{ '%s!' % ip }}",
    "{{ ip | split('.') | last | replace('1', '2') | upper ~ '-' * 3 }}",
    "{{ ','.join(groups.kube_node) }} {{ '7'.zfill(3) }}",
    "{{ mapping | to_json | from_json }}",
    "{{ dict(['a', 'b'] | zip([1, 2])) }}",
    "{{ lookup('vars', 'num' ~ 'ber') }}",
    "{{ '/a/b' | dirname }} {{ '/a/b' | ansible.builtin.basename }}",
    "{% for n in range(3) if n %}{{ loop.index }}:{{ n }}{{ ',' if not loop.last }}{% endfor %}",
    "{% for key, value in mapping.items() %}{{ key }} {% endfor %}",
    "{% set found = [] %}{% for h in groups.kube_node %}{% set _ = found.append(h) %}"
    "{% endfor %}{{ found }}",
    "{% set ns = namespace(n=0) %}{% for _ in [1, 2] %}{% set ns.n = ns.n + 1 %}{% endfor %}"
    "{{ ns.n }}",
    "{% macro twice(x) %}{{ x }}{{ x }}{% endmacro %}<{{ twice('a') }}>",
    "{% if number %}\nyes\n{% endif %}\n",
    "a{# comment #}b",
    ["{{ number }}", {"k": "{{ ip }}"}],
]


def test_jinja_and_extra_vars(load):
    variables = {f"t_{number}": template for number, template in enumerate(TEMPLATES)}
    inputs = {
        "number": 5,
        "mapping": {"a": 1, "b": {"c": "{{ number }}"}},
        "chained": "{{ ip }}",
        "needs_missing": "{{ missing }}",
        "cycle": "{{ cycle }}",
        "text_false": "false",
        "t_pair": "overridden",
    }
    names = [*variables, "t_unsafe", "t_pair", "t_spaced", "t_jinja", "t_json", "t_file"]
    result = {name: f"{{{{ {name} }}}}" for name in names}
    task = {"copy": {"content": "{{ result | to_json }}", "dest": "{{ playbook_dir }}/out.json"}}
    play = {"hosts": "w1", "gather_facts": False, "vars": {"result": result}, "tasks": [task]}
    extra = (
        "t_pair=false t_spaced='a b' t_jinja={{ number + 1 }} t_file=early",
        '{"t_json": false}',
        f"@{Path('extra.yml').absolute()}",
    )
    files = {
        "hosts.ini": HOSTS,
        "group_vars/all.yml": yaml.safe_dump(inputs | variables) + "t_unsafe: !unsafe '{{ ip }}'",
        "extra.yml": "t_file: [late]",
        "play.yml": json.dumps([play]),
    }
    inventory = inventory_of(load(files, extra_vars=extra))
    flags = [
        f"--extra-vars={item}" for item in (*extra, f"ansible_python_interpreter={sys.executable}")
    ]
    run_ansible("-m", "ansible", "playbook", "-i", "hosts.ini", "-c", "local", *flags, "play.yml")
    ours = inventory.variables(inventory.hosts.hosts["w1"])
    for name, expected in json.loads(Path("out.json").read_text()).items():
        assert ours[name].value == expected, variables.get(name, name)


@pytest.mark.parametrize("cidr", ["10.233.0.0/18", "192.168.1.64/26", "fd85:ee78::1000/116"])
def test_address_arithmetic_matches_netaddr(configured, cidr):
    """`ansible.utils` is no part of ansible-core, but netaddr does its arithmetic."""
    network = netaddr.IPNetwork(cidr)
    expected = {
        "ipaddr('net') | ansible.utils.ipaddr(3) | ipaddr('address')": str(network[3]),
        "ipaddr(-2)": f"{network[-2]}/{network.prefixlen}",
        "ipaddr('size')": network.size,
        "ipaddr('netmask')": str(network.netmask),
        "nthhost(10) | ipmath(5)": str(network[15]),
        "ipv6": network.version == 6 and cidr,
    }
    variables = {f"v{n}": f"{{{{ '{cidr}' | {query} }}}}" for n, query in enumerate(expected)}
    inventory = inventory_of(configured(json.dumps(variables)))
    assert [inventory[name].value for name in variables] == list(expected.values())


GROUP_BY = {
    # Up to 2.26 each old name has a play of its own; from 2.27 one task tests them all at once.
    "2.26": {
        "kube_control_plane": ["kube-master"],
        "kube_node": ["kube-node"],
        "k8s_cluster": ["k8s-cluster"],
    },
    "2.31": {
        "kube_control_plane": ["kube-master"],
        "kube_node": ["kube-node"],
        "k8s_cluster": ["kube_node", "kube_control_plane"],
    },
}


@pytest.mark.parametrize("release", GROUP_BY)
def test_groups_made_while_the_play_runs(load, release):
    groups = ["etcd", "k8s-cluster", "k8s_cluster", "kube-node", "kube_control_plane", "kube_node"]
    pairs = [f"t_{a}_{b}" for a in range(len(groups)) for b in range(a, len(groups))]
    files = {
        f"group_vars/{group}.yml": json.dumps(
            {name: group for name in pairs if str(number) in name.split("_")}
        )
        for number, group in enumerate(groups)
    }
    files["hosts.ini"] = (
        "[kube_control_plane]\nnew\n[kube_node]\nnew\n[etcd]\nnew\n"
        "[kube-master]\nold\n[kube-node]\nold\n[k8s-cluster:children]\nkube-master\nkube-node\n"
    )
    regroup = {
        "group_by": {"key": "{{ item[0] }}"},
        "when": "item[1] | select('in', group_names) | list | length > 0",
        "loop": list(GROUP_BY[release].items()),
    }
    result = {name: f"{{{{ {name} | default('') }}}}" for name in pairs}
    dest = "{{ playbook_dir }}/{{ inventory_hostname }}.json"
    save = {"copy": {"content": "{{ result | to_json }}", "dest": dest}}
    play = {"hosts": "all", "gather_facts": False, "vars": {"result": result}}
    files["play.yml"] = json.dumps([play | {"tasks": [regroup]}, play | {"tasks": [save]}])
    inventory = inventory_of(load(files, release))
    python = f"--extra-vars=ansible_python_interpreter={sys.executable}"
    run_ansible("-m", "ansible", "playbook", "-i", "hosts.ini", "-c", "local", python, "play.yml")
    for host in inventory.hosts.hosts.values():
        ours = {name: inventory.variables(host)[name].field.text for name in pairs}
        assert ours == json.loads(Path(f"{host.name}.json").read_text())
