"""The network plugin removes the CNI configuration of Multus or of a mesh.

Cilium renames every other file in the CNI folder to `.cilium_bak`, and rewrites its own whenever
another plugin adds itself to the chain. Pods start, but without their further networks, or outside
the mesh.

Set `cni.exclusive: false` in Cilium's values, or `cilium_cni_exclusive: false` in kubespray.
"""

from collections.abc import Iterator

from auditor.api import Assumes, Cluster, Finding, Label, Level, rule
from auditor.model.cni import OWNS_CNI_FOLDER, PLUGIN_CONF_DIR, RUNTIME_CONF_DIRS, AddedPlugin
from auditor.model.conventions import DELEGATING_PLUGINS


@rule("cni-config-removed", level=Level.WARNING)
def check(cluster: Cluster) -> Iterator[Finding]:
    owner, added = cluster.setting(OWNS_CNI_FOLDER), cluster.facts(AddedPlugin)
    if owner and added and not _has_own_folder(cluster):
        yield Finding(
            f"{owner.value} removes the configuration of {added[0].name}, so pods {added[0].loss}",
            at=Label(owner.at, f"`{owner.by}` is on"),
            related=[Label(added[0].at, f"installs {added[0].name}")],
            help=f"set `{owner.by}: false`",
            unless=[Assumes("both use the same CNI folder")],
        )


def _has_own_folder(cluster: Cluster) -> bool:
    """Multus can be pointed at a folder that the runtime does not read."""
    read = set(cluster.claimed(RUNTIME_CONF_DIRS))
    folders = [claim.value.rstrip("/") for claim in cluster.claims(PLUGIN_CONF_DIR)]
    is_named = any(name in folder for folder in folders for name in DELEGATING_PLUGINS)
    return is_named or bool(read and not read.issuperset(folders))
