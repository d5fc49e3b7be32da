"""Lists the files to audit, and asks each source for its units."""

import re
from collections.abc import Iterator
from functools import partial

from auditor.documents.fields import Field
from auditor.documents.source import SourceFile
from auditor.documents.workspace import STDIN, is_within, join
from auditor.engine.registry import Registry
from auditor.engine.request import Project
from auditor.model.gaps import Gap
from auditor.sources.units import LoadContext, Tree, Unit

_TOOL_FOLDERS = frozenset({"node_modules", "__pycache__", ".terraform", ".tox", ".sarif"})
_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")
_LIKE_INPUT = (
    r"(?i)\.(ya?ml|json|ini|conf|conflist|rules)$|(^|/)(nodes/|firewalld/|(hosts|inventory|ufw)$)"
)


def discover(project: Project, registry: Registry) -> list[Unit]:
    return discover_with_files(project, registry)[0]


def discover_with_files(project: Project, registry: Registry) -> tuple[list[Unit], list[str]]:
    """The units, and the files that sources took to make up those of more than one file."""
    walk = _Walk(project)
    files = [path for folder in project.searched for path in walk.files(folder)]
    named = [path for path in project.asked if project.workspace.is_file(path)]
    exclusions = project.left_out.exclusions
    named = [path for path in named if path == STDIN or not exclusions.matches(path)]
    tree = Tree(project.workspace, [*files, *named], named)
    units = [Unit("file", path, partial(_gap, path, why)) for path, why in walk.obstacles.items()]
    for source in registry.sources:
        with registry.failures.guard(f"source {source.name}"):
            units.extend(source.discover(tree))
    taken = sorted({*files, *named}.difference(tree.files))
    return sorted(units, key=lambda unit: (unit.path, unit.kind, unit.variant)), taken


def _gap(path: str, reason: str, _: LoadContext) -> Iterator[Gap]:
    at = Field.at(SourceFile(path, "").start(), "file")
    yield Gap(f"File/{path}", reason, "mend it, or exclude it", at)


class _Walk:
    """`obstacles` are the paths that look like input and cannot be read, with the reason."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._workspace = project.workspace
        self._followed: set[str] = set()
        self.obstacles: dict[str, str] = {}

    def files(self, start: str) -> Iterator[str]:
        pending = [start]
        while pending:
            folder = pending.pop()
            for path in self._entries(folder):
                is_folder = self._workspace.is_folder(path)
                if self._is_left_out(path, is_folder) or self._is_second_name(path):
                    continue
                if is_folder:
                    pending.append(path)
                elif self._workspace.is_file(path):
                    yield path
                elif re.search(_LIKE_INPUT, path):
                    self.obstacles[path] = self._why_unreadable(path)

    def _entries(self, folder: str) -> list[str]:
        try:
            names = self._workspace.list_folder(folder)
        except OSError as error:
            self.obstacles[folder] = f"it cannot be read ({str(error.strerror).lower()})"
            return []
        if any(mark in names for mark in _ENVIRONMENT_MARKS):
            return []
        return [join(folder, name) for name in names if name not in _TOOL_FOLDERS]

    def _is_left_out(self, path: str, is_folder: bool) -> bool:
        left_out = self._project.left_out
        excluded = left_out.exclusions.matches(path, folder=is_folder)
        return excluded or left_out.is_ignored(path, folder=is_folder)

    def _is_second_name(self, path: str) -> bool:
        """Whether a link leads to a folder that the walk reaches anyway."""
        if not (self._workspace.is_link(path) and self._workspace.is_folder(path)):
            return False
        real = self._workspace.real_path(path)
        reached = (*self._project.searched, *self._followed)
        leads_up = set(real.split("/")) == {".."}
        if leads_up or any(is_within(real, folder) for folder in reached):
            return True
        self._followed.add(real)
        return False

    def _why_unreadable(self, path: str) -> str:
        if self._workspace.is_link(path):
            return "it is a link that is broken or leads out of the repository"
        return "it is not a regular file"
