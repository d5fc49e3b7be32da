import json

import pytest

from auditor.network.node_dump.flows import Fate, Flow
from tests.builders import text
from tests.rules.node_dump.builders import KUBE_FORWARD, PODS, cluster, ipvsadm, kubeadm, on, table
from tests.rules.node_dump.probes import COLUMNS, fix_commands, flow_fate

BY_RANGE = (f"-s {PODS}", f"-d {PODS}")
CLUSTER = cluster() | kubeadm()
DROPS = ["error forward-chain-drops"]


def accepting(*matches):
    return [f"-A FORWARD {match} -j ACCEPT" for match in matches]


def fates(cluster):
    signs = {Fate.PASSES: "+", Fate.DROPPED: "-", Fate.UNKNOWN: "?"}
    return "".join(signs[flow_fate(cluster, flow, "a", "b").fate] for flow in COLUMNS)


def nft_forward(*rules, policy="accept", name="inet host", chains=""):
    body = "\n".join(rules)
    hook = f"type filter hook forward priority filter + 10; policy {policy};"
    return f"table {name} {{\nchain forward {{\n{hook}\n{body}\n}}\n{chains}}}\n"


# Each row was observed with real packets, through flannel's interfaces.
@pytest.mark.parametrize(
    ("proxy", "accepted", "expected"),
    [
        (KUBE_FORWARD, (), "+-----"),
        (KUBE_FORWARD, ("-o flannel.1",), "+-----"),
        (KUBE_FORWARD, ("-i flannel.1", "-o flannel.1"), "++--+-"),
        (KUBE_FORWARD, BY_RANGE[:1], "++-+++"),
        (KUBE_FORWARD, BY_RANGE, "++++++"),
        (KUBE_FORWARD, ("-i cni0", "-o cni0"), "++++++"),
        ((), (), "------"),
        ((), ("-i cni0", "-o cni0"), "+-++++"),
        ((), BY_RANGE, "++++++"),
    ],
)
@pytest.mark.parametrize("ending", ["policy", "reject"])
def test_flows_under_each_set_of_accepts(model, proxy, accepted, expected, ending):
    rules = [*proxy, *accepting(*accepted), *["-A FORWARD -j REJECT"] * (ending == "reject")]
    dump = table("filter", *rules, policy="DROP" if ending == "policy" else "ACCEPT")
    assert fates(model(CLUSTER | on(a=dump, b=dump))) == expected


def test_the_pods_node_does_the_dropping(model):
    found = model(CLUSTER | on(a=table("filter"), b=table("filter", *KUBE_FORWARD, policy="DROP")))
    assert flow_fate(found, Flow.NODE_PORT_OTHER_NODE, "a", "b").fate is Fate.DROPPED
    assert flow_fate(found, Flow.NODE_PORT_OTHER_NODE, "b", "a").fate is Fate.PASSES
    assert flow_fate(found, Flow.NODE_PORT_OTHER_NODE, "a", "c").fate is Fate.UNKNOWN


def test_ipvs_takes_node_ports_past_the_entry_nodes_chain(model):
    dump = table("filter", *accepting("-i cni0", "-o cni0"), policy="DROP") + ipvsadm()
    assert fates(model(CLUSTER | on(a=dump, b=dump))) == "++++++"


def test_nodes_with_one_fault_share_a_finding(judge):
    dump = table("filter", *KUBE_FORWARD, policy="DROP")
    run = judge(CLUSTER | on(a=dump, b=dump, c=table("filter")))
    assert (run.verdicts, run.blamed) == (DROPS, [":FORWARD DROP [0:0]"])
    assert run.findings[0]["message"].startswith("on a and b, the DROP policy of FORWARD")
    assert f"iptables -A FORWARD -s {PODS} -j ACCEPT" in run.findings[0]["help"]


def test_the_fix_goes_before_the_rule_that_rejects(model):
    rules = (*KUBE_FORWARD, "-A FORWARD -j MY-WALL", "-A MY-WALL -j REJECT", *accepting(*BY_RANGE))
    assert fix_commands(model(CLUSTER | on(a=table("filter", *rules))), "a") == [
        f"iptables -I FORWARD 2 {match} -j ACCEPT" for match in BY_RANGE
    ]


