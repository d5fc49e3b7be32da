"""Two containers of a pod give the name that a Service targets to different ports.

Only the first container's port gets the traffic. The Service answers, but from the wrong process if
the second was meant: a metrics sidecar listed first, say.

Give each port of the pod its own name.
"""

from collections.abc import Iterator
from itertools import pairwise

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
    rule,
)
from auditor.network import PortPath, port_paths
from auditor_rules.phrases import port_of


@rule("target-port-shadowed", level=Level.WARNING)
def check(cluster: Cluster) -> Iterator[Finding]:
    for path, first, hidden in _shadowed_ports(cluster):
        # The main container usually comes first, and is the one meant.
        points_elsewhere = hidden.number == path.port.number or any(
            other is not path.port and other.target.value == first.name
            for other in path.service.ports
        )
        is_main = first.container.name in path.service.name
        is_suspect = points_elsewhere or (
            hidden.container.name in path.service.name and not is_main
        )
        yield Finding(
            f"{port_of(path)} goes to {first} of container `{first.container.name}`, never to "
            f"{hidden} of `{hidden.container.name}`",
            at=Label(hidden.root["name"], "hidden by an earlier port of this name"),
            related=[
                Label(first.root["name"], "gets the traffic"),
                Label(path.port.target, "the target"),
            ],
            help="give each port its own name",
            level=Level.WARNING if is_suspect else Level.NOTE,
            unless=[Assumes(f"the Service is meant for `{hidden.container.name}`")],
            breaks=[Breaks(path.port, Stage.POD_PORT)] if is_suspect else [],
        )


def _shadowed_ports(cluster: Cluster) -> Iterator[tuple[PortPath, ContainerPort, ContainerPort]]:
    """Each named target that two containers declare with different numbers. The first wins."""
    for path in port_paths(cluster):
        wanted = path.port.target.value, path.port.protocol
        yield from ((path, *pair) for pair in path.workloads.gathered(_hidden_ports, wanted))


def _hidden_ports(
    workload: Workload, wanted: tuple[object, str]
) -> Iterator[tuple[ContainerPort, ContainerPort]]:
    alike = (p for p in workload.ports if (p.name, p.protocol) == wanted and not p.container.init)
    for first, other in pairwise(alike):
        if other.container is not first.container and other.number != first.number:
            yield first, other
