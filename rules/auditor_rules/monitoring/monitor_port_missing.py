"""A ServiceMonitor or PodMonitor names a port that nothing it selects has.

Prometheus drops every target that it discovers for that endpoint. Nothing is shown as down; the
metrics are just absent.

Set a ServiceMonitor's `port` to the name of a Service port, never its number. For its `targetPort`,
or a PodMonitor's `port` or `portNumber`, declare the port on the container.

Where another endpoint of the monitor works, and no port is named almost so, it is a note,
unless another Service of the namespace has the same ports and this one too.
"""

from collections.abc import Iterator

from auditor.api import (
    Breaks,
    Cluster,
    Field,
    Finding,
    Found,
    Gap,
    Label,
    Level,
    NotChecked,
    Resource,
    Service,
    Workload,
    per_cluster,
    rule,
)
from auditor.findings.wording import listing
from auditor.model.conventions import PROXY_PORTS
from auditor.model.monitors import Monitor, ScrapedPort
from auditor.model.near_miss import is_typo
from auditor.model.relation import applied_together
from auditor.network import selected_workloads
from auditor.network.routing.monitors import Target, gap_for_targets, monitor_targets
from auditor_rules.route_phrases import replacing


@rule("monitor-port-missing", level=Level.ERROR, broken_reference=True)
def check(cluster: Cluster) -> Iterator[Finding | NotChecked]:
    for monitor, verdict in monitor_targets(cluster).items():
        if not isinstance(verdict, Found):
            continue
        own, targets = monitor.resource, verdict.value
        offers = {p: targets.once(_offered, cluster, p.on_pod, p.by_number) for p in monitor.ports}
        dead = {p: o for p, o in offers.items() if o is not None and not _has(p, o)}
        for port, offered in dead.items():
            if gap := None if _meant(port, targets, offered) else _gap(cluster, monitor, targets):
                what = f"port `{port.at.text}` of {monitor}"
                yield NotChecked(own.id, what, gap, port.at, [Breaks(monitor)])
            else:
                is_spare = len(dead) < len(offers) and not _sibling_has(cluster, own, port, offered)
                yield _finding(monitor, port, targets, offered, is_spare=is_spare)


def _sibling_has(cluster: Cluster, own: Resource, port: ScrapedPort, offered: list[Field]) -> bool:
    names = {each.text for each in (port.at, *offered)}
    return not port.on_pod and any(map(names.issubset, _port_names(cluster, own.namespace)))


@per_cluster
def _port_names(cluster: Cluster, namespace: str | None) -> set[frozenset[str]]:
    beside = (service for service in cluster.services if service.namespace == namespace)
    return {frozenset(port.name for port in service.ports) for service in beside}


def _gap(cluster: Cluster, monitor: Monitor, targets: list[Target]) -> Gap | None:
    """One that may supply a further target, which has the port."""
    own = monitor.resource
    if not any(applied_together(own, target.resource) for target in targets):
        return gap_for_targets(cluster, monitor)
    rest = (gap for gap in cluster.gaps if gap.rest_of == own.source)
    return next((gap for gap in rest if gap.may_supply(monitor.selects)), None)


def _finding(
    monitor: Monitor,
    port: ScrapedPort,
    targets: list[Target],
    offered: list[Field],
    *,
    is_spare: bool,
) -> Finding:
    meant, first = _meant(port, targets, offered), targets[0]
    noun = "container port" if port.on_pod else "port"
    named = port.at.text if port.by_number else f"named `{port.at.text}`"
    related = [Label(each, f"there is `{each.text}`") for each in offered[:4]]
    ports = first.spec["ports"] if isinstance(first, Service) else first.pod_spec["containers"]
    remedy = f"use one of {listing(f'`{each.text}`' for each in offered)}"
    if not offered:
        remedy = "declare the port on the container" if port.on_pod else "name the Service's port"
    return Finding(
        f"{monitor} finds no {noun} {named} on {listing(targets)}",
        at=Label(port.at, "nothing is scraped here"),
        related=related or [Label(ports, "none of these will do")],
        help=f"use `{meant.text}`" if meant else remedy,
        level=Level.NOTE if is_spare and not meant else None,
        fix=replacing(port.at, meant.text) if meant else None,
        breaks=[Breaks(monitor)],
    )


def _offered(
    targets: list[Target], cluster: Cluster, on_pod: bool, by_number: bool
) -> list[Field] | None:
    """`None` where it takes pods to tell, and the input does not show them."""
    services = [target for target in targets if isinstance(target, Service)]
    if not on_pod:
        # Hand-made endpoints have port names of their own.
        if not all(service.selector for service in services):
            return None
        return [each.root["name"] for service in services for each in service.ports if each.name]
    behind = [selected_workloads(cluster, service) for service in services]
    workloads = [target for target in targets if isinstance(target, Workload)]
    workloads += [workload for some in behind for workload in some]
    if not all(behind):
        return None
    key = "containerPort" if by_number else "name"
    return [each.root[key] for workload in workloads for each in workload.ports if each.root[key]]


def _has(port: ScrapedPort, offered: list[Field]) -> bool:
    wanted = port.at
    # Prometheus takes the name for a regular expression.
    if wanted.unresolved or not wanted.text.replace("-", "").replace("_", "").isalnum():
        return True
    # Injected sidecars bring ports of their own.
    if port.on_pod and wanted.text in PROXY_PORTS:
        return True
    return any(each.text == wanted.text or each.unresolved for each in offered)


def _meant(port: ScrapedPort, targets: list[Target], offered: list[Field]) -> Field | None:
    wanted = port.at.text
    for target in targets:
        if isinstance(target, Service) and not port.on_pod:
            for each in target.ports:
                if each.name and wanted in (each.root["port"].text, each.target.text):
                    return each.root["name"]
    return next((each for each in offered if is_typo(wanted, each.text)), None)
