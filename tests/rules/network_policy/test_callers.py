"""Which connections the input asks for, so that a policy which stops them is a fault."""

from tests.builders import port, resource, service, workload
from tests.rules.network_policy.objects import admit, pods
from tests.tables import cases, changed

STRANGERS = admit(pods("other"), app="db")


def members(url="http://192.0.2.1", replicas=2, port_name="http", **spec):
    container = {"env": [{"name": "PEER_URL", "value": url}]}
    made = workload("db", kind="StatefulSet", replicas=replicas, container=container)
    own = service("db", ports=[{"name": port_name, "port": 8080}], **spec)
    return [changed(made, "spec.serviceName", "db"), own]


def blocked(check, *objects):
    run = check(*objects, workload("other"), flags=("--select", "network-policy"))
    return ["blocked"] * any("policy-blocks" in verdict for verdict in run.verdicts)


@cases(
    its_own_service=(members("http://db.shop.svc:8080"),),
    its_own_headless_service=(members("http://db.shop.svc:8080", clusterIP="None"), "blocked"),
    alone=(members("http://db.shop.svc:8080", 1, clusterIP="None"),),
    scaled_to_nothing=(members("http://db.shop.svc:8080", 0, clusterIP="None"),),
    one_of_its_pods=(members("http://db-0.db.shop.svc:8080"), "blocked"),
    port_for_peers=(members(port_name="tcp-peer", clusterIP="None"), "blocked"),
    port_for_peers_of_one=(members(replicas=1, port_name="peer", clusterIP="None"),),
    port_for_clients=(members(clusterIP="None"),),
    port_behind_a_cluster_ip=(members(port_name="peer"),),
)
def test_members(check, given, expected):
    assert blocked(check, *given, STRANGERS) == expected


def monitor(**endpoint):
    spec = {"selector": {"matchLabels": {"app": "db"}}, "endpoints": [endpoint]}
    return resource("monitoring.coreos.com/v1", "ServiceMonitor", "db", spec=spec)


@cases(
    by_the_services_name=(monitor(port="stats"), "blocked"),
    by_the_pods_name=(monitor(targetPort="metrics"), "blocked"),
    by_the_pods_number=(monitor(targetPort=9090), "blocked"),
    the_open_port=(monitor(targetPort="http"),),
)
def test_scrapes(check, given, expected):
    ports = [{"name": "web", "port": 8080}, {"name": "stats", "port": 9090}]
    scraped = changed(service("db", ports=ports), "metadata.labels.app", "db")
    served = workload("db", ports=[port("http", 8080), port("metrics", 9090)])
    only_http = admit(app="db", ports=[{"port": 8080}])
    run = check(given, scraped, served, only_http, flags=("--select", "network-policy"))
    assert ["blocked" for found in run.findings if "ServiceMonitor" in found["message"]] == expected
