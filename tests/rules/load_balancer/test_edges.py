"""Selectors, families, partly known nodes and pools: where one more fact changes the answer."""

from ipaddress import ip_address

import pytest

from auditor.model.releases import Release
from auditor.network.load_balancer.pools import pool_ranges
from auditor.network.load_balancer.reading import has_all_values
from tests.builders import (
    advertisement,
    config_map,
    node,
    planned,
    pool,
    resource,
    saved,
    text,
    workload,
)
from tests.rules.addressing.builders import release as k3s_release
from tests.rules.load_balancer.objects import (
    EXCLUDED,
    NEW,
    OFFICE,
    OLD,
    balanced,
    cilium,
    kube_proxy,
    kube_vip,
    labelled,
    matching,
    moved,
    peer,
    release,
    speaker,
)
from tests.rules.load_balancer.test_competition import RACK, calicos
from tests.rules.load_balancer.test_conditions import ADDRESS, SHARED, asking, for_different_pods
from tests.rules.network_policy.objects import cilium_config
from tests.tables import cases, changed, evidence, told

LAN = advertisement()
BLOCKS = [{"cidr": "192.0.2.128/28"}]
REFUSED = "load-balancer-request-refused"


def test_the_count_of_a_pool_that_avoids_buggy_addresses(model):
    ends = [0, 1, 254, 255, 256, 257, 511, 512, 513]
    start = ip_address("10.0.0.0")
    spans = [(first, last) for first in ends for last in ends if first <= last]
    entries = [f"{start + first}-{start + last}" for first, last in spans]
    cluster = model({"all.yaml": text(pool("all", *entries, avoidBuggyIPs=True))})
    assert [each.usable for each in pool_ranges(cluster)] == [
        sum(number % 256 not in (0, 255) for number in range(first, last + 1))
        for first, last in spans
    ]


def kept_for(**labels):
    own = {f"io.kubernetes.service.{key}": value for key, value in labels.items()}
    return cilium("LoadBalancerIPPool", blocks=BLOCKS, serviceSelector=matching(**own))


@cases(
    its_namespace=([kept_for(namespace="shop"), balanced()],),
    another_namespace=([kept_for(namespace="edge"), balanced()], f"error {REFUSED}"),
    a_service_without_one_yet=([kept_for(namespace="edge"), moved(balanced(), None)],),
    its_name=([kept_for(name="web"), balanced()],),
    another_name=([kept_for(name="api"), balanced()], f"error {REFUSED}"),
)
def test_cilium_selects_by_name_and_namespace(ask, given, expected):
    assert ask(REFUSED, *given).verdicts == expected


def for_namespace(name, entry):
    return pool(name, entry, serviceAllocation={"namespaces": ["edge"]})


def preferring(*addresses):
    made = balanced("web", {f"{NEW}loadBalancerIPs": ADDRESS}, ipFamilyPolicy="PreferDualStack")
    return saved(changed(made, "spec.clusterIPs", list(addresses)))