def test_a_drop_in_any_table_wins_and_each_gets_its_fix(model):
    files = {
        "nodes/a/iptables-nft-save.txt": table("filter", *accepting(*BY_RANGE)),
        "nodes/a/iptables-legacy-save.txt": table("filter", policy="DROP"),
        "nodes/a/nft.txt": nft_forward("ct state established accept", "counter drop"),
    }
    assert fix_commands(model(CLUSTER | files), "a") == [
        *(f"iptables-legacy -A FORWARD {match} -j ACCEPT" for match in BY_RANGE),
        *(f"nft insert rule inet host forward index 1 ip {s}addr {PODS} accept" for s in "sd"),
    ]


def test_the_fix_names_the_legacy_backend(model):
    found = model(CLUSTER | {"nodes/a/iptables-legacy-save.txt": table("filter", policy="DROP")})
    assert fix_commands(found, "a")[0] == f"iptables-legacy -A FORWARD -s {PODS} -j ACCEPT"


def firewalld(*zones):
    chains = "chain zones {\n" + "\n".join(zones) + '\niifname "eth0" goto public\ngoto public\n}\n'
    chains += "chain public {\nreject with icmpx admin-prohibited\n}\nchain trusted {\naccept\n}\n"
    return nft_forward(
        "ct state { established, related } accept",
        "ct status dnat accept",
        "ip6 daddr { ::/96, 2002::/24 } reject with icmpv6 addr-unreachable",
        "jump zones",
        name="inet firewalld",
        chains=chains,
    )


def test_firewalld_passes_only_what_the_node_itself_translated(model):
    found = model(CLUSTER | on(a=firewalld(), b=firewalld()))
    assert fates(found) == "+-+---"
    assert fix_commands(found, "a") == [
        f"firewall-cmd --permanent --zone=trusted --add-source={PODS}",
        "firewall-cmd --reload",
    ]


def test_a_trusted_zone_fixes_firewalld(judge):
    run = judge(CLUSTER | on(a=firewalld(f"ip saddr {PODS} goto trusted")))
    assert run.verdicts == []


def test_a_table_of_iptables_nft_counts_once(model):
    header = "# Generated by iptables-save v1.8.9 (nf_tables)\n"
    saved = header + table("filter", *accepting(*BY_RANGE), policy="DROP")
    listed = nft_forward(
        'xt match "comment" xt match "set" accept', policy="drop", name="ip filter"
    )
    assert fates(model(CLUSTER | on(a=saved + listed, b=saved))) == "++++++"


@pytest.mark.parametrize(
    ("rules", "policy", "expected"),
    [
        (["-A FORWARD -m set --match-set pods src -j ACCEPT"], "DROP", "??????"),
        (["-A FORWARD -m set --match-set bad src -j DROP"], "ACCEPT", "??????"),
        (["-A FORWARD -m set --match-set bad src -j DROP"], "DROP", "------"),
        (["-A FORWARD -m set --match-set pods src -j ACCEPT"], "ACCEPT", "++++++"),
        (["-A FORWARD -p udp -m set --match-set bad src -j DROP"], "ACCEPT", "++++++"),
        (["-A FORWARD -m limit --limit 3/min -j LOG"], "ACCEPT", "++++++"),
        (["-A FORWARD -i eth0 -j DROP"], "ACCEPT", "???++?"),
        (["-A FORWARD -i docker0 -j DROP", "-A FORWARD -p tcp --dport 25 -j DROP"], "", "++++++"),
        (["-A FORWARD -g MY-A", "-A MY-A -j RETURN", "-A FORWARD -j ACCEPT"], "DROP", "------"),
        (["-A FORWARD -j MY-A", "-A MY-A -j RETURN", "-A FORWARD -j ACCEPT"], "DROP", "++++++"),
        (["-A FORWARD -j MY-A", "-A MY-A -j MY-A", "-A MY-A -j MY-A"], "DROP", "??????"),
        (["-A FORWARD -j NFQUEUE --queue-num 1"], "DROP", "??????"),
    ],
)
def test_an_unknown_match_matters_only_if_the_branches_differ(model, rules, policy, expected):
    dump = table("filter", *rules, policy=policy or "ACCEPT")
    assert fates(model(CLUSTER | on(a=dump, b=dump))) == expected


