"""Reads the GitRepos, and accounts for every bundle."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from auditor.api import Field, Gap, Includes, InputError, Resource, Unit, Workspace
from auditor.documents.workspace import parent
from auditor.model.cluster import grouped
from auditor.sources.deployers import LeavesOut, install
from auditor.sources.manifests import read_manifests, unreadable
from auditor.sources.paths import misspelt_path
from auditor.sources.references import content_key
from auditor.sources.repositories import OwnRepository
from auditor_plugins.deployers.fleet.bundles import Bundle, bundles_below, matching_folders
from auditor_plugins.deployers.fleet.clusters import described_by
from auditor_plugins.deployers.fleet.installs import left_out
from auditor_plugins.deployers.fleet.routing import Route, is_local, route_bundles

_GROUP = "fleet.cattle.io"


def read_fleet(files: list[str], holders: list[str], workspace: Workspace) -> Iterator[object]:
    objects = list(_objects(holders, workspace))
    repos = [item for item in objects if (item.group, item.kind) == (_GROUP, "GitRepo")]
    own = OwnRepository(workspace, [(r.spec["repo"].text, p) for r in repos for p in _stems(r)])
    # Without paths, nothing else shows that a fork's or an archive's GitRepo means this one.
    is_only = bool(files) and len(repos) == 1 and _stems(repos[0]) == ["."]
    routes = []
    for repo in repos:
        if not (is_only or own.holds(repo.spec["repo"].text)):
            yield from _unseen(repo, "its bundles are in another repository", repo.spec["repo"])
            continue
        bundles = list[Bundle]()
        for found in _bundles_of(repo, files, own, workspace):
            if isinstance(found, Bundle):
                bundles.append(found)
            else:
                yield found
        folders = frozenset(step for stem in _stems(repo) for step in stem.split("/"))
        routes.append(
            Route(bundles, list(repo.spec["targets"]), repo, _manager(repo, repos), folders)
        )
    reached = {bundle.file for route in routes for bundle in route.bundles}
    starts = {p: Field.for_file(p) for p in files if p not in reached}
    rest = [Bundle(parent(path), path, at, workspace) for path, at in starts.items()]
    rest = [bundle for bundle in rest if bundle.is_fleets]
    # GitRepos are often made in Rancher's UI, so a few in the input do not speak for all.
    if len(reached) <= len(rest):
        routes.append(Route(rest, []))
    everything = [*rest, *(bundle for route in routes for bundle in route.bundles)]
    deployments = list(route_bundles(routes, objects))
    yield from (deployment.unit() for deployment in deployments)
    by_folder = grouped(deployments, lambda deployment: deployment.bundle.folder)
    for bundle in {bundle.folder: bundle for bundle in everything}.values():
        if bundle.file:
            yield Includes(frozenset({bundle.file}))
        if bundle.fault:
            yield from unreadable(bundle.fault)
        elif bundle.folder in by_folder:
            yield from left_out(bundle, by_folder[bundle.folder])
        else:
            reason = "no GitRepo in the input sends it to a cluster"
            gap = Gap(bundle.subject, reason, "", bundle.origin, frozenset(), advisory=True)
            yield install("Fleet bundle", bundle.path, bundle.folder, gap)
            yield LeavesOut(frozenset(bundle.files), f"no GitRepo sends {bundle.folder} anywhere")


def _objects(paths: list[str], workspace: Workspace) -> Iterator[Resource]:
    for path in paths:
        with suppress(InputError):  # the file is reported as a manifest
            facts = read_manifests(workspace.read(path))
            yield from (fact for fact in facts if isinstance(fact, Resource))


def _paths(repo: Resource) -> list[Field]:
    bases = [entry["base"] for entry in repo.spec["bundles"]]
    return bases or list(repo.spec["paths"]) or [repo.spec["repo"].with_value(".")]


def _stems(repo: Resource) -> list[str]:
    return [
        path.text.partition("*")[0].rpartition("/")[0] if "*" in path.text else path.text
        for path in _paths(repo)
    ]


def _manager(repo: Resource, repos: Sequence[Resource]) -> str:
    """Two GitRepos of one name that differ belong to two installations of Fleet."""
    alike = grouped((r for r in repos if r.id == repo.id), lambda r: content_key(r.spec.value))
    return parent(alike[content_key(repo.spec.value)][0].source) if len(alike) > 1 else ""


def _bundles_of(
    repo: Resource, files: list[str], own: OwnRepository, workspace: Workspace
) -> Iterator[object]:
    options = [entry["options"].text for entry in repo.spec["bundles"]]
    for index, (path, stem) in enumerate(zip(_paths(repo), _stems(repo), strict=True)):
        folders = matching_folders(own.top(stem), path.text, workspace)
        if not folders:
            yield from misspelt_path(own.path(path.text), path, workspace)
            yield from _unseen(repo, "one of its paths is not in the repository", path)
        for folder in folders:
            if options and options[index]:
                yield Bundle(folder, own.path(f"{stem}/{options[index]}"), path, workspace)
            else:
                yield from bundles_below(folder, [] if options else files, path, workspace)


def _unseen(repo: Resource, reason: str, at: Field) -> Iterator[Unit]:
    gap = Gap(repo.id, reason, "audit a checkout that has them", at, kinds=None)
    named = [c.name for target in repo.spec["targets"] for c in described_by(target, {})]
    named = ["local"] if is_local(repo) else named
    for name in named if named and all(named) else [""]:
        yield install("Fleet GitRepo", repo.source, repo.name, gap, environment=name)
