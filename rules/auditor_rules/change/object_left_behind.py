"""An object leaves the files but stays in the cluster, since its applier does not prune.

It goes on running, routing or filtering, holds its address and ports, and no later change reaches
it. One notices when a retired host name still answers, or a new Service cannot have its address.
Only kinds that bear on traffic are reported, and none that is annotated to be kept.

Delete it by hand, or switch pruning on first. It is a warning for kubespray, for Flux with
`prune: false`, for a Flux object that is removed while suspended, and for Argo CD's automated sync
without `prune`. Where the input does not show whether anything prunes, it is a note.
"""

from collections.abc import Iterator

from auditor.api import AtVersion, Cluster, Finding, Label, Level, OldLabel, Resource, change_rule
from auditor.findings.wording import listing
from auditor.model.appliers import Applier, ApplierAnnotations
from auditor.model.cluster import grouped
from auditor.model.conventions import KEEPING
from auditor.network.change.appliers import applier_of
from auditor.network.change.objects import object_changes

# What goes on serving, routing or filtering traffic. A ConfigMap that stays does no harm.
_ACTIVE_KINDS = (
    *("Service", "DaemonSet", "Deployment", "StatefulSet", "CronJob", "HelmRelease"),
    *("Ingress", "IngressClass", "Gateway", "HTTPRoute", "GRPCRoute", "TLSRoute", "TCPRoute"),
    *("NetworkPolicy", "GlobalNetworkPolicy", "CiliumNetworkPolicy"),
    *("CiliumClusterwideNetworkPolicy", "IPAddressPool", "L2Advertisement", "BGPAdvertisement"),
    *("BGPPeer", "IPPool", "ValidatingWebhookConfiguration", "MutatingWebhookConfiguration"),
)


@change_rule("object-left-behind", level=Level.WARNING)
def check(old: Cluster, new: Cluster) -> Iterator[Finding]:
    present = {applier.name: applier for applier in new.facts(Applier)}
    removed = [
        resource
        for resource in object_changes(old, new).removed
        if resource.kind in _ACTIVE_KINDS and not _is_kept_on_purpose(old, resource)
    ]
    for objects in grouped(removed, lambda resource: resource.unit).values():
        former = applier_of(old, objects[0])
        applier, gone = present.get(former.name, former), former.name not in present
        deletes = applier.cascades if gone else applier.prunes
        if deletes:
            continue
        objects.sort(key=lambda resource: _ACTIVE_KINDS.index(resource.kind))
        first, *others = (OldLabel(item.at, "no longer defined") for item in objects)
        label = OldLabel if gone else Label
        deciding = [] if applier.at is None else [label(applier.at, "decides whether it prunes")]
        yield Finding(
            f"{listing(objects)} will stay in the cluster unmanaged: "
            f"{applier} does not delete what is removed",
            at=first,
            related=[*deciding, *others],
            help=f"delete {'them' if others else 'it'} with `kubectl delete`",
            unless=[AtVersion("it is applied without pruning")] if deletes is None else [],
        )


def _is_kept_on_purpose(cluster: Cluster, resource: Resource) -> bool:
    return any(resource.annotation(key).text == value for key, value in KEEPING.items()) or any(
        annotations.keeps(resource) for annotations in cluster.facts(ApplierAnnotations)
    )
