"""A fix is offered and made only if it changes nothing but what its finding is about."""

import os
from pathlib import Path

import pytest

from auditor.engine.fixes import states
from tests.adoption.test_fix_reach import CHART, contents, overlays
from tests.builders import (
    HEALTHY,
    TYPO,
    config_map,
    ingress,
    pool,
    port,
    resource,
    service,
    text,
    workload,
)

FLUX_SOURCE = {"kind": "GitRepository", "name": "flux-system"}
REMOTE_RELEASE = resource(
    "helm.toolkit.fluxcd.io/v2",
    "HelmRelease",
    "other",
    spec={"chart": {"spec": {"chart": "x", "sourceRef": {"kind": "HelmRepository", "name": "x"}}}},
)
CLAIM = resource("v1", "PersistentVolumeClaim", "data-VALUE", spec={})
NOTED = {"name": "c", "annotations": {"owner": "VALUE"}}
SELECTING = service(selector={"app": "VALUE"})


@pytest.fixture
def changed(audit):
    """The files that `--fix` changes. A plain check must offer fixes in just those."""

    def run(files, *flags):
        findings = audit(files, *flags).findings
        assert findings
        offered = {found["fix"]["location"]["path"] for found in findings if found["fix"]}
        before = contents()
        audit({}, "--fix", *flags)
        written = {path for path, data in contents().items() if data != before[path]}
        assert written == offered
        return sorted(written)

    return run


@pytest.fixture
def audits(monkeypatch):
    """Grows by one for each trial."""
    trials, clusters_of = [], states.clusters_of
    monkeypatch.setattr(states, "clusters_of", lambda *a: trials.append(a) or clusters_of(*a))
    return trials


def chart(*objects, value="{{ .Values.app }}", folder="chart"):
    return {
        f"{folder}/Chart.yaml": CHART,
        f"{folder}/values.yaml": "app: wbe\n",
        f"{folder}/templates/all.yaml": text(workload(), SELECTING).replace(
            "VALUE", "{{ .Values.app }}"
        )
        + "---\n"
        + text(*objects).replace("VALUE", value),
    }


def flux(name="apps", path="./apps", source=FLUX_SOURCE, **post_build):
    spec = {"path": path, "sourceRef": source, "interval": "1m", "prune": True}
    spec["postBuild"] = post_build
    return resource(
        "kustomize.toolkit.fluxcd.io/v1", "Kustomization", name, "flux-system", spec=spec
    )


@pytest.mark.parametrize(
    ("other", "value"),
    [
        (CLAIM, "{{ .Values.app }}"),
        (CLAIM, "{{ .Values.app | sha256sum | trunc 8 }}"),
        (config_map("c", {"url": "http://VALUE"}), "{{ .Values.app }}"),
        (config_map("c", {"name": "VALUE"}), "{{ .Values.app }}"),
        (config_map("c", {"name": "VALUE"}), "{{ .Values.app | upper }}"),
        (resource("v1", "Secret", "s", data={"user": "VALUE"}), "{{ .Values.app | b64enc }}"),
        (resource("v1", "Secret", "s", stringData={"a": "VALUE"}), "{{ .Values.app | sha1sum }}"),
        (config_map("c", {}) | {"metadata": NOTED}, "{{ .Values.app | upper }}"),
        (workload("api", {"app": "api", "of": "VALUE"}), "{{ .Values.app }}"),
    ],
)
def test_chart_value_that_feeds_something_else_stays(changed, other, value):
    assert changed(chart(other, value=value)) == []


def test_chart_value_that_switches_an_object_stays(changed):
    guarded = f'{{{{ if eq .Values.app "wbe" }}}}\n{text(config_map("c", {}))}{{{{ end }}}}'
    assert changed(chart() | {"chart/templates/more.yaml": guarded}) == []


def test_reason_is_given(audit):
    stderr = audit(chart(CLAIM), "--fix").stderr
    assert "not fixed, since it also changes PersistentVolumeClaim shop/data-wbe" in stderr
    assert "fixed 0 findings in 0 files; left 1 whose fix is not safe" in stderr


