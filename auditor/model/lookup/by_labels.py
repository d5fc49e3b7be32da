"""Looks for the pods or Services that a selector picks."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from operator import attrgetter
from typing import Any, Generic

from msgspec import Struct

from auditor.documents.fields import Field, is_unresolved
from auditor.model.candidates import Candidates
from auditor.model.cluster import Cluster, per_cluster
from auditor.model.conventions import DESCRIPTIVE_KEYS
from auditor.model.doubts import Unseen
from auditor.model.gaps import NAMING_LABELS, Gap
from auditor.model.label_index import L, LabelIndex, pod_index
from auditor.model.labels import (
    Difference,
    Mismatch,
    carries,
    compare,
    has_label,
    label_of,
    satisfies,
)
from auditor.model.lookup import gaps
from auditor.model.lookup.owners import misspelt_owner, unlabelled_by_owner
from auditor.model.lookup.renames import renamed_pods
from auditor.model.lookup.verdicts import Absent, Miss, NearMiss
from auditor.model.near_miss import is_look_alike, is_typo
from auditor.model.relation import (
    applied_with,
    meant_by,
    name_of,
    nearest,
    standing_beside,
    stands_beside,
)
from auditor.model.resources import Resource, may_share_namespace, nearness
from auditor.model.services import Service
from auditor.model.workloads import Spread, Workload

# No program adds these to a running pod.
_DESCRIPTIVE_NAMES = frozenset({"app", "chart", "component", "heritage", "release", "version"})
_LABELS, _IS_OPEN = attrgetter("labels"), attrgetter("is_open")


class Selected(Struct, Generic[L], frozen=True):
    """Those of an index that carry all the `entries`. With no `namespace`, they may be in any.

    They must also meet the `expressions`. A selector that is `wide` can reach into other
    namespaces: it takes every match rather than the nearest, and one out of its reach was meant.
    """

    among: LabelIndex[L]
    entries: Mapping[str, Field]
    namespace: str | None
    expressions: Sequence[Field] = ()
    wide: bool = False

    def search(self, cluster: Cluster, by: Resource) -> "_Search[L]":
        return _Search(cluster, by, self)


class _Search(Generic[L]):
    def __init__(self, cluster: Cluster, by: Resource, wanted: Selected[L]) -> None:
        self._cluster, self._by = cluster, by
        self._index: LabelIndex[L] = wanted.among
        self._entries, self._namespace = wanted.entries, wanted.namespace
        self._expressions: Sequence[Field] = wanted.expressions
        self._is_wide: bool = wanted.wide
        self._pairs = {key: value.text for key, value in wanted.entries.items()}

    def matches(self) -> Candidates[L]:
        matching = self._matching(self._namespace)
        if self._is_wide:
            return matching
        if len(matching) == 1 and not _is_job(matching[0]) and self._stands_beside(matching[0]):
            return matching
        # A nearby Job must not displace the pods that serve.
        lasting, jobs = (self._meant(matching.having(_is_job, each)) for each in (False, True))
        if lasting and jobs:
            return matching.union(lasting, jobs)
        # A Job often shares the labels of pods that come from elsewhere.
        return lasting if lasting or (jobs and self._gaps) else jobs

    def undecided(self) -> Gap | None:
        if any(isinstance(value.value, dict | list) for value in self._entries.values()):
            return Gap(self._by.id, "its selector is not a plain mapping of labels")
        terms: list[str] = [text for each in self._expressions for text in _terms(each)]
        if any(map(is_unresolved, (*self._pairs, *self._pairs.values(), *terms))):
            return gaps.undecided(self._by.id, "a label")
        for holder in self._index.undecided:
            if may_share_namespace(holder.namespace, self._namespace) and all(
                carries(holder, key, value)
                or is_unresolved(holder.labels.get(key))
                or any(map(is_unresolved, holder.labels))
                for key, value in self._pairs.items()
            ):
                return gaps.undecided(holder.resource.id, "a label")
        return None

    @cached_property
    def _labelled_otherwise(self) -> Absent | None:
        """Pods that the input does not hold, and that are known to have other labels."""
        if self._index.kind != "Pod" or self._matching(self._namespace):
            return None
        asked = self._cluster, self._entries, self._namespace
        return renamed_pods(*asked) or unlabelled_by_owner(*asked)

    def own_gap(self) -> Gap | None:
        if self._labelled_otherwise:
            return None
        if self._gaps and self._matching(self._namespace):
            return self._gaps[0]
        labelling = self._gaps.where(_LABELS)
        known = (gap for gap in labelling if gap.is_known_to_label(self._namespace, self._pairs))
        return next(known, None)

    def any_gap(self) -> Gap | None:
        is_named = not NAMING_LABELS.isdisjoint(self._pairs)
        if alike := gaps.named_like(self._gaps, self._pairs.values()) if is_named else self._gaps:
            return alike[0]
        return self._gaps[0] if self._gaps and not self._has_own_holder() else None

    def near_miss(self, gap: Gap | None) -> Miss | None:
        if self._labelled_otherwise:
            return self._labelled_otherwise
        closest = self._closest
        if closest is None or not self._outweighs_gaps(closest):
            return misspelt_owner(self._cluster, self._entries, self._namespace, gap)
        similar = closest.holder.resource
        if closest.difference is Difference.OTHER_VALUE:
            return self._absent(similar, closest)
        corrections = {miss.holder_side.text for miss in self._misses if miss.is_typo}
        is_sure = closest.is_typo and closest.carried and len(corrections) == 1 and not self._gaps
        correction = closest.holder_side.text if is_sure else ""
        return NearMiss(similar, closest.selector_side, correction, closest)

    def presumed_gap(self) -> Gap | None:
        if self._in_other_namespace:
            return None
        empty = gaps.empty_namespace(self._cluster, self._namespace)
        return empty or (None if self._closest else gaps.without_company(self._cluster, self._by))

    def absent(self) -> Absent:
        if elsewhere := self._in_other_namespace:
            return self._absent(elsewhere, None)
        closest = self._closest
        return self._absent(closest.holder.resource if closest else None, closest)

    def _matching(self, namespace: str | None) -> Candidates[L]:
        return self._meeting_expressions(self._index.matching(self._pairs, namespace))

    def _meeting_expressions(self, holders: Candidates[L]) -> Candidates[L]:
        if not self._expressions:
            return holders
        wanted = self._expressions
        return Candidates(h for h in holders if all(satisfies(h.labels, each) for each in wanted))

    def _meant(self, holders: Candidates[L]) -> Candidates[L]:
        return holders and meant_by(self._cluster, self._by.in_namespace(self._namespace), holders)

    def _stands_beside(self, holder: Workload | Service) -> bool:
        return stands_beside(self._cluster, self._by, holder.resource)

    @cached_property
    def _gaps(self) -> Candidates[Gap]:
        """An operator labels its Services much like its pods."""
        labels = (f"{key}={value}" for key, value in self._pairs.items())
        every = self._cluster.gaps_for(self._index.kind, self._namespace, *labels)
        known = every.having(_IS_OPEN, False)
        for key, value in self._pairs.items():
            known = known.union(known.having(_owner, "", key), known.having(_owner, value, key))
        able = Candidates(gap for gap in known if gap.may_supply_pods(self._namespace, self._pairs))
        return every.union(every.having(_IS_OPEN, True), able)

    def _has_own_holder(self) -> bool:
        """Whether it comes with one of its own name, which says more than a chart's name does."""
        by, everyone = self._by, self._index.matching({}, self._namespace)
        return bool(self._gaps and applied_with(by, everyone).having(name_of, by.name))

    @cached_property
    def _misses(self) -> list[Mismatch]:
        """Of those that miss exactly one entry, all that can matter."""
        return [
            compare(holder, self._entries, key)
            for key, value in self._pairs.items()
            for holder in self._worth_comparing(key, value)
            if not carries(holder, key, value)
        ]

    def _worth_comparing(self, key: str, value: str) -> list[L]:
        """Those in which `compare` may find a likeness, and the nearest of the others."""
        rest: Candidates[L] = self._index.matching_rest(self._pairs, key, self._namespace)
        rest = self._meeting_expressions(rest)
        if not rest or self._matching(self._namespace):
            return rest
        found: set[Any] = {
            *rest.typos_for(value, label_of, key),
            *rest.overlapping(value, label_of, key),
            *rest.once(_by_value).get(value, ()),
            *rest.where(_may_be_given, key),
            *rest.having(name_of, self._by.name),
        }
        if len(self._pairs) > 1:
            plausible = standing_beside(self._cluster, self._by, rest.having(_is_job, False))
            for some in filter(
                None, (plausible.having(has_label, has, key) for has in (False, True))
            ):
                found.add(nearest(self._by, some).once(_first_by_id))
        return sorted(found, key=rest.place_of)

    @cached_property
    def _closest(self) -> Mismatch | None:
        def rank(mismatch: Mismatch) -> tuple[object, ...]:
            other = mismatch.holder.resource
            distance = [-part for part in nearness(self._by, other)]
            return mismatch.difference, other.name != self._by.name, distance, other.id

        closest = min(filter(self._is_plausible, self._misses), key=rank, default=None)
        if closest and closest.difference is Difference.LACKING and len(self._pairs) == 1:
            return Mismatch(Difference.OTHER_VALUE, closest.holder, closest.wanted, None)
        return closest

    def _is_plausible(self, mismatch: Mismatch) -> bool:
        holder = mismatch.holder
        if not mismatch.is_typo:
            # With a single entry, everything is one entry short.
            is_telling = len(self._pairs) > 1 or mismatch.difference is Difference.OTHER_KEY
            if _is_job(holder) or not (is_telling or holder.resource.name == self._by.name):
                return False
        return self._stands_beside(holder)

    def _outweighs_gaps(self, mismatch: Mismatch) -> bool:
        """A typo is proof whatever else may run; a looser likeness needs more."""
        charts = (gap.install.named_after for gap in self._gaps if gap.install)
        if any(mismatch.wanted.text in names for names in charts) and not self._has_own_holder():
            return False  # The very name of a chart is no typo.
        is_near = mismatch.difference < Difference.OTHER_VALUE
        if mismatch.is_typo or (is_near and not self._gaps):
            return True
        if self._is_wide and self._gaps:
            return False
        key, holder = mismatch.wanted.key.text, mismatch.holder
        if key in holder.added_labels:
            return True
        if not (key.startswith(DESCRIPTIVE_KEYS) or key in _DESCRIPTIVE_NAMES):
            return False
        name = holder.resource.name
        is_related = is_near or self._by.name.startswith(name)
        return name == self._by.name or (is_related and all(g.at_run_time for g in self._gaps))

    @cached_property
    def _in_other_namespace(self) -> Resource | None:
        """A match that was written beside the selector, and has no such selector of its own."""
        by = self._by
        matching = self._matching(None)
        for holder in matching if self._is_wide else applied_with(by, matching):
            if not may_share_namespace(self._namespace, namespace := holder.namespace):
                twins = () if self._is_wide else self._cluster.named_in(by.kind, by.name, namespace)
                if all(twin is by or twin.namespace != namespace for twin in twins):
                    return holder.resource
        return None

    def _absent(self, similar: Resource | None, mismatch: Mismatch | None) -> Absent:
        sign = self._in_other_namespace or self._seemingly_meant()
        if not sign and self._index.kind == "Service":
            # The pods are there, and their Service is not.
            pods = pod_index(self._cluster).matching(self._pairs, self._namespace)
            sign = next((workload.resource for workload in applied_with(self._by, pods)), None)
        things = "pods" if self._index.kind == "Pod" else f"a {self._index.kind}"
        return Absent(Unseen(f"makes such {things}", expected=bool(sign)), similar, mismatch, sign)

    def _seemingly_meant(self) -> Resource | None:
        """One of its name; or, applied with it, a look-alike or one that nothing else is for."""
        by, everyone = self._by, self._index.matching({}, self._namespace)
        beside = applied_with(by, everyone)
        spare = lasting = beside.having(_is_job, False)
        found = everyone.having(name_of, by.name)[:1]
        alike = beside.overlapping(by.name, name_of)
        found += (holder for holder in alike if is_look_alike(by.name, name_of(holder)))
        found += (holder for holder in self._labelled_alike if holder in lasting)
        if by.kind == "Service":
            spare = spare.where(_is_unserved, self._cluster)
            found += spare.having(_source, by.source)[:1]
            spare = spare.where(_declares_ports)
        first = min(found + spare[:1], key=everyone.place_of, default=None)
        return first.resource if first else None

    @cached_property
    def _labelled_alike(self) -> set[Any]:
        """Those that would match but for a prefix or suffix of one value."""
        return {
            miss.holder
            for miss in self._misses
            if miss.difference is Difference.OTHER_VALUE
            and is_look_alike(miss.wanted.text, miss.holder_side.text)
        }


