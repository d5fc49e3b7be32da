"""The inventory sets an old variable on which this kubespray release stops.

A few retired variables, such as Calico's `ipip` and `ipip_mode`, are refused by name, whatever
their value.

Delete the line, and set the variable that has taken its place.
"""

from collections.abc import Iterator

from auditor.api import Cluster, Finding, Label, Level, rule
from auditor_plugins.sources.kubespray.review import Definition, Review, reviews
from auditor_plugins.sources.kubespray.variable_names import successor

# The role that refuses each of these runs only with its component.
_ONLY_WITH = {
    "ipip": ("kube_network_plugin", "calico"),
    "ipip_mode": ("kube_network_plugin", "calico"),
    "calcio_ipam_autoallocateblocks": ("kube_network_plugin", "calico"),
    "matallb_auto_assign": ("metallb_enabled", True),
}
# Switches that did nothing when off, with the value of its successor that each stood for.
_SWITCHED_TO = {"etcd_kubeadm_enabled": "kubeadm"}


@rule("kubespray-variable-refused", level=Level.ERROR, family="kubespray")
def check(cluster: Cluster) -> Iterator[Finding]:
    for review in reviews(cluster):
        for name in sorted(review.release.refused) if review.inventory.asserts else ():
            switch, value = _ONLY_WITH.get(name, ("", None))
            if not switch or review.inventory[switch].value == value:
                for definition in review.definitions.get(name, ()):
                    yield from _finding(review, definition)


def _finding(review: Review, definition: Definition) -> Iterator[Finding]:
    name = definition.name
    new = successor(name, review.release)
    remedy = f"set `{new}` instead" if new else "delete it"
    if name in _SWITCHED_TO and definition.is_known:
        is_on = definition.variables[name].is_on
        remedy = f"write `{new}: {_SWITCHED_TO[name]}` for all hosts" if is_on else "delete it"
    finding = Finding(
        f"{review.installer} stops if `{name}` is set",
        at=Label(definition.written.key, "refused, whatever its value"),
        help=remedy,
    )
    yield from review.at_release(finding, lambda release: name in release.refused)
