"""The `Inventory` fact: hosts and variables as kubespray's playbooks see them."""

from collections import ChainMap
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any

from msgspec import Struct, field

from auditor.api import Cluster, Field, Location, Strength
from auditor.documents.fields import Opaque
from auditor.sources.ansible.hosts import Host, Hosts
from auditor.sources.ansible.jinja.budget import Budget, PastLimit
from auditor.sources.ansible.precedence import Precedence
from auditor.sources.ansible.variables import HostVars, HostView, Variable, Variables
from auditor.sources.ansible.vars_files import Layer
from auditor_plugins.sources.kubespray import layout, versions
from auditor_plugins.sources.kubespray.components import Refusal
from auditor_plugins.sources.kubespray.releases.release import Choice
from auditor_plugins.sources.kubespray.variable_names import runs_assertions


class Progress(Struct, frozen=True):
    """How far an upgrade has come. `pins` stand in for the versions that the inventory has.

    The step at hand has `refused` some of those before it, and the plan may go on after it.
    """

    pins: Mapping[str, str] = field(default_factory=dict)
    refused: Mapping[str, Refusal] = field(default_factory=dict)
    sets_kubernetes: bool = False
    goes_on: bool = False


class Inventory:
    """`inventory[name]` is a variable of the whole cluster; `variables(host)` gives a host's own.

    `anchor` is the file in which the user would set a variable of the whole cluster.
    """

    def __init__(
        self,
        folder: str,
        hosts: Hosts,
        precedence: Precedence,
        choice: Choice,
        progress: Progress | None = None,
        *,
        anchor: Location,
    ) -> None:
        self.progress = progress or Progress()
        self.folder = folder
        self.hosts = hosts
        self.precedence = precedence
        self.choice = choice
        self.release = choice.release
        self.anchor = anchor
        self._budget = Budget(len(hosts.hosts))
        self._memberships = {host: self._regroup(host) for host in hosts.hosts.values()}
        self._variables: dict[Host | None, Variables] = {}

    def __getitem__(self, name: str) -> Variable:
        return self.of_cluster[name]

    @property
    def of_cluster(self) -> Variables:
        return self.variables(self.first_control_plane)

    def may_read(self, name: str) -> bool:
        """Whether a variable has any effect. If the release is a guess, the user is believed."""
        return self.release.knows(name) or self.choice.assumed

    @property
    def asserts(self) -> bool:
        return runs_assertions(self.of_cluster)

    def groups_of(self, host: Host) -> Mapping[str, Field]:
        """A host's groups during the play, each with the line that puts it there."""
        return self._memberships[host]

    def members(self, *groups: str) -> list[Host]:
        names = dict.fromkeys(name for group in groups for name in self._groups.get(group, ()))
        return [self.hosts.hosts[name] for name in names]

    @cached_property
    def nodes(self) -> list[Host]:
        """The hosts that get a kubelet."""
        return self.members(layout.CLUSTER, layout.OLD_CLUSTER, *layout.NODE_GROUPS)

    @cached_property
    def first_control_plane(self) -> Host | None:
        """The host on which kubespray configures the cluster and its add-ons."""
        return next(iter(self.members(layout.CONTROL_PLANE) or self.nodes), None)

    @cached_property
    def machines(self) -> list[Host]:
        """The hosts that kubespray's plays run on."""
        return list(dict.fromkeys([*self.nodes, *self.members(layout.ETCD)]))

    @cached_property
    def readers(self) -> list[Host | None]:
        """Whose variables count: the first control plane's, even if there is none, then all."""
        return list(dict.fromkeys([self.first_control_plane, *self.machines]))

    @cached_property
    def layers(self) -> list[Layer]:
        """Those of every host that kubespray's plays run on."""
        hosts = self.readers
        return list(dict.fromkeys(layer for host in hosts for layer in self.variables(host).layers))

    @property
    def past_limits(self) -> list[tuple[Variable, PastLimit]]:
        """The variables evaluated so far that ran into a limit."""
        return [
            (variables[name], limit)
            for variables in list(self._variables.values())
            for name, limit in list(variables.past_limits.items())
        ]

    def variables(self, host: Host | None) -> Variables:
        """With `None`, those that any node would have."""
        if host not in self._variables:
            groups = self.groups_of(host) if host else (layout.CLUSTER, layout.OLD_CLUSTER)
            layers = self.precedence.layers(host, groups)
            if self.progress.pins:
                layers = [*layers, self._pinned]
            magic = self._magic(host, groups)
            self._variables[host] = Variables(
                layers, self.release, magic, self.anchor, self._budget, self.precedence.merges
            )
        return self._variables[host]

    @cached_property
    def _pinned(self) -> Layer:
        """Each is blamed on the line that it replaces."""
        host = self.first_control_plane
        groups = self.groups_of(host) if host else (layout.CLUSTER, layout.OLD_CLUSTER)
        layers = self.precedence.layers(host, groups)
        written = ChainMap(*(dict(layer.variables) for layer in reversed(layers)))
        return Layer(
            {
                name: written.get(name, Field.at(self.anchor, name)).with_value(text)
                for name, text in self.progress.pins.items()
            }
        )

    def _regroup(self, host: Host) -> dict[str, Field]:
        """kubespray's first play adds each host to further groups, on the strength of its own."""
        own = self.hosts.memberships(host)
        added = {new: own[old] for old, new in layout.RENAMED_GROUPS.items() if old in own}
        groups, names = own, [layout.OLD_CLUSTER]
        if self.choice.assumed:
            # The inventory presumably works, so it is read as either kind of release would.
            groups, names = own | added, [*names, *layout.NODE_GROUPS]
        elif self.release.has(versions.CLUSTER_GROUP_FILLED):
            names = list(layout.NODE_GROUPS)
        for name in filter(groups.__contains__, names):
            added.setdefault(layout.CLUSTER, groups[name])
        if added.keys() <= own.keys():
            return own
        for name in added:
            self.hosts.group(name)
        return self.hosts.memberships(Host(host.name, host.at, added | host.listed_in))

    def _magic(self, host: Host | None, groups: Iterable[str]) -> dict[str, Callable[[], Any]]:
        magic: dict[str, Callable[[], Any]] = {
            "inventory_hostname": lambda: host and host.name,
            "inventory_hostname_short": lambda: host and host.name.partition(".")[0],
            "group_names": lambda: sorted(groups),
            "groups": lambda: self._groups,
            "hostvars": lambda: HostVars(self.hosts.hosts, self._view),
        }
        return magic if host else dict.fromkeys(magic, lambda: Opaque("no hosts are known"))

    @cached_property
    def _groups(self) -> dict[str, list[str]]:
        members: dict[str, dict[str, None]] = {name: {} for name in self.hosts.groups}
        for host, own in self._memberships.items():
            for name in ("all", *own):
                members[name][host.name] = None
        # Hosts that the play adds to a group come after those listed in it.
        return {
            name: list(dict.fromkeys(filter(hosts.__contains__, self._listed(name))) | hosts)
            for name, hosts in members.items()
        }

    def _listed(self, group: str) -> list[str]:
        old = [name for name, new in layout.RENAMED_GROUPS.items() if new == group]
        known = filter(self.hosts.groups.__contains__, (group, *old))
        return [host for name in known for host in self.hosts.listed_below(name)]

    def _view(self, host: str) -> HostView:
        return HostView(self.variables(self.hosts.hosts[host]))


