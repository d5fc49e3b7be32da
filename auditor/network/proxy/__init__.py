"""What kube-proxy does and does not do in each mode, and who can reach its metrics."""

from typing import TYPE_CHECKING

from auditor.facades import export_lazily

if TYPE_CHECKING:
    from auditor.model.proxy import (
        KNOWS_API_SERVER,
        LOCALHOST_NODE_PORTS,
        MASQUERADE_ALL,
        NODE_PORT_ADDRESSES,
        REPLACES_PROXY,
        MetricsAddress,
        RequestedMode,
        Scrape,
    )
    from auditor.network.proxy.external_ips import captured_addresses
    from auditor.network.proxy.leftovers import leftover_refusals, shadowed_host_ports
    from auditor.network.proxy.metrics import loopback_metrics
    from auditor.network.proxy.modes import (
        MODES,
        stranded_replacement,
        unreplaced_proxy,
        unsupported_modes,
    )
    from auditor.network.proxy.node_ports import loopback_clients, unserved_nodes

__all__ = [
    "KNOWS_API_SERVER",
    "LOCALHOST_NODE_PORTS",
    "MASQUERADE_ALL",
    "MODES",
    "NODE_PORT_ADDRESSES",
    "REPLACES_PROXY",
    "MetricsAddress",
    "RequestedMode",
    "Scrape",
    "captured_addresses",
    "leftover_refusals",
    "loopback_clients",
    "loopback_metrics",
    "shadowed_host_ports",
    "stranded_replacement",
    "unreplaced_proxy",
    "unserved_nodes",
    "unsupported_modes",
]

export_lazily(__name__)
