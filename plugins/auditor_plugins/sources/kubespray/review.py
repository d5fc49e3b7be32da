"""An inventory, with the definitions that take effect in it and the releases that may run it."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import filterfalse

from msgspec import Struct
from msgspec.structs import replace

from auditor.api import AtVersion, Cluster, Field, Finding, Strength, Version, per_cluster
from auditor.model.versions import Behaviour
from auditor.sources.ansible.variables import Variable, Variables
from auditor.sources.ansible.vars_files import Layer
from auditor.sources.ansible.vendored import KUBESPRAY_FOLDERS, defaults_role
from auditor_plugins.sources.kubespray import layout, versions
from auditor_plugins.sources.kubespray.inventory import Inventory
from auditor_plugins.sources.kubespray.releases import table
from auditor_plugins.sources.kubespray.releases.release import Release
from auditor_plugins.sources.kubespray.usage import used_names
from auditor_plugins.sources.kubespray.variable_names import is_in_use


class Definition(Struct, frozen=True, eq=False):
    """A line that sets a variable, with the variables of the first host for which it wins."""

    name: str
    written: Field
    layer: Layer
    variables: Variables

    @property
    def field(self) -> Field:
        """The evaluated value."""
        return self.variables[self.name].field

    @property
    def is_known(self) -> bool:
        return self.variables[self.name].known and not self.field.unresolved

    @property
    def is_literal(self) -> bool:
        return bool(self.written.value == self.field.value)


class Review:
    def __init__(self, inventory: Inventory) -> None:
        self.inventory = inventory
        self.release = inventory.release
        self.installer = f"kubespray {inventory.choice.version}"

    @cached_property
    def host_variables(self) -> list[Variables]:
        hosts = self.inventory.readers
        return [self.inventory.variables(host) for host in hosts]

    @cached_property
    def layers(self) -> list[Layer]:
        return [layer for layer in self.inventory.layers if layer.variables]

    @cached_property
    def definitions(self) -> dict[str, list[Definition]]:
        """By name, every definition that wins for some host."""
        found: dict[str, list[Definition]] = {}
        seen: set[tuple[str, Layer]] = set()
        for variables in self.host_variables:
            winners: dict[str, Layer] = {}
            for layer in variables.layers:
                if layer.sealed and not layer.only_secrets:
                    winners.clear()
                winners.update(dict.fromkeys(layer.variables, layer))
            for name, layer in list(filterfalse(seen.__contains__, winners.items())):
                seen.add((name, layer))
                definition = Definition(name, layer.variables[name], layer, variables)
                found.setdefault(name, []).append(definition)
        return found

    def known(self, *names: str) -> Iterator[Definition]:
        """The definitions of these variables that have a known value and a component in use."""
        for name in names:
            for definition in self.definitions.get(name, ()):
                if definition.is_known and is_in_use(name, definition.variables):
                    yield definition

    def is_on(self, name: str) -> bool:
        switch = self.inventory[name]
        if name == "peer_with_calico_rr" and not switch.stated:
            return bool(self.inventory.members(layout.REFLECTORS))
        return switch.is_on

    def reads(self, name: str, release: Release) -> bool:
        # Of a checkout only the defaults are read; the table knows what else its roles use.
        is_listed = release.from_checkout and table.nearest(release.version).knows(name)
        return is_listed or release.knows(name)

    def unused(self, names: Sequence[str]) -> set[str]:
        """Those of `names` to which nothing in the repository refers."""
        workspace = self.inventory.precedence.workspace
        # A vendored kubespray counts only if it is the one that runs: it may have been changed.
        runs_copy = self.release.from_checkout and self.inventory.choice.strength < Strength.FORCED

        def foreign(folder: str) -> Sequence[str]:
            return () if runs_copy or not defaults_role(workspace, folder) else KUBESPRAY_FOLDERS

        return set(names) - used_names(workspace, names, foreign)

    @cached_property
    def possible_releases(self) -> Sequence[Release]:
        """Empty if the one in use is outside the table."""
        choice, kubernetes = self.inventory.choice, self.inventory["kube_version"]
        if not choice.assumed:
            return [self.release] if choice.is_known else []
        written = kubernetes.field.text
        if not (kubernetes.stated and (version := Version.parse(written))):
            return table.releases()
        able = table.installing(version)
        has_v = written.startswith("v")
        return [each for each in able if each.has(versions.VERSIONS_START_WITH_V) == has_v] or able

    def at_release(
        self, finding: Finding, holds: Behaviour | Callable[[Release], bool]
    ) -> Iterator[Finding]:
        """The finding, if it holds at the chosen release. It gets a doubt if it may not hold at
        the one that really runs."""

        def holds_at(release: Release) -> bool:
            return release.has(holds) if isinstance(holds, Behaviour) else holds(release)

        if not holds_at(self.release):
            return
        if self.possible_releases and all(map(holds_at, self.possible_releases)):
            yield finding
        else:
            doubt = AtVersion(f"the release is {self.release.version} (see --kubespray-version)")
            yield replace(finding, unless=[*finding.unless, doubt])

    def value_at(self, variable: Variable, release: Release) -> object:
        """What a variable of the cluster would be at another release."""
        if variable.stated or not variable.known or release is self.release:
            return variable.value if variable.defined else None
        return release.defaults.get(variable.name, variable.value)


@per_cluster
def reviews(cluster: Cluster) -> list[Review]:
    return [Review(inventory) for inventory in cluster.facts(Inventory)]
