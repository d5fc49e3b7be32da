"""What is found, blamed and left open in the releases of a Helmfile."""

import re
from pathlib import Path
from textwrap import dedent

import pytest

from auditor.external.errors import IncompleteError
from auditor_plugins.sources.helm import evaluation
from tests.builders import ingress, service, text, workload
from tests.deployers.gitops import CHART, MISSING, UNPLACED

WEB = "name: web, namespace: shop, chart: ./charts/web"
TEMPLATED = CHART | {"helmfile.yaml": f"releases: [{{{WEB}, values: [web.yaml.gotmpl]}}]"}
STAGES = """
    environments:
      default:
      staging: {values: [{port: http}]}
      live: {values: [live.yaml]}
    ---
"""
SOPS = (
    "{}: ENC[AES256_GCM,data:AA==,type:str]\nsops:\n  mac: ENC[AES256_GCM,data:AA==]\n  version: 3"
)


def lines_to_edit(run):
    """Those outside the chart that a finding names."""
    (found,) = run.findings
    places = [found["location"], *found["related"]]
    return [f"{at['path']}:{at['line']}" for at in places if not at["path"].startswith("charts/")]


def helmfile(extra):
    return CHART | {"helmfile.yaml": f"releases: [{{{WEB}, {extra}}}]"}


def staged(template, live="port: nope"):
    state = STAGES.rstrip(" ") + f"    releases: [{{{WEB}, values: [web.yaml.gotmpl]}}]"
    return CHART | {"helmfile.yaml": state, "web.yaml.gotmpl": template, "live.yaml": live}


@pytest.mark.parametrize(
    "name", ["helmfile.yml", "helmfile.yaml.gotmpl", "helmfile-live.yaml", "apps.yaml"]
)
def test_usual_names_are_read(audit, name):
    state = f"releases: [{{{WEB}, values: [{{port: nope}}]}}]"
    assert lines_to_edit(audit(CHART | {name: state})) == [f"{name}:1"]


@pytest.mark.parametrize(("name", "rest"), [("apps.yaml", "\nproject: a"), ("values.yaml", "")])
def test_another_tools_releases_are_not_read(audit, name, rest):
    state = f"releases: [{{{WEB}, values: [{{port: nope}}]}}]{rest}"
    assert audit(CHART | {name: state}).verdicts == []


