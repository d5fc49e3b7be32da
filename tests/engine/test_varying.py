"""Charts that nothing deploys are audited with other values."""

import asyncio
import json
import shlex
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from textwrap import dedent

import pytest

from auditor.engine.check import check
from auditor.engine.project.request import Request
from auditor.engine.registry import Registry
from auditor.external.errors import IncompleteError
from auditor.lsp.audits import FolderAuditor, Superseded
from auditor.lsp.folders import Folder
from auditor_plugins.sources.helm.rendering import Job
from tests.builders import HEALTHY as MANIFESTS
from tests.sources.helm.support import chart

APP = """
    apiVersion: v1
    kind: Pod
    metadata: {name: web, namespace: NAMESPACE, labels: {app: web}}
    spec:
      containers: [{name: web, image: web, ports: [{name: http, containerPort: 8080}]}]
    ---
    apiVersion: v1
    kind: Service
    metadata: {name: NAME, namespace: NAMESPACE, labels: {app: web}}
    spec:
      selector: {app: web}
      ports: [{name: http, port: {{ .Values.service.port }}, targetPort: http}]
""".replace("NAMESPACE", "{{ .Values.namespaceOverride | default .Release.Namespace }}").replace(
    "NAME", '{{ .Values.fullnameOverride | default "web" }}'
)
MONITOR = """
    {{- if .Values.monitor.enabled }}
    apiVersion: monitoring.coreos.com/v1
    kind: ServiceMonitor
    metadata:
      name: web
      namespace: {{ .Values.namespaceOverride | default .Release.Namespace }}
    spec:
      selector: {matchLabels: {app: web}}
      endpoints:
        - port: http
    {{- end }}
"""
INGRESS = """
    {{- if .Values.ingress.enabled }}
    apiVersion: networking.k8s.io/v1
    kind: Ingress
    metadata:
      name: web
      namespace: {{ .Values.namespaceOverride | default .Release.Namespace }}
    spec:
      defaultBackend:
        service:
          name: {{ .Values.fullnameOverride | default "web" }}
          port:
            number: {{ .Values.service.port }}
    {{- end }}
"""
VALUES = "service: {port: 80}\nmonitor: {enabled: false}\ningress: {enabled: false, port: 80}\n"
HEALTHY = {
    "values.yaml": VALUES,
    "templates/app.yaml": APP,
    "templates/monitor.yaml": MONITOR,
    "templates/ingress.yaml": INGRESS,
}
WRONG_PORT = {"templates/monitor.yaml": MONITOR.replace("port: http", "port: htpp")}
FOUND = ["warning monitor-port-missing web/templates/monitor.yaml:10"]


def web(files=WRONG_PORT, **more):
    return chart("web", HEALTHY | files, **more)


def ingress(old, new):
    return {"templates/ingress.yaml": INGRESS.replace(old, new)}


@pytest.fixture(autouse=True)
def varying(isolated, monkeypatch):
    monkeypatch.delenv("CLUSTER_AUDITOR_NO_VARY")


def test_a_healthy_chart_stays_quiet_and_counts_once(audit):
    varied, plain = audit(web({})).report, audit({}, "--no-vary").report
    assert [entry["path"] for entry in varied["coverage"].pop("varied")] == ["web"]
    assert plain["coverage"].pop("varied") == []
    assert (varied, varied["findings"]) == (plain, [])


@pytest.mark.parametrize(
    ("files", "flags"),
    [
        (WRONG_PORT, "--set monitor.enabled=true"),
        (
            ingress("{{ .Values.service.port }}", "80"),
            "--set ingress.enabled=true --set service.port=10080",
        ),
        (
            ingress('{{ .Values.fullnameOverride | default "web" }}', "web"),
            "--set fullnameOverride=amber --set ingress.enabled=true",
        ),
        (
            ingress(".Values.namespaceOverride | default ", ""),
            "--set ingress.enabled=true --set namespaceOverride=other --namespace apps",
        ),
    ],
    ids=["switch", "port", "name", "namespace"],
)
def test_a_finding_has_the_fewest_flags_that_reproduce_it(audit, files, flags):
    (found,) = audit(web(files), "web").findings
    assert (found["level"], found["flags"], found["fix"]) == ("warning", flags, None)
    (again,) = audit({}, "web", *shlex.split(flags)).findings
    for key in ("rule", "message", "location", "fingerprint"):
        assert again[key] == found[key]


