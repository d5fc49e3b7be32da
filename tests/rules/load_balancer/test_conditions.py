"""Inputs in which one condition of a rule decides."""

from tests.builders import advertisement, pool
from tests.rules.load_balancer.objects import NEW, OFFICE, OLD, balanced, cilium, moved
from tests.tables import cases, changed

ADDRESS, CONFLICT = "192.0.2.130", "error address-conflict"
SHARED = {f"{NEW}allow-shared-ip": "key"}


def asking(name, number, annotations=None, **more):
    return balanced(name, annotations, port=number, loadBalancerIP=ADDRESS, **more)


def with_pool(new, old):
    return balanced(annotations={f"{NEW}address-pool": new, f"{OLD}address-pool": old})


@cases(
    only_the_later_has_a_key=([asking("a", 80, SHARED), asking("b", 81)], CONFLICT),
    only_the_earlier_has_a_key=([asking("a", 80), asking("b", 81, SHARED)], CONFLICT),
    only_one_is_local=([asking("a", 80, SHARED, local=True), asking("b", 81, SHARED)], CONFLICT),
    a_policy_from_a_variable=(
        [
            asking("a", 80, SHARED, local=True),
            asking("b", 81, SHARED, externalTrafficPolicy="${POLICY}"),
        ],
    ),
    two_names_that_differ=([with_pool("office", "other")], "error annotation-ignored"),
    the_overridden_one_comes_later=([with_pool("office", "${POOL}")],),
    the_winner_comes_later=([with_pool("${POOL}", "office")],),
)
def test_metallb(faults, given, expected):
    assert faults(OFFICE, advertisement(), *given) == expected


def sharing(name, number, namespace="shop", local=False, **annotations):
    own = {f"lbipam.cilium.io/{key.replace('_', '-')}": each for key, each in annotations.items()}
    own |= {"lbipam.cilium.io/sharing-key": "key", "lbipam.cilium.io/ips": ADDRESS}
    return moved(balanced(name, own, port=number, local=local), namespace)


def across(allowed):
    return [
        sharing(name, 80 + number, name, sharing_cross_namespace=allowed)
        for number, name in enumerate("ab")
    ]


def for_different_pods(value):
    more = {"sharing_permit_different_pods": value}
    return [sharing(name, 80 + number, local=True, **more) for number, name in enumerate("ab")]


@cases(
    another_namespace_is_named=(across("c"), CONFLICT),
    the_namespaces_come_later=(across("${NAMESPACES}"),),
    different_pods_are_permitted=(for_different_pods("true"),),
    different_pods_are_not=(for_different_pods("false"), CONFLICT),
    local_without_a_selector=(
        [changed(each, "spec.selector", None) for each in for_different_pods("true")],
        CONFLICT,
    ),
)
def test_cilium(faults, given, expected):
    own = cilium("LoadBalancerIPPool", blocks=[{"cidr": "192.0.2.128/28"}])
    assert [said for said in faults(own, *given) if "conflict" in said] == expected


def test_an_ipv6_pool_has_no_addresses_to_avoid(faults):
    own = pool("six", "2001:db8::/128", avoidBuggyIPs=True)
    assert faults(own, advertisement(), balanced(ipFamilies=["IPv6"])) == []


def test_families_from_a_variable_fit_any_pool(faults):
    own = pool("six", "2001:db8::/120"), advertisement()
    assert faults(*own, balanced(ipFamilies=["IPv4"])) != []
    assert faults(*own, balanced(ipFamilies="${FAMILIES}")) == []
