import pytest

from tests.builders import resource, text
from tests.deployers.gitops import kustomization

POD = """\
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  containers:
    - name: a
      image: app
      ports: [{name: http, containerPort: 80}]
"""
SECOND = "    - name: b\n      image: app\n"
PROBE = "      readinessProbe: &probe\n        tcpSocket: {port: htpp}\n"


@pytest.mark.parametrize(
    ("written", "use"),
    [
        ("env: &e [{name: A, value: 1}]", "env: *e"),
        ("env: [&e {name: A, value: 1}]", "env: [*e]"),
        ("env: [&e {name: A, value: 1}]", "env: [{<<: *e, name: B}]"),
        ("env: [{name: A, value: &e 1}]", "env: [{name: A, value: *e}]"),
        ("env: [&e {name: A, vaule: x}]", "env: [{<<: *e, name: B}]"),
        ("env: &e {name: A}", "env: *e"),
        ("volumeMounts: &e [{name: data}]", "volumeMounts: *e"),
    ],
)
def test_an_alias_repeats_no_finding(audit, written, use):
    def found(tail):
        run = audit({"a.yaml": f"{POD}      {written}\n{SECOND}{tail}"})
        return [(each["fingerprint"], each["location"]) for each in run.findings]

    alone = found("")
    assert len(alone) == 1
    assert found(f"      {use}\n") == alone


def test_a_copy_is_a_second_fault(audit):
    line = "      env: [{name: A, value: 1}]\n"
    assert len(audit({"a.yaml": POD + line + SECOND + line}).findings) == 2


def test_two_faults_under_one_anchor_stay_two(audit):
    tail = f"      env: &e [{{name: 1, value: 2}}]\n{SECOND}      env: *e\n"
    first, second = audit({"a.yaml": POD + tail}).findings
    assert first["message"] != second["message"]


def test_a_value_that_is_wrong_only_where_it_is_used_is_found(audit):
    probe = PROBE.replace("htpp", "http")
    run = audit({"a.yaml": f"{POD}{probe}{SECOND}      readinessProbe: *probe\n"})
    assert run.verdicts == ["error probe-port-missing"]


def test_one_probe_for_two_purposes(audit):
    run = audit({"a.yaml": f"{POD}{PROBE}      livenessProbe: *probe\n"})
    assert run.summary == ["error probe-port-missing a.yaml:10"]


def test_an_alias_in_a_file_that_kustomize_builds(audit):
    pod = f"{POD}      env: &e [{{name: A, value: 1}}]\n{SECOND}      env: *e\n"
    run = audit({"a.yaml": pod, "kustomization.yaml": "resources: [a.yaml]"})
    assert run.summary == ["error schema-violation a.yaml:9"]


def old_roles(*names):
    return text(*(resource("rbac.authorization.k8s.io/v1beta1", "Role", name) for name in names))


def test_an_old_api_is_one_note_for_each_file_until_the_version_is_known(audit):
    files = {"a.yaml": old_roles("a", "b", "c"), "d.yaml": old_roles("d")}
    notes = audit(files).findings
    assert [len(note["related"]) for note in notes] == [2, 0]
    errors = audit(files, "--kubernetes-version", "1.33").findings
    assert [error["level"] for error in errors] == ["error"] * 4
    assert [n["fingerprint"] for n in notes] == [e["fingerprint"] for e in errors[::3]]


def test_an_ignore_hides_only_its_own_object(audit):
    comment = "# cluster-auditor: ignore[api-version-unserved]\n"
    run = audit({"a.yaml": comment + old_roles("a", "b")})
    assert [found["object"] for found in run.findings] == ["Role/shop/b"]


@pytest.mark.parametrize(("names", "count"), [("abc", 3), ("abcd", 1)])
def test_one_line_that_breaks_many_objects(audit, names, count):
    files = {f"{name}.yaml": POD.replace("web", name) for name in names}
    patch = "- op: add\n      path: /spec/hostNetwork\n      value: sure"
    files["kustomization.yaml"] = (
        f"resources: {list(files)}\npatches:\n- target: {{kind: Pod}}\n  patch: |\n    {patch}"
    )
    assert audit(files).verdicts == ["error schema-violation"] * count


def unset(names):
    user = resource("example.com/v1", "Task", "t", spec={n: f"${{{n * 5}}}" for n in names})
    flux = text(kustomization("a", "web", postBuild={"substitute": {"A": "b"}}))
    return {"a.yaml": flux, "web/a.yaml": text(user)}


def test_a_known_heap_hides_no_new_fault(audit, diff):
    audit(unset("BCDE"), "--baseline", "known.json", "--update-baseline")
    later = audit(unset("BCDEF"), "--baseline", "known.json")
    for run in (later, diff(unset("BCDE"), unset("BCDEF"))):
        assert ["${FFFFF}" in found["message"] for found in run.findings] == [True]


def test_one_unset_variable_that_many_kustomizations_share(audit):
    own = {"postBuild": {"substitute": {"A": "b"}}}
    patch = "- op: add\n      path: /spec/hostname\n      value: a${OTHER}"
    files = {"a.yaml": text(*(kustomization(name, name * 2, **own) for name in "abcd"))}
    files["shared/kustomization.yaml"] = (
        f"kind: Component\npatches:\n- target: {{kind: Pod}}\n  patch: |\n    {patch}"
    )
    for name in "abcd":
        files[f"{name * 2}/x.yaml"] = POD.replace("web", name)
        files[f"{name * 2}/kustomization.yaml"] = "resources: [x.yaml]\ncomponents: [../shared]"
    run = audit(files)
    assert [found["message"].endswith("(and 3 more like it)") for found in run.findings] == [True]
