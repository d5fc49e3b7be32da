"""What one audit of a folder found, and the buffers that it read."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec import Struct, field

from auditor.documents.encodings import decode
from auditor.documents.paths import relative_path
from auditor.documents.source import Location
from auditor.engine.fixes.states import State
from auditor.engine.grouping.assembly import Assembled
from auditor.findings.coverage import Covered
from auditor.findings.report import Failure, Omission, Result
from auditor.lsp.safe_fixes import SafeFixes

Buffers = Mapping[Path, bytes]


class Snapshot(Struct, frozen=True):
    """`unsaved` are the buffers that differed from their files."""

    root: Path
    results: Sequence[Result] = ()
    omissions: Sequence[Omission] = ()
    failures: Sequence[Failure] = ()
    units: Sequence[Covered] = ()
    unsaved: Buffers = field(default_factory=dict)
    state: State | None = None
    safe_fixes: SafeFixes | None = None

    @property
    def clusters(self) -> Sequence[Assembled]:
        return self.state.clusters if self.state else ()

    def file_of(self, location: Location) -> Path:
        return Path(os.path.realpath(self.root / location.path))

    def path_of(self, file: Path) -> str:
        return relative_path(file, self.root)


def saved_text(path: Path) -> str | None:
    try:
        return decode(path.read_bytes()) if path.is_file() else None
    except OSError:
        return None


def only_unsaved(buffers: Buffers) -> Buffers:
    """Merely opening a file changes nothing."""
    return {path: data for path, data in buffers.items() if decode(data) != saved_text(path)}
