"""Tells a cluster of which the input shows only applications, and none of its infrastructure."""

from auditor.model.appliers import Applier, ApplierAnnotations
from auditor.model.cluster import Cluster
from auditor.model.datapaths import Datapath
from auditor.model.gaps import Gap
from auditor.model.load_balancer import Balancer
from auditor.model.operators import Operator
from auditor.model.policies import KnownProxy, PluginProxy, Policy, PolicySupport
from auditor.model.resources import Resource
from auditor.model.routing import BackendScheme, Consulted, RouteClass, TakesTargetPorts
from auditor.model.services import Route, Service
from auditor.model.workloads import Workload

_OF_APPLICATIONS = {Resource, Workload, Service, Route, RouteClass, Consulted, Policy, Applier, Gap}
_TABLES_OF_PRODUCTS = {
    ApplierAnnotations,
    BackendScheme,
    Balancer,
    Datapath,
    KnownProxy,
    Operator,
    PluginProxy,
    PolicySupport,
    TakesTargetPorts,
}


def holds_only_applications(cluster: Cluster) -> bool:
    """Any other type of fact counts as infrastructure, so a new one cannot silence a rule."""
    return (
        set(cluster.fact_types) <= _OF_APPLICATIONS | _TABLES_OF_PRODUCTS
        and not cluster.services_of_type("LoadBalancer")
        and not any(resource.is_custom for resource in cluster.resources)
    )
