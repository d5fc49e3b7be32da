"""What a controller's version or settings make it turn down."""

from auditor.model.cluster import Cluster, per_cluster
from auditor.model.gaps import Found
from auditor.model.routing import Controller, Refusal
from auditor.model.services import RouteApi
from auditor.network.backends import BackendPath, backend_paths
from auditor.network.routing.controllers import controller_of, serving


@per_cluster
def refusals(cluster: Cluster) -> list[Refusal]:
    """A controller's objection to an Ingress counts only if it is the one to serve it."""
    objections = cluster.facts(Refusal)
    if not objections:
        return []
    ingresses = {r.resource: r for r in cluster.routes if r.api is RouteApi.INGRESS}
    return [
        each
        for each in objections
        if each.owner not in ingresses
        or controller_of(cluster, ingresses[each.owner]) is each.controller
    ]


@per_cluster
def refused_aliases(cluster: Cluster) -> list[tuple[BackendPath, Controller]]:
    """The backends that are ExternalNames, each with the controller that does not follow it."""
    if not cluster.services_of_type("ExternalName"):
        return []
    return [
        (path, controller)
        for path in backend_paths(cluster)
        if isinstance(path.verdict, Found) and path.verdict.value.type == "ExternalName"
        if (controller := serving(cluster, path.route))
        # Of several installations, any one may be meant.
        if all(
            path.route.resource.group in each.refuses_external_names
            for each in cluster.facts(Controller)
            if each.product == controller.product
        )
    ]
