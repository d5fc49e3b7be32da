"""An inventory relies on a default that the new kubespray release changes.

Nothing in the repository changes, yet the next run reconfigures the cluster: Calico went from
IP-in-IP to VXLAN in 2.19 and to smaller blocks in 2.20, the container runtime from Docker to
containerd in 2.18, and Cilium to another address allocator in 2.22.

Set the variable to its old value before the upgrade, and migrate in a step of its own. Changes that
are not known to disrupt a running cluster are notes, and so are the components' new versions.
"""

import json
from collections.abc import Iterator, Sequence

from msgspec import Struct

from auditor.api import (
    Assumes,
    Cluster,
    Finding,
    Gap,
    Label,
    Level,
    NotChecked,
    Version,
    change_rule,
)
from auditor.model.cluster import grouped
from auditor.sources.ansible.variables import Variable
from auditor_plugins.sources.kubespray import components, versions
from auditor_plugins.sources.kubespray.inventory import Inventory, effective, upgraded_inventories
from auditor_plugins.sources.kubespray.releases import table
from auditor_plugins.sources.kubespray.variable_names import suits_plugin

# The variable that has to be true for those that begin so to matter.
_SWITCHES = {
    "metallb_": "metallb_enabled",
    "kube_vip_bgp_": "kube_vip_bgp_enabled",
    "kube_vip_": "kube_vip_enabled",
    "ingress_nginx_": "ingress_nginx_enabled",
    "nodelocaldns_": "enable_nodelocaldns",
    "cilium_hubble_": "cilium_enable_hubble",
    "cert_manager_": "cert_manager_enabled",
    "metrics_server_": "metrics_server_enabled",
    "kube_encryption_": "kube_encrypt_secret_data",
}
_COMPONENTS = (
    *("kube", "calico", "cilium", "flannel", "kube_ovn", "kube_router", "coredns"),
    *("nodelocaldns", "metallb", "kube_vip", "ingress_nginx", "cert_manager"),
)


# Nobody is advised to keep one of these off.
_SAFEGUARDS = ("kubelet_authorization_mode_webhook",)
# What the templates did before a variable had a default.
_UNDECLARED = {"calico_network_backend": "bird"}

_ENCAPSULATION = "the run stops at the running pool's encapsulation, or cuts traffic between nodes"
_RUNTIME = "the nodes' container runtime and resolver are replaced"
_DISRUPTIONS = {
    **dict.fromkeys(("calico_ipip_mode", "calico_vxlan_mode"), _ENCAPSULATION),
    **dict.fromkeys(("calico_network_backend", "calico_vxlan_mode_ipv6"), _ENCAPSULATION),
    **dict.fromkeys(("container_manager", "resolvconf_mode"), _RUNTIME),
    **dict.fromkeys(
        ("calico_pool_blocksize", "calico_pool_blocksize_ipv6"),
        "a running pool's block size cannot change, so the run stops",
    ),
    "kube_encryption_algorithm": "the run stops, as it looks for the Secrets' key under that name",
    "calico_datastore": "Calico starts from an empty datastore",
    "cilium_ipam_mode": "nodes may get other pod ranges than their running pods have",
    "cilium_identity_allocation_mode": "policies drop traffic until identities are migrated",
    **dict.fromkeys(
        ("kube_network_plugin", "kube_pods_subnet", "kube_service_addresses", "kube_proxy_mode"),
        "the cluster's network is reconfigured under running pods",
    ),
    **dict.fromkeys(
        ("dns_mode", "enable_nodelocaldns", "nodelocaldns_ip", "cluster_name"),
        "running pods keep their old resolver",
    ),
}


class MovedDefault(Struct, frozen=True):
    variable: Variable
    before: object

    @property
    def name(self) -> str:
        return self.variable.name


@change_rule("kubespray-default-changes", level=Level.WARNING, family="upgrade")
def check(old: Cluster, new: Cluster) -> Iterator[Finding | NotChecked]:
    for before, after in upgraded_inventories(old, new):
        moved = _moved_settings(before, after)
        by_effect = grouped(moved, lambda each: (_DISRUPTIONS.get(each.name), _alone(each)))
        for (effect, _), alike in by_effect.items():
            yield _finding(before, after, alike, effect)
        if newer := list(_moved_versions(before, after)):
            yield _finding(before, after, newer, None)
        if not (before.release.from_checkout and after.release.from_checkout):
            reason = "there is no checkout of both releases"
            remedy = "give them with --kubespray and --to-kubespray"
            gap = Gap("Release/kubespray", reason, remedy, after.choice.at, advisory=True)
            yield NotChecked(gap.subject, "what changes in the add-ons' manifests", gap)


