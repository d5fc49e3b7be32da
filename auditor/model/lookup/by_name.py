"""Looks for an object by its kind and name."""

from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from functools import cached_property

from msgspec import Struct

from auditor.documents.fields import Field, is_unresolved
from auditor.model.candidates import Candidates
from auditor.model.cluster import Cluster, per_cluster
from auditor.model.doubts import Unseen
from auditor.model.gaps import Gap
from auditor.model.lookup import gaps
from auditor.model.lookup.renames import renamed_service
from auditor.model.lookup.verdicts import Absent, Miss, NearMiss
from auditor.model.near_miss import is_look_alike
from auditor.model.relation import (
    H,
    applied_together,
    applied_with,
    meant_by,
    name_of,
    nearest,
    unit_of,
)
from auditor.model.resources import Resource


class _Habits(Struct, frozen=True):
    """Where objects of a kind usually come from.

    One that comes `with_workloads` is part of an application. Any other is shared: a controller's
    chart brings it or names it in its values, and an input without any leaves them to others.
    That one which is `kept_elsewhere` is absent says nothing, and neither do its neighbours in an
    `open_set`. A chart makes one that comes `on_request` only if its values have the kind.
    Those that come `in_families`, as `nginx` and `nginx-internal` do, look alike on purpose.
    """

    with_workloads: bool = False
    kept_elsewhere: bool = False
    open_set: bool = False
    on_request: bool = False
    in_families: bool = False


_HABITS = {
    "Service": _Habits(with_workloads=True),
    "Secret": _Habits(kept_elsewhere=True, open_set=True),
    "IngressClass": _Habits(open_set=True, in_families=True),
    "DestinationRule": _Habits(on_request=True),
}
_WRITTEN_OUT = _Habits(on_request=True, open_set=True)


class Named(Struct, frozen=True):
    """An object of one of the API `groups`. With no `namespace`, it may be in any.

    Where objects go by other names than their own, `among` holds them under those, as
    `Resource.known_as` gives them. Names that are `taken` are in use, and so no near miss.
    Any of the `signs` shows that the object was meant to be in the input.

    `resembles` picks the look-alikes of a name that may also mean something outside the cluster,
    among those that have a word in common with it, or start or end as it does.
    A spare object beside such a reference is no sign that it was meant, and neither is one of
    which `would_do` says that it could not take the place of the one that is named.

    One that is `written_out` is a manifest of its own, which a chart makes only on request.
    """

    kind: str
    name: Field
    namespace: str | None
    groups: tuple[str, ...] = ("",)
    resembles: Callable[[Resource], bool] | None = None
    among: Cluster | None = None
    taken: Container[str] = ()
    signs: Sequence[Resource] = ()
    written_out: bool = False
    would_do: Callable[[Resource], bool] | None = None

    def search(self, cluster: Cluster, by: Resource) -> "_Search":
        return _Search(cluster, by, self)


