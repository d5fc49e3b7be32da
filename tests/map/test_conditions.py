"""Inputs in which one condition decides what the map says."""

from auditor.network.inventory.entries import BACKEND, GUARDS
from auditor.network.inventory.ports import port_entries
from auditor.network.inventory.routes import route_entries
from tests.builders import ingress, node, resource, service, text, workload
from tests.map.test_command import NODES, entries, mapped
from tests.map.test_entries import on_port
from tests.route_builders import APP, gateway, path, route, site
from tests.rules.network_policy.objects import admit, client, pods
from tests.tables import cases, changed

__all__ = ["mapped"]

WEIGHTED = [
    {"name": name, "port": 80, "weight": weight} for name, weight in (("web", 1), ("old", 0))
]
OLD = workload("old"), service("old")
BY_PATTERN = [
    {
        "matches": [{"path": {"type": "RegularExpression", "value": "/api/.*"}}],
        "backendRefs": WEIGHTED[:1],
    }
]
FALLBACK = changed(ingress(), "spec", {"defaultBackend": path()["backend"]})
NODE_PORT = [{"port": 80, "targetPort": "http", "nodePort": 30080}]


@cases(
    a_node_port_with_an_external_ip=(
        [service(type="NodePort", ports=NODE_PORT, externalIPs=["192.0.2.9"])],
        "192.0.2.9:80/TCP",
        {"kind": "NodePort"},
    ),
    a_backend_without_weight=(
        [gateway(), route(rules=[{"backendRefs": WEIGHTED}]), *APP, *OLD],
        "*/",
        {"backend": "Service shop/web:80", "pods": ["Deployment shop/web"]},
    ),
    two_backends=(
        [
            gateway(),
            route(rules=[{"backendRefs": [each | {"weight": 1} for each in WEIGHTED]}]),
            *APP,
            *OLD,
        ],
        "*/",
        {"pods": ["Deployment shop/web", "Deployment shop/old"]},
    ),
    a_default_backend=([FALLBACK, *APP], "* (default backend)", {"backend": "Service shop/web:80"}),
    a_pattern=(
        [gateway(), route(rules=BY_PATTERN), *APP],
        "*/api/",
        {"backend": "Service shop/web:80"},
    ),
)
def test_entry(mapped, given, expected):
    address, aspects = expected
    entry = entries(mapped(given))[address]
    assert {key: entry[key] for key in aspects} == aspects


@cases(
    local=(service(type="NodePort", externalTrafficPolicy="Local"), "traffic policy", "Local"),
    the_default_written_out=(
        service(type="NodePort", externalTrafficPolicy="Cluster"),
        "traffic policy",
        "",
    ),
    tls_for_its_host=(site(tls=[{"hosts": ["*.example.com"]}]), "TLS", "on"),
    tls_for_another_host=(site(tls=[{"hosts": ["a.example"]}]), "TLS", ""),
)
def test_what_a_diff_compares(model, given, expected):
    cluster, (aspect, value) = model({"all.yaml": text(given)}), expected
    (entry,) = *port_entries(cluster), *route_entries(cluster)
    assert entry.aspects[aspect].text == value


def test_a_pod_is_listed_by_its_owner(mapped):
    spec = on_port()["spec"]["template"]["spec"]
    owner = [{"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": "web-1", "controller": True}]
    pod = changed(resource("v1", "Pod", "web-1-a", spec=spec), "metadata.ownerReferences", owner)
    assert len(mapped([pod, on_port()]).report["maps"][0]["entries"]) == 1


A, B = "198.51.100.1", "198.51.100.2"


@cases(
    its_only_address=(service(externalIPs=[A]), "broken"),
    one_of_two=(service(externalIPs=[A, B]), "unknown"),
    beside_a_node_port=(service(externalIPs=[A], type="NodePort"), "unknown"),
    that_of_another_node=(service(externalIPs=[B]),),
)
def test_the_node_whose_address_a_service_has(mapped, given, expected):
    run = mapped([given, workload(kind="DaemonSet"), *NODES], "--without-node", "a")
    assert [each["outage"]["state"] for each in entries(run).values() if each["outage"]] == expected


def test_two_single_pods_are_not_the_one_pod(mapped):
    objects = [service(), workload(), workload("more", {"app": "web"}), *NODES]
    (entry,) = entries(mapped(objects, "--without-node", "a")).values()
    assert entry["outage"] is None


@cases(
    a_peer_that_comes_later=([workload("api"), admit(pods("${APP}"))], "unknown"),
)
def test_a_client_that_may_be_admitted(mapped, given, expected):
    run = mapped([*given, service("api"), client(), node("a")], "--to", "shop/api")
    assert [
        each["state"] for each in run.report["maps"][0]["clients"] if each["callers"]
    ] == expected


def test_the_lines_that_a_diff_shows_for_a_guard_and_a_backend(model):
    key = "nginx.ingress.kubernetes.io/whitelist-source-range"
    guarded = site(annotations={key: "192.0.2.0/24"}, ingressClassName="nginx")
    (entry,) = route_entries(model({"all.yaml": text(guarded)}))
    assert entry.aspects[GUARDS].path[-1] == key
    assert entry.aspects[BACKEND].path[-2:] == ("service", "name")
