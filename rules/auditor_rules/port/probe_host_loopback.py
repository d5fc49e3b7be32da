"""A probe is aimed at `localhost`, which is the node and not the pod.

The kubelet sends HTTP and TCP probes from the node's own network. Unless the pod uses that network
too, nothing of the pod answers at `127.0.0.1`. The pod then never becomes ready, or is restarted
again and again, and its Services have no endpoints.

Remove `host`, so that the probe goes to the pod's address. If the program listens only on loopback,
use an `exec` probe. To send a host name, put it into `httpHeaders` as `Host`.
"""

from collections.abc import Iterator

from auditor.api import (
    Assumes,
    Breaks,
    Cluster,
    Field,
    Finding,
    Label,
    Level,
    Stage,
    Workload,
    rule,
)
from auditor.model.addresses import parse_address


@rule("probe-host-loopback", level=Level.ERROR)
def check(cluster: Cluster) -> Iterator[Finding]:
    for workload in cluster.workloads:
        for key, action in _probes_from_outside(workload):
            host, port = action["host"], action["port"]
            if _is_local(host.text) and not _is_open_on_node(workload, port):
                outcome = "never becomes ready" if key == "readinessProbe" else "keeps restarting"
                yield Finding(
                    f"{workload} {outcome}: its {key} goes to `{host.text}` on the node",
                    at=Label(host, "this is the node, not the pod"),
                    help="remove `host`, or use an `exec` probe",
                    unless=[Assumes("nothing on the node answers on that port")],
                    breaks=[Breaks(workload, Stage.POD_PORT)],
                )


def _probes_from_outside(workload: Workload) -> Iterator[tuple[str, Field]]:
    on_node = workload.pod_spec["hostNetwork"]
    for container in () if on_node.value is True or on_node.unresolved else workload.containers:
        for key, probe in container.probes:
            yield key, probe["httpGet"] or probe["tcpSocket"]


def _is_local(host: str) -> bool:
    address = parse_address(host) if host else None
    return address.is_loopback or address.is_unspecified if address else host == "localhost"


def _is_open_on_node(workload: Workload, probed: Field) -> bool:
    """A host port is forwarded from the node's loopback address too."""
    # The kubelet turns a name into the container's number.
    named = (port.number for port in workload.ports if port.name == probed.text)
    number = probed.integer or next(named, None)
    return number is not None and any(p.root["hostPort"].integer == number for p in workload.ports)
