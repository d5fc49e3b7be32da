import shutil
import subprocess

import pytest
import yaml

from auditor.api import Resource
from auditor.external.programs import Program
from auditor.external.renderers import Renderer
from tests.sources.kustomize.samples import (
    BASE,
    COMPONENT,
    DEPLOYMENT,
    INGRESS,
    SERVICE,
    overlay,
    port,
    service_patch,
)

EVERYTHING = overlay(
    """
    namespace: shop
    namePrefix: p-
    nameSuffix: -s
    commonLabels: {team: a}
    commonAnnotations: {note: "1.0"}
    labels: [{pairs: {tier: "on"}, includeTemplates: true}]
    images: [{name: nginx, newTag: "1.28"}]
    replicas: [{name: web, count: 3}]
    components: [../extra]
    generatorOptions: {labels: {made: here}}
    configMapGenerator:
      - {name: settings, literals: [a=b], files: [other=data.yaml], envs: [env.yaml]}
    secretGenerator: [{name: login, literals: [user=me]}]
    patchesStrategicMerge: [merge.yaml]
    patchesJson6902:
      - {target: {version: v1, kind: Service, name: web}, path: json.yaml}
    patches:
      - target: {kind: Deployment}
        patch: '[{"op": "add", "path": "/spec/paused", "value": true}]'
    replacements: [{path: copy.yaml}]
    transformers: [builtin.yaml]
    vars: [{name: HOST, objref: {apiVersion: v1, kind: Service, name: web}}]
    """,
    merge=service_patch("ports: [{port: 80, targetPort: 8080}]\n"),
    json="- {op: add, path: /spec/type, value: NodePort}\n",
    data="x: ${VALUE}\n",
    env="KEY=value\n",
    copy="""
        source: {kind: Service, fieldPath: spec.type}
        targets:
          - {select: {kind: Deployment}, fieldPaths: [metadata.labels.t], options: {create: true}}
        """,
    builtin="""
        apiVersion: builtin
        kind: PatchTransformer
        metadata: {name: x}
        target: {kind: Ingress}
        patch: '[{"op": "add", "path": "/spec/ingressClassName", "value": "$(HOST)"}]'
        """,
) | {
    "extra/kustomization.yaml": COMPONENT + "resources: [ingress.yaml]\n",
    "extra/ingress.yaml": INGRESS,
}


def only_on_path(monkeypatch, folder, *names):
    for name in names:
        (folder / name).symlink_to(shutil.which(name))
    monkeypatch.setenv("PATH", str(folder))


def test_objects_are_those_of_a_plain_kustomize_build(build):
    facts = build(EVERYTHING)
    direct = subprocess.run(["kustomize", "build", "prod"], capture_output=True, check=True)
    assert [each.root.value for each in facts.of(Resource)] == list(
        yaml.safe_load_all(direct.stdout)
    )
    assert len(facts.ids) == 5 and facts.listed == []


def test_source_is_the_file_that_holds_the_object(build):
    sources = {each.kind: each.source for each in build(EVERYTHING).of(Resource)}
    assert sources == {
        "ConfigMap": "prod/kustomization.yaml",
        "Deployment": "base/deployment.yaml",
        "Ingress": "extra/ingress.yaml",
        "Secret": "prod/kustomization.yaml",
        "Service": "base/service.yaml",
    }


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-8"])
def test_files_as_editors_save_them(build, encoding):
    files = {
        "kustomization.yaml": "resources: [all.yaml]\npatches: [{path: patch.yaml}]\n"
        "configMapGenerator: [{name: c, envs: [a.env]}]\n",
        "all.yaml": f"{DEPLOYMENT}---\n{SERVICE}",
        "patch.yaml": service_patch("type: NodePort\n"),
        "a.env": "KEY=value\n",
    }
    facts = build(
        {name: text.replace("\n", "\r\n").encode(encoding) for name, text in files.items()}
    )
    assert facts.one("Service")["spec"]["type"].value == "NodePort"
    assert facts.one("ConfigMap")["data"].value == {"KEY": "value"}


def test_variables_pass_through(build):
    patch = service_patch("ports:\n  - port: 80\n    targetPort: ${PORT:=80}\n")
    facts = build(overlay("namespace: ${NS}\npatches: [{path: p.yaml}]", p=patch))
    assert port(facts.one("Service"), 80)["targetPort"].value == "${PORT:=80}"
    assert facts.ids == ["Deployment/-/web", "Service/-/web"]


def test_keys_match_in_any_case(build):
    facts = build(BASE | {"base/kustomization.yaml": "Resources: [service.yaml, deployment.yaml]"})
    assert facts.ids == ["Deployment/-/web", "Service/-/web"]


def test_transformers_from_a_folder(build):
    files = overlay("transformers: [../shared]") | {
        "shared/kustomization.yaml": "resources: [prefix.yaml]",
        "shared/prefix.yaml": "{apiVersion: builtin, kind: PrefixTransformer, metadata: {name: x},"
        " prefix: a-, fieldSpecs: [{path: metadata/name}]}",
    }
    assert build(files).ids == ["Deployment/-/a-web", "Service/-/a-web"]


