"""Inputs in which one condition decides the state of a hop."""

import pytest

from tests.builders import node, resource, saved, service, text, workload
from tests.route_builders import APP, ingress_class, labelled, nginx, path, site
from tests.rules.dns.test_corefile import block, server
from tests.rules.dns.test_query_path import cache, coredns
from tests.rules.ingress.test_tls_secrets import secret, secured
from tests.rules.monitoring.test_monitors import monitor
from tests.rules.network_policy.objects import API, client
from tests.rules.node_dump.builders import (
    CLUSTER_IP,
    ONE,
    TWO,
    cluster,
    endpoint,
    iptables,
    on,
    table,
)
from tests.rules.traffic_policy.test_conditions import running
from tests.tables import cases, changed, hops, worst_hop


@pytest.fixture
def laid_out(write):
    def lay_out(*inputs):
        files = {k: v for each in inputs if "apiVersion" not in each for k, v in each.items()}
        write(files | {"all.yaml": text(*(each for each in inputs if "apiVersion" in each))})

    return lay_out


def with_conditions(made, **conditions):
    listed = [{"type": kind, "status": status} for kind, status in conditions.items()]
    return changed(made, "status.conditions", listed)


def seen(name, **conditions):
    return saved(with_conditions(node(name), **conditions))


READY = changed(with_conditions(running("a"), Ready="True"), "status.phase", "Running")
API_SERVICE = service("api")


@cases(
    ready=([seen("a", Ready="True", MemoryPressure="False"), API_SERVICE], "ok"),
    not_ready=([seen("a", Ready="False"), API_SERVICE], "broken"),
    silent=([seen("a", Ready="Unknown"), API_SERVICE], "broken"),
    published_all_the_same=(
        [seen("a", Ready="False"), service("api", publishNotReadyAddresses=True)],
        "unknown",
    ),
)
def test_the_node_of_the_only_pod(laid_out, cli, given, expected):
    laid_out(READY, client(), *given)
    assert [worst_hop(cli, "pod port", "api", "--from", "web")] == expected


@cases(
    a_client_on_it=((client(nodeName="b"), API_SERVICE, "web"), "unknown"),
    a_client_elsewhere=((client(nodeName="a"), API_SERVICE, "web"),),
)
def test_a_node_that_is_not_ready_on_the_way(laid_out, cli, given, expected):
    *objects, origin = given
    laid_out(READY, seen("a", Ready="True"), seen("b", Ready="False"), *objects)
    found = hops(cli, "node", "api", "--from", origin)
    assert [hop["state"] for hop in found if "pass nothing on" in hop["summary"]] == expected


PENDING = saved(service(type="LoadBalancer")) | {"status": {"loadBalancer": {}}}


@cases(
    pending=(PENDING, "broken"),
    with_an_external_ip=(changed(PENDING, "spec.externalIPs", ["192.0.2.9"]), "unknown"),
)
def test_a_balancer_that_gave_no_address(laid_out, cli, given, expected):
    laid_out(workload(), given)
    assert [worst_hop(cli, "address", "web")] == expected


def test_only_ready_hand_written_endpoints_get_connections(laid_out, cli):
    listed = resource(
        "discovery.k8s.io/v1",
        "EndpointSlice",
        "web-1",
        addressType="IPv4",
        ports=[{"name": "http", "port": 8080}],
        endpoints=[endpoint(ONE, ready=False), endpoint(TWO)],
    )
    front = changed(service(target=8080), "spec.selector", None)
    laid_out(front, labelled(listed, **{"kubernetes.io/service-name": "web"}))
    (hop,) = hops(cli, "Service port", "web")
    assert hop["summary"].endswith(f"goes to {TWO}:8080")


REFUSING = table("filter", f"-A KUBE-SERVICES -d {CLUSTER_IP}/32 -p tcp -j REJECT") + table(
    "nat",
    "-A PREROUTING -j KUBE-SERVICES",
    "-A KUBE-SERVICES -m addrtype --dst-type LOCAL -j KUBE-NODEPORTS",
)
PINNED = service(clusterIP=CLUSTER_IP, target=8080)
STALE = on(a=iptables((ONE,)))


