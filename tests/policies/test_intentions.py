"""Faults that only the policy's own peers reveal: no variable names the server."""

import pytest

from tests.objects import workload
from tests.policies.objects import API, DNS_PORTS, admit, egress, named, pods

CUT = ["warning policy-blocks-client"]
DNS = {"ports": DNS_PORTS}


@pytest.mark.parametrize(
    ("numbers", "verdicts"), [([80], CUT), ([8080], []), ([80, 8080], []), ([9000], [])]
)
def test_egress_lists_the_port_of_the_service(check, numbers, verdicts):
    rule = {"to": [pods("api")], "ports": [{"port": number} for number in numbers]}
    run = check(*API, workload(), egress(DNS, rule))
    assert (run.verdicts, run.blamed) == (verdicts, ["- port: 80"] * len(verdicts))


@pytest.mark.parametrize(
    ("peer", "others", "verdicts"),
    [
        (pods("web"), [], CUT),
        (pods("web") | named("front"), [], []),
        (pods("web"), [workload()], []),
        (pods("web"), [admit(pods("web"), namespace="front")], []),
        (pods("report"), [], []),
    ],
)
def test_lone_pod_selector_fits_only_another_namespace(check, peer, others, verdicts):
    assert check(*API, workload(namespace="front"), admit(peer), *others).verdicts == verdicts


@pytest.mark.parametrize(
    ("cidr", "verdicts"), [("10.96.0.10/32", ["warning policy-blocks-dns"]), ("10.0.0.0/8", [])]
)
def test_address_of_the_dns_service_is_no_pod(check, cidr, verdicts):
    assert (
        check(workload(), egress(DNS | {"to": [{"ipBlock": {"cidr": cidr}}]})).verdicts == verdicts
    )