def calico(*host_rules):
    return table(
        "filter",
        "-A FORWARD -j cali-FORWARD",
        *KUBE_FORWARD,
        *host_rules,
        "-A FORWARD -m mark --mark 0x10000/0x10000 -j ACCEPT",
        "-A cali-FORWARD -j MARK --set-xmark 0x0/0xe0000",
        "-A cali-FORWARD -i cali+ -j cali-from-wl-dispatch",
        "-A cali-FORWARD -o cali+ -j cali-to-wl-dispatch",
        "-A cali-from-wl-dispatch -i cali1 -g cali-denied",
        "-A cali-from-wl-dispatch -i cali2 -g cali-allowed",
        "-A cali-from-wl-dispatch -j DROP",
        "-A cali-to-wl-dispatch -o cali2 -g cali-allowed",
        "-A cali-to-wl-dispatch -j DROP",
        "-A cali-denied -j DROP",
        "-A cali-allowed -m conntrack --ctstate RELATED,ESTABLISHED -j ACCEPT",
        "-A cali-allowed -j MARK --set-xmark 0x10000/0x10000",
        policy="DROP",
    )


def test_calicos_policy_drops_are_no_fault(judge):
    run = judge(kubeadm() | on(a=calico()))
    assert (run.verdicts, run.gaps) == ([], [])


def test_a_reject_before_calicos_accept_is_one(judge):
    run = judge(kubeadm() | on(a=calico("-A FORWARD -j REJECT")))
    assert (run.verdicts, run.blamed) == (DROPS, ["-A FORWARD -j REJECT"])


def test_calicos_ebpf_marks_are_not_taken_to_be_missing(judge):
    unseen = '-m comment --comment "without BPF seen mark" -m mark ! --mark 0x1000000/0x1000000'
    run = judge(
        kubeadm() | on(a=table("filter", f"-A FORWARD -i cali+ {unseen} -j DROP", policy="DROP"))
    )
    assert (run.verdicts, run.gaps) == ([], ["Node/a"])


def test_cilium_may_bypass_the_chain(judge):
    accepts = ("-o cilium_host", "-i cilium_host", "-i lxc+", "-o lxc+")
    rules = ["-A FORWARD -j CILIUM_FORWARD", *(f"-A CILIUM_FORWARD {m} -j ACCEPT" for m in accepts)]
    healthy = judge(on(a=table("filter", *rules, policy="DROP")))
    assert (healthy.verdicts, healthy.gaps) == ([], [])
    walled = judge(on(a=table("filter", "-A FORWARD -j REJECT", *rules)))
    assert (walled.verdicts, walled.gaps) == ([], ["Node/a"])


@pytest.mark.parametrize(("policy", "level"), [("Local", "error"), ("Cluster", "note")])
def test_dropping_local_policy_matters_where_a_service_has_it(judge, policy, level):
    dump = table("filter", *KUBE_FORWARD, *accepting(BY_RANGE[0]), policy="DROP")
    run = judge(cluster(policy=policy) | kubeadm() | on(a=dump))
    assert run.verdicts == [f"{level} forward-chain-drops"]


def test_ipv6_pods_are_judged_by_ip6tables(judge):
    files = {
        "nodes/a/iptables-save.txt": table("filter", "-A FORWARD -i flannel.1 -j ACCEPT"),
        "nodes/a/ip6tables-save.txt": table("filter", "-A FORWARD -i flannel-v6.1", policy="DROP"),
    }
    assert judge(kubeadm() | files).verdicts == []
    (found,) = judge(kubeadm(f"{PODS},fd00:10::/56") | files).findings
    assert "ip6tables -A FORWARD -s fd00:10::/56 -j ACCEPT" in found["help"]


@pytest.mark.parametrize(
    ("dump", "verdicts"),
    [
        (table("filter", policy="DROP"), []),
        (table("filter", "-A FORWARD -j REJECT"), ["warning forward-chain-drops"]),
    ],
)
def test_only_the_policy_of_a_boot_file_yields_to_flannel(judge, dump, verdicts):
    config = {"cniVersion": "1.0.0", "name": "cbr0", "plugins": [{"type": "flannel"}]}
    conflist = {"10-flannel.conflist": json.dumps(config)}
    assert judge(conflist | {"host/rules.v4": dump}).verdicts == verdicts


def test_the_firewall_of_some_other_host_is_not_judged(judge):
    files = {"rules.v4": table("filter", "-A FORWARD -j REJECT"), "a.yaml": text()}
    assert judge(files).verdicts == []
