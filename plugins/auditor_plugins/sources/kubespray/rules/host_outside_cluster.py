"""A node is not in the group `k8s_cluster`, so kubespray does not set it up.

The plays that install the kubelet and the network plugin run on `k8s_cluster`. Up to 2.26 the
inventory has to define that group. From 2.27 kubespray fills it from `kube_control_plane`,
`kube_node` and `calico_rr`, but not from their old names, nor from `k8s-cluster`. The run reports
no failure for such a host, and `kubectl get nodes` does not list it.

Use the new group names, and make those groups children of `k8s_cluster`.
"""

from collections.abc import Iterator

from auditor.api import Cluster, Finding, Label, Level, rule
from auditor.findings.wording import some
from auditor_plugins.sources.kubespray import layout, versions
from auditor_plugins.sources.kubespray.review import reviews


@rule("kubespray-host-outside-cluster", level=Level.ERROR, family="kubespray")
def check(cluster: Cluster) -> Iterator[Finding]:
    for review in reviews(cluster):
        inventory = review.inventory
        outside = [h for h in inventory.nodes if layout.CLUSTER not in inventory.groups_of(h)]
        if not outside:
            continue
        first, *others = outside
        groups = inventory.groups_of(first)
        old = [name for name in (*layout.RENAMED_GROUPS, layout.OLD_CLUSTER) if name in groups]
        group = next(name for name in (*old, *layout.NODE_GROUPS) if name in groups)
        remedy = f"make `{group}` a child of `{layout.CLUSTER}`"
        at, related = Label(groups[group], f"in `{group}`"), []
        if old and review.release.has(versions.CLUSTER_GROUP_FILLED):
            if declared := inventory.hosts.groups[group].at:
                at, related = Label(declared, "an old name"), [at]
            remedy = f"rename `{group}` to `{layout.RENAMED_GROUPS.get(group, layout.CLUSTER)}`"
        names = some([host.name for host in outside], 1)
        yield Finding(
            f"{review.installer} does not set up {names}: not in `{layout.CLUSTER}`",
            at=at,
            related=related + [Label(host.at, "also left out") for host in others[:3]],
            help=remedy,
        )