def test_what_the_same_flags_break_is_one_finding(audit):
    twice = MONITOR.replace("- port: http", "- port: htpp\n        - port: htp")
    (found,) = audit(web({"templates/monitor.yaml": twice})).findings
    assert "likewise" in [place["message"] for place in found["related"]]


def test_a_value_that_repeats_a_moved_one_is_no_fault(audit):
    assert audit(web(ingress("service.port", "ingress.port"))).summary == []


def test_what_is_no_fault_of_a_template_is_not_shrunk(audit):
    def renders(files):
        return audit(web(files)).report["coverage"]["varied"][0]["renders"]

    assert renders(ingress("service.port", "ingress.port")) == renders({})


def test_a_fault_that_a_further_switch_cures_is_a_note(audit):
    port = "port: {{ if .Values.ingress.enabled }}http{{ else }}metrics{{ end }}"
    (found,) = audit(web({"templates/monitor.yaml": MONITOR.replace("port: http", port)})).findings
    assert (found["level"], found["flags"]) == ("note", "--set monitor.enabled=true")


@pytest.mark.parametrize(("port", "level"), [("http", "note"), ("htpp", "warning")])
def test_a_value_that_exposes_something_is_a_switch(audit, port, level):
    port = f"port: {{{{ if .Values.exposeMetrics }}}}{port}{{{{ else }}}}metrics{{{{ end }}}}"
    files = {"templates/monitor.yaml": MONITOR.replace("port: http", port)}
    run = audit(web(files | {"values.yaml": VALUES + "exposeMetrics: false"}))
    assert run.verdicts == [f"{level} monitor-port-missing"]


@pytest.mark.parametrize("key", ["port", "service.port"])
def test_a_port_that_only_refers_to_another_is_not_moved(audit, key):
    app = APP.replace("{{ .Values.service.port }}", "80")
    files = ingress("service.port", f"ingress.{key}") | {"templates/app.yaml": app}
    files["values.yaml"] = VALUES.replace("false, port: 80", "false, port: 80, service: {port: 80}")
    assert audit(web(files)).summary == []


@pytest.mark.parametrize(
    ("sample", "read", "verdicts"),
    [
        ("hosts: [{port: 81}]", "(first .Values.hosts).port", []),
        ("backend: 81", ".Values.backend", ["warning backend-port-missing"]),
    ],
)
def test_an_entry_of_a_list_among_the_values_is_a_sample(audit, sample, read, verdicts):
    files = ingress(".Values.service.port", read) | {"values.yaml": VALUES + sample}
    assert audit(web(files)).verdicts == verdicts


@pytest.mark.parametrize(("has_template", "level"), [(True, "note"), (False, "warning")])
def test_a_service_whose_template_waits_for_input_is_a_note(audit, has_template, level):
    files = ingress('| default "web" }}', '| default "web" }}-public')
    if has_template:
        files["templates/public.yaml"] = "{{ with .Values.public }}\nkind: Service\n{{ end }}"
    assert audit(web(files)).verdicts == [f"{level} backend-service-missing"]


@pytest.mark.parametrize(
    ("rule", "level"),
    [
        ("{from: [{podSelector: {}}], ports: [{port: 8080}]}", "note"),
        ("{ports: [{port: 9090}]}", "warning"),
    ],
    ids=["caller", "port"],
)
def test_outside_callers_are_for_the_installer_to_admit_but_ports_are_not(audit, rule, level):
    policy = """
        {{- if .Values.policy.enabled }}
        apiVersion: networking.k8s.io/v1
        kind: NetworkPolicy
        metadata:
          name: web
          namespace: {{ .Values.namespaceOverride | default .Release.Namespace }}
        spec: {podSelector: {matchLabels: {app: web}}, ingress: [RULE]}
        {{- end }}
    """.replace("RULE", rule)
    files = {"templates/policy.yaml": policy, "values.yaml": VALUES + "policy: {enabled: false}"}
    found = [each for each in audit(web(files)).findings if each["rule"] == "policy-blocks-route"]
    assert {each["level"] for each in found} == {level}


