"""Pods that belong on control-plane nodes tolerate only their former `master` taint.

From Kubernetes 1.24 kubeadm taints those nodes `node-role.kubernetes.io/control-plane`. Running
pods stay, so nothing shows until they are replaced. Then a workload that is bound to those nodes
stays pending, and a DaemonSet, such as a network agent or a DNS cache, leaves them out.

Tolerate the new taint as well. It is a note if nothing gives the cluster's version.
"""

from collections.abc import Iterator

from auditor.api import Cluster, Field, Finding, Label, Level, Spread, Workload, per_cluster, rule
from auditor.model.nodes import CONTROL_PLANE_KEYS
from auditor.model.versions.kubernetes import MASTER_ROLE_RENAMED
from auditor_rules.upgrade.node_roles import (
    CONTROL_PLANE,
    MASTER,
    is_other_distribution,
    node_selectors,
    rename_doubts,
    upgraded_nodes,
    version_labels,
)


@rule("node-taint-replaced", level=Level.WARNING)
def check(cluster: Cluster) -> Iterator[Finding]:
    if not cluster.has(MASTER_ROLE_RENAMED):
        return
    for workload in cluster.workloads:
        tolerations = list(workload.pod_spec["tolerations"])
        keys = {toleration["key"].text: toleration["key"] for toleration in tolerations}
        if MASTER not in keys or CONTROL_PLANE in keys or workload.resource.is_owned:
            continue
        if any(key.unresolved for key in keys.values()) or any(map(_tolerates_all, tolerations)):
            continue
        if not _gets_taint(cluster) or workload.pod_spec["nodeName"].text:
            continue
        selectors = list(node_selectors(workload.pod_spec))
        bound_by = next(filter(_asks_for_control_plane, selectors), None)
        everywhere = workload.spread is Spread.EVERY_NODE and not any(map(_narrows, selectors))
        if bound_by or everywhere:
            yield _finding(cluster, workload, keys[MASTER], bound_by)


def _finding(cluster: Cluster, workload: Workload, at: Field, bound_by: Field | None) -> Finding:
    """`bound_by` is what keeps the pods on control-plane nodes; `None` for a plain DaemonSet."""
    effect = "cannot be scheduled" if bound_by else "leaves out the control-plane nodes"
    needs = [Label(bound_by, "needs those nodes")] if bound_by else []
    return Finding(
        f"{workload} {effect}: it tolerates `{MASTER}`, "
        f"but from Kubernetes {MASTER_ROLE_RENAMED.first} the taint is `{CONTROL_PLANE}`",
        at=Label(at, "the former taint"),
        related=[*needs, *version_labels(cluster)],
        help=f"add a toleration of `{CONTROL_PLANE}`",
        unless=rename_doubts(cluster, "kubeadm taints the nodes"),
    )


def _asks_for_control_plane(selector: Field) -> bool:
    text = str(selector.value)
    return CONTROL_PLANE in text and "DoesNotExist" not in text and "NotIn" not in text


def _narrows(selector: Field) -> bool:
    return any(not key.endswith(("/os", "/arch")) for key, _ in selector.items()) or bool(
        list(selector)
    )


def _tolerates_all(toleration: Field) -> bool:
    return not toleration["key"].text and toleration["effect"].text in ("", "NoSchedule")


@per_cluster
def _gets_taint(cluster: Cluster) -> bool:
    """kubeadm adds the new taint only to nodes that have the old."""
    if not cluster.nodes:
        return not is_other_distribution(cluster)
    return any(
        taint.key == CONTROL_PLANE or node.name not in upgraded_nodes(cluster)
        for node in cluster.nodes
        for taint in node.taints
        if taint.key in CONTROL_PLANE_KEYS and taint.effect == "NoSchedule"
    )