@cases(
    another_family=(
        [OFFICE, balanced(ipFamilies=["IPv6"])],
        "it is IPv6 only, and no pool it could use has such addresses",
    ),
    both_families=(
        [OFFICE, balanced(ipFamilyPolicy="RequireDualStack")],
        "it is dual-stack, and no pool it could use has both families",
    ),
    one_family_that_it_only_prefers=(
        [OFFICE, balanced(ipFamilyPolicy="PreferDualStack", ipFamilies=["IPv6"])],
    ),
    one_address_for_two_cluster_ips=(
        [OFFICE, preferring("10.96.0.5", "fd00::5")],
        f"it is dual-stack, but asks for `{ADDRESS}`",
    ),
    one_address_for_one_cluster_ip=([OFFICE, preferring("10.96.0.5")],),
    a_cluster_ip_that_comes_later=([OFFICE, preferring("fd00::5", "${IP}")],),
    no_cluster_ip_is_shown=([OFFICE, preferring()],),
    two_addresses_for_one_family=(
        [
            pool("both", "192.0.2.128/28", "2001:db8::/120"),
            balanced("web", {f"{NEW}loadBalancerIPs": f"{ADDRESS},2001:db8::1"}),
        ],
        f"it is single-stack, but asks for `{ADDRESS},2001:db8::1`",
    ),
    a_range_of_the_family_may_come_later=(
        [pool("lan", "192.0.2.0/28", "${SIX}"), balanced(ipFamilies=["IPv6"])],
    ),
    one_pool_for_others=(
        [for_namespace("a", "192.0.2.0/28"), balanced(ipFamilyPolicy="PreferDualStack")],
        "pool a is kept for other namespaces or Services",
    ),
    two_pools_for_others=(
        [for_namespace("a", "192.0.2.0/28"), for_namespace("b", "192.0.2.16/28"), balanced()],
        "every pool it could use is kept for other namespaces or Services",
    ),
    outside_every_pool=(
        [OFFICE, balanced(loadBalancerIP="192.0.2.9")],
        "192.0.2.9 is in no MetalLB pool",
    ),
    outside_the_only_pool_which_it_names=(
        [OFFICE, balanced("web", {f"{NEW}address-pool": "office"}, loadBalancerIP="192.0.2.9")],
        "192.0.2.9 is outside pool office",
    ),
    a_pool_whose_name_comes_later=(
        [pool("${POOL}", "192.0.2.0/28"), balanced("web", {f"{NEW}address-pool": "office"})],
    ),
)
def test_why_a_request_is_refused(ask, given, expected):
    found = ask("metallb,load-balancer", LAN, *given).findings
    causes = [each["message"].partition(" will stay pending: ")[2] for each in found]
    assert list(filter(None, causes)) == expected


def test_cilium_gives_a_dual_stack_service_its_families_from_two_pools(ask):
    six = cilium("LoadBalancerIPPool", "six", blocks=[{"cidr": "2001:db8::/120"}])
    objects = cilium("LoadBalancerIPPool", blocks=BLOCKS), six
    assert ask(REFUSED, *objects, balanced(ipFamilyPolicy="RequireDualStack")).verdicts == []


def test_blocks_that_come_later_refuse_nothing(ask):
    objects = cilium("LoadBalancerIPPool", blocks="${BLOCKS}"), balanced(loadBalancerIP=ADDRESS)
    assert ask(REFUSED, *objects).verdicts == []


ZONE = {"topology.kubernetes.io/zone": "x"}
TAINT = [{"key": "dedicated", "effect": "NoSchedule"}]
IN_ZONE = advertisement(nodeSelectors=[matching(**ZONE)])
ON_RACK, RACK_A = advertisement(nodeSelectors=RACK), {"rack": "a"}
SILENT, LOST = "error pool-unannounced", "error service-unannounced"


@cases(
    no_node_has_the_label=([node("a"), IN_ZONE], SILENT),
    a_node_may_get_the_label=([planned("a"), IN_ZONE],),
    no_node_has_the_speakers_label=([node("a"), LAN, speaker(nodeSelector=ZONE)], SILENT),
    a_node_may_get_the_speakers_label=([planned("a"), LAN, speaker(nodeSelector=ZONE)],),
    local_pods_off_the_announcing_node=(
        [
            node("a", RACK_A),
            node("b", ZONE),
            ON_RACK,
            workload(nodeSelector=ZONE),
            balanced(local=True),
        ],
        LOST,
    ),
    local_pods_that_may_be_on_it=(
        [
            planned("a", RACK_A),
            node("b", ZONE),
            ON_RACK,
            workload(nodeSelector=ZONE),
            balanced(local=True),
        ],
    ),
    local_pods_that_are_not_shown=([node("a", RACK_A), node("b"), ON_RACK, balanced(local=True)],),
)
def test_which_nodes_announce(faults, given, expected):
    assert [each for each in faults(OFFICE, *given) if "unannounced" in each] == expected


def without_memberlist(**pod):
    values = {"memberlist": {"enabled": False}, **pod}
    return release("metallb", {"speaker": values})


ABSENT = "warning pool-unannounced"


@cases(
    a_node_without_a_speaker=([node("b", taints=TAINT), LAN, without_memberlist()], ABSENT),
    that_the_advertisement_leaves_out=([node("b", taints=TAINT), ON_RACK, without_memberlist()],),
    that_is_excluded=([node("b", EXCLUDED, TAINT), LAN, without_memberlist()],),
    that_may_have_one=([planned("b"), LAN, without_memberlist(nodeSelector=ZONE)],),
)
def test_an_election_without_memberlist(faults, given, expected):
    assert faults(OFFICE, node("a", RACK_A | ZONE), *given) == expected


