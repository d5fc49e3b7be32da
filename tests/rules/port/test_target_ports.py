import pytest

from tests.builders import config_map, ingress, port, resource, service, text, workload

OMITTED = [{"port": 80}]


@pytest.mark.parametrize(
    ("ports", "verdicts"),
    [
        ([{"port": 80, "targetPort": "http"}], []),
        ([{"port": 8080}], []),
        ([{"port": 8080, "targetPort": 0}], []),
        ([{"port": 80, "targetPort": "htpp"}], ["error target-port-missing"]),
        ([{"port": 80, "targetPort": "8080"}], ["error service-value-invalid"]),
        ([{"port": 80, "targetPort": "http", "protocol": "UDP"}], ["error target-port-protocol"]),
        ([{"port": 80, "targetPort": 8080, "protocol": "UDP"}], ["warning target-port-protocol"]),
        (
            [{"name": "a", "port": 8080}, {"name": "b", "port": 8080, "protocol": "UDP"}],
            ["note target-port-protocol"],
        ),
        ([{"port": 80, "targetPort": 9000}], ["note target-port-undeclared"]),
        (OMITTED, ["warning target-port-undeclared"]),
        (
            [{"name": "a", "port": 8080}, {"name": "b", "port": 8080}],
            ["error service-port-duplicate"],
        ),
    ],
)
def test_one_workload(check, ports, verdicts):
    assert check(workload(), service(ports=ports)).verdicts == verdicts


@pytest.mark.parametrize(
    "pods",
    [
        workload(ports=[]),
        workload(container={"args": ["--listen=:80"]}),
        workload(container={"readinessProbe": {"tcpSocket": {"port": 80}}}),
        workload(
            volumes=[{"name": "conf", "configMap": {"name": "web"}}],
            container={"volumeMounts": [{"name": "conf", "mountPath": "/etc/web"}]},
        ),
    ],
)
@pytest.mark.parametrize("setting", ["listen 80;", "interface: 0.0.0.0@80"])
def test_nothing_is_said_unless_the_pod_points_to_another_port(check, pods, setting):
    run = check(pods, service(ports=OMITTED), config_map("web", {"a.conf": setting}))
    assert run.verdicts == []


@pytest.mark.parametrize(
    ("pods", "spec"),
    [
        (workload(), {"clusterIP": "None"}),
        (workload(ports=[], container={"args": ["--port", "8080"]}), {}),
        (workload(ports=[], container={"env": [{"name": "PORT", "value": "8080"}]}), {}),
        (workload(ports=[], container={"readinessProbe": {"tcpSocket": {"port": 8080}}}), {}),
    ],
)
def test_a_weak_sign_of_another_port_gives_a_note(check, pods, spec):
    run = check(pods, service(ports=OMITTED, **spec))
    assert run.verdicts == ["note target-port-undeclared"]
    assert "8080" in run.findings[0]["related"][0]["message"]


def test_the_port_of_another_host_is_no_sign_of_listening(check):
    pods = workload(container={"env": [{"name": "PEER", "value": "http://peer:80"}]})
    assert check(pods, service(ports=OMITTED)).verdicts == [
        "note hostname-unresolvable",
        "warning target-port-undeclared",
    ]


@pytest.mark.parametrize(
    ("policy", "flags", "verdicts"),
    [
        ("Always", ["--kubernetes-version", "1.33"], []),
        ("Always", ["--kubernetes-version", "1.32"], ["error target-port-missing"]),
        ("Always", [], ["note target-port-missing"]),
        (None, [], ["error target-port-missing"]),
    ],
)
def test_init_containers(check, policy, flags, verdicts):
    sidecar = {"name": "tls", "restartPolicy": policy, "ports": [port("https", 8443)]}
    run = check(workload(initContainers=[sidecar]), service(target="https"), flags=flags)
    assert run.verdicts == verdicts


@pytest.mark.parametrize(
    ("other", "target", "verdicts"),
    [
        ({"ports": [port("web", 8080)]}, "http", ["warning target-port-partial"]),
        ({"ports": [port("http", 9000)]}, "http", []),
        ({"ports": []}, "http", ["note target-port-partial"]),
        ({"ports": []}, 8080, ["warning target-port-partial"]),
        ({"ports": [], "kind": "Job"}, "http", []),
        ({"ports": [], "kind": "Job"}, 8080, ["warning target-port-partial"]),
    ],
)
def test_two_workloads(check, other, target, verdicts):
    second = workload("other", {"app": "web"}, **other)
    assert check(workload(), second, service(target=target)).verdicts == verdicts