@pytest.mark.parametrize(
    "value", ["{{ randNumeric 20 }}", '{{ htpasswd "a" "b" }}', '{{ genPrivateKey "ecdsa" }}']
)
def test_random_values_of_a_chart_cost_no_fix(changed, value):
    secret = resource("v1", "Secret", "s", annotations={"roll": "ROLL"}, data={"a": "VALUE"})
    files = chart(secret, value=value.replace("}}", "| b64enc }}"))
    name = "chart/templates/all.yaml"
    files[name] = files[name].replace("ROLL", "x{{ randNumeric 20 }}")
    assert changed(files) == ["chart/values.yaml"]


def test_value_in_the_config_map_of_a_chart_is_fixed_despite_its_checksum(changed):
    settings = (
        "apiVersion: kubeproxy.config.k8s.io/v1alpha1\nkind: KubeProxyConfiguration\nmode: IPVS\n"
    )
    embedding = config_map("kube-proxy", {"config.conf": "BODY"}, "kube-system")
    block = "|\n" + "".join(f"    {line}\n" for line in settings.splitlines())
    pods = workload() | {"metadata": {"name": "web", "annotations": {"sum": "SUM"}}}
    checksum = '{{ include "web/templates/settings.yaml" . | sha256sum }}'
    files = {
        "Chart.yaml": CHART,
        "templates/settings.yaml": text(embedding).replace("BODY\n", block),
        "templates/pods.yaml": text(pods).replace("SUM", f"x{checksum}"),
    }
    assert changed(files) == ["templates/settings.yaml"]


def test_values_file_of_a_generated_config_map_is_fixed_despite_its_new_name(changed):
    spec = {"chart": {"spec": {"chart": "./chart", "sourceRef": FLUX_SOURCE}}}
    spec["valuesFrom"] = [{"kind": "ConfigMap", "name": "values"}]
    reference = {"kind": "HelmRelease", "path": "spec/valuesFrom/name"}
    files = chart() | {
        "chart/values.yaml": "app: web\n",
        "app/release.yaml": text(REMOTE_RELEASE | {"spec": spec}),
        "app/values.yaml": "app: wbe\n",
        "app/names.yaml": text(
            {"nameReference": [{"kind": "ConfigMap", "fieldSpecs": [reference]}]}
        ),
        "app/kustomization.yaml": """
            namespace: shop
            resources: [release.yaml]
            configMapGenerator: [{name: values, files: [values.yaml]}]
            configurations: [names.yaml]
        """,
    }
    assert changed(files) == ["app/values.yaml"]


def test_value_of_an_argo_application_is_fixed_in_the_application(changed):
    source = {"repoURL": "https://git.example/a", "path": "chart"}
    source["helm"] = {"valuesObject": {"app": "wbe"}}
    spec = {"source": source, "destination": {"name": "far", "namespace": "shop"}}
    application = resource("argoproj.io/v1alpha1", "Application", "web", "argocd", spec=spec)
    files = chart() | {"chart/values.yaml": "app: web\n", "app.yaml": text(application)}
    assert changed(files) == ["app.yaml"]


def test_value_is_fixed_if_all_that_it_feeds_is_wrong(changed):
    assert changed(chart(service("two", {"app": "VALUE"}))) == ["chart/values.yaml"]


@pytest.mark.parametrize(("other", "fixed"), [([], True), ([CLAIM], False)])
@pytest.mark.parametrize("in_config_map", [False, True])
def test_flux_variable(changed, other, fixed, in_config_map):
    holders = [flux(substitute={"name": "wbe"})]
    if in_config_map:
        holders = [flux(substituteFrom=[{"kind": "ConfigMap", "name": "variables"}])]
        holders += [config_map("variables", {"name": "wbe"}, "flux-system")]
    files = {
        "cluster/apps.yaml": text(*holders),
        "apps/all.yaml": text(workload(), SELECTING, *other).replace("VALUE", "${name}"),
    }
    assert changed(files) == ["cluster/apps.yaml"] * fixed


