"""Workloads that are allowed to make pods or change their labels."""

from collections.abc import Iterator

from auditor.api import Cluster, Field, Gap, Resource, hookimpl
from auditor.model.accounts import RBAC, BoundAccount, bound_accounts
from auditor.model.cluster import grouped
from auditor.model.resources import may_share_namespace

_WRITES = frozenset({"*", "create", "patch", "update"})
_POD_MAKERS = frozenset({"*", "deployments", "statefulsets", "daemonsets"})
_BUILT_IN_WRITERS = ("cluster-admin", "admin", "edit")


@hookimpl
def cluster_auditor_interpret(cluster: Cluster) -> Iterator[Gap]:
    """A gap covers the workload's namespace. Elsewhere, custom resources tell what it makes."""
    accounts = grouped(_writing_accounts(cluster), lambda account: account.name.text)
    for workload in cluster.workloads if accounts else ():
        named = accounts.get(workload.service_account or "default", ())
        if any(may_share_namespace(each.namespace, workload.namespace) for each in named):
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


def _writing_accounts(cluster: Cluster) -> list[BoundAccount]:
    roles = [*cluster.of_kind("Role", RBAC), *cluster.of_kind("ClusterRole", RBAC)]
    writers = {(role.kind, role.name) for role in roles if _writes_pods(role)}
    writers |= {("ClusterRole", name) for name in _BUILT_IN_WRITERS}
    return [account for account in bound_accounts(cluster) if account.role in writers]


def _writes_pods(role: Resource) -> bool:
    return any(map(_allows, role.root["rules"]))


def _allows(rule: Field) -> bool:
    verbs, resources = set(rule["verbs"].texts), set(rule["resources"].texts)
    if {"", "*", "apps"}.isdisjoint(rule["apiGroups"].texts):
        return False
    on_pods = bool(resources & {"pods", "*"} and verbs & _WRITES)
    return on_pods or bool(resources & _POD_MAKERS and verbs & {"*", "create"})
