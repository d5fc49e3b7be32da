"""Compares two folders or git revisions."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from auditor.engine.clusters import assembled_clusters
from auditor.engine.comparison import Side, compare, old_clusters
from auditor.engine.registry import Registry
from auditor.engine.request import Project, Request, open_project
from auditor.engine.revisions import Repository
from auditor.findings.report import Report
from auditor.records import record
from auditor.sources.units import UsageError

_WORK_TREE = "the work tree"


@record
class _State:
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

    Raises `UsageError`.
    """
    with _opened(old) as before, _opened(new) as after:
        asked_before, asked_after = _request_in(before, request), _request_in(after, request)
        project = _project(after, asked_after, registry)
        new_side = Side(
            after.name, project, list(assembled_clusters(project, asked_after, registry))
        )
        asked_before = replace(asked_before, paths=[p for p in asked_before.paths if p.exists()])
        if asked_before.paths:
            project = _project(before, asked_before, registry)
            old_side = Side(before.name, project, old_clusters(project, asked_before, registry))
        else:
            old_side = Side(before.name, project, [])
        return compare(old_side, new_side, request, registry)


@contextmanager
def _opened(name: str | None) -> Iterator[_State]:
    if name is None:
        yield _State(_WORK_TREE, Path())
        return
    if os.path.isdir(name):  # noqa: PTH112 - Path.is_dir can raise
        yield _State(name, Path(name))
        return
    repository = Repository.holding(Path.cwd())
    if repository is None:
        raise UsageError(
            f"{name}: no such folder, and the working directory is in no git repository"
        )
    commit = repository.commit(name)
    if not commit:
        raise UsageError(f"{name}: no such folder or git revision (a shallow clone may lack it)")
    with tempfile.TemporaryDirectory(prefix="cluster-auditor-") as scratch:
        copy = Path(scratch).resolve() / (repository.top.name or "repository")
        repository.export(commit, copy)
        repository.lend_chart_dependencies(copy)
        base = copy / Path.cwd().resolve().relative_to(repository.top)
        yield _State(name, base, repository.top, copy)


def _request_in(state: _State, request: Request) -> Request:
    def placed(path: Path) -> Path:
        return Path(os.path.normpath(state.base / os.path.relpath(path)))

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
        return open_project(replace(request, root=folder), registry)
    try:
        project = open_project(request, registry)
    except UsageError as error:
        message = str(error)
        for spelling in (os.path.relpath(state.base), str(state.base)):
            message = message.replace(spelling + os.sep, "")
        raise UsageError(f"in {state.name}: {message}") from error
    return replace(project, copied=(state.copy, state.original))
