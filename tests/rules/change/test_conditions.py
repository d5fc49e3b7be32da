"""Edits in which one condition of a rule decides."""

from tests.builders import service, workload
from tests.tables import cases, changed, said

IMMUTABLE = "note immutable-field-changes: "  # the Job may be gone by then
POOL = "metallb.io/address-pool"


def job(suspend=False, **container):
    made = workload("task", kind="Job", container=container, restartPolicy="Never")
    return changed(made, "spec.suspend", suspend)


def asking(cpu):
    return job(resources={"requests": {"cpu": cpu}})


@cases(
    a_suspended_job=((job(True, args=["a"]), job(True, args=["b"])),),
    an_empty_field_comes=((job(), job(env=[], resources={})),),
    an_argument_comes=((job(args=["a"]), job(args=["a", "b"])), f"{IMMUTABLE}args:"),
    the_arguments_go=((job(args=["a"]), job()), f"{IMMUTABLE}- name: task"),
    the_resources_go=((asking("1"), job()), f"{IMMUTABLE}- name: task"),
    from_a_variable=((job(args=["${MODE}"]), job(args=["b"])),),
    one_amount_in_two_units=((asking("1"), asking("1000m")),),
    another_amount=((asking("1"), asking("1k")), f"{IMMUTABLE}cpu: 1k"),
    an_amount_with_an_exponent=((asking("1"), asking("2e0")), f"{IMMUTABLE}cpu: 2e0"),
    one_amount_with_an_exponent=((asking("1k"), asking("1e3")),),
)
def test_a_jobs_containers(diff, given, expected):
    assert said(diff(*([side] for side in given))) == expected


def balanced(pool=None, **spec):
    return service(**{"type": "LoadBalancer"} | spec, annotations=pool and {POOL: pool})


def pinned(node_port, name="http"):
    entry = {"name": name, "port": 80, "targetPort": "http", "nodePort": node_port}
    return service(type="NodePort", ports=[entry])


LOST = "warning service-address-changes: "
ASKING = balanced(loadBalancerIP="192.0.2.1")
EXTERNAL = service(externalIPs=["192.0.2.1"])


@cases(
    no_balancer_any_more=((ASKING, service(type="ClusterIP")), f"{LOST}type: ClusterIP"),
    the_request_goes=((ASKING, balanced()),),
    another_pool=((balanced("a"), balanced("b")), f"{LOST}{POOL}: b"),
    the_pool_goes=((balanced("a"), balanced()),),
    a_pool_from_a_variable=((balanced("${POOL}"), balanced("b")),),
    a_pool_becomes_a_variable=((balanced("a"), balanced("${POOL}")),),
    addresses_become_a_variable=((EXTERNAL, service(externalIPs="${ADDRESSES}")),),
    ports_become_a_variable=((pinned(30080), service(type="NodePort", ports="${PORTS}")),),
    renamed_with_a_variable=((pinned(30080), pinned("${PORT}", "web")),),
    recreated_with_a_variable=(
        (pinned(30080), changed(pinned("${PORT}"), "metadata.name", "web2")),
    ),
)
def test_addresses_and_node_ports(diff, given, expected):
    sides = ([workload(), side] for side in given)
    assert said(diff(*sides, "--ignore", "object-left-behind", "--select", "change")) == expected


def test_a_shared_number_is_found_behind_another_port(diff):
    def serving(*ports):
        return [service(ports=[{"name": "metrics", "port": 9153}, *ports])]

    tcp, udp = ({"name": each.lower(), "port": 53, "protocol": each} for each in ("TCP", "UDP"))
    run = diff(serving(udp), serving(udp, tcp), "--select", "shared-port-number-edited")
    assert run.verdicts == ["warning shared-port-number-edited"]