@pytest.mark.parametrize(
    ("more", "verdicts"),
    [("", ["warning monitor-selects-nothing"]), (", namespaceSelector: {}", [])],
)
def test_a_monitor_moves_unless_a_value_says_where_it_looks(audit, more, verdicts):
    files = {
        "templates/monitor.yaml": MONITOR.replace(
            "{{ .V", "{{ .Values.monitor.namespace | default .V"
        ),
        "values.yaml": VALUES.replace("monitor: {", f"monitor: {{namespace: ''{more}, "),
    }
    assert audit(web(files)).verdicts == verdicts


@pytest.mark.parametrize(
    ("home", "verdicts"),
    [("{{ .Values.home }}", []), ("main", ["warning monitor-selects-nothing"])],
)
def test_a_value_that_names_the_namespace_is_set_by_whoever_installs(audit, home, verdicts):
    looks = f"    spec:\n      namespaceSelector:\n        matchNames:\n          - {home}\n"
    files = {
        "templates/monitor.yaml": MONITOR.replace("    spec:\n", looks),
        "values.yaml": VALUES + "home: main",
    }
    assert audit(web(files)).verdicts == verdicts


REMOTE = "dependencies: [{name: db, version: 1.x, repository: 'https://charts.invalid'}]"
NEEDS_REMOTE = '\n# {{ include "db.name" . }}'
POD, SERVICE = map(dedent, APP.split("    ---"))


def test_pods_that_need_a_remote_dependency_move_with_the_namespace(audit):
    cache = POD.replace("name: web", "name: cache").replace("app: web", "app: web-cache")
    files = {"templates/app.yaml": f"{cache}---{SERVICE}", "templates/pod.yaml": POD + NEEDS_REMOTE}
    assert audit(web(files, metadata=REMOTE)).summary == []


@pytest.mark.parametrize(
    ("left_out", "verdicts"), [(SERVICE, []), (POD, ["warning monitor-port-missing"])]
)
def test_a_target_that_needs_a_remote_dependency_may_have_the_port(audit, left_out, verdicts):
    files = {
        "templates/monitor.yaml": MONITOR.replace("port: http", "port: metrics"),
        "templates/more.yaml": left_out + NEEDS_REMOTE,
    }
    assert audit(web(files, metadata=REMOTE)).verdicts == verdicts


@pytest.mark.parametrize(
    ("use", "verdicts"),
    [("toYaml .Values.own | quote", []), ("1", ["warning monitor-port-missing"])],
)
def test_a_mapping_that_is_written_out_whole_is_not_given_one_key(audit, use, verdicts):
    port = "port: {{ if .Values.own.enabled }}own{{ else }}http{{ end }} # {{ USE }}"
    files = {"templates/monitor.yaml": MONITOR.replace("port: http", port.replace("USE", use))}
    assert audit(web(files | {"values.yaml": VALUES + "own: {}"})).verdicts == verdicts


def test_a_switch_that_does_not_render_is_left_out(audit):
    needy = (
        '{{ if .Values.backup.enabled }}{{ required "a bucket" .Values.backup.bucket }}{{ end }}'
    )
    files = {"values.yaml": VALUES + "backup: {enabled: false}", "templates/backup.yaml": needy}
    run = audit(web(WRONG_PORT | files))
    assert (run.summary, run.gaps) == (FOUND, [])


