"""The first answer to an edit: one unit is loaded again, and all else is as it was."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from auditor.documents.source import Location, SourceFile
from auditor.documents.workspace import is_within
from auditor.engine.fixes.states import ReusingLoader, State
from auditor.engine.grouping.assembly import Assembled, assemble
from auditor.engine.loading.following import follow
from auditor.engine.loading.loader import Loaded, identity
from auditor.engine.results.ledger import covered
from auditor.findings.report import Result
from auditor.lsp.edits import moved
from auditor.lsp.snapshots import Buffers, Snapshot


def readers(clusters: Sequence[Assembled], path: str) -> list[tuple[Assembled, Loaded]]:
    """The units that may read a file, each with its cluster. The surest and deployed come first."""

    def rank(reader: tuple[Assembled, Loaded]) -> tuple[bool, ...]:
        assembled, loaded = reader
        names_it = path in loaded.includes or (loaded.is_file and loaded.unit.path == path)
        return not names_it, bool(assembled.group.unused), not loaded.resources

    every = ((assembled, loaded) for assembled in clusters for loaded in assembled.units)
    return sorted((each for each in every if holds(each[1], path)), key=rank)


def holds(loaded: Loaded, path: str) -> bool:
    return any(is_within(path, part) for part in loaded.paths)


def first_reader_edited(last: Snapshot, buffers: Buffers, file: Path) -> State | None:
    """Only the cluster of the first unit to read the file. That unit alone sees the buffers."""
    reading, state = readers(last.clusters, last.path_of(file)), last.state
    if not (state and reading):
        return None
    assembled, name = reading[0][0], identity(reading[0][1].unit)
    project = replace(state.project, workspace=state.project.workspace.with_buffers(buffers))
    loader = ReusingLoader(project, state.loader, lambda loaded: identity(loaded.unit) == name)
    group, options = assembled.group, assembled.options
    units = [
        loader.load([each.unit], options, further=each.further)[0]
        if identity(each.unit) == name
        else each
        for each in group.units or assembled.units
    ]
    # A destination of its own has no entry points to follow.
    followed = follow(loader, units, options) if group.units else units
    clusters = assemble(group, followed, loader, options, set())
    same = [each for each in clusters if each.cluster.name == assembled.cluster.name]
    return State(replace(state.request, buffers=buffers), project, loader, same)


def previewed(last: Snapshot, now: State, found: Sequence[Result], file: Path) -> Snapshot:
    """`found` takes the place of what the last audit said of the clusters that are loaded `now`."""
    names = {assembled.cluster.name for assembled in now.clusters}
    source = now.project.workspace.read(last.path_of(file))
    fresh = {result.fingerprint for result in found}
    others = [
        r for r in last.results if names.isdisjoint(r.clusters) and r.fingerprint not in fresh
    ]
    omissions = [
        replace(each, location=at)
        for each in last.omissions
        if each.location and (at := _now(each.location, source))
    ]
    units = [covered(u) for assembled in now.clusters for u in assembled.units if not u.is_file]
    results = list(_moved([*found, *others], source))
    return replace(
        last, results=results, omissions=omissions, units=units, unsaved=now.request.buffers
    )


def _moved(results: Sequence[Result], source: SourceFile) -> Iterator[Result]:
    """What other units said of a line that has changed waits for their turn."""
    for result in results:
        places = [(each, _now(each.location, source)) for each in (result.at, *result.related)]
        kept = [replace(place, location=at) for place, at in places if at]
        if len(kept) == len(places):
            yield replace(result, at=kept[0], related=tuple(kept[1:]))


def _now(at: Location, source: SourceFile) -> Location | None:
    return at if at.path != source.path or at.source is source else moved(at, source)
