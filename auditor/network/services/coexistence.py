"""Whether two objects of the input will be in the cluster at once."""

from auditor.documents.workspace import parent
from auditor.model.cluster import Cluster
from auditor.model.resources import Resource, may_share_namespace


def are_alternatives(one: Resource, other: Resource) -> bool:
    """Two definitions of one object."""
    same_name = (one.kind, one.name) == (other.kind, other.name)
    return one is not other and same_name and may_share_namespace(one.namespace, other.namespace)


def surely_together(cluster: Cluster, one: Resource, other: Resource) -> bool:
    """Objects of different folders that name no namespace are often unrelated examples."""
    beside = parent(one.source) == parent(other.source)
    placed = one.namespace is not None and other.namespace is not None
    return cluster.complete or one.unit == other.unit or beside or placed
