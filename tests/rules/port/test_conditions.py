"""Inputs in which one condition of a rule decides."""

from tests.builders import node, port, service, text, with_sidecar, workload
from tests.tables import cases, changed, said

CONFLICT = "warning host-port-conflict: hostPort: 8080"
A, B = node("a", {"pool": "a"}), node("b", {"pool": "b"})


def on_host(name, kind="DaemonSet", address=None, **more):
    mapped = port("http", 8080) | {"hostPort": 8080} | ({"hostIP": address} if address else {})
    container = {"image": f"example.com/{name}:1"}
    return workload(name, kind=kind, ports=[mapped], container=container, **more)


def pool(name):
    return {"nodeSelector": {"pool": name}}


@cases(
    one_on_every_address=([on_host("one"), on_host("two", address="192.0.2.1")], CONFLICT),
    two_addresses=([on_host("one", address="192.0.2.2"), on_host("two", address="192.0.2.1")],),
    a_job=([on_host("one"), on_host("two", "Job", restartPolicy="Never")],),
    the_second_is_confined=([on_host("one"), on_host("two", **pool("a"))],),
    on_other_nodes=([A, B, on_host("one", **pool("a")), on_host("two", **pool("b"))],),
    a_node_is_left=([A, B, on_host("one", **pool("a")), on_host("two", "Deployment")],),
    no_usable_node_is_left=(
        [A, B, on_host("one", **pool("a")), on_host("two", "Deployment", **pool("a"))],
        CONFLICT,
    ),
    daemons_that_meet_on_one_node=([A, B, on_host("one", **pool("a")), on_host("two")], CONFLICT),
)
def test_host_ports(check, given, expected):
    assert said(check(*given)) == expected


def test_daemons_in_two_files_are_not_taken_for_variants(audit):
    files = {f"{name}.yaml": text(on_host(name)) for name in ("one", "two")}
    assert said(audit(files)) == [CONFLICT]


def probed(at, **more):
    return {"readinessProbe": {"httpGet": {"port": at}}, **more}


def offering(*ports, **spec):
    return service(ports=list(ports), **spec)


def to(name, number, target, protocol=None):
    entry = {"name": name, "port": number, "targetPort": target, "protocol": protocol}
    return {key: value for key, value in entry.items() if value}


@cases(
    misspelt_ports=(
        [
            changed(
                workload(),
                "spec.template.spec.containers.0",
                {"name": "web", "image": "a:1", "prots": [port("http", 8080)]} | probed("http"),
            )
        ],
        "error schema-violation: prots:",
    ),
    the_services_port_leads_to_a_sidecar=(
        [
            with_sidecar(workload(ports=[], container=probed(80)), ports=[port("http", 8080)]),
            service(),
        ],
    ),
    the_services_port_leads_to_an_unnamed_one=(
        [workload(ports=[port(None, 8080)], container=probed(80)), service(target=8080)],
        "warning probe-port-missing: port: 80",
    ),
)
def test_probes(check, given, expected):
    assert said(check(*given)) == expected


DNS = workload(ports=[port("dns", 53, "UDP"), port("dns-tcp", 53)])


@cases(
    tcp_twice=(
        [DNS, offering(to("dns-tcp", 53, 53, "TCP"), to("dns-udp", 53, 53, "TCP"))],
        "error service-port-duplicate: protocol: TCP",
    ),
    one_target_shows_the_protocol=(
        [DNS, offering(to("dns", 53, "dns"), to("dns-tcp", 53, "dns-tcp"))],
        "error target-port-protocol: targetPort: dns",
    ),
)
def test_repeated_service_ports(check, given, expected):
    assert said(check(*given)) == expected


def statsd(*more, number=8125, **pod):
    return workload(ports=[port("stats", number), *more], **pod)


STATS = to("stats", 8125, 8125)
FOR_UDP = "warning target-port-protocol: port: 8125"


@cases(
    alone=([statsd(), offering(STATS)], FOR_UDP),
    on_the_hosts_network=([statsd(hostNetwork=True), offering(STATS)],),
    with_a_host_port=(
        [workload(ports=[port("stats", 8125) | {"hostPort": 8125}]), offering(STATS)],
    ),
    another_port_is_on_the_host=(
        [statsd(port("other", 9000) | {"hostPort": 9000}), offering(STATS)],
        FOR_UDP,
    ),
    udp_under_another_number=(
        [statsd(port("in", 8125, "UDP")), offering(STATS, to("in", 9125, 8125, "UDP"))],
    ),
    udp_to_another_port=(
        [statsd(port("in", 9125, "UDP")), offering(STATS, to("in", 9125, 9125, "UDP"))],
        FOR_UDP,
    ),
    udp_to_other_pods=(
        [
            *(statsd(), offering(STATS), workload("agent", ports=[port("in", 8125, "UDP")])),
            service("agent", ports=[to("in", 8125, 8125, "UDP")]),
        ],
        FOR_UDP,
    ),
    probed_over_tcp=([statsd(container=probed(8125)), offering(STATS)],),
    dns_probed_over_tcp=(
        [statsd(number=53, container=probed(53)), offering(to("stats", 53, 53))],
        "warning target-port-protocol: port: 53",
    ),
    told_both_protocols=([statsd(container={"args": ["--tcp-and-udp=:8125"]}), offering(STATS)],),
)
def test_tcp_where_udp_is_usual(check, given, expected):
    assert said(check(*given)) == expected


