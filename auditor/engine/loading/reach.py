"""The files that a chart or folder may read, told without a render or a build."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from enum import Enum, auto

from auditor.documents.source import InputError
from auditor.documents.workspace import join, parent
from auditor.engine.project.request import Project
from auditor.sources.references import ChartReference, FolderReference

_CHART_FILES = ("Chart.yaml", "requirements.yaml")
_LOCAL_DEPENDENCY = re.compile(r"file://([^\s\"']+)")
_NOT_TEXT = (".md", ".tgz", ".gz", ".png", ".jpg", ".svg")
_LIKE_MANIFEST = (".yaml", ".yml", ".json", "kustomization")


class _Below(Enum):
    FOLDER = auto()
    KUSTOMIZATION = auto()
    CHART = auto()


class Reach:
    """It errs on the side of too many."""

    def __init__(self, project: Project) -> None:
        self._workspace, self._listing = project.workspace, project.listing
        self._known: dict[str, frozenset[str]] = {}

    def of(self, starts: Iterable[str]) -> frozenset[str]:
        """Files and folders, also those that are named and missing."""
        return frozenset().union(*map(self._of_one, starts))

    def text(self, path: str) -> str:
        if self._workspace.is_file(path) and not path.endswith(_NOT_TEXT):
            with suppress(InputError):
                return self._workspace.read(path).text
        return ""

    def starts_of(self, reference: ChartReference | FolderReference) -> list[str]:
        if isinstance(reference, ChartReference):
            paths = (reference.chart, *reference.values, *(reference.default_files or ()))
            return [path for path in paths if isinstance(path, str)]
        components = (
            name for overlay in reference.overlays for name in overlay["components"].texts
        )
        return [reference.path, *(join(reference.path, name) for name in components)]

    def _of_one(self, start: str) -> frozenset[str]:
        if start not in self._known:
            found, pending = set[str](), [(start, _Below.FOLDER)]
            while pending:
                path, below = pending.pop()
                if path not in found:
                    found.add(path)
                    pending += self._next(path, below)
            self._known[start] = frozenset(found)
        return self._known[start]

    def _next(self, path: str, below: _Below) -> Iterator[tuple[str, _Below]]:
        workspace, uses = self._workspace, self._listing.uses
        if (real := workspace.real_path(path)) != path:
            yield real, below
        elif workspace.is_folder(path):
            yield from ((named, _Below.FOLDER) for named in uses.get(path, ()))
            names = workspace.names(path)
            if below is not _Below.CHART and (path in uses or _CHART_FILES[0] in names):
                below = _Below.CHART if _CHART_FILES[0] in names else _Below.KUSTOMIZATION
            entries = (join(path, name) for name in names)
            yield from ((entry, below) for entry in entries if self._is_read(entry, below))
        elif path.endswith(_CHART_FILES):
            names = _LOCAL_DEPENDENCY.findall(self.text(path))
            yield from ((join(parent(path), name), _Below.FOLDER) for name in names)

    def _is_read(self, entry: str, below: _Below) -> bool:
        """Though nothing names it."""
        if not self._workspace.is_folder(entry):
            return below is _Below.CHART or entry.lower().endswith(_LIKE_MANIFEST)
        is_apart = below is _Below.KUSTOMIZATION and entry in self._listing.uses
        return not (is_apart or entry in self._listing.excluded)
