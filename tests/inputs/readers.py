"""The parsers of our own, each with an example. Each gives the places that it found."""

from collections.abc import Callable, Iterator
from functools import wraps

from auditor.api import Field, InputError, Location, SourceFile, Version, parse, parse_embedded
from auditor.documents.dialects import ANSIBLE, KUBECTL
from auditor.documents.fields import Document
from auditor.model.policy_peers import Holder
from auditor.model.rulesets import DumpFile
from auditor.network.dns.corefile import parse_corefile
from auditor.sources.ansible.hosts_formats import read_ini_hosts, read_yaml_hosts
from auditor.sources.ansible.jinja.budget import Budget
from auditor.sources.ansible.jinja.templates import evaluate
from auditor_plugins.deployers.helmfile.templates.output import Excerpt, read_output
from auditor_plugins.deployers.helmfile.templates.translation import translate, without_actions
from auditor_plugins.products.cni import calico_selectors
from auditor_plugins.sources.dumps import loading as dumps
from auditor_plugins.sources.dumps.drafts import Shared
from auditor_plugins.sources.helm.parameters import read_parameters, set_arguments
from auditor_plugins.sources.helm.ranges import in_range
from auditor_plugins.sources.helm.steadying import steady
from auditor_plugins.sources.helm.syntax import only_definitions, statements
from tests.inputs.file_readers import FILE_READERS

Reader = Callable[[SourceFile], list[Location]]


def reader(read: Callable[[SourceFile], Iterator[Field]]) -> Reader:
    @wraps(read)
    def places(source: SourceFile) -> list[Location]:
        try:
            return [field.locate() for field in read(source) or ()]
        except InputError as error:
            return [error.location]

    return places


def _below(field: Field, depth: int = 4) -> Iterator[Field]:
    yield from (field, field.key)
    for child in [*field, *(value for _, value in field.items())][: 4 * bool(depth)]:
        yield from _below(child, depth - 1)


def _holding(source: SourceFile) -> Field:
    return Field.at(source.start(), "text", source.text)


@reader
def _documents(source):
    for item in (*parse(source, KUBECTL), *parse(source, ANSIBLE)):
        is_document = isinstance(item, Document)
        yield from _below(item.root if is_document else Field.at(item.location, "error"))
    yield from _below(parse_embedded(_holding(source)))


@reader
def _corefile(source):
    corefile = parse_corefile(text := _holding(source), [text], {})
    for zone in corefile.zones:
        zone.port_number(53)
        yield zone.at
    yield from (word for block in corefile.blocks for line in block.body for word in line.words)


@reader
def _dump(source):
    return _dumped(source, "nodes/a/rules.txt")


@reader
def _session(source):
    return _dumped(source, "ticket.txt")


def _dumped(source, path):
    facts = dumps._read_file(source.text, DumpFile(path, lambda: source), Shared())
    return [fact.at for fact in facts if isinstance(getattr(fact, "at", None), Field)]


@reader
def _ini_hosts(source):
    return [group.at for group in read_ini_hosts(source).groups.values() if group.at]


@reader
def _yaml_hosts(source):
    return [group.at for group in read_yaml_hosts(source).groups.values() if group.at]


@reader
def _jinja(source):
    with Budget().evaluation():
        evaluate(source.text, {"net": "10.0.0.0/24", "names": ["a", "b"], "map": {"a": 1}})


@reader
def _helm_template(source):
    list(statements(source))
    only_definitions(source.text)
    steady(source.text.encode())


@reader
def _helm_parameter(source):
    name, _, value = source.text.partition(" = ")
    entry = Field.at(source.start(), "parameter", {"name": name, "value": value})
    for parameter in read_parameters([entry]):
        list(set_arguments(parameter.root.value))
        yield parameter.root


@reader
def _helmfile_template(source):
    translate(source.text)
    translate(source.text, marked=True)
    excerpt, values = Excerpt(source, source.text), Field.at(source.start(), "values", {})
    for root in read_output(without_actions(source.text), excerpt, KUBECTL).roots(excerpt, values):
        yield from _below(root)


@reader
def _calico_selector(source):
    calico_selectors.parse(_holding(source), next(iter(Holder)))


@reader
def _version_range(source):
    in_range("1.2.3", source.text)
    Version.newest_in(source.text)


