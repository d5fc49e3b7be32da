"""Address families, elections and sharing, and what keeps each from a false alarm."""

from hashlib import sha256

import yaml

from tests.builders import advertisement, config_map, node, pool, resource, text, workload
from tests.route_builders import remote_chart
from tests.rules.load_balancer.objects import (
    HOME,
    NEW,
    OFFICE,
    balanced,
    cilium,
    matching,
    moved,
    peer,
    speaker,
)
from tests.rules.network_policy.objects import kubeadm
from tests.tables import cases, changed, expressions, hops, said, worst_hop

LAN = advertisement()
SIX = pool("six", "2001:db8::/120")
REFUSED = "error metallb-request-refused: "
IPS = NEW + "loadBalancerIPs"
BOTH = "192.0.2.130,2001:db8::1"
DUAL = {"ipFamilyPolicy": "RequireDualStack"}


def ranges(services):
    return kubeadm(networking={"serviceSubnet": services})


@cases(
    listed_family_has_a_pool=([SIX, balanced(ipFamilies=["IPv6"])],),
    listed_family_has_none=([OFFICE, balanced(ipFamilies=["IPv6"])], REFUSED + "ipFamilies:"),
    family_to_come=([OFFICE, balanced(ipFamilies=["${FAMILY}"])],),
    family_of_its_cluster_ip=(
        [OFFICE, balanced(clusterIP="fd00::5")],
        REFUSED + "clusterIP: fd00::5",
    ),
    family_of_the_first_range=(
        [OFFICE, ranges("fd00::/108,10.96.0.0/16"), balanced()],
        REFUSED + "type: LoadBalancer",
    ),
    first_range_has_a_pool=([OFFICE, ranges("10.96.0.0/16,fd00::/108"), balanced()],),
    address_of_the_other_family=(
        [OFFICE, SIX, balanced(annotations={IPS: "192.0.2.130"}, ipFamilies=["IPv6"])],
        f"{REFUSED}{IPS}: 192.0.2.130",
    ),
    both_from_one_pool=(
        [
            pool("both", "192.0.2.128/28", "2001:db8::/120"),
            balanced(annotations={IPS: BOTH}, **DUAL),
        ],
    ),
    both_from_two_pools=(
        [OFFICE, SIX, balanced(annotations={IPS: BOTH}, **DUAL)],
        f"{REFUSED}{IPS}: {BOTH}",
    ),
    first_address=([OFFICE, balanced(loadBalancerIP="192.0.2.128")],),
    last_address=([OFFICE, balanced(loadBalancerIP="192.0.2.143")],),
    one_below=(
        [OFFICE, balanced(loadBalancerIP="192.0.2.127")],
        REFUSED + "loadBalancerIP: 192.0.2.127",
    ),
    one_above=(
        [OFFICE, balanced(loadBalancerIP="192.0.2.144")],
        REFUSED + "loadBalancerIP: 192.0.2.144",
    ),
    address_to_come=([OFFICE, balanced(loadBalancerIP="${ADDRESS}")],),
    address_to_fill_in=([OFFICE, balanced(loadBalancerIP="changeme")],),
    ranges_to_come=(
        [changed(OFFICE, "spec.addresses", "${RANGES}"), balanced(loadBalancerIP="192.0.2.9")],
    ),
    no_ranges=([pool("office")], "error metallb-pool-invalid: addresses: []"),
    pool_that_a_chart_may_make=(
        [
            OFFICE,
            remote_chart(HOME, ipAddressPools=[{"kind": "IPAddressPool"}]),
            balanced(loadBalancerIP="192.0.2.9"),
        ],
    ),
)
def test_request(run, given, expected):
    assert said(run(LAN, *given)) == expected


def test_a_pool_name_like_no_other_has_no_fix(run):
    (found,) = run(OFFICE, LAN, balanced(annotations={NEW + "address-pool": "public"})).findings
    assert (found["level"], found["help"], found["fix"]) == ("error", "name an existing pool", None)


def holding(made, address="192.0.2.130"):
    return made | {"status": {"loadBalancer": {"ingress": [{"ip": address}]}}}


def sharing(name, key="a", **options):
    notes = {NEW + "allow-shared-ip": key} if key else None
    return balanced(name, notes, loadBalancerIP="192.0.2.130", **options)