def test_the_advertisements_that_leave_a_pool_out_are_shown(ask):
    by_label = advertisement(ipAddressPoolSelectors=[matching(site="a")])
    other = labelled(pool("other", "192.0.2.0/28"), {"site": "a"})
    (found,) = ask("load-balancer-pool-unannounced", OFFICE, other, by_label).findings
    assert list(evidence(found)) == ["- matchLabels:", "assumed"]


@cases(
    one_that_is_near=(["routers"], "fix routers"),
    two_that_are_near=(["routers", "routerx"],),
)
def test_a_misspelt_peer_is_fixed_only_if_one_is_meant(ask, given, expected):
    peers = [peer(name, peerAddress=f"192.0.2.{n + 1}") for n, name in enumerate(given)]
    bgp = advertisement(kind="BGPAdvertisement", peers=["router"])
    (found,) = ask("metallb,load-balancer", OFFICE, bgp, *peers).findings
    assert [each for each in evidence(found) if each.startswith("fix")] == expected


IGNORED = "load-balancer-annotation-ignored"
SPARE = pool("spare", "192.0.2.0/28", autoAssign=False)
REPORTED = balanced("web", {f"{NEW}ip-allocated-from-pool": "spare"})
FOREIGN = balanced("web", {"kube-vip.io/loadbalancerIPs": ADDRESS})


@cases(
    output_written_by_hand=([REPORTED], f"error {IGNORED}: {NEW}ip-allocated-from-pool: spare"),
    output_as_it_was_saved=([saved(REPORTED)],),
    a_name_that_comes_later=([balanced("web", {f"{NEW}address-pool${{X}}": "spare"})],),
    that_of_another_balancer=(
        [speaker(), FOREIGN],
        f"warning {IGNORED}: kube-vip.io/loadbalancerIPs: {ADDRESS}",
    ),
    the_same_where_neither_is_shown=([FOREIGN],),
    a_release_that_has_no_such_annotation=(
        [speaker("0.11.0"), balanced("web", {f"{OLD}loadBalancerIPs": ADDRESS})],
        f"error {IGNORED}: {OLD}loadBalancerIPs: {ADDRESS}",
    ),
)
def test_an_annotation(ask, given, expected):
    assert told(ask(IGNORED, OFFICE, SPARE, LAN, *given)) == expected


@pytest.mark.parametrize(
    ("written", "right"),
    [
        (f"{OLD}loadbalancerIPs", f"{OLD}loadBalancerIPs"),
        ("metalb.io/loadBalancerIPs", f"{NEW}loadBalancerIPs"),
        ("metallb.universe.ft/address-pool", f"{NEW}address-pool"),
        (f"{NEW}ip-address-pools", f"{NEW}address-pool"),
    ],
)
def test_a_misspelt_annotation_keeps_a_right_prefix(ask, written, right):
    value = "office" if "pool" in written else ADDRESS
    (found,) = ask(IGNORED, OFFICE, LAN, balanced("web", {written: value})).findings
    assert found["fix"]["replacement"] == right


VIP = kube_vip({"svc_enable": "true", "vip_arp": "true"})
BGP = advertisement(kind="BGPAdvertisement"), peer()
OWN_POLICY = cilium("L2AnnouncementPolicy", loadBalancerIPs=True)


@cases(
    both_by_arp=([LAN, OWN_POLICY, balanced()], "load-balancer-announced-twice"),
    one_for_other_services=(
        [LAN, changed(OWN_POLICY, "spec.serviceSelector", matching(a="b")), balanced()],
    ),
    one_that_may_select_it=(
        [
            LAN,
            changed(OWN_POLICY, "spec.serviceSelector", matching(a="${B}")),
            labelled(balanced(), {"a": "b"}),
        ],
    ),
    its_own_by_bgp=([*BGP, OWN_POLICY, VIP, balanced()],),
    its_own_without_speakers=(
        [LAN, OWN_POLICY, balanced(), release("metallb", {"speaker": {"enabled": False}})],
    ),
    two_of_its_own_and_one_for_others=(
        [
            LAN,
            advertisement("more"),
            changed(OWN_POLICY, "spec.serviceSelector", matching(a="b")),
            balanced(),
        ],
    ),
)
def test_two_that_answer_arp(ask, given, expected):
    found = ask("load-balancer-announced-twice", OFFICE, *given).findings
    assert [each["rule"] for each in found] == expected


