"""Whether pods can resolve the names that they use."""

from typing import TYPE_CHECKING

from auditor.facades import export_lazily

if TYPE_CHECKING:
    from auditor.model.dns import NODE_RESOLVERS, RESOLV_CONF
    from auditor.network.dns.cache import barred_nodes, ipvs_clashes, placeholders, stale_upstreams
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
    from auditor.network.dns.domain import disagreements, wrong_domain
    from auditor.network.dns.forwarders import loops
    from auditor.network.dns.mentions import Form
    from auditor.network.dns.names import (
        Incomplete,
        Lookup,
        NoSuchService,
        distinct_lookups,
        lookups,
    )
    from auditor.network.dns.pod_resolver import bypass, needs_cluster_dns
    from auditor.network.dns.refusals import refusals
    from auditor.network.dns.servers import closed_ports, dns_servers
    from auditor.network.dns.targets import missing_pod, wrong_port

__all__ = [
    "NODE_RESOLVERS",
    "RESOLV_CONF",
    "DeadPort",
    "DnsCache",
    "Form",
    "Incomplete",
    "Lookup",
    "NoServer",
    "NoSuchService",
    "NotAnAddress",
    "OutsideServiceRange",
    "Resolver",
    "barred_nodes",
    "bypass",
    "closed_ports",
    "dead_ports",
    "disagreements",
    "distinct_lookups",
    "dns_caches",
    "dns_servers",
    "dns_services",
    "ipvs_clashes",
    "lookups",
    "loops",
    "missing_pod",
    "needs_cluster_dns",
    "placeholders",
    "refusals",
    "resolvers",
    "service_range_without",
    "stale_upstreams",
    "wrong_domain",
    "wrong_port",
]

export_lazily(__name__)