def test_only_a_named_target_with_a_stated_protocol_gets_a_fix(check):
    fixes = [
        [
            found["fix"] and found["fix"]["replacement"]
            for found in check(DNS, offering(one)).findings
        ]
        for one in (to("dns", 53, "dns", "TCP"), to("dns", 53, "dns"))
    ]
    assert fixes == [["dns-tcp"], [None]]


def job(**pod):
    return workload("task", {"app": "web"}, kind="Job", ports=[], restartPolicy="Never", **pod)


def twin(*ports):
    return workload("twin", {"app": "web"}, ports=ports)


@cases(
    a_job=(
        [workload(), job(), service(target=8080)],
        "warning target-port-partial: targetPort: 8080",
    ),
    a_job_behind_a_gate=(
        [workload(), job(readinessGates=[{"conditionType": "a.io/b"}]), service(target=8080)],
        "note target-port-partial: targetPort: 8080",
    ),
    the_same_program=(
        [workload(), twin(port("admin", 9000)), service()],
        "warning target-port-partial: targetPort: http",
    ),
    each_serves_one_port=(
        [
            workload(),
            twin(port("admin", 9000)),
            offering(to("a", 80, "http"), to("b", 81, "admin")),
        ],
        "note target-port-partial: targetPort: http",
        "note target-port-partial: targetPort: admin",
    ),
)
def test_ports_of_some_pods(check, given, expected):
    assert said(check(*given)) == expected


def test_two_service_ports_for_one_name_mean_both_containers(check):
    pods = with_sidecar(workload(), ports=[port("http", 9000)])
    assert check(pods, service()).verdicts == ["note target-port-shadowed"]
    twice = offering(to("a", 80, "http"), to("b", 81, "http"))
    assert set(check(pods, twice).verdicts) == {"warning target-port-shadowed"}
    beside = offering(to("a", 80, "http"), to("b", 81, 9000))
    assert check(pods, beside).verdicts == ["note target-port-shadowed"]


def server(name="web", **more):
    return workload(name, {"app": "web"}, container=probed(8080), **more)


WRONG = to("web", 80, 3000)
LIKELY, POSSIBLE = (f"{n} target-port-undeclared: targetPort: 3000" for n in ("warning", "note"))


@cases(
    one_probed_port=([server(), offering(WRONG)], LIKELY),
    beside_an_init_container=([with_sidecar(server(), "initContainers"), offering(WRONG)], LIKELY),
    a_sidecar_may_listen=([with_sidecar(server()), offering(WRONG)], POSSIBLE),
    one_of_two_service_ports=(
        [server(), offering(WRONG, to("more", 81, 3000))],
        POSSIBLE,
        POSSIBLE,
    ),
    another_protocol=([server(), offering(to("web", 80, 3000, "UDP"))], POSSIBLE),
    a_port_variable=(
        [
            workload(ports=[], container={"env": [{"name": "PORT", "value": "8080"}]}),
            offering(WRONG),
        ],
        POSSIBLE,
    ),
    a_port_variable_without_a_number=(
        [
            workload(ports=[], container={"env": [{"name": "PORT", "value": "auto"}]}),
            offering(WRONG),
        ],
    ),
)
def test_undeclared_numbers(check, given, expected):
    assert said(check(*given)) == expected


MISSPELT = changed(
    workload(), "spec.template.spec.containers.0", {"name": "web", "image": "a:1", "prots": []}
)
HELPER = with_sidecar(
    workload(ports=[]), "initContainers", restartPolicy="Always", ports=[port("http", 8080)]
)


@cases(
    a_misspelt_list_may_hold_it=([MISSPELT, service()], "error schema-violation"),
    the_number_of_a_sidecar=([HELPER, service(target=8080)],),
    its_name_before_1_33=([HELPER, service()], "error target-port-missing"),
    a_typo_in_another_program=(
        [
            workload(),
            workload(
                "twin", {"app": "web"}, ports=[port("htpt", 9000)], container={"image": "b:1"}
            ),
            service(),
        ],
        "warning target-port-partial",
    ),
)
def test_targets(check, given, expected):
    assert check(*given, flags=["--kubernetes-version", "1.31"]).verdicts == expected
