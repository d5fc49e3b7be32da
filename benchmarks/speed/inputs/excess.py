"""Input past reason. Each case is made on demand, and names the file and the cause to expect."""

from collections.abc import Callable, Mapping
from typing import NamedTuple


class Case(NamedTuple):
    path: str
    content: Callable[[], str]
    cause: str
    beside: Mapping[str, str] = {}


_OBJECT = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: big, namespace: other}\n"
_JSON = '{"apiVersion": "v1", "kind": "List", "items": '
_CHART = {"chart/Chart.yaml": "apiVersion: v2\nname: big\nversion: 1.0.0\n"}
_HOSTS = "[kube_control_plane]\nn1\n[etcd]\nn1\n[kube_node]\nn1\n"
_VARIABLES = "inventory/group_vars/k8s_cluster.yml"


def _aliases(levels: int) -> str:
    lines = (f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(levels))
    return f"a0: &a0 x\n{''.join(lines)}"


def _jinja(expression: str, cause: str) -> Case:
    text = f'kube_pods_subnet: "{expression}"\n'
    return Case(_VARIABLES, lambda: text, cause, {"inventory/hosts.ini": _HOSTS})


def _render(template: str, cause: str) -> Case:
    files = {"chart/templates/a.yaml": template}
    return Case("chart/Chart.yaml", lambda: _CHART["chart/Chart.yaml"], cause, files)


def _build(text: str, cause: str, **beside: str) -> Case:
    files = {f"app/{name}.yaml": content for name, content in beside.items()}
    return Case("app/kustomization.yaml", lambda: text, cause, files)


def _named_file(section: str, content: Callable[[], str], cause: str) -> Case:
    files = {"app/kustomization.yaml": f"bases: [b.yaml]\n{section}", "app/b.yaml": _OBJECT}
    return Case("app/a.yaml", content, cause, files)


def _doubling(section: str, cause: str, manifest: str = _OBJECT, levels: int = 20) -> Case:
    """Each level uses the next twice, under two prefixes."""
    files = {f"{levels}/kustomization.yaml": "resources: [a.yaml]", f"{levels}/a.yaml": manifest}
    for level in range(levels):
        files[f"{level}/kustomization.yaml"] = f"{section}: [a, b]"
        for side in "ab":
            text = f"namePrefix: {side}\nresources: [../../{level + 1}]"
            files[f"{level}/{side}/kustomization.yaml"] = text
    top = files.pop("0/kustomization.yaml")
    return Case("0/kustomization.yaml", lambda: top, cause, files)


def _objects(count: int) -> str:
    return "---\n".join(_OBJECT.replace("big", f"a{number}") for number in range(count))


def _copies(count: int) -> str:
    """A JSON patch of which each operation doubles the object."""
    return "".join(f"- {{op: copy, from: /data, path: /data/a{n}}}\n" for n in range(count))


_PATCHED = "resources: [a.yaml]\npatches: [{path: b.yaml, target: {kind: ConfigMap}}]"

QUICK = {
    "lines": Case("a.yaml", lambda: _OBJECT + "#\n" * 3_000_000, "3,000,000 lines"),
    "values on one line": Case("a.json", lambda: _JSON + "[" + "0," * 3_000_001, "3,000,000"),
    "documents": Case("a.yaml", lambda: _OBJECT + "---\n" * 200_001, "200,000 documents"),
    "broken documents": Case("a.yaml", lambda: f"{_OBJECT}]\n---\n" * 5000, "over 100 documents"),
    "nesting": Case("a.yaml", lambda: f"{_OBJECT}data: {'[' * 100_000}", "deeper than 200"),
    "nesting in JSON": Case(
        "a.json", lambda: _JSON + '{"a":' * 10_000 + "1" + "}" * 10_001, "deeper than 200"
    ),
    "aliases": Case("a.yaml", lambda: _OBJECT + _aliases(12), "aliases expand"),
    "aliases in values": Case("chart/values.yaml", lambda: _aliases(12), "aliases expand", _CHART),
    "aliases over documents": Case(
        "a.yaml", lambda: f"{_OBJECT}{_aliases(6)}---\n" * 2, "aliases expand"
    ),
    "aliases of a long text": Case(
        "a.yaml", lambda: f"{_OBJECT}a: [&a {'x' * 100_000}{', *a' * 1000}]", "aliases expand"
    ),
    "aliases in a resource": _named_file(
        "resources: [a.yaml]", lambda: _OBJECT + _aliases(12), "aliases expand"
    ),
    "aliases in a patch": _named_file(
        "patches: [path: a.yaml]", lambda: _OBJECT + _aliases(12), "aliases expand"
    ),
    "doubling bases": _doubling("resources", "5,000 uses", "{}"),
    "doubling a large base": _doubling("resources", "64,000,000", f"{_OBJECT}a: {'x' * 2**20}"),
    "doubling many objects": _doubling("resources", "3,000 objects", _objects(100)),
    "objects in a build": _build("resources: [a.yaml]", "3,000 objects", a=_objects(3001)),
    "missing resources": _build(f"resources: {list(map(str, range(2000)))}", "1,000 inputs"),
    "long kustomization": _build(f"images: [{'a, ' * 200_000}]", "200,000 values"),
    "recursive alias": Case("a.yaml", lambda: _OBJECT + "data: &a {a: *a}", "no complete anchor"),
    "blank lines": Case("a.yaml", lambda: _OBJECT + "\n" * 500_000 + "]", "invalid YAML"),
    "host range": Case("hosts.ini", lambda: f"{_HOSTS}n[0:99999999999]\n", "10,000 hosts"),
    "Jinja loops": _jinja("{% for a in range(9999) %}" * 3 + "{% endfor %}" * 3, "too much work"),
    "Jinja values": _jinja("{{ 'a' * 9999999999 }}", "over 1,000,000"),
    "regular expression": _jinja("{{ 'aab' | regex_replace('(a+)+$', '') }}", "take too long"),
    "open braces in a dump": Case(
        "nodes/n1/nft.txt", lambda: "table ip a {\n" + "chain a {\n" * 50_000, "cut off"
    ),
}
SLOW = {
    "file size": Case("a.yaml", lambda: f"{_OBJECT}a: {'x' * 2**27}", "128 MiB"),
    "render time": _render("{{ range until 99999 }}" * 2 + "{{ end }}" * 2, "processor time"),
    "render memory": _render(
        '{{ $a := "x" }}{{ range until 44 }}{{ $a = print $a $a }}{{ end }}', "GiB of memory"
    ),
    "build time": _doubling("resources", "processor time", _objects(23), levels=7),
    "doubling patch": _build(_PATCHED, "no result", a=_OBJECT + "data: {}", b=_copies(40)),
    "doubling transformers": _doubling("transformers", "5,000 uses"),
    "aliases within the limit": _doubling("resources", "no result", _OBJECT + _aliases(6), 6),
}
# Large files that are not Kubernetes, for which nothing is to be said.
PASSED_OVER = {
    "data set of 200 MB": Case("a.json", lambda: "[" + '{"kind": "cat"},' * 12_500_000 + "{}]", ""),
    "3,000,000 commas": Case("a.json", lambda: '{"kind": [' + "0," * 3_000_001 + "0]}", ""),
}
