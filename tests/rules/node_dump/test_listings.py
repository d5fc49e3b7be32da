"""The filter table as `iptables -vL` prints it."""

import pytest

HEADER = " pkts bytes target     prot opt in     out     source               destination\n"
OLD = "0 0 ACCEPT all -- any any anywhere anywhere ctstate RELATED,ESTABLISHED"
KUBE = f"\nChain KUBE-FORWARD (1 references)\n{HEADER}{OLD}\n"
JUMP = "9 1K KUBE-FORWARD all -- any any anywhere anywhere /* kubernetes forwarding rules */\n"


def listing(row, policy="DROP", rest=KUBE):
    return f"Chain FORWARD (policy {policy} 9 packets, 1K bytes)\n{HEADER}{JUMP}{row}\n{rest}"


@pytest.mark.parametrize(
    ("text", "drops"),
    [
        (listing(""), True),
        (listing("0 0 ACCEPT 0 -- docker0 * 0.0.0.0/0 0.0.0.0/0"), True),
        (listing("0 0 all -- any any anywhere anywhere"), True),
        (listing("", "ACCEPT"), False),
        (listing("0 0 ACCEPT all -- any any anywhere anywhere"), False),
        (listing("2 0 0 ACCEPT 0 -- * * 0.0.0.0/0 0.0.0.0/0 /* pods */"), False),
        (listing("0 0 ACCEPT all -- !docker0 any anywhere anywhere"), False),
        (listing("0 0 ACCEPT all -- any any pods.example/16 anywhere"), False),
        (listing("0 0 ACCEPT all -- any any anywhere anywhere match-set pods src"), False),
        (listing("..."), False),
        (f"root@a:~# iptables -vL\n{listing('')}root@a:~# ip route\ndefault via 192.0.2.1\n", True),
        (f"```\n{listing('')}# Warning: iptables-legacy tables present\n```\n", True),
        (f"$ iptables -vL\n{listing('')}$ iptables -t nat -vL\n{KUBE}", True),
        (f"$ iptables -vL\n{listing('', 'ACCEPT')}$ iptables -t mangle -vL\n{listing('')}", False),
        (f"$ iptables -vL | head\n{listing('')}$ exit\n", False),
        (f"$ iptables -vL\n{listing('')}...\n$ exit\n", False),
        (listing("", rest=""), False),
    ],
)
def test_only_a_certain_drop_is_reported(audit, text, drops):
    run = audit({"nodes/a/iptables.txt": text})
    serious = [each.split()[1] for each in run.verdicts if not each.startswith("note")]
    assert serious == ["forward-chain-drops"] * drops
