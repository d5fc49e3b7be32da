"""Inputs in which one condition of a rule decides."""

from tests.builders import port, service, workload
from tests.route_builders import labelled
from tests.rules.monitoring.test_monitors import APP, monitor, pod_monitor, prometheus
from tests.tables import cases, evidence, expressions, said

NO_PORT = "error monitor-port-missing"


@cases(
    **{name: (pod_monitor(port=name),) for name in ("http-envoy-prom", "linkerd-admin")},
    **{str(number): (pod_monitor(portNumber=number),) for number in (15020, 15090, 4191)},
    another=(pod_monitor(portNumber=15021), NO_PORT),
)
def test_the_ports_of_a_meshs_sidecar(ask, given, expected):
    assert ask("monitor-port-missing", workload(), given).verdicts == expected


def test_a_port_without_a_name_is_not_offered(ask):
    pods = workload(ports=[port(None, 8080)])
    (found,) = ask("monitor-port-missing", pods, pod_monitor(port="metrics")).findings
    assert (found["help"], list(evidence(found))) == (
        "declare the port on the container",
        ["containers:"],
    )


def test_a_port_in_the_second_namespace_will_do(ask):
    other = labelled(
        service(namespace="edge", ports=[{"name": "metrics", "port": 81}]), team="store"
    )
    both = monitor({"port": "metrics"}, namespaceSelector={"matchNames": ["shop", "edge"]})
    assert ask("monitor-port-missing", *APP, other, both).verdicts == []


CHOOSY = prometheus(serviceMonitorSelector=expressions("release", "In", "a", "b"))
SKIPPED = "warning monitor-skipped: "


@cases(
    with_other_labels=(labelled(monitor(), release="c"), SKIPPED + "labels:"),
    without_labels=(monitor(), SKIPPED + "name: metrics"),
    with_one_of_them=(labelled(monitor(), release="b"),),
)
def test_a_prometheus_that_asks_for_a_label(ask, given, expected):
    run = ask("monitor-skipped", *APP, CHOOSY, given)
    assert said(run) == expected
    assert all(each["message"].endswith("`release In (a, b)`") for each in run.findings)
