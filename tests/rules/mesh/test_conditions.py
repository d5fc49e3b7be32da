"""Inputs in which one condition of a rule decides."""

from tests.builders import service, text, workload
from tests.route_builders import istio, virtual_service
from tests.tables import cases, changed

CONFLICT = "error gateway-server-conflict"


def server(protocol="HTTPS", host="shop.example.com", number=443):
    tls = {"mode": "SIMPLE", "credentialName": "shop-tls"}
    made = {"port": {"number": number, "name": "own", "protocol": protocol}, "hosts": [host]}
    return made | ({} if protocol == "HTTP" else {"tls": tls})


def serving(name, own=None, namespace="shop"):
    return istio("Gateway", name, namespace, selector={"app": "edge"}, servers=[own or server()])


@cases(
    in_two_files=((serving("a"), serving("b")), CONFLICT),
    one_defined_twice=((serving("a"), serving("a")),),
    the_first_names_no_namespace=((serving("a", namespace=None), serving("b")),),
    the_second_names_no_namespace=((serving("a"), serving("b", namespace=None)),),
    tcp_in_tls_for_another_host=((serving("a"), serving("b", server("TCP", "db.example.com"))),),
)
def test_servers_on_one_port(audit, given, expected):
    files = {"a.yaml": text(given[0]), "b.yaml": text(given[1])}
    assert audit(files, "--select", "gateway-server-conflict").verdicts == expected


TWO_PORTS = service(ports=[{"name": name, "port": 80 + n} for n, name in enumerate("ab")])
NUMBERED = virtual_service(gateways=["a"], port={"number": 80})


@cases(
    none_is_the_gateways=(
        [serving("a"), virtual_service(gateways=["a"])],
        "error backend-port-missing",
    ),
    one_is_the_gateways=(
        [serving("a", server("HTTP", number=80)), virtual_service(gateways=["a"])],
    ),
    one_is_named=([serving("a"), NUMBERED],),
    the_gateways_comes_later=(
        [serving("a", server(number="${PORT}")), virtual_service(gateways=["a"])],
    ),
    the_gateway_is_not_shown=([virtual_service(gateways=["a"])],),
)
def test_a_destination_with_two_ports(check, given, expected):
    run = check(workload(), TWO_PORTS, *given, flags=["--select", "backend-port-missing"])
    assert run.verdicts == expected


def split(weight):
    stable = {"destination": {"host": "web"}, "weight": 100 - weight}
    canary = {"destination": {"host": "web", "subset": "next"}, "weight": weight}
    return changed(virtual_service(), "spec.http.0.route", [stable, canary])


def test_a_subset_without_traffic_needs_no_pods(check):
    subsets = [{"name": "next", "labels": {"version": "next"}}]
    pods = workload(labels={"app": "web", "version": "stable"})
    given = pods, service(), istio("DestinationRule", host="web", subsets=subsets)
    said = [[line.split()[1] for line in check(*given, split(n)).verdicts] for n in (0, 10)]
    assert said == [[], ["subset-selects-no-pods"]]


@cases(
    in_full=("web.shop.svc.cluster.local",),
    without_the_domain=("web.shop.svc", "backend-service-missing"),
    of_another_namespace=("web.example",),
)
def test_a_host_with_a_dot_is_taken_as_it_stands(check, given, expected):
    run = check(workload(), service(), virtual_service(given))
    assert [found["rule"] for found in run.findings] == expected
