"""Builds the model of one cluster from its units."""

from collections.abc import Iterator, Sequence, Set
from weakref import WeakKeyDictionary

from msgspec import Struct
from msgspec.structs import replace

from auditor.documents.fields import Field, name_pattern
from auditor.documents.source import SourceFile
from auditor.engine.grouping.destinations import OWN_CLUSTER, by_destination
from auditor.engine.grouping.inference import DEFAULT_NAME, Group
from auditor.engine.loading.loader import Loaded, Loader
from auditor.engine.registry import Registry
from auditor.model import settings
from auditor.model.cluster import Cluster
from auditor.model.core_kinds import WORKLOAD_KINDS, read_core_kinds
from auditor.model.gaps import Gap
from auditor.model.resources import Resource
from auditor.model.settings import Claim, Strength
from auditor.sources.units import (
    Blanks,
    Includes,
    LateFailures,
    Options,
    ReadsCapabilities,
    Role,
    Unit,
)
from auditor.sources.variations import Variable

PROVIDED = "Provided/"
# These say nothing of the cluster, which would count them as infrastructure.
_OF_LOADING = Blanks, Includes, LateFailures, ReadsCapabilities, Variable
_NOWHERE = Field.at(SourceFile("", "").start(), "flag")


class Assembled(Struct, frozen=True):
    group: Group
    units: Sequence[Loaded]
    cluster: Cluster
    options: Options = Options()  # those that its units were loaded with
    spared: Sequence[Loaded] = ()  # its other units, which are not loaded


class _Neighbour(Struct, frozen=True):
    """What a unit is to the clusters that it may be installed beside. There can be hundreds."""

    paths: Set[str]
    sources: Set[str]
    gaps: Sequence[Gap]
    patterns: Set[str]


_NEIGHBOURS: WeakKeyDictionary[Loaded, _Neighbour] = WeakKeyDictionary()


def assemble(
    group: Group, units: list[Loaded], loader: Loader, options: Options, taken: set[str]
) -> Iterator[Assembled]:
    """One cluster, unless an inferred group deploys to several.

    `units` are those that following the group leads to, and `taken` holds the names in use.
    """
    parts = {} if group.config else by_destination(units)
    if len(parts) < 2:
        yield _assemble(group, units, loader, options)
        return
    for destination, own in parts.items():
        # One cluster can go by both a name and an address, so the parts may supply each other.
        others = [loaded for name, some in parts.items() if name != destination for loaded in some]
        part = replace(group, alone=True, neighbours=[*group.neighbours, *others])
        if destination != OWN_CLUSTER:
            is_free = group.name == DEFAULT_NAME and destination not in taken
            name = destination if is_free else f"{group.name}: {destination}"
            part = replace(part, name=name, basis="a destination of its own", units=())
        yield _assemble(part, own, loader, options)


def alone(name: str, path: str, facts: Sequence[object], registry: Registry) -> Assembled:
    """A cluster of nothing but the facts of the package at `path`."""
    own = [fact.in_unit(path, path) if type(fact) is Resource else fact for fact in facts]
    units = [Loaded(Unit("package", path, lambda _: own, Role.PACKAGE), own, further=False)]
    group = Group(name, "a package with other values", units, alone=True)
    return Assembled(group, units, _build(group, units, [], registry))


def _assemble(group: Group, units: list[Loaded], loader: Loader, options: Options) -> Assembled:
    spared, units = [u for u in units if u.spared], [u for u in units if not u.spared]
    given = [*_installed_versions(options, units), *_forced_versions(options)]
    given += [*_provided(group), *_nearby(group)]
    cluster = _build(group, units, given, loader.registry)
    again: dict[Loaded, Loaded] = {}
    for (informed, further), batch in _to_inform(options, cluster, units).items():
        fresh = loader.load([loaded.unit for loaded in batch], informed, further=further)
        again |= zip(batch, fresh, strict=True)
    if again:
        units = [again.get(loaded, loaded) for loaded in units]
        cluster = _build(group, units, given, loader.registry)
    return Assembled(group, units, cluster, options, spared)


def _build(
    group: Group, units: Sequence[Loaded], given: list[object], registry: Registry
) -> Cluster:
    facts = [*given, *registry.operators, *registry.balancers]
    for loaded in units:
        facts += (f for f in loaded.facts if type(f) is Resource or not isinstance(f, _OF_LOADING))
    snapshot = None
    if any(u.is_file and u.resources and u.resources[0].observed for u in units):
        from auditor.engine.grouping.snapshots import Snapshot

        snapshot = Snapshot(units)
        facts = snapshot.under(facts)
    facts += read_core_kinds([fact for fact in facts if type(fact) is Resource])
    facts += [
        replace(loaded.unit.applier, unit=loaded.unit.label)
        for loaded in units
        if loaded.unit.applier
    ]
    complete = bool(group.config and group.config.complete)
    plain = Cluster(group.name, facts, complete=complete)
    facts += registry.collect("cluster_auditor_interpret", cluster=plain)
    facts = snapshot.closing_gaps(facts) if snapshot else facts
    return Cluster(group.name, facts, complete=complete, example=group.is_example)


