"""How one object is applied: its unit's applier, and the annotations that overrule it."""

from dataclasses import replace

from auditor.model.appliers import Applier
from auditor.model.cluster import Cluster, per_cluster
from auditor.model.resources import Resource

# Stands in where nothing in the input says what applies a unit.
ASSUMED = Applier("`kubectl apply`")

_FLUX = "kustomize.toolkit.fluxcd.io/"
_HOOKS = ("helm.sh/hook", "argocd.argoproj.io/hook")


def applier_of(cluster: Cluster, resource: Resource) -> Applier:
    applier = _by_unit(cluster).get(resource.unit, ASSUMED)
    options = _sync_options(resource)
    if "Force=true" in options or _flux_policy(resource, "force") == "enabled":
        applier = replace(applier, forces=True)
    if options & {"ServerSideApply=true", "Replace=true"}:
        applier = replace(applier, client_side=False)
    return applier


def is_assumed(applier: Applier) -> bool:
    return not applier.unit


def is_kept_on_purpose(resource: Resource) -> bool:
    return (
        resource.annotation("helm.sh/resource-policy").text == "keep"
        or "Prune=false" in _sync_options(resource)
        or _flux_policy(resource, "prune") == "disabled"
    )


def is_applied_in_place(resource: Resource) -> bool:
    """Not so a dump, nor a hook or an object without a name, which is made anew each time."""
    return (
        bool(resource.metadata["name"].text)
        and not resource.observed
        and not any(resource.annotation(name) for name in _HOOKS)
        and _flux_policy(resource, "ssa") not in ("ifnotpresent", "ignore")
    )


@per_cluster
def _by_unit(cluster: Cluster) -> dict[str, Applier]:
    return {applier.unit: applier for applier in cluster.facts(Applier)}


def _sync_options(resource: Resource) -> set[str]:
    written = resource.annotation("argocd.argoproj.io/sync-options").text
    return {option.strip() for option in written.split(",")}


def _flux_policy(resource: Resource, name: str) -> str:
    policy = resource.annotation(_FLUX + name) or resource.metadata["labels"][_FLUX + name]
    return policy.text.lower()
