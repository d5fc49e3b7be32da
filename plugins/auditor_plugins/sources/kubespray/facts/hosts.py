"""What kubespray's components ask of each host: interfaces, MTU, NAT, BGP, proxy and admission."""

import re
from collections.abc import Iterator

from auditor.api import Field, settings
from auditor.model import cni
from auditor.model.nodes import BgpSession, LinkChoice, OutboundProxy
from auditor.sources.ansible.literals import to_bool
from auditor.sources.ansible.variables import Variable
from auditor_plugins.sources.kubespray.facts.reading import Reading, claim


def host_facts(reading: Reading) -> Iterator[object]:
    plugin = reading.peek("kube_network_plugin").value
    if plugin == "calico":
        yield from _calico(reading)
    if plugin == "flannel" and not reading.stated("flannel_interface_regexp"):
        yield from _interface(reading, "flannel", "flannel_interface")
    if _switch(reading, "kube_vip_enabled"):
        yield from _interface(reading, "kube-vip", "kube_vip_interface")
    if multus := _switch(reading, "kube_network_plugin_multus"):
        loss = "start without their further networks"
        yield cni.AddedPlugin("Multus", multus.field, loss, delegates=True)
    yield from _proxy(reading)
    yield from _pod_security(reading)


def _switch(reading: Reading, name: str) -> Variable | None:
    variable = reading.stated(name)
    return variable if variable and variable.known and to_bool(variable.value) else None


def _calico(reading: Reading) -> Iterator[object]:
    if (method := reading.stated("calico_ip_auto_method")) and method.field.text:
        yield claim(cni.ADDRESS_DETECTION, method.field.text, method)
    if (nat := reading.stated("nat_outgoing")) and nat.known:
        yield claim(cni.MASQUERADES, to_bool(nat.value), nat)
    # It goes into the CNI configuration only as a number.
    if (mtu := reading.stated("calico_mtu")) and mtu.field.integer:
        yield claim(cni.POD_MTU, mtu.field.integer, mtu)
    for mode in (reading.peek(f"calico_{name}_mode") for name in ("ipip", "vxlan")):
        if mode.value == "CrossSubnet":
            yield claim(cni.SKIPS_TUNNEL, True, mode)
    if _switch(reading, "peer_with_router"):
        routers: dict[str, Field] = {}
        for host in reading.inventory.nodes:
            peers = reading.on(host).peek("peers").field
            routers |= {peer["router_id"].text: peer["router_id"] for peer in peers}
        for router in routers.values():
            yield BgpSession("Calico", router, announces_pods=True)


def _interface(reading: Reading, component: str, name: str) -> Iterator[LinkChoice]:
    """Unless hosts differ in it, or it is an address."""
    chosen = reading.stated(name)
    if not (chosen and re.fullmatch(r"[a-z][\w.-]*", chosen.field.text)):
        return
    if all(reading.on(host).peek(name).value == chosen.value for host in reading.inventory.nodes):
        patterns = (f"^{re.escape(chosen.field.text)}$",)
        yield LinkChoice(component, patterns, chosen.field, "it exits", component == "flannel")


def _proxy(reading: Reading) -> Iterator[OutboundProxy]:
    """kubespray lists the cluster's ranges itself, unless `no_proxy` is set."""
    proxy, exempt = reading.stated("https_proxy"), reading.stated("no_proxy")
    if proxy and exempt:
        variables = {"https_proxy": proxy.field, "no_proxy": exempt.field}
        yield from OutboundProxy.told("the container runtime", variables, is_runtime=True)


def _pod_security(reading: Reading) -> Iterator[object]:
    switch = _switch(reading, "kube_pod_security_use_default")
    plugins = reading.peek("kube_apiserver_enable_admission_plugins").field.texts
    has_file = _switch(reading, "kube_apiserver_admission_control_config_file")
    if not (switch and has_file and "PodSecurity" in plugins):
        return
    level, names, users = (
        reading.stated(f"kube_pod_security_{name}")
        for name in ("default_enforce", "exemptions_namespaces", "exemptions_usernames")
    )
    if (names and not names.known) or (users and users.value):
        return
    yield claim(settings.POD_SECURITY, level.field.text if level else "baseline", level or switch)
    exempt = tuple(names.field.texts) if names else ("kube-system",)
    yield claim(settings.POD_SECURITY_EXEMPT, exempt, names or switch)
