import pytest

from auditor.model.near_miss import is_typo
from tests.builders import ingress, resource, service, text, workload

ERROR, WARNING = ["error service-selects-no-pods"], ["warning service-selects-no-pods"]
LABELS = {"app.kubernetes.io/name": "store", "tier": "frontend"}
NAME = {"app.kubernetes.io/name": "store"}


@pytest.mark.parametrize(
    ("selector", "verdicts", "line"),
    [
        (NAME | {"teir": "frontend"}, ERROR, "teir: frontend"),
        (NAME | {"tier": "fronted"}, ERROR, "tier: fronted"),
        (NAME | {"tier": "Frontend"}, ERROR, "tier: Frontend"),
        ({"name": "store"}, ERROR, "name: store"),
        ({"app": "store"}, ERROR, "app: store"),
        (LABELS | {"release": "blue"}, ERROR, "release: blue"),
        (NAME | {"tier": "cache"}, WARNING, "tier: cache"),
        ({"role": "db"}, WARNING, "role: db"),
    ],
)
def test_level_and_line(check, selector, verdicts, line):
    run = check(workload("store", LABELS), service("front", selector))
    assert (run.verdicts, run.blamed) == (verdicts, [line])


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("v1", "v2"),
        ("web", "web-2"),
        ("db-a", "db-b"),
        ("ro", "rw"),
        ("a.io/name", "a.io/role"),
        ("internal", "external"),
        ("lb-int", "lb-ext"),
    ],
)
def test_siblings_are_no_typos(one, other):
    assert not is_typo(one, other)


@pytest.mark.parametrize(
    ("kind", "added"),
    [
        ("StatefulSet", {"statefulset.kubernetes.io/pod-name": "web-2"}),
        ("StatefulSet", {"apps.kubernetes.io/pod-index": "0"}),
        ("Deployment", {"pod-template-hash": "5d4f"}),
        ("Job", {"batch.kubernetes.io/job-name": "web"}),
    ],
)
def test_labels_that_controllers_add(check, kind, added):
    run = check(workload(kind=kind), service(selector=added))
    assert (run.verdicts, run.gaps) == ([], [])


def test_a_pod_name_of_another_stateful_set(check):
    selector = {"app": "web", "statefulset.kubernetes.io/pod-name": "database-0"}
    assert check(workload(kind="StatefulSet"), service(selector=selector)).verdicts == WARNING


def test_an_omitted_namespace_may_be_any(check):
    assert check(workload(), service(namespace=None)).verdicts == []


def test_pods_in_another_namespace(check):
    run = check(workload(), service(namespace="default"))
    assert (run.verdicts, run.blamed) == (WARNING, ["namespace: default"])


def test_a_namespace_without_workloads_is_not_checked_unless_complete(audit):
    run = audit({"all.yaml": text(service())})
    assert (run.verdicts, run.gaps) == ([], ["Service/shop/web"])
    assert audit({"cluster-auditor.toml": "[clusters.a]\ncomplete = true"}).verdicts == ERROR


@pytest.mark.parametrize(
    ("custom", "selector"),
    [
        (("postgresql.cnpg.io/v1", "Cluster", "db"), {"cnpg.io/instanceRole": "primary"}),
        (("monitoring.coreos.com/v1", "Prometheus", "main"), {"app": "prometheus"}),
        (("example.com/v1", "Queue", "jobs"), {"queue": "jobs-leader"}),
    ],
)
def test_pods_that_an_operator_may_make(check, custom, selector):
    run = check(workload(), resource(*custom), service("other", selector))
    assert (run.verdicts, run.gaps) == ([], ["Service/shop/other"])


def test_a_custom_resource_that_makes_no_pods_hides_nothing(check):
    monitor = resource("monitoring.coreos.com/v1", "ServiceMonitor", "cache")
    assert check(workload(), monitor, service("cache")).verdicts == WARNING


