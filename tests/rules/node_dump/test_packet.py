"""Whether a packet matches one comparison of a rule. `None` is unknown."""

import pytest

from auditor.model.filter_rules import Bits, Key
from auditor.network.node_dump.packet import UPLINK, Interface, _matches

NEW = frozenset({"new"})


@pytest.mark.parametrize(
    ("value", "pattern", "expected"),
    [
        (Interface("eth0"), "eth0", True),
        (Interface("eth0"), "eth", False),
        (Interface("eth0"), "eth*", True),
        (Interface("eth0"), "eth1*", False),
        (Interface("eth0"), 2, None),
        (UPLINK, "*", True),
        (UPLINK, "eth0", None),
        (UPLINK, "local0", None),
        *((UPLINK, name, False) for name in ("lo", "docker0", "cali*", "kube-ipvs0", "podman1")),
        (NEW, "new", True),
        (NEW, "established", False),
        (NEW, 8, None),
        ("local", "local", True),
        ("local", "unicast", False),
        ("local", 2, None),
        (None, 80, None),
        (80, range(80, 82), True),
        (82, range(80, 82), False),
        (0x4001, Bits(value=0x4000, mask=0x4000), True),
        (0x1, Bits(value=0x4000, mask=0x4000), False),
        (80, "http", None),
        (80, 80, True),
        (80, 81, False),
    ],
)
def test_comparison(value, pattern, expected):
    assert _matches(Key.DESTINATION_PORT, value, pattern) is expected


@pytest.mark.parametrize(("pattern", "expected"), [("gre", False), ("$known", None)])
def test_a_protocol_by_name_is_another(pattern, expected):
    assert _matches(Key.PROTOCOL, 6, pattern) is expected
