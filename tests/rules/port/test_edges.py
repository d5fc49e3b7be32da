"""Well-known ports, hooks and host ports, member by member."""

import pytest

from tests.builders import node, planned, port, service, text, with_sidecar, workload
from tests.rules.network_policy.objects import plugin
from tests.rules.port.test_conditions import CONFLICT, offering, on_host, probed, to
from tests.tables import cases, changed, evidence, told

LOOPBACK = "warning probe-host-loopback: host: 127.0.0.1"


def probed_on_node(at, host_port):
    probe = {"readinessProbe": {"httpGet": {"port": at, "host": "127.0.0.1"}}}
    return workload(ports=[port("http", 8080) | {"hostPort": host_port}], container=probe)


@cases(
    the_host_port=(probed_on_node(80, 80),),
    the_containers_port=(probed_on_node(8080, 80), LOOPBACK),
    a_name_for_the_same_number=(probed_on_node("http", 8080),),
    a_name_stands_for_the_containers_number=(probed_on_node("http", 80), LOOPBACK),
)
def test_a_probe_that_goes_to_the_node(ask, given, expected):
    assert told(ask("probe-host-loopback", given)) == expected


@pytest.mark.parametrize(
    ("number", "protocol"),
    {
        53: "DNS",
        69: "TFTP",
        123: "NTP",
        161: "SNMP",
        162: "SNMP",
        1812: "RADIUS",
        1813: "RADIUS",
        6343: "sFlow",
        6831: "Jaeger's agent",
        6832: "Jaeger's agent",
        8125: "StatsD",
        19132: "Minecraft Bedrock",
        51820: "WireGuard",
    }.items(),
)
def test_a_port_that_is_known_for_udp(ask, number, protocol):
    pods = workload(ports=[port("data", number)])
    run = ask("target-port-protocol", pods, offering(to("data", number, "data")))
    assert told(run) == [f"warning target-port-protocol: port: {number}"]
    assert run.findings[0]["related"][0]["message"] == f"the port of {protocol}"


def test_the_first_setting_for_udp_is_shown(ask):
    told_twice = {"args": ["--udp-listen=:7000", "--udp-advertise=:7000"]}
    pods = workload(ports=[port("data", 7000)], container=told_twice)
    (found,) = ask("target-port-protocol", pods, offering(to("data", 7000, 7000))).findings
    assert list(evidence(found)) == ["- --udp-listen=:7000", "assumed"]


def hook(key, when):
    made = workload("task", {"app": "web"}, kind="Job", ports=[], restartPolicy="Never")
    return changed(made, "metadata.annotations", {key: when})


@pytest.mark.parametrize(
    ("key", "when", "level"),
    [
        *(
            ("helm.sh/hook", when, "note")
            for when in ("pre-install", "post-install", "post-delete")
        ),
        *(
            ("helm.sh/hook", f"post-install,test{end}", "note")
            for end in ("", "-success", "-failure")
        ),
        ("helm.sh/hook", "pre-install, post-install", "note"),
        ("helm.sh/hook", "pre-install,pre-upgrade", "warning"),
        ("argocd.argoproj.io/hook", "PostDelete", "note"),
        ("argocd.argoproj.io/hook", "Skip", "note"),
        ("argocd.argoproj.io/hook", "PreSync", "warning"),
    ],
)
def test_a_hook_gets_traffic_only_if_it_runs_beside_the_release(ask, key, when, level):
    run = ask("target-port-partial", workload(), hook(key, when), service(target=8080))
    assert run.verdicts == [f"{level} target-port-partial"]


def test_each_port_that_other_pods_name_otherwise_is_a_fault(ask):
    new = workload(ports=[port("http", 8080), port("grpc", 9090)])
    old = workload("old", {"app": "web"}, ports=[port("web", 8080), port("rpc", 9090)])
    run = ask("target-port-partial", new, old, offering(to("a", 80, "http"), to("b", 90, "grpc")))
    assert run.blamed == ["targetPort: http", "targetPort: grpc"]


TWICE = [port("a", 8080) | {"hostPort": 80}, port("b", 8081) | {"hostPort": 80}]
ZONE = {"topology.kubernetes.io/zone": "x"}


@cases(
    one_daemon_set_is_no_rival_of_itself=([workload(kind="DaemonSet", ports=TWICE)],),
    a_node_that_may_have_the_label=(
        [
            node("a", ZONE),
            planned("b"),
            on_host("one", "Deployment", replicas=2, nodeSelector=ZONE),
        ],
    ),
    a_node_that_has_another=(
        [
            node("a", ZONE),
            node("b", dict.fromkeys(ZONE, "y")),
            on_host("one", "Deployment", replicas=2, nodeSelector=ZONE),
        ],
        "warning host-port-conflict: replicas: 2",
    ),
    daemons_in_two_folders=([{"a/one.yaml": text(on_host("one"))}, on_host("two")], CONFLICT),
    two_definitions_of_one_daemon_set=(
        [on_host("one"), changed(on_host("two"), "metadata.name", "one")],
    ),
)
def test_who_competes_for_a_host_port(ask, given, expected):
    assert told(ask("host-port-conflict", *given)) == expected


