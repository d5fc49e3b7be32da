"""Which nodes have a pod: taints, labels, saved pods, and who sends traffic there."""

import pytest

from tests.builders import advertisement, node, planned, pool, saved, service, workload
from tests.rules.load_balancer.objects import release
from tests.rules.network_policy.objects import cilium_config, client, plugin
from tests.rules.traffic_policy.test_conditions import (
    LOCAL,
    NODES,
    ON_A,
    daemon,
    requiring,
    running,
)
from tests.tables import cases, changed, evidence, told

RULE = "local-policy-podless-node"
INTERNAL = f"warning {RULE}: internalTrafficPolicy: Local"
OPEN = "open Service/shop/api"


def tainted(key, effect="NoSchedule"):
    return node("a"), node("b", taints=[{"key": key, "effect": effect}])


@pytest.mark.parametrize(
    ("name", "effect", "on_host", "expected"),
    [
        ("not-ready", "NoExecute", False, []),
        ("unreachable", "NoExecute", False, []),
        ("disk-pressure", "NoSchedule", False, []),
        ("memory-pressure", "NoSchedule", False, []),
        ("pid-pressure", "NoSchedule", False, []),
        ("unschedulable", "NoSchedule", False, []),
        ("network-unavailable", "NoSchedule", True, []),
        ("network-unavailable", "NoSchedule", False, [INTERNAL]),
        ("out-of-service", "NoExecute", True, [INTERNAL]),
    ],
)
def test_what_the_daemon_set_controller_tolerates(ask, name, effect, on_host, expected):
    nodes = tainted(f"node.kubernetes.io/{name}", effect)
    assert told(ask(RULE, *nodes, daemon(hostNetwork=on_host), LOCAL)) == expected


@pytest.mark.parametrize(
    "label",
    [
        "kubernetes.io/arch",
        "beta.kubernetes.io/arch",
        "node.kubernetes.io/instance-type",
        "topology.kubernetes.io/zone",
        "failure-domain.beta.kubernetes.io/zone",
        "feature.node.kubernetes.io/cpu-cpuid.AVX",
        "nvidia.com/gpu.present",
    ],
)
def test_a_label_that_a_running_node_gets_by_itself(ask, label):
    first, pods = node("a", {label: "x"}), daemon(nodeSelector={label: "x"})
    assert told(ask(RULE, first, planned("b"), pods, LOCAL)) == [OPEN]
    assert told(ask(RULE, first, planned("b", {label: "y"}), pods, LOCAL)) == [INTERNAL]


def unsaved(pod, **more):
    return pod | {
        "metadata": {"name": "api", "namespace": "shop", "labels": {"app": "api"}},
        **more,
    }


NOWHERE = f"error {RULE}: internalTrafficPolicy: Local"
ONLY_B = [tainted("dedicated")[1]]
ZONED = daemon(nodeSelector={"topology.kubernetes.io/zone": "x"})


@cases(
    a_daemon_set_bound_to_a_tainted_node=([*ONLY_B, daemon(nodeName="b")], NOWHERE),
    a_deployment_bound_to_a_tainted_node=([*ONLY_B, workload("api", nodeName="b")],),
    a_pod_seen_on_one_node_and_another_in_doubt=([*NODES, running("a"), ZONED], INTERNAL),
    a_pod_that_waits_for_a_node=([*NODES, running("a"), running(None)], INTERNAL),
    only_the_control_plane_and_it_is_barred=(
        [
            node(
                "a",
                {"node-role.kubernetes.io/control-plane": ""},
                [{"key": "node-role.kubernetes.io/control-plane", "effect": "NoSchedule"}],
            ),
            daemon(),
        ],
        NOWHERE,
    ),
)
def test_pods_and_nodes(ask, given, expected):
    assert told(ask(RULE, *given, LOCAL)) == expected


@pytest.mark.parametrize(
    ("pod", "cause"),
    [
        (running("a"), "no pod runs on b"),
        (unsaved(running("a"), status={"phase": "Running"}), "no pod runs on b"),
        (unsaved(running("a")), "Pod shop/api cannot run on b (it is bound to a)"),
        (daemon(**ON_A), "DaemonSet shop/api cannot run on b (no label pool=a)"),
        (
            daemon(**requiring("pool", "In", "a")),
            "DaemonSet shop/api cannot run on b (outside the node affinity)",
        ),
        (workload("api", replicas=1), "Deployment shop/api has pods for only 1 of 2 nodes"),
        (workload("api", replicas=2), "Deployment shop/api need not have a pod on every node"),
    ],
)
def test_why_a_node_has_none(ask, pod, cause):
    (found,) = ask(RULE, *NODES, pod, LOCAL).findings
    assert f"but {cause};" in found["message"]


