"""The order in which an inventory's variables override each other."""

from collections.abc import Iterable, Sequence

from auditor.api import Workspace
from auditor.documents.workspace import join
from auditor_plugins.kubespray.ansible.hosts import Host, Hosts
from auditor_plugins.kubespray.ansible.vars_files import Layer, VarsFolder


class Precedence:
    def __init__(
        self, workspace: Workspace, folder: str, hosts: Hosts, extra: Sequence[Layer] = ()
    ) -> None:
        self.workspace = workspace
        self.group_vars = VarsFolder(workspace, join(folder, "group_vars"))
        self.host_vars = VarsFolder(workspace, join(folder, "host_vars"))
        self._hosts = hosts
        self.extra = extra
        self._of_groups: dict[frozenset[str], list[Layer]] = {}

    def layers(self, host: Host | None, groups: Iterable[str]) -> list[Layer]:
        """What applies to a host in these groups, weakest first."""
        own = [Layer(host.variables), *self.host_vars.layers(host.name)] if host else []
        return [*self._group_layers(frozenset(groups)), *own, *self.extra]

    def _group_layers(self, names: frozenset[str]) -> list[Layer]:
        if names not in self._of_groups:
            groups = self._hosts.by_precedence(names | {"all"})
            # Even `group_vars/all` beats whatever the hosts file says about any group.
            self._of_groups[names] = [
                *(Layer(group.variables) for group in groups),
                *(layer for group in groups for layer in self.group_vars.layers(group.name)),
            ]
        return self._of_groups[names]
