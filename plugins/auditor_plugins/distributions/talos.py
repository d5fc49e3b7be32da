"""A Talos machine configuration, or a patch to one."""

from collections.abc import Iterator

from auditor.api import Field, settings
from auditor.model.addressing import Use
from auditor.network.addressing.flags import Flags, flag_values
from auditor.network.addressing.reading import host_address, range_facts

_COMPONENTS = {
    "apiServer": "kube-apiserver",
    "controllerManager": "kube-controller-manager",
    "scheduler": "kube-scheduler",
    "proxy": "kube-proxy",
    "etcd": "etcd",
}


def facts(root: Field, source: str) -> Iterator[object]:
    cluster = root["cluster"]
    for key, use in (("podSubnets", Use.PODS), ("serviceSubnets", Use.SERVICES)):
        yield from range_facts(use, cluster["network"][key], key, source)
    if (switch := cluster["proxy"]["disabled"]).value is True:
        yield settings.PROXY_MODE.claim("none", switch, "proxy.disabled")
    for key, component in _COMPONENTS.items():
        yield from Flags(component, flag_values(cluster[key]["extraArgs"]), source).facts()
    for interface in root["machine"]["network"]["interfaces"]:
        yield from host_address(interface["vip"]["ip"], "Talos's vip", source, floating=True)
