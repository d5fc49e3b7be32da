"""The variables of one host, each evaluated when it is first asked for."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, Protocol

from msgspec import Struct

from auditor.documents.derived import merge
from auditor.documents.fields import Field, Opaque
from auditor.documents.limits import FIXED_LIMIT
from auditor.documents.source import Location
from auditor.sources.ansible.jinja.budget import Budget, PastLimit, Undefined, Unknowable
from auditor.sources.ansible.literals import has_jinja
from auditor.sources.ansible.vars_files import Layer, is_secret

# What a template sees as `vars` and `hostvars`. Their values are worked out on demand.

_ALL_VARIABLES = "it lists all of a host's variables"


class Unlistable(Mapping[str, Any]):
    """A host's variables. Only Ansible knows all their names."""

    def __iter__(self) -> Iterator[str]:
        raise Unknowable(_ALL_VARIABLES)

    def __len__(self) -> int:
        raise Unknowable(_ALL_VARIABLES)

    def __repr__(self) -> str:
        raise Unknowable(_ALL_VARIABLES)


class HostVars(Mapping[str, Mapping[str, Any]]):
    def __init__(self, hosts: Collection[str], view: Callable[[str], Mapping[str, Any]]) -> None:
        self._hosts = hosts
        self._view = view

    def __getitem__(self, name: str) -> Mapping[str, Any]:
        return self._view(name)

    def __iter__(self) -> Iterator[str]:
        return iter(self._hosts)

    def __len__(self) -> int:
        return len(self._hosts)

    def __repr__(self) -> str:
        raise Unknowable("it lists every host's variables")


# The variables.

MAX_CHAIN = 30  # variables that refer to variables; never scaled, since they recurse
LONG_CHAIN = PastLimit(f"it needs a chain of over {MAX_CHAIN} variables", FIXED_LIMIT)

_NOT_SET = Undefined("it is not set")
_RUN_TIME_NAMES = ("ansible_", "inventory_", "playbook_dir", "role_path", "play_hosts", "omit")


class Sealed(Opaque, Struct, frozen=True):
    """The value of a variable that an unreadable file may set."""

    layer: Layer


class Variable(Struct, frozen=True):
    """`field` holds the evaluated value, with `Opaque` for each part that cannot be known.

    A variable that is `stated` stands where the inventory sets it. A default stands at the line
    from which it is computed, else at the file in which the user would set it.
    """

    name: str
    field: Field
    stated: bool = False
    implied: bool = False  # a default that is computed from something stated

    @property
    def value(self) -> Any:
        return self.field.value

    @property
    def defined(self) -> bool:
        return self.value is not _NOT_SET

    @property
    def known(self) -> bool:
        return not isinstance(self.value, Opaque)

    @property
    def is_on(self) -> bool:
        """As a condition without `| bool` tests it. An unknown switch is not on."""
        return self.known and bool(self.value)


class Defaults(Protocol):
    def default(self, name: str, variables: "Variables") -> Any:
        """A role's default, which may hold Jinja. Raises `KeyError` if there is none."""


