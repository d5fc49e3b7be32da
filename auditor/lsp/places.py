"""Translates between the auditor's files and columns and those of the editor."""

import os
from itertools import accumulate
from pathlib import Path

from lsprotocol import types
from pygls.uris import to_fs_path
from pygls.workspace import PositionCodec

from auditor.documents.source import Location, SourceFile


def file_of(uri: str) -> Path | None:
    """With links resolved. `None` for what is no file, such as a buffer without a name."""
    path = to_fs_path(uri) if uri.startswith("file:") else None
    return Path(os.path.realpath(path)) if path and "\0" not in path else None


class Places:
    """An editor knows a file by the name that it was opened under, which may be a link."""

    def __init__(self) -> None:
        self.codec = PositionCodec()
        self.open_files: dict[Path, str] = {}
        self.folders: dict[Path, str] = {}

    def uri(self, path: Path) -> str:
        if path in self.open_files:
            return self.open_files[path]
        for folder, uri in self.folders.items():
            if path.is_relative_to(folder):
                return Path(to_fs_path(uri) or folder, path.relative_to(folder)).as_uri()
        return path.as_uri()

    def range(self, location: Location) -> types.Range:
        start, end = (
            self.codec.client_num_units(location.line_text[: column - 1])
            for column in (location.column, location.end_column)
        )
        line = location.line - 1
        return types.Range(types.Position(line, start), types.Position(line, end))

    def location(self, root: Path, location: Location) -> types.Location | None:
        """`None` for a place that cannot be opened, such as a file in a chart's archive."""
        path = Path(os.path.realpath(root / location.path))
        if path not in self.open_files and not os.path.isfile(path):  # noqa: PTH113 - cannot raise
            return None
        return types.Location(self.uri(path), self.range(location))

    def cursor(self, source: SourceFile, position: types.Position) -> Location:
        """An empty location. A position past the end gives the end."""
        line = min(position.line + 1, len(source.lines))
        units = accumulate(map(self.codec.client_num_units, source.lines[line - 1]))
        column = 1 + sum(count <= position.character for count in units)
        return Location(source, line, column, column)
