import pytest

from auditor.model.near_miss import is_typo
from tests.builders import resource, service, text, workload


@pytest.mark.parametrize(
    ("written", "meant", "expected"),
    [("bd", "db", True), ("d", "db", True), ("ui", "db", False), ("a/b/ui", "a/b/ux", False)],
)
def test_typos_in_very_short_names(written, meant, expected):
    assert is_typo(written, meant) is expected


@pytest.mark.parametrize(
    ("written", "expected"),
    [("site-crio", False), ("site-agro", True), ("stie-agro", True), ("site-ag", True)],
)
def test_the_words_that_names_share_are_no_likeness(written, expected):
    assert is_typo(written, "site-argo") is expected


@pytest.mark.parametrize(
    ("written", "meant", "expected"),
    [
        ("app-lb", "app-db", False),
        ("app_gui", "app_ui", False),
        ("cube-system", "kube-system", True),
        ("ert-manager", "cert-manager", True),
        ("app-bd", "app-db", True),
        ("kube_proxy_node", "kube_proxy_mode", True),
        ("my_web_app", "my-web-app", True),
    ],
)
def test_a_short_word_with_another_first_letter_is_a_sibling(written, meant, expected):
    assert is_typo(written, meant) is expected


@pytest.mark.parametrize(
    ("selector", "labels", "verdicts"),
    [
        ({"app": "web"}, {"app.kubernetes.io/app": "web"}, ["error"]),
        ({"app": "web", "release": "b"}, {"app": "web", "release": "a"}, ["warning"]),
    ],
)
def test_a_lost_prefix_is_proof_and_another_value_is_not(check, selector, labels, verdicts):
    run = check(workload("web", labels), service("web-public", selector))
    assert run.verdicts == [f"{level} service-selects-no-pods" for level in verdicts]


def test_a_lost_prefix_can_be_fixed(check):
    pods = workload("site", {"app.kubernetes.io/name": "web"})
    (found,) = check(pods, service(selector={"name": "web"})).findings
    assert found["level"] == "error"
    assert found["fix"]


@pytest.mark.parametrize(
    ("name", "selector", "is_reported"),
    [
        ("front", {"app": "wbe"}, True),
        ("front", {"teir": "shop"}, True),
        ("web-public", {"app": "web", "release": "blue"}, True),
        ("front", {"app": "web", "release": "blue"}, False),
    ],
)
def test_beside_an_operator_only_a_clear_likeness_counts(check, name, selector, is_reported):
    pods = workload("web", {"app": "web", "tier": "shop", "release": "green"})
    rbac = "rbac.authorization.k8s.io"
    may_create = {"apiGroups": [""], "resources": ["pods"], "verbs": ["create"]}
    binding = {
        "roleRef": {"apiGroup": rbac, "kind": "Role", "name": "operator"},
        "subjects": [{"kind": "ServiceAccount", "name": "operator", "namespace": "shop"}],
    }
    operator = (
        workload("operator", serviceAccountName="operator"),
        resource(f"{rbac}/v1", "Role", "operator", rules=[may_create]),
        resource(f"{rbac}/v1", "RoleBinding", "operator", **binding),
    )
    run = check(pods, *operator, service(name, selector))
    assert [v.split()[1] for v in run.verdicts] == ["service-selects-no-pods"] * is_reported


def test_pods_of_another_namespace_with_their_own_service_are_not_meant(check):
    assert check(workload(), service(), service(namespace="staging")).verdicts == []


def test_a_typo_in_a_label_that_the_controller_adds(check):
    first = service("first", {"statefulset.kubernetes.io/pod-name": "my-own-wbe-0"})
    run = check(workload("my-own-web", kind="StatefulSet"), first)
    assert run.verdicts == ["error service-selects-no-pods"]


def test_a_typo_in_a_key_that_the_controller_adds(check):
    pods = workload(kind="StatefulSet")
    first = service("first", {"statefulset.kubernetes.io/podname": "web-0"})
    other = service("other", {"statefulset.kubernetes.io/podname": "queue-0"})
    errors = [f["message"] for f in check(pods, first, other).findings if f["level"] == "error"]
    assert [message.split()[1] for message in errors] == ["shop/first"]


def test_a_typo_in_a_label_that_no_template_holds_has_no_fix(check):
    first = service("first", {"statefulset.kubernetes.io/podname": "web-0"})
    assert [found["fix"] for found in check(workload(kind="StatefulSet"), first).findings] == [None]


def test_a_trace_names_the_pods_that_a_service_selects(write, cli):
    pods = workload(kind="ReplicaSet")
    pods["metadata"]["ownerReferences"] = [{"kind": "Rollout", "name": "web"}]
    write({"all.yaml": text(pods, service())})
    (trace,) = cli("trace", "web", "--format", "json").report["traces"]
    assert "on the pods of ReplicaSet shop/web" in str(trace["hops"])


@pytest.mark.parametrize(
    ("value", "folder", "level"),
    [
        ("web-svc", "app", "warning"),
        ("web-svc", "other", "note"),
        ("web-2", "app", "note"),
        ("cache", "app", "note"),
    ],
)
def test_a_second_service_whose_selector_looks_like_the_pods_label(audit, value, folder, level):
    second = text(service("api", {"app": value}))
    run = audit({"app/web.yaml": text(workload(), service()), f"{folder}/api.yaml": second})
    assert run.verdicts == [f"{level} service-selects-no-pods"]
