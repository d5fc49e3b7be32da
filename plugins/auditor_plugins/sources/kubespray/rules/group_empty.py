"""A group that kubespray needs has no hosts.

The playbook stops without a control plane, without `etcd` hosts unless kubeadm runs etcd, and up
to 2.25.0 without `kube_node`. A typo in the group's name has the same effect.

List the hosts in the group. Ansible may be given a second inventory, so a group that the file
does not mention at all is not reported, except for the control plane. That is a note, or an error
if the cluster is declared `complete`.
"""

from collections.abc import Iterator

from auditor.api import Cluster, Finding, Label, Level, Unseen, rule
from auditor_plugins.sources.kubespray import layout, versions
from auditor_plugins.sources.kubespray.releases.release import Release
from auditor_plugins.sources.kubespray.review import Review, reviews
from auditor_plugins.sources.kubespray.variable_names import owners_meant

_OTHER_NAMES = {layout.CONTROL_PLANE: ("kube_master",)}


@rule("kubespray-group-empty", level=Level.ERROR, family="kubespray")
def check(cluster: Cluster) -> Iterator[Finding]:
    for review in reviews(cluster):
        inventory = review.inventory
        if not (inventory.machines and inventory.asserts):
            continue
        needed = [layout.CONTROL_PLANE, layout.WORKERS]
        kind, switch = inventory["etcd_deployment_type"], inventory["etcd_kubeadm_enabled"]
        if kind.value in ("host", "docker") and not (switch.defined and switch.value):
            needed.append(layout.ETCD)
        for group in needed:
            if not inventory.members(group):
                yield from _finding(review, group)


def _finding(review: Review, group: str) -> Iterator[Finding]:
    inventory = review.inventory
    others = {name: each.at for name, each in inventory.hosts.groups.items() if each.at}
    alike = [*owners_meant(group, others), *_OTHER_NAMES.get(group, ())]
    typos = [name for name in alike if inventory.members(name)]
    declared = inventory.hosts.groups.get(group)
    if typos:
        at = Label(others[typos[0]], "kubespray does not know this group")
    elif declared and declared.at:
        at = Label(declared.at, "has no hosts")
    elif group == layout.CONTROL_PLANE:
        at = Label(inventory.machines[0].at, f"no host of this file is in `{group}`")
    else:
        return
    finding = Finding(
        f"kubespray stops because the group `{group}` is empty",
        at,
        help=f"rename `{typos[0]}` to `{group}`" if typos else "list at least one host in it",
        unless=[] if typos or declared else [Unseen(f"lists hosts in `{group}`")],
    )

    def holds(release: Release) -> bool:
        return group != layout.WORKERS or release.has(versions.WORKERS_REQUIRED)

    yield from review.at_release(finding, holds)
