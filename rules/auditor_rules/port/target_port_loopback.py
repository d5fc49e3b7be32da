"""A Service or a probe targets a port that the container opens on loopback only.

Traffic for a Service arrives at the pod's own address, where nothing listens, and is refused.
`kubectl port-forward` and `curl localhost` inside the pod work, which hides the cause. The kubelet
sends probes to that address too, so the pod never becomes ready or keeps restarting.

Listen on `0.0.0.0` or `[::]`. Only flags and variables whose name says listen or bind are read.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from auditor.api import (
    Assumes,
    Breaks,
    Cluster,
    Container,
    Field,
    Finding,
    Label,
    Level,
    Stage,
    Workload,
    rule,
)
from auditor.model.invocation import Invocation
from auditor.network import Reaches, port_paths
from auditor_rules.phrases import port_of

# The name of an option that says where to listen, as opposed to where to connect.
_LISTENS = r"(?i)(?:^|[-_.])(?:listen|bind)(?:[-_.]?(?:addr|address|host|ip))?$"
_LOOPBACK = r"(?:\w+://)?(?:127\.0\.0\.1|localhost|\[::1\])(?::(\d+))?"


@rule("target-port-loopback", level=Level.WARNING)
def check(cluster: Cluster) -> Iterator[Finding]:
    reported: set[object] = set()
    for path in port_paths(cluster):
        if not isinstance(path.target, Reaches):
            continue
        declared = path.target.declared
        workload = next(w for w in path.workloads if any(p is declared for p in w.ports))
        if at := _only_on_loopback(cluster, workload, declared.container, declared.number):
            reported.add(at.identity)
            yield Finding(
                f"{port_of(path)} is refused: its target `{path.port.target.text}` listens only "
                "on loopback",
                at=Label(at, "reachable only from inside the pod"),
                related=[Label(path.port.target, "sent to the pod's own address")],
                help="listen on 0.0.0.0",
                unless=[Assumes("no proxy in the pod passes the traffic on")],
                breaks=[Breaks(path.port, Stage.POD_PORT)],
            )
    for workload in cluster.workloads:
        for container, key, port, number in _probed(cluster, workload):
            at = _only_on_loopback(cluster, workload, container, number)
            if at and at.identity not in reported:
                reported.add(at.identity)
                yield Finding(
                    f"the {key} of {workload} is refused: port {number} listens only on loopback",
                    at=Label(at, "reachable only from inside the pod"),
                    related=[Label(port, "sent to the pod's own address")],
                    help="listen on 0.0.0.0, or use an `exec` probe",
                    unless=[Assumes("no proxy in the pod passes the traffic on")],
                    breaks=[Breaks(workload, Stage.POD_PORT)],
                )


def _probed(cluster: Cluster, workload: Workload) -> Iterator[tuple[Container, str, Field, int]]:
    """The probes that go to the pod's own address, each with its port and that port's number."""
    for container in workload.containers:
        is_told = _listen_options(cluster.invocation(workload, container))
        for key, port in container.probe_ports if is_told else ():
            named = (p.number for p in workload.ports if p.name == port.text)
            number = port.integer or next(named, None)
            if number and not any(how["host"].text for _, how in container.root[key].items()):
                yield container, key, port, number


def _only_on_loopback(
    cluster: Cluster, workload: Workload, container: Container, port: int | None
) -> Field | None:
    at = _loopback_option(cluster.invocation(workload, container), port)
    return at if at and not _is_opened_elsewhere(cluster, workload, port) else None


def _loopback_option(invocation: Invocation, port: int | None) -> Field | None:
    options, container = _listen_options(invocation), invocation.container
    if not options:
        return None
    declared = [each.number for each in invocation.workload.ports if each.container is container]
    # Without a number, it is this port's address only if there is no other to mean.
    is_implied = declared == [port] and len(options) == 1
    for name, option in options:
        if match := re.fullmatch(_LOOPBACK, option.text):
            number = match[1] or _port_beside(name, invocation)
            if number == str(port) if number else is_implied:
                return option
    return None


def _port_beside(name: str, invocation: Invocation) -> str:
    """What `ADMIN_PORT` says, for `ADMIN_LISTEN_ADDRESS`."""
    twin = rf"(?i){re.escape(re.sub(_LISTENS, '', name))}[-_.]?((listen|bind)[-_.]?)?port"
    return next((v.text for other, v in invocation.options() if re.fullmatch(twin, other)), "")


def _is_opened_elsewhere(cluster: Cluster, workload: Workload, port: int | None) -> bool:
    return any(
        option.text.endswith(f":{port}") and not re.fullmatch(_LOOPBACK, option.text)
        for container in workload.containers
        for _, option in _listen_options(cluster.invocation(workload, container))
    )


def _listen_options(invocation: Invocation) -> list[tuple[str, Field]]:
    return [(name, value) for name, value in invocation.options() if _says_where_to_listen(name)]


@lru_cache(4096)  # The same few names recur in every workload.
def _says_where_to_listen(name: str) -> bool:
    return re.search(_LISTENS, name) is not None
