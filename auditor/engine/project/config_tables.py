"""TOML tables whose readers check each value, and name its line when it is wrong."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import Any, NoReturn

from msgspec import Struct

from auditor.documents.paths import relative_path
from auditor.documents.source import Location, SourceFile
from auditor.engine.errors import suggestion
from auditor.model.versions import Version
from auditor.sources.units import UsageError


class Origin(Struct, frozen=True):
    path: Path
    text: str
    root: Path

    def line_of(self, keys: tuple[str | int, ...]) -> int:
        """tomllib keeps no positions, so each key is searched for after the one before it.

        A number skips that many repeats of the key before it.
        """
        offset, repeats = 0, list[int]()
        for key in keys:
            if isinstance(key, str):
                pattern = re.compile(
                    rf"""^[^#\n]*?(?<![\w-]){re.escape(key)}["']?\s*[=.\]]""", re.M
                )
                repeats = [match.start() for match in pattern.finditer(self.text, offset)]
            offset = next(iter(repeats[0 if isinstance(key, str) else key :]), offset)
        return self.text.count("\n", 0, offset) + 1


class Table(Struct, frozen=True):
    data: dict[str, Any]
    keys: tuple[str | int, ...]
    origin: Origin

    def fail(self, key: str, message: str) -> NoReturn:
        raise UsageError(f"{self.origin.path}:{self.origin.line_of((*self.keys, key))}: {message}")

    def location(self, key: str) -> Location:
        origin = self.origin
        source = SourceFile(relative_path(origin.path, origin.root), origin.text)
        return source.whole_line(origin.line_of((*self.keys, key)))

    def allow(self, *known: str) -> None:
        for key in self.data:
            if key not in known:
                self.fail(key, f"unknown key `{key}`{suggestion(key, known)}")

    def get(self, key: str, kind: Any, description: str) -> Any:
        value = self.data.get(key)
        if value is not None and not isinstance(value, kind):
            self.fail(key, f"`{key}` must be {description}")
        return value

    def table(self, key: str) -> "Table":
        return Table(self.get(key, dict, "a table") or {}, (*self.keys, key), self.origin)

    def tables(self, key: str) -> list["Table"]:
        description = f"a list of tables, each under `[[{'.'.join(map(str, (*self.keys, key)))}]]`"
        items = self.get(key, list, description) or []
        if not all(isinstance(item, dict) for item in items):
            self.fail(key, f"`{key}` must be {description}")
        return [Table(item, (*self.keys, key, n), self.origin) for n, item in enumerate(items)]

    def texts(self, key: str) -> tuple[str, ...]:
        value = self.get(key, str | list, "a list of strings") or []
        items = [value] if isinstance(value, str) else value
        if not all(isinstance(item, str) for item in items):
            self.fail(key, f"`{key}` must be a list of strings")
        return tuple(items)

    def paths(self, key: str) -> tuple[Path, ...]:
        root, found = self.origin.root, list[Path]()
        for text in self.texts(key):
            pattern = text.replace("\\", "/")
            try:
                matches = sorted(root.glob(pattern)) if "*" in pattern else [root / pattern]
                exists = bool(matches) and matches[0].exists()
            except (OSError, ValueError, NotImplementedError):
                exists = False
            if not exists:
                self.fail(key, f"`{text}` does not exist")
            found += matches
        return tuple(found)

    def choice(self, key: str, choices: Collection[str]) -> str:
        value = self.data[key]
        if not isinstance(value, str) or value not in choices:
            self.fail(key, f"`{key}` must be one of: {', '.join(choices)}")
        return value

    def version(self, key: str) -> Version | None:
        # Unquoted, 1.30 would be the number 1.3.
        text = self.get(key, str, 'a version in quotes, such as "1.30"')
        if text is None:
            return None
        return Version.parse(text) or self.fail(key, f"`{text}` is not a version")
