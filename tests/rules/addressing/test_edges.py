"""Ranges of both families, hosts in pools, and what the components' flags and files state."""

import pytest

from tests.builders import advertisement, node, planned, pool, resource, saved, service, text
from tests.rules.addressing.builders import (
    FLANNELD,
    PEERS,
    cilium,
    cut,
    daemon,
    flannel,
    inventory,
    kube_proxy,
    kubeadm,
    kubelet,
    node_with,
    nodes,
)
from tests.rules.load_balancer.objects import balanced
from tests.tables import cases, changed, evidence, said

IN_POOL = "host-address-in-pool"
OWN = pool("own", "192.168.4.11/32")
LAN = pool("lan", "192.168.4.0/24")


def asking(name, address):
    return balanced(name, loadBalancerIP=address)


@cases(
    another_node_may_answer=([OWN, advertisement(), balanced()], "warning"),
    if_a_variable_names_the_pool=(
        [OWN, advertisement(ipAddressPools=["${POOL}"]), balanced()],
        "note",
    ),
    nobody_asks_for_the_nodes_address=(
        [
            pool("own", "192.168.4.0/24", autoAssign=False),
            advertisement(),
            asking("a", "192.168.4.99"),
        ],
        "note",
    ),
    all_ask_for_others=([LAN, advertisement(), asking("a", "192.168.4.99")], "note"),
    one_takes_what_it_gets=(
        [LAN, advertisement(), asking("a", "192.168.4.99"), balanced()],
        "error",
    ),
)
def test_a_pool_that_holds_a_node(ask, given, expected):
    assert [each["level"] for each in ask(IN_POOL, *PEERS, *given).findings] == expected


def component(name, *flags):
    return daemon(name, image=f"registry.k8s.io/{name}:v1.33.0", command=[name, *flags])


def api_server(*flags):
    listed = [dict(zip(("name", "value"), flag.split("="), strict=True)) for flag in flags]
    return kubeadm(services="10.96.0.0/12", apiServer={"extraArgs": listed})


@cases(
    inside_the_pod_range=(
        api_server("advertise-address=10.244.0.9"),
        "error host-address-in-range: podSubnet: 10.244.0.0/16",
    ),
    outside_it=(api_server("advertise-address=192.168.4.9"),),
    a_malformed_port_range=(api_server("service-node-port-range=many"),),
)
def test_the_api_servers_flags(ask, given, expected):
    assert said(ask("addressing", given)) == expected


DUAL = kubeadm("10.244.0.0/16,fd00:1::/56")
BOTH = changed(node("a"), "spec.podCIDRs", ["10.244.1.0/24", "fd00:1::/64"])
OFF = kubeadm(controller={"allocate-node-cidrs": "false"})


@cases(
    a_node_with_a_block_of_each_family=([DUAL, flannel(), BOTH],),
    a_saved_node_without_a_block=(
        [kubeadm(), flannel(), saved(node("a"))],
        "error pod-cidr-missing",
    ),
    a_written_node_without_a_block=([kubeadm(), flannel(), planned("a")],),
    allocation_is_off=([OFF, flannel()], "error pod-cidr-missing"),
    allocation_is_off_and_blocks_are_given_by_hand=(
        [OFF, flannel(), node_with("a", "10.244.1.0/24")],
    ),
    one_node_with_a_block_and_a_part_of_it=(
        [changed(node_with("a", "10.244.0.0/23"), "spec.podCIDRs", ["10.244.1.0/24"])],
    ),
    too_few_blocks=(
        [cut("10.244.0.0/24", 25), flannel("10.244.0.0/24"), *nodes(3)],
        "error pod-range-too-small",
    ),
    too_few_in_one_of_two_alternatives=(
        [kubeadm("10.244.0.0/24"), {"other.yaml": text(kubeadm("10.9.0.0/16"))}, *nodes(2)],
    ),
)
def test_the_blocks_of_nodes(ask, given, expected):
    assert ask("addressing,overlay-range-mismatch", *given).verdicts == expected


def test_the_nodes_that_got_no_block_are_shown(ask):
    listed = node_with("a", "10.244.0.0/24"), node("b")
    (found,) = ask("pod-range-too-small", kubeadm("10.244.0.0/24"), FLANNELD, *listed).findings
    assert list(evidence(found)) == ["name: b"]


def cluster_pool(network, size=None):
    own = {"clusterPoolIPv4PodCIDRList": [network]}
    return cilium(ipam={"operator": own | ({"clusterPoolIPv4MaskSize": size} if size else {})})


