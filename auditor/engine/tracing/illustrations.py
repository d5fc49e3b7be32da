"""The broken paths behind a cluster's findings, for a report that draws them."""

from collections.abc import Iterator, Sequence
from itertools import islice

from auditor.engine.results.examination import Raised
from auditor.engine.tracing.questions import Itinerary, direct, ports_of, to_service
from auditor.engine.tracing.steps import Tracer
from auditor.findings.breaks import Journey
from auditor.findings.finding import Level
from auditor.findings.trace import Trace
from auditor.model.cluster import Cluster
from auditor.model.services import Service
from auditor.model.workloads import Workload
from auditor.network.selectors import selected_workloads

_MAX_TRIED = 400  # far more than a report has room for


def broken_paths(cluster: Cluster, findings: Sequence[Raised]) -> list[Trace]:
    """For each warning and error that lies on a path, one such path."""
    grave = [(rule, found) for rule, found in findings if (found.level or rule.level) > Level.NOTE]
    if not grave:
        return []
    waiting = {id(found) for _, found in grave}
    touched = {id(label.field.document.data) for _, f in grave for label in (f.at, *f.related)}
    tracer, traces = Tracer(cluster, findings), []
    for itinerary in islice(_likely_first(cluster, touched), _MAX_TRIED):
        trace, named = tracer.follow(itinerary)
        if trace.first_broken and (shown := waiting & {id(found) for _, found in named}):
            traces.append(trace)
            waiting -= shown
        if not waiting:
            break
    return traces


def _likely_first(cluster: Cluster, touched: set[int]) -> Iterator[Itinerary]:
    def is_touched(item: Service | Workload) -> bool:
        return id(item.resource.root.value) in touched

    near = [
        service
        for service in cluster.services
        if is_touched(service) or selected_workloads(cluster, service).where(is_touched)
    ]
    clients = list(filter(is_touched, cluster.workloads))
    # A fault of the whole cluster touches no Service, and shows on the path to any.
    services = [*near, *(service for service in cluster.services[:5] if service not in near)]
    for service in services:
        yield from to_service(cluster, service, ports_of(service))
    for service in services:
        for client in clients:
            yield from (direct(Journey(service, port, client)) for port in ports_of(service))
