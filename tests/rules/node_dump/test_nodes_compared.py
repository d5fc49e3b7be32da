"""Dumps that are compared with each other, since the input has no endpoints."""

import pytest

from tests.rules.node_dump.builders import ONE, THREE, TWO, cluster, ipvsadm, nftables, on, table

DIFFER = ["warning node-rules-differ"]
WEB, DB, MAIL = "10.96.8.20:80", "10.96.9.5:5432", "10.97.0.4:25"


def ipvs(entries):
    """A backend that ends in `!` has weight 0."""
    lines = ["IP Virtual Server version 1.2.1 (size=4096)"]
    for front, backends in {"10.96.0.1:443": ["192.0.2.1:6443"], **entries}.items():
        lines.append(f"TCP  {front} rr")
        lines += (f"  -> {each.rstrip('!')} Masq {int('!' not in each)} 0 0" for each in backends)
    return "\n".join([*lines, ""])


A, B, C = (f"{address}:8080" for address in (ONE, TWO, THREE))
USUAL = {WEB: [A, B], DB: [A], MAIL: [B]}


@pytest.mark.parametrize(
    ("own", "found"),
    [
        (USUAL, False),
        (USUAL | {DB: [f"{A}!"]}, True),
        (USUAL | {WEB: [A, C]}, True),
        ({WEB: [A, B], MAIL: [B]}, True),
        pytest.param(USUAL | {WEB: [A, B, f"{C}!"]}, False, id="draining"),
        pytest.param(USUAL | {DB: []}, False, id="local policy"),
        pytest.param(USUAL | {WEB: [A]}, False, id="own zone"),
        pytest.param(USUAL | {WEB: [A, B, C]}, False, id="all zones"),
        pytest.param({WEB: [A, B]}, False, id="cut short"),
        pytest.param(USUAL | {"192.0.2.3:80": [A], "10.96.200.1:6443": [B]}, False, id="outer"),
    ],
)
def test_ipvs(judge, own, found):
    assert judge(on(a=ipvs(USUAL), b=ipvs(USUAL), c=ipvs(own))).verdicts == DIFFER * found


@pytest.mark.parametrize(("own", "found"), [((ONE, TWO), False), ((ONE, THREE), True)])
def test_nftables(judge, own, found):
    dumps = on(a=nftables((ONE, TWO), (ONE,)), b=nftables((ONE, TWO), ()), c=nftables(own, ()))
    assert judge(dumps).verdicts == DIFFER * found


def test_other_backends_need_a_majority(judge):
    assert judge(on(a=ipvs(USUAL), b=ipvs(USUAL | {DB: [C]}))).verdicts == []


def test_two_moments_are_not_two_nodes(judge):
    assert judge(on(before=ipvs(USUAL | {DB: [f"{A}!"]}), after=ipvs(USUAL))).verdicts == []


def test_endpoints_decide_where_they_are_listed(judge):
    dumps = on(a=ipvsadm(), b=ipvsadm(), c=ipvsadm((ONE, THREE)))
    assert judge(cluster() | dumps).verdicts == ["error node-rules-stale"]


@pytest.mark.parametrize(("saved", "found"), [({}, True), (cluster(), False)])
def test_a_service_that_the_saved_list_lacks_need_not_have_a_rule(judge, saved, found):
    dumps = on(a=ipvs(USUAL), b=ipvs(USUAL), c=ipvs({WEB: [A, B], MAIL: [B]}))
    assert (DIFFER[0] in judge(saved | dumps).verdicts) == found


@pytest.mark.parametrize(("lacks", "found"), [("endpoints", True), ("local endpoints", False)])
def test_iptables(judge, lacks, found):
    to = "-A KUBE-SERVICES -d 10.96.8.20/32 -p tcp -m tcp --dport 80 -m comment --comment"
    hook = "-A PREROUTING -j KUBE-SERVICES"
    other = (
        "-A KUBE-SERVICES -m addrtype --dst-type LOCAL -j KUBE-NODEPORTS",
        f"-A KUBE-SVC-WEB -p tcp -j DNAT --to-destination {A}",
    )
    sending = table("nat", hook, f'{to} "shop/web:http cluster IP" -j KUBE-SVC-WEB', *other)
    refusing = table("nat", hook, other[0])
    refusing += table("filter", f'{to} "shop/web:http has no {lacks}" -j DROP')
    assert judge(on(a=sending, b=refusing)).verdicts == DIFFER * found


def test_a_nodes_further_differences_are_shown(judge):
    own = USUAL | {WEB: [A, C], DB: [f"{A}!"]}
    (found,) = judge(on(a=ipvs(USUAL), b=ipvs(USUAL), c=ipvs(own))).findings
    assert found["message"].endswith("; 1 more differs")
    assert [place["path"].split("/")[1] for place in found["related"]] == ["a", "c"]