def test_a_wide_selector_is_one_fault_whatever_each_port_lacks(check):
    other = workload("other", {"app": "web"}, ports=[port("admin", 9000)])
    both = service(ports=[{"name": "a", "port": 8080}, {"name": "b", "port": 9000}])
    assert check(workload(), other, both).verdicts == ["warning target-port-partial"]


def test_a_workload_in_a_sibling_file_counts_without_namespaces(audit):
    canary = workload("canary", {"app": "web"}, namespace=None, ports=[port("web", 8080)])
    main = text(workload(namespace=None), service(namespace=None))
    run = audit({"main.yaml": main, "canary.yaml": text(canary)})
    assert run.verdicts == ["warning target-port-partial"]


def test_two_definitions_of_a_workload_are_alternatives(audit):
    old = text(workload(ports=[port("web", 80)]), service(target="web"))
    assert audit({"a/all.yaml": text(workload(), service()), "b/all.yaml": old}).verdicts == []


ALIAS = resource("v1", "Service", "web", spec={"type": "ExternalName", "externalName": "a.example"})
REDIRECT = "nginx.ingress.kubernetes.io/permanent-redirect"
NGINX = {"nginx.ingress.kubernetes.io/ssl-redirect": "false"}


@pytest.mark.parametrize(
    ("objects", "verdicts"),
    [
        ([service(), ingress(port="http")], []),
        ([service(), ingress("wbe")], ["error backend-service-missing"]),
        ([service(), ingress("shop")], ["warning backend-service-missing"]),
        ([service(), ingress(namespace="edge")], ["warning backend-service-missing"]),
        ([service(), ingress(port=81)], ["error backend-port-missing"]),
        ([service(), ingress(port=None)], ["error backend-port-missing"]),
        ([service(target=8080), ingress(port=8080)], ["error backend-port-missing"]),
        (
            [service(target=8080), ingress(port=8080, annotations=NGINX)],
            ["note backend-port-missing"],
        ),
        ([ingress("redirect", "use-annotation")], []),
        ([service(), ingress(port=81, annotations={REDIRECT: "/"})], []),
        ([service(), ingress(port=81, annotations={REDIRECT: ""})], ["error backend-port-missing"]),
        (
            [service(), ingress(port=81, annotations={"a.io/ssl-redirect": "true"})],
            ["error backend-port-missing"],
        ),
        ([ALIAS, ingress(port=443)], []),
        ([ALIAS, ingress(port="https")], ["error backend-port-missing"]),
        ([resource("postgresql.cnpg.io/v1", "Cluster", "db"), ingress("db-rw")], []),
    ],
)
def test_ingress_backends(check, objects, verdicts):
    assert check(workload(), *objects).verdicts == verdicts


def test_backends_of_the_old_ingress_api(check):
    spec = {"backend": {"serviceName": "web", "servicePort": 81}}
    run = check(workload(), service(), resource("extensions/v1beta1", "Ingress", "old", spec=spec))
    assert run.blamed == ["apiVersion: extensions/v1beta1", "servicePort: 81"]


@pytest.mark.parametrize(
    ("declared", "container", "level"),
    [
        (port("tunnel", 51820), {}, "note"),
        (port("tunnel", 51820, "TCP"), {}, "warning"),
        (port("tunnel", 51820), {"livenessProbe": {"tcpSocket": {"port": "tunnel"}}}, "warning"),
    ],
)
def test_a_protocol_that_is_left_out_is_weak_evidence(check, declared, container, level):
    udp = service(ports=[{"port": 51820, "protocol": "UDP"}])
    run = check(workload(ports=[declared], container=container), udp)
    assert run.verdicts == [f"{level} target-port-protocol"]


@pytest.mark.parametrize(
    ("sidecar", "ports", "level"),
    [
        ("proxy", [{"port": 80}], "note"),
        ("proxy", [{"port": 9000}], "warning"),
        ("proxy", [{"port": 80}, {"port": 81}], "warning"),
        ("we", [{"port": 80}], "note"),
    ],
)
def test_a_shadowed_port_is_a_warning_if_the_service_points_to_it(check, sidecar, ports, level):
    pods = workload()
    second = {"name": sidecar, "image": "example.com/b:1", "ports": [port("http", 9000)]}
    pods["spec"]["template"]["spec"]["containers"].append(second)
    named = [each | {"name": f"p{each['port']}", "targetPort": "http"} for each in ports]
    run = check(pods, service(ports=named))
    assert set(run.verdicts) == {f"{level} target-port-shadowed"}


@pytest.mark.parametrize(("image", "level"), [("mongo:7", "note"), ("postgres:17", "warning")])
def test_a_database_listens_on_its_default_port(check, image, level):
    run = check(workload(container={"image": image}), service(ports=[{"port": 27017}]))
    assert run.verdicts == [f"{level} target-port-undeclared"]
