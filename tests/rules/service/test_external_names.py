import pytest

from tests.builders import ingress, resource, service


def alias(target, name="db"):
    return resource("v1", "Service", name, spec={"type": "ExternalName", "externalName": target})


@pytest.mark.parametrize(
    ("target", "remedy"),
    [
        ("postgres.data", "write `postgres.data.svc.cluster.local`"),
        ("other.data.svc", "write `other.data.svc.cluster.local`"),
        ("postgers.data.svc.cluster.local", "write `postgres.data.svc.cluster.local`"),
        (
            "postgres.dtaa.svc.cluster.local",
            "write a full host name; for an address, use an EndpointSlice",
        ),
        ("192.0.2.4", "write a full host name; for an address, use an EndpointSlice"),
        ("postgres.data.svc.cluster.local.", None),
        ("elsewhere.data.svc.cluster.local", None),
        ("example.com", None),
    ],
)
def test_external_name(check, target, remedy):
    run = check(alias(target), service("postgres", namespace="data"))
    assert [found["help"] for found in run.findings] == ([remedy] if remedy else [])


def test_ingress_controllers_dial_an_address_themselves(check):
    assert check(alias("192.0.2.4"), ingress("db")).verdicts == ["note external-name-unresolvable"]


@pytest.mark.parametrize(("key", "count"), [("tailscale.com/tailnet-ip", 0), ("team", 1)])
def test_a_name_that_an_operator_writes_over(check, key, count):
    own = alias("db")
    own["metadata"]["annotations"] = {key: "a"}
    assert len(check(own).verdicts) == count
