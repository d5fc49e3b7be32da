"""Keeps loaded units from one audit of a folder to the next, for as long as they hold."""

from collections import Counter
from collections.abc import Callable, Mapping
from pathlib import Path
from weakref import WeakKeyDictionary

from msgspec import Struct
from msgspec.structs import replace

from auditor.documents.paths import relative_path
from auditor.documents.source import SourceFile
from auditor.documents.workspace import join
from auditor.engine.loading.loader import Loaded, Loader, identity
from auditor.engine.loading.recording import Footprint, RecordingWorkspace, Texts
from auditor.engine.project.exclusions import LeftOut
from auditor.engine.project.request import Project
from auditor.engine.registry import Registry
from auditor.sources.units import Options, Unit

_MANIFESTS = "manifests"
_MAX_WORKSPACES = 4
_Key = tuple[object, ...]


def _is_plain_manifest(loaded: Loaded) -> bool:
    """Such a unit follows from its one file alone."""
    return loaded.unit.kind == _MANIFESTS and not loaded.further


class _Kept(Struct, frozen=True):
    loaded: Loaded
    footprint: Footprint


class Memory:
    """Serves one audit at a time. It holds no more than the last audit used."""

    def __init__(self) -> None:
        self.kept: dict[_Key, _Kept] = {}
        # A kustomization's locators read through their workspace, and hold it only weakly.
        self.read_from: WeakKeyDictionary[Loaded, RecordingWorkspace] = WeakKeyDictionary()
        self._texts = Texts()
        self._workspace: RecordingWorkspace | None = None
        self._layout: object = None

    def loader(
        self, project: Project, buffers: Mapping[Path, bytes], registry: Registry
    ) -> "RememberingLoader":
        """Starts an audit, which must go on with the loader's own `project`."""
        root = project.workspace.root
        if self._workspace:
            self._workspace.retire()
            if self._workspace.root != root:
                self.kept, self._texts = {}, Texts()
        unsaved = {relative_path(path, root): buffers[path] for path in buffers}
        workspace = self._workspace = RecordingWorkspace(root, unsaved, self._texts)
        left_out = LeftOut(workspace, project.config.exclude, project.asked)
        project = replace(project, workspace=workspace, left_out=left_out)
        return RememberingLoader(project, workspace, registry, self)

    def expect(self, layout: object) -> None:
        """`layout` is whatever shapes units before they read anything, such as the file list."""
        if layout != self._layout:
            self._layout = layout
            self.keep_only_manifests()

    def keep_only_manifests(self) -> None:
        self.kept = {
            key: kept for key, kept in self.kept.items() if _is_plain_manifest(kept.loaded)
        }

    def keep_only(self, used: set[_Key]) -> None:
        """Plugins keep tables for each workspace, so only those that serve the most units stay."""
        origins = {key: self.read_from.get(self.kept[key].loaded) for key in used & set(self.kept)}
        busiest = Counter(filter(None, origins.values())).most_common(_MAX_WORKSPACES)
        staying = {None, self._workspace, *(workspace for workspace, _ in busiest)}
        self.kept = {key: self.kept[key] for key, origin in origins.items() if origin in staying}

    def is_outdated(self, source: SourceFile) -> bool:
        return source in self._texts.replaced


class RememberingLoader(Loader):
    def __init__(
        self, project: Project, workspace: RecordingWorkspace, registry: Registry, memory: Memory
    ) -> None:
        super().__init__(workspace, registry, project.left_out)
        self.project = project
        self.checkpoint: Callable[[], None] = lambda: None  # may raise, to give up between units
        self._recorder, self._memory = workspace, memory
        self._used: set[_Key] = set()
        self._begun: dict[tuple[Unit, Options, bool], Footprint] = {}
        self._names: dict[Unit, _Key] = {}
        self._name_counts: Counter[_Key] = Counter()

    def finish(self) -> None:
        """Drop what the audit had no use for."""
        self._memory.keep_only(self._used)
        self._recorder.forget_other_texts()

    def _recall(self, unit: Unit, options: Options, further: bool) -> Loaded | None:
        if loaded := super()._recall(unit, options, further):
            return loaded
        for served in (None, options):
            key = (*self._name(unit, further), served)
            kept = self._memory.kept.get(key)
            if kept and not kept.loaded.failed and self._recorder.retrace(kept.footprint):
                self._used.add(key)
                # A deployer is asked for again as the unit of the audit that loaded it.
                self._names[kept.loaded.unit] = self._name(unit, further)
                return self._keep(unit, options, further, kept.loaded)
            self._memory.kept.pop(key, None)
        return None

    def _load(self, unit: Unit, options: Options, further: bool) -> Loaded | None:
        self.checkpoint()
        footprint = self._begun.pop((unit, options, further), Footprint())
        with self._recorder.recording(footprint):
            loaded = super()._load(unit, options, further)
            if loaded is None:
                self._begun[unit, options, further] = footprint
                return None
            if not _is_plain_manifest(loaded):
                self._note_parts(loaded)
                self._memory.read_from[loaded] = self._recorder
        if not loaded.failed:
            key = (*self._name(unit, further), options if loaded.options_read else None)
            self._memory.kept[key] = _Kept(loaded, footprint)
            self._used.add(key)
        return loaded

    def _note_parts(self, loaded: Loaded) -> None:
        """Discovery, or another unit, may have read these on its behalf."""
        for path in loaded.paths:
            for name in self._recorder.names(path):
                self._recorder.note(join(path, name))

    def _name(self, unit: Unit, further: bool) -> _Key:
        """The config file may list one chart twice, so units of one name are numbered."""
        name = (*identity(unit), unit.role, unit.destination)
        if further:
            return name
        if unit not in self._names:
            self._name_counts[name] += 1
            self._names[unit] = (*name, self._name_counts[name])
        return self._names[unit]
