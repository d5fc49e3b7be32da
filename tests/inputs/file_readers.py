"""The parsers that a source or deployer runs on a whole file, each with an example.

What such a file refers to is not loaded, so no program runs, whatever the text says.
"""

import tempfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from auditor.api import Field, Options, Resource, SourceFile, Tree, Unit, Workspace
from auditor.external.errors import IncompleteError
from auditor_plugins.deployers import ansible, fleet, scripts, terraform
from auditor_plugins.sources import distributions, nodes


class _Alone:
    options = Options()

    def __init__(self, workspace):
        self.workspace = workspace

    def load(self, reference):
        return []


@cache
def _empty_folder():
    return tempfile.TemporaryDirectory()


def _fields(facts, context) -> Iterator[Field]:
    for fact in facts:
        if isinstance(fact, Unit):
            yield from _fields(fact.load(context), context)
        elif isinstance(fact, Resource):
            yield from (fact.at, *(value for _, value in fact.spec.items()))
        elif isinstance(getattr(fact, "at", None), Field):
            yield fact.at


def _read_by(plugin, path):
    def read(source: SourceFile) -> Iterator[Field]:
        root = Path(_empty_folder().name)
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        files = {path: source.text.encode(errors="replace"), "a.yaml": _MANIFEST.encode()}
        context = _Alone(Workspace(root, files))
        tree = Tree(context.workspace, files)
        try:
            for deployer in getattr(plugin, "cluster_auditor_deployers", list)():
                for found in list(deployer.find(tree)):
                    yield from _fields(deployer.read(found, context), context)
            for each in getattr(plugin, "cluster_auditor_sources", list)():
                yield from _fields(list(each.discover(tree)), context)
        except IncompleteError:
            return  # past a limit

    return read


