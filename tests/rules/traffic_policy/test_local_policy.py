import pytest

from tests.builders import advertisement, node, pool, resource, service, workload

LOCAL = {"externalTrafficPolicy": "Local"}
NODE_PORT = service(type="NodePort", **LOCAL)
PINNED = [{"port": 80, "targetPort": "http", "nodePort": 30080}]
NODES = (node("one"), node("two"))


def levels(run):
    assert {found["rule"] for found in run.findings} <= {"local-policy-podless-node"}
    return [found["level"] for found in run.findings]


def kube_vip(**env):
    variables = [{"name": name, "value": "true"} for name in ("svc_enable", "vip_arp", *env)]
    return workload("vip", container={"image": "example.com/kube-vip:v1", "env": variables})


@pytest.mark.parametrize(
    ("spec", "front", "level"),
    [
        ({"type": "NodePort", **LOCAL}, [], "warning"),
        ({"externalIPs": ["198.51.100.1"], **LOCAL}, [], "warning"),
        ({"internalTrafficPolicy": "Local"}, [], "warning"),
        (
            {"type": "LoadBalancer", "loadBalancerIP": "10.0.0.1", "externalIPs": ["10.0.0.1"]}
            | LOCAL,
            [],
            "note",
        ),
        ({"type": "LoadBalancer", **LOCAL}, [], "note"),
        ({"type": "LoadBalancer", "ports": PINNED, **LOCAL}, [], "warning"),
        (
            {"type": "LoadBalancer", "ports": PINNED, **LOCAL},
            [pool("a", "10.0.0.0/28"), advertisement()],
            "note",
        ),
        ({"type": "LoadBalancer", **LOCAL}, [kube_vip()], "warning"),
        ({"type": "LoadBalancer", **LOCAL}, [kube_vip(svc_election=True)], "note"),
    ],
)
def test_the_front_decides_the_level(check, spec, front, level):
    assert levels(check(workload(), service(**spec), *front, *NODES)) == [level]


def test_node_ports_in_a_dump_are_not_pinned(check):
    dumped = service(type="LoadBalancer", ports=PINNED, **LOCAL)
    dumped["metadata"]["uid"] = "0c6f"
    assert levels(check(workload(), dumped, *NODES)) == ["note"]


def test_one_node_is_always_covered(check):
    assert levels(check(workload(), NODE_PORT, node("one"))) == []


@pytest.mark.parametrize(("replicas", "expected"), [(2, []), (1, ["warning"])])
def test_anti_affinity_with_enough_replicas_covers(check, replicas, expected):
    own_pods = {"matchLabels": {"app": "web"}}
    term = {"topologyKey": "kubernetes.io/hostname", "labelSelector": own_pods}
    apart = {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [term]}}
    assert levels(check(workload(replicas=replicas, affinity=apart), NODE_PORT, *NODES)) == expected


@pytest.mark.parametrize(
    ("key", "effect", "tolerations", "expected"),
    [
        ("team", "NoSchedule", [], ["warning"]),
        ("team", "PreferNoSchedule", [], []),
        ("team", "NoSchedule", [{"operator": "Exists"}], []),
        ("team", "NoSchedule", [{"key": "team", "value": "a"}], []),
        ("team", "NoSchedule", [{"key": "team", "value": "b"}], ["warning"]),
        ("team", "NoExecute", [{"operator": "Exists", "effect": "NoSchedule"}], ["warning"]),
        ("node.kubernetes.io/unschedulable", "NoSchedule", [], []),
        ("node.kubernetes.io/not-ready", "NoSchedule", [], ["warning"]),
        ("node-role.kubernetes.io/control-plane", "NoSchedule", [], ["warning"]),
    ],
)
def test_taints(check, key, effect, tolerations, expected):
    tainted = node("odd", taints=[{"key": key, "value": "a", "effect": effect}])
    run = check(workload(kind="DaemonSet", tolerations=tolerations), NODE_PORT, tainted, *NODES)
    assert levels(run) == expected
    assert all("cannot run on odd (" in found["message"] for found in run.findings)


def test_node_affinity_names_the_nodes_left_out(check):
    expression = {"key": "kubernetes.io/hostname", "operator": "NotIn", "values": ["two"]}
    required = {"nodeSelectorTerms": [{"matchExpressions": [expression]}]}
    affinity = {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": required}}
    (found,) = check(workload(kind="DaemonSet", affinity=affinity), NODE_PORT, *NODES).findings
    assert "cannot run on two (" in found["message"]


def test_no_node_at_all_is_an_error_and_no_nodes_in_the_input_a_gap(check):
    daemons = workload(kind="DaemonSet", nodeSelector={"pool": "edge"})
    assert levels(check(daemons, service(type="LoadBalancer", **LOCAL), *NODES)) == ["error"]
    run = check(daemons, NODE_PORT)
    assert (levels(run), run.gaps) == ([], ["Service/shop/web"])


def test_two_daemon_sets_may_share_the_nodes(check):
    halves = [
        workload(
            name, {"app": "web"}, kind="DaemonSet", nodeSelector={"kubernetes.io/hostname": name}
        )
        for name in ("one", "two")
    ]
    assert levels(check(*halves, NODE_PORT, *NODES)) == []


def test_running_pods_show_which_nodes_are_podless(check):
    template = workload(nodeName="one")["spec"]["template"]
    pod = resource("v1", "Pod", "web-1", spec=template["spec"], status={"phase": "Running"})
    pod["metadata"]["labels"] = {"app": "web"}
    (found,) = check(workload(), pod, NODE_PORT, *NODES).findings
    assert "no pod runs on two;" in found["message"]


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("nlb-target-type", "ip", []),
        ("nlb-target-type", "instance", ["note"]),
        ("healthcheck-port", "10256", ["warning"]),
    ],
)
def test_aws_annotations_decide_whether_nodes_matter(check, name, value, expected):
    annotations = {f"service.beta.kubernetes.io/aws-load-balancer-{name}": value}
    exposed = service(type="LoadBalancer", annotations=annotations, **LOCAL)
    assert levels(check(workload(), exposed)) == expected
