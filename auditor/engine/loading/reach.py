"""The files that a chart or folder may read, told without a render or a build."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from auditor.documents.source import InputError
from auditor.documents.workspace import join, parent
from auditor.engine.project.request import Project
from auditor.sources.references import ChartReference, FolderReference

_CHART_FILES = ("Chart.yaml", "requirements.yaml")
_LOCAL_DEPENDENCY = re.compile(r"file://([^\s\"']+)")
_NOT_TEXT = (".md", ".tgz", ".gz", ".png", ".jpg", ".svg")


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
            found, pending = set[str](), [(start, False)]
            while pending:
                path, is_owned = pending.pop()
                if path not in found:
                    found.add(path)
                    pending += self._next(path, is_owned)
            self._known[start] = frozenset(found)
        return self._known[start]

    def _next(self, path: str, is_owned: bool) -> Iterator[tuple[str, bool]]:
        """Below a kustomization, another one is read only if it is named."""
        uses = self._listing.uses
        if (real := self._workspace.real_path(path)) != path:
            yield real, is_owned
        elif self._workspace.is_folder(path):
            yield from ((named, False) for named in uses.get(path, ()))
            is_owned = is_owned or path in uses
            for entry in (join(path, name) for name in self._workspace.names(path)):
                if not (is_owned and entry in uses and self._workspace.is_folder(entry)):
                    yield entry, is_owned
        elif path.endswith(_CHART_FILES):
            names = _LOCAL_DEPENDENCY.findall(self.text(path))
            yield from ((join(parent(path), name), False) for name in names)
