"""Inputs in which one condition of a rule decides."""

import pytest

from tests.builders import config_map, node, port, saved, service, text, workload
from tests.rules.addressing.builders import (
    FLANNELD,
    calico,
    chain,
    cilium,
    installation,
    kubeadm,
    node_with,
)
from tests.rules.cni.test_config_files import network
from tests.rules.cni.test_node_settings import ON_HOST, VXLAN, admission, links, namespace
from tests.rules.load_balancer.objects import release
from tests.rules.network_policy.objects import client
from tests.tables import cases, changed, evidence, said

SHADOWED = "cni-config-shadowed"


def folder(*plugins, node=""):
    where = f"nodes/{node}/etc/cni/net.d" if node else "net.d"
    return {f"{where}/{n + 1}0-own.conflist": chain(each) for n, each in enumerate(plugins)}


@cases(
    **{name: ([folder(name, "flannel"), FLANNELD],) for name in ("multus", "multus-shim", "genie")},
    before_the_installed_one=([folder("weave-net", "flannel"), FLANNELD], f"error {SHADOWED}"),
    before_one_that_is_not_installed=([folder("weave-net", "calico"), FLANNELD],),
    ciliums_before_what_it_replaced=([folder("cilium-cni", "flannel")],),
    ciliums_before_the_installed_one=(
        [folder("cilium-cni", "flannel"), FLANNELD],
        f"error {SHADOWED}",
    ),
    before_a_stock_point_to_point=([folder("flannel", "ptp")],),
    before_only_loopback=([folder("flannel", "loopback")],),
)
def test_the_first_of_two_files(ask, given, expected):
    assert ask(SHADOWED, *given).verdicts == expected


def addresses(*devices):
    """Each is a name, its flags, its MTU and its address."""
    listed = [("lo", "UP,LOWER_UP", 65536, "127.0.0.1"), *devices]
    lines = (
        f"{n}: {name}: <{flags}> mtu {mtu} qdisc mq\n    inet {address}/24 scope global {name}\n"
        for n, (name, flags, mtu, address) in enumerate(listed, 1)
    )
    return {"nodes/n1/ip-addr.txt": "".join(lines)}


UP, DOWN = "UP,LOWER_UP", "BROADCAST"
SMALL = "eth0", UP, 1450, "192.168.4.11"
TUNNELLED, LOST = installation(VXLAN, mtu=1450), "warning mtu-too-large"


@cases(
    beside_a_larger_link_that_is_down=(
        [TUNNELLED, addresses(SMALL, ("eth1", DOWN, 9000, "192.168.5.11"))],
        LOST,
    ),
    beside_a_larger_link_that_is_up=(
        [TUNNELLED, addresses(SMALL, ("eth1", UP, 9000, "192.168.5.11"))],
    ),
    on_the_link_with_the_nodes_address=(
        [
            TUNNELLED,
            node("n1", address="192.168.4.11"),
            addresses(SMALL, ("eth1", UP, 9000, "192.168.5.11")),
        ],
        LOST,
    ),
    without_a_tunnel=([installation({"encapsulation": "None"}, mtu=1500), links(eth0=1500)],),
    without_a_tunnel_and_one_byte_over=(
        [installation({"encapsulation": "None"}, mtu=1501), links(eth0=1500)],
        LOST,
    ),
    ip_in_ip_that_just_fits=(
        [installation({"encapsulation": "IPIP"}, mtu=1480), links(eth0=1500)],
    ),
    ip_in_ip_one_byte_over=(
        [installation({"encapsulation": "IPIP"}, mtu=1481), links(eth0=1500)],
        LOST,
    ),
    vxlan_one_byte_over=([installation(VXLAN, mtu=1451), links(eth0=1500)], LOST),
)
def test_mtu(ask, given, expected):
    assert ask("mtu-too-large", *given).verdicts == expected


@pytest.mark.parametrize(("stated", "blamed"), [(1500, "all.yaml"), (1400, "nodes/n1/ip-link.txt")])
def test_a_setting_is_blamed_only_if_the_pods_have_its_mtu(ask, stated, blamed):
    shown = links(eth0=9000, vxlan_calico=1450, cali1=1500)
    (found,) = ask("mtu-too-large", installation(VXLAN, mtu=stated), shown).findings
    assert found["location"]["path"] == blamed


def test_only_a_link_that_is_up_is_offered(ask):
    shown = addresses(("eth1", DOWN, 1500, "192.168.5.11"), SMALL)
    (found,) = ask(
        "interface-missing", calico(IP_AUTODETECTION_METHOD="interface=ens3"), shown
    ).findings
    assert [place["message"] for place in found["related"]] == ["n1 has eth0"]


def test_a_pattern_that_is_none_matches_nothing_for_sure(ask):
    objects = calico(IP_AUTODETECTION_METHOD="interface=ens(3"), links(eth0=1500)
    assert ask("interface-missing", *objects).verdicts == []


