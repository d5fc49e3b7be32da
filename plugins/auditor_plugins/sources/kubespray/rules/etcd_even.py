"""The `etcd` group has an even number of hosts.

An even member adds no tolerance of failure, and with two, losing either stops the cluster.
kubespray stops at "Stop if even number of etcd hosts" unless `ignore_assert_errors` is set.

Use one, three or five hosts. While replacing a member, set `ignore_assert_errors` for that run.
"""

from collections.abc import Iterator

from auditor.api import Cluster, Finding, Label, Level, rule
from auditor_plugins.sources.kubespray import layout, versions
from auditor_plugins.sources.kubespray.review import reviews


@rule("kubespray-etcd-even", level=Level.ERROR, family="kubespray")
def check(cluster: Cluster) -> Iterator[Finding]:
    for review in reviews(cluster):
        inventory = review.inventory
        # From 2.28, the control plane is counted if kubeadm runs etcd and there is no such group.
        is_implied = layout.ETCD not in inventory.hosts.groups
        if is_implied and inventory["etcd_deployment_type"].value != "kubeadm":
            continue
        group = layout.CONTROL_PLANE if is_implied else layout.ETCD
        members = [inventory.groups_of(host)[group] for host in inventory.members(group)]
        if members and len(members) % 2 == 0 and inventory.asserts:
            finding = Finding(
                f"kubespray stops because etcd would have {len(members)} members, an even number",
                at=Label(members[-1], f"the last host of `{group}`"),
                related=[Label(other, "a member") for other in members[:-1][:3]],
                help="add a host or take one out",
            )
            if is_implied:
                yield from review.at_release(finding, versions.CONTROL_PLANE_COUNTS_AS_ETCD)
            else:
                yield finding