_SESSION = """\
me@desk:~$ kubectl -n shop get svc,ep,po -l app=web -o wide
NAME   TYPE           CLUSTER-IP   EXTERNAL-IP   PORT(S)        AGE   SELECTOR
web    LoadBalancer   10.96.4.7    <pending>     80:30080/TCP   12d   app=web

NAME ENDPOINTS AGE
web 10.x.1.5:8080,[fd00::1]:80 + 1 more... 1h

NAME READY STATUS RESTARTS AGE IP NODE
web-1 1/1 Running 3 (2m ago) 9h 10.244.1.5 n1
$ k get no,netpol -o wide
NAME STATUS ROLES AGE VERSION OS-IMAGE KERNEL-VERSION
n1 NotReady <none> 3d v1.32.1 Ubuntu 24.04 LTS 6.8.0

NAME POD-SELECTOR AGE
wall app in (a,b) 1h
$ kubectl -n shop get svc web -o jsonpath={.spec.externalTrafficPolicy}
Local
$ kubectl describe svc db
Name: db
Selector: app=db
Type: ClusterIP
IP: 10.96.4.8
Port: sql 5432/TCP
Endpoints: <none>
$ kubectl get svc a -o yaml
apiVersion: v1
kind: Service
metadata: {name: a}
$ ssh me@n2 sudo iptables-save | grep web
-A KUBE-SVC-A -m comment --comment "shop/web:http -> 10.244.1.5:8080" -j KUBE-SEP-B
root@n1:~# ipvsadm -Ln -t 10.96.4.7:80
TCP  10.96.4.7:80 rr
"""
_LISTING = """\
Chain FORWARD (policy DROP 0 packets, 0 bytes)
 pkts bytes target prot opt in out source destination
 1K 2M ACCEPT tcp -- !cni0 * 10.0.0.0/8 0.0.0.0/0 /* a */ ctstate NEW tcp dpt:80
2: eth0@if3: <BROADCAST,UP> mtu 1450 qdisc noqueue state UP
"""
_HELMFILE = """\
{{- $a := env "A" | default (.Values | get "b.c" `d`) }}{{/* e */}}
releases:
{{ range $i, $r := .Values.all -}}
  - name: {{ $r.name | quote }}
    values: [{{ tpl (readFile "f") . }}, "{{`{{ .Release.Name }}`}}"]
{{ else if eq 1 (exec "g" (list 'h')) }}{{ template "i" . }}{{ end }}
"""
_IPTABLES = """\
*nat
:PREROUTING ACCEPT [0:0]
:A - [0:0]
[1:2] -A PREROUTING ! -s 10.0.0.0/8 -i eth+ -p tcp -m multiport --dports 80,90:99 -g A
-A A -m statistic --mode random --probability 0.5 -j DNAT --to-destination 10.0.0.1:80
-A A -m comment --comment "a b" -m mark --mark 0x1/0x1 -j MARK --set-xmark 0x4/0x4
-A A -m conntrack --ctstate NEW -m addrtype --dst-type LOCAL -m set --match-set S dst,dst -j REJECT
COMMIT
"""
_NFT = """\
table ip a {
 map m {
  type ipv4_addr . inet_proto . inet_service : verdict
  elements = { 10.0.0.1 . tcp . 80 : goto c,
   10.0.0.2 . udp . 53 : drop }
 }
 chain c {
  type nat hook prerouting priority dstnat - 10; policy accept;
  ip daddr . meta l4proto . th dport vmap @m
  ip saddr != 10.0.0.0/8 tcp dport { 80, 90-99 } meta mark set meta mark | 0x4000
  numgen random mod 2 vmap { 0 : goto c, 1 : goto d }
  iifname "cni*" ct state new meta mark & 0x1 == 0x1 dnat to 10.0.0.3:80
 }
}
"""
_IPVS = """\
IP Virtual Server version 1.2.1 (size=4096)
Prot LocalAddress:Port Scheduler Flags
TCP  10.96.0.1:443 rr
  -> 10.0.0.1:6443  Masq  1  0  0
-A -u [fd00::1]:53 -s rr
-a -u [fd00::1]:53 -r [fd00::2]:53 -m -w 1
net.ipv4.ip_forward = 1
"""
READERS: dict[str, tuple[Reader, str]] = {
    "yaml": (
        _documents,
        "a: &a {b: [0x1, 1:30, 'c']}\nd:\n  <<: *a\n  e: !!int 3\n---\n- |\n  f\n",
    ),
    "json": (_documents, '{"a": [1, 2.5e3, null, {"b": "\\ud83d\\ude00"}]}\n[true]'),
    "corefile": (_corefile, '.:53, tls://a {\n forward . "10.0.0.1" { # b\n max 1\n }\n}\n'),
    "iptables": (_dump, _IPTABLES),
    "nft": (_dump, _NFT),
    "ipvs": (_dump, _IPVS),
    "ini-hosts": (
        _ini_hosts,
        "n[01:03]:22 a=1 b='[1, {2: 3}]' # c\n[g]\nn[a:c]\n[g:vars]\nx = 1\n[h:children]\ng\n",
    ),
    "yaml-hosts": (
        _yaml_hosts,
        "all:\n hosts:\n  n[1:2]: {a: 1}\n vars: {ansible_group_priority: 2}\n children: {g: }\n",
    ),
    "jinja": (
        _jinja,
        "{% for n in names if n is match('a+') %}{{ net | ipaddr(3) | regex_replace('/.*', n) }}"
        "{{ '%s' % (map | combine({'b': 2 ** 3}) | to_json) ~ names[1:] | join(',') }}{% endfor %}",
    ),
    "helm-template": (
        _helm_template,
        '{{- define "a" }}{{ if .b }}{{/* c */}}{{ else }}{{ now | f `}}` }}{{ end }}{{ end -}}\n',
    ),
    "helm-parameter": (_helm_parameter, "a.b[1].c\\.d = {1,true,e\\,f}"),
    "session": (_session, _SESSION),
    "iptables-listing": (_dump, _LISTING),
    "helmfile": (_helmfile_template, _HELMFILE),
    "calico-selector": (
        _calico_selector,
        "!(a == 'b' || has(c)) && d not in {'e', \"f\"} && g starts with 'h' && all()",
    ),
    "version-range": (_version_range, ">=1.2.0-0, <2 || ~1.x || ^0.3 || 1.0 - 1.4.*"),
    **{name: (reader(read), example) for name, (read, example) in FILE_READERS.items()},
}