def test_the_line_that_shows_who_holds_a_port(ask):
    proxy = {"apiVersion": "kubeproxy.config.k8s.io/v1alpha1", "kind": "KubeProxyConfiguration"}
    pods = workload(ports=[port("http", 10256)], hostNetwork=True)
    (found,) = ask("host-port-reserved", proxy | {"mode": "ipvs"}, pods).findings
    assert list(evidence(found)) == ["mode: ipvs", "assumed"]


def test_a_sidecar_of_the_network_plugin_may_declare_its_port(ask):
    agent = changed(plugin("calico"), "spec.template.spec.hostNetwork", True)
    agent = changed(agent, "metadata.name", "agent")
    assert told(ask("host-port-reserved", with_sidecar(agent, ports=[port("up", 9099)]))) == []


ONE_PROBED = {"ports": [port("http", 8080)], "container": probed(8080)}


@cases(
    one_name_twice_in_one_container=(
        [workload(ports=[port("http", 8080), port("http", 8081)]), service()],
    ),
    a_probe_without_a_port=([workload(container={"readinessProbe": {"tcpSocket": {}}})],),
    an_empty_probe_port=([workload(container=probed(""))],),
    the_one_probed_port=(
        [workload(**ONE_PROBED), service(target=3000)],
        "warning target-port-undeclared",
    ),
    other_pods_may_listen_there=(
        [workload(**ONE_PROBED), workload("more", {"app": "web"}, ports=[]), service(target=3000)],
        "note target-port-undeclared",
    ),
    a_probe_by_name_shows_no_number=(
        [workload(ports=[], container=probed("http")), service(target=3000)],
        "error probe-port-missing",
    ),
)
def test_declared_ports(ask, given, expected):
    assert ask("port", *given).verdicts == expected


@pytest.mark.parametrize("number", [8081, 8558, 9440, 9990])
def test_a_probed_management_port_says_nothing_of_the_main_one(ask, number):
    pods = workload(ports=[port(None, number)], container=probed(number))
    assert ask("port", pods, service(target=3000)).verdicts == ["note target-port-undeclared"]


@pytest.mark.parametrize(
    ("image", "number", "level"),
    [
        ("mongo", 27017, "note"),
        ("mysql", 3306, "note"),
        ("mariadb", 3306, "note"),
        ("postgres", 5432, "note"),
        ("redis", 6379, "note"),
        ("redis", 5432, "warning"),
    ],
)
def test_a_store_listens_on_its_usual_port(ask, image, number, level):
    pods = workload(container={"image": f"docker.io/library/{image}:7"})
    assert ask("port", pods, offering({"port": number})).verdicts == [
        f"{level} target-port-undeclared"
    ]


def test_a_repeated_port_is_shown_by_its_number_where_it_has_no_protocol(ask):
    ports = to("dns-tcp", 53, 53), to("dns", 53, 53, "TCP")
    (found,) = ask("service-port-duplicate", offering(*ports)).findings
    assert list(evidence(found)) == ["port: 53"]


@pytest.mark.parametrize("name", ["http-envoy-prom", "linkerd-admin", "linkerd-proxy"])
def test_a_port_of_a_proxy_that_a_mesh_adds(ask, name):
    assert ask("port", workload(), service(target=name)).verdicts == []


@pytest.mark.parametrize(
    ("key", "value", "level"),
    [
        ("linkerd.io/inject", "enabled", "note"),
        ("istio.io/rev", "stable", "note"),
        ("dapr.io/enabled", "true", "note"),
        ("dapr.io/enabled", "false", "warning"),
        ("linkerd.io/inject", "disabled", "warning"),
    ],
)
def test_an_injected_sidecar_may_listen_on_the_target(ask, key, value, level):
    pods = changed(workload(**ONE_PROBED), "spec.template.metadata.annotations", {key: value})
    assert ask("port", pods, service(target=3000)).verdicts == [f"{level} target-port-undeclared"]


def test_a_probe_by_name_of_a_port_on_loopback(ask):
    ports = [port("admin", 9090), port("http", 8080)]
    pods = workload(ports=ports, container=probed("http", args=["--listen=127.0.0.1:8080"]))
    assert len(ask("target-port-loopback", pods).findings) == 1
    elsewhere = changed(
        pods, "spec.template.spec.containers.0.readinessProbe.httpGet.port", "admin"
    )
    assert ask("target-port-loopback", elsewhere).findings == []


def test_pods_that_are_scaled_to_nothing_get_no_traffic(ask):
    idle = workload("old", {"app": "web"}, ports=[port("http", 9090)], replicas=0)
    run = ask("target-port-partial", workload(), idle, service(target=8080))
    assert [each["level"] for each in run.findings if each["level"] != "note"] == []


def test_a_number_is_not_fixed_into_a_name(ask):
    pods = workload(ports=[port("dns", 53, "TCP"), port("dns-udp", 5353, "UDP")])
    (found,) = ask("target-port-protocol", pods, offering(to("dns", 53, 53, "UDP"))).findings
    assert found["fix"] is None
