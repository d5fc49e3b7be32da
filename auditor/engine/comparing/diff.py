"""Compares two folders or git revisions."""

import os
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from auditor.documents.paths import relative_path
from auditor.documents.source import InputError
from auditor.documents.workspace import Workspace, is_within
from auditor.engine.comparing.comparison import Comparing, Side
from auditor.engine.comparing.network import with_network
from auditor.engine.grouping.assembly import Assembled
from auditor.engine.grouping.clusters import UnknownClusterError, clusters_of
from auditor.engine.grouping.demand import Demand
from auditor.engine.grouping.scope import Scope
from auditor.engine.loading.loader import Loaded, Loader
from auditor.engine.project.request import Project, Request, open_project
from auditor.engine.project.revisions import Repository
from auditor.engine.registry import Registry
from auditor.external.git import GitError
from auditor.external.scratch import scratch_folder
from auditor.findings.report import Report
from auditor.model.gaps import Gap
from auditor.sources.units import Includes, Unit, UsageError

_WORK_TREE = "the work tree"
_RANGE = re.compile(r"(.*?)(\.\.\.?)(.*)")


class _Endpoint(Struct, frozen=True):
    """A folder, unless it is a `commit` of a `repository`."""

    name: str
    repository: Repository | None = None
    commit: str = ""


class _State(Struct, frozen=True):
    """`base` stands for the working directory. A revision lies in a `copy` of its `original`."""

    name: str
    base: Path
    original: Path | None = None
    copy: Path | None = None

    def own(self, path: Path) -> Path:
        """The revision's version of a file that a flag names, if it has one."""
        real = Path(os.path.realpath(path))
        if self.original and self.copy and real.is_relative_to(self.original):
            own = self.copy / real.relative_to(self.original)
            return own if own.exists() else path
        return path


def diff(old: str, new: str | None, request: Request, registry: Registry) -> Report:
    """Without `new`, the work tree. The request's paths and root start at each side's top.

    `old` may also be a range, as `git diff` takes it. Raises `UsageError`.
    """
    try:
        return _diff(*_endpoints(old, new), request, registry)
    except GitError as error:
        raise UsageError(str(error)) from error


def _diff(old: _Endpoint, new: _Endpoint, request: Request, registry: Registry) -> Report:
    has_work_tree = new.name == _WORK_TREE
    with _opened(old, has_work_tree) as before, _opened(new, has_work_tree) as after:
        asked_before, asked_after = _request_in(before, request), _request_in(after, request)
        for then, now in zip(asked_before.paths, asked_after.paths, strict=True):
            if not (then.exists() or now.exists()):
                name = relative_path(now, after.base)
                raise UsageError(f"{name}: no such file or folder in {old.name} or {new.name}")
        project, asked = _project_around(after, asked_after, registry)
        # A mirror says how to reach a source today.
        asked_before = replace(
            asked_before, options=project.config.completing(asked_before.options)
        )
        if asked_before.root and not asked_before.root.exists():
            asked_before = replace(asked_before, root=None)
        earlier, asked_earlier = _project_around(before, asked_before, registry)

        demand = Demand(partial(_differs, earlier.workspace, project.workspace), request, registry)
        demand.add(project, asked_after, clusters_of)
        demand.add(earlier, asked_before, partial(_old_clusters, asked_earlier != earlier.asked))
        while True:
            clusters, clusters_before = demand.clusters()
            new_side = Side(after.name, replace(project, asked=asked), clusters)
            old_side = Side(before.name, replace(earlier, asked=asked_earlier), clusters_before)
            for state, other, side in ((before, after, new_side), (after, before, old_side)):
                for path, problem in _one_sided_submodules(state, other, side):
                    registry.failures.add(f"submodule {path}", problem)
            reached = demand.reached()
            comparing = Comparing(old_side, new_side, request, registry, reached)
            report = comparing.report()
            if not demand.widen_for(comparing.changed(report)):
                break
        return _within(with_network(report, old_side, new_side, request, registry), reached)


def _differs(old: Workspace, new: Workspace, path: str) -> bool:
    def content(workspace: Workspace) -> bytes | str | None:
        try:
            return workspace.read_bytes(path) if workspace.is_file(path) else None
        except InputError as error:
            return error.message

    return content(old) != content(new) or old.real_path(path) != new.real_path(path)


def _old_clusters(
    lacks_path: bool, units: list[Unit], project: Project, request: Request, loader: Loader
) -> list[Assembled]:
    """Also those outside PATH, where what is in it now may have been."""
    clusters: list[Assembled] = []
    try:
        clusters.extend(clusters_of(units, project, request, loader, beyond_path=True))
    except UnknownClusterError:
        pass  # `--cluster` names one that is new
    except UsageError:
        if not lacks_path:
            raise
        return []  # a flag names a chart that is new
    return clusters


def _within(report: Report, reached: Collection[str] | None) -> Report:
    """What was loaded only as context may seem to lack what was spared."""
    if reached is None:
        return report
    own = (
        o
        for o in report.omissions
        if not o.untouched or (o.location and o.location.path in reached)
    )
    return replace(report, omissions=list(own))


