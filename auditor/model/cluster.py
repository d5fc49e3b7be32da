"""Everything known about one cluster."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property, wraps
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

from msgspec import Struct

from auditor.documents.fields import Field
from auditor.model.candidates import Candidates
from auditor.model.doubts import AtVersion
from auditor.model.gaps import Gap
from auditor.model.invocation import Invocation
from auditor.model.nodes import Node
from auditor.model.releases import Release
from auditor.model.resources import Resource, may_share_namespace, nearness
from auditor.model.services import Route, Service
from auditor.model.settings import Claim, Setting, Strength
from auditor.model.versions import Behaviour, Version
from auditor.model.workloads import Container, Workload

T = TypeVar("T")


class AppliedLast(Struct, frozen=True):
    """A fact: a change adds or edits these objects, while the others run already."""

    resources: frozenset[Resource]


class Cluster:
    """Facts by type. A plugin may add facts of its own types and read them back with `facts`.

    `complete` is the user's word that nothing runs there which the input does not account for.
    An `example` is meant for no cluster in particular.
    """

    def __init__(
        self, name: str, facts: Iterable[object], *, complete: bool = False, example: bool = False
    ) -> None:
        self.name, self.complete, self.example = name, complete, example
        self._facts: dict[type, list[Any]] = defaultdict(list)
        self._derived: dict[object, Any] = {}
        self._gaps_in: dict[str | None, Candidates[Gap]] = {}
        self._invocations: dict[Container, Invocation] = {}
        for fact in facts:
            self._facts[type(fact)].append(fact)

    def with_facts(self, facts: Iterable[object]) -> "Cluster":
        """The same cluster, with these facts instead."""
        return Cluster(self.name, facts, complete=self.complete, example=self.example)

    def about(self, resource: Resource, work: Callable[..., T], *given: Hashable) -> T:
        """`work(self, *given)`. If it asks nothing of the cluster, its answer is kept for all that
        have this object. So give it nothing but the object's own, and let it return no generator.
        """
        kept = resource.once(_answers)
        if (key := (work, *given)) in kept:
            return cast(T, kept[key])
        watched = _Watched(self)
        answer = work(watched, *given)
        if not watched.was_asked:
            kept[key] = answer
        return answer

    def facts(self, kind: type[T]) -> Sequence[T]:
        return self._facts.get(kind, ())

    @property
    def fact_types(self) -> Iterable[type]:
        return self._facts.keys()

    @property
    def resources(self) -> Sequence[Resource]:
        return self.facts(Resource)

    @property
    def workloads(self) -> Sequence[Workload]:
        return self.facts(Workload)

    @property
    def services(self) -> Sequence[Service]:
        return self.facts(Service)

    @property
    def routes(self) -> Sequence[Route]:
        return self.facts(Route)

    @property
    def gaps(self) -> Sequence[Gap]:
        return self.facts(Gap)

    @cached_property
    def nodes(self) -> Sequence[Node]:
        """Each machine once: a Node read from the cluster stands in for its inventory host."""
        nodes: dict[str, Node] = {}
        observed_addresses: set[str] = set()
        for node in sorted(self.facts(Node), key=lambda node: not node.observed):
            if node.observed:
                observed_addresses.update(node.addresses)
            if node.observed or observed_addresses.isdisjoint(node.addresses):
                nodes.setdefault(node.name, node)
        return sorted(nodes.values(), key=lambda node: node.name)

    def apply_order(self, resource: Resource) -> tuple[bool, bool, str]:
        """A sort key. What the cluster has granted already stays, and a later claim is refused."""
        is_new = any(resource in fact.resources for fact in self.facts(AppliedLast))
        return not resource.observed, is_new, resource.source

    def of_kind(self, kind: str, *groups: str) -> list[Resource]:
        """Objects of a kind in any of the API groups; with none given, in the core group."""
        wanted = groups or ("",)
        return [item for item in self._by_kind.get(kind, ()) if item.group in wanted]

    def services_of_type(self, service_type: str) -> Sequence[Service]:
        return self._services_by_type.get(service_type, ())

    def config_maps_with(self, key: str) -> Sequence[Resource]:
        """Those whose `data` has this key."""
        return self._config_maps_by_key.get(key, ())

    def running(self, word: str) -> Sequence[tuple[Workload, Container]]:
        """The containers whose image has a word in it, each with its workload."""
        return [
            (workload, container) for image, workload, container in self._images if word in image
        ]

    def releases(self, chart: str) -> list[Release]:
        return [release for release in self.facts(Release) if release.chart_name == chart]

    def unrendered(self, chart: str | None = None) -> list[Release]:
        """The releases of which only the values are known: those of one chart, or all."""
        releases = self.facts(Release) if chart is None else self.releases(chart)
        return [release for release in releases if not release.rendered]

    def release_outlining(self, resource: Resource) -> Release | None:
        """The one for whose object this stands in, so that its values may say more."""
        return next((each for each in self.facts(Release) if each.outlines(resource)), None)

    def named(self, kind: str, name: str) -> Sequence[Resource]:
        """Every object of this kind and name, in any namespace."""
        return self._by_name.get((kind, name), ())

    def named_in(self, kind: str, name: str, namespace: str | None) -> Sequence[Resource]:
        """Those of `named` that may be in a namespace."""
        everywhere = self.named(kind, name)
        if namespace is None or len(everywhere) < 2:
            return [item for item in everywhere if may_share_namespace(item.namespace, namespace)]
        return [item for ns in (namespace, None) for item in self._by_id.get((kind, ns, name), ())]

    def referenced(
        self, by: Resource, kind: str, name: str, namespace: str | None = None
    ) -> Resource | None:
        """The object that `by` means by this kind and name; by default in its own namespace."""
        namespace = namespace or by.namespace
        named = self.named_in(kind, name, namespace)
        if len(named) == 1:
            return named[0]
        return max(
            named,
            key=lambda item: (item.namespace == namespace, nearness(by, item)),
            default=None,
        )

    def invocation(self, workload: Workload, container: Container) -> Invocation:
        def config_map(name: str) -> Field | None:
            found = self.referenced(workload.resource, "ConfigMap", name)
            return found.root["data"] if found else None

        if container not in self._invocations:
            self._invocations[container] = Invocation(workload, container, config_map)
        return self._invocations[container]

    def has(self, behaviour: Behaviour) -> bool:
        """At the version that the cluster runs; where nothing says which, at the newest."""
        claim: Claim[Version] | None = self.setting(Setting(behaviour.product))
        return behaviour.holds_in(claim.value if claim else None)

    def version_doubts(self, behaviour: Behaviour) -> list[AtVersion]:
        """For a finding that holds only with this behaviour. None if the input shows a version."""
        if self.setting(Setting(behaviour.product)):
            return []
        return [AtVersion(f"the cluster runs {behaviour.releases}")]

    def claims(self, setting: Setting[T]) -> list[Claim[T]]:
        """Strongest first; of equal ones, those about the whole cluster first."""
        return self._claims.get(setting, [])

    def setting(self, setting: Setting[T]) -> Claim[T] | None:
        """The strongest claim."""
        return next(iter(self.claims(setting)), None)

    def strongest(self, setting: Setting[T]) -> list[Claim[T]]:
        """The strongest claim and its equals."""
        claims = self.claims(setting)
        return [claim for claim in claims if claim.strength == claims[0].strength]

    def claimed(self, setting: Setting[tuple[T, ...]]) -> list[T]:
        """The entries of every claim, for a setting that is a list."""
        return [entry for claim in self.claims(setting) for entry in claim.value]

    def stated(self, setting: Setting[T]) -> Claim[T] | None:
        """The strongest claim, unless it is only a default."""
        claim = self.setting(setting)
        return claim if claim and claim.strength > Strength.DEFAULT else None

    def gap_for(
        self, kind: str, namespace: str | None = None, name: str | None = None
    ) -> Gap | None:
        """The narrowest gap that may supply such an object."""
        gaps = self.gaps_for(kind, namespace, *(() if name is None else (name,)))
        return next((gap for gap in gaps if gap.may_supply(kind, namespace, name)), None)

    def gaps_for(self, kind: str, namespace: str | None, *names: str) -> Candidates[Gap]:
        """Those that may supply such an object under some name, narrowest first.

        Given `names`, or labels as `key=value`, it leaves out most of those that fit none.
        """
        gaps = self.gaps_in(namespace).where(Gap.may_supply, kind, namespace)
        return gaps.mentioned(names, Gap.words) if names else gaps

    def gaps_in(self, namespace: str | None) -> Candidates[Gap]:
        """The gaps that reach into a namespace, narrowest first."""
        if namespace not in self._gaps_in:
            own, wide = (self._gaps_by_namespace.get(each, []) for each in (namespace, None))
            found = self._narrowest_gaps_first if namespace is None else own + wide
            self._gaps_in[namespace] = Candidates(found)
        return self._gaps_in[namespace]

    @cached_property
    def _narrowest_gaps_first(self) -> list[Gap]:
        return sorted(self.gaps, key=lambda gap: (not (gap.names or gap.labels), gap.subject))

    @cached_property
    def _gaps_by_namespace(self) -> dict[str | None, list[Gap]]:
        return grouped(self._narrowest_gaps_first, lambda gap: gap.namespace)

    @cached_property
    def _by_kind(self) -> dict[str, list[Resource]]:
        return grouped(self.resources, lambda resource: resource.kind)

    @cached_property
    def _by_name(self) -> dict[tuple[str, str], list[Resource]]:
        return grouped(self.resources, lambda resource: (resource.kind, resource.name))

    @cached_property
    def _services_by_type(self) -> dict[str, list[Service]]:
        return grouped(self.services, lambda service: service.type)

    @cached_property
    def _config_maps_by_key(self) -> dict[str, list[Resource]]:
        index: dict[str, list[Resource]] = {}
        for config_map in self.of_kind("ConfigMap"):
            for key, _ in config_map.root["data"].items():
                index.setdefault(key, []).append(config_map)
        return index

    @cached_property
    def _images(self) -> list[tuple[str, Workload, Container]]:
        return [
            (c.image.text, workload, c) for workload in self.workloads for c in workload.containers
        ]

    @cached_property
    def _by_id(self) -> dict[tuple[str, str | None, str], list[Resource]]:
        return grouped(self.resources, lambda item: (item.kind, item.namespace, item.name))

    @cached_property
    def _claims(self) -> dict[Setting[Any], list[Claim[Any]]]:
        strongest_first = sorted(self.facts(Claim), key=lambda c: (-c.strength, c.node is not None))
        return grouped(strongest_first, lambda claim: claim.setting)


class _Watched:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster, self.was_asked = cluster, False

    def __getattr__(self, name: str) -> object:
        self.was_asked = True
        return getattr(self._cluster, name)


def _answers(_: Resource) -> dict[Hashable, object]:
    return {}


K = TypeVar("K")
P = ParamSpec("P")


def grouped(items: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    """Items by key, each group in its first order."""
    groups: dict[K, list[T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def pair_off(
    old: Sequence[T],
    new: Sequence[T],
    key: Callable[[T], Hashable],
    pairs: dict[int, int],
    may_be: Callable[[T, T], bool] = lambda _old, _new: True,
) -> None:
    """Adds to the `pairs` of a new and an old index, for those that are left and have equal keys.

    A key of `None` pairs with nothing.
    """
    taken, waiting = set(pairs.values()), defaultdict[Hashable, deque[int]](deque)
    for index, item in enumerate(old):
        if index not in taken:
            waiting[key(item)].append(index)
    waiting.pop(None, None)
    for index, item in enumerate(new):
        if index not in pairs and (alike := waiting.get(key(item))):
            partner = next((each for each in alike if may_be(old[each], item)), None)
            if partner is not None:
                alike.remove(partner)
                pairs[index] = partner


def per_cluster(
    derive: Callable[Concatenate[Cluster, P], T],
) -> Callable[Concatenate[Cluster, P], T]:
    """Compute an index or verdict once for each cluster, however many rules ask for it.

    With further arguments, which are positional and hashable, it is computed once for each.
    """

    @wraps(derive)
    def cached(cluster: Cluster, /, *given: P.args, **_: P.kwargs) -> T:
        key = (derive, *given) if given else derive
        if key not in cluster._derived:
            cluster._derived[key] = derive(cluster, *given)  # type: ignore[call-arg]
        result: T = cluster._derived[key]
        return result

    return cached
