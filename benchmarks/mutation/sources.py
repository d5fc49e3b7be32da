"""Edits source, and puts the edited functions into a process that has imported the original."""

import gc
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from inspect import CO_OPTIMIZED
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

PARTS = {"network": "auditor/network", "rules": "rules/auditor_rules"}

Span = tuple[int, int, int, int]
"""The line and column of a start, then those of an end."""


@dataclass(frozen=True)
class Mutant:
    path: str
    operator: str
    span: Span
    new: str
    felt_at: Span
    wording: bool
    drops_condition: bool  # the one at `felt_at`

    @property
    def old(self) -> str:
        return source(self.path)[self._characters]

    @property
    def text(self) -> str:
        whole, replaced = source(self.path), self._characters
        return whole[: replaced.start] + self.new + whole[replaced.stop :]

    @property
    def _characters(self) -> slice:
        lines = source(self.path).splitlines(keepends=True)
        ends = (self.span[:2], self.span[2:])
        return slice(*(sum(map(len, lines[: line - 1])) + column for line, column in ends))


def paths() -> list[str]:
    return sorted(str(path) for folder in PARTS.values() for path in Path(folder).rglob("*.py"))


@cache
def source(path: str) -> str:
    return Path(path).read_text()


def compiled(path: str, text: Any) -> CodeType:
    code: CodeType = compile(text, str(Path(path).resolve()), "exec")
    return code


class Functions:
    """The live functions of imported modules, wherever decorators have put them."""

    def __init__(self) -> None:
        self._live: dict[tuple[str, str], list[FunctionType]] = {}
        gc.unfreeze()  # The tests freeze what they have imported, which hides it from the list.
        for each in gc.get_objects():
            if type(each) is FunctionType:
                self._live.setdefault(_key(each.__code__), []).append(each)

    def replace(self, module: CodeType) -> None:
        for code in _outermost_functions(module):
            for function in self._live[_key(code)]:
                function.__code__ = code


def _key(code: CodeType) -> tuple[str, str]:
    return code.co_filename, code.co_qualname


def _outermost_functions(scope: CodeType) -> Iterator[CodeType]:
    for code in scope.co_consts:
        if isinstance(code, CodeType) and code.co_name.isidentifier():
            yield from [code] if code.co_flags & CO_OPTIMIZED else _outermost_functions(code)
