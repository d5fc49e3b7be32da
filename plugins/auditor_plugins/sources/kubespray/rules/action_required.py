"""An upgrade crosses a change that asks something of this inventory's owner.

kubespray lists these as "action required". In 2.28 Cilium moves from manifests to its chart, and
2.23 stops reading the old registry mirrors. Some come with a Kubernetes release: 1.25 has no
PodSecurityPolicy, and the kubelet of 1.35 does not start on cgroup v1.

Do what the finding says before the step. It is a note where only the hosts can tell. Saved output
of `kubectl get nodes -o wide` decides whether their systems and kernels will do.
"""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Literal

from msgspec import Struct, toml

from auditor.api import Cluster, Finding, Label, Level, change_rule, settings
from auditor.model.versions import Behaviour, kubernetes
from auditor.network.change.versions import version_step
from auditor_plugins.sources.kubespray import versions
from auditor_plugins.sources.kubespray.host_requirements import host_faults, kernel_faults
from auditor_plugins.sources.kubespray.inventory import Inventory, upgraded_inventories
from auditor_plugins.sources.kubespray.variable_names import is_in_use


class Action(Struct, frozen=True, forbid_unknown_fields=True):
    """A row of actions.toml, which explains the fields."""

    since: str
    variables: list[str]
    level: Literal["note", "warning", "error"]
    message: str
    help: str
    until: str = ""
    kubernetes: bool = False
    among: list[str] = []
    stock: object = None
    when_off: bool = False
    only_stated: bool = False
    done: str = ""

    @property
    def brings(self) -> Behaviour:
        product = kubernetes.KUBERNETES if self.kubernetes else versions.KUBESPRAY
        return product.since(self.since, until=self.until)

    def concerns(self, value: object) -> bool:
        if self.among:
            return value in self.among
        return not value if self.when_off else bool(value) and value != self.stock


@cache
def _actions() -> list[Action]:
    table = Path(versions.__file__).with_name("actions.toml").read_bytes()
    return toml.decode(table, type=dict[str, list[Action]])["action"]


@change_rule("kubespray-action-required", level=Level.WARNING, family="upgrade")
def check(old: Cluster, new: Cluster) -> Iterator[Finding]:
    step = version_step(old, new, settings.KUBERNETES_VERSION)
    for action in _actions():
        if action.kubernetes:
            crossing = new.facts(Inventory) if step and step.brings(action.brings) else ()
        else:
            crossing = [
                after
                for before, after in upgraded_inventories(old, new)
                if after.release.has(action.brings) and not before.release.has(action.brings)
            ]
        for inventory in crossing:
            for name in action.variables:
                yield from _due(action, name, inventory)
    for before, after in upgraded_inventories(old, new):
        yield from host_faults(new, before, after)
    if step and step.brings(kubernetes.KERNEL_4_19_REQUIRED):
        for inventory in new.facts(Inventory):
            yield from kernel_faults(new, inventory)


def _due(action: Action, name: str, inventory: Inventory) -> Iterator[Finding]:
    variable = inventory[name]
    done = inventory[action.done or name]
    is_done = (
        action.done and done.stated and done.value != inventory.release.defaults.get(done.name)
    )
    is_set = variable.stated if action.only_stated else variable.defined
    is_used = is_in_use(name, inventory.of_cluster)
    if is_set and is_used and variable.known and action.concerns(variable.value) and not is_done:
        at = variable.field.key if isinstance(variable.value, dict) else variable.field
        since = f"{action.brings.product} {action.brings.first}"
        message = f"with {since}, {action.message.format(name)}"
        yield Finding(message, Label(at), help=action.help, level=Level[action.level.upper()])
