"""Finds Services without looking at them all."""

from auditor.model.cluster import Cluster, grouped, per_cluster
from auditor.model.resources import Resource
from auditor.model.services import Service


@per_cluster
def services_by_name(cluster: Cluster) -> dict[str, list[Service]]:
    return grouped(cluster.services, lambda service: service.name)


@per_cluster
def services_by_resource(cluster: Cluster) -> dict[Resource, Service]:
    return {service.resource: service for service in cluster.services}