def _alone(moved: MovedDefault) -> str:
    return "" if moved.name in _DISRUPTIONS else moved.name


def _finding(
    before: Inventory, after: Inventory, moved: Sequence[MovedDefault], effect: str | None
) -> Finding:
    changes = ", ".join(
        f"`{each.name}` from {_yaml(each.before)} to {_yaml(each.variable.value)}" for each in moved
    )
    kept = [each for each in moved if _can_stay(after, each)]
    pins = ", ".join(f"`{each.name}: {_yaml(_respelt(each))}`" for each in kept)
    ran_last = f"kubespray {before.choice.version} ran last"
    return Finding(
        f"kubespray {after.choice.version} changes the default of {changes}"
        + (f": {effect}" if effect else ""),
        at=Label(moved[0].variable.field, "a pin would go in this file"),
        help=f"to keep what runs, set {pins}" if pins else "",
        level=Level.WARNING if effect else Level.NOTE,
        unless=[Assumes(ran_last)] if before.choice.assumed else [],
    )


def _respelt(moved: MovedDefault) -> object:
    """Versions lost their `v` in 2.28."""
    if moved.name.endswith("_version") and not moved.variable.field.text.startswith("v"):
        return str(moved.before).removeprefix("v")
    return moved.before


def _yaml(value: object) -> str:
    return value if isinstance(value, str) and value else json.dumps(value, default=str)


def _moved_settings(before: Inventory, after: Inventory) -> Iterator[MovedDefault]:
    """Of the variables that bear on the network, without versions and image tags."""
    old, new = (table.nearest(side.release.version).defaults for side in (before, after))
    # A checkout computes some defaults from the hosts, which the table cannot.
    comparable = before.release.from_checkout == after.release.from_checkout
    for name in sorted({*old, *new}):
        is_setting = "version" not in name and not name.endswith("_tag")
        if is_setting and (comparable or old.get(name) != new.get(name)):
            yield from _moved(before, after, name)


def _moved_versions(before: Inventory, after: Inventory) -> Iterator[MovedDefault]:
    for component in _COMPONENTS:
        yield from _moved(before, after, f"{component}_version")


def _can_stay(after: Inventory, moved: MovedDefault) -> bool:
    """Whether the release still takes the old value. A later step might not take a version."""
    name, version, release = moved.name, Version.parse(str(moved.before)), after.release
    if name in _SAFEGUARDS:
        return bool(moved.before)
    if (
        name == "cilium_kube_proxy_replacement"
        and str(moved.before) in components.OLD_REPLACEMENT_MODES
    ):
        return not (after.progress.goes_on or release.has(versions.CILIUM_FROM_CHART))
    if not (version and name.endswith("_version")):
        return name not in release.choices or moved.before in release.choices[name]
    if after.progress.goes_on:
        return False
    if name == "metallb_version":
        reads_resources = versions.METALLB_READS_RESOURCES.holds_in(version)
        return reads_resources == release.has(versions.METALLB_FROM_CONFIG)
    variables = after.of_cluster
    return not components.refusal(name, str(_respelt(moved)), release, variables, is_tag=True)


def _moved(before: Inventory, after: Inventory, name: str) -> Iterator[MovedDefault]:
    if not _matters(after, name) or before[name].stated:
        return
    was, now = effective(before, name), after[name]
    value = was.value if was.defined else _UNDECLARED.get(name, was.value)
    is_known = now.known and (was.known or value is not was.value)
    # A computed default follows its inputs, which are compared themselves.
    if is_known and not (now.stated or now.implied) and _meaning(value) != _meaning(now.value):
        yield MovedDefault(now, value)


def _matters(inventory: Inventory, name: str) -> bool:
    plugin = inventory["kube_network_plugin"].value
    switches = [switch for prefix, switch in _SWITCHES.items() if name.startswith(prefix)]
    if name.endswith("_ipv6"):
        switches.append(inventory.release.ipv6_switch)
    return suits_plugin(name, plugin) and all(inventory[switch].is_on for switch in switches)


def _meaning(value: object) -> str:
    """The same for values that differ only in spelling: `"true"` and `true`, `v1.2` and `1.2`."""
    text = str(value or "").lower()
    text = text[1:] if text[:1] == "v" and text[1:2].isdecimal() else text
    return "" if text == "false" else text.lstrip("0")