@cases(
    refused_without_endpoints_to_compare=([PINNED, on(a=REFUSING)], "broken"),
    sent_without_endpoints_to_compare=([PINNED, on(a=iptables(), b=iptables())], "unknown"),
    stale=([cluster(), STALE], "broken node-rules-stale"),
)
def test_the_rules_of_a_node(laid_out, cli, given, expected):
    laid_out(workload("caller"), *given)
    assert [worst_hop(cli, "node", "web", "--from", "caller")] == expected


@pytest.mark.parametrize(
    "other", [service("api"), service(namespace="edge")], ids=["name", "namespace"]
)
def test_the_stale_rules_of_one_service_are_not_those_of_another(laid_out, cli, other):
    laid_out(cluster(), STALE, workload("caller"), other)
    target = "{namespace}/{name}".format(**other["metadata"])
    assert worst_hop(cli, "node", target, "--from", "shop/caller") == "unknown"


def test_a_headless_service_passes_no_rule_of_kube_proxy(laid_out, cli):
    laid_out(cluster(), STALE, workload("caller"), workload("db"), service("db", clusterIP="None"))
    assert [
        hop for hop in hops(cli, "node", "db", "--from", "caller") if hop["state"] != "ok"
    ] == []


def forwarding(upstream):
    return coredns(block(f"forward . {upstream}")), server()


@cases(
    to_the_clusters_dns=(cache(), "ok", "within the cluster"),
    to_an_unknown_server=(forwarding("10.0.0.53"), "unknown", "to an unknown server"),
    out_of_the_cluster=(forwarding("9.9.9.9"), "unknown", "out of the cluster"),
    back_to_itself=(forwarding("127.0.0.1"), "broken", "to a server that has had it already"),
)
def test_where_a_name_is_forwarded(laid_out, cli, given, expected):
    laid_out(*API, client(), *given)
    found = hops(cli, "name lookup", "api", "--from", "web")
    (hop,) = [each for each in found if " forwards `" in each["summary"]]
    assert [hop["state"], hop["summary"].rpartition("` ")[2]] == expected


def test_a_fault_of_another_path_does_not_lie_on_this_one(laid_out, cli):
    routed = site(path("/a"), path("/b", "other"), path("/b", "third"))
    laid_out(*APP, service("other"), service("third"), routed)
    assert [hop["rule"] for hop in hops(cli, "route", "web") if hop["rule"]] == []


@cases(
    its_own=(monitor(), "ok"),
    that_of_another_service=(monitor(labels={"team": "other"}),),
    one_that_misses_another_service=(monitor(labels={"team": "othre"}),),
)
def test_a_monitor(laid_out, cli, given, expected):
    laid_out(
        workload(), labelled(service(), team="store"), labelled(service("api"), team="other"), given
    )
    assert [hop["state"] for hop in hops(cli, "route", "web")] == expected


def test_a_url_enters_by_the_tcp_port_of_its_scheme(laid_out, cli):
    ports = [("http", 80, "TCP"), ("https", 443, "TCP"), ("quic", 443, "UDP")]
    listed = [
        {"name": name, "port": n, "protocol": each, "targetPort": 8080} for name, n, each in ports
    ]
    front = service("nginx", namespace="edge", type="LoadBalancer", ports=listed)
    laid_out(*APP, nginx(), front, ingress_class(default=True), site())
    found = hops(cli, "Service port", "https://shop.example.com")
    assert [hop["summary"].split()[0] for hop in found if "nginx" in hop["summary"]] == ["443/TCP"]


@pytest.mark.parametrize(("scheme", "rules"), [("https", ["tls-secret-missing"]), ("http", [])])
def test_only_https_needs_the_certificate(laid_out, cli, scheme, rules):
    laid_out(*APP, secret("shop-crt"), secured("shop-cert"))
    found = hops(cli, "route", f"{scheme}://shop.example.com")
    assert [hop["rule"] for hop in found if hop["rule"]] == rules
