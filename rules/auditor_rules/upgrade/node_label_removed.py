"""A selector uses the `master` node label, which kubeadm removes in Kubernetes 1.24.

The upgrade takes the label off running nodes. A node selector or affinity then leaves its pods
pending, a MetalLB advertisement or peer stops announcing, and a Calico peering with route
reflectors ends, which withdraws every pod route. A selector that excluded those nodes admits them.

Use `node-role.kubernetes.io/control-plane`, which nodes carry from 1.20 on. It is a note if nothing
gives the cluster's version, or if another term may still match. Nothing is reported where the
inventory sets the label, or on k3s, RKE2 and OpenShift, which went on setting it.
"""

import re
from collections.abc import Iterator

from auditor.api import Cluster, Edit, Field, Finding, Label, Level, Resource, per_cluster, rule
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


@rule("node-label-removed", level=Level.WARNING)
def check(cluster: Cluster) -> Iterator[Finding]:
    if not cluster.has(MASTER_ROLE_RENAMED):
        return
    holders = [(workload.resource, workload.pod_spec) for workload in cluster.workloads]
    with_pods = {resource for resource, _ in holders}
    holders += [
        (resource, resource.spec)
        for resource in cluster.resources
        if "." in resource.group
        and resource not in with_pods
        and resource.kind != "CustomResourceDefinition"
    ]
    for resource, spec in holders:
        parts = (spec["nodeSelector"], spec["affinity"]) if resource in with_pods else (spec,)
        is_named = any(MASTER in str(part.value) for part in parts)
        if is_named and not _keeps_label(cluster) and not resource.is_owned:
            for selector in node_selectors(spec):
                for at, excludes, has_alternatives in _uses(selector):
                    # The taint still keeps pods off those nodes.
                    is_mild = has_alternatives or (excludes and resource in with_pods)
                    yield _finding(cluster, resource, at, excludes=excludes, is_mild=is_mild)


def _finding(
    cluster: Cluster, user: Resource, at: Field, *, excludes: bool, is_mild: bool
) -> Finding:
    return Finding(
        f"{user} no longer {'avoids' if excludes else 'selects'} the control-plane nodes: "
        f"from Kubernetes {MASTER_ROLE_RENAMED.first} they lack the label `{MASTER}`",
        at=Label(at, "no node has this label"),
        related=version_labels(cluster),
        help=f"use `{CONTROL_PLANE}`",
        level=Level.NOTE if is_mild else None,
        unless=rename_doubts(cluster, "kubeadm labels the nodes"),
        fix=Edit(at, at.text.replace(MASTER, CONTROL_PLANE)),
    )


def _uses(selector: Field) -> Iterator[tuple[Field, bool, bool]]:
    """Each field with the label, whether it excludes those nodes, and if other terms may match."""
    is_list = isinstance(selector.value, list)
    terms = list(selector) if is_list else [selector]
    for term in terms:
        # Within one term all must hold, so there the new label helps only to exclude.
        elsewhere = any(CONTROL_PLANE in str(other.value) for other in terms if other is not term)
        for at, excludes in _mentions(term):
            beside = CONTROL_PLANE in str(term.value) and (excludes or bool(term.text))
            if not (elsewhere or beside):
                yield at, excludes, len(terms) > 1 or "||" in term.text


def _mentions(term: Field) -> Iterator[tuple[Field, bool]]:
    label = re.escape(MASTER)
    if re.search(rf"{label}(?![\w./-])", term.text):
        negated = rf"!\s*\(?\s*(has\(\s*)?{label}|{label}\s*(!=|not\s*in)"
        yield term, re.search(negated, term.text) is not None
    for labels in (term, term["matchLabels"]):
        if isinstance(labels.value, dict) and MASTER in labels.value:
            yield labels[MASTER].key, False
    for expression in (*term["matchExpressions"], *term["match-expressions"], term):
        if expression["key"].text == MASTER:
            yield expression["key"], expression["operator"].text in ("DoesNotExist", "NotIn")


@per_cluster
def _keeps_label(cluster: Cluster) -> bool:
    return (
        is_other_distribution(cluster)
        or any(
            node.name in upgraded_nodes(cluster) if node.observed else node.labels_at[MASTER]
            for node in cluster.nodes
            if MASTER in node.labels
        )
        or any(node.doubt for node in cluster.nodes)
    )