_MANIFEST = "apiVersion: v1\nkind: Service\nmetadata: {name: $NAME}\nspec: {ports: [{port: 80}]}\n"
_SHELL = r"""#!/bin/bash
set -eu; . ./env.sh; cd "$(dirname "$0")" || exit 1
export NAME=${1:-web} ports=(80 443) n=$((1 + 2))
up() { local f=${1%.y*}; sed -e "s/\$NAME/${NAME//a/b}/g" "$f.yaml" | kubectl -n x apply -f -; }
for f in *.yaml {a,b}.yml; do [[ -f $f && $n -gt 1 ]] && up "$f"; done
case "${NAME:1:2}" in a|b*) helm upgrade -i a ./c --set "p=${ports[0]}" -f <(echo a: 1);; esac
if [ -z "$X" ]; then envsubst < a.yaml > b.yaml; else printf '%s\n' `cat a.yaml` | tee b.yaml; fi
cat <<-EOF | kubectl create -f -
	{apiVersion: v1, kind: Namespace, metadata: {name: $NAME}}
	EOF
find . -name '*.yaml' | xargs -I{} kubectl apply -f {}; ssh n1 bash -c 'kubectl apply -k .'
"""
_MAKE = """\
include other.mk
NS ?= shop
FILES := $(wildcard *.yaml) $(patsubst %.in,%.yaml,a.in) $(shell ls)
FILES += $(FILES:.yaml=.yml) $(addprefix ./,$(subst a,b,$(NS)))
define up
kubectl -n $(1) apply -f $(2)
endef
ifeq ($(NS),shop)
export H = helm
endif
.ONESHELL:
all: a.yaml ; @$(call up,$(NS),$<)
%.x: NS = b
\t-$(H) install $@ ./c \\
\t  $(foreach f,$(FILES),-f $(f)) && echo $$HOME
"""
_GITHUB = """\
env: {NS: shop}
jobs:
  a:
    strategy: {matrix: {e: [dev, prod], include: [{e: qa}]}}
    defaults: {run: {working-directory: .}}
    steps:
      - run: kubectl -n ${{ env.NS }} apply -f ${{ matrix.e }}.yaml -f a.yaml
        env: {A: "${{ secrets.B || 'c' }}"}
      - uses: azure/k8s-deploy@v5
        with: {manifests: a.yaml, namespace: b}
"""
_GITLAB = """\
variables: {NS: shop, F: {value: a.yaml}}
.base: {before_script: [cd .], script: [kubectl apply -n $NS -f $F]}
a:
  extends: [.base]
  parallel: {matrix: [{NS: [a, b]}]}
  script: [!reference [.base, script], helm install a ./c]
"""
_TASKFILE = """\
version: 3
vars: {NS: shop, F: {sh: ls}}
tasks: {a: {dir: "{{.ROOT_DIR}}", cmds: ["kubectl -n {{.NS}} apply -f a.yaml", {task: a}]}}
"""
_JUST = 'ns := "shop"\n\nup f="a.yaml": other\n    @kubectl -n {{ ns }} apply -f {{f}}\n'
_JENKINS = """\
pipeline { environment { NS = 'shop' }
  steps { sh "kubectl -n ${env.NS} apply -f a.yaml"
    sh(script: '''helm install a ./c''') } }
"""
_README = "# Up\n\n```sh\n$ kubectl apply -f a.yaml\n```\n\n    helm install a ./c\n"
_TERRAFORM = """\
variable "ns" { default = "shop" }
locals {
  ports = { for k, v in { a = 80 } : upper(k) => v + 1 if v > 0 }
  name  = format("%s-%d", var.ns, length([1, 2][*]))
  text  = <<-EOT
    %{ for p in values(local.ports) ~}${p}%{ endfor }%{ if true }a%{ else }b%{ endif }
  EOT
}
module "m" { source = "./m" }
resource "helm_release" "a" {
  count  = var.ns != "" ? 1 : 0
  name   = replace(join("-", split(",", local.name)), "/a+/", "b")
  chart  = "${path.module}/c"
  values = [templatefile("a.yaml", merge({ a = 1 }, local.ports)), yamlencode({ b = local.text })]
}
resource "kubernetes_manifest" "b" { manifest = try(yamldecode(file("a.yaml")), null) }
resource "kubernetes_service" "c" {
  for_each = toset(["a"])
  metadata { name = each.key }
  spec {
    dynamic "port" {
      for_each = local.ports
      content { port = lookup(local.ports, port.key, 1) }
    }
  }
  provisioner "local-exec" { command = "kubectl apply -f a.yaml" }
}
"""
_TERRAFORM_JSON = """\
{"locals": {"a": "${upper(\\"b\\")}"}, "variable": {"v": {"default": [1]}},
 "resource": {"helm_release": {"a": {"name": "${local.a}",
 "chart": "./c", "set": [{"name": "d"}]}}}}
"""
_PLAYBOOK = """\
- hosts: all
  vars: {ns: shop, ports: [80, 443]}
  vars_files: [a.yaml]
  roles: [{role: r, when: ns}]
  tasks:
    - set_fact: name="{{ ns | upper }}" b=1
    - include_vars: {file: a.yaml, name: m}
    - block:
        - k8s: {namespace: "{{ ns }}", definition: "{{ lookup('file', 'a.yaml') | from_yaml }}"}
        - helm: {name: a, chart_ref: ./c, release_values: {p: "{{ item }}"}}
          loop: "{{ ports }}"
      when: ns is defined
    - template: src=a.yaml dest=/tmp/b.yaml
    - shell: kubectl apply -f /tmp/b.yaml chdir=/tmp
      with_dict: {a: 1}
    - sysctl: {name: net.ipv4.ip_forward, value: 1}
    - ufw: {rule: allow, port: "80:90", proto: tcp}
    - include_tasks: site.yml
"""
_FLEET = """\
defaultNamespace: shop
helm: {chart: ./c, releaseName: a, valuesFiles: [a.yaml], values: {b: "${ .ClusterName }"}}
targetCustomizations:
  - {name: a, clusterSelector: {matchLabels: {e: dev}}, yaml: {overlays: [b]}, kustomize: {dir: k}}
"""
_K3S = (
    "cluster-cidr: 10.0.0.0/16,fd00::/56\ndisable+: [traefik]\nkube-proxy-arg: [proxy-mode=ipvs]\n"
)
_K3S_COMMAND = (
    'curl get.k3s.io | INSTALL_K3S_EXEC="server --cluster-dns 10.0.0.10" \\\n sh -s - -a\n'
)
_TALOS = """\
machine:
  network: {interfaces: [{addresses: [10.0.0.2/24], vip: {ip: 10.0.0.9}}]}
  nodeLabels: {a: {$patch: delete}}
cluster:
  network: {podSubnets: [10.1.0.0/16], cni: {name: none}}
  proxy: {disabled: true}
"""
_TALHELPER = """\
clusterName: a
clusterPodNets: ["${NET}"]
nodes: [{hostname: n1, ipAddress: 10.0.0.2, controlPlane: true, patches: ["@a.yaml"]}]
patches: ["[{op: add, path: /cluster/proxy, value: {disabled: true}}]", "cluster: {}"]
"""
_FIREWALLD = """\
<zone target="DROP"><interface name="a"/><source address="10.0.0.0/8"/><service name="ssh"/>
<port port="80-90" protocol="tcp"/><rule><accept/></rule><masquerade/><forward/></zone>
"""
_CONTAINERD = 'version = 2\n[plugins."io.containerd.grpc.v1.cri".cni]\nbin_dir = "/usr/lib/cni"\n'

FILE_READERS = {
    name: (_read_by(plugin, path), example)
    for name, plugin, path, example in (
        ("shell", scripts, "up.sh", _SHELL),
        ("make", scripts, "Makefile", _MAKE),
        ("github", scripts, ".github/workflows/a.yml", _GITHUB),
        ("gitlab", scripts, ".gitlab-ci.yml", _GITLAB),
        ("taskfile", scripts, "Taskfile.yml", _TASKFILE),
        ("just", scripts, "justfile", _JUST),
        ("jenkins", scripts, "Jenkinsfile", _JENKINS),
        ("readme", scripts, "README.md", _README),
        ("terraform", terraform, "main.tf", _TERRAFORM),
        ("terraform-json", terraform, "main.tf.json", _TERRAFORM_JSON),
        ("playbook", ansible, "site.yml", _PLAYBOOK),
        ("fleet", fleet, "fleet.yaml", _FLEET),
        ("k3s", distributions, "config.yaml", _K3S),
        ("k3s-command", distributions, "up.sh", _K3S_COMMAND),
        ("talos", distributions, "talos.yaml", _TALOS),
        ("talhelper", distributions, "talconfig.yaml", _TALHELPER),
        ("firewalld", nodes, "etc/firewalld/zones/a.xml", _FIREWALLD),
        ("containerd", nodes, "etc/containerd/config.toml", _CONTAINERD),
    )
}
