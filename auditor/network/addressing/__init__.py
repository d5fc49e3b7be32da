"""A cluster's address ranges, against each other and against its nodes."""

from typing import TYPE_CHECKING

from auditor.facades import export_lazily

if TYPE_CHECKING:
    from auditor.model.addressing import (
        ALLOCATES_POD_CIDRS,
        DEFAULT_NODE_PORTS,
        ENCAPSULATION,
        MAX_PODS,
        NODE_PORT_RANGE,
        NODE_PREFIX,
        NODE_PREFIX_IPV6,
        NODE_PREFIXES,
        POD_CIDRS_ASSERTED,
        TUNNEL_PORT,
        USES_POD_CIDRS,
        HostAddress,
        InvalidRange,
        PortRange,
        StatedRange,
        UndecidedRange,
        Use,
    )
    from auditor.model.host_firewalls import IgnoredSysctls, OpenUdpPorts, ZoneFirewall
    from auditor.network.addressing.agreement import (
        outside_local_ranges,
        outside_overlays,
        stray_pod_cidrs,
    )
    from auditor.network.addressing.families import families_without_pods, missing_family
    from auditor.network.addressing.flags import METRICS_PORTS, Flags, flag_values
    from auditor.network.addressing.hosts import (
        bridge_filter_in_doubt,
        closed_tunnel,
        rejecting_zones,
        unfiltered_bridges,
    )
    from auditor.network.addressing.overlaps import (
        hosts_in_pools,
        hosts_in_ranges,
        range_overlaps,
        shared_addresses,
    )
    from auditor.network.addressing.pod_cidrs import (
        missing_pod_cidrs,
        nodes_without_pod_cidr,
        overlapping_pod_cidrs,
    )
    from auditor.network.addressing.ranges import is_settled, stated_ranges, use_of_pod_cidrs
    from auditor.network.addressing.reading import (
        entries,
        host_address,
        host_and_port,
        number_in,
        range_facts,
        why_no_range,
        with_value,
    )
    from auditor.network.addressing.sizes import (
        asserting_installer,
        refused_sizes,
        too_few_blocks,
        too_small_blocks,
    )
    from auditor.network.addressing.tunnel_input import dropped_tunnels

__all__ = [
    "ALLOCATES_POD_CIDRS",
    "DEFAULT_NODE_PORTS",
    "ENCAPSULATION",
    "MAX_PODS",
    "METRICS_PORTS",
    "NODE_PORT_RANGE",
    "NODE_PREFIX",
    "NODE_PREFIXES",
    "NODE_PREFIX_IPV6",
    "POD_CIDRS_ASSERTED",
    "TUNNEL_PORT",
    "USES_POD_CIDRS",
    "Flags",
    "HostAddress",
    "IgnoredSysctls",
    "InvalidRange",
    "OpenUdpPorts",
    "PortRange",
    "StatedRange",
    "UndecidedRange",
    "Use",
    "ZoneFirewall",
    "asserting_installer",
    "bridge_filter_in_doubt",
    "closed_tunnel",
    "dropped_tunnels",
    "entries",
    "families_without_pods",
    "flag_values",
    "host_address",
    "host_and_port",
    "hosts_in_pools",
    "hosts_in_ranges",
    "is_settled",
    "missing_family",
    "missing_pod_cidrs",
    "nodes_without_pod_cidr",
    "number_in",
    "outside_local_ranges",
    "outside_overlays",
    "overlapping_pod_cidrs",
    "range_facts",
    "range_overlaps",
    "refused_sizes",
    "rejecting_zones",
    "shared_addresses",
    "stated_ranges",
    "stray_pod_cidrs",
    "too_few_blocks",
    "too_small_blocks",
    "unfiltered_bridges",
    "use_of_pod_cidrs",
    "why_no_range",
    "with_value",
]

export_lazily(__name__)
