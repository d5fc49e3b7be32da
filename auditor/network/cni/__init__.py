"""Which network plugin a node uses, and what its chain of plugins does."""

from typing import TYPE_CHECKING

from auditor.facades import export_lazily

if TYPE_CHECKING:
    from auditor.model.cni import (
        APPENDS_ACCEPTS,
        HAIRPIN,
        HOST_PORTS,
        CniFile,
        CniFolder,
        PluginConflict,
        PodNetwork,
        UnversionedChain,
    )
    from auditor.network.cni.choice import (
        insists_on_version,
        rival_networks,
        shadowed_files,
        unloadable_files,
    )
    from auditor.network.cni.hairpin import calls_to_self
    from auditor.network.cni.host_ports import ignored_host_ports

__all__ = [
    "APPENDS_ACCEPTS",
    "HAIRPIN",
    "HOST_PORTS",
    "CniFile",
    "CniFolder",
    "PluginConflict",
    "PodNetwork",
    "UnversionedChain",
    "calls_to_self",
    "ignored_host_ports",
    "insists_on_version",
    "rival_networks",
    "shadowed_files",
    "unloadable_files",
]

export_lazily(__name__)