def test_a_pool_that_assigns_nothing_by_itself_contests_nothing(ask):
    theirs = cilium("LoadBalancerIPPool", blocks=BLOCKS)
    assert ask("load-balancer-contested", SPARE, theirs, balanced()).verdicts == []
    assert ask("load-balancer-contested", OFFICE, theirs, balanced()).verdicts != []


def test_asking_for_dhcp_twice_is_no_conflict(ask):
    services = (balanced(name, loadBalancerIP="0.0.0.0") for name in "ab")
    assert told(ask("load-balancer-address-conflict", VIP, *services)) == []


def test_a_session_on_every_node_meets_one_on_some(ask):
    run = ask("bgp-session-contested", calicos(nodeSelector="rack == 'b'"), peer())
    assert run.verdicts == ["warning bgp-session-contested"]


ONE = pool("one", "192.0.2.1/32")
EXHAUSTED = "error load-balancer-pool-exhausted"


@cases(
    a_pool_and_then_all=(
        [
            ONE,
            pool("two", "192.0.2.2/32"),
            *(balanced(n, {f"{NEW}address-pool": "one"}) for n in "ab"),
            balanced("c"),
        ],
        EXHAUSTED,
    ),
    beside_one_that_no_pool_serves=([ONE, balanced("a"), asking("b", 80)],),
    sharers_whose_ports_come_later=([ONE, *(balanced(n, SHARED, port="${PORT}") for n in "ab")],),
    beside_a_malformed_range=(
        [pool("one", "192.0.2.1/32", "192.0.2"), balanced("a"), balanced("b")],
    ),
)
def test_too_few_addresses(ask, given, expected):
    assert ask("load-balancer-pool-exhausted", LAN, *given).verdicts == expected


def test_only_a_balancer_that_needs_strict_arp_asks_for_it(ask):
    objects = kube_proxy("ipvs", False), cilium("LoadBalancerIPPool", blocks=BLOCKS), OWN_POLICY
    assert told(ask("load-balancer-strict-arp", *objects)) == []


def test_an_annotation_shows_which_balancer_a_service_without_a_class_means(ask):
    classed = speaker(args=["--lb-class=lan"])
    controller = changed(
        classed, "spec.template.spec.containers.0.image", "quay.io/metallb/controller:v0.15.2"
    )
    objects = OFFICE, LAN, changed(controller, "metadata.name", "controller"), classed
    run = ask(
        "load-balancer-class-unserved", *objects, balanced("web", {f"{NEW}address-pool": "office"})
    )
    assert told(run) == ["error load-balancer-class-unserved: type: LoadBalancer"]


MORE_VALUES = config_map("more", {"values.yaml": "a: b\n"}, "metallb-system")


def valued_from(*sources):
    return release("metallb", {"speaker": {"enabled": True}}, valuesFrom=list(sources))


@cases(
    all_are_shown=([valued_from()], True),
    in_a_config_map=([valued_from({"kind": "ConfigMap", "name": "more"}), MORE_VALUES], True),
    in_one_that_is_not_shown=([valued_from({"kind": "ConfigMap", "name": "more"})], False),
    in_a_secret=([valued_from({"kind": "Secret", "name": "more"}), MORE_VALUES], False),
    in_a_secret_of_k3s=(
        [changed(k3s_release("metallb"), "spec.valuesSecrets", [{"name": "a"}])],
        False,
    ),
)
def test_whether_a_value_that_is_not_shown_is_the_default(model, given, expected):
    cluster = model({"all.yaml": text(*given)})
    assert [has_all_values(cluster, each) for each in cluster.facts(Release)] == expected


def test_a_service_that_holds_its_address_is_not_blamed_for_a_conflict(ask):
    holder = asking("b", 80) | {"status": {"loadBalancer": {"ingress": [{"ip": ADDRESS}]}}}
    (found,) = ask("load-balancer-address-conflict", OFFICE, LAN, asking("a", 80), holder).findings
    assert found["message"].startswith("Service shop/a or Service shop/b will get no address")


