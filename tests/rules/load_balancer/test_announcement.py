import pytest

from tests.builders import advertisement, node, pool, resource, service, text, workload
from tests.rules.load_balancer.conftest import SELECT
from tests.rules.load_balancer.objects import (
    EXCLUDED,
    OFFICE,
    balanced,
    cilium,
    kube_proxy,
    kube_vip,
    labelled,
    matching,
    peer,
    release,
    speaker,
)

L2, BGP = advertisement(), advertisement(kind="BGPAdvertisement")
NODES = node("a", {"zone": "edge"}), node("b")
SILENT, DANGLING = "pool-unannounced", "advertisement-dangling"
CILIUM_POOL = cilium("LoadBalancerIPPool", blocks=[{"cidr": "192.0.2.128/28"}])
CALICO = resource(
    "projectcalico.org/v3",
    "BGPConfiguration",
    "default",
    None,
    spec={"serviceLoadBalancerIPs": [{"cidr": "192.0.2.128/28"}]},
)


@pytest.mark.parametrize(
    ("objects", "expected"),
    [
        ([L2], []),
        ([], [f"warning {SILENT}"]),
        ([CALICO], []),
        ([release("metallb", {"speaker": {"enabled": False}})], []),
        ([advertisement(ipAddressPools=["${POOL}"])], []),
        ([advertisement(ipAddressPools=["ofice"])], [f"error {DANGLING}"]),
        ([advertisement(ipAddressPools=["office", "gone"])], [f"note {DANGLING}"]),
        ([advertisement(ipAddressPoolSelectors=[matching(a="b")])], [f"error {DANGLING}"]),
        (
            [
                advertisement(ipAddressPools=["office"]),
                pool("spare", "10.0.0.0/28", autoAssign=False),
            ],
            [f"note {SILENT}"],
        ),
        ([BGP], [f"warning {SILENT}"]),
        ([BGP, peer()], []),
        ([advertisement(kind="BGPAdvertisement", peers=["ruoter"]), peer()], [f"error {DANGLING}"]),
        ([BGP, peer(nodeSelectors=[matching(zone="core")]), *NODES], [f"error {SILENT}"]),
        ([advertisement(nodeSelectors=[matching(zone="edge")]), *NODES], []),
        ([advertisement(nodeSelectors=[matching(zone="core")]), *NODES], [f"error {SILENT}"]),
        ([advertisement(nodeSelectors=[matching(zone="core")])], []),
        ([L2, speaker(nodeSelector={"zone": "core"}), *NODES], [f"error {SILENT}"]),
        ([advertisement(serviceSelectors=[matching(a="b")])], ["warning service-unannounced"]),
    ],
)
def test_metallb(faults, objects, expected):
    assert faults(OFFICE, balanced(), *objects) == expected


def test_a_lone_pool_is_not_checked(run):
    result = run(OFFICE)
    assert (result.verdicts, result.gaps) == ([], ["AddressPool/office"])


@pytest.mark.parametrize(
    ("installed", "level"),
    [
        ([speaker("0.13.12")], ""),
        ([speaker("0.14.0")], "error"),
        ([speaker("0.14.4", args=["--ignore-exclude-lb"])], ""),
        ([release("metallb", {})], "error"),
        ([release("metallb", {"speaker": {"ignoreExcludeLB": True}})], ""),
        ([], "note"),
    ],
)
def test_excluded_nodes(faults, installed, level):
    found = faults(OFFICE, L2, node("a", EXCLUDED), *installed)
    assert found == ([f"{level} {SILENT}"] if level else [])


@pytest.mark.parametrize(
    ("version", "expected"), [("0.14.0", [f"warning {SILENT}"]), ("0.13.9", [])]
)
def test_excluded_nodes_where_only_the_version_is_known(faults, version, expected):
    flags = "--metallb-version", version
    assert faults(OFFICE, L2, node("a", EXCLUDED), flags=flags) == expected


