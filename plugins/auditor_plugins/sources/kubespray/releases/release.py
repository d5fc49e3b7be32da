"""One kubespray release, as the source of the defaults that an inventory overrides."""

from collections.abc import Collection, Mapping
from typing import Any

from msgspec import Struct, field

from auditor.api import Field, Strength, Version
from auditor.documents.fields import Opaque
from auditor.model.versions import Behaviour
from auditor.sources.ansible.variables import Variables

# Defaults that follow from other variables, which a table of values cannot hold. The script that
# derives the table checks these against each release's own defaults.

_SERVICE_HOSTS = {"kube_apiserver_ip": 1, "skydns_server": 3, "skydns_server_secondary": 4}
_FIXED = {
    "dns_domain": "{{ cluster_name }}",
    "ipv6_stack": "{{ enable_dual_stack_networks is defined and enable_dual_stack_networks }}",
    "metallb_speaker_enabled": "{{ metallb_enabled }}",
}
_RANGE_LISTS = {
    "kube_service_subnets": "kube_service_addresses",
    "kube_pods_subnets": "kube_pods_subnet",
}
COMPUTED_NAMES = (*_SERVICE_HOSTS, *_FIXED, *_RANGE_LISTS, "kube_override_hostname")


def formula(name: str, declared: Collection[str]) -> str | None:
    """The template for a default, in a release that declares these variables."""
    if name in _SERVICE_HOSTS:
        services = "kube_service_addresses"
        if "ipv4_stack" in declared:
            services = f"({services} if ipv4_stack else {services}_ipv6)"
        return f"{{{{ {services} | nthhost({_SERVICE_HOSTS[name]}) }}}}"
    if ipv4 := _RANGE_LISTS.get(name):
        both = f"{ipv4} ~ ',' ~ {ipv4}_ipv6"
        return f"{{{{ {ipv4}_ipv6 if not ipv4_stack else {both} if ipv6_stack else {ipv4} }}}}"
    if name == "kube_override_hostname":
        # With the in-tree AWS provider, the cloud names the node.
        return "{{ '' if cloud_provider | default('') == 'aws' else inventory_hostname }}"
    return _FIXED.get(name)


# The release.


class Release(Struct, frozen=True, eq=False):
    """`declared` names have a default; `read` names are used by some role but have none.

    A checkout gives every default as written, Jinja included. The table gives the values of those
    that bear on the network, and in `inputs` the variables from which each computed one follows.
    """

    version: Version
    defaults: Mapping[str, Any]
    declared: frozenset[str]
    read: frozenset[str]
    control_plane_taints: tuple[str, ...]
    kubernetes: tuple[str, ...] = ()  # the versions it can install
    inputs: Mapping[str, list[str]] = field(default_factory=dict)
    renamed: Mapping[str, str] = field(default_factory=dict)  # likely, since the release before
    commit: str = ""
    from_checkout: bool = False
    choices: Mapping[str, list[str]] = field(default_factory=dict)  # what its assertions accept
    refused: frozenset[str] = frozenset()  # variables that its assertions forbid
    booleans: frozenset[str] = frozenset()  # variables that its assertions forbid to be text
    truth_tested: frozenset[str] = frozenset()  # switches that it tests without `| bool`
    # By the variable that chooses it, the versions of a component that it can download.
    checksums: Mapping[str, list[str]] = field(default_factory=dict)

    def has(self, behaviour: Behaviour) -> bool:
        return behaviour.holds_in(self.version)

    @property
    def ipv6_switch(self) -> str:
        return "ipv6_stack" if "ipv6_stack" in self.declared else "enable_dual_stack_networks"

    def knows(self, name: str) -> bool:
        return name in self.declared or name in self.read

    def default(self, name: str, variables: Variables) -> Any:
        if self.from_checkout or name not in self.declared:
            return self.defaults[name]
        if name not in self.defaults:
            unknown = Opaque(f"kubespray's default for `{name}` is known only from a checkout")
            return formula(name, self.declared) or unknown
        changed = [
            source
            for source in self.inputs.get(name, ())
            if variables.deciding_layer(source) and not self._is_unchanged(source, variables)
        ]
        if len(changed) == 1 and self._repeats(name, changed[0]):
            return f"{{{{ {changed[0]} }}}}"
        if changed:
            return Opaque(f"kubespray computes `{name}` from `{changed[0]}`")
        return self.defaults[name]

    def _repeats(self, name: str, source: str) -> bool:
        """The parts of one product take its version, as `calico_ctl_version` does."""
        are_versions = name.endswith("_version") and source.endswith("_version")
        return are_versions and self.defaults[name] == self.defaults.get(source)

    def _is_unchanged(self, name: str, variables: Variables) -> bool:
        return name in self.defaults and variables[name].value == self.defaults[name]


class Choice(Struct, frozen=True):
    """`version` is what the user runs, and `release` the nearest whose defaults are known."""

    release: Release
    version: Version
    at: Field
    by: str
    strength: Strength
    copy: str | None = None  # the folder of a checkout within the repository

    @property
    def is_known(self) -> bool:
        """Whether the `release` is of the series that runs."""
        return self.version.series == self.release.version.series

    @property
    def is_tag(self) -> bool:
        """A release branch gains patch versions after its last tag."""
        return self.version == self.release.version

    @property
    def assumed(self) -> bool:
        return self.strength is Strength.DEFAULT