def test_a_template_that_writes_invalid_yaml_points_at_its_switch(audit):
    """Halving alone would spend every try on these."""
    names = [f"metrics{number}" for number in range(12)]
    files = {
        f"templates/{name}.yaml": f"{{{{ if .Values.{name}.enabled }}}}a: b: c{{{{ end }}}}"
        for name in names[::3]
    }
    read = "".join(f"{{{{ if .Values.{name}.enabled }}}}{{{{ end }}}}" for name in names)
    files |= {"templates/rest.yaml": read}
    files["values.yaml"] = VALUES + "".join(f"{name}: {{enabled: false}}\n" for name in names)
    assert audit(web(WRONG_PORT | files)).summary == FOUND


def test_two_faults_of_one_template_have_their_own_flags(audit):
    def optional(name, text):
        return f"{{{{- if .Values.{name}.enabled }}}}\n{dedent(text)}\n{{{{- end }}}}\n"

    names = "a", "b"
    monitor = MONITOR.replace(".Values.monitor.enabled", "true").replace("port: http", "port: htpp")
    files = {
        f"templates/{name}.yaml": optional(name, APP.replace("web", name).replace("fullname", name))
        for name in names
    }
    files["templates/monitor.yaml"] = "---\n".join(
        optional(name, monitor.replace("web", name)) for name in names
    )
    files["values.yaml"] = VALUES + "a: {enabled: false}\nb: {enabled: false}"
    flags = [found["flags"] for found in audit(web(files)).findings]
    assert flags == ["--set a.enabled=true", "--set b.enabled=true"]


def test_a_fault_of_the_defaults_is_reported_once_and_at_its_level(audit):
    on = {"values.yaml": VALUES.replace("monitor: {enabled: false", "monitor: {enabled: true")}
    (found,) = audit(web(WRONG_PORT | on)).findings
    assert (found["level"], found["flags"]) == ("error", None)


def test_a_second_run_is_the_same_and_every_format_gives_the_flags(audit, cli, monkeypatch):
    first = audit(web())
    monkeypatch.setattr(Job, "_run_helm", lambda _: pytest.fail("it is rendered again"))
    assert audit({}).report == first.report
    for name in ("text", "line", "sarif", "github", "gitlab", "junit", "markdown"):
        assert "monitor.enabled=true" in cli("check", "--format", name).stdout, name
    cli("check", "--fix")
    assert "htpp" in Path("web/templates/monitor.yaml").read_text()


FLUX = """
    apiVersion: helm.toolkit.fluxcd.io/v2
    kind: HelmRelease
    metadata: {name: web, namespace: apps}
    spec: {chart: {spec: {chart: ./web, sourceRef: {kind: GitRepository, name: flux-system}}}}
"""


@pytest.mark.parametrize(
    ("files", "flags"),
    [
        (web(), ["--no-vary"]),
        (web(), ["web", "--set", "service.port=81"]),
        (web() | {"cluster-auditor.toml": "vary = false"}, []),
        (web() | {"cluster-auditor.toml": '[clusters.prod]\npaths = ["web"]'}, []),
        (web() | {"release.yaml": FLUX}, []),
        (web(folder="examples/web") | chart("other"), []),
        (web() | chart("other", {"templates/a.yaml": "kind: A\napiVersion: a.io/v1"}), ["other"]),
    ],
    ids=["flag", "set", "config key", "configured", "Flux", "unused", "outside PATH"],
)
def test_what_is_not_varied(audit, files, flags):
    run = audit(files, *flags)
    assert (run.summary, run.report["coverage"]["varied"]) == ([], [])


@pytest.mark.parametrize(("metadata", "summary"), [("", []), ("home: https://example.org", FOUND)])
def test_a_script_only_tries_out_a_published_chart(audit, install, metadata, summary):
    install("""
        @hookimpl
        def cluster_auditor_deployers():
            def read(path, context):
                yield install("script", path, "web", ChartReference("web", namespace="ci"))
            yield Deployer("script", lambda tree: ["try.txt"], read)
    """)
    assert audit(web(metadata=metadata) | {"try.txt": "web"}).summary == summary


