"""Lists the files to audit, and asks each source for its units."""

import re
from collections.abc import Iterable, Iterator
from functools import partial

from auditor.documents.fields import Field
from auditor.documents.source import SourceFile
from auditor.documents.workspace import STDIN, is_within, join
from auditor.engine.project.request import Project
from auditor.engine.registry import Registry
from auditor.model.conventions import FIREWALL_FILES
from auditor.model.gaps import Gap
from auditor.sources.paths import CHECK_OUT_SUBMODULES, declared_submodules
from auditor.sources.units import LoadContext, Role, Source, Tree, Unit

_TOOL_FOLDERS = frozenset(
    {"node_modules", "site-packages", "conda-meta", "__pycache__", ".terraform", ".tox", ".sarif"}
)
# Deployers look before any source takes files, but after key stores are withheld.
_DEPLOYERS_ORDER = 2
_LIKE_INPUT = (
    r"(?i)\.(ya?ml|json|ini|conf|conflist|rules)$"
    rf"|(^|/)(nodes/|(hosts|inventory)$|{FIREWALL_FILES})"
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
    units += (Unit("submodule", path, partial(_submodule_gap, path)) for path in walk.submodules)
    units += _discovered(
        [s for s in registry.sources if s.order < _DEPLOYERS_ORDER], tree, registry
    )
    for deployer in registry.deployers:
        with registry.failures.guard(f"deployer {deployer.name}"):
            for path in list(deployer.find(tree)):
                units.append(Unit(deployer.name, path, partial(deployer.read, path), Role.DEPLOYER))
    units += _discovered(
        [s for s in registry.sources if s.order >= _DEPLOYERS_ORDER], tree, registry
    )
    taken = sorted({*files, *named}.difference(tree.files))
    units.sort(key=lambda unit: (unit.path, unit.kind, unit.variant))
    listing = project.listing
    listing.files, listing.excluded, listing.taken = [*files, *named], walk.excluded, set(taken)
    listing.units, listing.uses, listing.skipped = units, tree.uses, tree.skipped
    return units, taken


def _discovered(sources: Iterable[Source], tree: Tree, registry: Registry) -> list[Unit]:
    units: list[Unit] = []
    for source in sources:
        with registry.failures.guard(f"source {source.name}"):
            units.extend(source.discover(tree))
    return units


def _gap(path: str, reason: str, _: LoadContext) -> Iterator[Gap]:
    at = Field.at(SourceFile(path, "").start(), "file")
    yield Gap(f"File/{path}", reason, "correct it, or exclude it", at)


def _submodule_gap(path: str, _: LoadContext) -> Iterator[Gap]:
    at = Field.at(SourceFile(path, "").start(), "file")
    reason = "it is a git submodule that is not checked out"
    yield Gap(f"Folder/{path}", reason, f"{CHECK_OUT_SUBMODULES}, or exclude it", at)


class _Walk:
    """`obstacles` are the paths that look like input and cannot be read, with the reason.

    `submodules` are those that are empty.
    """

    def __init__(self, project: Project) -> None:
        self._project = project
        self._workspace = project.workspace
        self._followed: set[str] = set()
        self._declared_submodules = set(
            declared_submodules(self._workspace, self._workspace.from_boundary("."))
        )
        self.obstacles: dict[str, str] = {}
        self.excluded: dict[str, str] = {}
        self.submodules: list[str] = []

    def files(self, start: str) -> Iterator[str]:
        pending = [start]
        while pending:
            folder = pending.pop()
            for path in self._entries(folder):
                is_folder = self._workspace.is_folder(path)
                if reason := self._why_left_out(path, is_folder):
                    self.excluded[path] = reason
                elif self._is_second_name(path):
                    continue
                elif is_folder:
                    pending.append(path)
                elif self._workspace.is_file(path):
                    yield path
                elif re.search(_LIKE_INPUT, path) or self._may_link_to_folder(path):
                    self.obstacles[path] = self._why_unreadable(path)

    def _entries(self, folder: str) -> list[str]:
        try:
            names = self._workspace.list_folder(folder)
        except OSError as error:
            self.obstacles[folder] = f"it cannot be read ({str(error.strerror).lower()})"
            return []
        if ".gitmodules" in names:
            self._declared_submodules.update(declared_submodules(self._workspace, folder))
        elif not names and folder in self._declared_submodules:
            self.submodules.append(folder)
        return [join(folder, name) for name in names]

    def _why_left_out(self, path: str, is_folder: bool) -> str:
        left_out = self._project.left_out
        if left_out.exclusions.matches(path, folder=is_folder):
            return "`exclude` names it"
        if is_folder and path.rpartition("/")[2] in _TOOL_FOLDERS:
            is_asked = any(is_within(asked, path) for asked in self._project.asked)
            return "" if is_asked else "it is a tool's own folder"
        return "git ignores it" if left_out.is_ignored(path, folder=is_folder) else ""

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

    def _may_link_to_folder(self, path: str) -> bool:
        """What lies outside is not looked at, so only the link's name can tell."""
        return self._workspace.is_link(path) and "." not in path.rpartition("/")[2]

    def _why_unreadable(self, path: str) -> str:
        if self._workspace.is_link(path):
            return "it is a link that is broken or leads out of the repository"
        return "it is not a regular file"
