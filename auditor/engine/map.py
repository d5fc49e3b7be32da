"""The `map` command, from a request to a report."""

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from auditor.documents.fields import line_in_file
from auditor.engine.audit import Audit
from auditor.engine.grouping.clusters import assembled_clusters
from auditor.engine.mapping.survey import Survey
from auditor.engine.project.request import Request, open_project
from auditor.engine.project.selection import Selection
from auditor.engine.registry import Registry
from auditor.engine.tracing.questions import NotHereError, named_node, named_ports
from auditor.engine.tracing.steps import step_of
from auditor.findings.report import Report
from auditor.findings.trace import Clients, MapEntry, NetworkMap
from auditor.model.candidates import Candidates
from auditor.model.cluster import Cluster, grouped
from auditor.model.nodes import Node
from auditor.model.services import Service, ServicePort
from auditor.model.workloads import Workload
from auditor.network.inventory.clients import admission, calls, explained
from auditor.network.inventory.entries import BACKEND, GUARDS, ROUTE, THROUGH, Entry
from auditor.network.inventory.outages import outage
from auditor.network.selectors import owners, titles
from auditor.sources.units import UsageError


class Focus(Struct, frozen=True):
    """`service` is `[NAMESPACE/]SERVICE[:PORT]`, and `without` the name of a node."""

    service: str = ""
    without: str = ""


def network_map(focus: Focus, request: Request, registry: Registry) -> Report:
    """The report has no findings, which are for `check`. Raises `UsageError`."""
    project = open_project(request, registry)
    audit = Audit(project, Selection(registry), request, registry)
    clusters = list(assembled_clusters(project, request, registry))
    maps, reasons = [], []
    for assembled in [each for each in clusters if not each.group.unused] or clusters:
        cluster = assembled.cluster
        try:
            ports = named_ports(cluster, focus.service) if focus.service else []
            node = named_node(cluster, focus.without) if focus.without else None
        except NotHereError as error:
            reasons.append(str(error))
            continue
        survey = Survey(cluster, registry)
        audit.take_in(assembled, [], survey.questions)
        if ports:
            entries = [entry for entry in survey.entries if _leads_to(entry, ports)]
        else:
            entries = [entry for entry in survey.entries if audit.asks_for(assembled, entry.at)]
        shown = [_entry(survey, entry, node) for entry in entries]
        shown.sort(key=lambda e: (not e.outside, bool(e.through), e.through, e.address, e.owner))
        clients = [group for service, port in ports for group in _clients(cluster, service, port)]
        maps.append(NetworkMap(cluster.name, shown, clients, focus.without))
    if reasons and not maps:
        raise UsageError(max(reasons, key=len))
    audit.require_input()
    return replace(audit.report(), maps=[each for each in maps if each.entries] or maps[:1])


def _leads_to(entry: Entry, ports: list[tuple[Service, ServicePort]]) -> bool:
    ends = (each for each in entry.journeys if each.proxied or entry.kind != ROUTE)
    return any(
        end.service is service and (end.port is port or not service.ports)
        for end in ends
        for service, port in ports
    )


def _entry(survey: Survey, entry: Entry, without: Node | None) -> MapEntry:
    obstacle, loss = survey.obstacle(entry), without and outage(survey.cluster, entry, without)
    return MapEntry(
        kind=entry.kind,
        outside=entry.outside,
        address=entry.address,
        owner=str(entry.owner),
        namespace=entry.owner.namespace or "",
        through=entry.aspect(THROUGH),
        fronts=entry.fronts,
        guards=entry.aspect(GUARDS),
        backend=entry.aspect(BACKEND),
        pods=entry.pods.once(titles),
        location=line_in_file(entry.at),
        step=step_of(obstacle) if obstacle else None,
        outage=step_of(loss) if loss else None,
    )


def _clients(cluster: Cluster, service: Service, port: ServicePort) -> Iterator[Clients]:
    hops = {
        client: explained(cluster, admission(cluster, client, port), port)
        for client in owners(Candidates(cluster.workloads))
    }

    def fate(client: Workload) -> tuple[str, str]:
        return hops[client].state.value, hops[client].summary

    target = f"{service}, port {port}" if port.root else str(service)
    for (state, summary), alike in sorted(
        grouped(hops, fate).items(), key=lambda g: g[0][0] != "ok"
    ):
        callers = [str(each) for each in alike if (each, port.root) in calls(cluster)]
        names = sorted(set(map(str, alike)))
        yield Clients(target, state, summary, line_in_file(hops[alike[0]].at), names, callers)
