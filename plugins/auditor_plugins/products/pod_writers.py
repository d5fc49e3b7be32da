"""Workloads that are allowed to make pods or change their labels."""

from collections.abc import Iterator

from auditor.api import Cluster, Field, Gap, Resource, hookimpl
from auditor.model.cluster import grouped
from auditor.model.resources import may_share_namespace

_RBAC = "rbac.authorization.k8s.io"
_WRITES = frozenset({"*", "create", "patch", "update"})
_POD_MAKERS = frozenset({"*", "deployments", "statefulsets", "daemonsets"})
_BUILT_IN_WRITERS = ("cluster-admin", "admin", "edit")


@hookimpl
def cluster_auditor_interpret(cluster: Cluster) -> Iterator[Gap]:
    """A gap covers the workload's namespace. Elsewhere, custom resources tell what it makes."""
    accounts = grouped(_writing_subjects(cluster), lambda subject: subject[0])
    for workload in cluster.workloads if accounts else ():
        account = workload.service_account or "default"
        if any(may_share_namespace(ns, workload.namespace) for _, ns in accounts.get(account, ())):
            yield Gap(
                workload.resource.id,
                f"{workload} may make or label pods while it runs",
                "add `kubectl get pods -o yaml` from the cluster",
                workload.pod_spec["serviceAccountName"],
                kinds=frozenset({"Pod"}),
                namespace=workload.namespace,
                listed=False,
                at_run_time=True,
            )


def _writing_subjects(cluster: Cluster) -> Iterator[tuple[str, str | None]]:
    """The name and namespace of each ServiceAccount that is bound to such a role."""
    roles = [*cluster.of_kind("Role", _RBAC), *cluster.of_kind("ClusterRole", _RBAC)]
    writers = {(role.kind, role.name) for role in roles if _writes_pods(role)}
    writers |= {("ClusterRole", name) for name in _BUILT_IN_WRITERS}
    for kind in ("RoleBinding", "ClusterRoleBinding"):
        for binding in cluster.of_kind(kind, _RBAC):
            reference = binding.root["roleRef"]
            if (reference["kind"].text, reference["name"].text) in writers:
                for subject in binding.root["subjects"]:
                    yield subject["name"].text, subject["namespace"].text or None


def _writes_pods(role: Resource) -> bool:
    return any(map(_allows, role.root["rules"]))


def _allows(rule: Field) -> bool:
    verbs, resources = set(rule["verbs"].texts), set(rule["resources"].texts)
    if {"", "*", "apps"}.isdisjoint(rule["apiGroups"].texts):
        return False
    on_pods = bool(resources & {"pods", "*"} and verbs & _WRITES)
    return on_pods or bool(resources & _POD_MAKERS and verbs & {"*", "create"})
