"""The files that a chart or folder may read, told without a render or a build."""

import re
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from auditor.documents.workspace import join, parent
from auditor.engine.project.request import Project
from auditor.model.cluster import grouped
from auditor.sources.references import KUSTOMIZATION_FILES, ChartReference, FolderReference

_CHART_FILES = ("Chart.yaml", "requirements.yaml")
_LOCAL_DEPENDENCY = re.compile(r"file://([^\s\"']+)")
_DEPENDENCY = re.compile(r"""\bname["']?:[ \t]*["']?([\w.-]+)""")
_NAMESPACE = re.compile(r"""(?m)^namespace:[ \t]*["']?([\w-]+)["']?[ \t\r]*(?:#|$)""")
_PATH_LIKE = re.compile(r"[\w./-]+")
_NOT_TEXT = (".md", ".tgz", ".gz", ".png", ".jpg", ".svg")
_LIKE_MANIFEST = (".yaml", ".yml", ".json", "kustomization")


class _Below(Enum):
    FOLDER = auto()
    KUSTOMIZATION = auto()
    CHART = auto()


class _Found(NamedTuple):
    every: set[str]
    built: set[str]


class Reach:
    """It errs on the side of too many."""

    def __init__(self, project: Project) -> None:
        self._workspace, self._listing = project.workspace, project.listing
        self._exclusions = project.left_out.exclusions
        self._known: dict[str, _Found] = {}

    def of(self, starts: Iterable[str]) -> frozenset[str]:
        """Files and folders, also those that are named and missing."""
        return frozenset().union(*(self._of_one(start).every for start in starts))

    def built(self, starts: Iterable[str]) -> frozenset[str]:
        """The same, less the files that only lie beside a kustomization."""
        return frozenset().union(*(self._of_one(start).built for start in starts))

    def text(self, path: str) -> str:
        is_text = self._workspace.is_file(path) and not path.endswith(_NOT_TEXT)
        return self._workspace.glance(path) if is_text else ""

    def starts_of(self, reference: ChartReference | FolderReference) -> list[str]:
        if isinstance(reference, ChartReference):
            paths = (reference.chart, *reference.values, *(reference.default_files or ()))
            return [path for path in paths if isinstance(path, str)]
        components = (
            name for overlay in reference.overlays for name in overlay["components"].texts
        )
        return [reference.path, *(join(reference.path, name) for name in components)]

    def namespace_of(self, reference: FolderReference) -> str:
        """The one that a build would give to every object, if that is plain to see."""
        if given := [each["namespace"] for each in reference.overlays if each["namespace"].text]:
            return "" if given[-1].unresolved else given[-1].text
        own = (join(reference.path, name) for name in KUSTOMIZATION_FILES)
        found = _NAMESPACE.search("".join(map(self.text, filter(self._workspace.is_file, own))))
        return found[1] if found else ""

    @cached_property
    def has_charts(self) -> bool:
        return any(path.endswith(_CHART_FILES[0]) for path in self._listing.files)

    def _of_one(self, start: str) -> _Found:
        if start not in self._known:
            found, pending = _Found(set(), set()), [(start, _Below.FOLDER)]
            while pending:
                path, below = pending.pop()
                if below is not _Below.KUSTOMIZATION or path.endswith(KUSTOMIZATION_FILES):
                    found.built.add(path)
                if path not in found.every:
                    found.every.add(path)
                    pending += self._next(path, below)
            self._known[start] = found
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
            # One that is named by its registry is taken from a folder of that name.
            for name in _DEPENDENCY.findall(self.text(path).partition("dependencies")[2]):
                yield from ((chart, _Below.FOLDER) for chart in self._charts.get(name, ()))
        elif path.rpartition("/")[2] in KUSTOMIZATION_FILES and self._names_more(path):
            words = (join(parent(path), word) for word in _PATH_LIKE.findall(self.text(path)))
            yield from ((word, _Below.FOLDER) for word in words if workspace.exists(word))

    def _names_more(self, kustomization: str) -> bool:
        """`uses` lacks a folder of charts, and a kustomization that the search did not reach."""
        is_unknown = kustomization not in self._listing.uses
        return is_unknown or "charthome" in self.text(kustomization).lower()

    @cached_property
    def _charts(self) -> dict[str, list[str]]:
        """The folders by name, but for subcharts."""
        files = self._listing.files
        folders = {parent(path) for path in files if path.endswith(f"/{_CHART_FILES[0]}")}
        outer = (folder for folder in folders if parent(parent(folder)) not in folders)
        return grouped(outer, lambda folder: folder.rpartition("/")[2])

    def _is_read(self, entry: str, below: _Below) -> bool:
        """Though nothing names it."""
        if not self._workspace.is_folder(entry):
            return below is _Below.CHART or entry.lower().endswith(_LIKE_MANIFEST)
        is_apart = below is _Below.KUSTOMIZATION and entry in self._listing.uses
        # `exclude` hides a folder from the report, but not from a program.
        is_kept = below is _Below.CHART or self._exclusions.matches(entry, folder=True)
        return not is_apart and (is_kept or entry not in self._listing.excluded)
