"""How Flux, Argo CD, Helm and kubespray apply objects, which decides what a change does."""

from collections.abc import Callable, Iterator

from auditor.api import Cluster, Resource, grouped, hookimpl, per_cluster
from auditor.network.changes import Applier, Delivery

_ARGO = "argoproj.io"


@hookimpl
def cluster_auditor_interpret(cluster: Cluster) -> Iterator[Applier]:
    for delivery in cluster.facts(Delivery):
        if (read := _READERS.get(delivery.kind)) and (applier := read(cluster, delivery)):
            yield applier


def _helm(_: Cluster, delivery: Delivery) -> Applier:
    return Applier(delivery.label, "Helm", prunes=True, cascades=True)


def _kubespray(_: Cluster, delivery: Delivery) -> Applier:
    """Its `kube` module runs `kubectl apply --force`."""
    return Applier(delivery.label, "kubespray", prunes=False, cascades=False, forces=True)


def _flux(cluster: Cluster, delivery: Delivery) -> Applier | None:
    namespace, _, name = delivery.variant.rpartition("/")
    for owner in cluster.named("Kustomization", name):
        if owner.source == delivery.path and (owner.namespace or "") == namespace:
            spec = owner.spec
            prunes = spec["prune"].value if isinstance(spec["prune"].value, bool) else None
            policy = spec["deletionPolicy"].text or "MirrorPrune"
            return Applier(
                delivery.label,
                f"Flux {owner}",
                spec["prune"] or owner.at,
                prunes,
                cascades=prunes if policy == "MirrorPrune" else policy != "Orphan",
                client_side=False,
                forces=spec["force"].value is True,
            )
    return None


def _argo(cluster: Cluster, delivery: Delivery) -> Applier | None:
    named = cluster.named("Application", delivery.variant)
    owners = [owner for owner in named if owner.source == delivery.path and owner.group == _ARGO]
    owners = owners or _application_sets(cluster).get(delivery.path, [])
    if len(owners) != 1:
        return None
    (owner,) = owners
    cascades: bool | None
    if owner.kind == "Application":
        policy = owner.spec["syncPolicy"]
        finalizers = owner.metadata["finalizers"].texts
        cascades = any(name.startswith("resources-finalizer.") for name in finalizers) or None
    else:
        policy = owner.spec["template"]["spec"]["syncPolicy"]
        cascades = owner.spec["syncPolicy"]["preserveResourcesOnDeletion"].value is not True
    automated, options = policy["automated"], set(policy["syncOptions"].texts)
    decided = automated and not automated["prune"].unresolved
    return Applier(
        delivery.label,
        f"Argo CD's Application {delivery.variant}",
        automated["prune"] or automated or owner.at,
        automated["prune"].value is True if decided else None,
        cascades,
        client_side=options.isdisjoint({"ServerSideApply=true", "Replace=true"}),
        forces="Force=true" in options,
    )


@per_cluster
def _application_sets(cluster: Cluster) -> dict[str, list[Resource]]:
    return grouped(cluster.of_kind("ApplicationSet", _ARGO), lambda owner: owner.source)


_READERS: dict[str, Callable[[Cluster, Delivery], Applier | None]] = {
    **dict.fromkeys(("chart", "HelmRelease", "HelmChart"), _helm),
    "inventory": _kubespray,
    "Flux Kustomization": _flux,
    "Application": _argo,
}
