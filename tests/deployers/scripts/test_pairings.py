"""A file that none of several scripts is tied to."""

import pytest

from tests.builders import ingress, service, text, workload

RULE = "backend-port-missing"


def site(number):
    exposed = service()
    exposed["spec"]["ports"][0]["port"] = number
    return text(workload(), exposed)


@pytest.mark.parametrize(
    ("route", "other_port", "also", "level"),
    [
        ("routes", 80, "", "note"),
        ("cloud", 80, "", "note"),
        ("metal", 80, "", "error"),
        ("routes", 80, " -f routes/in.yaml", "error"),
        ("routes", 82, "", "error"),
    ],
)
def test_a_route_that_fits_another_scripts_service(audit, route, other_port, also, level):
    files = {
        "cloud/up.sh": "kubectl apply -f cloud/web.yaml",
        "cloud/web.yaml": site(other_port),
        "metal/up.sh": f"kubectl apply -f metal/web.yaml{also}",
        "metal/web.yaml": site(81),
        f"{route}/route.sh": f"kubectl apply -f {route}/in.yaml",
        f"{route}/in.yaml": text(ingress()),
    }
    assert set(audit(files, "--select", RULE).verdicts) == {f"{level} {RULE}"}
    if level == "error":
        assert f"error {RULE}" in audit({}, "metal", "--select", RULE).verdicts