@pytest.mark.parametrize(
    ("host", "local", "count"), [("a", True, 0), ("b", True, 1), ("b", False, 0), ("", True, 0)]
)
def test_local_pods_must_be_where_a_node_announces(faults, host, local, count):
    pods = workload(nodeSelector={"kubernetes.io/hostname": host} if host else {})
    edge = advertisement(nodeSelectors=[matching(zone="edge")])
    assert (
        faults(OFFICE, edge, *NODES, pods, balanced(local=local))
        == ["error service-unannounced"] * count
    )


@pytest.mark.parametrize(
    ("tolerated", "count"), [([], 1), ([{"key": "gpu", "operator": "Exists"}], 0)]
)
def test_the_chart_places_the_speaker(faults, tolerated, count):
    tainted = node("a", taints=[{"key": "gpu", "effect": "NoSchedule"}])
    installed = release("metallb", {"speaker": {"tolerations": tolerated}})
    assert faults(OFFICE, L2, tainted, installed) == [f"error {SILENT}"] * count


def test_kube_vip_elects_among_nodes_with_a_pod(faults):
    env = {"svc_enable": "true", "vip_arp": "true", "svc_election": "true"}
    pods = workload(nodeSelector={"kubernetes.io/hostname": "b"})
    rest = *NODES, pods, balanced(local=True, loadBalancerIP="192.0.2.9")
    assert faults(kube_vip(env, nodeSelector={"zone": "edge"}), *rest) == [
        "error service-unannounced"
    ]
    assert faults(kube_vip(env), *rest) == []


def bgp_service(**more):
    entry = {"advertisementType": "Service", "service": {"addresses": ["LoadBalancerIP"]}, **more}
    return labelled(cilium("BGPAdvertisement", advertisements=[entry]), {"advertise": "bgp"})


def peer_config(value):
    return cilium("BGPPeerConfig", families=[{"advertisements": matching(advertise=value)}])


POLICY = cilium("L2AnnouncementPolicy", loadBalancerIPs=True)
SECRET_VALUES = [{"kind": "Secret", "name": "values"}]


@pytest.mark.parametrize(
    ("objects", "level"),
    [
        ([POLICY], ""),
        ([], "warning"),
        ([cilium("L2AnnouncementPolicy", externalIPs=True)], "error"),
        ([POLICY, release("cilium", {"l2announcements": {"enabled": True}})], ""),
        ([POLICY, release("cilium", {"kubeProxyReplacement": True})], "error"),
        ([POLICY, release("cilium", {}, valuesFrom=SECRET_VALUES)], ""),
        ([bgp_service(selector={}), peer_config("bgp")], ""),
        ([bgp_service(), peer_config("bgp")], "error"),
        ([bgp_service(selector={}), peer_config("other")], "error"),
    ],
)
def test_cilium(faults, objects, level):
    assert faults(CILIUM_POOL, balanced(), *objects) == ([f"{level} {SILENT}"] if level else [])


@pytest.mark.parametrize(
    ("mode", "strict", "objects", "level"),
    [
        ("ipvs", False, [OFFICE, L2], "warning"),
        ("ipvs", False, [OFFICE, L2, balanced(local=True)], "error"),
        ("ipvs", False, [kube_vip({"vip_arp": "true"})], "warning"),
        ("ipvs", False, [OFFICE, BGP, peer()], ""),
        ("ipvs", True, [OFFICE, L2], ""),
        ("iptables", False, [OFFICE, L2], ""),
    ],
)
def test_strict_arp(faults, mode, strict, objects, level):
    assert faults(kube_proxy(mode, strict), *objects) == ([f"{level} strict-arp"] if level else [])


HOSTS = "[kube_control_plane]\ncp\n[etcd]\ncp\n[kube_node]\nw1\n"
METALLB = """\
metallb_enabled: true
kube_proxy_strict_arp: true
metallb_config:
  address_pools:
    main:
      ip_range: [192.0.2.128/28]
"""
PEER = "  layer3:\n    metallb_peers:\n      r:\n        address_pool: [main]\n"
KUBE_VIP = "kube_vip_enabled: true\nkube_vip_arp_enabled: true\n"


