import pytest

from tests.builders import pool, resource, service, text, workload
from tests.tables import COMPLETE, cases

PIN = "metallb.io/loadBalancerIPs"
LAN = pool("lan", "192.0.2.10-192.0.2.19")


def balanced(name="web", address=None, *, annotations=None, **spec):
    annotations = {PIN: address} if address else annotations
    return service(name, type="LoadBalancer", annotations=annotations, **spec)


def node_port(name="web", kind="NodePort", **port):
    return service(name, {"app": "web"}, type=kind, ports=[{"name": "http", "port": 80} | port])


def remote_release(name="db", **values):
    source = {"kind": "HelmRepository", "name": "x"}
    spec = {"chart": {"spec": {"chart": name, "sourceRef": source}}, "values": values}
    return resource("helm.toolkit.fluxcd.io/v2", "HelmRelease", name, spec=spec)


def test_removed_workload_is_reported_despite_an_old_gap(changes):
    rest = [service(), remote_release()]
    run = changes([workload(), *rest], rest, "--ignore", "object-left-behind")
    assert run.verdicts == ["warning service-loses-pods"]
    assert "Deployment shop/web is removed" in run.findings[0]["message"]


OTHERS = [workload("mail"), service("mail")]


@cases(
    removed=(({}, []), "warning service-loses-pods"),
    removed_from_a_complete_cluster=((COMPLETE, []), "error service-loses-pods"),
    replaced_by_a_typo=(({}, [workload("site", {"app": "wbe"})]), "error service-selects-no-pods"),
)
def test_pods_that_were_there_are_expected(diff, given, expected):
    config, successors = given
    old, new = (
        config | {"all.yaml": text(service(), *OTHERS, *pods)}
        for pods in ([workload()], successors)
    )
    assert diff(old, new, "--select", "selector,service-loses-pods").verdicts == expected


def test_workload_that_moves_into_a_remote_chart_is_no_loss(changes):
    assert changes([workload(), service()], [remote_release("web"), service()]).summary == []


def test_switch_between_running_workloads_is_quiet(changes):
    both = [workload("blue"), workload("green")]
    old, new = (service(selector={"app": colour}) for colour in ("blue", "green"))
    assert changes([*both, old], [*both, new]).summary == []


def test_scaling_to_zero_is_a_note(changes):
    run = changes([workload(), service()], [workload(replicas=0), service()])
    assert run.verdicts == ["note service-loses-pods"]


def test_selecting_a_label_that_is_new_pauses_the_service(changes):
    relabelled = workload()
    relabelled["spec"]["template"]["metadata"]["labels"]["tier"] = "front"
    run = changes([workload(), service()], [relabelled, service(selector={"tier": "front"})])
    assert run.verdicts == ["note service-loses-pods"]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (balanced(address="192.0.2.10"), balanced(address="192.0.2.11"), "asks for 192.0.2.11"),
        (balanced(), service(), "becomes ClusterIP"),
        (balanced(), balanced("site", selector={"app": "web"}), "replaced by Service shop/site"),
        (balanced(), balanced(namespace="store"), "replaced by Service store/web"),
        (service(externalIPs=["192.0.2.1"]), service(), "no longer lists it"),
        (
            balanced(annotations={"metallb.io/address-pool": "a"}),
            balanced(annotations={"metallb.io/address-pool": "b"}),
            "asks for pool b",
        ),
        (
            remote_release(service={"type": "LoadBalancer", "loadBalancerIP": "192.0.2.10"}),
            remote_release(service={"type": "LoadBalancer", "loadBalancerIP": "192.0.2.11"}),
            "asks for 192.0.2.11",
        ),
    ],
)
def test_address_is_lost(changes, old, new, cause):
    run = changes([old], [new], "--ignore", "object-left-behind")
    assert run.verdicts == ["warning service-address-changes"]
    assert cause in run.findings[0]["message"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (balanced(loadBalancerIP="192.0.2.10"), balanced(address="192.0.2.10")),
        (balanced(address="192.0.2.10"), balanced(address="192.0.2.10,2001:db8::1")),
        (balanced(address="192.0.2.10"), balanced(address="${WEB}")),
        (balanced(), balanced(address="192.0.2.10")),
        (service(externalIPs=["192.0.2.10"]), balanced(address="192.0.2.10")),
        (node_port(nodePort=30080), node_port()),
        (node_port(nodePort=30080), node_port(kind="LoadBalancer", nodePort=30080)),
        (node_port(nodePort=30080), node_port(name="web", nodePort=30080, port=8080)),
    ],
)
def test_address_and_node_port_are_kept(changes, old, new):
    assert changes([old], [new]).summary == []


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (node_port(nodePort=30080), node_port(nodePort=30081), "moves to 30081"),
        (node_port(nodePort=30080), node_port(kind="ClusterIP"), "becomes ClusterIP"),
        (node_port(), node_port("site"), "its allocated node ports"),
    ],
)
def test_node_port_is_lost(changes, old, new, cause):
    run = changes([old], [new], "--ignore", "object-left-behind")
    assert run.verdicts == ["warning node-port-changes"]
    assert cause in run.findings[0]["message"]