class _Search:
    def __init__(self, cluster: Cluster, by: Resource, wanted: Named) -> None:
        self._cluster, self._by, self._wanted = cluster, by, wanted
        self._kind, self._name, self._namespace = wanted.kind, wanted.name.text, wanted.namespace
        self._habits = _WRITTEN_OUT if wanted.written_out else _HABITS.get(wanted.kind, _Habits())
        self._among = wanted.among or cluster

    def matches(self) -> Candidates[Resource]:
        found = _named(self._among, self._kind, self._wanted.groups, self._name, self._namespace)
        if len(found) < 2:
            return found
        return meant_by(self._among, self._by.in_namespace(self._namespace), found) or found

    def undecided(self) -> Gap | None:
        if self._wanted.name.unresolved or self._neighbours.where(_has_hidden_name):
            return gaps.undecided(self._by.id, f"a {self._kind}'s name")
        return None

    @cached_property
    def _renamed(self) -> Absent | None:
        is_service = self._kind == "Service"
        return renamed_service(self._cluster, self._name, self._namespace) if is_service else None

    def own_gap(self) -> Gap | None:
        if self._renamed:
            return None
        gap = self._cluster.gap_for(self._kind, self._namespace, self._name)
        if gap and gap.names:
            return gap
        if self._habits.with_workloads or self._wanted.written_out:
            return None
        return gaps.mentioning(self._cluster, self._name, self._namespace)

    def any_gap(self) -> Gap | None:
        cluster, kind, namespace = self._cluster, self._kind, self._namespace
        if self._habits.on_request:
            return cluster.gap_for(kind, namespace) or gaps.mentioning(cluster, kind, namespace)
        every = cluster.gaps_for(kind, namespace, self._name)
        alike = gaps.named_like(every, [self._name]) if every and kind == "Service" else every
        gap = next(filter(self._may_come_from, alike), None)
        if not gap and every and not self._has_own_workload():
            gap = next(filter(self._may_come_from, every), None)
        # A chart that repeats the name of an object in the input would say so in its values.
        if gap or self._habits.with_workloads or self._habits.kept_elsewhere or self._elsewhere:
            return gap
        return gaps.unseen_installation(cluster, kind, namespace)

    def near_miss(self, gap: Gap | None) -> Miss | None:
        if self._renamed:
            return self._renamed
        name, namespace = self._wanted.name, self._namespace
        typos = self._free(self._neighbours.typos_for(self._name, name_of))
        if meant := self._nearest(typos):
            is_sure = not gap and len({item.name for item in typos}) == 1
            return NearMiss(meant, name, meant.name if is_sure else "")
        typos = Candidates(self._elsewhere.typos_for(namespace or "", _namespace_of))
        if meant := self._nearest(typos):
            # A namespace that runs something is no typo.
            is_typed = not gaps.runs_workloads(self._cluster, namespace)
            return (
                NearMiss(meant, name) if is_typed else Absent(self._unseen(True), meant, sign=meant)
            )
        return None

    def presumed_gap(self) -> Gap | None:
        cluster, by, namespace = self._cluster, self._by, self._namespace
        if not self._habits.with_workloads:
            return None if self._elsewhere else self._left_to_others()
        # A route that reaches into another namespace is not expected to bring that one's Services.
        is_local = namespace in (by.namespace, None) or not by.namespace
        beside = is_local and self._neighbours.having(unit_of, by.unit)
        is_at_hand = beside or self._elsewhere.having(unit_of, by.unit)
        # An object of that very name in the same folder is the one that was meant.
        is_at_hand = is_at_hand or applied_with(by, self._elsewhere)
        if empty := None if is_at_hand else gaps.empty_namespace(cluster, namespace):
            return empty
        return gaps.snippet(cluster, by) if namespace is None and not self._elsewhere else None

    def absent(self) -> Absent:
        alike = self._look_alikes()
        sign = next(self._signs(alike), None)
        return Absent(self._unseen(bool(sign)), self._nearest(self._elsewhere or alike), sign=sign)

    def _may_come_from(self, gap: Gap) -> bool:
        return gap.may_supply(self._kind, self._namespace, self._name)

    def _has_own_workload(self) -> bool:
        """Whether a workload of that name comes with it, which says more than a chart's name."""
        workloads = gaps.workloads_in(self._cluster, self._namespace)
        return bool(applied_with(self._by, workloads).having(name_of, self._name))

    def _left_to_others(self) -> Gap | None:
        cluster, by, kind = self._cluster, self._by, self._kind
        if self._habits.on_request and self._wanted.signs:
            return None
        if self._habits.kept_elsewhere and self._look_alikes():
            return None
        others = _of_kind(cluster, kind, self._wanted.groups, None)
        if not others or self._habits.kept_elsewhere:
            has_some = others or self._neighbours
            return gaps.none_of_kind(kind, f"{kind} of that name" if has_some else "")
        if self._namespace and (empty := gaps.empty_namespace(cluster, self._namespace)):
            return empty
        # The others show what a cluster has only if the input runs something there, or if just one
        # of them comes with the reference, which must then mean it.
        if cluster.workloads and (by.namespace or not gaps.stands_alone(cluster, by)):
            return None
        if (own := applied_with(by, others)) and own.having(name_of, own[0].name) is own:
            return None
        return gaps.none_of_kind(kind, f"{kind} of that name, and no application that needs it")

    def _signs(self, alike: list[Resource]) -> Iterator[Resource]:
        cluster, by = self._cluster, self._by
        yield from self._elsewhere
        if not self._habits.in_families:
            yield from (item for item in alike if applied_together(by, item))
        yield from self._wanted.signs
        own = applied_with(by, self._neighbours)
        if not self._habits.with_workloads:
            yield from () if self._habits.open_set else own
            return
        for workload in self._overlapping(gaps.workloads_in(cluster, self._namespace)):
            item = workload.resource
            is_alike = self._resembles(item) and applied_together(by, item)
            if is_alike or item.name == self._name:
                yield item
        if not self._wanted.resembles:
            yield from filter(self._wanted.would_do, own.where(_is_unrouted, cluster))

    def _resembles(self, item: Resource) -> bool:
        resembles = self._wanted.resembles
        return resembles(item) if resembles else is_look_alike(self._name, item.name)

    def _unseen(self, expected: bool) -> Unseen:
        does = f"creates the {self._kind}"
        return Unseen(does, expected=expected, absent_kind=self._kind, absent_name=self._name)

    def _overlapping(self, items: Candidates[H]) -> list[H]:
        return items.overlapping(self._name, name_of, words=bool(self._wanted.resembles))

    def _look_alikes(self) -> Candidates[Resource]:
        return self._free(filter(self._resembles, self._overlapping(self._neighbours)))

    def _free(self, neighbours: Iterable[Resource]) -> Candidates[Resource]:
        """Those that the name may be a mistake for."""
        free = (item for item in neighbours if item.name not in self._wanted.taken)
        is_near = self._habits.kept_elsewhere
        return Candidates(item for item in free if not is_near or applied_together(self._by, item))

    @cached_property
    def _neighbours(self) -> Candidates[Resource]:
        return _of_kind(self._among, self._kind, self._wanted.groups, self._namespace)

    @cached_property
    def _elsewhere(self) -> Candidates[Resource]:
        return _named(self._among, self._kind, self._wanted.groups, self._name, None)

    def _nearest(self, resources: Candidates[Resource]) -> Resource | None:
        return nearest(self._by, resources).once(_last_by_name) if resources else None


def _last_by_name(resources: Candidates[Resource]) -> Resource:
    return max(resources, key=name_of)


def _namespace_of(resource: Resource) -> str:
    return resource.namespace or ""


def _has_hidden_name(resource: Resource) -> bool:
    return is_unresolved(resource.name) or resource.at.unresolved


def _is_unrouted(resource: Resource, cluster: Cluster) -> bool:
    return resource.name not in _routed_names(cluster)


@per_cluster
def _named(
    cluster: Cluster, kind: str, groups: tuple[str, ...], name: str, namespace: str | None
) -> Candidates[Resource]:
    named = cluster.named_in(kind, name, namespace)
    return Candidates([item for item in named if item.group in groups])


@per_cluster
def _of_kind(
    cluster: Cluster, kind: str, groups: tuple[str, ...], namespace: str | None
) -> Candidates[Resource]:
    if namespace is None:
        return Candidates(cluster.of_kind(kind, *groups))
    every = _of_kind(cluster, kind, groups, None)
    return Candidates(every.having(_namespace_of, namespace) + every.having(_namespace_of, ""))


@per_cluster
def _routed_names(cluster: Cluster) -> set[str]:
    return {backend.name.text for route in cluster.routes for backend in route.backends}
