"""The whole repository as it is, and as it would be with some files edited."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from auditor.documents.workspace import Workspace, join, parent, with_parents
from auditor.engine.fixes.texts import TextEdit, Texts
from auditor.engine.grouping.assembly import Assembled
from auditor.engine.grouping.clusters import clusters_of
from auditor.engine.loading.discovery import discover
from auditor.engine.loading.loader import Loaded, Loader, identity
from auditor.engine.project.request import Project, Request, open_project
from auditor.model.cluster import grouped
from auditor.sources.units import Options, Unit

_TELLING = ("manifests", "script")  # Kinds of unit that read no other file without saying so.


class State(Struct, frozen=True):
    """What an audit has loaded. The `request` holds the buffers that stood in for files."""

    request: Request
    project: Project
    loader: Loader
    clusters: Sequence[Assembled]


class Readers:
    """Which units read the files of some edits."""

    def __init__(self, edits: Iterable[TextEdit], texts: Texts, workspace: Workspace) -> None:
        self._workspace = workspace
        self._known: dict[Loaded, frozenset[TextEdit]] = {}
        self._below: dict[str, set[TextEdit]] = {}
        for path, own in grouped(edits, lambda edit: edit.path).items():
            for name in texts.names_of(path):
                for holder in with_parents(name):
                    self._below.setdefault(holder, set()).update(own)

    def edits_in(self, loaded: Loaded) -> frozenset[TextEdit]:
        if loaded not in self._known:
            paths = set(loaded.includes)
            # Of a folder whose entries it names, it reads only those. A chart is read whole.
            listed = (parent(path) for path in loaded.includes if path != ".")
            paths -= {f for f in listed if not self._workspace.is_file(join(f, "Chart.yaml"))}
            # The path of a further unit is that of the object which asks for it.
            if not loaded.further:
                paths.add(loaded.unit.path)
            paths.update([self._workspace.real_path(path) for path in paths])
            below = (edit for path in paths for edit in self._below.get(path, ()))
            self._known[loaded] = frozenset(below)
        return self._known[loaded]

    def may_change(self, loaded: Loaded) -> bool:
        """A unit that does not say what it includes, such as an inventory, may read anything."""
        tells = loaded.includes or loaded.unit.kind in _TELLING
        return not loaded.spared and (bool(self.edits_in(loaded)) or not tells)


def whole_states(audited: State, edited: Iterable[str]) -> list[State]:
    """Every cluster, however narrow the audit was. `--values` and its kin add one of their own.

    Units stay spared unless one of them reads an `edited` file, such as a base.
    """
    request = audited.request
    project, loader = audited.project, audited.loader
    if any(path in project.listing.spared for path in edited):
        loader.sparing = None
        loader.forget(set(loader.spared))
    if not (request.clusters or request.chart):
        if "." in project.asked:
            return [audited]
        if project.searched == (".",):
            whole = replace(project, asked=(".", *project.asked))
            clusters = clusters_of(list(project.listing.units), whole, request, loader)
            return [State(request, whole, loader, list(clusters))]
    every_cluster = replace(request, clusters=(), progress=None)
    requests = [replace(every_cluster, chart=None), *([every_cluster] if request.chart else [])]
    return [_state(each, _reopened(each, audited), audited, lambda _: False) for each in requests]


def with_buffers(state: State, buffers: Mapping[Path, bytes], readers: Readers) -> State:
    request = replace(state.request, buffers={**state.request.buffers, **buffers}, progress=None)
    workspace = state.project.workspace
    sources = {item.source for each in state.clusters for item in each.cluster.resources}
    if request.stdin is None and sources.issuperset(map(workspace.relative, buffers)):
        # Files of objects do not decide which units there are.
        project = replace(state.project, workspace=workspace.with_buffers(request.buffers))
    else:
        project = _reopened(request, state)
    return _state(request, project, state, readers.may_change)


def _reopened(request: Request, earlier: State) -> Project:
    """The whole repository, searched again for units."""
    registry = earlier.loader.registry
    project = open_project(request, registry)
    # The flags of a chart are for the one in PATH.
    asked = project.asked if request.chart else (".", *project.asked)
    project = replace(project, searched=(".",), asked=asked, left_out=earlier.project.left_out)
    discover(project, registry)  # It fills in the listing.
    return project


def _state(
    request: Request, project: Project, earlier: State, may_change: Callable[[Loaded], bool]
) -> State:
    is_same_chart = request.chart == earlier.request.chart
    loader = ReusingLoader(
        project,
        earlier.loader,
        lambda loaded: may_change(loaded) or (not is_same_chart and loaded.unit.kind == "chart"),
    )
    clusters = clusters_of(list(project.listing.units), project, request, loader)
    return State(request, project, loader, list(clusters))


class ReusingLoader(Loader):
    """Takes from an earlier loader the units that cannot have changed."""

    def __init__(
        self, project: Project, earlier: Loader, may_change: Callable[[Loaded], bool]
    ) -> None:
        super().__init__(project.workspace, earlier.registry, project.left_out)
        self.cache = earlier.cache  # so that nothing is fetched twice
        self.sparing, self.asked = earlier.sparing, dict(earlier.asked)
        self._may_change = may_change
        self._earlier: dict[object, list[Loaded]] = {}
        for (_, served), loaded in earlier._loaded.items():
            self._earlier.setdefault(_name(loaded.unit, loaded.further, served), []).append(loaded)

    def _recall(self, unit: Unit, options: Options, further: bool) -> Loaded | None:
        if loaded := super()._recall(unit, options, further):
            return loaded
        for served in (None, options):
            # The config file may list one chart twice, and nothing tells those apart.
            match self._earlier.get(_name(unit, further, served)):
                case [only] if not self._may_change(only):
                    return self._keep(unit, options, further, only)
        return None


def _name(unit: Unit, further: bool, options: Options | None) -> object:
    return identity(unit), unit.destination, further, options
