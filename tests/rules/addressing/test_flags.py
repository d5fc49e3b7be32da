"""What each flag of Kubernetes' own components states."""

import pytest

from auditor.documents.parsing import parse
from auditor.documents.source import SourceFile
from auditor.model import addressing, proxy, settings
from auditor.network.addressing.flags import Flags, flag_values

MANAGER = "kube-controller-manager"


def facts(component, *words):
    (document,) = parse(SourceFile("flags.yaml", repr({"args": list(words)})))
    return list(Flags(component, flag_values(document.root["args"]), "flags.yaml").facts())


@pytest.mark.parametrize(
    ("component", "words", "setting", "values"),
    [
        ("kubelet", ["--max-pods=50"], addressing.MAX_PODS, [50]),
        ("kubelet", ["--max-pods=${PODS}"], addressing.MAX_PODS, []),
        ("kubelet", [{"name": "max-pods", "value": "50"}], addressing.MAX_PODS, [50]),
        ("kubelet", ['--max-pods="50"'], addressing.MAX_PODS, [50]),
        (MANAGER, ["--allocate-node-cidrs"], addressing.ALLOCATES_POD_CIDRS, [True]),
        (MANAGER, ["--allocate-node-cidrs=false"], addressing.ALLOCATES_POD_CIDRS, [False]),
        (MANAGER, ["--node-cidr-mask-size=32"], addressing.NODE_PREFIXES[4], [32]),
        (MANAGER, ["--node-cidr-mask-size=33"], addressing.NODE_PREFIXES[6], [33]),
        (MANAGER, ["--node-cidr-mask-size=many"], addressing.NODE_PREFIXES[4], []),
        (MANAGER, ["--node-cidr-mask-size-ipv6=80"], addressing.NODE_PREFIXES[6], [80]),
        ("kube-proxy", ["--proxy-mode=ipvs"], settings.STRICT_ARP, [False]),
        ("kube-proxy", ["--proxy-mode=ipvs", "--ipvs-strict-arp"], settings.STRICT_ARP, [True]),
        ("kube-proxy", ["--proxy-mode=ipvs", "--ipvs-strict-arp=${A}"], settings.STRICT_ARP, []),
        ("kube-proxy", ["--proxy-mode=ipvs", "--config=a"], settings.PROXY_MODE, []),
        ("kube-proxy", ["--masquerade-all=1"], proxy.MASQUERADE_ALL, [True]),
        ("kube-proxy", ["--nodeport-addresses=a,b"], proxy.NODE_PORT_ADDRESSES, [("a", "b")]),
    ],
)
def test_setting(component, words, setting, values):
    claims = (
        each for each in facts(component, *words) if getattr(each, "setting", None) is setting
    )
    assert [claim.value for claim in claims] == values


@pytest.mark.parametrize(
    ("component", "words", "port"),
    [
        ("kube-proxy", ["--metrics-bind-address=127.0.0.1"], 10249),
        ("kube-proxy", ["--metrics-bind-address=127.0.0.1:9000"], 9000),
        (MANAGER, ["--bind-address=127.0.0.1"], 10257),
        ("kube-scheduler", ["--bind-address=127.0.0.1"], 10259),
        ("kube-scheduler", ["--bind-address=127.0.0.1", "--secure-port=9000"], 9000),
        ("etcd", ["--listen-metrics-urls=http://127.0.0.1"], 2381),
    ],
)
def test_where_metrics_are_served(component, words, port):
    assert [(each.component, each.port) for each in facts(component, *words)] == [(component, port)]
