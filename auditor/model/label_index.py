"""Finds workloads and Services by their labels without looking at them all."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Generic, TypeVar

from auditor.documents.fields import is_unresolved
from auditor.model.candidates import Candidates
from auditor.model.cluster import Cluster, grouped, per_cluster
from auditor.model.labels import carries
from auditor.model.resources import may_share_namespace
from auditor.model.services import Service
from auditor.model.workloads import Workload

L = TypeVar("L", Workload, Service)


class LabelIndex(Generic[L]):
    """`kind` is what a gap calls them. The `undecided` have a label that a variable fills in."""

    def __init__(self, kind: str, holders: Iterable[L]) -> None:
        self.kind = kind
        self._all: list[L] = list(holders)
        self._by_label: dict[tuple[str, str | None], list[L]] = defaultdict(list)
        self._by_namespace: dict[str | None, list[L]] = grouped(self._all, lambda h: h.namespace)
        self._order: dict[L, int] = {holder: place for place, holder in enumerate(self._all)}
        self._matching: dict[object, Candidates[L]] = {}
        self.namespaces = set(self._by_namespace)
        for holder in self._all:
            for pair in holder.labels.items():
                self._by_label[pair].append(holder)
            for key in holder.added_labels:
                self._by_label[key, None].append(holder)
        self.undecided: list[L] = [
            holder
            for (key, value), carriers in self._by_label.items()
            if is_unresolved(key) or is_unresolved(value)
            for holder in carriers
        ]

    def matching(self, selector: Mapping[str, str], namespace: str | None) -> Candidates[L]:
        if (key := (namespace, *selector.items())) not in self._matching:
            self._matching[key] = Candidates(
                holder
                for holder in self._carriers_of_rarest(selector, namespace)
                if all(carries(holder, *pair) for pair in selector.items())
            )
        return self._matching[key]

    def matching_rest(
        self, selector: Mapping[str, str], key: str, namespace: str | None
    ) -> Candidates[L]:
        """Those that carry all of a selector but one key, whether or not they carry that too."""
        return self.matching({k: value for k, value in selector.items() if k != key}, namespace)

    def _carriers_of_rarest(self, selector: Mapping[str, str], namespace: str | None) -> list[L]:
        # Many namespaces may use the same labels, and then a namespace is the shorter list.
        near = [self._by_namespace.get(each, []) for each in (namespace, None)]
        if selector:
            buckets = (
                (self._by_label.get((key, value), []), self._by_label.get((key, None), []))
                for key, value in selector.items()
            )
            written, added = min(buckets, key=lambda both: len(both[0]) + len(both[1]))
            if not namespace or len(written) + len(added) <= sum(map(len, near)):
                carriers = dict.fromkeys(written + added)
                return [h for h in carriers if may_share_namespace(h.namespace, namespace)]
        return sorted(near[0] + near[1], key=self._order.__getitem__) if namespace else self._all


@per_cluster
def pod_index(cluster: Cluster) -> LabelIndex[Workload]:
    return LabelIndex("Pod", cluster.workloads)


@per_cluster
def service_label_index(cluster: Cluster) -> LabelIndex[Service]:
    return LabelIndex("Service", cluster.services)