@pytest.mark.parametrize(
    ("others", "expected"),
    [
        ([LAN, balanced("mail")], 1),
        ([LAN, balanced("mail", "192.0.2.10")], 1),
        (
            [LAN, pool("fixed", "192.0.2.50/32", autoAssign=False), balanced("mail", "192.0.2.50")],
            0,
        ),
        ([LAN], 0),
        ([balanced("mail")], 0),
    ],
)
def test_unpinned_newcomer_needs_another_service_in_metallb(changes, others, expected):
    run = changes(others, [*others, balanced()])
    assert run.verdicts == ["warning unpinned-load-balancer-added"] * expected


@pytest.mark.parametrize(
    ("pools", "expected"),
    [
        ([pool("lan", "192.0.2.11-192.0.2.19")], ["warning address-pool-shrinks"]),
        ([pool("lan", "192.0.2.10-192.0.2.15")], ["note address-pool-shrinks"]),
        ([pool("lan", "192.0.2.15-192.0.2.19", "192.0.2.10-192.0.2.14")], []),
        ([pool("office", "192.0.2.0/24")], []),
        ([pool("lan", "${RANGE}")], []),
    ],
)
def test_pool_change(changes, pools, expected):
    run = changes([LAN, balanced()], [*pools, balanced()], "--ignore", "object-left-behind")
    assert run.verdicts == expected


UDP = {"name": "dns", "port": 53, "protocol": "UDP"}
TCP = {"name": "dns-tcp", "port": 53}


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ([UDP, TCP], [UDP, TCP | {"targetPort": "dns-tcp"}], 1),
        ([UDP], [UDP, TCP], 1),
        ([UDP, TCP], [UDP], 1),
        ([UDP, TCP], [UDP, TCP | {"protocol": "TCP"}], 0),
        ([UDP], [UDP | {"targetPort": 5353}], 0),
        ([{"name": "http", "port": 80}], [{"name": "http", "port": 80}, UDP, TCP], 0),
    ],
)
def test_ports_that_share_a_number(changes, old, new, expected):
    run = changes([service(ports=old)], [service(ports=new)])
    assert run.verdicts == ["warning shared-port-number-edited"] * expected
    assert all("`dns-tcp`" in found["message"] for found in run.findings)


SYSLOG = [UDP | {"name": "log", "port": 514}, {"name": "log-tcp", "port": 514}]
NAMED = [UDP | {"targetPort": "dns"}, TCP | {"targetPort": "dns-tcp"}]


@pytest.mark.parametrize(
    ("old", "new", "outcome"),
    [
        ([UDP, TCP], NAMED, "a second time leaves 53/UDP with `targetPort: dns-tcp`"),
        ([UDP, TCP], [UDP, TCP | {"targetPort": 5353}], "leaves 53/UDP with `targetPort: 5353`"),
        ([UDP, TCP], [TCP, UDP], "leaves 53/TCP with `protocol: UDP`"),
        ([UDP], [UDP, TCP], "loses a port 53"),
        ([UDP, TCP], [UDP, TCP | {"name": "tcp"}], "leaves 53/UDP with `name: tcp`"),
        ([UDP, TCP], [UDP, TCP | {"appProtocol": "a"}], "leaves 53/UDP with `appProtocol: a`"),
        (
            [UDP | {"appProtocol": "a"}, TCP | {"appProtocol": "b"}],
            [UDP | {"appProtocol": "a"}, TCP],
            "leaves 53/UDP with no `appProtocol`",
        ),
        ([*SYSLOG, UDP], [*SYSLOG, UDP, TCP], "loses a port 53"),
        (NAMED, [UDP, TCP], None),  # the TCP port keeps a name that leads to the same number
        ([UDP, TCP], [NAMED[0], TCP], None),
    ],
)
def test_the_merge_of_ports_is_simulated(changes, old, new, outcome):
    declared = [
        {"name": port["name"], "containerPort": 53, "protocol": port.get("protocol", "TCP")}
        for port in (UDP, TCP)
    ]
    pods = workload(ports=declared)
    run = changes([pods, service(ports=old)], [pods, service(ports=new)])
    assert [outcome in found["message"] for found in run.findings] == [True] * bool(outcome)


def test_a_pinned_address_survives_the_shrinking_of_its_pool(changes):
    pinned = balanced(loadBalancerIP="192.0.2.20")
    old, new = ([pool("lan", f"192.0.2.{first}-192.0.2.30"), pinned] for first in (10, 15))
    assert changes(old, new).verdicts == []
