"""Inputs in which one condition of a rule decides."""

from tests.builders import node, service, workload
from tests.rules.network_policy.objects import admit, kubeadm, pods
from tests.tables import cases, changed

NODES = node("a", address="192.0.2.1"), node("b", address="192.0.2.2")
REMOVED = kubeadm(proxy={"disabled": True})
EXPOSED = service(type="NodePort", ports=[{"port": 80, "targetPort": "http", "nodePort": 30080}])


def proxy(**fields):
    made = {"apiVersion": "kubeproxy.config.k8s.io/v1alpha1", "kind": "KubeProxyConfiguration"}
    return made | fields


def verdicts(check, rule, *objects):
    return [line.split()[0] for line in check(*objects, flags=["--select", rule]).verdicts]


LIMITED = proxy(nodePortAddresses=["198.51.100.0/24"])


@cases(
    a_node_port=([*NODES, EXPOSED], "warning"),
    no_node_port=([*NODES, service()],),
    no_kube_proxy=([*NODES, EXPOSED, REMOVED],),
    a_node_without_an_address=([changed(node("a"), "status.addresses", []), EXPOSED],),
)
def test_nodes_outside_the_served_addresses(check, given, expected):
    assert verdicts(check, "node-port-address-excluded", LIMITED, workload(), *given) == expected


def gated(**more):
    return proxy(
        mode="nftables", featureGates={"KubeProxyNFTablesLocalhostNodePorts": True}, **more
    )


@cases(
    switched_off=(proxy(mode="iptables", iptables={"localhostNodePorts": False}), "warning"),
    switched_on=(proxy(mode="iptables", iptables={"localhostNodePorts": True}),),
    no_limit=(proxy(mode="iptables", nodePortAddresses=[]),),
    one_loopback_address=(proxy(mode="iptables", nodePortAddresses=["127.0.0.1/32"]),),
    only_that_of_ipv6=(proxy(mode="iptables", nodePortAddresses=["::1/128"]), "warning"),
    relayed=(gated(nodePortAddresses=["127.0.0.0/8"]),),
    not_asked_to_relay=(gated(), "warning"),
)
def test_a_node_port_on_localhost(check, given, expected):
    puller = workload("puller", container={"image": "localhost:30080/app:1"})
    assert verdicts(check, "node-port-on-loopback", given, workload(), EXPOSED, puller) == expected


@cases(
    a_cluster_ip=([service()], "warning"),
    headless=([service(clusterIP="None")],),
    no_kube_proxy=([service(), REMOVED],),
)
def test_masquerading_behind_a_policy(check, given, expected):
    own = proxy(iptables={"masqueradeAll": True}), workload(), admit(pods("api"), app="web")
    assert verdicts(check, "masquerade-hides-callers", *own, workload("api"), *given) == expected


def named(name, kind="DaemonSet"):
    container = {"name": "kube-proxy", "command": ["kube-proxy", f"--hostname-override={name}"]}
    return workload("kube-proxy", kind=kind, namespace="kube-system", container=container)


@cases(
    one_name_for_all=(named("a"), "warning"),
    one_pod_for_its_node=(named("a", "Deployment"),),
    from_a_shell=(named("$HOSTNAME"),),
    from_a_template=(named("{{ name }}"),),
)
def test_the_nodes_name(check, given, expected):
    assert verdicts(check, "proxy-node-name-wrong", *NODES, given) == expected
