"""What the dumps say of each flow is what its packets did, and the suggested fix restores it."""

import re

import pytest

from auditor.network.node_dump.flows import Fate, Flow
from tests.lab.control_plane import POD_RANGE
from tests.lab.network import CLIENT, CLIENT_ADDRESS, NODES, PORT, node_address
from tests.lab.processes import shell
from tests.lab.product import model_of
from tests.lab.site import Probe, answers
from tests.rules.node_dump.probes import COLUMNS, flow_fate

# The server runs on node-a.
ENTRY = {flow: "node-b" if flow.crosses_nodes else "node-a" for flow in Flow}


def accepting(*matches, policy="DROP"):
    rules = (f"iptables -A FORWARD {match} -j ACCEPT" for match in matches)
    return "\n".join([f"iptables -P FORWARD {policy}", *rules])


PODS = (f"-s {POD_RANGE}", f"-d {POD_RANGE}")
REJECT = "\niptables -A FORWARD -j REJECT --reject-with icmp-host-prohibited"
OWN_TABLE = """
    nft add table inet firewall
    nft add chain inet firewall forward '{ type filter hook forward priority 10; policy drop; }'
    nft add rule inet firewall forward ct state established,related accept
"""
# The firewall, and the columns that pass in iptables mode and in nftables mode.
ROWS = {
    "open": (accepting(policy="ACCEPT"), "++++++", "++++++"),
    "nothing": (accepting(), "+-----", "------"),
    "out-of-tunnel": (accepting("-o flannel.1"), "+-----", "------"),
    "tunnel": (accepting("-i flannel.1", "-o flannel.1"), "++--+-", "-+--+-"),
    "from-pods": (accepting(PODS[0]), "++-+++", "---++-"),
    "pods": (accepting(*PODS), "++++++", "++++++"),
    "bridge": (accepting("-i cni0", "-o cni0"), "++++++", "+-++++"),
    "final-reject": (accepting(policy="ACCEPT") + REJECT, "+-----", "------"),
    "legacy-wins": (accepting(*PODS) + "\niptables-legacy -P FORWARD DROP", "------", "------"),
    "own-table-wins": (accepting(*PODS) + OWN_TABLE, "------", "------"),
    "entry-node-only": (
        f'[ "$(ip netns identify)" != node-b ] || {accepting()}',
        "++++-+",
        "+-++-+",
    ),
}
RESET = """
    for tool in iptables $(grep -qs filter /proc/net/ip_tables_names && echo iptables-legacy); do
        $tool -P FORWARD ACCEPT
        $tool -S FORWARD | sed -n '/KUBE-/d; s/^-A/-D/p' | while read -r rule; do $tool $rule; done
    done
    nft add table inet firewall
    nft delete table inet firewall
    sysctl -qw net.ipv4.ip_forward=1 net.bridge.bridge-nf-call-iptables=1
"""


@pytest.fixture(scope="module")
def probes(site):
    """Each with its flow, and who should answer."""
    site.add_pod("server", "node-a", "web")
    site.add_pod("near", "node-a", "caller")
    site.add_pod("far", "node-b", "caller")
    web = site.add_service("web", "web", type="NodePort")["spec"]
    local = site.add_service("local", "web", type="LoadBalancer", externalTrafficPolicy="Local")
    site.settle({"web": ["server"], "local": ["server"]})
    found = {Probe("near", CLIENT_ADDRESS, PORT): (Flow.POD_TO_OUTSIDE, CLIENT)}
    for flow, spec in zip(COLUMNS, (web, web, local["spec"]), strict=False):
        probe = Probe(CLIENT, node_address(ENTRY[flow]), spec["ports"][0]["nodePort"])
        found[probe] = flow, "server"
    for flow, caller in ((Flow.POD_TO_SAME_NODE, "near"), (Flow.POD_TO_OTHER_NODE, "far")):
        found[Probe(caller, site.addresses["server"], PORT)] = flow, "server"
        found[Probe(caller, web["clusterIP"], 80)] = flow, "server"
    return found


@pytest.fixture
def on_every_node(probes):
    def run(script):
        for node in NODES:
            shell(script, node)

    yield run
    run(RESET)


def assert_passing(probes, passes):
    expected = {
        probe: name if passes(probe, flow) else None for probe, (flow, name) in probes.items()
    }
    assert answers(expected) == expected


def apply_fix(finding):
    nodes = re.findall(r"node-\w", finding["message"])
    for node in nodes:
        shell(re.search(r"run `(.*?)`", finding["help"])[1], node)


@pytest.mark.parametrize("row", ROWS)
def test_firewall(site, probes, on_every_node, alarms, tmp_path, tally, row):
    firewall, *columns = ROWS[row]
    if "legacy" in firewall and not has_both_backends():
        pytest.skip("it needs iptables-nft as the default, and a kernel with the legacy tables too")
    signs = columns[site.mode == "nftables"]
    passing = {flow for flow, sign in zip(COLUMNS, signs, strict=True) if sign == "+"}
    on_every_node(firewall)
    assert_passing(probes, lambda _, flow: flow in passing)

    cluster = model_of(site.collect(tmp_path))
    fates = {flow: flow_fate(cluster, flow, ENTRY[flow], "node-a").fate for flow in Flow}
    assert fates == {flow: Fate.PASSES if flow in passing else Fate.DROPPED for flow in Flow}
    tally["packets: FORWARD verdicts"] += len(fates)

    found = alarms(tmp_path)
    assert {finding["rule"] for finding in found} == (
        {"forward-chain-drops"} if "-" in signs else set()
    )
    if found:
        for finding in found:
            apply_fix(finding)
        assert_passing(probes, lambda *_: True)
        assert alarms(site.collect(tmp_path)) == []
        tally["packets: fixes that worked"] += 1


def has_both_backends():
    script = "iptables-legacy -S >/dev/null 2>&1 && iptables --version || true"
    return "nf_tables" in shell(script, CLIENT)


@pytest.mark.parametrize("key", ["net.ipv4.ip_forward", "net.bridge.bridge-nf-call-iptables"])
def test_sysctl(site, probes, on_every_node, alarms, tmp_path, tally, key):
    def passes(probe, flow):
        is_direct = probe.port == PORT
        if key.endswith("ip_forward"):
            return flow is Flow.POD_TO_SAME_NODE and is_direct
        return flow is not Flow.POD_TO_SAME_NODE or is_direct

    on_every_node(f"sysctl -qw {key}=0")
    assert_passing(probes, passes)
    (finding,) = alarms(site.collect(tmp_path))
    assert finding["rule"] == "node-sysctl-off"
    apply_fix(finding)
    assert_passing(probes, lambda *_: True)
    tally["packets: fixes that worked"] += 1
