import pytest

from tests.builders import node, service, text, workload
from tests.rules.addressing.builders import (
    FLANNELD,
    NO_PROXY,
    calico,
    cilium,
    daemon,
    inventory,
    kube_proxy,
    kubeadm,
)
from tests.tables import COMPLETE, cases, worst_hop

UNSUPPORTED = "error proxy-mode-unsupported"


GATE = {"NFTablesProxyMode": True}


@pytest.mark.parametrize(
    ("version", "config", "expected"),
    [
        ("v1.25.9", {"mode": "userspace"}, []),
        ("v1.26.0", {"mode": "userspace"}, [UNSUPPORTED]),
        ("v1.28.0", {"mode": "nftables", "featureGates": GATE}, [UNSUPPORTED]),
        ("v1.29.0", {"mode": "nftables", "featureGates": GATE}, []),
        ("v1.31.0", {"mode": "nftables"}, []),
        ("v1.31.0", {"mode": "IPVS"}, [UNSUPPORTED]),
        ("v1.31.0", {"mode": ""}, []),
    ],
)
def test_modes_by_release(judge, version, config, expected):
    assert judge(kubeadm(kubernetesVersion=version), kube_proxy(**config)).verdicts == expected


@pytest.mark.parametrize(
    ("inputs", "expected"),
    [
        ([NO_PROXY], []),
        ([NO_PROXY, FLANNELD], ["warning proxy-not-replaced"]),
        ([NO_PROXY, FLANNELD, daemon("kube-proxy")], []),
        ([NO_PROXY, calico(FELIX_BPFENABLED="true")], []),
        ([NO_PROXY, cilium()], ["warning proxy-not-replaced"]),
        ([NO_PROXY, cilium(kubeProxyReplacement="${REPLACE}")], []),
        ([cilium(kubeProxyReplacement=True)], []),
        ([inventory({"kube_proxy_remove": True})], ["warning proxy-not-replaced"]),
        ([inventory({"calico_bpf_enabled": True})], []),
    ],
)
def test_without_kube_proxy(judge, inputs, expected):
    assert judge(*inputs).verdicts == expected


@pytest.mark.parametrize(
    ("mode", "address", "captured"),
    [
        ("ipvs", "192.168.4.21", True),
        ("ipvs", "192.168.4.200", False),
        ("iptables", "192.168.4.21", False),
    ],
)
def test_a_node_address_as_external_ip(judge, mode, address, captured):
    run = judge(inventory({"kube_proxy_mode": mode}), service(externalIPs=[address]))
    assert run.verdicts == ["error external-ip-captured"] * captured


@cases(
    configured_first=([kube_proxy(mode="ipvs"), NO_PROXY],),
    configured_last=([NO_PROXY, kube_proxy(mode="ipvs")],),
    running_all_the_same=(
        [NO_PROXY, kube_proxy(mode="ipvs"), daemon("kube-proxy")],
        "error external-ip-captured",
    ),
)
def test_the_mode_of_a_kube_proxy_that_is_left_out_does_not_count(judge, given, expected):
    nodes = [node(f"n{n}", address=f"192.168.4.2{n}") for n in (1, 2)]
    assert judge(*given, *nodes, service(externalIPs=["192.168.4.21"])).verdicts == expected


def test_trace_does_not_know_what_replaces_kube_proxy(write, cli):
    write({"all.yaml": text(workload(), service(), NO_PROXY)})
    assert worst_hop(cli, "node", "web") == "unknown"


@cases(
    at_an_unknown_release=([], "note proxy-mode-unsupported"),
    after_its_removal=([kubeadm(kubernetesVersion="v1.26.0")], UNSUPPORTED),
    before_it=([kubeadm(kubernetesVersion="v1.25.0")],),
)
def test_userspace_mode(judge, given, expected):
    assert judge(kube_proxy(mode="userspace"), *given).verdicts == expected


def test_a_complete_cluster_has_no_other_kube_proxy(judge):
    assert judge(NO_PROXY, FLANNELD, COMPLETE).verdicts == ["error proxy-not-replaced"]
