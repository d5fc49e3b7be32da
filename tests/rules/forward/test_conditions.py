"""Inputs in which one condition of a rule decides."""

from tests.builders import node, service
from tests.rules.addressing.builders import FLANNELD, flannel, installation
from tests.rules.node_dump.builders import PODS, cluster, kubeadm, on, table
from tests.rules.node_dump.test_forwarding import accepting, nft_forward
from tests.tables import cases, changed

NEEDS = "net.bridge.bridge-nf-call-iptables = 1\n"
WITH, WITHOUT = "overlay\nbr_netfilter\n", "overlay\n"


def modules(listed, node=""):
    return {f"{f'nodes/{node}/' if node else ''}etc/modules-load.d/k8s.conf": listed}


@cases(
    missing_on_one_node=(
        [modules(WITH, "a"), modules(WITHOUT, "b")],
        "nodes/b/etc/modules-load.d/k8s.conf",
    ),
    loaded_for_all=([modules(WITH), modules(WITHOUT, "b")],),
    loaded_by_a_nodes_own_file=([modules(WITHOUT), modules(WITH, "b")],),
)
def test_the_bridge_module(ask, given, expected):
    found = ask("bridge-netfilter-off", {"etc/sysctl.d/k8s.conf": NEEDS}, FLANNELD, *given).findings
    assert [each["location"]["path"] for each in found] == expected


def test_the_value_that_loses_is_shown(ask):
    files = {
        "etc/sysctl.d/10-k8s.conf": NEEDS,
        "etc/sysctl.d/99-site.conf": NEEDS.replace("1", "0"),
    }
    (found,) = ask("bridge-netfilter-off", files, FLANNELD).findings
    assert [place["path"] for place in found["related"]] == ["all.yaml", "etc/sysctl.d/10-k8s.conf"]


def test_a_nodes_own_file_names_the_node(ask):
    files = {"nodes/a/etc/sysctl.d/k8s.conf": "net.ipv4.ip_forward = 0\n"}
    (found,) = ask("ip-forward-off", files, kubeadm()).findings
    assert "not forwarded on a:" in found["message"]


UFW = {
    "etc/ufw/ufw.conf": "ENABLED=yes\n",
    "etc/ufw/user.rules": "*filter\n:ufw-user-input - [0:0]\nCOMMIT\n",
    "etc/default/ufw": 'DEFAULT_INPUT_POLICY="DROP"\nDEFAULT_FORWARD_POLICY="ACCEPT"\n',
}


@cases(
    several_nodes=([node("a"), node("b")], "warning bgp-port-closed"),
    one_node=([node("a")],),
)
def test_the_mesh_of_routes(ask, given, expected):
    assert ask("bgp-port-closed", UFW, installation({}, bgp="Enabled"), *given).verdicts == expected


def admitting(source):
    rules = "-m conntrack --ctstate ESTABLISHED -j ACCEPT", f"-s {source} -j ACCEPT", "-j DROP"
    return on(a=table("filter", *(f"-A INPUT {rule}" for rule in rules)))


def dual_stack(name, address):
    listed = [("Hostname", name), ("InternalIP", "2001:db8::2"), ("InternalIP", address)]
    return changed(node(name), "status.addresses", [{"type": t, "address": a} for t, a in listed])


@cases(
    its_network=(admitting("192.0.2.0/24"),),
    another_network=(admitting("198.51.100.0/24"), "warning tunnel-port-closed"),
)
def test_the_tunnel_comes_from_a_peers_ipv4_address(ask, given, expected):
    nodes = node("a", address="192.0.2.1"), dual_stack("b", "192.0.2.2")
    assert ask("tunnel-port-closed", flannel(), *nodes, given).verdicts == expected


NO_NODE_PORTS = table(
    "filter", *accepting(f"-s {PODS}", "-m conntrack --ctstate ESTABLISHED"), policy="DROP"
)


@cases(
    no_service_is_shown=([], "error"),
    only_a_cluster_ip=([service()], "note"),
    a_node_port=([service(type="NodePort")], "error"),
    an_external_ip=([service(externalIPs=["192.0.2.9"])], "error"),
)
def test_connections_from_outside_that_are_dropped(ask, given, expected):
    found = ask(
        "forward-chain-drops", flannel(), FLANNELD, kubeadm(), on(a=NO_NODE_PORTS), *given
    ).findings
    assert [each["level"] for each in found] == expected


def test_pods_may_be_kept_from_the_outside_on_purpose(ask):
    rules = "-m conntrack --ctstate ESTABLISHED", f"-d {PODS}"
    dump = table("filter", *accepting(*rules), policy="DROP")
    (found,) = ask("forward-chain-drops", cluster(), kubeadm(), on(a=dump)).findings
    assert (found["level"], found["message"].rpartition(" from ")[2]) == (
        "warning",
        "pods to the outside",
    )


@cases(
    a_table_of_nfts_own=(nft_forward("drop", name="ip host"), "nft insert rule ip host forward"),
    a_table_that_iptables_made=(
        nft_forward("drop", name="ip filter").replace("chain forward", "chain FORWARD"),
        "iptables -I FORWARD 1",
    ),
    that_name_in_a_table_for_both_families=(
        nft_forward("drop", name="inet filter").replace("chain forward", "chain FORWARD"),
        "nft insert rule inet filter FORWARD",
    ),
)
def test_the_tool_that_may_change_a_table(ask, given, expected):
    (found,) = ask("forward-chain-drops", cluster(), kubeadm(), on(a=given)).findings
    assert f"run `{expected[0]} " in found["help"]


def test_a_file_for_boot_gets_no_command(ask):
    files = {"etc/iptables/rules.v4": table("filter", "-A FORWARD -j REJECT")}
    (found,) = ask("forward-chain-drops", flannel(), FLANNELD, kubeadm(), files).findings
    assert found["help"].startswith(f"accept {PODS} as both source and destination")


def test_a_file_for_boot_need_not_have_a_filter_table(ask):
    files = {"etc/iptables/rules.v4": table("nat")}
    assert ask("forward-chain-drops", flannel(), files).not_checked == []


def test_no_node_is_known_to_be_a_peer_of_one_that_has_no_name(ask):
    nodes = node("x", address="192.0.2.1"), node("z", address="198.51.100.2")
    assert ask("tunnel-port-closed", flannel(), *nodes, admitting("198.51.100.0/24")).verdicts == []
