"""Inputs in which one condition of a rule decides."""

from tests.builders import node, resource, service, workload
from tests.rules.network_policy.objects import kubeadm
from tests.tables import cases, changed, said

DUAL = {"ipFamilyPolicy": "RequireDualStack"}
REFUSED = "error service-family-unavailable: "
BY_HAND = resource("v1", "Service", "db", spec={"clusterIP": "None", **DUAL})


@cases(
    headless_with_pods=(
        service(clusterIP="None", **DUAL),
        f"{REFUSED}ipFamilyPolicy: RequireDualStack",
    ),
    headless_without_a_selector=(BY_HAND,),
    the_clusters_family=(service(ipFamilies=["IPv4"]),),
    the_other_family=(service(ipFamilies=["IPv6"]), f"{REFUSED}- IPv6"),
)
def test_families_of_a_service(check, given, expected):
    own = kubeadm(networking={"serviceSubnet": "10.96.0.0/12"}), workload()
    assert said(check(*own, given, flags=["--select", "addressing"])) == expected


def holding(name, *blocks):
    return changed(node(name), "spec", {"podCIDR": blocks[0], "podCIDRs": list(blocks)})


@cases(
    one_block_of_each_family=([holding("a", "10.244.0.0/24", "fd00:1::/64")],),
    the_second_lies_outside=(
        [holding("a", "10.244.0.0/24", "fd00:2::/64")],
        "error pod-cidr-outside-range",
    ),
    one_node_saved_twice=([holding("a", "10.244.0.0/24")] * 2,),
)
def test_blocks_of_nodes(check, given, expected):
    ranges = kubeadm(networking={"podSubnet": "10.244.0.0/16,fd00:1::/56"})
    assert (
        check(
            ranges, *given, flags=["--select", "pod-cidr-outside-range,pod-cidr-overlap"]
        ).verdicts
        == expected
    )
