"""A Flux Kustomization applies an object that has no namespace.

Unlike kubectl, Flux does not fall back on `default`. It reports "namespace not specified", and
applies no more of the Kustomization than its definitions, such as Namespaces and CRDs.

Set `targetNamespace` in the Kustomization, or `namespace` in the kustomization file or the object.

It is reported for the common built-in kinds and Flux's own, if Flux syncs the Kustomization itself.
The API `v1beta1` is left out, as the Flux of its time ran kubectl.
"""

from collections.abc import Iterator

from auditor.api import Assumes, Cluster, Finding, Label, Level, Resource, rule
from auditor.model.core_kinds import WORKLOAD_KINDS
from auditor_plugins.deployers.flux.annotations import is_skipped
from auditor_plugins.deployers.flux.kinds import GROUPS
from auditor_plugins.deployers.flux.references import applied_by_live_kustomizations

_NAMESPACED = WORKLOAD_KINDS | {
    *("ConfigMap", "Secret", "ServiceAccount", "PersistentVolumeClaim", "Role", "RoleBinding"),
    *("Service", "Ingress", "NetworkPolicy"),
}


@rule("flux-namespace-missing", level=Level.WARNING, family="gitops")
def check(cluster: Cluster) -> Iterator[Finding]:
    for owner, objects in applied_by_live_kustomizations(cluster).items():
        if owner.spec["targetNamespace"].text or owner.api_version.endswith("/v1beta1"):
            continue
        if unplaced := list(filter(_lacks_one, objects)):
            yield Finding(
                f"Flux never applies {owner}: {unplaced[0]} has no namespace",
                at=Label(owner.at, "has no `targetNamespace`"),
                related=[Label(each.at, "has no namespace") for each in unplaced[:4]],
                help="set `targetNamespace`, or give each object a namespace",
                unless=[Assumes("no patch from outside these files gives it one")],
            )


def _lacks_one(item: Resource) -> bool:
    needs_one = GROUPS.get(item.kind) == item.group if item.is_custom else item.kind in _NAMESPACED
    written = item.metadata["namespace"]
    is_unknown = item.metadata.unresolved or written.unresolved
    is_local = item.annotation("config.kubernetes.io/local-config").text not in ("", "false")
    is_left_out = is_local or is_skipped(item)
    return needs_one and not (item.namespace or written.text or is_unknown or is_left_out)