def test_exec_plugin_is_left_out_and_never_run(project, tmp_path):
    found = project(
        overlay(
            "namespace: shop\ngenerators: [ksops.yaml]",
            ksops="""
                apiVersion: viaduct.ai/v1
                kind: ksops
                metadata:
                  name: secrets
                  annotations: {config.kubernetes.io/function: "exec: {path: ./run.sh}"}
                files: [secret.yaml]
                """,
            secret="apiVersion: v1\nkind: Secret\nmetadata: {name: s}\n",
        )
        | {"prod/run.sh": f"#!/bin/sh\ntouch {tmp_path}/ran\n"}
    )
    (tmp_path / "prod/run.sh").chmod(0o755)
    facts = found.load()
    (gap,) = facts.listed
    assert (gap.kinds, gap.namespace) == ({"Secret"}, "shop")
    assert facts.ids == ["Deployment/shop/web", "Service/shop/web"]
    assert not (tmp_path / "ran").exists()


def test_warm_run_builds_nothing_until_a_file_changes(build, monkeypatch):
    runs, real = [], Program.run
    monkeypatch.setattr(
        Program, "run", lambda *a, **named: runs.append(a[1][0]) or real(*a, **named)
    )
    cold = [each.root.value for each in build(EVERYTHING).of(Resource)]
    assert [each.root.value for each in build({}).of(Resource)] == cold
    assert runs == ["version", "build", "version"]
    changed = build({"base/service.yaml": SERVICE.replace("9090", "9091")})
    assert port(changed.one("Service"), 9091)


@pytest.mark.skipif(not shutil.which("kubectl"), reason="needs kubectl")
def test_kubectl_stands_in_for_kustomize(build, monkeypatch, tmp_path_factory):
    only_on_path(monkeypatch, tmp_path_factory.mktemp("bin"), "kubectl")
    assert build(overlay("namespace: shop")).ids == ["Deployment/shop/web", "Service/shop/web"]
    patch = service_patch("type: NodePort\n", name="wbe")
    facts = build(overlay("patches: [{path: p.yaml}]", p=patch))
    assert [where for where, _ in facts.faults] == ["prod/p.yaml:3"]


def test_without_either_program_kustomize_is_asked_for(build, monkeypatch, tmp_path_factory):
    only_on_path(monkeypatch, tmp_path_factory.mktemp("bin"))
    (gap,) = build(BASE).listed
    assert gap.failed and gap.reason == "`kustomize` is not on PATH"


LISTS = """\
{apiVersion: %s, kind: %s, metadata: {name: web, finalizers: [fN]}, secrets: [{name: sN}],
 webhooks: [{name: wN, rules: [{scope: rN}]}], subjects: [{name: uN}],
 spec: {ports: [{port: 53, protocol: PN}, {port: 8N}], rules: [{host: hN}],
   inner: {apiVersion: v1, kind: Service, spec: {ports: [{port: 8N}]}},
   template: &pod {spec: {volumes: [{name: vN}], tolerations: [{key: kN}], containers: [
     {name: cN}, {name: c, args: [aN], env: [{name: eN}], ports: [{containerPort: 8N}]}]}},
   jobTemplate: {spec: {template: *pod}}}}
"""
KINDS = [
    *(("v1", "Service"), ("v1", "ServiceAccount"), ("apps/v1", "Deployment")),
    *(("batch/v1", "CronJob"), ("networking.k8s.io/v1", "Ingress")),
    ("admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration"),
    ("serving.knative.dev/v1", "Service"),
]


def test_lists_merge_by_the_short_schema_as_by_that_of_kustomize(build, monkeypatch):
    renders, real = [], Renderer.render

    def render(renderer, command, files, allowance):
        top = files["top/kustomization.yaml"]
        assert b"openapi" in top
        plain = files | {"top/kustomization.yaml": top.partition(b", openapi")[0] + b"}"}
        renders.extend(real(renderer, command, each, allowance) for each in (plain, files))
        return renders[-1]

    monkeypatch.setattr(Renderer, "render", render)
    text = "---\n".join(LISTS % kind for kind in KINDS)
    files = {f"{n}.yaml": text.replace("N", n) for n in "12"}
    facts = build(files | {"kustomization.yaml": "resources: [1.yaml]\npatches: [{path: 2.yaml}]"})
    assert renders[0] == renders[1]
    assert {len(list(built.spec["ports"])) > 2 for built in facts.of(Resource)} == {True, False}


@pytest.mark.parametrize(
    "form",
    [
        "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: NAME}\n",
        '{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "NAME"}}',
        "---\n{\napiVersion: v1,\nkind: ConfigMap,\nmetadata: {name: NAME}\n}\n",
        "apiVersion: v1\nkind: List\nitems:\n"
        "- {apiVersion: v1, kind: ConfigMap, metadata: {name: NAME}}\n",
    ],
    ids=["block", "JSON", "flow", "List"],
)
def test_each_object_is_tied_to_its_file_and_keeps_no_mark(build, form):
    files = {f"{name}.yaml": form.replace("NAME", name) for name in ("a", "x-a")}
    listing = "resources: [a.yaml, x-a.yaml]\nnamePrefix: x-\n"
    built = build(files | {"kustomization.yaml": listing}).of(Resource)
    assert {item.name: item.source for item in built} == {"x-a": "a.yaml", "x-x-a": "x-a.yaml"}
    assert all(list(item.root.value) == ["apiVersion", "kind", "metadata"] for item in built)
