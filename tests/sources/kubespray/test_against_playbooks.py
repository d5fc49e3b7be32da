"""Values that exist only during a play, from the plugin and from the real ansible-core."""

import json
import re
from base64 import b64decode
from pathlib import Path

import netaddr
import pytest
import yaml

from tests.sources.kubespray.conftest import HOSTS, inventory_of
from tests.sources.kubespray.real_ansible import run_ansible

# A module that writes a file would start further Pythons.
SHOW = {"debug": {"msg": "RESULT {{ inventory_hostname }} {{ result | to_json | b64encode }}"}}


def played(*flags):
    """Each host's `result`."""
    said = run_ansible(
        "-m", "ansible", "playbook", "-i", "hosts.ini", "-c", "local", *flags, "play.yml"
    )
    shown = re.findall(r'RESULT (\S+) (.*)"', said)
    return {host: json.loads(b64decode(result)) for host, result in shown}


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
    "{{ ['a', 'A', 1, 1.0] | unique }}",
    "{{ ['a', 'A'] | difference(['a']) }}",
    "{{ '1.2-a' is version('1.2.a', '==') }}",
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
    play = {"hosts": "w1", "gather_facts": False, "vars": {"result": result}, "tasks": [SHOW]}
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
    results = played(*(f"--extra-vars={item}" for item in extra))
    ours = inventory.variables(inventory.hosts.hosts["w1"])
    for name, expected in results["w1"].items():
        assert ours[name].value == expected, variables.get(name, name)


@pytest.mark.parametrize("cidr", ["10.233.0.0/18", "192.168.1.64/26", "fd85:ee78::1000/116"])
def test_address_arithmetic_matches_netaddr(configured, cidr):
    """`ansible.utils` is no part of ansible-core, but netaddr does its arithmetic."""
    network = netaddr.IPNetwork(cidr)
    expected = {
        "ipaddr('net') | ansible.utils.ipaddr(3) | ipaddr('address')": str(network[3]),
        "ipaddr(-2)": f"{network[-2]}/{network.prefixlen}",
        "ipaddr('address')": str(network.ip) if network.version == 6 else None,
        "upper | ipaddr": str(network),
        "ipaddr('size')": network.size,
        "ipaddr('netmask')": str(network.netmask),
        "nthhost(10) | ipmath(5)": str(network[15]),
        "ipv6": network.version == 6 and str(network),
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
    play = {"hosts": "all", "gather_facts": False, "vars": {"result": result}}
    files["play.yml"] = json.dumps([play | {"tasks": [regroup]}, play | {"tasks": [SHOW]}])
    inventory = inventory_of(load(files, release))
    results = played()
    for host in inventory.hosts.hosts.values():
        ours = {name: inventory.variables(host)[name].field.text for name in pairs}
        assert ours == results[host.name]
