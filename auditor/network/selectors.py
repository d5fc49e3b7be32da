"""Which pods a Service selects."""

from operator import attrgetter

from msgspec import Struct

from auditor.documents.fields import Field
from auditor.model.candidates import Candidates, inverted
from auditor.model.cluster import Cluster, per_cluster
from auditor.model.gaps import Found, Unknown
from auditor.model.label_index import pod_index
from auditor.model.labels import Mismatch, own_selector
from auditor.model.lookup import Miss, Selected, resolve
from auditor.model.services import Service
from auditor.model.workloads import Workload

_READINESS = attrgetter("readiness")


class NoPods(Struct, frozen=True):
    """`at` is the line of the Service to edit."""

    at: Field
    miss: Miss


Selection = Found[Candidates[Workload]] | NoPods | Unknown


@per_cluster
def selections(cluster: Cluster) -> dict[Service, Selection]:
    """The verdict for each Service that has a selector."""
    return {service: _select(cluster, service) for service in cluster.services if service.selector}


def selected_workloads(cluster: Cluster, service: Service) -> Candidates[Workload]:
    """Services that select the same pods share the list."""
    selection = selections(cluster).get(service)
    return selection.value if isinstance(selection, Found) else Candidates()


def running_pods(cluster: Cluster, service: Service) -> Candidates[Workload]:
    """Those of its pods that say whether they are ready."""
    return selected_workloads(cluster, service).where(_READINESS)


def owners(workloads: Candidates[Workload]) -> Candidates[Workload]:
    """Less the pods and ReplicaSets that these have made."""
    return workloads.where(_has_no_owner) or workloads


def _has_no_owner(workload: Workload) -> bool:
    return not workload.resource.is_owned


def titles(workloads: Candidates[Workload]) -> Candidates[str]:
    return Candidates(dict.fromkeys(map(str, workloads)))


def selecting_services(cluster: Cluster, workload: Workload) -> Candidates[Service]:
    return _services_by_workload(cluster).get(workload) or Candidates()


@per_cluster
def _services_by_workload(cluster: Cluster) -> dict[Workload, Candidates[Service]]:
    return inverted({each: [selected_workloads(cluster, each)] for each in cluster.services})


def _select(cluster: Cluster, service: Service) -> Selection:
    wanted = Selected(pod_index(cluster), service.selector, service.namespace)
    verdict = resolve(cluster, service.resource, wanted)
    if isinstance(verdict, Found | Unknown):
        return verdict
    if mismatch := verdict.mismatch:
        # The template is at fault, and the workload is refused for it: that is the one finding.
        refused = _agreeing_workload(mismatch)
        return Found(Candidates([refused])) if refused else NoPods(mismatch.selector_side, verdict)
    if verdict.similar:
        return NoPods(service.resource.metadata["namespace"], verdict)
    entries = list(service.selector.values())
    return NoPods(entries[0] if len(entries) == 1 else service.spec["selector"], verdict)


def _agreeing_workload(mismatch: Mismatch) -> Workload | None:
    """One whose own selector asks for the same as the Service's."""
    if not isinstance(workload := mismatch.holder, Workload):
        return None
    entry = own_selector(workload).get(mismatch.wanted.key.text)
    return workload if entry is not None and entry.text == mismatch.wanted.text else None
