"""Objects that are kept away from every application, as examples are."""

from auditor.documents.workspace import parent
from auditor.model.cluster import Cluster, grouped, per_cluster
from auditor.model.resources import Resource


def stands_alone(cluster: Cluster, resource: Resource) -> bool:
    """Nothing suggests that it is applied into the namespace of any application in the input."""
    folder = _top_folder(resource)
    return bool(folder) and _application_folders(cluster).isdisjoint(("", folder))


def is_among_snippets(cluster: Cluster, route: Resource) -> bool:
    """Its folder holds several routes and nothing else, and none names a Service of the input."""
    return route.unit == route.source and parent(route.source) in _snippet_folders(cluster)


@per_cluster
def _snippet_folders(cluster: Cluster) -> set[str]:
    applications = {parent(item.source) for item in _application_objects(cluster)}
    return {
        folder
        for folder, routes in grouped(cluster.routes, lambda r: parent(r.resource.source)).items()
        if len(routes) > 1 and folder not in applications
        if not any(cluster.named("Service", b.name.text) for r in routes for b in r.backends)
    }


@per_cluster
def _application_folders(cluster: Cluster) -> set[str]:
    """The top folders that hold a Service or a workload; the root for one without a namespace."""
    return {_top_folder(item) if item.namespace else "" for item in _application_objects(cluster)}


def _application_objects(cluster: Cluster) -> list[Resource]:
    return [item.resource for some in (cluster.services, cluster.workloads) for item in some]


def _top_folder(resource: Resource) -> str:
    return parent(resource.source).partition("/")[0]
