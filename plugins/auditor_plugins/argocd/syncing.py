"""How Argo CD applies an Application's objects, which decides what a change does."""

from auditor.model.appliers import Applier
from auditor_plugins.argocd.model import Application


def applier(application: Application) -> Applier:
    owner, policy = application.owner, application.spec["syncPolicy"]
    cascades: bool | None
    if owner.kind == "Application":
        finalizers = owner.metadata["finalizers"].texts
        cascades = any(name.startswith("resources-finalizer.") for name in finalizers) or None
    else:
        cascades = owner.spec["syncPolicy"]["preserveResourcesOnDeletion"].value is not True
    automated, options = policy["automated"], set(policy["syncOptions"].texts)
    decided = automated and not automated["prune"].unresolved
    return Applier(
        f"Argo CD's Application {application.name}",
        automated["prune"] or automated or owner.at,
        automated["prune"].value is True if decided else None,
        cascades,
        client_side=options.isdisjoint({"ServerSideApply=true", "Replace=true"}),
        forces="Force=true" in options,
    )