def test_a_baseline_keeps_what_was_not_looked_for(audit):
    audit(web(), "--baseline", "known.json", "--update-baseline")
    audit({}, "--baseline", "known.json", "--prune-baseline", "--no-vary")
    assert audit({}, "--baseline", "known.json").report["baseline"] == {"known": 1, "stale": 0}
    audit(web({}), "--baseline", "known.json", "--prune-baseline")
    assert json.loads(Path("known.json").read_text())["baseline"] == []


def test_an_ignore_comment_hides_it_and_is_not_unused_without_varying(audit):
    target = 'targetPort: {{ .Values.service.port | int | eq 80 | ternary "http" "htpp" }}}]'
    app = dedent(APP).replace("targetPort: http}]", target)
    assert audit(web({"templates/app.yaml": app})).verdicts == ["warning target-port-missing"]
    ignored = app.rstrip() + " # cluster-auditor: ignore[target-port-missing]\n"
    assert audit(web({"templates/app.yaml": ignored})).summary == []
    assert audit({}, "--no-vary").summary == []


def test_diff_varies_only_what_changed(diff):
    same = chart("same", HEALTHY | WRONG_PORT)
    run = diff(web({}) | same, web() | same)
    assert run.verdicts == ["warning monitor-port-missing"]
    assert [entry["path"] for entry in run.report["coverage"]["varied"]] == ["new/web"]
    run = diff(web(), web(version="1.0.1"))
    assert (run.verdicts, run.report["comparison"]["remaining"]) == ([], 1)


def test_a_render_that_stalls_fails_the_audit_and_is_not_remembered(audit, monkeypatch):
    run_helm = Job._run_helm

    def stall(job):
        if any(argument.startswith("--set") for argument in job.arguments):
            raise IncompleteError("`helm` gave no result", "raise the limits")
        return run_helm(job)

    with monkeypatch.context() as patch:
        patch.setattr(Job, "_run_helm", stall)
        run = audit(web())
    assert run.code == 2
    assert "--no-vary" in run.report["failures"][0]["message"]
    assert audit({}).summary == FOUND


def test_progress_counts_the_charts(write, tmp_path):
    write(web({}) | chart("other", HEALTHY))
    steps = []
    check(Request([tmp_path], progress=lambda *step: steps.append(step)), Registry())
    assert steps[-3:] == [(0, 2), (1, 2), (2, 2)]


@pytest.mark.asyncio
async def test_the_editor_varies_after_its_first_answer(write, tmp_path):
    write(web())
    answers = asyncio.Queue()
    with ThreadPoolExecutor(1) as worker:
        folder = Folder(tmp_path, Registry(), worker, lambda: answers.put_nowait(folder.last))
        folder.refresh({}, None)
        assert not (await answers.get()).results
        (found,) = (await asyncio.wait_for(answers.get(), 120)).results
    assert found.flags == "--set monitor.enabled=true"


def test_a_search_that_an_edit_ends_is_taken_up_again(write, tmp_path):
    def edited():
        raise Superseded

    write(web())
    auditor = FolderAuditor(tmp_path, Registry())
    auditor.audit({})
    with pytest.raises(Superseded):
        auditor.vary_one(edited)
    assert auditor.vary_one(lambda: None)
    assert [result.rule.id for result in auditor.audit({}).results] == ["monitor-port-missing"]
    assert auditor.unvaried == []


@pytest.mark.parametrize(("beside", "summary"), [({}, FOUND), ({"k8s/a.yaml": MANIFESTS}, [])])
def test_a_downloaded_chart_beside_manifests_is_not_varied(audit, beside, summary):
    keys = "apiVersion: v2\ndescription: a\nhome: b\nicon: c\nname: web\ntype: application\n"
    files = web() | {"web/Chart.yaml": f"{keys}version: 1.0.0"}
    assert audit(files | beside).summary == summary


CALLER = """
    apiVersion: v1
    kind: Pod
    metadata: {name: caller, namespace: {{ .Release.Namespace }}}
    spec:
      containers:
        - name: caller
          image: caller
          env:
            - name: WEB_URL
              value: URL
"""
FIXED_URL = "http://web:80"
PORT_MOVED = ["--set web.service.port=10080"]