def test_flux_variable_that_an_unseen_unit_may_use_stays(changed):
    variables = [{"kind": "ConfigMap", "name": "variables"}]
    remote = flux("far", source={"kind": "OCIRepository", "name": "x"}, substituteFrom=variables)
    remote["spec"] |= {"targetNamespace": "far", "path": "./far"}
    source = resource("source.toolkit.fluxcd.io/v1", "OCIRepository", "x", "flux-system", spec={})
    holders = (
        flux(substituteFrom=variables),
        config_map("variables", {"name": "wbe"}, "flux-system"),
    )
    files = {
        "cluster/apps.yaml": text(*holders, remote, source),
        "apps/all.yaml": text(workload(), service(target="${name}")).replace("http\n", "web\n"),
    }
    assert changed(files) == []


def test_value_of_a_release_is_fixed_in_the_release(changed):
    spec = {"chart": {"spec": {"chart": "./chart", "sourceRef": FLUX_SOURCE}}}
    release = REMOTE_RELEASE | {"spec": spec | {"values": {"app": "wbe"}}}
    files = chart() | {"chart/values.yaml": "app: web\n", "release.yaml": text(release)}
    assert changed(files) == ["release.yaml"]


@pytest.mark.parametrize("flags", [[], ["prod"], ["--select", "port"]], ids=" ".join)
def test_base_line_stays_where_another_overlay_cannot_show_what_it_needs(changed, flags):
    files = overlays(prod="http", stage="http") | {"stage/pods.yaml": text(REMOTE_RELEASE)}
    assert changed(files, *flags) == []


def test_base_line_stays_if_another_overlay_does_not_build(changed):
    broken = "resources: [../base, missing.yaml]\npatches: [{path: gone.yaml}]"
    assert changed(overlays(prod="http") | {"stage/kustomization.yaml": broken}) == []


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_line_that_another_overlay_needs_through_a_link_stays(write, changed, link):
    files = overlays(prod="http", stage="htpp")
    write(files | {"stage/kustomization.yaml": "resources: [service.yaml, pods.yaml]"})
    link(Path("base/service.yaml").resolve(), "stage/service.yaml")
    assert changed({}) == []


def test_file_with_two_hard_links_is_fixed_once(write, audit):
    files = overlays(prod="http", stage="http")
    write(files | {"stage/kustomization.yaml": "resources: [service.yaml, pods.yaml]"})
    os.link("base/service.yaml", "stage/service.yaml")
    run = audit({}, "--fix")
    assert (run.code, Path("stage/service.yaml").read_text()) == (0, text(service()))


def test_values_flag_does_not_hide_the_other_users_of_a_chart(changed):
    files = chart() | {"chart/values.yaml": "app: wbe\npods: wbe\n", "mine.txt": "pods: web\n"}
    template = text(workload(labels={"app": "PODS"}), SELECTING).replace(
        "VALUE", "{{ .Values.app }}"
    )
    files["chart/templates/all.yaml"] = template.replace("PODS", "{{ .Values.pods }}")
    assert changed(files, "chart", "--values", "mine.txt") == []


def test_file_of_the_values_flag_is_fixed(changed):
    files = chart() | {"chart/values.yaml": "app: web\n", "mine.txt": "app: wbe\n"}
    assert changed(files, "chart", "--root", ".", "--values", "mine.txt") == ["mine.txt"]


GATEWAY = "gateway.networking.k8s.io/v1"
LISTENERS = [{"name": "http", "port": 80, "protocol": "HTTP"}]
REFERENCES = {
    "pods": [workload(), service(selector={"app": "wbe"})],
    "Service": [workload(), service(), ingress("wbe")],
    "Gateway": [
        resource(
            GATEWAY, "Gateway", "public", spec={"gatewayClassName": "istio", "listeners": LISTENERS}
        ),
        resource(GATEWAY, "HTTPRoute", "site", spec={"parentRefs": [{"name": "pubilc"}]}),
    ],
}


@pytest.mark.parametrize("objects", REFERENCES.values(), ids=REFERENCES)
@pytest.mark.parametrize(("namespace", "fixed"), [("shop", False), ("elsewhere", True)])
def test_no_fix_where_a_remote_chart_may_supply_the_target(changed, objects, namespace, fixed):
    release = REMOTE_RELEASE | {"metadata": {"name": "other", "namespace": namespace}}
    assert changed({"all.yaml": text(*objects, release)}) == ["all.yaml"] * fixed


