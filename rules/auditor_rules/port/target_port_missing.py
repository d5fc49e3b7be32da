"""A named targetPort is declared by none of the selected pods.

The pods are listed as ready, but this port is left out of the EndpointSlice. Connections to it are
refused while the Service's other ports keep working.

Use the `name` of a container port, or its number. Ports of init containers do not count, and those
of sidecars (`restartPolicy: Always`) only from Kubernetes 1.33. Where the input does not show
the version, a sidecar's port is a note.
"""

from collections.abc import Iterable, Iterator

from auditor.api import (
    AtVersion,
    Breaks,
    Cluster,
    ContainerPort,
    Edit,
    Finding,
    Label,
    Level,
    NotChecked,
    Stage,
    Unknown,
    rule,
    settings,
)
from auditor.findings.wording import listing
from auditor.model.near_miss import is_typo
from auditor.model.versions.kubernetes import SIDECAR_PORTS
from auditor.network import Missing, OnInitContainer, PortPath, Reaches, port_paths
from auditor_rules.phrases import declared_ports, port_of


@rule("target-port-missing", level=Level.ERROR, broken_reference=True)
def check(cluster: Cluster) -> Iterator[Finding | NotChecked]:
    version_open = bool(cluster.version_doubts(SIDECAR_PORTS))
    for path in port_paths(cluster):
        match path.target:
            case Unknown(gap):
                yield NotChecked(path.service.resource.id, port_of(path), gap, path.port.target)
            case Missing() as missing:
                yield _missing(path, missing)
            case OnInitContainer() as found:
                yield _on_init_container(cluster, path, found)
            case Reaches(declared) if path.named and declared.container.init and version_open:
                since = SIDECAR_PORTS.first
                yield Finding(
                    f"{port_of(path)} names a sidecar's port, which needs Kubernetes {since}",
                    at=Label(path.port.target, f"resolves only from {since}"),
                    related=[Label(declared.root["name"], "declared by a sidecar")],
                    help=f"use the number {declared.number}, or state the cluster's version",
                    unless=[AtVersion(f"the cluster runs Kubernetes before {since}")],
                    breaks=[Breaks(path.port, Stage.POD_PORT)],
                )


def _missing(path: PortPath, missing: Missing) -> Finding:
    name, similar = path.port.target.text, missing.similar
    names = [f"`{name}`" for name in path.declared_ports.once(_by_name)]
    if similar:
        remedy = f"did you mean `{similar.name}`?"
    elif names:
        remedy = f"target a declared port ({listing(names)}), or declare this one"
    else:
        remedy = "give the container's port this name, or target its number"
    return Finding(
        f"{port_of(path)} reaches no pod: no port of {listing(path.workloads)} is named `{name}`",
        at=Label(path.port.target, "no container port has this name"),
        related=[Label(similar.root["name"], f"declares {similar}")]
        if similar
        else declared_ports(path),
        help=remedy,
        fix=Edit(path.port.target, only.name) if (only := _only_candidate(path)) else None,
        breaks=[Breaks(path.port, Stage.POD_PORT)],
    )


def _only_candidate(path: PortPath) -> ContainerPort | None:
    named = path.declared_ports.once(_by_name)
    alike = [port for name, port in named.items() if is_typo(path.port.target.text, name)]
    return alike[0] if len(alike) == 1 and alike[0].protocol == path.port.protocol else None


def _by_name(ports: Iterable[ContainerPort]) -> dict[str, ContainerPort]:
    return {port.name: port for port in ports if port.name}


def _on_init_container(cluster: Cluster, path: PortPath, found: OnInitContainer) -> Finding:
    declared, version = found.declared, cluster.setting(settings.KUBERNETES_VERSION)
    related = [Label(declared.root["name"], f"declared by `{declared.container.name}`")]
    owner, remedy = "an init container", "declare the port on a container that keeps running"
    if declared.container.sidecar and version:
        owner, remedy = (
            f"a sidecar, which counts only from {SIDECAR_PORTS.first}",
            f"use the number {declared.number}",
        )
        related.append(Label(version.at, f"the cluster runs {version.value}"))
    return Finding(
        f"{port_of(path)} reaches no pod: `{declared.name}` is a port of {owner}",
        at=Label(path.port.target, "does not resolve"),
        related=related,
        help=remedy,
        breaks=[Breaks(path.port, Stage.POD_PORT)],
    )