def test_a_placeholder_is_no_request(ask):
    run = ask("metallb,load-balancer", OFFICE, LAN, balanced(loadBalancerIP="placeholder"))
    assert told(run) == ["open Service/shop/web"]


def test_only_a_pool_that_an_advertisement_covers_is_excused_by_its_missing_peer(ask):
    bgp = advertisement(kind="BGPAdvertisement", ipAddressPools=["office"], peers=["routr"])
    run = ask("load-balancer-pool-unannounced", OFFICE, pool("other", "192.0.2.0/28"), bgp, peer())
    assert run.blamed == ["name: other"]


def test_ipv6_has_no_buggy_addresses_to_count(model):
    cluster = model({"all.yaml": text(pool("six", "2001:db8::/120", avoidBuggyIPs=True))})
    assert [each.usable for each in pool_ranges(cluster)] == [256]


def test_local_services_that_may_share_need_one_address(ask):
    own = cilium("LoadBalancerIPPool", blocks=[{"cidr": "192.0.2.130/32"}])
    sharers = [
        changed(
            each,
            "metadata.annotations",
            {k: v for k, v in each["metadata"]["annotations"].items() if not k.endswith("/ips")},
        )
        for each in for_different_pods("true")
    ]
    assert ask("load-balancer-pool-exhausted", own, *sharers).verdicts == []


@cases(
    for_every_service=([OFFICE, LAN, OWN_POLICY], 1),
    from_a_pool_that_must_be_asked_for=([SPARE, LAN, OWN_POLICY], 0),
    for_some_services=(
        [OFFICE, LAN, changed(OWN_POLICY, "spec.serviceSelector", matching(a="b"))],
        0,
    ),
    one_by_bgp=([OFFICE, *BGP, OWN_POLICY, VIP], 0),
)
def test_two_that_would_answer_for_a_service_to_come(ask, given, expected):
    assert [len(ask("load-balancer-announced-twice", *given).findings)] == expected


def test_an_endpoint_that_is_not_ready_is_no_local_pod(ask):
    places = [("a", False), ("b", True)]
    listed = [
        {
            "addresses": [f"10.244.0.{n + 1}"],
            "nodeName": name,
            "conditions": {"ready": ready, "serving": ready},
        }
        for n, (name, ready) in enumerate(places)
    ]
    made = resource(
        "discovery.k8s.io/v1", "EndpointSlice", "web-1", addressType="IPv4", endpoints=listed
    )
    objects = (
        node("a", RACK_A),
        node("b"),
        ON_RACK,
        balanced(local=True),
        saved(labelled(made, {"kubernetes.io/service-name": "web"})),
    )
    assert ask("load-balancer-service-unannounced", OFFICE, *objects).verdicts == [
        "error load-balancer-service-unannounced"
    ]


def test_tcp_is_the_same_protocol_whether_or_not_it_is_written(ask):
    written = changed(asking("b", 80, SHARED), "spec.ports.0.protocol", "TCP")
    run = ask("load-balancer-address-conflict", OFFICE, LAN, asking("a", 80, SHARED), written)
    assert told(run) == ["error load-balancer-address-conflict: - port: 80"]


def test_an_address_that_comes_later_may_be_of_a_pool_that_assigns_none_by_itself(ask):
    run = ask("load-balancer-pool-unannounced", SPARE, speaker(), balanced(loadBalancerIP="${IP}"))
    assert run.verdicts == ["warning load-balancer-pool-unannounced"]


def test_the_annotation_of_a_balancer_that_is_installed_for_another_class(ask):
    other = kube_vip(
        {"svc_enable": "true", "lb_class_only": "true", "lb_class_name": "example.com/vip"}
    )
    assert told(ask(IGNORED, OFFICE, LAN, speaker(), other, FOREIGN)) == []


def test_a_policy_that_cilium_does_not_act_on_announces_nothing(ask):
    off = cilium_config(ipam="kubernetes", enable_l2_announcements="false")
    assert ask("load-balancer-announced-twice", OFFICE, LAN, OWN_POLICY, off).verdicts == []