class Variables:
    """`magic` gives the variables that Ansible itself sets, such as `groups`.

    If it `merges`, a mapping adds to those of weaker layers instead of replacing them.
    """

    def __init__(
        self,
        layers: Sequence[Layer],
        defaults: Defaults,
        magic: Mapping[str, Callable[[], Any]],
        anchor: Location,
        budget: Budget,
        merges: bool = False,
    ) -> None:
        self._merges = merges
        self.layers = layers
        self._defaults = defaults
        self._magic = magic
        self._anchor = anchor
        self._budget = budget
        self.past_limits: dict[str, PastLimit] = {}
        self._evaluated: dict[str, Variable] = {}
        self._open: dict[str, list[Variable]] = {}  # what each unfinished variable has read

    def __getitem__(self, name: str) -> Variable:
        if name in self._open:
            return self._unstated(name, Opaque(f"`{name}` is defined in terms of itself"))
        if name not in self._evaluated:
            if self._budget.depth >= MAX_CHAIN:
                return self._unstated(name, LONG_CHAIN)
            self._open[name] = []
            try:
                with self._budget.evaluation():
                    self._evaluated[name] = self._evaluate(name)
            finally:
                del self._open[name]
        if self._open:
            self._open[next(reversed(self._open))].append(self._evaluated[name])
        return self._evaluated[name]

    def default_of(self, name: str) -> Any:
        """The value that a variable would have if no layer set it."""
        self._open[name] = []
        try:
            with self._budget.evaluation():
                return self._default(name).value
        finally:
            del self._open[name]

    def deciding_layer(self, name: str) -> Layer | None:
        """The strongest layer that sets a variable, or that may."""
        layers = reversed(self.layers)
        return next((layer for layer in layers if layer.may_set(name)), None)

    def _evaluate(self, name: str) -> Variable:
        if name in self._magic:
            return self._unstated(name, self._magic[name]())
        layer = self.deciding_layer(name)
        if layer is None:
            return self._default(name)
        if layer.sealed:
            return self._sealed(name, layer)
        written = layer.variables[name]
        if self._merges and isinstance(written.value, dict):
            setters = [each for each in self.layers if each.may_set(name)]
            if sealed := next((each for each in setters if each.sealed), None):
                return self._sealed(name, sealed)
            parts = [each.variables[name] for each in setters]
            with suppress(KeyError):
                parts.insert(0, Field.at(self._anchor, name, self._defaults.default(name, self)))
            written = merge(parts)
        value = self._expand(written.value, name, written)
        return Variable(name, written.with_value(value), True)

    def _sealed(self, name: str, layer: Layer) -> Variable:
        at = layer.at or self._anchor
        return Variable(name, Field.at(at, name, Sealed(f"{at.path} may set it", layer)))

    def _default(self, name: str) -> Variable:
        try:
            value = self._expand(self._defaults.default(name, self), name, None)
        except KeyError:
            if name == "ansible_host":
                value = self["inventory_hostname"].value
            elif name.startswith(_RUN_TIME_NAMES):
                value = Opaque(f"`{name}` is known only while Ansible runs")
            else:
                value = _NOT_SET
        # The last input is the one whose value is used; those before it are conditions.
        for source in reversed(self._open[name]):
            if source.stated or source.implied:
                at = Field.at(source.field.locate().inexact(), name, value)
                return Variable(name, at, implied=True)
        return self._unstated(name, value)

    def _unstated(self, name: str, value: Any) -> Variable:
        return Variable(name, Field.at(self._anchor, name, value))

    def _expand(self, value: Any, name: str, written: Field | None) -> Any:
        try:
            self._budget.spend(1)
        except Unknowable as error:
            return self._noted(error.value)
        if isinstance(value, dict):
            return {
                key: self._expand(item, key, written and written[key])
                for key, item in value.items()
            }
        if isinstance(value, list):
            return [
                self._expand(item, name, written and written[index])
                for index, item in enumerate(value)
            ]
        if value and isinstance(value, str):
            return self._expand_text(value, name, written)
        return value

    def _expand_text(self, text: str, name: str, written: Field | None) -> Any:
        if is_secret(name):
            return Opaque("it is a secret")
        if text.startswith("ENC["):
            return Opaque("it is encrypted with SOPS")
        if not has_jinja(text):
            return text
        # The YAML reader drops tags, but a scalar's position starts at its tag.
        if written and written.locate().text.startswith("!unsafe"):
            return text
        from auditor.sources.ansible.jinja.templates import evaluate

        return self._noted(evaluate(text, HostView(self)))

    def _noted(self, value: Any) -> Any:
        """A limit is charged to the variable that was asked for, not to those that it needs."""
        if isinstance(value, PastLimit):
            self.past_limits.setdefault(next(iter(self._open)), value)
        return value


class HostView(Unlistable):
    """A host's values as a template sees them: `vars`, or an entry of `hostvars`."""

    def __init__(self, variables: Variables) -> None:
        self._variables = variables

    def __getitem__(self, name: str) -> Any:
        if name == "vars":
            return self
        value = self._variables[str(name)].value
        if isinstance(value, Undefined):
            raise KeyError(name)
        if isinstance(value, Opaque):
            raise Unknowable(value)
        return value
