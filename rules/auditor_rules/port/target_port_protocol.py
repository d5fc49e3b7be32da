"""A targetPort exists on the pod, but only for another protocol.

A name is matched together with the protocol, so this Service port gets no endpoints while the
others keep working: DNS over UDP fails, say, and DNS over TCP does not. `protocol` is TCP where it
is left out, on both sides.

Target a port of the same protocol, or correct the protocol. For a number this is a warning, since
the process may listen on ports that it does not declare. It is a note if the container merely
leaves `protocol` out, and neither a probe nor the port's name shows that it means TCP, or if
a Service passes on both protocols.

It is also a warning where a Service passes only TCP to a port that is meant for UDP. The pod's
flags, variables or configuration files show that, or the port's name, or a number that belongs to a
UDP protocol such as WireGuard, SNMP or StatsD.
"""

import re
from collections.abc import Iterator

from auditor.api import (
    Assumes,
    Breaks,
    Cluster,
    ContainerPort,
    Edit,
    Field,
    Finding,
    Label,
    Level,
    Stage,
    rule,
)
from auditor.documents.embedded import on_line
from auditor.model.workloads import Workload
from auditor.network import PortPath, Reaches, Undeclared, WrongProtocol, port_paths
from auditor.network.listening import EVERY_ADDRESS, configured_texts
from auditor_rules.phrases import port_of

_SECTION_LINES = 20
_UDP = r"(?i)(?<![a-z])udp|udp(?![a-z])"
_TRANSPORT = r"(?i)[\s\"'-]*(protocol|proto|mode|transport|network|type)\W+(udp|tcp)"

_TCP_WORDS = ("tcp", "http", "web", "grpc")
# Some of these have a TCP form, which clients use only if they are told to.
_UDP_PORTS = {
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
}


@rule("target-port-protocol", level=Level.ERROR, broken_reference=True)
def check(cluster: Cluster) -> Iterator[Finding]:
    for path in port_paths(cluster):
        if not isinstance(path.target, WrongProtocol):
            yield from _meant_for_udp(cluster, path)
            continue
        port, declared = path.port, path.target.declared
        fitting = [p for p in path.declared_ports if p.protocol == port.protocol and p.name]
        twin = next((p for p in fitting if p.number == declared.number), None)
        is_sure = path.named or (_means_protocol(declared) and not _has_both(cluster, declared))
        outcome = "reaches no pod" if path.named else "may reach no listener"
        yield Finding(
            f"{port_of(path)} {outcome}: `{port.target.text}` is a {declared.protocol} port",
            at=Label(port.target, f"must be a {port.protocol} port"),
            related=[
                Label(
                    declared.root["name" if path.named else "containerPort"],
                    f"declared as {declared.protocol}",
                )
            ],
            help=f"target `{twin.name}`" if twin else "give both sides the same `protocol`",
            level=Level.ERROR if is_sure else Level.NOTE,
            unless=[]
            if path.named
            else [Assumes("the container declares the protocols it serves")],
            breaks=[Breaks(path.port, Stage.POD_PORT)],
            fix=Edit(port.target, twin.name)
            if twin and path.named and port.root["protocol"]
            else None,
        )


def _meant_for_udp(cluster: Cluster, path: PortPath) -> Iterator[Finding]:
    port, number = path.port, _number(path)
    if number is None or port.protocol != "TCP" or path.service.headless:
        return
    sign = _sign_of_udp(cluster, path, number)
    if sign and not _gets_udp(cluster, path, number):
        yield Finding(
            f"{port_of(path)} passes only TCP to port {number}, which is meant for UDP",
            at=Label(port.root["protocol"] or port.root["port"], "a TCP port"),
            related=[sign],
            help="set `protocol: UDP`, here and on the container's port, or add such a port",
            unless=[Assumes("clients send UDP to this port")],
            breaks=[Breaks(port, Stage.POD_PORT)] if number != 53 else [],  # TCP queries do work
        )


def _number(path: PortPath) -> int | None:
    if isinstance(path.target, Reaches):
        return path.target.declared.number
    return path.port.target.integer if isinstance(path.target, Undeclared) else None