def _to_inform(
    options: Options, cluster: Cluster, units: Sequence[Loaded]
) -> dict[tuple[Options, bool], list[Loaded]]:
    """The units that ask for more than `options` say: by the answers, and if they are further."""
    reads = {u: [fact for fact in u.facts if type(fact) is ReadsCapabilities] for u in units}
    if not (curious := {loaded: facts for loaded, facts in reads.items() if facts}):
        return {}
    version = cluster.setting(settings.KUBERNETES_VERSION)
    # What a chart itself defines or uses says nothing of the cluster before it is installed.
    others = [loaded for loaded in units if len(curious) > 1 or loaded not in curious]
    apis = {api for loaded in others for item in loaded.resources for api in _custom_apis(item)}
    batches: dict[tuple[Options, bool], list[Loaded]] = {}
    for loaded, facts in curious.items():
        informed = replace(
            options,
            kubernetes_version=version.value if version else None,
            api_versions=tuple(sorted(api for api in apis if any(f.asks(api) for f in facts))),
        )
        if informed != options:
            batches.setdefault((informed, loaded.further), []).append(loaded)
    return batches


def _custom_apis(resource: Resource) -> Iterator[str]:
    if resource.kind == "CustomResourceDefinition":
        spec = resource.spec
        kind = spec["names"]["kind"].text
        versions = [f"{spec['group'].text}/{entry['name'].text}" for entry in spec["versions"]]
    elif resource.is_custom:
        kind, versions = resource.kind, [resource.api_version]
    else:
        return
    for version in versions:
        yield from (version, f"{version}/{kind}")


def _installed_versions(options: Options, units: Sequence[Loaded]) -> Iterator[object]:
    """After a kubespray upgrade, what it installs counts for more than what ran before."""
    target = options.target
    if target is None or not target.moves_kubespray:
        return
    named = {
        settings.KUBERNETES_VERSION: target.kubernetes_version,
        settings.METALLB_VERSION: target.metallb_version,
    }
    following = [setting for setting, version in named.items() if version is None]
    for loaded in units:
        for fact in loaded.facts if loaded.unit.role is Role.INSTALLER else ():
            if isinstance(fact, Claim) and fact.setting in following:
                yield replace(fact, strength=Strength.FORCED)


def _forced_versions(options: Options) -> Iterator[object]:
    for setting, version in (
        (settings.KUBERNETES_VERSION, options.kubernetes_version),
        (settings.KUBESPRAY_VERSION, options.kubespray_version),
        (settings.METALLB_VERSION, options.metallb_version),
    ):
        if version:
            yield setting.claim(version, _NOWHERE, "a flag or the config file", Strength.FORCED)


def _provided(group: Group) -> Iterator[Gap]:
    for entry in group.config.provided if group.config else ():
        kind, *namespaces, name = entry.split("/")
        namespace = namespaces[0] if namespaces and namespaces[0] not in ("*", "-", "") else None
        # A workload's name says nothing of its pods' labels.
        makes_pods = kind in WORKLOAD_KINDS
        yield Gap(
            f"{PROVIDED}{entry}",
            "the config file says that it is provided",
            kinds=None if kind == "*" else frozenset({kind, "Pod"} if makes_pods else {kind}),
            namespace=namespace,
            names=() if makes_pods or name == "*" else (name,),
            listed=False,
        )


def _nearby(group: Group) -> Iterator[Gap]:
    own = {loaded.unit.path for loaded in group.units if not loaded.further}
    # An install's path is its deployer's, which says nothing of what it holds.
    installed = {item.source for u in group.units if u.further for item in u.resources}
    patterns: set[str] = set()
    for loaded in dict.fromkeys(group.neighbours):
        other = _NEIGHBOURS.get(loaded) or _NEIGHBOURS.setdefault(loaded, _as_neighbour(loaded))
        if own.isdisjoint(other.paths) and installed.isdisjoint(other.sources):
            yield from other.gaps
            patterns |= other.patterns
    if patterns:
        yield Gap(
            f"Cluster/{group.name}",
            "another unit has an object of that name, and may be installed beside this one",
            "list both under one cluster in cluster-auditor.toml",
            names=tuple(sorted(patterns)),
            listed=False,
        )


def _as_neighbour(loaded: Loaded) -> _Neighbour:
    unit = loaded.unit
    names = [item.name for item in loaded.defining]
    # A chart that did not render whole most likely has a Service of its own name.
    if unit.role is Role.PACKAGE and loaded.gaps:
        names.append(unit.path.rpartition("/")[2])
    patterns = set(map(name_pattern, names)) - {"*"}
    # A script or Terraform seldom says which cluster it means, and operators reuse its names.
    if unit.role is Role.INSTALL and not unit.accounts_for:
        patterns |= {f"{name_pattern(r.name)}*" for r in loaded.resources if r.is_custom} - {"**"}
    # Such as a remote chart, which may supply its namespace for other units too.
    gaps = [replace(gap, listed=False) for gap in loaded.gaps if gap.namespace]
    sources = {item.source for item in loaded.resources}
    return _Neighbour(loaded.includes or {unit.path}, sources, gaps, patterns)