@pytest.mark.parametrize(
    ("variables", "rule", "line"),
    [
        (METALLB + "  layer2: [main]\n", "", ""),
        (METALLB + PEER, "", ""),
        (METALLB + "metallb_speaker_enabled: false\n", "", ""),
        (METALLB, SILENT, "main:"),
        (METALLB + "  layer2: [primary]\n", DANGLING, "layer2: [primary]"),
        (
            METALLB + "  layer2: [main]\n  speaker:\n    nodeselector: {a: b}\n",
            SILENT,
            "nodeselector: {a: b}",
        ),
        (
            METALLB.replace("arp: true", "arp: false") + PEER,
            "strict-arp",
            "kube_proxy_strict_arp: false",
        ),
        (KUBE_VIP, "strict-arp", "kube_vip_arp_enabled: true"),
        (KUBE_VIP + "kube_proxy_remove: true\n", "strict-arp", "kube_vip_arp_enabled: true"),
        (KUBE_VIP + "kube_proxy_mode: iptables\n", "", ""),
    ],
)
def test_kubespray(audit, variables, rule, line):
    files = {"hosts.ini": HOSTS, "group_vars/k8s_cluster/addons.yml": variables}
    result = audit(files, "--kubespray-version", "2.28.1", *SELECT)
    found = [(item["rule"], at) for item, at in zip(result.findings, result.blamed, strict=True)]
    assert found == ([(f"load-balancer-{rule}", line)] if rule else [])


@pytest.mark.parametrize(("wanted", "count"), [({"zone": "core"}, 1), ({"disk": "ssd"}, 0)])
def test_selectors_can_contradict_without_nodes(faults, wanted, count):
    edge = advertisement(nodeSelectors=[matching(zone="edge")])
    found = faults(OFFICE, edge, workload(nodeSelector=wanted), balanced(local=True))
    assert found == ["error service-unannounced"] * count


@pytest.mark.parametrize(("memberlist", "count"), [(False, 1), (True, 0)])
def test_without_memberlist_every_node_needs_a_speaker(faults, memberlist, count):
    values = {"speaker": {"nodeSelector": {"zone": "edge"}, "memberlist": {"enabled": memberlist}}}
    assert faults(OFFICE, L2, *NODES, release("metallb", values)) == [f"warning {SILENT}"] * count


@pytest.mark.parametrize(("values", "count"), [({}, 0), ({"tolerations": [{"key": "gpu"}]}, 1)])
def test_tolerations_replace_those_of_the_kube_vip_chart(faults, values, count):
    taint = {"key": "node-role.kubernetes.io/control-plane", "effect": "NoSchedule"}
    objects = release("kube-vip", values), node("a", taints=[taint])
    found = faults(*objects, balanced(loadBalancerIP="192.0.2.9"))
    assert found == ["error service-unannounced"] * count


@pytest.mark.parametrize(("last", "is_silent"), [("192.0.2.65", False), ("192.0.2.66", True)])
def test_the_api_servers_address_needs_no_announcement(audit, last, is_silent):
    spec = {"blocks": [{"start": "192.0.2.65", "stop": last}]}
    own = resource("cilium.io/v2", "CiliumLoadBalancerIPPool", "node", None, spec=spec)
    plugin = release("cilium", {"kubeProxyReplacement": True, "k8sServiceHost": "192.0.2.65"})
    run = audit({"a.yaml": text(own, plugin, workload(), service(type="LoadBalancer"))})
    assert ("warning load-balancer-pool-unannounced" in run.verdicts) == is_silent


@pytest.mark.parametrize(
    ("addresses", "level"),
    [("8.8.8.8/32", "note"), ("8.8.8.8/31", "warning"), ("10.0.0.8/32", "warning")],
)
def test_one_public_address_is_likely_the_nodes_own(audit, addresses, level):
    own = resource("metallb.io/v1beta1", "IPAddressPool", "a", spec={"addresses": [addresses]})
    run = audit({"a.yaml": text(own, workload(), service(type="LoadBalancer"))})
    assert f"{level} load-balancer-{SILENT}" in run.verdicts