def _sign_of_udp(cluster: Cluster, path: PortPath, number: int) -> Label | None:
    port, pods = path.port, path.workloads[0]
    declared = path.target.declared.name if isinstance(path.target, Reaches) else ""
    if any(word in f"{port.name} {declared}" for word in _TCP_WORDS):
        return None
    names = (str(number), port.target.text)
    is_probed = any(at.text in names for each in pods.containers for _, at in each.probe_ports)
    if not is_probed and (setting := _udp_setting(cluster, pods, number)):
        return Label(setting, "the pod listens for UDP")
    if port.root["protocol"]:
        return None
    if "udp" in port.name.split("-"):
        return Label(port.root["name"], "named for UDP")
    # A DNS server answers its probe over TCP, and its clients over UDP.
    if number not in _UDP_PORTS or (is_probed and number != 53):
        return None
    is_told = any("tcp" in text.lower() for text in configured_texts(cluster, pods))
    return None if is_told else Label(port.target, f"the port of {_UDP_PORTS[number]}")


def _gets_udp(cluster: Cluster, path: PortPath, number: int) -> bool:
    """Whether datagrams have another way to that port, so that this one is for TCP on purpose."""
    pods = path.workloads[0]
    on_node = pods.pod_spec["hostNetwork"].value or any(
        each.number == number and each.root["hostPort"] for each in pods.ports
    )
    return bool(on_node) or any(
        other.port.protocol != "TCP"
        and pods in other.workloads
        and (other.port.number == path.port.number or _number(other) in (number, None))
        for other in port_paths(cluster)
    )


def _has_both(cluster: Cluster, declared: ContainerPort) -> bool:
    """Whoever also passes on the declared protocol knows that the program serves two."""
    return any(
        isinstance(other.target, Reaches) and other.target.declared is declared
        for other in port_paths(cluster)
    )


def _means_protocol(declared: ContainerPort) -> bool:
    """Otherwise only the declaration is careless, which a number does not depend on."""
    own = (declared.name, declared.number)
    is_probed = any(port.value in own for _, port in declared.container.probe_ports)
    is_named_for_tcp = any(word in declared.name for word in _TCP_WORDS)
    return bool(declared.root["protocol"]) or is_probed or is_named_for_tcp


def _udp_setting(cluster: Cluster, workload: Workload, number: int) -> Field | None:
    """The line that gives the pod this port for UDP, unless another gives it for anything else."""
    first = None
    for at, is_udp in _transports(cluster, workload, number):
        if not is_udp:
            return None
        first = first or at
    return first


def _transports(cluster: Cluster, workload: Workload, number: int) -> Iterator[tuple[Field, bool]]:
    # After a host's name or address, it is a port that the pod calls.
    own_port = rf"({EVERY_ADDRESS}|(?<![\w.:])){number}(?![\w.])"

    def is_named(text: str) -> bool:
        return str(number) in text and bool(re.search(own_port, text))

    def is_udp(text: str) -> bool:
        return bool(re.search(_UDP, text)) and "tcp" not in text.lower()

    for container in workload.containers:
        invocation = cluster.invocation(workload, container)
        for name, value in invocation.options():
            if is_named(setting := f"{name}={value.text}"):
                yield value, is_udp(setting)
        for file in invocation.files.values():
            lines = file.text.split("\n") if str(number) in file.text else []
            for index, line in enumerate(lines):
                if is_named(line := line.partition("#")[0]):
                    own = [each for each in _section(lines, index) if re.match(_TRANSPORT, each)]
                    yield on_line(file, index + 1), is_udp(" ".join([line, *own]))


def _section(lines: list[str], index: int) -> Iterator[str]:
    """The lines of one table, mapping or list item, whatever the file's format."""

    def depth(line: str) -> int:
        return len(line) - len(line.lstrip(" \t-"))

    def starts_item(line: str) -> bool:
        return line.lstrip().startswith(("- ", "[", "{", "}", "<"))

    own = depth(lines[index])
    for step in (-1, 1):
        for at in range(index + step, index + step * _SECTION_LINES, step):
            if not (0 <= at < len(lines) and lines[at].strip()):
                break
            if depth(lines[at]) < own or starts_item(lines[max(at, at - step)]):
                break
            yield from [lines[at]] * (depth(lines[at]) == own)
