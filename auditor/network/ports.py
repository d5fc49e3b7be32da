"""Where each port of a Service leads."""

from collections.abc import Sequence

from msgspec import Struct

from auditor.documents.fields import Field
from auditor.model.candidates import Candidates
from auditor.model.cluster import Cluster, per_cluster
from auditor.model.conventions import PROXY_PORTS
from auditor.model.gaps import Gap, Unknown
from auditor.model.lookup.gaps import misspelt_field, undecided
from auditor.model.near_miss import has_typo_of, is_typo
from auditor.model.services import Service, ServicePort
from auditor.model.versions.kubernetes import SIDECAR_PORTS
from auditor.model.workloads import ContainerPort, Spread, Workload
from auditor.network.selectors import selected_workloads


class Reaches(Struct, frozen=True):
    """Every selected pod declares the target."""

    declared: ContainerPort


class Missing(Struct, frozen=True):
    """No selected pod has a port of this name, so the Service port has no endpoints."""

    similar: ContainerPort | None


class OnInitContainer(Struct, frozen=True):
    """The name is on an init container, which does not count; before 1.33, nor does a sidecar."""

    declared: ContainerPort


class WrongProtocol(Struct, frozen=True):
    declared: ContainerPort


class OnSomePods(Struct, frozen=True):
    """`renamed` is the same number in a lacking pod, under another name or none."""

    declared: ContainerPort
    lacking: Sequence[Workload]
    renamed: ContainerPort | None


class Undeclared(Struct, frozen=True):
    """A number that no container declares."""


Target = Reaches | Missing | OnInitContainer | WrongProtocol | OnSomePods | Undeclared | Unknown


class PortPath(Struct, frozen=True):
    service: Service
    port: ServicePort
    workloads: Candidates[Workload]
    target: Target

    @property
    def named(self) -> bool:
        return isinstance(self.port.target.value, str)

    @property
    def has_no_endpoints(self) -> bool:
        """A number is published whether or not it is declared; only a name can fail to resolve."""
        return self.named and isinstance(self.target, Missing | OnInitContainer | WrongProtocol)

    @property
    def declared_ports(self) -> Candidates[ContainerPort]:
        return self.workloads.gathered(ports_of)


@per_cluster
def port_paths(cluster: Cluster) -> list[PortPath]:
    """One path for each port of each Service that selects pods."""
    sidecars = cluster.has(SIDECAR_PORTS)
    return [
        PortPath(service, port, workloads, _resolve(service, port, workloads, sidecars))
        for service in cluster.services
        if (workloads := selected_workloads(cluster, service))
        for port in service.ports
        if type(port.target.value) in (int, str)
    ]


def port_path(cluster: Cluster, port: ServicePort) -> PortPath | None:
    return _paths_by_line(cluster).get(port.root)


@per_cluster
def _paths_by_line(cluster: Cluster) -> dict[Field, PortPath]:
    return {path.port.root: path for path in port_paths(cluster)}


def _resolve(
    service: Service, port: ServicePort, workloads: Candidates[Workload], sidecars: bool
) -> Target:
    target, lacking = workloads.once(_target, port.target.value, port.protocol, sidecars)
    if not lacking:
        return target
    if port.target.unresolved or port.root["protocol"].unresolved:
        return Unknown(undecided(service.resource.id, "a port"))
    is_misspelt = any(has_typo_of(port.root, key) for key in ("targetPort", "protocol"))
    if is_misspelt or lacking.where(_has_misspelt_ports):
        return Unknown(misspelt_field(service.resource.id))
    doubt = lacking.once(_doubt, port.target.value)
    return Unknown(doubt) if doubt else target


def _target(
    workloads: Candidates[Workload], wanted: int | str, protocol: str, sidecars: bool
) -> tuple[Target, Candidates[Workload]]:
    """As the pods are written, and those of them that lack it."""
    named = isinstance(wanted, str)

    def candidates(workload: Workload) -> list[ContainerPort]:
        return [p for p in workload.ports if (p.name if named else p.number) == wanted]

    def counts(declared: ContainerPort) -> bool:
        container = declared.container
        return not container.init or (container.sidecar and (sidecars or not named))

    resolved = {
        workload: [p for p in candidates(workload) if p.protocol == protocol and counts(p)]
        for workload in workloads
    }
    if all(resolved.values()):
        return Reaches(resolved[workloads[0]][0]), Candidates()
    # Of two definitions of one workload, either may be the one that is applied.
    served = {str(workload) for workload, found in resolved.items() if found}
    lacking = Candidates(workload for workload in workloads if str(workload) not in served)
    others = [p for workload in lacking for p in workload.ports]
    if declared := next((found[0] for found in resolved.values() if found), None):
        renamed = (p for p in others if p.number == declared.number or is_typo(p.name, str(wanted)))
        partial = OnSomePods(declared, lacking, next(renamed, None))
        return partial if lacking else Reaches(declared), lacking
    for near in (p for workload in workloads for p in candidates(workload)):
        if near.protocol != protocol:
            return WrongProtocol(near), lacking
        if named:
            return OnInitContainer(near), lacking
    if isinstance(wanted, str):
        return Missing(next((p for p in others if is_typo(wanted, p.name)), None)), lacking
    return Undeclared(), lacking


def _has_misspelt_ports(workload: Workload) -> bool:
    return any(has_typo_of(container.root, "ports") for container in workload.containers)


def _doubt(lacking: Candidates[Workload], wanted: int | str) -> Gap | None:
    key = "name" if isinstance(wanted, str) else "containerPort"
    for workload in lacking:
        subject = workload.resource.id
        if any(p.root[key].unresolved or p.root["protocol"].unresolved for p in workload.ports):
            return undecided(subject, "a port")
        if not workload.containers:
            return Gap(subject, f"{workload} lists no containers")
        if wanted in PROXY_PORTS:
            return Gap(subject, "a service mesh may add the port when the pod is created")
    return None


def ports_of(workload: Workload) -> Sequence[ContainerPort]:
    return workload.ports


def runs_for_good(workload: Workload) -> bool:
    return workload.spread is not Spread.UNTIL_DONE and workload.replicas != 0
