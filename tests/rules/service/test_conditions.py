"""Inputs in which one condition of a rule decides."""

from tests.builders import ingress, port, resource, saved, service, with_sidecar, workload
from tests.tables import cases, said


def kubeadm(**networking):
    made = {"apiVersion": "kubeadm.k8s.io/v1beta4", "kind": "ClusterConfiguration"}
    return made | {"networking": networking}


RANGE = kubeadm(serviceSubnet="10.96.0.0/12")
BOTH = workload(ports=[port("tcp", 53), port("udp", 54, "UDP")])
SHARING = service(
    type="NodePort",
    ports=[
        {"name": "tcp", "port": 53, "nodePort": 30053},
        {"name": "udp", "port": 54, "nodePort": 30053, "protocol": "UDP"},
    ],
)
CHECKED = service(
    type="LoadBalancer",
    externalTrafficPolicy="Local",
    healthCheckNodePort=30080,
    ports=[{"name": "http", "port": 80, "targetPort": "http", "nodePort": 30080}],
)
OUTSIDE = service(clusterIP="192.0.2.9")


@cases(
    health_check_on_a_node_port=(
        [workload(), CHECKED],
        "error node-port-conflict: healthCheckNodePort: 30080",
    ),
    two_ports_on_one_node_port=([BOTH, SHARING], "warning node-port-conflict: nodePort: 30053"),
    the_same_as_the_cluster_holds_it=([BOTH, saved(SHARING)],),
    outside_the_range=(
        [RANGE, workload(), OUTSIDE],
        "error cluster-ip-out-of-range: clusterIP: 192.0.2.9",
    ),
    granted_outside_the_range=([RANGE, workload(), saved(OUTSIDE)],),
)
def test_allocations(check, given, expected):
    assert said(check(*given, flags=["--select", "service"])) == expected


def listed(*ports, name="db"):
    subset = {"addresses": [{"ip": "192.0.2.5"}]} | ({"ports": list(ports)} if ports else {})
    return resource("v1", "Endpoints", name, subsets=[subset])


def database(*ports, name="db", **spec):
    return resource("v1", "Service", name, spec={"ports": list(ports), **spec})


SQL, ADMIN = {"name": "sql", "port": 5432}, {"name": "admin", "port": 9000}
MISNAMED = {"name": "pg", "port": 5433}
UNPAIRED = "error endpoints-port-mismatch: - name: "


@cases(
    no_ports=([database(SQL), listed()], "error endpoints-port-mismatch: name: db"),
    headless_with_no_ports=([database(SQL, clusterIP="None"), listed(), ingress("db", 5432)],),
    the_spare_port_is_blamed=([database(ADMIN, SQL), listed(ADMIN, MISNAMED)], f"{UNPAIRED}pg"),
    endpoints_of_another_name=(
        [database(SQL), listed(SQL, name="postgres")],
        "error service-without-endpoints: name: postgres",
    ),
    endpoints_of_another_service=(
        [database(SQL), database(SQL, name="db2"), listed(SQL, name="db2")],
    ),
    endpoints_that_the_cluster_holds=([database(SQL), saved(listed(SQL, name="db2"))],),
    a_saved_service=([workload("db"), saved(database(SQL))],),
)
def test_hand_written_endpoints(check, given, expected):
    assert said(check(*given)) == expected


def test_a_name_is_put_right_only_for_the_one_port(check):
    (alone,) = check(database(SQL), listed(MISNAMED)).findings
    (several,) = check(database(ADMIN, SQL), listed(ADMIN, MISNAMED)).findings
    assert (alone["fix"]["replacement"], several["fix"]) == ("sql", None)


def alias(target, name="alias"):
    return resource("v1", "Service", name, spec={"type": "ExternalName", "externalName": target})


def test_an_alias_under_another_cluster_domain(check):
    own = kubeadm(dnsDomain="corp.internal"), workload(), service()
    run = check(*own, alias("web.shop.svc.cluster.local"))
    assert said(run) == [
        "warning external-name-unresolvable: externalName: web.shop.svc.cluster.local"
    ]
    assert run.findings[0]["fix"]["replacement"] == "web.shop.svc.corp.internal"
    assert check(*own, alias("web.shop.svc.corp.internal")).summary == []


def test_an_alias_is_not_taken_for_the_service_that_it_means(check):
    assert check(alias("billing.other.svc.cluster.local", name="billing")).summary == []


ROLE = {"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": "view"}
BINDING = resource(
    "rbac.authorization.k8s.io/v1",
    "RoleBinding",
    "web",
    roleRef=ROLE,
    subjects=[{"kind": "ServiceAccount", "name": "web", "namespace": "shop"}],
)
PROXIED = "warning proxy-takes-service-range: value: http://proxy.example.com:3128"


def client(exempt=None, **container):
    variables = {"HTTPS_PROXY": "http://proxy.example.com:3128", "NO_PROXY": exempt}
    env = [{"name": name, "value": value} for name, value in variables.items() if value]
    return workload(serviceAccountName="web", container={"env": env, **container})


@cases(
    alone=(client(), PROXIED),
    after_an_init_container=(with_sidecar(client(), "initContainers"), PROXIED),
    a_sidecar_may_use_the_account=(with_sidecar(client()),),
    all_is_exempt=(client("*"),),
    more_variables_from_elsewhere=(client(envFrom=[{"secretRef": {"name": "more"}}]),),
)
def test_a_proxy_before_the_api_server(check, given, expected):
    assert said(check(RANGE, BINDING, given)) == expected