NATIVE = {"routingMode": "native", "ipv4NativeRoutingCIDR": "10.9.0.0/16"}
BY_NODE = cilium(**NATIVE, ipam={"mode": "kubernetes"})


@cases(
    the_clusters_range=([kubeadm(), BY_NODE], "warning native-range-misses-pods"),
    a_range_that_the_plugin_does_not_use=([kubeadm(), cilium(**NATIVE, ipam={"mode": "eni"})],),
    a_range_of_the_other_family=([kubeadm("fd00:1::/56"), BY_NODE],),
)
def test_the_native_range(ask, given, expected):
    assert ask("native-range-misses-pods", *given).verdicts == expected


def without_nat(*ranges):
    pools = [{"cidr": each, "natOutgoing": "Disabled", **VXLAN} for each in ranges]
    return changed(installation({}), "spec.calicoNetwork.ipPools", pools)


@cases(
    private=(without_nat("10.1.0.0/16"), "note overlay-without-nat"),
    public=(without_nat("44.1.0.0/16"),),
    private_beside_public_ipv6=(
        without_nat("10.1.0.0/16", "2600:1f00::/48"),
        "note overlay-without-nat",
    ),
)
def test_pods_without_nat(ask, given, expected):
    assert ask("overlay-without-nat", given).verdicts == expected


@cases(
    before_any_node=([], "fix 10.9.0.0/16"),
    where_a_node_has_a_block_of_neither=([node_with("a", "10.7.0.0/24")],),
)
def test_the_overlay_is_fixed_only_if_that_suits_every_node(ask, given, expected):
    (found,) = ask(
        "overlay-range-mismatch",
        kubeadm("10.9.0.0/16"),
        release("flannel", {"podCidr": "10.244.0.0/16"}, "0.26.7"),
        *given,
    ).findings
    assert [each for each in evidence(found) if each.startswith("fix")] == expected


def installed(made):
    return {f"{made['metadata']['name']}.yaml": text(made)}


@cases(
    two_files_to_choose_from=([calico(), FLANNELD], "note"),
    both_in_the_cluster=([saved(calico()), saved(FLANNELD)], "warning"),
    both_as_releases=(
        [release("cilium", {}, "1.17.4"), release("flannel", {}, "0.26.7")],
        "warning",
    ),
)
def test_two_network_plugins(ask, given, expected):
    found = ask("cni-plugins-rival", *map(installed, given)).findings
    assert [each["level"] for each in found] == expected


MAPPED = [port("a", 80) | {"hostPort": 80}, port("b", 443) | {"hostPort": 443}]
PORTMAP = {"type": "portmap", "capabilities": {"portMappings": True}}
UNMAPPED = "warning host-port-unmapped: hostPort: 80"


def on_node(name, *plugins):
    return {f"nodes/{name}/etc/cni/net.d/10-own.conflist": chain(*plugins)}


def in_map(name, *plugins):
    return config_map(name, {"cni-conf.json": chain(*plugins)}, "kube-system")


@cases(
    one_node_lacks_it=(
        [on_node("a", "flannel"), on_node("b", "flannel", PORTMAP), workload(ports=MAPPED)],
        UNMAPPED,
    ),
    one_of_two_manifests_lacks_it=(
        [in_map("one", "flannel"), in_map("two", "flannel", PORTMAP), workload(ports=MAPPED)],
    ),
    the_only_manifest_lacks_it=([in_map("one", "flannel"), workload(ports=MAPPED)], UNMAPPED),
    perhaps_on_the_hosts_network=(
        [on_node("a", "flannel"), workload(ports=MAPPED, hostNetwork="${HOST}")],
    ),
)
def test_host_ports(ask, given, expected):
    assert said(ask("host-port-unmapped", *given)) == expected


@cases(
    by_a_cluster_ip=(service(), "warning hairpin-off"),
    headless=(service(clusterIP="None"),),
)
def test_a_pod_that_calls_itself(ask, given, expected):
    objects = on_node("a", {"type": "bridge", "hairpinMode": False}), client("http://web:80"), given
    assert ask("hairpin-off", *objects).verdicts == expected


@cases(
    another=(["edge"], "warning pod-security-refuses"),
    one_that_comes_later=(["${NAMESPACE}"],),
    a_list_that_comes_later=("${NAMESPACES}",),
)
def test_the_namespaces_that_admission_exempts(ask, given, expected):
    run = ask("pod-security-refuses", namespace(), ON_HOST, admission(namespaces=given))
    assert run.verdicts == expected


def test_an_mtu_of_a_plugin_whose_tunnel_is_not_known(ask):
    assert ask(
        "mtu-too-large", on_node("n1", {"type": "bridge", "mtu": 1500}), links(eth0=1450)
    ).verdicts == [LOST]


def test_a_stock_network_before_a_plugin_that_is_not_the_installed_one(ask):
    files = {
        "net.d/10-a.conflist": network("crio", cniVersion="1.0.0"),
        "net.d/20-b.conflist": chain("calico"),
    }
    assert ask(SHADOWED, files, FLANNELD).verdicts == []
