"""What can go wrong between a Service and the processes behind it, besides selector and target."""

from typing import TYPE_CHECKING

from auditor.facades import export_lazily

if TYPE_CHECKING:
    from auditor.network.services.allocations import (
        Clash,
        cluster_ip_clashes,
        node_port_clashes,
        node_ports_out_of_range,
        reserved_cluster_ips,
    )
    from auditor.network.services.external_names import NameFault, external_name_fault, is_routed
    from auditor.network.services.host_ports import host_port_clashes, replicas_beyond_nodes
    from auditor.network.services.listeners import loopback_listeners, shadowed_ports
    from auditor.network.services.manual_endpoints import (
        NoEndpoints,
        UnmatchedPort,
        endpoints_verdict,
        overridden_endpoints,
        unproxied_addresses,
    )
    from auditor.network.services.member_names import Ungoverned, governing_service
    from auditor.network.services.probes import MisaimedProbe, misaimed_probes

__all__ = [
    "Clash",
    "MisaimedProbe",
    "NameFault",
    "NoEndpoints",
    "Ungoverned",
    "UnmatchedPort",
    "cluster_ip_clashes",
    "endpoints_verdict",
    "external_name_fault",
    "governing_service",
    "host_port_clashes",
    "is_routed",
    "loopback_listeners",
    "misaimed_probes",
    "node_port_clashes",
    "node_ports_out_of_range",
    "overridden_endpoints",
    "replicas_beyond_nodes",
    "reserved_cluster_ips",
    "shadowed_ports",
    "unproxied_addresses",
]

export_lazily(__name__)
