"""Aliases, added ranges, members of a set and outbound proxies."""

import pytest

from tests.builders import ingress, resource, service, workload
from tests.rules.service.test_conditions import RANGE
from tests.rules.service.test_quorum import PEERS, members
from tests.tables import cases, changed, told

SETS = "stateful-service-mismatch"


@pytest.mark.parametrize(
    ("image", "probe", "level"),
    [
        ("cockroach", "/health?ready=1", "warning"),
        ("cockroach", "/health", "note"),
        ("consul", "/v1/status/leader", "warning"),
        ("consul", "/v1/agent/self", "note"),
        ("minio", "/minio/health/cluster", "warning"),
        ("minio", "/minio/health/live", "note"),
        ("opensearch", "/_cluster/health", "warning"),
        ("opensearch", "/_cluster/health?local=true", "note"),
        ("zookeeper", "zkServer.sh status", "warning"),
        ("zookeeper", "echo ruok", "note"),
    ],
)
def test_a_probe_that_needs_a_quorum(ask, image, probe, level):
    pods, front = members(image, probe, PEERS)
    if not probe.startswith("/"):
        command = {"exec": {"command": probe.split()}}
        pods = changed(pods, "spec.template.spec.containers.0.readinessProbe", command)
    assert told(ask(SETS, pods, front)) == [f"{level} {SETS}: clusterIP: None"]


def governed(name, **more):
    return changed(workload("db", kind="StatefulSet", **more), "spec.serviceName", name)


@cases(
    switched_off_in_so_many_words=(
        members("etcd", "/health", PEERS, publishNotReadyAddresses=False),
        f"warning {SETS}: publishNotReadyAddresses: false",
    ),
    a_quorum_of_members_that_it_never_names=(members("etcd", "/health"),),
    one_of_two_definitions_publishes=(
        [
            *members("etcd", "/health", PEERS),
            service("db", clusterIP="None", publishNotReadyAddresses=True),
        ],
    ),
    no_pods_and_no_service=([governed("peers", replicas=0)],),
    two_pods_and_no_service=([governed("peers", replicas=2)], f"note {SETS}: serviceName: peers"),
)
def test_members(ask, given, expected):
    assert told(ask(SETS, *given)) == expected


@cases(
    absent=([], "there is no Service `web`"),
    for_other_pods=([workload(), service()], "Service shop/web selects other pods"),
)
def test_why_members_get_no_names(ask, given, expected):
    found = ask(SETS, governed("web", replicas=2), *given).findings
    assert [each["message"].partition(": ")[2] for each in found] == expected


def added(*ranges):
    return resource("networking.k8s.io/v1", "ServiceCIDR", "more", None, spec={"cidrs": [*ranges]})


OUTSIDE = "error cluster-ip-out-of-range: clusterIP: 10.200.0.5"


@cases(
    that_holds_it=(added("10.200.0.0/24"),),
    that_does_not=(added("10.201.0.0/24"), OUTSIDE),
    after_one_that_is_malformed=(added("10.201/24", "10.200.0.0/24"),),
)
def test_a_service_cidr_adds_a_range(ask, given, expected):
    pinned = service(clusterIP="10.200.0.5")
    assert told(ask("cluster-ip-out-of-range", RANGE, given, pinned)) == expected


def test_the_health_check_needs_a_node_port_of_its_own(ask):
    ports = [{"port": 80, "nodePort": 30080, "protocol": "UDP"}]
    local = {"externalTrafficPolicy": "Local", "healthCheckNodePort": 30080}
    run = ask("node-port-conflict", service(type="LoadBalancer", ports=ports, **local))
    assert told(run) == ["error node-port-conflict: healthCheckNodePort: 30080"]


def alias(target, name="store"):
    return resource("v1", "Service", name, spec={"type": "ExternalName", "externalName": target})


@cases(
    of_another_cluster=([alias("web.shop.svc.east.example"), service()],),
    one_letter_off=(
        [alias("orderss.shop.svc.cluster.local"), service("orders")],
        "fix orders.shop.svc.cluster.local",
    ),
    one_letter_from_its_own_name=([alias("stores.shop.svc.cluster.local")],),
    like_one_that_has_no_namespace_yet=(
        [alias("orderss.shop.svc.cluster.local"), service("orders", namespace=None)],
    ),
)
def test_what_an_alias_stands_for(ask, given, expected):
    found = ask("external-name-unresolvable", *given).findings
    assert [f"fix {each['fix']['replacement']}" for each in found] == expected


def test_an_ingress_for_another_service_does_not_excuse_a_port(ask):
    listed = [{"addresses": [{"ip": "192.0.2.5"}], "ports": [{"name": "other", "port": 8080}]}]
    front = resource("v1", "Service", "old", spec={"ports": [{"port": 80, "targetPort": 8080}]})
    routed = changed(ingress(), "spec.ingressClassName", "nginx")
    objects = front, resource("v1", "Endpoints", "old", subsets=listed), service(), routed
    assert ask("endpoints-port-mismatch", *objects).verdicts == ["error endpoints-port-mismatch"]


def proxied(*lines):
    settings = ["HTTPS_PROXY=http://proxy.example.com:3128", *lines]
    unit = "\n".join(["[Service]", *(f'Environment="{each}"' for each in settings), ""])
    return {"etc/systemd/system/containerd.service.d/http-proxy.conf": unit}


CALICO = resource("operator.tigera.io/v1", "Installation", "default", None, spec={})
TAKEN = "warning proxy-takes-service-range"


@cases(
    no_plugin_is_known=([RANGE, proxied()],),
    nothing_is_exempt=([RANGE, CALICO, proxied()], TAKEN),
    the_first_address=([RANGE, CALICO, proxied("NO_PROXY=10.96.0.1")],),
    the_second_address=([RANGE, CALICO, proxied("NO_PROXY=10.96.0.2")], TAKEN),
    a_range_of_one_address=(
        [
            changed(RANGE, "networking.serviceSubnet", "10.96.0.0/32"),
            CALICO,
            proxied("NO_PROXY=192.0.2.0/24"),
        ],
        TAKEN,
    ),
)
def test_a_runtime_behind_a_proxy(ask, given, expected):
    assert ask("proxy-takes-service-range", *given).verdicts == expected
