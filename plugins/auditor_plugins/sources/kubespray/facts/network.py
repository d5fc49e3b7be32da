"""The Kubernetes version, address ranges, network plugin and kube-proxy."""

import re
from collections.abc import Iterator
from typing import Any

from auditor.api import Claim, Field, Setting, Version, settings
from auditor.model.addresses import Network, parse_network
from auditor.sources.ansible.literals import to_bool
from auditor.sources.ansible.variables import Variable
from auditor.sources.installers import unread_settings
from auditor_plugins.sources.kubespray import versions
from auditor_plugins.sources.kubespray.facts.dataplane import dataplane_facts
from auditor_plugins.sources.kubespray.facts.hosts import host_facts
from auditor_plugins.sources.kubespray.facts.ranges import range_facts
from auditor_plugins.sources.kubespray.facts.reading import Hidden, Reading, attempt, claim

_RANGES = {
    "kube_pods_subnet": settings.POD_RANGES,
    "kube_service_addresses": settings.SERVICE_RANGES,
}
# With these kubespray installs no plugin that it can name.
_OWN_CHOICE = ("", "cni", "custom_cni", "none", "cloud")
_PROXY_REPLACEMENTS = {
    "calico": "calico_bpf_enabled",
    "cilium": "cilium_kube_proxy_replacement",
    "kube-router": "kube_router_run_service_proxy",
}
# Through these, an inventory can override what its other variables say.
_PASSED_ON = (
    "kube_kubeadm_apiserver_extra_args",
    "kube_kubeadm_controller_extra_args",
    "kubeadm_patches",
    "kubelet_custom_flags",
)
_OF_THE_NETWORK = (
    r"(?i)cidr|-range|cluster-?d(ns|omain)|bind-address|node-ip|resolv-?conf|max-?pods"
)
_CUSTOM_CNI = ("custom_cni_manifests", "custom_cni_chart_values")


def network_claims(reading: Reading) -> Iterator[object]:
    yield from attempt(version_claim, reading, "kube_version", settings.KUBERNETES_VERSION)
    for name in _RANGES:
        yield from attempt(_ranges, reading, name)
    for derive in (_plugin, _proxy_mode, _strict_arp):
        yield from attempt(derive, reading)
    yield from attempt(_addressing, reading)
    yield from dataplane_facts(reading)
    yield from host_facts(reading)
    yield from unread_settings("kubespray", _unread(reading))


def _unread(reading: Reading) -> Iterator[Field]:
    for variable in map(reading.peek, _PASSED_ON):
        if variable.stated and re.search(_OF_THE_NETWORK, str(variable.value)):
            yield variable.field
    if reading.peek("kube_network_plugin").value == "custom_cni":
        yield from (each.field for each in map(reading.peek, _CUSTOM_CNI) if each.stated)


def version_claim(reading: Reading, name: str, setting: Setting[Version]) -> Iterator[Claim[Any]]:
    variable = reading[name]
    # Unquoted, 1.30 has become the number 1.3.
    if isinstance(variable.value, str) and (version := Version.parse(variable.value)):
        yield claim(setting, version, variable)
    elif variable.stated:
        raise reading.unusable(variable.field, name, "it is not a version of three numbers")


def address_families(reading: Reading) -> tuple[bool, Variable]:
    """Whether IPv4 is on, and the switch for IPv6."""
    release = reading.inventory.release
    has_ipv4 = "ipv4_stack" not in release.declared or bool(reading["ipv4_stack"].value)
    return has_ipv4, reading[release.ipv6_switch]


def _addressing(reading: Reading) -> Iterator[object]:
    ipv4, ipv6 = address_families(reading)
    yield from range_facts(reading, [4] * ipv4 + [6] * bool(ipv6.value or not ipv4))


def _ranges(reading: Reading, name: str) -> Iterator[Claim[Any]]:
    ipv4, ipv6 = address_families(reading)
    names = [name] * ipv4 + [f"{name}_ipv6"] * bool(ipv6.value or not ipv4)
    variables = [reading[name] for name in names]
    deciding = next((variable for variable in variables if variable.stated), variables[0])
    if any(variable.field for variable in variables):
        networks = tuple(_network(variable) for variable in variables)
        yield claim(_RANGES[name], networks, deciding)


def _network(variable: Variable) -> Network:
    network = parse_network(variable.field.text)
    if network is None:
        raise Hidden  # `kubespray-address-invalid` reports it
    return network


def _plugin(reading: Reading) -> Iterator[Claim[Any]]:
    plugin = reading["kube_network_plugin"]
    if plugin.field.text not in _OWN_CHOICE:
        yield claim(settings.NETWORK_PLUGIN, plugin.field.text.lower(), plugin)


def _proxy_mode(reading: Reading) -> Iterator[Claim[Any]]:
    if remover := _proxy_remover(reading):
        yield claim(settings.PROXY_MODE, "none", remover)
    elif (mode := reading["kube_proxy_mode"]).field.text:
        yield claim(settings.PROXY_MODE, mode.field.text, mode)


def _proxy_remover(reading: Reading) -> Variable | None:
    """The variable for which kubespray leaves kube-proxy out."""
    if reading.peek("kubeadm_init_phases_skip").stated:
        skipped = reading["kubeadm_init_phases_skip"]
        return skipped if "addon/kube-proxy" in skipped.field.texts else None
    if "addon/kube-proxy" in (usual := reading["kubeadm_init_phases_skip_default"]).field.texts:
        return usual
    plugin, release = reading["kube_network_plugin"].field.text, reading.inventory.release
    if plugin in _PROXY_REPLACEMENTS:
        switch = reading[_PROXY_REPLACEMENTS[plugin]]
        if plugin == "cilium":
            takes_booleans = release.has(versions.CILIUM_REPLACEMENT_MAY_BE_BOOLEAN)
            takes_booleans |= reading.inventory.choice.assumed
            if switch.value == "strict" or (takes_booleans and to_bool(switch.value)):
                return switch
        elif switch.value and (
            plugin != "calico" or release.has(versions.CALICO_BPF_REPLACES_PROXY)
        ):
            return switch
    remove = reading["kube_proxy_remove"]
    # Its default is a template that gives the text `false`, which `when` reads as Jinja.
    return remove if to_bool(remove.value) else None


def _strict_arp(reading: Reading) -> Iterator[Claim[Any]]:
    strict = reading["kube_proxy_strict_arp"]
    if strict.field:
        yield claim(settings.STRICT_ARP, to_bool(strict.value), strict)
