"""Frozen dataclasses that cost little to define.

`dataclass(frozen=True)` compiles six methods for each class. For our hundreds of classes that
takes longer than a small audit, which makes instances of only a few of them.
"""

from collections.abc import Callable
from dataclasses import MISSING, FrozenInstanceError, dataclass, field, fields, is_dataclass
from operator import attrgetter
from typing import Any, NoReturn, TypeVar, dataclass_transform, overload

T = TypeVar("T")


@overload
def record(cls: type[T], /) -> type[T]: ...
@overload
def record(*, eq: bool) -> Callable[[type[T]], type[T]]: ...
@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def record(cls: type | None = None, /, *, eq: bool = True) -> Any:
    """The same as `dataclass(frozen=True, slots=True, eq=eq)`."""
    return _define(cls, eq) if cls else lambda cls: _define(cls, eq)


def _define(written: type, eq: bool) -> type:
    if is_dataclass(written) or hasattr(written, "__post_init__"):
        return dataclass(written, frozen=True, slots=True, eq=eq)
    # Without a docstring, `dataclass` makes one from the signature, slowly.
    written.__doc__ = written.__doc__ or written.__name__
    cls: Any = dataclass(slots=True, init=False, repr=False, eq=False)(written)
    if not all(f.init and f.repr and f.compare and not f.kw_only for f in fields(cls)):
        raise TypeError(f"{cls.__name__}: a record's fields take no options but defaults")
    cls.__dataclass_params__.frozen = True
    methods = _SHARED | {"__init__": _Constructor(cls)} | (_comparisons(cls) if eq else {})
    for name, method in methods.items():
        if vars(cls).get(name) is None:
            setattr(cls, name, method)
    return cls  # type: ignore[no-any-return]


class _Constructor:
    """Stands in for `__init__`, and compiles it when it is first needed."""

    def __init__(self, cls: type) -> None:
        self._cls = cls

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        scope: dict[str, Any] = {"_missing": MISSING}
        parameters, body = ["self"], []
        for item in fields(self._cls):
            name = value = item.name
            scope[f"_set_{name}"] = getattr(self._cls, name).__set__
            scope[f"_default_{name}"] = item.default
            if item.default_factory is not MISSING:
                scope[f"_make_{name}"] = item.default_factory
                value = f"_make_{name}() if {name} is _missing else {name}"
            is_required = item.default is item.default_factory is MISSING
            parameters.append(name if is_required else f"{name}=_default_{name}")
            body.append(f"_set_{name}(self, {value})")
        exec(f"def __init__({', '.join(parameters)}): {'; '.join(body) or 'pass'}", scope)
        function = scope["__init__"]
        function.__qualname__ = f"{self._cls.__qualname__}.__init__"
        self._cls.__init__ = function  # type: ignore[misc]
        return function.__get__(instance, owner)


def _comparisons(cls: type) -> dict[str, object]:
    names = [item.name for item in fields(cls)]
    values = attrgetter(*names) if names else lambda _: ()

    def equals(self: object, other: object) -> Any:
        return values(self) == values(other) if type(other) is type(self) else NotImplemented

    return {"__eq__": equals, "__hash__": lambda self: hash(values(self))}


def _show(self: Any) -> str:
    values = ", ".join(f"{item.name}={getattr(self, item.name)!r}" for item in fields(self))
    return f"{type(self).__qualname__}({values})"


def _refuse(self: object, name: str, value: object = None) -> NoReturn:
    raise FrozenInstanceError(f"cannot change field {name!r}")


def _reduce(self: Any) -> tuple[type, tuple[object, ...]]:
    return type(self), tuple(getattr(self, item.name) for item in fields(self))


_SHARED: dict[str, object] = {
    "__repr__": _show,
    "__setattr__": _refuse,
    "__delattr__": _refuse,
    "__reduce__": _reduce,
}