def uses_metallb_config(inventory: Inventory) -> bool:
    """Whether pools come from `metallb_config`; a release reads that or `metallb_ip_range`."""
    stated = stated_metallb_style(inventory) if inventory.choice.assumed else None
    return inventory.release.has(versions.METALLB_FROM_CONFIG) if stated is None else stated


def stated_metallb_style(inventory: Inventory) -> bool | None:
    """Whether it sets `metallb_config`, if it sets just one of the two."""
    new, old = (inventory[name].stated for name in ("metallb_config", "metallb_ip_range"))
    return None if new == old else new


def paired_inventories(old: Cluster, new: Cluster) -> Iterator[tuple[Inventory, Inventory]]:
    earlier = {inventory.folder: inventory for inventory in old.facts(Inventory)}
    for after in new.facts(Inventory):
        if before := earlier.get(after.folder) or next(iter(earlier.values()), None):
            yield before, after


def upgraded_inventories(old: Cluster, new: Cluster) -> Iterator[tuple[Inventory, Inventory]]:
    """A release that is only guessed is no sign of an upgrade, unless a flag asks for one."""
    for before, after in paired_inventories(old, new):
        is_asked = after.choice.strength is Strength.FORCED
        if is_asked or not (before.choice.assumed or after.choice.assumed):
            from_checkouts = before.release.from_checkout and after.release.from_checkout
            if from_checkouts or before.choice.version != after.choice.version:
                yield before, after


def effective(inventory: Inventory, name: str) -> Variable:
    """A variable, or the one that a release's templates use where it has no default."""
    variable = inventory[name]
    if name == "calico_pool_blocksize" and not variable.defined:
        return inventory["kube_network_node_prefix"]
    return variable