def shared_in_cilium(name, namespace, port, partners=None):
    notes = {"lbipam.cilium.io/ips": "192.0.2.130", "lbipam.cilium.io/sharing-key": "a"}
    notes |= {"lbipam.cilium.io/sharing-cross-namespace": partners} if partners else {}
    return moved(balanced(name, notes, port=port), namespace)


CONFLICT = "error load-balancer-address-conflict: "
METALLB = (OFFICE, LAN)
CILIUM = (
    cilium("LoadBalancerIPPool", blocks=[{"cidr": "192.0.2.128/28"}]),
    cilium("L2AnnouncementPolicy", loadBalancerIPs=True),
)


@cases(
    first_lacks_the_key=(
        [*METALLB, sharing("a", None), sharing("b", port=81)],
        CONFLICT + "loadBalancerIP: 192.0.2.130",
    ),
    first_is_local=(
        [*METALLB, sharing("a", local=True), sharing("b", port=81)],
        CONFLICT + "externalTrafficPolicy: Local",
    ),
    second_is_local=(
        [*METALLB, sharing("a"), sharing("b", port=81, local=True)],
        CONFLICT + "externalTrafficPolicy: Local",
    ),
    both_hold_it_already=([*METALLB, holding(sharing("a")), holding(sharing("b"))],),
    one_namespace=(
        [*CILIUM, shared_in_cilium("a", "shop", 80), shared_in_cilium("b", "shop", 81)],
    ),
    two_namespaces=(
        [*CILIUM, shared_in_cilium("a", "shop", 80), shared_in_cilium("b", "edge", 81)],
        CONFLICT + "lbipam.cilium.io/sharing-key: a",
    ),
    each_names_the_other=(
        [
            *CILIUM,
            shared_in_cilium("a", "shop", 80, "edge"),
            shared_in_cilium("b", "edge", 81, "*"),
        ],
    ),
)
def test_sharing(run, given, expected):
    assert said(run(*given)) == expected


ONE = pool("one", "192.0.2.130/32")
EXHAUSTED = "error pool-exhausted"


@cases(
    held_and_wanted=([ONE, holding(balanced("a")), balanced("b")], EXHAUSTED),
    held_and_another_free=([pool("two", "192.0.2.130/31"), holding(balanced("a")), balanced("b")],),
    one_may_ask_elsewhere=([ONE, balanced("a", {NEW + "address-pool": "${POOL}"}), balanced("b")],),
    ends_avoided=(
        [pool("ends", "192.0.2.255-192.0.3.1", avoidBuggyIPs=True), balanced("a"), balanced("b")],
        EXHAUSTED,
    ),
    just_enough_between_the_ends=(
        [pool("ends", "192.0.2.254-192.0.3.1", avoidBuggyIPs=True), balanced("a"), balanced("b")],
    ),
)
def test_capacity(faults, given, expected):
    assert faults(LAN, *given) == expected


def bgp(*peers):
    return advertisement(kind="BGPAdvertisement", peers=list(peers))


def unavailable(made, status="True"):
    return changed(made, "status.conditions", [{"type": "NetworkUnavailable", "status": status}])


RACK = node("a", {"rack": "1"})


@cases(
    peer_to_come=([bgp("${PEER}"), peer()],),
    peer_like_no_other=([bgp("spine"), peer()], "error advertisement-dangling"),
    second_peer_from_elsewhere=([bgp("router", "spine"), peer()], "warning advertisement-dangling"),
    peers_from_elsewhere=([bgp("spine")], "warning advertisement-dangling"),
    node_by_expression=([advertisement(nodeSelectors=[expressions("rack", "In", "1")]), RACK],),
    no_node_by_expression=(
        [advertisement(nodeSelectors=[expressions("rack", "NotIn", "1")]), RACK],
        "error pool-unannounced",
    ),
    network_unavailable=([LAN, unavailable(RACK)], "error pool-unannounced"),
    network_available=([LAN, unavailable(RACK, "False")],),
    network_unavailable_before_it_counted=([LAN, unavailable(RACK), speaker("0.13.9")],),
)
def test_announcement(faults, given, expected):
    assert faults(OFFICE, *given) == expected


