"""Uses of the `master` node label and taint, which kubeadm replaced with `control-plane`.

From 1.24 it removes the label, also from running nodes, and adds the new taint.
"""

from collections.abc import Iterator

from auditor.api import Assumes, AtVersion, Cluster, Doubt, Field, Label, Strength, per_cluster
from auditor.model.nodes import CONTROL_PLANE_KEYS, KEEPS_MASTER_LABEL
from auditor.model.settings import KUBERNETES_VERSION
from auditor.model.versions.kubernetes import MASTER_ROLE_RENAMED
from auditor.network.change.versions import known_kubernetes

CONTROL_PLANE, MASTER = CONTROL_PLANE_KEYS

_REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
# k3s, RKE2 and OpenShift went on setting the label.
_OTHER_DISTRIBUTIONS = (".cattle.io", ".openshift.io")
_THEIR_VERSIONS = ("+k3s", "+rke2")


def version_labels(cluster: Cluster) -> list[Label]:
    known = known_kubernetes(cluster)
    return [Label(known.at, f"the cluster runs {known.value}")] if known else []


def rename_doubts(cluster: Cluster, assumed: str) -> list[Doubt]:
    """The default of an installer whose own release is a guess does not show the version."""
    if known_kubernetes(cluster):
        return [Assumes(assumed)]
    return [Assumes(assumed), AtVersion(f"the cluster runs {MASTER_ROLE_RENAMED.releases}")]


def node_selectors(field: Field) -> Iterator[Field]:
    """The outermost fields that choose nodes, other than by preference."""
    for key, child in (*field.items(), *(("", item) for item in field)):
        name = str(key).lower()
        if name == "nodeaffinity":
            yield child[_REQUIRED]["nodeSelectorTerms"]
        elif name.endswith(("selector", "selectors")):
            yield child
        else:
            yield from node_selectors(child)


@per_cluster
def is_other_distribution(cluster: Cluster) -> bool:
    if cluster.claims(KEEPS_MASTER_LABEL):
        return True
    return any(item.group.endswith(_OTHER_DISTRIBUTIONS) for item in cluster.resources) or any(
        suffix in claim.at.text
        for claim in cluster.claims(KUBERNETES_VERSION)
        for suffix in _THEIR_VERSIONS
    )


@per_cluster
def upgraded_nodes(cluster: Cluster) -> set[str | None]:
    """Those that a dump shows to be past the change already."""
    return {
        claim.node
        for claim in cluster.claims(KUBERNETES_VERSION)
        if claim.strength is Strength.OBSERVED and MASTER_ROLE_RENAMED.holds_in(claim.value)
    }