def test_no_fix_where_an_operator_may_make_the_pods(changed):
    custom = resource("example.com/v1", "Database", "wbe", spec={"replicas": 1})
    assert changed({"all.yaml": f"{TYPO}---\n{text(custom)}"}) == []


@pytest.mark.parametrize(("label", "fixed"), [("wbe", False), ("api", True)])
def test_no_fix_where_an_excluded_file_may_supply_the_target(changed, label, fixed):
    files = {
        "all.yaml": TYPO,
        "vendor/pods.yaml": text(workload("other", {"app": label})),
        "cluster-auditor.toml": 'exclude = ["vendor"]',
    }
    assert changed(files) == ["all.yaml"] * fixed


def test_no_fix_while_a_unit_fails(changed, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert changed({"all.yaml": TYPO} | chart(), "all.yaml") == []


@pytest.mark.parametrize(
    ("selector", "setting", "fixed"),
    [
        ({"app": "wbe"}, {}, False),
        ({"app": "wbe"}, {"mac_only_encrypted": False}, False),
        ({"app": "wbe"}, {"mac_only_encrypted": True}, True),
        ({"apps": "web"}, {"mac_only_encrypted": True}, False),
    ],
)
def test_what_sops_has_signed_stays(changed, selector, setting, fixed):
    signed = service(selector=selector) | {"sops": {"mac": "ENC[AES256_GCM,data:x]", **setting}}
    assert changed({"pods.yaml": text(workload()), "a.yaml": text(signed)}) == ["a.yaml"] * fixed


@pytest.mark.parametrize("names", [("a", "b"), ("b", "a")])
def test_fix_that_takes_the_address_of_another_service_is_dropped(changed, names):
    keys = "metallb.io/loadBalancerIPs", "metallb.io/loadBalancerIP"
    services = [
        service(name, {"app": "web"}, type="LoadBalancer", annotations={key: "192.0.2.1"})
        for name, key in zip(names, keys, strict=True)
    ]
    objects = workload(), pool("lan", "192.0.2.0/28"), *sorted(services, key=str)
    assert changed({"all.yaml": text(*objects)}) == []


def applications(count):
    """Every selector is misspelt, and hides a misspelt port."""
    names = [f"{letter * 3}-{other * 3}-shop" for letter in "abcdefgh" for other in "stuvwxyz"]
    for name in names[:count]:
        yield workload(name)
        yield service(name, {"app": name.replace("shop", "shpo")}, target="htpp")


@pytest.mark.parametrize("count", [4, 64])
def test_number_of_trials_does_not_grow_with_the_fixes(audit, audits, count):
    run = audit({"all.yaml": text(*applications(count))}, "--fix")
    assert (run.summary, len(audits)) == ([], 2)
    assert f"fixed {2 * count} findings" in run.stderr


def test_bad_fixes_cost_no_good_one_and_one_more_trial(audit, audits):
    files = {"plain/all.yaml": text(*applications(16))}
    for number in range(4):
        own = chart(*[CLAIM] * (number % 2), folder=f"chart{number}")
        files |= {name: body.replace("shop", f"shop{number}") for name, body in own.items()}
    findings = audit(files).findings
    assert [f["location"]["path"][:6] for f in findings if not f["fix"]] == ["chart1", "chart3"]
    assert len(audits) == 2


def test_fixes_that_share_the_blame_are_tried_apart(audit):
    files = chart(
        CLAIM,
        workload("api", ports=[port("grpc", 1)]),
        service("api", target="TARGET"),
        value="{{ .Values.app | sha256sum | trunc 8 }}",
    )
    files["chart/templates/all.yaml"] = files["chart/templates/all.yaml"].replace("TARGET", "gprc")
    findings = audit(files).findings
    assert [found["fix"] and found["fix"]["replacement"] for found in findings] == [None, "grpc"]


def test_nothing_is_tried_without_a_fix(audit, audits):
    assert audit({"all.yaml": text(workload(), service(target="other"))}).findings
    assert audits == []


@pytest.mark.parametrize("command", ["diff old new", "trace shop/web new"])
def test_only_check_offers_fixes(write, cli, command):
    write({"old/all.yaml": HEALTHY, "new/all.yaml": TYPO})
    assert [found["fix"] for found in cli(*command.split(), "--format", "json").findings] == [None]
