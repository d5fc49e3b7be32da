"""Service accounts, and the bindings that give them roles."""

from msgspec import Struct

from auditor.documents.fields import Field
from auditor.model.cluster import Cluster, per_cluster
from auditor.model.resources import Resource

RBAC = "rbac.authorization.k8s.io"


class BoundAccount(Struct, frozen=True):
    """A subject of a binding. One that names no namespace is in that of the binding."""

    binding: Resource
    name: Field
    namespace: str | None

    @property
    def role(self) -> tuple[str, str]:
        """Its kind and name."""
        reference = self.binding.root["roleRef"]
        return reference["kind"].text, reference["name"].text


@per_cluster
def bound_accounts(cluster: Cluster) -> list[BoundAccount]:
    return [
        BoundAccount(binding, subject["name"], subject["namespace"].text or binding.namespace)
        for kind in ("RoleBinding", "ClusterRoleBinding")
        for binding in cluster.of_kind(kind, RBAC)
        for subject in binding.root["subjects"]
        if subject["kind"].text == "ServiceAccount" and subject["name"].text
    ]