@pytest.mark.parametrize(
    ("selector", "bound_in", "verdicts"),
    [
        ({"app": "web", "leader": "yes"}, "shop", []),
        ({"app": "web", "leader": "yes"}, "blog", ERROR),
        ({"app": "wbe"}, "shop", ERROR),
        ({"app": "metrics"}, "shop", WARNING),
    ],
)
def test_a_workload_that_may_label_pods(check, selector, bound_in, verdicts):
    rbac = "rbac.authorization.k8s.io/v1"
    rules = [{"apiGroups": [""], "resources": ["pods"], "verbs": ["patch"]}]
    binding = {
        "roleRef": {"apiGroup": "rbac.authorization.k8s.io", "kind": "Role", "name": "labels"},
        "subjects": [{"kind": "ServiceAccount", "name": "web"}],
    }
    role = resource(rbac, "Role", "labels", bound_in, rules=rules)
    bound = resource(rbac, "RoleBinding", "labels", bound_in, **binding)
    run = check(workload(serviceAccountName="web"), role, bound, service(selector=selector))
    assert run.verdicts == verdicts


def test_a_rollout_is_a_workload(check):
    rollout = workload() | {"apiVersion": "argoproj.io/v1alpha1", "kind": "Rollout"}
    assert check(rollout, service(target="web")).verdicts == ["error target-port-missing"]


def test_a_variable_is_unknown(check):
    run = check(workload(), service(selector={"app": "${APP}"}))
    assert (run.verdicts, run.gaps) == ([], ["Service/shop/web"])


def test_a_broken_file_causes_no_further_finding(audit):
    broken = text(workload("cache")).replace("spec:", "spec: [", 1)
    run = audit({"a.yaml": broken, "b.yaml": text(workload(), service("cache"))})
    assert run.verdicts == ["error unreadable-input"]


def test_the_ingress_behind_a_dead_service_is_evidence(check):
    (found,) = check(workload(), service(selector={"app": "wbe"}), ingress()).findings
    assert "Ingress shop/site" in found["related"][-1]["message"]


def test_a_misspelt_template_label_is_one_finding_at_the_template(check):
    deployment = workload()
    deployment["spec"]["template"]["metadata"]["labels"] = {"app": "wbe"}
    run = check(deployment, service())
    assert (run.verdicts, run.blamed) == (["error workload-selector-mismatch"], ["app: wbe"])


@pytest.mark.parametrize(("operator", "count"), [("In", 0), ("NotIn", 1), ("DoesNotExist", 1)])
def test_workload_expressions(check, operator, count):
    deployment = workload()
    expression = {"key": "app", "operator": operator}
    expression["values"] = [] if "Exist" in operator else ["web"]
    deployment["spec"]["selector"] = {"matchExpressions": [expression]}
    assert check(deployment).verdicts == ["error workload-selector-mismatch"] * count


def test_old_api_versions_and_typed_lists_enter_the_model(check):
    old = workload() | {"apiVersion": "extensions/v1beta1"}
    item = {k: v for k, v in service(target="web").items() if k not in ("apiVersion", "kind")}
    run = check(old, {"apiVersion": "v1", "kind": "ServiceList", "items": [item]})
    assert run.verdicts == ["note api-version-unserved", "error target-port-missing"]
    assert run.blamed[1] == "targetPort: web"


@pytest.mark.parametrize(
    ("folder", "verdicts", "gaps"),
    [("app", ["warning service-selects-no-pods"], []), ("snippets", [], ["Service/-/cache"])],
)
def test_a_service_with_no_namespace_and_no_workload_beside_it(audit, folder, verdicts, gaps):
    pods, lone = workload(namespace=None), service("cache", namespace=None)
    run = audit({"app/pods.yaml": text(pods), f"{folder}/service.yaml": text(lone)})
    assert (run.verdicts, run.gaps) == (verdicts, gaps)


@pytest.mark.parametrize(
    ("name", "found"), [("nightly", ["error policy-selects-no-pods"]), ("other", [])]
)
def test_the_jobs_of_a_cron_job_have_longer_names(check, name, found):
    spec = {"schedule": "@daily", "jobTemplate": {"spec": workload(kind="Job")["spec"]}}
    selector = {"podSelector": {"matchLabels": {"job-name": name}}}
    policy = resource("networking.k8s.io/v1", "NetworkPolicy", "a", spec=selector)
    assert check(resource("batch/v1", "CronJob", "nightly", spec=spec), policy).verdicts == found
