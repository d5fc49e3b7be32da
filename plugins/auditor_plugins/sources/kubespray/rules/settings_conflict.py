"""Network settings of a kubespray inventory contradict each other, or one lacks its companion.

Calico cannot use IP-in-IP together with VXLAN, which is on by default from kubespray 2.19. Typha
and Calico's API server need the `kdd` datastore, route reflectors a `cluster_id`, IPsec a key, and
`dns_mode: manual` a server. kubespray stops on these. It does not check that IP-in-IP has the
`bird` backend, without which nodes learn no routes to each other's pods.

Set all the variables that the finding names, so that none is left to a default that may change.
"""

from collections.abc import Callable, Iterator, Mapping

from msgspec import Struct

from auditor.api import Assumes, Cluster, Finding, Label, Level, rule
from auditor.model.versions import Behaviour
from auditor.sources.ansible.variables import Variable
from auditor_plugins.sources.kubespray import layout, versions
from auditor_plugins.sources.kubespray.releases.release import Release
from auditor_plugins.sources.kubespray.review import Review, reviews

Test = Callable[[object], bool]


class Requirement(Struct, frozen=True):
    """It is broken if it `applies` to the release, and every variable in `when` passes its test.

    A variable that is not set is tested as `None`.
    """

    plugin: str
    when: Mapping[str, Test]
    message: str
    help: str
    applies: Behaviour = versions.EVERY_KNOWN_RELEASE
    level: Level = Level.ERROR
    unless: tuple[Assumes, ...] = ()
    is_skippable: bool = False  # with `ignore_assert_errors`


def _among(*values: object) -> Test:
    return lambda value: value in values


def _is_empty(value: object) -> bool:
    return not value


_ENCAPSULATES = _among("Always", "CrossSubnet")
_TO_KDD = "migrate Calico to the `kdd` datastore first, or switch this off"

_REQUIREMENTS = (
    Requirement(
        "calico",
        {"calico_ipip_mode": _ENCAPSULATES, "calico_vxlan_mode": _ENCAPSULATES},
        "Calico cannot use IP-in-IP and VXLAN at once",
        "set one of them to `Never`; IP-in-IP also needs `calico_network_backend: bird`",
    ),
    Requirement(
        "calico",
        {
            "calico_ipip_mode": _ENCAPSULATES,
            "calico_vxlan_mode": _among("Never"),
            "calico_network_backend": _among("vxlan"),
        },
        "pods on different nodes get no routes to each other, as IP-in-IP relies on BGP",
        "set `calico_network_backend: bird`",
        level=Level.WARNING,
    ),
    Requirement(
        "calico",
        {"calico_ipip_mode_ipv6": _ENCAPSULATES, "ipv6_stack": bool},
        "Calico has no IP-in-IP for IPv6",
        "set `calico_ipip_mode_ipv6: Never`",
        applies=versions.CALICO_SETTINGS_ASSERTED,
    ),
    Requirement(
        "calico",
        {"typha_enabled": bool, "calico_datastore": _among("etcd")},
        "kubespray installs Typha only with the Kubernetes datastore",
        _TO_KDD,
        applies=versions.CALICO_SETTINGS_ASSERTED,
    ),
    Requirement(
        "calico",
        {"calico_apiserver_enabled": bool, "calico_datastore": _among("etcd")},
        "Calico's API server needs the Kubernetes datastore",
        _TO_KDD,
        applies=versions.CALICO_SETTINGS_ASSERTED,
    ),
    Requirement(
        "calico",
        {"peer_with_calico_rr": bool, "cluster_id": _among(None)},
        "Calico's route reflectors need a cluster id",
        "set `cluster_id` to an IPv4 address such as 1.0.0.1 for the reflectors and their peers",
    ),
    Requirement(
        "cilium",
        {
            "cilium_encryption_enabled": bool,
            "cilium_encryption_type": _among("ipsec"),
            "cilium_tunnel_mode": _among("vxlan"),
            "cilium_ipsec_key": _among(None),
        },
        "Cilium cannot encrypt with IPsec without a key",
        "set `cilium_ipsec_key`, or `cilium_encryption_type: wireguard`",
        applies=versions.CILIUM_SETTINGS_ASSERTED,
        unless=(Assumes("the key is not given on the command line"),),
    ),
    Requirement(
        "custom_cni",
        {
            "kube_network_plugin": bool,
            "custom_cni_manifests": _is_empty,
            "custom_cni_chart_release_name": _is_empty,
        },
        "kubespray has no network plugin to install",
        "list its manifests in `custom_cni_manifests`, or name its chart",
        applies=versions.CUSTOM_CNI,
    ),
    Requirement(
        "",
        {"dns_mode": _among("manual"), "manual_dns_server": _is_empty},
        "pods are given no DNS server",
        "set `manual_dns_server` to the address of your DNS server",
    ),
    Requirement(
        "",
        {"cloud_provider": _among("external"), "external_cloud_provider": _is_empty},
        "kubespray stops unless it is told which cloud controller runs",
        "set `external_cloud_provider`; to `manual` if you install the controller yourself",
        applies=versions.EXTERNAL_PROVIDER_ASSERTED,
        is_skippable=True,
    ),
    Requirement(
        "",
        {"ipv4_stack": _among(False), "ipv6_stack": _among(False)},
        "the cluster has no address family",
        "switch one of them on",
        applies=versions.ADDRESS_FAMILY_SWITCHES,
    ),
)


@rule(
    "kubespray-settings-conflict",
    level=Level.ERROR,
    family="kubespray",
    covers=("cni-settings-conflict",),
)
def check(cluster: Cluster) -> Iterator[Finding]:
    for review in reviews(cluster):
        plugin = review.inventory["kube_network_plugin"].value
        for requirement in _REQUIREMENTS:
            is_skipped = requirement.is_skippable and not review.inventory.asserts
            if requirement.plugin in ("", plugin) and not is_skipped:
                yield from _broken(review, requirement)


def _broken(review: Review, requirement: Requirement) -> Iterator[Finding]:
    variables = {name: _variable(review, name) for name in requirement.when}
    stated = [variable for variable in variables.values() if variable.stated]
    if not stated or any(each.defined and each.field.unresolved for each in variables.values()):
        return

    def holds(release: Release) -> bool:
        return release.has(requirement.applies) and all(
            test(review.value_at(variables[name], release))
            for name, test in requirement.when.items()
        )

    finding = Finding(
        f"{requirement.message}: {', '.join(map(_described, variables.values()))}",
        at=Label(stated[0].field, "set here"),
        related=[Label(other.field, f"together with `{other.name}`") for other in stated[1:]],
        help=requirement.help,
        level=requirement.level,
        unless=requirement.unless,
    )
    yield from review.at_release(finding, holds)


def _variable(review: Review, name: str) -> Variable:
    inventory = review.inventory
    if name == "ipv6_stack":
        return inventory[review.release.ipv6_switch]
    if name == "peer_with_calico_rr" and not inventory[name].stated:
        groups = (inventory.groups_of(host) for host in inventory.members(layout.REFLECTORS))
        if listed := next((each[layout.REFLECTORS] for each in groups), None):
            return Variable(layout.REFLECTORS, listed, stated=True)
        return inventory[layout.REFLECTORS]
    return inventory[name]


def _described(variable: Variable) -> str:
    if variable.name == layout.REFLECTORS:
        return f"the group `{variable.name}` has hosts"
    if not variable.defined or not variable.field.text:
        return f"`{variable.name}` is not set"
    by_default = "" if variable.stated else " by default"
    return f"`{variable.name}` is {variable.field.text}{by_default}"
