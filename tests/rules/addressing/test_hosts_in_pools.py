"""A pool of only a node's address may be meant, unless another node can answer for it."""

from tests.builders import advertisement, node, pool, service
from tests.tables import cases

ONE, OTHER = node("a", address="192.0.2.1"), node("b", address="192.0.2.2")
OWN, BALANCED = pool("own", "192.0.2.1/32"), service(type="LoadBalancer")
ON_ONE = advertisement(nodeSelectors=[{"matchLabels": {"kubernetes.io/hostname": "a"}}])
LOCAL = service(type="LoadBalancer", externalTrafficPolicy="Local")


@cases(
    contested=([OTHER, BALANCED, advertisement()], "warning"),
    sole_node=([BALANCED, advertisement()], "note"),
    kept_to_its_node=([OTHER, BALANCED, ON_ONE], "note"),
    routed=([OTHER, BALANCED, advertisement(kind="BGPAdvertisement")], "note"),
    another_pool_is_announced=([OTHER, BALANCED, advertisement(ipAddressPools=["b"])], "note"),
    no_service=([OTHER, advertisement()], "note"),
    where_the_pods_are=([OTHER, LOCAL, advertisement()], "note"),
)
def test_level(check, given, expected):
    run = check(ONE, OWN, *given, flags=("--select", "host-address-in-pool"))
    assert [found["level"] for found in run.findings] == expected
