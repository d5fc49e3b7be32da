"""Signs of where a pod listens, and of what it speaks there, beyond the ports that it declares."""

import re
from collections.abc import Iterator

from auditor.documents.fields import Field
from auditor.model.cluster import Cluster, per_cluster
from auditor.model.services import ServicePort
from auditor.model.workloads import Workload
from auditor.network.ports import Reaches, port_paths

# Unbound and Knot write `@` before the port.
EVERY_ADDRESS = r"(?<![\w.])((0\.0\.0\.0|\[::\]|\*|\+)?:|(0\.0\.0\.0|::0?)@)"


def mentions(cluster: Cluster, workload: Workload, number: int, *, probes: bool = True) -> bool:
    """Whether a probe, an argument, a variable or a ConfigMap of the pod gives it this port."""
    bound = re.compile(
        rf"(^|port\W{{0,4}}|listen\w*\W{{1,4}}|{EVERY_ADDRESS}){number}(?![\w.])",
        re.IGNORECASE,
    )
    return any(bound.search(text) for text in configured_texts(cluster, workload, probes=probes))


def configured_texts(cluster: Cluster, workload: Workload, *, probes: bool = True) -> Iterator[str]:
    """The pod's command lines, variables, probe ports and ConfigMap entries."""
    for container in workload.containers:
        invocation = cluster.invocation(workload, container)
        yield " ".join(["", *(word.text for word in invocation.words)])
        for named in (invocation.variables, invocation.files):
            yield from (f"{name}={value.text}" for name, value in named.items())
        yield from (port.text for _, port in container.probe_ports if probes)


def probe_if_all(cluster: Cluster, port: ServicePort, scheme: str) -> Field | None:
    """A probe of the container port to which it leads, if all of them use this scheme."""
    probes = _probes(cluster).get(port, [])
    return probes[0] if {probe["scheme"].text or "HTTP" for probe in probes} == {scheme} else None


@per_cluster
def _probes(cluster: Cluster) -> dict[ServicePort, list[Field]]:
    """For each Service port, the HTTP probes of the container port to which it leads."""
    return {
        path.port: path.workloads.gathered(_probes_of, path.port.target.text)
        for path in port_paths(cluster)
        if isinstance(path.target, Reaches)
    }


def _probes_of(workload: Workload, target: str) -> Iterator[Field]:
    for declared in workload.ports:
        names = {declared.name, str(declared.number)} - {""}
        if target in names:
            for key in ("readinessProbe", "livenessProbe", "startupProbe"):
                probe = declared.container.root[key]["httpGet"]
                if probe["port"].text in names and not probe["host"]:
                    yield probe
