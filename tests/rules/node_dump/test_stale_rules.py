import pytest

from benchmarks.speed.inputs import stale_nodes
from tests.builders import pool, resource, service, text
from tests.rules.node_dump.builders import (
    BALANCER_IP,
    ONE,
    THREE,
    TWO,
    cluster,
    endpoint,
    iptables,
    ipvsadm,
    nftables,
    on,
    table,
)

STALE = ["error node-rules-stale"]
SHAPES = {
    "1.17": lambda *given: iptables(*given, minor=17),
    "1.24": lambda *given: iptables(*given, minor=24),
    "1.34": iptables,
    "nftables": nftables,
    "nftables 1.36": lambda *given: nftables(*given, dnat="dnat ip to"),
    "nftables 1.36, older nft": lambda *given: nftables(*given, dnat="dnat ip addr . port to"),
    "ipvs": ipvsadm,
    "ipvs saved": lambda *given: ipvsadm(*given, saved=True),
}
every_shape = pytest.mark.parametrize("dump", SHAPES.values(), ids=list(SHAPES))


@every_shape
def test_rules_that_match_the_endpoints_are_quiet(judge, dump):
    assert judge(cluster() | on(a=dump())).verdicts == []
    assert judge(cluster(policy="Local") | on(a=dump((ONE, TWO), (ONE,)))).verdicts == []


@every_shape
def test_only_a_node_with_a_ready_pod_is_wrong_to_drop(judge, dump):
    dropping = dump((ONE, TWO), ())
    run = judge(cluster(policy="Local") | on(a=dropping, c=dropping))
    assert run.verdicts == STALE
    assert run.findings[0]["message"] == (
        "on a, connections to Service shop/web are dropped for want of a local endpoint, "
        f"but {ONE}:8080 there is ready"
    )


@every_shape
def test_dead_and_missing_backends(judge, dump):
    dead = judge(cluster() | on(a=dump((ONE, THREE))))
    assert dead.verdicts == STALE
    assert f"go to {THREE}:8080," in dead.findings[0]["message"]
    assert THREE in dead.blamed[0]
    missing = judge(cluster() | on(a=dump((ONE,))))
    assert missing.verdicts == ["warning node-rules-stale"]
    assert f"{TWO}:8080" in missing.findings[0]["message"]


@pytest.mark.parametrize(
    ("shape", "line"),
    [
        ("1.17", "-A KUBE-XLB-WEB -j KUBE-MARK-DROP"),
        ("1.24", "-A KUBE-SVL-WEB -j KUBE-MARK-DROP"),
        ("1.34", f"-A KUBE-EXTERNAL-SERVICES -d {BALANCER_IP}/32"),
        ("nftables", f"elements = {{ {BALANCER_IP} . tcp . 80 comment"),
        ("ipvs", f"TCP  {BALANCER_IP}:80"),
    ],
)
def test_the_dropping_line_is_blamed(judge, shape, line):
    run = judge(cluster(policy="Local") | on(a=SHAPES[shape]((ONE, TWO), ())))
    assert run.blamed[0].startswith(line)


def test_a_missing_node_port_groups_its_nodes(judge):
    lacking = iptables(node_port=False)
    (found,) = judge(cluster() | on(a=lacking, b=lacking, c=iptables())).findings
    assert found["message"] == "on a and b, no rule takes node port 30080/TCP of Service shop/web"


def test_a_node_without_kube_proxys_rules_is_a_warning(judge):
    run = judge(cluster() | on(a=iptables(), b=table("filter") + table("nat")))
    assert run.verdicts == ["warning node-rules-stale"]


def test_one_chain_may_lead_elsewhere_on_another_node(judge):
    changed = iptables().replace(f"--to-destination {TWO}", f"--to-destination {THREE}")
    run = judge(cluster() | on(a=iptables(), b=changed))
    assert run.summary[0].startswith("error node-rules-stale nodes/b/")


@pytest.mark.parametrize(
    ("selected", "ending"),
    [("a", "sends traffic to a"), ("b", "sends no traffic there")],
)
def test_it_says_whether_metallb_announces_from_the_node(judge, selected, ending):
    spec = {"nodeSelectors": [{"matchLabels": {"kubernetes.io/hostname": selected}}]}
    advertised = resource(
        "metallb.io/v1beta1", "L2Advertisement", "l2", "metallb-system", spec=spec
    )
    objects = cluster(policy="Local", extra=[pool("lan", f"{BALANCER_IP}/32"), advertised])
    run = judge(objects | on(a=iptables(local=())))
    assert run.findings[0]["message"].endswith(f"; the load balancer {ending}")


