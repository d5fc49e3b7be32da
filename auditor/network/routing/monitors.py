"""Which Services or pods a monitor selects."""

import re
from collections.abc import Sequence
from itertools import chain
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from auditor.documents.fields import Field
from auditor.model.candidates import Candidates
from auditor.model.cluster import Cluster, per_cluster
from auditor.model.gaps import Found, Gap, Unknown
from auditor.model.label_index import pod_index, service_label_index
from auditor.model.labels import LabelSelector, compare
from auditor.model.lookup import Absent, Miss, NearMiss, Selected, resolve
from auditor.model.lookup.gaps import presumed
from auditor.model.monitors import Monitor
from auditor.model.relation import applied_together
from auditor.model.resources import UNKNOWN_NAMESPACE
from auditor.model.services import Service
from auditor.model.workloads import Workload

Target = Service | Workload

# Of the Service default/kubernetes, which every cluster has.
_API_SERVICE_LABELS = {"component": "apiserver", "provider": "kubernetes"}


class NoTargets(Struct, frozen=True):
    """`at` is the line to edit. `by_pod_labels` says that it selects what the Service does."""

    at: Field
    miss: Miss
    by_pod_labels: bool = False


@per_cluster
def monitor_targets(
    cluster: Cluster,
) -> dict[Monitor, Found[Candidates[Target]] | NoTargets | Unknown]:
    return {monitor: _select(cluster, monitor) for monitor in cluster.facts(Monitor)}


def gap_for_targets(cluster: Cluster, monitor: Monitor) -> Gap | None:
    """One that may supply something which the monitor selects."""
    searches = (each.search(cluster, monitor.resource) for each in _wanted(cluster, monitor))
    return next(filter(None, (search.any_gap() for search in searches)), None)


def _wanted(cluster: Cluster, monitor: Monitor) -> Sequence[Selected[Workload] | Selected[Service]]:
    selector = LabelSelector(monitor.selector)
    entries, expressions = selector.entries, selector.expressions
    return [
        Selected(pod_index(cluster), entries, namespace, expressions, wide=True)
        if monitor.selects == "Pod"
        else Selected(service_label_index(cluster), entries, namespace, expressions, wide=True)
        for namespace in monitor.namespaces
    ]


def _select(cluster: Cluster, monitor: Monitor) -> Found[Candidates[Target]] | NoTargets | Unknown:
    wanted = _wanted(cluster, monitor)
    verdicts = [resolve(cluster, monitor.resource, each) for each in wanted]
    lists: list[Candidates[Any]] = [each.value for each in verdicts if isinstance(each, Found)]
    if lists:
        return Found(lists[0] if len(lists) == 1 else Candidates(dict.fromkeys(chain(*lists))))
    in_reach: list[Target] = [t for each in wanted for t in each.among.matching({}, each.namespace)]
    if found := [target for target in in_reach if _matches_respelt(monitor, target)]:
        return Found(Candidates(found))
    if gap := _api_server(cluster, monitor):
        return Unknown(gap)
    misses = [each for each in verdicts if isinstance(each, Miss)]
    for miss in misses:
        if miss.mismatch and miss.mismatch.is_typo:
            return NoTargets(miss.mismatch.wanted, miss)
    if not gap_for_targets(cluster, monitor) and (mistaken := _by_pod_labels(monitor, in_reach)):
        return mistaken
    unknown = next((each for each in verdicts if isinstance(each, Unknown)), None)
    return unknown or _without_typo(cluster, monitor, misses)


def _without_typo(cluster: Cluster, monitor: Monitor, misses: list[Miss]) -> NoTargets | Unknown:
    own, selector = monitor.resource, monitor.selector
    for miss in misses:
        if not (similar := miss.similar):
            continue
        if miss.mismatch is None:
            return NoTargets(monitor.namespaces_at or own.at, miss)
        is_telling = isinstance(miss, NearMiss) and len(LabelSelector(selector).entries) > 1
        if similar.name == own.name or (is_telling and applied_together(own, similar)):
            return NoTargets(miss.mismatch.wanted, miss)
    if gap := _shared_namespace(cluster, monitor):
        return Unknown(gap)
    miss = misses[0]
    if isinstance(miss, Absent):
        miss = replace(miss, similar=None, mismatch=None)
    return NoTargets(selector["matchLabels"] or selector, miss)


def _matches_respelt(monitor: Monitor, target: Target) -> bool:
    """Prometheus turns all punctuation in a key into `_`, so it takes `a.b/c` for `a-b-c`."""
    if monitor.resource.spec["selectorMechanism"].text == "RoleSelector":
        return False
    labels, selector = target.labels, LabelSelector(monitor.selector)
    keys = {re.sub(r"\W", "_", key): key for key in selector.entries.keys() - labels.keys()}
    respelt = {keys.get(re.sub(r"\W", "_", key), key): value for key, value in labels.items()}
    return respelt != labels and not selector.unmet(respelt)


def _by_pod_labels(monitor: Monitor, in_reach: list[Target]) -> NoTargets | None:
    entries = LabelSelector(monitor.selector).entries
    for service in (target for target in in_reach if isinstance(target, Service)):
        selects = {(key, value.text) for key, value in service.selector.items()}
        unmet = LabelSelector(monitor.selector).unmet(service.labels)
        missed = [entry.key.text for entry in unmet if entry.key.text in entries]
        if missed and all((key, value.text) in selects for key, value in entries.items()):
            mismatch = compare(service, entries, missed[0])
            miss = NearMiss(service.resource, mismatch.wanted, mismatch=mismatch)
            return NoTargets(mismatch.wanted, miss, by_pod_labels=True)
    return None


def _api_server(cluster: Cluster, monitor: Monitor) -> Gap | None:
    is_in_reach = monitor.selects == "Service" and not {"default", None}.isdisjoint(
        monitor.namespaces
    )
    if is_in_reach and not LabelSelector(monitor.selector).unmet(_API_SERVICE_LABELS):
        return cluster.gap_for("Service", "default", "kubernetes")
    return None


def _shared_namespace(cluster: Cluster, monitor: Monitor) -> Gap | None:
    at = monitor.namespaces_at
    is_own = at["any"].value is not True and set(at["matchNames"].texts) <= {UNKNOWN_NAMESPACE}
    for namespace in monitor.namespaces:
        if namespace == "kube-system" or (namespace is None and not is_own):
            reason = "it looks in namespaces that hold more than the input shows"
            remedy = "add `kubectl get services -o yaml`"
            return presumed(cluster, Gap(f"Namespace/{namespace or '-'}", reason, remedy))
    return None
