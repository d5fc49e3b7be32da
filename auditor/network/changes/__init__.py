"""What differs between two states of a cluster, and what applying the new one will do."""

from typing import TYPE_CHECKING

from auditor.facades import export_lazily

if TYPE_CHECKING:
    from auditor.network.changes.addresses import (
        Withdrawn,
        withdrawn_addresses,
        withdrawn_node_ports,
    )
    from auditor.network.changes.appliers import applier_of, is_assumed
    from auditor.network.changes.immutable import FrozenEdit, frozen_edits
    from auditor.network.changes.leftovers import Leftovers, leftovers
    from auditor.network.changes.merged_ports import MergedPorts, merged_ports
    from auditor.network.changes.metallb import awakened_pools, awakened_requests
    from auditor.network.changes.node_roles import (
        CONTROL_PLANE,
        MASTER,
        RENAMED_IN,
        LabelUse,
        master_label_uses,
        stale_tolerations,
    )
    from auditor.network.changes.objects import ObjectChanges, object_changes
    from auditor.network.changes.pods import Loss, LostPods, lost_pods
    from auditor.network.changes.pools import Shrunk, shrunk_pools, unpinned_newcomers
    from auditor.network.changes.settings import Moved, moved_settings, shown
    from auditor.network.changes.versions import Step, known_kubernetes, line_for, version_step

__all__ = [
    "CONTROL_PLANE",
    "MASTER",
    "RENAMED_IN",
    "FrozenEdit",
    "LabelUse",
    "Leftovers",
    "Loss",
    "LostPods",
    "MergedPorts",
    "Moved",
    "ObjectChanges",
    "Shrunk",
    "Step",
    "Withdrawn",
    "applier_of",
    "awakened_pools",
    "awakened_requests",
    "frozen_edits",
    "is_assumed",
    "known_kubernetes",
    "leftovers",
    "line_for",
    "lost_pods",
    "master_label_uses",
    "merged_ports",
    "moved_settings",
    "object_changes",
    "shown",
    "shrunk_pools",
    "stale_tolerations",
    "unpinned_newcomers",
    "version_step",
    "withdrawn_addresses",
    "withdrawn_node_ports",
]

export_lazily(__name__)
