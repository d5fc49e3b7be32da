"""Frozen dataclasses that cost little to define.

`dataclass(frozen=True)` compiles six methods for each class. For our hundreds of classes that
takes longer than a small audit, which makes instances of only a few of them.
"""

from collections.abc import Callable
from dataclasses import MISSING, Field, FrozenInstanceError, dataclass, field, is_dataclass
from functools import partial
from inspect import get_annotations
from operator import attrgetter
from threading import RLock
from typing import Any, NoReturn, TypeVar, dataclass_transform, overload

T = TypeVar("T")

_MAKING = RLock()


@overload
def record(cls: type[T], /) -> type[T]: ...
@overload
def record(*, eq: bool) -> Callable[[type[T]], type[T]]: ...
@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def record(cls: type | None = None, /, *, eq: bool = True) -> Any:
    """The same as `dataclass(frozen=True, slots=True, eq=eq)`."""
    return _define(cls, eq) if cls else lambda cls: _define(cls, eq)


def _define(written: Any, eq: bool) -> Any:
    own = dict(vars(written))
    defaults = {name: own.pop(name, MISSING) for name in get_annotations(written)}
    if is_dataclass(written) or "__post_init__" in own or any(map(_has_options, defaults.values())):
        return dataclass(frozen=True, slots=True, eq=eq)(written)
    members = {
        "__qualname__": written.__qualname__,
        "__slots__": tuple(defaults),
        "__match_args__": tuple(defaults),
        "__init__": _OnFirstUse(partial(_constructor, defaults)),
        # What `fields`, `replace` and a subclass look for.
        "__dataclass_fields__": _OnFirstUse(lambda _: _described(written).__dataclass_fields__),
        "__dataclass_params__": _Frozen.__dataclass_params__,  # type: ignore[attr-defined]
        "__repr__": _show,
        "__setattr__": _refuse,
        "__delattr__": _refuse,
        "__reduce__": _reduce,
        **(_comparisons(*defaults) if eq else {}),
        **{name: value for name, value in own.items() if name not in ("__dict__", "__weakref__")},
    }
    return type(written)(written.__name__, written.__bases__, members)


@dataclass(frozen=True, init=False, repr=False, eq=False)
class _Frozen:
    """Lends its options."""


def _has_options(default: object) -> bool:
    if not isinstance(default, Field):
        return False
    is_plain = default.init and default.repr and default.compare and default.kw_only is MISSING
    return not is_plain or default.default_factory is MISSING


def _described(written: Any) -> Any:
    written.__doc__ = written.__name__  # Making up a missing one takes `dataclass` milliseconds.
    return dataclass(init=False, repr=False, eq=False)(written)


class _OnFirstUse:
    """Stands in for a member of a class, and makes it when it is first needed."""

    def __init__(self, make: Callable[[type], object]) -> None:
        self._make = make

    def __set_name__(self, cls: type, name: str) -> None:
        self._cls, self._name = cls, name

    def __get__(self, instance: object, owner: type) -> object:
        with _MAKING:
            if vars(self._cls)[self._name] is self:
                setattr(self._cls, self._name, self._make(self._cls))
        made = vars(self._cls)[self._name]
        return made.__get__(instance, owner) if callable(made) else made


def _constructor(defaults: dict[str, object], cls: type) -> object:
    scope: dict[str, Any] = {}
    parameters, body = ["self"], []
    for name, default in defaults.items():
        scope[f"_set_{name}"], scope[f"_default_{name}"] = getattr(cls, name).__set__, default
        parameters.append(name if default is MISSING else f"{name}=_default_{name}")
        made = f"_default_{name}.default_factory() if {name} is _default_{name} else {name}"
        body.append(f"_set_{name}(self, {made if isinstance(default, Field) else name})")
    exec(f"def __init__({', '.join(parameters)}): {'; '.join(body) or 'pass'}", scope)
    scope["__init__"].__qualname__ = f"{cls.__qualname__}.__init__"
    return scope["__init__"]


def _comparisons(*names: str) -> dict[str, object]:
    values = attrgetter(*names) if names else lambda _: ()

    def equals(self: object, other: object) -> Any:
        return values(self) == values(other) if type(other) is type(self) else NotImplemented

    return {"__eq__": equals, "__hash__": lambda self: hash(values(self))}


def _show(self: Any) -> str:
    values = ", ".join(f"{name}={getattr(self, name)!r}" for name in self.__match_args__)
    return f"{type(self).__qualname__}({values})"


def _refuse(self: object, name: str, value: object = None) -> NoReturn:
    raise FrozenInstanceError(f"cannot change field {name!r}")


def _reduce(self: Any) -> tuple[type, tuple[object, ...]]:
    return type(self), tuple(getattr(self, name) for name in self.__match_args__)
