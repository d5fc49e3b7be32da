"""Inputs in which one condition of a rule decides."""

from tests.builders import node, resource, saved, service, workload
from tests.rules.network_policy.objects import client
from tests.tables import cases, expression

PODLESS = "warning local-policy-podless-node"
ONLY = ["--select", "local-policy-podless-node"]
LOCAL = service("api", internalTrafficPolicy="Local")
NODES = node("a", {"pool": "a"}), node("b", {"pool": "b"})


def daemon(**pod):
    return workload("api", kind="DaemonSet", **pod)


def running(on):
    spec = workload("api", nodeName=on)["spec"]["template"]
    return saved(
        resource("v1", "Pod", f"api-{on}", spec=spec["spec"])
        | {"metadata": {"name": f"api-{on}", "namespace": "shop", "labels": {"app": "api"}}}
    )


ON_A = {"nodeSelector": {"pool": "a"}}


@cases(
    on_one_node=([daemon(**ON_A), LOCAL], PODLESS),
    headless=([daemon(**ON_A), service("api", internalTrafficPolicy="Local", clusterIP="None")],),
    a_pool_from_a_variable=([daemon(nodeSelector={"pool": "${POOL}"}), LOCAL],),
    only_a_job=([workload("api", kind="Job", restartPolicy="Never"), LOCAL],),
    a_saved_pod_on_each=([running("a"), running("b"), LOCAL],),
    a_saved_pod_on_one=([running("a"), LOCAL], PODLESS),
    the_other_is_barred=([running("a"), daemon(**ON_A), LOCAL], PODLESS),
)
def test_nodes_without_a_pod(check, given, expected):
    assert check(*NODES, *given, flags=ONLY).verdicts == expected


def requiring(*parts):
    terms = {"nodeSelectorTerms": [{"matchExpressions": [expression(*parts)]}]}
    return {"affinity": {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": terms}}}


@cases(
    on_other_nodes=(client(**requiring("pool", "In", "b")), PODLESS),
    scaled_to_nothing=(client(replicas=0, **requiring("pool", "In", "b")),),
    calling_another=(client("http://other.shop.svc", **requiring("pool", "In", "b")),),
    nodes_from_a_variable=(client(**requiring("pool", "In", "${POOL}")),),
    nodes_by_a_comparison=(client(**requiring("pool", "Gt", "1")),),
)
def test_a_caller_that_is_kept_apart(check, given, expected):
    assert check(daemon(**ON_A), LOCAL, service("other"), given, flags=ONLY).verdicts == expected


def binding(namespace):
    spec = {"serviceRef": {"name": "api", "port": 80}}
    return resource("elbv2.k8s.aws/v1beta1", "TargetGroupBinding", "api", namespace, spec=spec)


@cases(
    its_own=(binding("shop"), "note local-policy-podless-node"),
    that_of_another_namespace=(binding("edge"), PODLESS),
)
def test_a_balancer_that_checks_the_node_ports(check, given, expected):
    exposed = service("api", type="NodePort", externalTrafficPolicy="Local")
    assert check(*NODES, daemon(**ON_A), exposed, given, flags=ONLY).verdicts == expected