@pytest.mark.parametrize(
    ("more", "url", "flags"),
    [
        ({}, FIXED_URL, []),
        ({"values.yaml": "web: {service: {port: 80}}"}, FIXED_URL, PORT_MOVED),
        ({"README.md": "Set `web.service.port`."}, FIXED_URL, PORT_MOVED),
        ({"charts/web/README.md": "Set `service.port`."}, FIXED_URL, PORT_MOVED),
        ({"charts/web/README.md": "Set `fullnameOverride`."}, FIXED_URL, []),
        (
            {"README.md": "Set `web.service.port`."},
            f'{{{{ .Values.url | default "{FIXED_URL}" }}}}',
            [],
        ),
    ],
)
def test_a_chart_follows_the_values_of_its_subchart_that_it_offers(audit, more, url, flags):
    own = {"templates/caller.yaml": CALLER.replace(" URL", f" {url}")}
    run = audit(web({}, folder="shop/charts/web") | chart("shop", own | more))
    assert [found["flags"] for found in run.findings] == flags


@pytest.mark.parametrize(
    ("values", "flags"), [("", []), ("web: {service: {port: 80}}", PORT_MOVED)]
)
def test_a_subchart_at_two_versions_does_not_offer_its_own_values(audit, values, flags):
    entry = {"name": "web", "repository": "file://../web"}
    other = {"version": ">=0.0.1", "alias": "other", "condition": "other.on"}
    listing = json.dumps([entry | {"version": "*"}, entry | other])
    own = {
        "Chart.yaml": f"apiVersion: v2\nname: shop\nversion: 1.0.0\ndependencies: {listing}",
        "values.yaml": f"other: {{'on': false}}\n{values}",
        "templates/caller.yaml": CALLER.replace(" URL", f" {FIXED_URL}"),
    }
    run = audit(web({}) | chart("shop", own))
    assert [found["flags"] for found in run.findings] == flags


@pytest.mark.parametrize(("name", "flags"), [("admin", []), ("queue", ["--set job.enabled=true"])])
def test_one_more_caller_of_what_a_neighbouring_chart_supplies(audit, name, flags):
    def caller(pod, host):
        url = f" http://web-{host}.{{{{ .Release.Namespace }}}}.svc:80"
        return dedent(CALLER).replace(" URL", url).replace("{name: caller", f"{{name: {pod}")

    job = f"{{{{ if .Values.job.enabled }}}}{caller('job', name)}{{{{ end }}}}"
    files = {"templates/caller.yaml": caller("caller", "admin"), "templates/job.yaml": job}
    files["values.yaml"] = VALUES + "job: {enabled: false}"
    admin = {"templates/a.yaml": APP.replace("web", "web-admin"), "values.yaml": VALUES}
    run = audit(web(files) | chart("ops", admin))
    assert [found["flags"] for found in run.findings] == flags


@pytest.mark.parametrize(("home", "level"), [("kube-system", "note"), ("main", "warning")])
def test_an_add_on_belongs_in_the_namespace_that_it_names(audit, home, level):
    hook = f"""
        apiVersion: admissionregistration.k8s.io/v1
        kind: ValidatingWebhookConfiguration
        metadata: {{name: web}}
        webhooks:
          - name: a.example.org
            sideEffects: None
            admissionReviewVersions: [v1]
            clientConfig: {{service: {{name: web, namespace: {home}, port: 80}}}}
    """
    app = APP.replace("{{ .Values.service.port }}", "80").replace(".Values.namespaceOverride", '""')
    files = chart("web", {"templates/app.yaml": app, "templates/hook.yaml": hook})
    assert audit(files).verdicts == [f"{level} backend-service-missing"]


def test_a_chart_in_a_folder_of_others_work_is_not_varied(audit):
    assert audit(web(folder="external/web")).summary == []


def test_a_subchart_follows_its_own_values(audit):
    part = web(ingress("{{ .Values.service.port }}", "80"), folder="shop/charts/web")
    assert audit(part | chart("shop")).verdicts == ["warning backend-port-missing"]
