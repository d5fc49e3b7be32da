"""Whether pods can resolve the names that they use."""

from auditor.network.dns.cluster_dns import (
    DeadPort,
    DnsCache,
    NoServer,
    NotAnAddress,
    OutsideServiceRange,
    Resolver,
    dead_ports,
    dns_caches,
    dns_services,
    resolvers,
    service_range_without,
)

__all__ = [
    "DeadPort",
    "DnsCache",
    "NoServer",
    "NotAnAddress",
    "OutsideServiceRange",
    "Resolver",
    "dead_ports",
    "dns_caches",
    "dns_services",
    "resolvers",
    "service_range_without",
]
