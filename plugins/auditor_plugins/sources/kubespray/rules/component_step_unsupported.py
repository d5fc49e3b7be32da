"""An upgrade moves Calico or etcd further than it can go in one step.

kubespray stops if the running Calico is older than its minimum, or if etcd is to reach 3.6 from
before 3.5.26. `chart-bump-changes` does the like for Cilium.

Pin the version in between, and run the playbook with it first.
"""

from collections.abc import Iterator

from auditor.api import Assumes, Cluster, Finding, Label, Level, Version, change_rule
from auditor_plugins.sources.kubespray import components, versions
from auditor_plugins.sources.kubespray.inventory import Inventory, upgraded_inventories


@change_rule("kubespray-component-step-unsupported", level=Level.ERROR, family="upgrade")
def check(old: Cluster, new: Cluster) -> Iterator[Finding]:
    for before, after in upgraded_inventories(old, new):
        ran_last = Assumes(f"kubespray {before.choice.version} ran last")
        for name, judge in _JUDGES.items():
            was, now = _version(before, name), _version(after, name)
            if was and now and (fault := judge(was, now, after)):
                problem, between = fault
                yield Finding(
                    f"`{name}` cannot go from {was} to {now}: {problem}",
                    at=Label(after[name].field),
                    help=f"first run kubespray {before.choice.version} with `{name}` at {between}",
                    unless=[ran_last] * before.choice.assumed,
                )


def _version(inventory: Inventory, name: str) -> Version | None:
    if components.is_installed(name, inventory.of_cluster):
        return Version.parse(inventory[name].field.text)
    return None


_Fault = tuple[str, str] | None


def _calico(was: Version, now: Version, after: Inventory) -> _Fault:
    least = Version.parse(after["calico_min_version_required"].field.text)
    if least and not was.reaches(least):
        return f"kubespray stops on a running Calico before {least}", least.series
    return None


def _etcd(was: Version, now: Version, after: Inventory) -> _Fault:
    ready = versions.ETCD_READY_FOR_3_6
    is_asserted = after.release.has(versions.ETCD_STEP_ASSERTED)
    if is_asserted and versions.ETCD_WITHOUT_V2_STORE.holds_in(now) and not ready.holds_in(was):
        return (
            f"kubespray stops on a running etcd before {ready.first}",
            "its last 3.5",
        )
    return None


_JUDGES = {"calico_version": _calico, "etcd_version": _etcd}