@pytest.mark.parametrize(
    ("template", "live", "blamed"),
    [
        ("port: {{ .Values.port }}", "a: 1\nport: nope", ["live.yaml:2", "web.yaml.gotmpl:1"]),
        ("{{ toYaml .Values }}", "a: 1\nport: nope", ["web.yaml.gotmpl:1"]),
        ("port: {{ .Values.port | lower }}", "port: NOPE", ["web.yaml.gotmpl:1"]),
        (
            '{{- if eq .Environment.Name "live" }}\n\n{{/* x */}}\nport: nope\n{{- end }}',
            "{}",
            ["web.yaml.gotmpl:4"],
        ),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_finding_is_at_the_line_to_edit(audit, template, live, blamed, line_end):
    files = {name: dedent(body) for name, body in staged(template, live).items()}
    run = audit({name: body.replace("\n", line_end).encode() for name, body in files.items()})
    assert (lines_to_edit(run), run.findings[0]["clusters"]) == (blamed, ["live"])


@pytest.fixture
def runs(monkeypatch):
    """The templates of each run of Helm. One that says `endless` has it run out of time."""
    noted, real = [], evaluation.evaluate

    def evaluate(reference, cache):
        noted.append(reference.templates)
        if any("endless" in template.text for template in reference.templates):
            raise IncompleteError("out of time", "")
        return real(reference, cache)

    monkeypatch.setattr(evaluation, "evaluate", evaluate)
    return noted


@pytest.mark.parametrize(
    ("odd", "template", "unread", "count"),
    [
        ("c", "", set(), 1),
        ("c", '{{ readFile (cat "nothing") }}', set(), 4),
        ("c", "{{ div 1 0 }}", {"File/c/web.gotmpl", "Release/c/web"}, 3),
        ("a", "{{ div 1 0 }}", {"File/a/web.gotmpl", "Release/a/web"}, 6),
        ("c", '{{ include "port" . }}', {"File/c/web.gotmpl", "Release/c/web"}, 3),
        ("c", '{{ "endless" }}', {"Helmfile/c/helmfile.yaml"}, 6),
    ],
)
def test_helmfiles_share_runs_and_nothing_else(audit, runs, odd, template, unread, count):
    files = {f"{odd}/nothing": "#"}
    for name in "abcde":
        release = f"name: web, namespace: {name}, chart: ../charts/web, values: [web.gotmpl]"
        files[f"{name}/helmfile.yaml"] = f"releases: [{{{release}}}]"
        sound = '{{ define "port" }}no-NAME{{ end }}port: {{ include "port" . }}'
        files[f"{name}/web.gotmpl"] = (name == odd and template) or sound.replace("NAME", name)
    run = audit(CHART | files)
    said = [re.search(r"(\w)/web .*no-(\w)", found["message"]).groups() for found in run.findings]
    assert said == [(name, name) for name in "abcde" if name != odd or not template]
    assert (set(run.gaps), len(runs)) == (unread, count)


@pytest.mark.parametrize(
    ("code", "is_given"),
    [
        (".Environment.Name", False),
        ("$.Release.Name", False),
        (".StateValues.port", True),
        ("toJson .", True),
        ("toJson $", True),
        ("toJson .Environment", True),
    ],
)
def test_values_are_given_only_to_templates_that_can_reach_them(audit, runs, code, is_given):
    audit(staged(f"port: {{{{ {code} }}}}"))
    assert ["nope" in repr([template.data for template in run]) for run in runs] == [is_given]


@pytest.mark.parametrize(
    "template",
    [
        'port: {{ readFile (printf "ports/%s" .Release.Name) }}',
        '{{ $path := printf "ports/%s" .Release.Name }}port: {{ readFile $path }}',
    ],
)
def test_files_named_after_their_releases_take_no_runs_of_their_own(audit, runs, template):
    names = [f"web{number}" for number in range(3)]
    spec = "namespace: shop, chart: ./charts/web, values: [web.yaml.gotmpl]"
    files = {
        "helmfile.yaml": f"releases: [{', '.join(f'{{name: {n}, {spec}}}' for n in names)}]",
        "web.yaml.gotmpl": template,
    }
    run = audit(CHART | files | {f"ports/{name}": "nope" for name in names})
    assert (set(run.verdicts), len(runs)) == (set(MISSING), 1)


@pytest.mark.parametrize(
    ("version", "count"), [("{{ .Release.Name | len }}", 1), ("{{ .Release.Chart | len }}", 2)]
)
def test_fields_are_evaluated_again_only_if_they_use_each_other(audit, runs, version, count):
    chart = '{{ tpl (readFile "chart.txt") . }}'
    files = {
        "helmfile.yaml": f"releases: [{{name: web, chart: '{chart}', version: '{version}'}}]",
        "chart.txt": '{{ printf "./charts/%s" .Release.Name }}',
    }
    run = audit(CHART | files)
    assert (run.verdicts, run.gaps, len(runs)) == ([], [], count)


def test_an_empty_default_environment_is_not_deployed(audit):
    run = audit(staged('port: {{ .Values | get "port" "nope" }}', "port: http"))
    assert (run.verdicts, run.gaps) == ([], [])


@pytest.mark.parametrize(
    "template",
    [
        'port: {{ requiredEnv "PORT" }}',
        'port: {{ env "PORT" | default "nope" }}',
        'port: {{ env "PORT" | b64enc | lower | trunc 4 }}',
        'port: {{ exec "touch" (list "ran") }}',
        'port: {{ readFile "../outside" }}',
        'port: {{ fetchSecretValue "ref+echo://nope" }}',
        "port: ref+echo://nope",
        "port: {{ .Values.absent.key }}",
        '{{ if eq (env "PORT") "a" }}port: nope{{ end }}',
        '{{ if and (env "PORT") true }}port: nope{{ end }}',
        '{{ range splitList "," (env "PORT") }}a: b{{ end }}\nport: nope',
        "port: nope\nother: {{ noSuchFunction }}",
        "port: nope\n{{ if }}",
    ],
)
def test_what_only_the_deployment_knows_is_not_checked(audit, monkeypatch, template):
    monkeypatch.setenv("PORT", "nope")
    run = audit(TEMPLATED | {"web.yaml.gotmpl": template})
    assert (run.verdicts, "Release/shop/web" in run.gaps) == ([], True)
    assert not Path("ran").exists()


def test_an_unknown_value_hides_no_other(audit):
    run = audit(TEMPLATED | {"web.yaml.gotmpl": 'token: {{ requiredEnv "TOKEN" }}\nport: nope'})
    assert lines_to_edit(run) == ["web.yaml.gotmpl:2"]


@pytest.mark.parametrize(("key", "verdicts"), [("port", []), ("password", MISSING)])
def test_secrets_hide_the_values_of_their_keys(audit, key, verdicts):
    files = helmfile("values: [{port: nope}], secrets: [secrets.yaml]")
    assert audit(files | {"secrets.yaml": SOPS.format(key)}).verdicts == verdicts


def test_a_template_that_fails_spoils_no_other(audit):
    state = """
        releases:
          - {name: a, namespace: a, chart: ./charts/web, values: [a.yaml.gotmpl]}
          - {name: b, namespace: b, chart: ./charts/web, values: [b.yaml.gotmpl]}
    """
    templates = {"a.yaml.gotmpl": 'port: {{ "nope" }}', "b.yaml.gotmpl": "a: 1\nb: {{ div 1 0 }}"}
    run = audit(CHART | templates | {"helmfile.yaml": state})
    assert lines_to_edit(run) == ["a.yaml.gotmpl:1"]
    assert set(run.gaps) == {"File/b.yaml.gotmpl", "Release/b/b"}


def test_a_helmfile_that_cannot_be_evaluated_still_names_its_releases(audit):
    state = "{{ nope }}\nreleases:\n- name: db\n  <<: *all\n  namespace: shop\n  chart: acme/db"
    run = audit({"helmfile.yaml.gotmpl": state})
    assert set(run.gaps) == {"File/helmfile.yaml.gotmpl", "Release/shop/db"}


def test_releases_that_a_variable_lists_are_not_passed_over(audit):
    state = 'releases:\n{{ range splitList "," (env "APPS") }}\n- name: {{ . }}\n{{ end }}'
    assert audit({"helmfile.yaml.gotmpl": state}).gaps == ["File/helmfile.yaml.gotmpl"]


def test_broken_yaml_is_a_finding(audit):
    assert audit({"helmfile.yaml": "releases:\n- name: a\n chart: ["}).code == 1


@pytest.mark.parametrize(
    ("extra", "findings", "gaps"),
    [
        ("values: [values/*.yaml]", 1, set()),
        ("values: [gone.yaml, values/bad.yaml], missingFileHandler: Warn", 1, set()),
        ("values: [values/bad.yaml, gone.yaml]", 0, {"File/gone.yaml", "Release/shop/web"}),
        ("values: [values/bad.yaml], installed: false", 0, set()),
        ("values: ['values/{{ .Release.Labels.x }}.yaml'], labels: {x: bad}", 1, set()),
    ],
)
def test_values_files(audit, extra, findings, gaps):
    run = audit(helmfile(extra) | {"values/bad.yaml": "port: nope"})
    assert (len(run.findings), set(run.gaps)) == (findings, gaps)


@pytest.mark.parametrize(("second", "verdicts"), [("east", ["error"]), ("west", [])])
def test_each_context_is_a_cluster(audit, second, verdicts):
    exposed = service(namespace=None)
    exposed["spec"]["type"], exposed["spec"]["ports"][0]["nodePort"] = "NodePort", 30080
    state = f"""
        releases:
          - {{name: a, namespace: a, chart: ./web, kubeContext: east}}
          - {{name: b, namespace: b, chart: ./web, kubeContext: {second}}}
    """
    run = audit({"helmfile.yaml": state, "web/all.yaml": text(workload(namespace=None), exposed)})
    assert [found["level"] for found in run.findings] == verdicts


@pytest.mark.parametrize("extra", [{}, {"web/kustomization.yaml": "resources: [all.yaml]"}])
@pytest.mark.parametrize(("namespace", "count"), [("shop", 0), ("edge", 1)])
def test_a_folder_goes_to_the_releases_namespace(audit, extra, namespace, count):
    state = f"releases: [{{name: web, namespace: {namespace}, chart: ./web}}]"
    files = {
        "helmfile.yaml": state,
        "web/all.yaml": UNPLACED,
        "site.yaml": text(ingress(), workload("other", labels={"app": "other"})),
    }
    assert len(audit(files | extra).findings) == count


@pytest.mark.parametrize(
    "patch",
    [
        "jsonPatches: [{target: {version: v1, kind: Service, name: web}, "
        "patch: [{op: replace, path: /spec/ports/0/targetPort, value: nope}]}]",
        "strategicMergePatches: [{apiVersion: v1, kind: Service, metadata: {name: web}, "
        "spec: {ports: [{port: 80, targetPort: nope}]}}]",
    ],
)
def test_patches_are_applied(audit, patch):
    assert audit(helmfile(patch)).summary == [f"{MISSING[0]} helmfile.yaml:1"]


def test_a_patch_that_only_a_modelled_chart_refuses_is_not_checked(audit):
    values = "{controllers: {web: {containers: {app: {image: {repository: web, tag: '1'}}}}}}"
    state = f"""
        releases:
          - name: web
            chart: oci://ghcr.io/bjw-s-labs/helm/app-template
            version: 4.1.2
            values: [{values}]
            jsonPatches:
              - target: {{version: v1, kind: Deployment, name: web}}
                patch: [{{op: remove, path: /spec/revisionHistoryLimit}}]
    """
    run = audit({"helmfile.yaml": state})
    assert (run.verdicts, "only a render can tell" in run.stdout) == ([], True)


@pytest.mark.parametrize(
    ("chart", "pulled"),
    [
        ("web/db", ("https://charts.example.com", "db", "1.2.3")),
        ("registry/team/db", ("oci://registry.example.com/charts/team", "db", "1.2.3")),
        ("oci://registry.example.com/db", ("oci://registry.example.com", "db", "1.2.3")),
    ],
)
def test_a_remote_chart_has_its_address(audit, monkeypatch, chart, pulled):
    charts = []
    monkeypatch.setattr(
        "auditor_plugins.sources.helm.loading.load_release",
        lambda reference, _: charts.append(reference.chart) or [],
    )
    state = f"""
        repositories:
          - {{name: web, url: https://charts.example.com/}}
          - {{name: registry, url: registry.example.com/charts, oci: true}}
        releases: [{{name: db, chart: "{chart}", version: 1.2.3}}]
    """
    audit({"helmfile.yaml": state})
    assert [(each.repository, each.name, each.version) for each in charts] == [pulled]


def test_helmfiles_that_include_each_other_end(audit):
    files = helmfile("values: [{port: nope}]")
    files["helmfile.yaml"] += "\nhelmfiles: [other/helmfile.yaml]"
    assert (
        audit(files | {"other/helmfile.yaml": "helmfiles: [../helmfile.yaml]"}).verdicts == MISSING
    )


@pytest.mark.parametrize(
    "hook",
    [
        "command: kubectl, args: [apply, -n, '{{ .Release.Namespace }}', -f, pods.yaml]",
        "command: sh, args: [-c, 'touch ran; kubectl apply "
        "-n {{ .Release.Namespace }} -f pods.yaml']",
    ],
)
@pytest.mark.parametrize(("namespace", "count"), [("shop", 1), ("edge", 0)])
def test_what_a_hook_applies_is_deployed(audit, hook, namespace, count):
    state = f"""
        releases:
          - {{name: a, namespace: {namespace}, chart: ./a, hooks: [{{events: [presync], {hook}}}]}}
    """
    files = {
        "a/web.yaml": text(service(target="nope")),
        "pods.yaml": text(workload(namespace=None)),
    }
    assert len(audit(files | {"helmfile.yaml": state}).findings) == count
    assert not Path("ran").exists()
    assert not Path("ran").exists()


@pytest.mark.parametrize("form", ["text", "json", "sarif"])
def test_a_secrets_file_is_never_quoted(audit, form):
    files = helmfile("values: [{port: nope}], secrets: [secrets.yaml]")
    run = audit(files | {"secrets.yaml": "dsn: hunter2"}, "--format", form)
    assert "target-port-missing" in run.stdout
    assert "hunter2" not in run.stdout + run.stderr


def test_what_only_an_undeployed_environment_lacks_leaves_other_values_unused(audit):
    state = f"""
        environments: {{live: {{values: [{{wanted: true}}]}}}}
        ---
        releases:
        {{{{ if .Values.wanted }}}}
          - {{{WEB}, values: [{{port: http}}]}}
        {{{{ end }}}}
    """
    files = {"helmfile.yaml.gotmpl": state, "charts/web/values-old.yaml": "port: nope"}
    assert audit(CHART | files).verdicts == ["note target-port-missing"]


@pytest.mark.parametrize(("flags", "level"), [("", "note"), ("-f values-old.yaml", "error")])
def test_a_charts_readme_deploys_only_the_values_that_it_names(audit, flags, level):
    files = helmfile("values: [{port: http}]") | {
        "charts/web/values-old.yaml": "port: nope",
        "charts/web/README.md": f"```sh\nhelm install web . {flags}\n```",
    }
    assert audit(files).verdicts == [f"{level} target-port-missing"]


@pytest.mark.parametrize(
    ("stated", "host", "is_refused"),
    [
        ("", "db.{{ .Namespace }}.example.com", False),
        ("namespace: shop\n", "db.{{ .Namespace }}.example.com", False),
        ("namespace: shop\n", "db..{{ .Namespace }}.example.com", True),
    ],
)
def test_the_namespace_flag_is_unknown_and_not_empty(audit, stated, host, is_refused):
    alias = text(service("db", type="ExternalName", externalName="HOST"))
    files = TEMPLATED | {
        "helmfile.yaml": stated + TEMPLATED["helmfile.yaml"],
        "charts/web/templates/db.yaml": alias.replace("HOST", "{{ .Values.host }}"),
        "web.yaml.gotmpl": f"port: http\nhost: {host}",
    }
    assert ("error service-value-invalid" in audit(files).verdicts) == is_refused
