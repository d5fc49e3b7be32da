"""Whether network policies admit a connection, and which wanted ones they cut."""

from typing import TYPE_CHECKING

from auditor.facades import export_lazily

if TYPE_CHECKING:
    from auditor.model.policies import Direction, OpaquePolicy, Peer, Policy, PolicyPort, PolicyRule
    from auditor.network.policies.blocks import Block, Need, blocks, open_paths
    from auditor.network.policies.enforcement import unenforcing_plugin
    from auditor.network.policies.evaluation import Allowed, Denied, may_reach
    from auditor.network.policies.masquerade import hidden_callers
    from auditor.network.policies.matching import PodPort, Someone, StockPods, pod_port
    from auditor.network.policies.slips import namespace_slips, pod_slips, port_slips

__all__ = [
    "Allowed",
    "Block",
    "Denied",
    "Direction",
    "Need",
    "OpaquePolicy",
    "Peer",
    "PodPort",
    "Policy",
    "PolicyPort",
    "PolicyRule",
    "Someone",
    "StockPods",
    "blocks",
    "hidden_callers",
    "may_reach",
    "namespace_slips",
    "open_paths",
    "pod_port",
    "pod_slips",
    "port_slips",
    "unenforcing_plugin",
]

export_lazily(__name__)
