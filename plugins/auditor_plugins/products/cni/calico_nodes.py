"""What Calico is told about each node: how to pick its address, its MTU and its CNI folders."""

import re
from collections.abc import Iterator

from auditor.api import Cluster, Field, Strength
from auditor.documents.dialects import go_pattern
from auditor.model import cni
from auditor.model.addresses import parse_network
from auditor.model.invocation import Invocation
from auditor.model.nodes import LinkChoice
from auditor.network.addressing.reading import number_in
from auditor_plugins.products.cni.calico_pools import is_the_cni
from auditor_plugins.products.cni.folders import STOCK_FOLDERS

_METHODS = r"first-found$|kubernetes-internal-ip|(can-reach|interface|skip-interface|cidr)="
_OPERATOR_METHODS = ("firstFound", "kubernetes", "interface", "skipInterface", "canReach", "cidrs")
_OWN_FOLDERS = ("GKE", "OpenShift")


def of_agent(node: Invocation) -> Iterator[object]:
    for name, asks in (("IP", ("autodetect", "")), ("IP6", ("autodetect",))):
        address, method = node.env(name), node.env(f"{name}_AUTODETECTION_METHOD")
        if method and ("" if address is None else address.value) in asks:
            yield from _method(method)


def of_installers(cluster: Cluster) -> Iterator[object]:
    for claim in cluster.claims(cni.ADDRESS_DETECTION):
        yield from _method(claim.at)


def of_installation(spec: Field, at: Field) -> Iterator[object]:
    network = spec["calicoNetwork"]
    yield from _mtu(network["mtu"])
    for family in (4, 6):
        detection = network[f"nodeAddressAutodetectionV{family}"]
        methods = [detection[key] for key in _OPERATOR_METHODS if detection[key].value]
        if len(methods) > 1:
            cause = "the operator refuses more than one way to detect a node's address"
            yield cni.PluginConflict("Calico", cause, "keep one", methods[1].key, methods[0].key)
        elif interface := detection["interface"]:
            yield from _method(interface.with_value(f"interface={interface.text}"))
        for entry in detection["cidrs"]:
            yield from _method(entry.with_value(f"cidr={entry.text}"))
    provider = spec["kubernetesProvider"]
    for key, (setting, stock) in zip(("binDir", "confDir"), STOCK_FOLDERS.items(), strict=True):
        if (written := spec["cni"][key]).text and not written.unresolved:
            yield setting.claim(written.text, written, "Calico")
        elif not written and is_the_cni(spec) and provider.text not in _OWN_FOLDERS:
            yield setting.claim(stock, at, "Calico", Strength.DEFAULT)


def _mtu(written: Field) -> Iterator[object]:
    """At 0, Calico works it out."""
    if size := number_in(written):
        yield cni.POD_MTU.claim(size, written, "Calico")


def _method(method: Field) -> Iterator[object]:
    def refused(cause: str, remedy: str) -> cni.PluginConflict:
        return cni.PluginConflict("Calico", cause, remedy, method)

    if not method.text or method.unresolved:
        return
    if not re.match(_METHODS, method.text):
        cause = f"it knows no method `{method.text}` to detect a node's address, and exits"
        yield refused(cause, "write `interface=NAME`, `cidr=RANGE` or `kubernetes-internal-ip`")
        return
    name, _, argument = method.text.partition("=")
    parts = tuple(part.strip() for part in argument.split(","))
    if name == "cidr" and (bad := [part for part in parts if not parse_network(part)]):
        cause = f"`{bad[0]}` is no range in which to look for a node's address"
        yield refused(cause, "write the nodes' network in CIDR form")
    elif name.endswith("interface") and (bad := [p for p in parts if go_pattern(p) is None]):
        cause = f"`{bad[0]}` is no regular expression for the name of an interface"
        yield refused(cause, "write `.*` for any text")
    elif name == "interface":
        yield LinkChoice("Calico", parts, method, "it exits")
