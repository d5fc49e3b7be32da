"""A Service selects the pods of a workload that has a Service of its own.

It has endpoints and every pod is healthy, but requests reach the wrong application. Either the
selector was copied from the other Service, and the workload that this one is named after gets no
traffic. Or two instances share a namespace, their selectors leave out the instance label, and each
answers some of the other's requests. So do two applications whose pods have just the same labels.

Select on a label that tells the two workloads apart.
"""

from collections.abc import Hashable, Iterator, Sequence

from auditor.api import (
    Assumes,
    Breaks,
    Cluster,
    Finding,
    Label,
    Level,
    Service,
    Stage,
    Workload,
    per_cluster,
    rule,
)
from auditor.model.candidates import Candidates
from auditor.model.cluster import grouped
from auditor.model.labels import has_label, label_of
from auditor.model.relation import applied_together, name_of, stands_beside, written_together
from auditor.network import selected_workloads
from auditor.network.ports import runs_for_good
from auditor.network.selectors import selecting_services

_INSTANCE_KEYS = ("app.kubernetes.io/instance", "release")


@rule("service-selects-wrong-pods", level=Level.WARNING)
def check(cluster: Cluster) -> Iterator[Finding]:
    for service in cluster.services:
        selected = selected_workloads(cluster, service).where(runs_for_good)
        has_others = len(selected.having(name_of, service.name)) < len(selected)
        own = _workload_of_same_name(cluster, service) if has_others else None
        if own and _serves(own, service):
            suspects = _suspects(cluster, own, selected.where(_service_of, cluster))
            others = (other for other in suspects if other.resource.name != service.name)
            findings = (_finding(cluster, service, own, other) for other in others)
            if first := next(filter(None, findings), None):
                yield first


def _service_of(workload: Workload, cluster: Cluster) -> Service | None:
    named = selecting_services(cluster, workload).having(name_of, workload.resource.name)
    return named[0] if named else None


def _suspects(cluster: Cluster, own: Workload, served: Candidates[Workload]) -> Sequence[Workload]:
    """Where `own` has a Service, only another instance or a twin can be in its way."""
    if not selecting_services(cluster, own):
        return served
    for key in own.labels.keys() & _INSTANCE_KEYS:
        instances = served.where(has_label, key)
        if len(instances.having(label_of, own.labels[key], key)) < len(instances):
            return served
    return served.having(_labels, _labels(own))


def _labels(workload: Workload) -> Hashable:
    return frozenset(workload.labels.items())


def _finding(cluster: Cluster, service: Service, own: Workload, other: Workload) -> Finding | None:
    """`service` is named after `own`, and selects `other`."""
    others_service = _service_of(other, cluster)
    in_front = selecting_services(cluster, own)
    if not in_front and not any(label.unresolved for _, label in own.labels_at.items()):
        outcome = f"sends its traffic to {other}, and none to {own}"
        remedy = f"select the labels of {own}"
    # A canary shares the main Service on purpose, but its own Service picks it alone.
    elif service in in_front and others_service in in_front and (key := _instance_key(own, other)):
        outcome = f"also sends traffic to {other}, which is another instance"
        remedy = f"add `{key}: {own.labels[key]}` to the selector"
    elif service in in_front and others_service in in_front and _are_twins(own, other, service):
        outcome = f"also sends traffic to {other}, whose pods have the same labels"
        remedy = "give the pods of each a label of their own, and select on it"
    else:
        return None
    return Finding(
        f"{service} {outcome}",
        at=Label(service.spec["selector"], f"matches {other}"),
        related=[
            Label(own.labels_at, f"the labels of {own}"),
            Label(other.labels_at, f"served by {others_service}"),
        ],
        help=remedy,
        unless=[Assumes("each Service is meant for the workload of its name")],
        breaks=[Breaks(service, Stage.SERVICE_PORT)],
    )


def _instance_key(one: Workload, other: Workload) -> str | None:
    """The label that tells two instances of one namespace apart."""
    if not _share_namespace(one, other):
        return None
    shared = (key for key in _INSTANCE_KEYS if key in one.labels and key in other.labels)
    return next((key for key in shared if one.labels[key] != other.labels[key]), None)


def _are_twins(one: Workload, other: Workload, service: Service) -> bool:
    is_known = not any(label.unresolved for _, label in one.labels_at.items())
    is_alike = is_known and one.labels == other.labels
    return is_alike and _share_namespace(one, other) and _serves(other, service)


def _share_namespace(one: Workload, other: Workload) -> bool:
    """Without a namespace, they may be meant for two namespaces."""
    return written_together(one.resource, other.resource) or bool(one.namespace and other.namespace)


def _workload_of_same_name(cluster: Cluster, service: Service) -> Workload | None:
    found = [
        workload
        for workload in _by_name(cluster).get((service.namespace, service.name), ())
        if applied_together(service.resource, workload.resource)
        and stands_beside(cluster, service.resource, workload.resource)
    ]
    return found[0] if len(found) == 1 else None


@per_cluster
def _by_name(cluster: Cluster) -> dict[tuple[str | None, str], list[Workload]]:
    lasting = filter(runs_for_good, cluster.workloads)
    return grouped(lasting, lambda w: (w.namespace, w.resource.name))


def _serves(workload: Workload, service: Service) -> bool:
    targets = {port.target.text for port in service.ports}
    return any(targets & {port.name, str(port.number)} for port in workload.ports)
