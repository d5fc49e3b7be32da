"""Finds workloads by their pods' labels without looking at them all."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from auditor.documents.fields import is_unresolved
from auditor.model.cluster import Cluster, grouped, per_cluster
from auditor.model.resources import may_share_namespace
from auditor.model.workloads import Workload
from auditor.network.labels import carries


class PodIndex:
    """`undecided` are the workloads with a label that a variable will fill in."""

    def __init__(self, workloads: Iterable[Workload]) -> None:
        self._all = list(workloads)
        self._by_label: dict[tuple[str, str | None], list[Workload]] = defaultdict(list)
        self._by_namespace = grouped(self._all, lambda workload: workload.namespace)
        self._order = {workload: place for place, workload in enumerate(self._all)}
        self.namespaces = set(self._by_namespace)
        for workload in self._all:
            for pair in workload.labels.items():
                self._by_label[pair].append(workload)
            for key in workload.added_labels:
                self._by_label[key, None].append(workload)
        self.undecided = [
            workload
            for (key, value), carriers in self._by_label.items()
            if is_unresolved(key) or is_unresolved(value)
            for workload in carriers
        ]

    def matching(self, selector: Mapping[str, str], namespace: str | None) -> list[Workload]:
        return [
            workload
            for workload in self._carriers_of_rarest(selector, 1, namespace)
            if all(carries(workload, *pair) for pair in selector.items())
        ]

    def one_short(
        self, selector: Mapping[str, str], namespace: str | None
    ) -> list[tuple[Workload, str]]:
        """The workloads that miss exactly one entry of a selector, each with its key."""
        found = []
        # Of any two entries, such a workload carries at least one.
        for workload in self._carriers_of_rarest(selector, 2, namespace):
            missed = [key for key, value in selector.items() if not carries(workload, key, value)]
            if len(missed) == 1:
                found.append((workload, missed[0]))
        return found

    def _carriers_of_rarest(
        self, selector: Mapping[str, str], count: int, namespace: str | None
    ) -> list[Workload]:
        # Many namespaces may use the same labels, and then a namespace is the shorter list.
        near = [self._by_namespace.get(each, []) for each in (namespace, None)]
        size = sum(map(len, near)) if namespace else len(self._all)
        if len(selector) >= count:
            buckets = [
                (self._by_label.get((key, value), ()), self._by_label.get((key, None), ()))
                for key, value in selector.items()
            ]
            rarest = sorted(buckets, key=lambda both: len(both[0]) + len(both[1]))[:count]
            if not namespace or sum(len(bucket) for both in rarest for bucket in both) <= size:
                carriers = dict.fromkeys(w for both in rarest for bucket in both for w in bucket)
                return [w for w in carriers if may_share_namespace(w.namespace, namespace)]
        return sorted(near[0] + near[1], key=self._order.__getitem__) if namespace else self._all


@per_cluster
def pod_index(cluster: Cluster) -> PodIndex:
    return PodIndex(cluster.workloads)
