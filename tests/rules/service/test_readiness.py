"""What saved endpoints say of a Service, to the rule and to `trace`."""

from tests.builders import resource, service, workload
from tests.tables import cases, hops

UNREADY = "warning service-pods-unready"
READY, DOWN = {"ready": True}, {"ready": False}


def saved(*conditions):
    endpoints = [
        {"addresses": [f"10.244.0.{number}"], "conditions": each}
        for number, each in enumerate(conditions, 1)
    ]
    fields = {"addressType": "IPv4", "ports": [{"name": "http", "port": 8080}]}
    made = resource("discovery.k8s.io/v1", "EndpointSlice", "web-a", endpoints=endpoints, **fields)
    labels = {"kubernetes.io/service-name": "web"}
    made["metadata"] |= {"labels": labels, "uid": "1", "resourceVersion": "1"}
    return made


@cases(
    ready=([service(), saved(READY)],),
    one_of_two=([service(), saved(DOWN, READY)],),
    none=([service(), saved(DOWN, DOWN)], UNREADY),
    serving_while_it_ends=([service(), saved(DOWN | {"serving": True, "terminating": True})],),
    ending=([service(), saved(DOWN | {"serving": False, "terminating": True})], UNREADY),
    only_serving=([service(), saved(DOWN | {"serving": True})], UNREADY),
    published_anyway=([service(publishNotReadyAddresses=True), saved(DOWN)],),
)
def test_endpoints(check, given, expected):
    assert check(*given, flags=("--select", "service-pods-unready")).verdicts == expected


def test_without_pods_the_addresses_are_named(check):
    run = check(service(), saved(DOWN, DOWN), flags=("--select", "service-pods-unready"))
    (found,) = run.findings
    assert found["message"].endswith("10.244.0.1 and 10.244.0.2 are not ready")
    assert (len(found["related"]), found["assumption"]) == (1, None)
    assert "`kubectl describe pod -l app=web -n shop`" in found["help"]


@cases(
    all_ready=([READY, READY],),
    one_left_out=(
        [READY, DOWN],
        "ok: only ready pods get connections, which leaves out 10.244.0.2",
    ),
    none_ready=([DOWN],),
)
def test_who_is_left_out(check, cli, given, expected):
    check(workload(), service(), saved(*given))
    said = [f"{hop['state']}: {hop['summary']}" for hop in hops(cli, "pod port", "web")]
    assert [line for line in said if "leaves out" in line] == expected
