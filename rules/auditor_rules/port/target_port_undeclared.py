"""A Service forwards to a port number that no container declares.

Declaring a port is optional, so this works if the process listens there, and is only a note. If it
does not, the pods look healthy and every connection is refused.

It is reported only where the pod points to another port: it declares one, probes one, or is given
one as `PORT` or `--port`. It is not reported if a probe, argument, variable or ConfigMap of the pod
gives it this port.

It is a warning when `targetPort` is left out while the pod declares only other ports: the target is
then the Service's own `port`, which is rarely what was meant, unless it is the default of the
pod's database. It is also a warning when the pod's one container declares one port and is probed
there, and no Service leads to it, unless either port is plainly for something else, such as
management or metrics.

Set `targetPort`, or declare the port.
"""

import re
from collections.abc import Iterator
from operator import attrgetter

from auditor.api import (
    Assumes,
    Breaks,
    Cluster,
    ContainerPort,
    Finding,
    Label,
    Level,
    Stage,
    Workload,
    per_cluster,
    rule,
)
from auditor.findings.wording import listing
from auditor.network import PortPath, Reaches, Undeclared, port_paths
from auditor.network.injection import may_get_proxy
from auditor.network.listening import mentions
from auditor_rules.phrases import declared_ports, port_of

# In the name of a port or a Service, or in the path of a probe: not the application's own traffic.
_SIDELINE = (
    r"manage|mgmt|admin|metric|prom|monitor|health|probe|ready|readiness|live|status|debug|jmx"
    r"|actuator|telemetry|stats|export|hook|internal|ops\b"
)
_SIDELINE_PATHS = ("/metrics", "/manage")
# Where kubebuilder, Akka, Cluster API and WildFly answer probes.
_MANAGEMENT_PORTS = (8081, 8558, 9440, 9990)
_STORE_PORTS = {"mongo": 27017, "mysql": 3306, "mariadb": 3306, "postgres": 5432, "redis": 6379}
_NAME, _PROTOCOL = attrgetter("name"), attrgetter("protocol")


@rule("target-port-undeclared", level=Level.NOTE, broken_reference=True)
def check(cluster: Cluster) -> Iterator[Finding]:
    paths = port_paths(cluster)
    working = {path.service for path in paths if isinstance(path.target, Reaches)}
    for path in paths:
        if not isinstance(path.target, Undeclared):
            continue
        mentioning = path.workloads.where(_mentions, cluster, path.port.target.value)
        if mentioning is path.workloads:
            continue
        signs = [] if path.declared_ports else list(_other_ports(cluster, path))
        if not (path.declared_ports or signs):
            continue
        unserved = path.declared_ports.where(_is_unserved, cluster)
        is_only = unserved and len(path.declared_ports) == 1 and _misses_probed(cluster, path)
        # Where a Service's other ports work, only a port of the same name shows what was meant.
        meant = unserved.having(_NAME, path.port.name) if path.service in working else unserved
        is_likely = mentioning or path.workloads.where(_is_default_of_image, path.port.target.value)
        suspect = is_only or (meant and not is_likely and _was_left_to_default(path))
        spare = meant.having(_PROTOCOL, path.port.protocol) or meant or unserved
        number = path.port.target.text
        yield Finding(
            f"{port_of(path)} goes to port {number}, which is not declared by "
            + listing(path.workloads),
            at=Label(
                path.port.target,
                "also the target, as `targetPort` is left out" if path.port.target_omitted else "",
            ),
            related=signs or declared_ports(path),
            help=(
                f"{'add' if path.port.target_omitted else 'set'} "
                f"`targetPort: {spare[0].name or spare[0].number}`"
                if suspect
                else f"declare `containerPort: {number}` if the process listens there"
            ),
            level=Level.WARNING if suspect else Level.NOTE,
            unless=[Assumes("the process listens only on the ports it declares")]
            if suspect
            else [],
            breaks=[Breaks(path.port, Stage.POD_PORT)] if suspect else [],
        )


def _mentions(workload: Workload, cluster: Cluster, number: int) -> bool:
    return mentions(cluster, workload, number)


def _is_default_of_image(workload: Workload, number: int) -> bool:
    images = (each.image_name.rpartition("/")[2] for each in workload.containers)
    return any(_STORE_PORTS.get(image) == number for image in images)


def _is_unserved(port: ContainerPort, cluster: Cluster) -> bool:
    return id(port) not in _served(cluster)


@per_cluster
def _served(cluster: Cluster) -> set[int]:
    return {id(p.target.declared) for p in port_paths(cluster) if isinstance(p.target, Reaches)}


def _other_ports(cluster: Cluster, path: PortPath) -> Iterator[Label]:
    for workload in path.workloads:
        for container in workload.containers:
            probed = (port for _, port in container.probe_ports if port.integer)
            yield from (Label(port, f"is probed on {port.text}") for port in probed)
            for name, value in cluster.invocation(workload, container).options():
                if name.lower() == "port" and value.text.isdecimal():
                    yield Label(value, f"is told to listen on {value.text}")


def _misses_probed(cluster: Cluster, path: PortPath) -> bool:
    """Whether the one port that is declared and probed is what this Service port is for."""
    (declared,), workload, service = path.declared_ports, path.workloads[0], path.service
    running = [each for each in workload.containers if each.keeps_running]
    if len(running) > 1 or len(path.workloads) > 1 or may_get_proxy(cluster, workload):
        return False
    if service.headless or declared.protocol != path.port.protocol:
        return False
    container, own_name = declared.container, path.port.name
    if not any(at.text in (declared.name, str(declared.number)) for _, at in container.probe_ports):
        return False
    if declared.name and declared.name == own_name:
        return True
    names = f"{declared.name} {own_name} {service.name.removeprefix(workload.resource.name)}"
    paths = (probe["httpGet"]["path"].text for _, probe in container.probes)
    if re.search(_SIDELINE, names) or any(each.startswith(_SIDELINE_PATHS) for each in paths):
        return False
    if declared.number in _MANAGEMENT_PORTS or len(service.ports) > 1:
        return False
    # `grpc` and `http` are two servers of one process.
    return _protocol_word(declared.name) == _protocol_word(own_name)


def _protocol_word(name: str) -> str:
    word = name.partition("-")[0]
    return "http" if word in ("", "web", "tcp") else word


def _was_left_to_default(path: PortPath) -> bool:
    # A headless Service forwards nothing, and often has a port only for form's sake.
    return path.port.target_omitted and not path.service.headless