def _may_be_given(holder: Workload | Service, key: str) -> bool:
    return any(key == added or is_typo(key, added) for added in holder.added_labels)


def _by_value(holders: Candidates[L]) -> dict[str, list[L]]:
    found: dict[str, list[L]] = {}
    for holder in holders:
        for value in holder.labels.values():
            found.setdefault(value, []).append(holder)
    return found


def _first_by_id(holders: Candidates[L]) -> L:
    return min(holders, key=lambda holder: holder.resource.id)


def _source(holder: Workload | Service) -> str:
    return holder.resource.source


def _is_unserved(holder: Workload | Service, cluster: Cluster) -> bool:
    return holder not in _behind_services(cluster)


def _declares_ports(holder: Workload | Service) -> bool:
    """One that declares none may well be a client, which needs no Service."""
    return isinstance(holder, Service) or bool(holder.ports)


def _terms(expression: Field) -> list[str]:
    return [expression["key"].text, *expression["values"].texts]


def _is_job(holder: Workload | Service) -> bool:
    return isinstance(holder, Workload) and holder.spread is Spread.UNTIL_DONE


@per_cluster
def _behind_services(cluster: Cluster) -> set[Workload]:
    index = pod_index(cluster)
    selected = {
        index.matching(pairs, service.namespace)
        for service in cluster.services
        if (pairs := service.selected_labels)
    }
    return {workload for some in selected for workload in some}


def _owner(gap: Gap, key: str) -> str:
    """The one value that its pods can have under a key; empty if they can have any."""
    return dict(gap.labelled).get(key, "")