LEAVING = {"ready": False, "serving": True, "terminating": True}


@pytest.mark.parametrize(
    ("endpoints", "backends", "verdicts"),
    [
        ([endpoint(ONE), endpoint(TWO, ready=False)], [ONE], []),
        ([endpoint(ONE), endpoint(TWO, ready=False)], [ONE, TWO], STALE),
        ([endpoint(ONE, **LEAVING)], [ONE], []),
        ([endpoint(ONE, **LEAVING), endpoint(TWO)], [ONE, TWO], STALE),
        ([endpoint(ip) | {"hints": {"forZones": [{"name": ip}]}} for ip in (ONE, TWO)], [ONE], []),
    ],
)
def test_which_endpoints_count(judge, endpoints, backends, verdicts):
    assert judge(cluster(*endpoints) | on(a=iptables(backends))).verdicts == verdicts


def test_ipvs_lists_remote_endpoints_on_a_podless_node(judge):
    objects = cluster(endpoint(TWO), endpoint(THREE), policy="Local")
    assert judge(objects | on(a=ipvsadm((TWO, THREE)))).verdicts == []


def test_a_draining_ipvs_backend_is_not_dead(judge):
    assert judge(cluster() | on(a=ipvsadm((ONE, TWO, THREE), weights={THREE: 0}))).verdicts == []


def test_a_client_within_the_source_ranges_is_tried(judge):
    dump = iptables().replace(f"-d {BALANCER_IP}", f"-s 172.20.0.0/16 -d {BALANCER_IP}")
    assert judge(cluster(loadBalancerSourceRanges=["172.20.0.0/16"]) | on(a=dump)).verdicts == []
    assert judge(cluster() | on(a=dump)).verdicts == STALE


def test_affinity_does_not_skew_new_clients(judge):
    sticky = [f"-A KUBE-SVC-WEB -m recent --rcheck --seconds 10800 --name x -j KUBE-SEP-{ONE}"]
    run = judge(cluster() | on(a=iptables(first=sticky)))
    assert (run.verdicts, run.gaps) == ([], [])


def test_a_garbled_target_is_not_a_dead_backend(judge):
    dump = iptables().replace(f"{ONE}:8080", " --random --to-destination 0.0.0.0:0")
    run = judge(cluster() | on(a=dump))
    assert (run.verdicts, run.gaps) == ([], ["Node/a"])


def test_services_without_endpoints_are_listed_as_not_checked(judge):
    run = judge({"web.yaml": text(service())} | on(a=iptables()))
    assert (run.verdicts, run.gaps) == ([], ["Missing/EndpointSlice"])


def test_a_folder_that_is_no_nodes_name_is_not_guessed_at(judge):
    run = judge(cluster(policy="Local") | on(first=iptables(local=(ONE,))))
    assert (run.verdicts, run.gaps) == ([], ["Node/first"])


ALL = (ONE, TWO, THREE)


@pytest.mark.parametrize(
    ("dump", "shares"),
    [
        (iptables(ALL), None),
        (iptables(ALL, chances=[0.33332999982, 0.5]), None),
        (iptables(ALL, chances=[1 / 3, 1 / 3]), f"22% to {TWO}:8080 and 44% to {THREE}:8080"),
        (iptables(ALL, chances=[1 / 3, 0.5, 0.5]), f"17% to {THREE}:8080 and 17% to none"),
        (nftables(ALL, modulus=4), f"25% to {THREE}:8080 and 25% to none"),
        (nftables(ALL, modulus=4, dnat="dnat ip to"), f"25% to {THREE}:8080 and 25% to none"),
        (ipvsadm(ALL, weights={THREE: 2}), f"25% to {TWO}:8080 and 50% to {THREE}:8080"),
    ],
)
def test_shares(judge, dump, shares):
    run = judge(cluster(*map(endpoint, ALL)) | on(a=dump))
    assert run.verdicts == ["warning node-balance-uneven"] * bool(shares)
    assert all("shop/web:http" in found["message"] for found in run.findings)
    assert all(found["message"].endswith(shares) for found in run.findings)


def test_the_benchmark_finds_exactly_its_stale_nodes(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(stale_nodes, "PODS", 120)
    planted = stale_nodes.write_cluster(tmp_path, nodes=12)
    assert len(planted) == 3
    assert stale_nodes.stale_nodes(cli("check", "--format", "json", tmp_path).report) == planted
