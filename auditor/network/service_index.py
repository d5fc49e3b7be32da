"""Finds Services without looking at them all."""

from auditor.model.addresses import Network, parse_network
from auditor.model.cluster import Cluster, grouped, per_cluster
from auditor.model.resources import Resource
from auditor.model.services import Service


@per_cluster
def services_by_name(cluster: Cluster) -> dict[str, list[Service]]:
    return grouped(cluster.services, lambda service: service.name)


@per_cluster
def services_by_resource(cluster: Cluster) -> dict[Resource, Service]:
    return {service.resource: service for service in cluster.services}


@per_cluster
def added_service_ranges(cluster: Cluster) -> list[Network]:
    """Those of ServiceCIDR objects, which extend the range that the API server is given."""
    objects = cluster.of_kind("ServiceCIDR", "networking.k8s.io")
    texts = (text for found in objects for text in found.spec["cidrs"].texts)
    return list(filter(None, map(parse_network, texts)))
