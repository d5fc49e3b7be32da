"""Follows the references between Flux's own objects."""

from collections.abc import Sequence

from msgspec import Struct

from auditor.api import Cluster, Field, Found, Resource, Unknown, per_cluster
from auditor.documents.workspace import is_within, join
from auditor.model.appliers import Applier
from auditor.model.cluster import grouped
from auditor.model.lookup import Miss, Named, resolve
from auditor_plugins.deployers.flux.annotations import ANNOTATIONS
from auditor_plugins.deployers.flux.kinds import BOOTSTRAPPED, GROUPS, of_kinds
from auditor_plugins.deployers.flux.operator import Sync, syncs

_PATCHED = ("postBuild", "targetNamespace")


class Link(Struct, frozen=True, eq=False):
    """`entry` is the mapping in `owner` that has the `name`, and perhaps the `namespace`."""

    owner: Resource
    kind: str
    entry: Field

    @property
    def name(self) -> Field:
        return self.entry["name"]

    @property
    def namespace(self) -> str | None:
        written = self.entry["namespace"]
        return None if written.unresolved else written.text or self.owner.namespace

    def __str__(self) -> str:
        return f"{self.kind} {'/'.join(filter(None, (self.namespace, self.name.text)))}"


def dependencies(cluster: Cluster) -> list[Link]:
    return [
        Link(owner, owner.kind, entry)
        for owner in of_kinds(cluster, "Kustomization", "HelmRelease")
        for entry in owner.spec["dependsOn"]
        if entry["name"].text and is_active(owner)
    ]


def is_active(owner: Resource) -> bool:
    return owner.spec["suspend"].value is not True


def follow(cluster: Cluster, link: Link) -> Found[list[Resource]] | Miss | Unknown:
    """What bootstrapping makes is found, though no file may define it."""
    made = {BOOTSTRAPPED, *(sync.name for sync in syncs(cluster))}
    is_made = link.name.text in made and not link.kind.startswith("Helm")
    if is_made and not cluster.named(link.kind, link.name.text):
        return Found([])
    wanted = Named(
        link.kind,
        link.name,
        link.namespace,
        (GROUPS[link.kind],),
        resembles=lambda _: False,
        taken={link.owner.name} if link.kind == link.owner.kind else (),
        signs=roots_of(cluster, link.owner),
        written_out=True,
    )
    return resolve(cluster, link.owner, wanted)


def roots_of(cluster: Cluster, owner: Resource) -> Sequence[Resource]:
    """If the input holds all that Flux syncs beside an object: where that starts."""
    if is_synced(cluster, owner):
        return _roots(cluster)
    return [sync.owner for sync in syncs(cluster) if _holds(sync, owner)]


@per_cluster
def _roots(cluster: Cluster) -> list[Resource]:
    """A FluxInstance that is kept beside several clusters is the root of only one."""
    kustomizations = of_kinds(cluster, "Kustomization")
    own = [
        item for item in kustomizations if item.name == BOOTSTRAPPED and is_synced(cluster, item)
    ]
    return own + [s.owner for s in syncs(cluster) if any(_holds(s, k) for k in kustomizations)]


def _holds(sync: Sync, resource: Resource) -> bool:
    return is_within(resource.source, join(".", sync.path.text.lstrip("/")))


def is_synced(cluster: Cluster, resource: Resource) -> bool:
    return resource.unit in _synced_units(cluster)


@per_cluster
def _synced_units(cluster: Cluster) -> set[str]:
    return {a.unit for a in cluster.facts(Applier) if a.annotation_prefix == ANNOTATIONS.prefix}


@per_cluster
def applied_by_live_kustomizations(cluster: Cluster) -> dict[Resource, list[Resource]]:
    """Of those that Flux is seen to sync. An unseen parent may patch the others."""
    units = grouped(cluster.resources, lambda resource: resource.unit)
    appliers = {
        id(each.at.document): each.unit
        for each in cluster.facts(Applier)
        if each.at is not None and each.annotation_prefix == ANNOTATIONS.prefix
    }
    live = (each for each in of_kinds(cluster, "Kustomization") if is_synced(cluster, each))
    return {
        owner: units.get(appliers[id(owner.root.document)], [])
        for owner, *twins in grouped(live, lambda each: each.id).values()
        if id(owner.root.document) in appliers and is_active(owner)
        # Two parents may patch it differently.
        if all(twin.spec[key].value == owner.spec[key].value for twin in twins for key in _PATCHED)
    }