@cases(
    a_block_wider_than_ciliums_pool=([cluster_pool("10.1.0.0/24", 20)], "error range-size-refused"),
    a_small_block_of_ciliums_pool=(
        [cluster_pool("10.1.0.0/16", 26)],
        "warning node-block-too-small",
    ),
    a_tiny_service_range_for_kubeadm=(
        [kubeadm(services="10.96.0.0/29")],
        "error range-size-refused",
    ),
    the_smallest_that_kubeadm_takes=([kubeadm(services="10.96.0.0/28")],),
    a_tiny_service_range_for_the_api_server=(
        [component("kube-apiserver", "--service-cluster-ip-range=10.96.0.0/29")],
    ),
    a_mask_of_many_digits=([cut("10.244.0.0/16", 10**12)],),
)
def test_sizes(ask, given, expected):
    assert ask("addressing", *given).verdicts == expected


def test_ciliums_own_blocks_need_no_assumption(ask):
    (found,) = ask("node-block-too-small", cluster_pool("10.1.0.0/16", 26)).findings
    assert not found["assumption"]


def test_a_written_mask_is_blamed_before_a_default_range(ask):
    run = ask(
        "range-size-refused",
        inventory({"kube_network_plugin": "flannel", "kube_network_node_prefix": 16}),
    )
    assert said(run) == ["error range-size-refused: kube_network_node_prefix: 16"]


DOCKER = {"etc/docker/daemon.json": '{"bip": "192.168.4.1/24"}'}


@cases(
    a_pool_inside_the_pod_range=([kubeadm(), pool("lan", "10.244.9.0/28")], "error range-overlap"),
    a_pool_around_the_pod_range=([kubeadm(), pool("lan", "10.240.0.0/12")], "error range-overlap"),
    a_pool_just_below=([kubeadm(), pool("lan", "10.243.255.0/24")],),
    a_pool_on_dockers_bridge=([DOCKER, LAN], "warning range-overlap"),
)
def test_a_pool_among_the_ranges(ask, given, expected):
    assert ask("range-overlap", *given).verdicts == expected


@cases(
    an_address_for_a_range=(kube_proxy(nodePortAddresses=["192.168.4.11"]), "- 192.168.4.11"),
    a_keyword=(kube_proxy(nodePortAddresses=["primary"]),),
    one_resolver_for_a_list=(kubelet(clusterDNS="10.96.0.10"), "clusterDNS: 10.96.0.10"),
    a_list_that_comes_later=(kubelet(clusterDNS="${SERVERS}"),),
)
def test_what_a_component_refuses(check, given, expected):
    assert check(given).blamed == expected


@cases(
    by_default=({}, "clusterCIDR: 10.9.0.0/16"),
    in_so_many_words=({"detectLocalMode": "ClusterCIDR"}, "clusterCIDR: 10.9.0.0/16"),
    by_the_nodes_block=({"detectLocalMode": "NodeCIDR"},),
)
def test_kube_proxy_reads_its_range_only_to_detect_pods(check, given, expected):
    run = check(kubeadm(), kube_proxy(clusterCIDR="10.9.0.0/16", **given))
    assert run.blamed == expected


def attached(name, *addresses):
    networks = ", ".join(f'{{"name": "lan", "ips": ["{each}/24"]}}' for each in addresses)
    annotations = {"k8s.v1.cni.cncf.io/networks": f"[{networks}]"}
    spec = {"containers": [{"name": name, "image": "example.com/app:1"}]}
    return resource("v1", "Pod", name, annotations=annotations, spec=spec)


FIXED = "192.168.4.50"
BY_REQUEST = pool("lan", "192.168.4.0/24", autoAssign=False)


@cases(
    two_pods=([attached("a", FIXED), attached("b", FIXED)], "warning pod-address-duplicate"),
    two_definitions_of_one_pod=(
        [attached("a", FIXED), {"other.yaml": text(attached("a", FIXED))}],
    ),
    one_pod_twice=([attached("a", FIXED, FIXED)],),
    a_service_asks_for_it=(
        [attached("a", FIXED), BY_REQUEST, asking("a", FIXED)],
        "warning pod-address-in-pool",
    ),
    a_service_asks_for_another=([attached("a", FIXED), BY_REQUEST, asking("a", "192.168.4.51")],),
)
def test_a_pods_fixed_address(ask, given, expected):
    assert ask("addressing", *given).verdicts == expected


@pytest.mark.parametrize("address", ["127.0.0.1", "0.0.0.0"])
def test_an_address_that_every_machine_has_is_no_hosts(ask, address):
    everything = changed(
        api_server(f"advertise-address={address}"), "networking.podSubnet", "0.0.0.0/1"
    )
    assert ask("host-address-in-range", everything).verdicts == []


@cases(
    ipv4=("IPv4", "error service-family-unavailable: - IPv4"),
    ipv6=("IPv6",),
)
def test_a_family_in_a_cluster_of_ipv6_alone(ask, given, expected):
    only = kubeadm("fd00:1::/56", "fd00:2::/112")
    assert said(ask("service-family-unavailable", only, service(ipFamilies=[given]))) == expected