def running(place):
    spec = workload()["spec"]["template"]["spec"] | {"nodeName": place}
    made = resource("v1", "Pod", "web-1", spec=spec, status={"phase": "Running"})
    return changed(made, "metadata.labels", {"app": "web"})


@cases(
    on_an_announcing_node=([running("a")],),
    on_another=([running("b")], "error service-unannounced"),
)
def test_local_policy_goes_by_running_pods(faults, given, expected):
    on_rack = advertisement(nodeSelectors=[matching(rack="1")])
    assert faults(OFFICE, on_rack, RACK, node("b"), balanced(local=True), *given) == expected


@cases(
    held_from_a_balancer_that_is_not_shown=([holding(balanced())], "ok"),
    address_to_come=([*METALLB, balanced(loadBalancerIP="${ADDRESS}")], "unknown"),
    to_come_but_held=([*METALLB, holding(balanced(loadBalancerIP="${ADDRESS}"))], "ok"),
    no_pool_is_shown=([balanced(annotations={NEW + "allow-shared-ip": "a"})], "unknown"),
    invalid_pool=([pool("office", "192.0.2.9"), LAN, balanced()], "broken metallb-pool-invalid"),
    invalid_pool_of_cilium=(
        [cilium("LoadBalancerIPPool", blocks=[{"stop": "192.0.2.9"}]), balanced()],
        "broken load-balancer-pool-invalid",
    ),
)
def test_address_hop(write, cli, given, expected):
    write({"all.yaml": text(*given)})
    assert [worst_hop(cli, "address", "web")] == expected


@cases(
    nodes_that_are_not_shown=(
        [advertisement(nodeSelectors=[matching(rack="1")]), balanced()],
        "unknown",
    ),
    pods_that_may_miss_the_rack=(
        [
            advertisement(nodeSelectors=[matching(rack="1")]),
            RACK,
            node("b"),
            workload(),
            balanced(local=True),
        ],
        "unknown",
    ),
    pods_anywhere=([LAN, RACK, node("b"), workload(), balanced(local=True)], "ok"),
)
def test_announcement_hop(write, cli, given, expected):
    write({"all.yaml": text(OFFICE, *given)})
    assert [worst_hop(cli, "announcement", "web")] == expected


def test_one_node_answers_on_layer_2_and_the_others_stand_by(write, cli):
    write({"all.yaml": text(*METALLB, speaker(), *map(node, "abc"), holding(balanced()))})
    winner = min("abc", key=lambda name: sha256(f"{name}#192.0.2.130".encode()).digest())
    (hop,) = hops(cli, "announcement", "web")
    assert {row["summary"]: row["names"] for row in hop["nodes"]} == {
        "announces": [winner],
        "stands by": sorted(set("abc") - {winner}),
    }


def legacy(rack):
    selectors = [{"match-labels": {"rack": rack}}]
    router = {
        "peer-address": "192.0.2.254",
        "peer-asn": 1,
        "my-asn": 2,
        "node-selectors": selectors,
    }
    pools = [{"name": "office", "protocol": "bgp", "addresses": ["192.0.2.128/28"]}]
    content = yaml.safe_dump({"peers": [router], "address-pools": pools})
    return [config_map("config", {"config": content}, HOME), speaker("0.12.1")]


@cases(a_node=(legacy("1"),), no_node=(legacy("2"), "error pool-unannounced"))
def test_a_peer_in_the_old_config_map_selects_nodes(faults, given, expected):
    assert faults(RACK, *given) == expected


def served_from(place, **conditions):
    endpoints = [{"addresses": ["10.244.0.5"], "nodeName": place, "conditions": conditions}]
    fields = {"addressType": "IPv4", "endpoints": endpoints}
    made = resource("discovery.k8s.io/v1", "EndpointSlice", "web-1", **fields)
    return changed(made, "metadata.labels", {"kubernetes.io/service-name": "web"})


@cases(
    on_an_announcing_node=([served_from("a")],),
    on_another=([served_from("b")], "error service-unannounced"),
    still_serving=([served_from("b"), served_from("a", ready=False, serving=True)],),
)
def test_local_policy_goes_by_endpoints(faults, given, expected):
    on_rack = advertisement(nodeSelectors=[matching(rack="1")])
    assert faults(OFFICE, on_rack, RACK, node("b"), balanced(local=True), *given) == expected
