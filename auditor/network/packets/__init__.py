"""What the rules saved from nodes do with packets."""

from typing import TYPE_CHECKING

from auditor.facades import export_lazily

if TYPE_CHECKING:
    from auditor.model.filter_rules import (
        PROTOCOLS,
        Action,
        Bits,
        Elements,
        FilterRule,
        Jump,
        Key,
        Lookup,
        Match,
        Pattern,
        SetMark,
        Spread,
        Translate,
        Verdict,
        address_number,
        network_numbers,
        one_of,
    )
    from auditor.model.rulesets import (
        Chain,
        DumpFile,
        Hook,
        RealServer,
        Ruleset,
        Table,
        VirtualServer,
        VirtualServers,
    )
    from auditor.network.packets.balance import Skew, share_texts, skews
    from auditor.network.packets.branches import Place
    from auditor.network.packets.delivery import Delivery, Handling
    from auditor.network.packets.doors import Door, doors, socket_text
    from auditor.network.packets.drift import ModeDrift, mode_drifts, range_drifts, switched_off
    from auditor.network.packets.flows import Fate, Flow, Passage
    from auditor.network.packets.forwarding import (
        ForwardDrop,
        NodeForwarding,
        cure_commands,
        flow_fate,
        forward_drops,
        node_forwarding,
        shows_forwarding,
    )
    from auditor.network.packets.machines import NodeDump, has_dumps, node_dumps
    from auditor.network.packets.staleness import (
        Fault,
        Lapse,
        StaleRules,
        deliveries,
        delivery_gap,
        service_proxies,
        survey,
        uncompared_services,
        unmatched_dumps,
    )

__all__ = [
    "PROTOCOLS",
    "Action",
    "Bits",
    "Chain",
    "Delivery",
    "Door",
    "DumpFile",
    "Elements",
    "Fate",
    "Fault",
    "FilterRule",
    "Flow",
    "ForwardDrop",
    "Handling",
    "Hook",
    "Jump",
    "Key",
    "Lapse",
    "Lookup",
    "Match",
    "ModeDrift",
    "NodeDump",
    "NodeForwarding",
    "Passage",
    "Pattern",
    "Place",
    "RealServer",
    "Ruleset",
    "SetMark",
    "Skew",
    "Spread",
    "StaleRules",
    "Table",
    "Translate",
    "Verdict",
    "VirtualServer",
    "VirtualServers",
    "address_number",
    "cure_commands",
    "deliveries",
    "delivery_gap",
    "doors",
    "flow_fate",
    "forward_drops",
    "has_dumps",
    "mode_drifts",
    "network_numbers",
    "node_dumps",
    "node_forwarding",
    "one_of",
    "range_drifts",
    "service_proxies",
    "share_texts",
    "shows_forwarding",
    "skews",
    "socket_text",
    "survey",
    "switched_off",
    "uncompared_services",
    "unmatched_dumps",
]

export_lazily(__name__)
