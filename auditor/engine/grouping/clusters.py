"""The clusters that a request asks for, each as a finished model."""

from collections.abc import Iterator

from msgspec.structs import replace

from auditor.engine.errors import suggestion
from auditor.engine.grouping.assembly import Assembled, assemble
from auditor.engine.grouping.inference import Group
from auditor.engine.grouping.planning import Plan, options_for
from auditor.engine.grouping.scope import Scope
from auditor.engine.loading.discovery import discover
from auditor.engine.loading.following import follow
from auditor.engine.loading.loader import Loader
from auditor.engine.project.request import Project, Request
from auditor.engine.registry import Registry
from auditor.sources.units import Unit, UsageError


class UnknownClusterError(UsageError):
    """`--cluster` names no cluster."""


def assembled_clusters(
    project: Project, request: Request, registry: Registry
) -> Iterator[Assembled]:
    """Like `clusters_of`, with every unit discovered and loaded."""
    loader = Loader(project.workspace, registry, project.left_out, request.progress)
    yield from clusters_of(discover(project, registry), project, request, loader)


def clusters_of(
    units: list[Unit], project: Project, request: Request, loader: Loader, beyond_path: bool = False
) -> Iterator[Assembled]:
    """Those that `--cluster` allows and, unless `beyond_path`, that hold an asked path.

    `UnknownClusterError` comes after the last cluster.
    """
    request = replace(request, options=project.config.completing(request.options))
    wanted = set(request.clusters)
    plan = Plan(project, request, loader, units)
    groups = _groups(plan, wanted)
    names = {group.name for group in groups} | {entry.name for entry in project.config.clusters}
    scope = Scope(project.whole if beyond_path else project)
    for group in groups:
        if group.units and all(loaded.spared for loaded in group.units):
            continue
        options = options_for(group.config, plan.options)
        followed = follow(loader, group.units, options)
        # The name of a destination shows only once the group is assembled.
        if not wanted and not any(map(scope.touches, followed)):
            continue
        for assembled in assemble(group, followed, loader, options, names):
            names.add(assembled.cluster.name)
            is_touched = any(map(scope.touches, (*assembled.units, *assembled.spared)))
            if is_touched and (not wanted or assembled.cluster.name in wanted):
                yield assembled
    if wanted and wanted <= {config.name for config in plan.configs}:
        project.listing.unplaced = [each.unit for each in plan.unplaced() if scope.touches(each)]
    project.listing.blank = loader.blank
    for name in sorted(wanted - names):
        known = ", ".join(sorted(names)) or "none"
        raise UnknownClusterError(f"no cluster `{name}` (found: {known}){suggestion(name, names)}")


def _groups(plan: Plan, wanted: set[str]) -> list[Group]:
    """Loads no more than is needed to find the `wanted` clusters; with none named, all."""
    configs = [config for config in plan.configs if not wanted or config.name in wanted]
    groups = list(map(plan.configured, configs))
    if not wanted or len(groups) < len(wanted):
        groups += plan.inferred(groups)
    named = [group for group in groups if group.name in wanted]
    # A name that no group has may be that of a destination, which shows only later.
    return named if wanted and wanted == {group.name for group in named} else groups
