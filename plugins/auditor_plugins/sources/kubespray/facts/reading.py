"""Reads variables for facts, and remembers each one that could not be known."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from msgspec.structs import replace

from auditor.api import Claim, Field, Gap, Setting, Strength
from auditor.documents.fields import Opaque
from auditor.findings.wording import some
from auditor.model.gaps import Unreadable
from auditor.sources.ansible.hosts import Host
from auditor.sources.ansible.jinja.budget import PastLimit
from auditor.sources.ansible.variables import Sealed, Variable
from auditor.sources.ansible.vars_files import Layer
from auditor.sources.manifests import unreadable
from auditor_plugins.sources.kubespray.inventory import Inventory

T = TypeVar("T")


class Hidden(Exception):
    """Abandons a fact that rests on an unknown or bad value. A gap or a finding says so."""


def claim(setting: Setting[T], value: T, variable: Variable) -> Claim[T]:
    strength = Strength.EXPLICIT if variable.stated else Strength.DEFAULT
    return setting.claim(value, variable.field, variable.name, strength)


def attempt(derive: Callable[..., Iterable[T]], *arguments: Any) -> Iterator[T]:
    """The facts that `derive` gives before it meets an unknown value."""
    try:
        yield from derive(*arguments)
    except Hidden:
        return


class Reading:
    """The variables of one host; at first, of the one that speaks for the cluster."""

    def __init__(self, inventory: Inventory) -> None:
        self.inventory = inventory
        self.host = inventory.first_control_plane
        self._gaps: dict[tuple[str, str], Gap] = {}
        self._sealed: dict[Layer, dict[str, None]] = {}

    def on(self, host: Host) -> "Reading":
        other = Reading(self.inventory)
        other.host, other._gaps, other._sealed = host, self._gaps, self._sealed
        return other

    def peek(self, name: str) -> Variable:
        """A variable that may be unknown, where that hides nothing."""
        return self.inventory.variables(self.host)[name]

    def stated(self, name: str) -> Variable | None:
        """Like `peek`, if the inventory sets it and the release reads it."""
        variable = self.peek(name)
        return variable if variable.stated and self.inventory.may_read(name) else None

    def __getitem__(self, name: str) -> Variable:
        """A variable whose value is known, or `None` if it is not set. Raises `Hidden`."""
        variable = self.peek(name)
        if not variable.defined:
            field = variable.field
            return replace(variable, field=field.with_value(None))
        self.known(variable.field, name)
        return variable

    def known(self, field: Field, name: str) -> Field:
        """A part of the variable `name`. Raises `Hidden`."""
        if isinstance(field.value, Sealed):
            self._sealed.setdefault(field.value.layer, {})[name] = None
            raise Hidden
        if isinstance(field.value, PastLimit):
            raise Hidden
        if isinstance(field.value, Opaque):
            remedy = "give its value with --extra-vars"
            raise self.unusable(field, name, field.value.reason, remedy)
        return field

    def unusable(self, field: Field, name: str, reason: str, remedy: str = "") -> Hidden:
        gap = Gap(f"Variable/{name}", reason, remedy or "correct its value", field, frozenset())
        self._gaps.setdefault((name, reason), gap)
        return Hidden()

    def per_node(self, derive: Callable[["Reading"], Iterable[Claim[Any]]]) -> Iterator[Claim[Any]]:
        """Claims for the cluster, and for each node that differs from it."""
        common = list(attempt(derive, self))
        yield from common
        usual = {each.setting: _comparable(each.value) for each in common}
        for host in self.inventory.nodes:
            reading = self.on(host)
            for own in attempt(derive, reading):
                if own.setting not in usual or usual[own.setting] != _comparable(own.value):
                    yield replace(own, node=reading.node_name)

    @property
    def node_name(self) -> str:
        override = self.peek("kube_override_hostname").field.text.strip()
        return (override or (self.host.name if self.host else "")).lower()

    def gaps(self) -> Iterator[Gap | Unreadable]:
        """What was hidden so far, and every file of the cluster's hosts that cannot be read."""
        yield from self._gaps.values()
        past_limits = {each.name: (each, limit) for each, limit in self.inventory.past_limits}
        for name, (variable, limit) in past_limits.items():
            remedy = f"give its value with --extra-vars; else {limit.remedy}"
            at = variable.field
            yield Gap(f"Variable/{name}", limit.reason, remedy, at, frozenset(), failed=True)
        for layer in (layer for layer in self.inventory.layers if layer.sealed):
            if layer.error:
                yield from unreadable(layer.error)
            elif layer.at:
                reason = layer.sealed + _may_set(list(self._sealed.get(layer, ())))
                if layer.only_secrets:
                    reason += "; it is assumed to hold only passwords and `vault_` variables"
                remedy = "keep only secrets in it, as `!vault` values in a file that is readable"
                at = Field.at(layer.at, "variables")
                yield Gap(f"File/{layer.at.path}", reason, remedy, at, frozenset())


def _comparable(value: object) -> object:
    if isinstance(value, tuple):
        return [item.value if isinstance(item, Field) else item for item in value]
    return value


def _may_set(names: list[str]) -> str:
    return f", and may set {some([f'`{name}`' for name in names])}" if names else ""
