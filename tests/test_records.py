"""A record must behave as the frozen dataclass that it stands for."""

import copy
import inspect
from dataclasses import FrozenInstanceError, dataclass, field, replace

import pytest

from auditor.records import record


@pytest.fixture(params=[record, dataclass(frozen=True, slots=True)], ids=["record", "dataclass"])
def port(request):
    @request.param
    class Port:
        number: int
        protocol: str = "TCP"
        names: tuple = field(default_factory=tuple)

    return Port


def test_arguments_and_defaults(port):
    assert list(inspect.signature(port).parameters) == ["number", "protocol", "names"]
    assert repr(port(53, names=("dns",))).endswith(
        "Port(number=53, protocol='TCP', names=('dns',))"
    )
    assert port(53).names == ()
    with pytest.raises(TypeError, match=r"Port\.__init__.*'number'"):
        port()


def test_equal_values_are_one_key(port):
    assert {port(53), port(53, "TCP"), port(53, "UDP")} == {port(53), port(53, "UDP")}
    assert port(53) != (53, "TCP", ())


def test_it_changes_only_by_copy(port):
    dns = port(53)
    with pytest.raises(FrozenInstanceError):
        dns.number = 54
    assert replace(dns, protocol="UDP") == port(53, "UDP")
    assert copy.deepcopy(dns) == dns


def test_it_matches_by_position(port):
    match port(53, "UDP"):
        case port(number, protocol):
            assert (number, protocol) == (53, "UDP")
        case _:
            pytest.fail("no match")


@pytest.mark.parametrize("define", [record, dataclass(frozen=True)])
def test_a_subclass_adds_fields(port, define):
    @define
    class NodePort(port):
        node: str = ""

    assert NodePort(53, node="a").node == "a"
    assert NodePort(53) != port(53)


def test_without_eq_each_instance_is_its_own():
    @record(eq=False)
    class Mark:
        pass

    assert len({Mark(), Mark()}) == 2


def test_field_options_hold():
    @record
    class Port:
        number: int
        name: str = field(compare=False)

    assert Port(53, "dns") == Port(53, "domain")
