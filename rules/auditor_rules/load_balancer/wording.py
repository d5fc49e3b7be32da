"""Puts a balancer's faults into words."""

from collections.abc import Iterable, Iterator

from auditor.api import Cluster, Edit, Finding, Label, Level, NotChecked, Unknown
from auditor.model.balancing import Fault, Grade
from auditor.network.balancing.allocation import refusal
from auditor.network.balancing.pools import PoolFault
from auditor.network.balancing.serving import AddressRequest

_LEVELS = {Grade.PROVEN: Level.ERROR, Grade.LIKELY: Level.WARNING, Grade.HARMLESS: Level.NOTE}


def finding(outcome: str, fault: Fault, label: str) -> Finding:
    return Finding(
        f"{outcome}: {fault.cause}",
        at=Label(fault.at, label),
        related=[Label(field, note) for field, note in fault.evidence],
        help=fault.remedy,
        level=_LEVELS[fault.grade],
        assumption=fault.assumption,
        fix=Edit(fault.at, fault.replacement) if fault.replacement else None,
    )


def refusals(
    cluster: Cluster, requests: Iterable[AddressRequest]
) -> Iterator[Finding | NotChecked]:
    for request in requests:
        service, verdict = request.service, refusal(cluster, request)
        if isinstance(verdict, Unknown):
            yield NotChecked(service.owner.id, f"the address of {service}", verdict.gap, request.at)
        elif verdict:
            label = f"{request.balancer} cannot grant this"
            yield finding(f"{service} will stay pending", verdict, label)


def pool_findings(faults: Iterable[PoolFault]) -> Iterator[Finding]:
    for found in faults:
        label = "overlaps another range" if found.overlaps else "invalid"
        yield finding(f"{found.pool.balancer} will refuse {found.pool}", found.fault, label)
