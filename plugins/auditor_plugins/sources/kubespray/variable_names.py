"""What rules know about the names of kubespray's variables."""

import re
from collections.abc import Iterable

from auditor.model.candidates import Candidates
from auditor.model.near_miss import is_typo
from auditor.sources.ansible.variables import Variables
from auditor_plugins.sources.kubespray.releases import table
from auditor_plugins.sources.kubespray.releases.release import Release

# Which part of a cluster a variable belongs to.

_NETWORK = (
    r"calico|canal|cilium|flannel|weave|kube_ovn|kube_router|macvlan|multus|metallb|kube_vip|typha"
    r"|kube_proxy|ingress|gateway_api|dns|network|subnet|service_addresses|ipv[46]_stack|ipip"
    r"|loadbalancer|node_port|max_pods|node_(labels|taints)|nat_outgoing|peer_with|resolvconf"
    r"|nameservers|cluster_name"
)
_PACKAGING = r"_(image_(repo|tag)|url|checksums?|limits?|requests?)(_|$)"
# The values of `kube_network_plugin` with which the variables of each prefix count.
_PLUGINS = {
    "calico_": ("calico", "canal"),
    "typha_": ("calico", "canal"),
    "peer_with_": ("calico",),
    "cluster_id": ("calico",),
    "canal_": ("canal",),
    "cilium_": ("cilium",),
    "flannel_": ("flannel", "canal"),
    "kube_ovn_": ("kube-ovn",),
    "kube_router_": ("kube-router",),
    "macvlan_": ("macvlan",),
    "weave_": ("weave",),
}
_ADDONS = (
    *("metallb", "kube_vip", "ingress_nginx", "ingress_ambassador", "cert_manager", "dashboard"),
    *("metrics_server", "registry", "krew", "cephfs_provisioner", "rbd_provisioner"),
)


def is_about_network(name: str) -> bool:
    return re.search(_NETWORK, name) is not None and not re.search(_PACKAGING, name)


def switch_of(name: str) -> str | None:
    """The variable that installs the add-on which `name` configures."""
    if name == "ingress_publish_status_address":
        return "ingress_nginx_enabled"
    switches = (f"{addon}_enabled" for addon in _ADDONS if name.startswith(f"{addon}_"))
    return next((switch for switch in switches if switch != name), None)


def is_in_use(name: str, variables: Variables) -> bool:
    """False if the variable configures a plugin or add-on that is not known to be installed."""
    if switch := switch_of(name):
        return variables[switch].is_on
    if name == "cilium_deploy_additionally":
        return True
    if name.startswith("cilium_") and variables["cilium_deploy_additionally"].is_on:
        return True
    return suits_plugin(name, variables["kube_network_plugin"].value)


def runs_assertions(variables: Variables) -> bool:
    """Whether those that `ignore_assert_errors` skips will run."""
    switch = variables["ignore_assert_errors"]
    return not switch.defined or (switch.known and not switch.value)


def suits_plugin(name: str, plugin: object) -> bool:
    """False if the variable configures another network plugin."""
    return all(plugin in users for prefix, users in _PLUGINS.items() if name.startswith(prefix))


# The name that a user probably meant.

_SHORTEST = 8  # shorter names are too alike by chance
_SAME_WORD = {"enabled": "enable", "k8s": "kube", "kubernetes": "kube", "address": "addresses"}
# Words by which two real variables differ, although they are a letter or two apart.
_DISTINCT = frozenset({"ip", "id", "vip", "min", "max", "src", "dst", "tcp", "udp", "cpu", "gpu"})


def variables_meant(written: str, names: Candidates[str]) -> list[str]:
    """Names off by a character or two, or with the same words in another order."""
    if len(written) < _SHORTEST:
        return []
    typos = (name for name in names.typos_for(written, str) if _is_no_sibling(written, name))
    alike = {*names.having(_words, _words(written)), *typos}
    return sorted(name for name in alike if abs(len(name) - len(written)) <= _SHORTEST)


def owners_meant(written: str, names: Iterable[str]) -> list[str]:
    """Groups or hosts that differ by a typo, by their separators or by a domain."""
    return sorted(
        name
        for name in names
        if _bare(name) == _bare(written)
        or name.startswith(f"{written}.")
        or written.startswith(f"{name}.")
        or (len(name) >= _SHORTEST and _digits(name) == _digits(written) and is_typo(written, name))
    )


def _is_no_sibling(written: str, name: str) -> bool:
    """A sibling has a word more, or another of the distinct words."""
    own, other = set(written.split("_")), set(name.split("_"))
    if own < other or other < own:
        return written.strip("_") == name and not written.startswith("_")
    return not (own - other) <= _DISTINCT


def _words(name: str) -> tuple[str, ...]:
    return tuple(sorted(_SAME_WORD.get(word, word) for word in re.split("[-_]", name.lower())))


def _bare(name: str) -> str:
    return re.sub("[-_]", "", name.lower())


def _digits(name: str) -> list[str]:
    return re.findall(r"\d+", name)


# What takes the place of a variable that kubespray no longer reads.

# Those that the table cannot derive, since the name changed too much or the value's shape did.
REPLACED = {
    "metallb_ip_range": "metallb_config",
    "metallb_additional_address_pools": "metallb_config",
    "metallb_pool_name": "metallb_config",
    "metallb_peers": "metallb_config",
    "metallb_protocol": "metallb_config",
    "metallb_avoid_buggy_ips": "metallb_config",
    "matallb_auto_assign": "metallb_auto_assign",
    "ipip": "calico_ipip_mode",
    "ipip_mode": "calico_ipip_mode",
    "calcio_ipam_autoallocateblocks": "calico_ipam_autoallocateblocks",
    "containerd_insecure_registries": "containerd_registries_mirrors",
    "containerd_registries": "containerd_registries_mirrors",
    "containerd_runtimes": "containerd_additional_runtimes",
    "crio_registries_mirrors": "crio_registries",
    "crio_insecure_registries": "crio_registries",
    "disable_swap": "kubelet_fail_swap_on",
    "use_localhost_as_kubeapi_loadbalancer": "loadbalancer_apiserver_localhost",
    "gateway_api_experimental_channel": "gateway_api_channel",
    "kubelet_node_custom_flags": "kubelet_custom_flags",
    "kubelet_node_config_extra_args": "kubelet_config_extra_args",
    **{
        f"{owner}_master_{resource}_reserved": f"{owner}_{resource}_reserved"
        for owner in ("kube", "system")
        for resource in ("cpu", "memory", "ephemeral_storage", "pid")
    },
    "etcd_kubeadm_enabled": "etcd_deployment_type",
}


def successor(name: str, release: Release) -> str | None:
    renamed = (each.renamed[name] for each in table.releases() if name in each.renamed)
    new = REPLACED.get(name) or next(renamed, None)
    return new if new and release.knows(new) else None
