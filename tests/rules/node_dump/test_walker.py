"""One packet through hand-made chains: each way that it may go, as netfilter would take it."""

from ipaddress import ip_address

import pytest

from auditor.model.filter_rules import address_number
from auditor.network.node_dump.dumps import node_dumps
from auditor.network.node_dump.frontends import socket_text
from auditor.network.node_dump.packet import first_packet
from auditor.network.node_dump.walker import walk_hook
from tests.rules.node_dump.builders import CLUSTER_IP, ONE, TWO, on, table
from tests.rules.node_dump.test_forwarding import nft_forward
from tests.tables import cases

TCP, CLIENT = 6, "203.0.113.9"


def number(address):
    return address and address_number(ip_address(address))


def told(branch):
    packet = branch.packet
    goal = branch.translated and socket_text((packet.destination, packet.destination_port))
    share = "perhaps" if branch.doubt else f"{branch.share:.0%}"
    return f"{share} {goal or branch.verdict.name.lower()}"


@pytest.fixture
def ways(model):
    def walk(dump, hook, source=CLIENT):
        tables = node_dumps(model(on(a=dump)))["a"].tables
        packet = first_packet(4, TCP, number(source), number(CLUSTER_IP), 80)
        return sorted(set(map(told, walk_hook(tables, hook, packet, nat=hook == "prerouting"))))

    return walk


def filtering(*rules, policy="ACCEPT"):
    return table("filter", *(f"-A {rule}" for rule in rules), policy=policy)


def by_chance(share):
    return f"-m statistic --mode random --probability {share}"


STRANGE, DROPS = "-m geoip --src-cc AQ", "chain sub {\ndrop\n}\n"
RETURNS = "chain sub {\nreturn\n}\n"


@cases(
    a_return_goes_on_in_the_caller=(
        filtering("FORWARD -j MY-A", "FORWARD -j DROP", "MY-A -j RETURN", "MY-A -j ACCEPT"),
        "100% drop",
    ),
    a_goto_does_not_come_back=(
        filtering("FORWARD -g MY-A", "FORWARD -j DROP", "MY-A -j RETURN"),
        "100% accept",
    ),
    a_return_from_a_base_chain_meets_its_policy=(
        filtering("FORWARD -j RETURN", "FORWARD -j ACCEPT", policy="DROP"),
        "100% drop",
    ),
    chances_multiply=(
        filtering(f"FORWARD {by_chance(0.5)} -j MY-A", f"MY-A {by_chance(0.2)} -j REJECT"),
        "10% reject",
        "90% accept",
    ),
    an_unknown_match_that_never_comes_up=(
        filtering(f"FORWARD {STRANGE} {by_chance(0.0)} -j DROP"),
        "100% accept",
    ),
    a_mark_keeps_the_bits_outside_its_mask=(
        filtering(
            "FORWARD -j MARK --set-xmark 0x3/0xffffffff",
            "FORWARD -j MARK --set-xmark 0x4/0x5",
            "FORWARD -m mark --mark 0x6 -j DROP",
        ),
        "100% drop",
    ),
    an_accept_does_not_bind_another_table=(
        filtering("FORWARD -j ACCEPT") + nft_forward("drop"),
        "100% drop",
    ),
    a_statement_after_a_jump=(nft_forward("jump sub counter", "accept", chains=DROPS), "100% drop"),
    a_map_without_the_key=(nft_forward("tcp dport vmap { 81 : drop }"), "100% accept"),
    a_map_with_a_range=(nft_forward("tcp dport vmap { 70-80 : drop }"), "100% drop"),
    a_map_by_an_interface_that_is_not_known=(
        nft_forward('iifname vmap { "eth0" : drop, "eth1" : reject }'),
        "perhaps accept",
        "perhaps drop",
        "perhaps reject",
    ),
    a_spread_with_a_gap=(
        nft_forward("numgen random mod 4 vmap { 0-1 : drop, 2 : goto sub }", chains=RETURNS),
        "25% accept",
        "50% drop",
    ),
    a_spread_past_its_modulus=(
        nft_forward("numgen random mod 2 vmap { 0 : accept, 1-5 : drop, 6 : reject }"),
        "50% accept",
        "50% drop",
    ),
)
def test_filtering(ways, given, expected):
    assert ways(given, "forward") == expected


def test_any_row_of_a_set_may_hold_an_unknown_source(ways):
    dump = nft_forward("ip saddr { 192.0.2.1, 192.0.2.2 } drop")
    assert ways(dump, "forward") == ["100% accept"]
    assert ways(dump, "forward", None) == ["perhaps accept", "perhaps drop"]


def translating(name, priority, rule):
    hook = f"type nat hook prerouting priority {priority}; policy accept;"
    return f"table ip {name} {{\nchain pre {{\n{hook}\n{rule}\n}}\n}}\n"


def to(address):
    return f"meta l4proto tcp dnat to {address}"


@cases(
    the_port_stays=(translating("a", -100, to(ONE)), f"100% {ONE}:80"),
    the_lower_priority_comes_first_and_holds=(
        translating("a", -90, to(f"{ONE}:81")) + translating("b", -110, to(f"{TWO}:82")),
        f"100% {TWO}:82",
    ),
    an_accept_leaves_it_to_the_next=(
        translating("a", -110, "accept") + translating("b", -90, to(f"{TWO}:82")),
        f"100% {TWO}:82",
    ),
)
def test_translation(ways, given, expected):
    assert ways(given, "prerouting") == expected