ON_B = requiring("pool", "In", "b")
READS_A_FILE = workload(
    container={"volumeMounts": [{"name": "own", "mountPath": "/etc/web"}]},
    volumes=[{"name": "own", "configMap": {"name": "own"}}],
    **ON_B,
)
FILE = {
    "apiVersion": "v1",
    "kind": "ConfigMap",
    "metadata": {"name": "own", "namespace": "shop"},
    "data": {"web.ini": "[api]\nurl = http://api.shop.svc:80\n"},
}


@cases(
    by_a_variable=([client(**ON_B)], INTERNAL),
    by_a_file_that_may_not_be_in_use=([READS_A_FILE, FILE], OPEN),
    from_nodes_that_it_does_not_list=([client(**requiring("pool", "In"))], OPEN),
)
def test_a_caller_without_the_nodes(ask, given, expected):
    assert told(ask(RULE, daemon(**ON_A), LOCAL, *given)) == expected


def test_the_lines_that_keep_a_caller_apart(ask):
    (found,) = ask(RULE, daemon(**ON_A), LOCAL, client(**ON_B)).findings
    assert list(evidence(found)) == ["value: http://api.shop.svc", "values:", "pool: a"]


IPVS = {
    "apiVersion": "kubeproxy.config.k8s.io/v1alpha1",
    "kind": "KubeProxyConfiguration",
    "mode": "ipvs",
}
AGENT = changed(client("192.0.2.9:80", hostNetwork=True), "metadata.name", "agent")
BALANCED = service("api", type="LoadBalancer", externalTrafficPolicy="Local")
GIVEN = BALANCED | {"status": {"loadBalancer": {"ingress": [{"ip": "192.0.2.9"}]}}}
PINNED = [{"port": 80, "targetPort": "http", "nodePort": 30080}]
EXPOSED, STEERED = f"warning {RULE}", f"note {RULE}"


@cases(
    ipvs_and_an_address_that_it_was_given=([IPVS, AGENT, GIVEN], EXPOSED),
    ipvs_that_cilium_replaces=(
        [IPVS, AGENT, GIVEN, plugin("cilium"), cilium_config(kube_proxy_replacement="true")],
        STEERED,
    ),
    a_node_port_that_is_pinned=([changed(BALANCED, "spec.ports", PINNED)], EXPOSED),
    a_node_port_beside_a_status=([changed(GIVEN, "spec.ports", PINNED)], STEERED),
    a_node_port_of_saved_output=([saved(changed(BALANCED, "spec.ports", PINNED))], STEERED),
)
def test_who_reaches_a_node_without_a_pod(ask, given, expected):
    assert ask(RULE, *NODES, daemon(**ON_A), *given).verdicts == expected


def test_a_headless_service_has_no_traffic_policy_for_its_callers(ask):
    headless = changed(LOCAL, "spec.clusterIP", "None")
    assert told(ask(RULE, daemon(**ON_A), headless, client(**ON_B))) == []


def test_a_caller_of_a_service_whose_pods_are_not_shown(ask):
    assert told(ask(RULE, LOCAL, client(**ON_B))) == []


def test_ipvs_and_an_address_that_an_annotation_asks_for(ask):
    asking = changed(BALANCED, "metadata.annotations", {"metallb.io/loadBalancerIPs": "192.0.2.9"})
    objects = pool("lan", "192.0.2.0/28"), advertisement(), IPVS, AGENT, asking
    assert ask(RULE, *NODES, daemon(**ON_A), *objects).verdicts == [EXPOSED]


def test_a_proxy_cannot_know_the_node_of_a_deployments_pod(ask):
    files = {"lb/haproxy.cfg": "backend api\nserver a a:30080\n"}
    front = service("api", type="NodePort", externalTrafficPolicy="Local", ports=PINNED)
    assert ask(RULE, files, *NODES, workload("api"), front).verdicts == [EXPOSED]


def test_one_workload_that_tolerates_the_callers_nodes_is_enough(ask):
    tolerant = {"tolerations": [{"key": "dedicated", "value": "gpu"}]}
    caller = client(nodeSelector={"pool": "gpu"}, **tolerant)
    second = workload("more", {"app": "api"}, kind="DaemonSet", **tolerant)
    assert told(ask(RULE, daemon(), LOCAL, caller)) == [INTERNAL]
    assert told(ask(RULE, daemon(), second, LOCAL, caller)) == []


MASTER = node(
    "m",
    {"node-role.kubernetes.io/control-plane": ""},
    [{"key": "node-role.kubernetes.io/control-plane", "effect": "NoSchedule"}],
)


@cases(
    two_workers=(NODES, EXPOSED),
    one_worker=([MASTER, node("a")],),
)
def test_the_values_of_a_chart_that_is_not_rendered(ask, given, expected):
    values = {"replicaCount": 1, "service": {"type": "NodePort", "externalTrafficPolicy": "Local"}}
    assert ask(RULE, *given, release("wiki", values)).verdicts == expected
