"""Modules that only re-export names, and import each one when it is first used."""

import re
import sys
from pathlib import Path
from types import ModuleType

_IMPORT = r"(?m)^    from ([\w.]+) import (?:\(([^)]*)\)|(.*))"


def export_lazily(module_name: str) -> None:
    """Give a module the names that it imports under `if TYPE_CHECKING:`.

    Those statements are read from its source, so that type checkers and runs share one list.
    """
    module = sys.modules[module_name]
    source = Path(str(module.__file__)).read_text(encoding="utf-8")
    vars(module)["_origins"] = {
        name: origin
        for origin, wrapped, inline in re.findall(_IMPORT, source)
        for name in (wrapped or inline).replace(",", " ").split()
    }
    module.__class__ = _Facade


class _Facade(ModuleType):
    _origins: dict[str, str]

    def __getattr__(self, name: str) -> object:
        if name not in self._origins:
            raise AttributeError(f"module {self.__name__!r} has no attribute {name!r}")
        value = vars(self)[name] = getattr(__import__(self._origins[name], fromlist=[name]), name)
        return value

    def __setattr__(self, name: str, value: object) -> None:
        # Python binds each submodule to its package, which would hide a function of that name.
        if not (name in self._origins and isinstance(value, ModuleType)):
            super().__setattr__(name, value)

    def __dir__(self) -> list[str]:
        return sorted({*vars(self), *self._origins})