def _project_around(
    state: _State, request: Request, registry: Registry
) -> tuple[Project, tuple[str, ...]]:
    """A path that this side lacks stands for the folder above it. Also gives the paths as asked."""
    paths = [next(p for p in (path, *path.parents) if p.exists()) for path in request.paths]
    project = _project(state, replace(request, paths=paths), registry)
    return project, tuple(project.workspace.relative(path.resolve()) for path in request.paths)


def _endpoints(old: str, new: str | None) -> tuple[_Endpoint, _Endpoint]:
    if new is not None:
        return _endpoint(old), _endpoint(new)
    span = _RANGE.fullmatch(old)
    # No ref has two dots in its name, but a path and a `:/text` may.
    if not span or span[3].startswith(("/", os.sep)) or old.startswith(":/") or _is_folder(old):
        return _endpoint(old), _Endpoint(_WORK_TREE)
    start, end = _revision(span[1] or "HEAD"), _revision(span[3] or "HEAD")
    if span[2] == "..." and (repository := start.repository):
        base = repository.merge_base(start.commit, end.commit)
        if not base:
            problem = f"{start.name} and {end.name} have no common ancestor"
            raise UsageError(f"{old}: {problem}{_shallow_remedy(repository)}")
        if base != start.commit:
            start = _Endpoint(base[:12], repository, base)
    return start, end


def _is_folder(name: str) -> bool:
    return os.path.isdir(name)  # noqa: PTH112 - Path.is_dir can raise


def _endpoint(name: str) -> _Endpoint:
    return _Endpoint(name) if _is_folder(name) else _revision(name)


def _revision(name: str) -> _Endpoint:
    repository = Repository.holding(Path.cwd())
    if repository is None:
        raise UsageError(
            f"{name}: no such folder, and the working directory is in no git repository"
        )
    commit = repository.commit(name)
    if not commit:
        raise UsageError(f"{name}: no such folder or git revision{_shallow_remedy(repository)}")
    return _Endpoint(name, repository, commit)


def _shallow_remedy(repository: Repository) -> str:
    return " in this shallow clone; run `git fetch --unshallow`" if repository.is_shallow else ""


@contextmanager
def _opened(endpoint: _Endpoint, like_work_tree: bool) -> Iterator[_State]:
    name, repository = endpoint.name, endpoint.repository
    if repository is None:
        yield _State(name, Path() if name == _WORK_TREE else Path(name))
        return
    with scratch_folder() as scratch:
        copy = scratch / (repository.top.name or "repository")
        repository.export(endpoint.commit, copy, like_work_tree=like_work_tree)
        repository.lend_chart_dependencies(copy)
        base = copy / Path.cwd().resolve().relative_to(repository.top)
        yield _State(name, base, repository.top, copy)


def _one_sided_submodules(state: _State, other: _State, side: Side) -> Iterator[tuple[str, str]]:
    """Those that `state` lacks and the `other` takes input from, which would all seem changed."""
    repository = Repository.holding(state.base)
    if repository is None or not (repository.top / ".gitmodules").is_file():
        return
    units = {loaded for assembled in side.clusters for loaded in assembled.units}
    for path, commit in repository.absent_submodules():
        name = relative_path(repository.top / path, state.base.resolve())
        folder = side.project.workspace.relative(other.base.resolve() / name)
        users = (loaded for loaded in units if _takes_input_from(loaded, folder))
        if any(map(Scope(side.project).touches, users)):
            remedy = "git submodule update --init --recursive"
            if state.copy:
                remedy = f"git -C {name} fetch origin {commit}"
            yield name, f"it is at hand for {other.name}, but not for {state.name}; run `{remedy}`"


def _takes_input_from(loaded: Loaded, folder: str) -> bool:
    has_input = any(type(fact) not in (Gap, Includes) for fact in loaded.facts)
    return has_input and any(is_within(path, folder) for path in loaded.paths)


def _request_in(state: _State, request: Request) -> Request:
    def placed(path: Path) -> Path:
        relative = Path(relative_path(path))
        if relative.is_absolute():
            raise UsageError(f"{path} is on another drive than the working directory")
        return Path(os.path.normpath(state.base / relative))

    extra_vars = tuple(
        f"@{state.own(Path(item[1:]))}" if item.startswith("@") else item
        for item in request.options.extra_vars
    )
    chart = request.chart
    return replace(
        request,
        paths=list(map(placed, request.paths)),
        root=request.root and placed(request.root),
        config=request.config and state.own(request.config),
        chart=chart and replace(chart, values=tuple(map(state.own, chart.values))),
        options=replace(request.options, extra_vars=extra_vars),
    )


def _project(state: _State, request: Request, registry: Registry) -> Project:
    if not (state.original and state.copy):
        project, folder = open_project(request, registry), state.base.resolve()
        if state.name == _WORK_TREE or project.workspace.root.is_relative_to(folder):
            return project
        # A config file above the folder must not bring the other side in as context.
        origin = project.workspace.root / project.origin
        project = open_project(replace(request, root=folder), registry)
        is_inside = origin.is_relative_to(folder)
        return replace(project, origin=project.workspace.relative(origin)) if is_inside else project
    try:
        project = open_project(request, registry)
    except UsageError as error:
        message = str(error)
        for spelling in (str(Path(relative_path(state.base))), str(state.base)):
            message = message.replace(spelling + os.sep, "")
        raise UsageError(f"in {state.name}: {message}") from error
    return replace(project, copied=(state.copy, state.original))
