"""How one object is applied: its unit's applier, and the annotations that overrule it."""

from auditor.model.appliers import Applier, ApplierAnnotations
from auditor.model.cluster import Cluster, per_cluster
from auditor.model.conventions import HELM_HOOK
from auditor.model.resources import Resource

# Stands in where nothing in the input says what applies a unit.
ASSUMED = Applier("`kubectl apply`", client_side=None)


def applier_of(cluster: Cluster, resource: Resource) -> Applier:
    applier = _by_unit(cluster).get(resource.unit, ASSUMED)
    for annotations in cluster.facts(ApplierAnnotations):
        # Where the applier is not known, an annotation shows which it is.
        if is_assumed(applier) or applier.annotation_prefix == annotations.prefix:
            applier = annotations.overrule(applier, resource)
    return applier


def is_assumed(applier: Applier) -> bool:
    return not applier.unit


def is_applied_in_place(cluster: Cluster, resource: Resource) -> bool:
    """Not so a dump, nor a hook or an object without a name, which is made anew each time."""
    return (
        bool(resource.metadata["name"].text)
        and not resource.observed
        and not resource.annotation(HELM_HOOK)
        and not any(each.never_updates(resource) for each in cluster.facts(ApplierAnnotations))
    )


@per_cluster
def _by_unit(cluster: Cluster) -> dict[str, Applier]:
    return {applier.unit: applier for applier in cluster.facts(Applier)}
