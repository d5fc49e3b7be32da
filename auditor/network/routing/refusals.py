"""What a controller's version or settings make it turn down."""

from auditor.model.cluster import Cluster, per_cluster
from auditor.model.routing import Refusal
from auditor.model.services import RouteApi
from auditor.network.routing.controllers import controller_of


@per_cluster
def refusals(cluster: Cluster) -> list[Refusal]:
    """A controller's objection to an Ingress counts only if it is the one to serve it."""
    objections = cluster.facts(Refusal)
    ingresses = {r.resource: r for r in cluster.routes if objections and r.api is RouteApi.INGRESS}
    return [
        each
        for each in objections
        if each.owner not in ingresses
        or controller_of(cluster, ingresses[each.owner]) is each.controller
    ]
