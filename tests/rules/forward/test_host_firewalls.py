import pytest

from tests.builders import service, text, workload
from tests.rules.addressing.builders import FLANNELD, calico, daemon, flannel
from tests.tables import worst_hop

REJECTS, CLOSED = "warning firewall-zone-rejects", "warning tunnel-port-closed"


def zones(public, trusted=None):
    files = {"etc/firewalld/zones/public.xml": f"<zone>{public}</zone>"}
    if trusted:
        files["etc/firewalld/zones/trusted.xml"] = f'<zone target="ACCEPT">{trusted}</zone>'
    return files


VXLAN = '<port port="8400-8500" protocol="udp"/>'


PODS = '<source address="10.244.0.0/16"/>'


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (zones(VXLAN), [REJECTS]),
        (zones(VXLAN, PODS), []),
        (zones(VXLAN, '<source address="10.244.0.0/24"/>'), [REJECTS]),
        (zones('<service name="ssh"/>', PODS), [CLOSED]),
        (zones('<service name="our-own"/>', PODS), []),
        (zones("", f'{PODS}<source address="192.168.4.0/24"/>'), []),
        (zones("") | {"etc/firewalld/firewalld.conf": "DefaultZone=trusted"}, []),
    ],
)
def test_firewalld(judge, files, expected):
    assert judge(files, flannel()).verdicts == expected


def test_trusted_interfaces_are_not_checked(judge):
    run = judge(zones("", '<interface name="cni0"/>'), flannel())
    assert (run.verdicts, run.gaps) == ([], ["File/etc/firewalld/zones/public.xml"])


@pytest.mark.parametrize(
    "zone", ["<zone>\n<port></zone>", '<!DOCTYPE zone [<!ENTITY a "b">]><zone/>', ""]
)
def test_a_broken_zone_is_reported(audit, zone):
    assert audit({"firewalld/zones/public.xml": zone}).verdicts == ["error unreadable-input"]


def test_a_zone_is_not_judged_without_the_pod_range(audit, cli):
    files = {"etc/firewalld/zones/public.xml": '<zone><service name="ssh"/></zone>\n'}
    run = audit(files | {"all.yaml": text(workload(), service(), FLANNELD)})
    assert (run.summary, len(run.gaps)) == ([], 1)
    assert worst_hop(cli, "forwarding", "web") == "unknown"


@pytest.mark.parametrize(
    ("verdict", "expected"), [("reject", ["error forward-chain-drops"]), ("accept", [])]
)
def test_firewallds_table_outweighs_its_zones(judge, verdict, expected):
    hook = "type filter hook forward priority 10; policy accept;"
    files = {
        "etc/firewalld/zones/public.xml": '<zone><port port="8472" protocol="udp"/></zone>',
        "nodes/a/nft.txt": f"table inet firewalld {{\nchain fwd {{\n{hook}\n{verdict}\n}}\n}}\n",
    }
    assert judge(files, flannel(), FLANNELD).verdicts == expected


@pytest.mark.parametrize(
    ("rule", "backend", "closed"),
    [
        ("-p udp --dport 53", {"Type": "vxlan"}, True),
        ("-p udp --dport 53", {"Type": "host-gw"}, False),
        ("-p udp -m multiport --dports 53,8000:9000", {"Type": "vxlan"}, False),
        ("-p udp --dport 8472", {"Type": "vxlan", "Port": 4789}, True),
        ("-s 192.168.4.0/24", {"Type": "vxlan"}, False),
    ],
)
def test_ufw_and_the_tunnel(judge, rule, backend, closed):
    files = {
        "etc/default/ufw": "DEFAULT_INPUT_POLICY=DROP",
        "etc/ufw/ufw.conf": "ENABLED=yes",
        "etc/ufw/user.rules": f"-A ufw-user-input {rule} -j ACCEPT",
    }
    assert judge(files, flannel(Backend=backend)).verdicts == [CLOSED] * closed


@pytest.mark.parametrize("defaults", ["etc/default/ufw", "etc/ufw/ufw", "etc/ufw/default-ufw"])
@pytest.mark.parametrize(
    ("policy", "tag", "rejects"),
    [("REJECT", "v0.21.3", True), ("REJECT", "v0.21.2", False), ("DROP", "v0.21.3", False)],
)
def test_ufws_reject_comes_before_appended_accepts(judge, defaults, policy, tag, rejects):
    files = {defaults: f'DEFAULT_FORWARD_POLICY="{policy}"\n', "etc/ufw/ufw.conf": "ENABLED=yes\n"}
    run = judge(files, daemon("flannel", image=f"example.com/flannel:{tag}"))
    assert run.verdicts == ["warning forward-policy-drop"] * rejects
    assert all("FORWARD policy to REJECT" in found["message"] for found in run.findings)


IPIP = {"CALICO_IPV4POOL_CIDR": "10.244.0.0/16", "CALICO_IPV4POOL_IPIP": "Always"}
NO_BGP = {"CALICO_NETWORKING_BACKEND": "vxlan", "CALICO_IPV4POOL_VXLAN": "Always"}
LEGACY = {"etc/firewalld/firewalld.conf": "FirewallBackend=iptables"}
SPRAYED = {"hosts.ini": "[kube_control_plane]\ncp1\n[etcd]\ncp1\n[kube_node]\nw1\n"}


def ufw_with(rule):
    return {
        "etc/default/ufw": 'DEFAULT_INPUT_POLICY="DROP"',
        "etc/ufw/ufw.conf": "ENABLED=yes",
        "etc/ufw/user.rules": f"-A ufw-user-input {rule} -j ACCEPT",
    }


@pytest.mark.parametrize(
    ("files", "env", "closed"),
    [
        (zones('<port port="179" protocol="udp"/>', PODS), IPIP, True),
        (zones('<protocol value="ipip"/>', PODS) | LEGACY, IPIP, True),
        (zones('<port port="179" protocol="tcp"/>', PODS), IPIP, False),
        (zones('<service name="bgp"/>', PODS), IPIP, False),
        (zones('<protocol value="tcp"/>', PODS), IPIP, False),
        (zones("", '<source address="192.168.4.0/24"/>'), IPIP, False),
        (zones("", PODS), NO_BGP, False),
        (ufw_with("-p tcp --dport 6443"), IPIP, True),
        (ufw_with("-p tcp --dport 179"), IPIP, False),
        (ufw_with("-s 192.168.4.0/24"), IPIP, False),
    ],
)
def test_the_port_of_bgp(audit, files, env, closed):
    run = audit(files | {"calico.yaml": text(calico(**env))}, "--select", "bgp-port-closed")
    assert run.verdicts == ["warning bgp-port-closed"] * closed


@pytest.mark.parametrize(("backend", "closed"), [("bird", True), ("vxlan", False)])
def test_the_port_of_bgp_in_an_inventory(audit, backend, closed):
    variables = f"kube_network_plugin: calico\ncalico_network_backend: {backend}\n"
    files = SPRAYED | {"group_vars/k8s_cluster.yml": variables} | ufw_with("-p tcp --dport 22")
    assert (
        audit(files, "--select", "bgp-port-closed").verdicts == ["warning bgp-port-closed"] * closed
    )
