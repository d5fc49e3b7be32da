"""Decides the clusters to audit: those of the config file, then those the repository shows."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import asdict, replace

from auditor.documents.disk import read_file, without_links
from auditor.documents.encodings import decode
from auditor.documents.fields import Field
from auditor.documents.parsing import parse_one
from auditor.documents.paths import relative_path
from auditor.documents.source import InputError, SourceFile
from auditor.documents.workspace import Workspace, is_within, with_parents
from auditor.engine.grouping.examples import Aside
from auditor.engine.grouping.inference import DEFAULT_NAME, Group, group_units
from auditor.engine.loading.following import survey
from auditor.engine.loading.installs import with_installs
from auditor.engine.loading.loader import Loaded, Loader, identity
from auditor.engine.project.config import ChartConfig, ClusterConfig
from auditor.engine.project.request import Project, Request
from auditor.model.appliers import HELM
from auditor.sources.environments import canonical
from auditor.sources.references import ChartReference, FolderReference
from auditor.sources.units import Options, Role, Unit, UsageError

_CHART = "chart"
_FLAGGED = "flagged"


class Plan:
    """Nothing is loaded until its group is asked for."""

    def __init__(
        self, project: Project, request: Request, loader: Loader, units: list[Unit]
    ) -> None:
        flagged = _flagged_chart(project, request.chart, units) if request.chart else None
        installs = with_installs(loader, units, request.options)
        self.options = replace(request.options, written=installs.written)
        units = installs.units
        self._units = [*_without_charts(units, [flagged]), flagged] if flagged else units
        self._loader = loader
        self.configs = project.config.clusters if project.searched else ()
        self._members = {
            config: _members(config, self._units, project.workspace, flagged)
            for config in self.configs
        }

    def configured(self, config: ClusterConfig) -> Group:
        options = options_for(config, self.options)
        loaded = self._loader.outlined(self._members[config], options)
        return Group(config.name, "the config file", loaded, config)

    def inferred(self, configured: Sequence[Group]) -> list[Group]:
        """The clusters of the units that the config file does not place."""
        return _inferred(self._loader, self._rest(), configured, options_for(None, self.options))

    def unplaced(self) -> list[Loaded]:
        """The units that no cluster of the config file takes or deploys."""
        rest = self._loader.outlined(self._rest(), options_for(None, self.options))
        if not any(loaded.facts for loaded in rest):
            return []
        groups = self.inferred(list(map(self.configured, self.configs)))
        return list(dict.fromkeys(loaded for group in groups for loaded in group.units))

    def _rest(self) -> list[Unit]:
        placed = dict.fromkeys(unit for own in self._members.values() for unit in own)
        # A chart that the config file describes replaces every discovered values set.
        described = list(placed.keys() - set(self._units))
        return [unit for unit in _without_charts(self._units, described) if unit not in placed]


def options_for(config: ClusterConfig | None, flags: Options) -> Options:
    """Flags win over the config file; extra variables add up, as in Ansible."""
    if config is None:
        return _at_target(flags)
    given = asdict(flags)
    merged = replace(config.options, **{name: value for name, value in given.items() if value})
    return _at_target(replace(merged, extra_vars=config.options.extra_vars + flags.extra_vars))


def _at_target(options: Options) -> Options:
    target = options.target
    if target is None:
        return options
    installer = target if target.moves_kubespray else options
    return replace(
        options,
        kubernetes_version=target.kubernetes_version or options.kubernetes_version,
        metallb_version=target.metallb_version or options.metallb_version,
        kubespray_version=installer.kubespray_version,
        kubespray=installer.kubespray,
    )


def _inferred(
    loader: Loader, units: list[Unit], configured: Sequence[Group], options: Options
) -> list[Group]:
    if not units:
        return []
    placed = [member for group in configured for member in group.units]
    loaded = _without_overruled(loader, loader.outlined(units, options), placed)
    found, unplaced = survey(loader, [*loaded, *placed], options), set(map(identity, units))
    entries = [entry for entry in found.entries if identity(entry.unit) in unplaced]
    groups = group_units(replace(found, entries=entries))
    taken = {group.name for group in configured}
    return [replace(g, name=f"{g.name} (rest)") if g.name in taken else g for g in groups]


def _without_overruled(loader: Loader, units: list[Loaded], placed: list[Loaded]) -> list[Loaded]:
    """An install does not take over what the config file or a flag has placed.

    Nor does a test's or a sample's, which would make the real files count as unused.
    """
    installs = [loaded.unit.path for loaded in units if loaded.unit.role is Role.INSTALL]
    places = set(map(Aside(()).holding, installs))
    inside = [loaded for loaded in units if not places.isdisjoint(with_parents(loaded.folder))]
    aside, taken = Aside(loader.completed(inside)), {loaded.unit.path for loaded in placed}
    taken |= {loaded.unit.path for loaded in units if loaded.unit.revision == _FLAGGED}

    def is_overruled(install: Loaded) -> bool:
        place = aside.holding(install.unit.path)
        return any(path in taken or not is_within(path, place or ".") for path in install.includes)

    return [u for u in units if not (u.unit.role is Role.INSTALL and is_overruled(u))]


def _members(
    config: ClusterConfig, units: list[Unit], workspace: Workspace, flagged: Unit | None
) -> list[Unit]:
    charts = [_chart_unit(chart, workspace, config.name) for chart in config.charts]
    if flagged:
        charts = [flagged if chart.path == flagged.path else chart for chart in charts]
    members = dict.fromkeys(charts)
    for path in (workspace.relative(without_links(str(path))) for path in config.paths):
        below = [unit for unit in units if is_within(unit.path, path)]
        if not below and workspace.is_folder(path):
            # A base is no unit while an overlay includes it, but a cluster may apply it as it is.
            below = [_folder_unit(path)]
        members |= dict.fromkeys(_chosen_variants(_without_charts(below, charts), config.name))
    return list(members)


def _chosen_variants(units: list[Unit], cluster: str) -> list[Unit]:
    """Of a unit's variants, the one named after the cluster, else the default, else all.

    So too with a deployer's environments, and what it installs in all of them.
    """
    best: dict[tuple[str, str], int] = {}
    shared = [unit for unit in units if unit.role is Role.INSTALL and not unit.environment]
    order = {canonical(cluster): 2, "": 1, DEFAULT_NAME: 1}
    ranks = {
        unit: order.get(canonical(unit.environment or unit.variant), 0)
        for unit in units
        if unit.environment or unit.role is not Role.INSTALL
    }
    for unit, rank in ranks.items():
        best[unit.kind, unit.path] = max(rank, best.get((unit.kind, unit.path), 0))
    return [unit for unit, rank in ranks.items() if rank == best[unit.kind, unit.path]] + shared


def _without_charts(units: Sequence[Unit], charts: Sequence[Unit]) -> list[Unit]:
    paths = {chart.path for chart in charts}
    return [unit for unit in units if unit.kind != _CHART or unit.path not in paths]


def _flagged_chart(project: Project, flags: ChartConfig, units: list[Unit]) -> Unit:
    """The one chart in PATH, with `--values` and its kin."""
    paths = sorted(
        {
            unit.path
            for unit in units
            if unit.kind == _CHART
            and any(is_within(unit.path, p) or is_within(p, unit.path) for p in project.asked)
        }
    )
    # A chart at the top of the repository holds every PATH.
    outer = {path for path in paths for inner in paths if inner != path and is_within(inner, path)}
    paths = [path for path in paths if path not in outer or project.was_asked_for(path)]
    if len(paths) == 1:
        chart = replace(flags, path=project.workspace.root / paths[0])
        return replace(_chart_unit(chart, project.workspace, ""), revision=_FLAGGED)
    found = f"{len(paths)}: {', '.join(paths)}" if paths else "none"
    raise UsageError(
        f"--values, --set, --namespace and --release-name need one chart in PATH; found {found}"
    )


def _chart_unit(chart: ChartConfig, workspace: Workspace, variant: str) -> Unit:
    path = workspace.relative(without_links(str(chart.path)))
    reference = ChartReference(
        path,
        release=chart.release,
        namespace=chart.namespace or None,
        values=tuple(_values(file, workspace) for file in chart.values),
        set_values=chart.set_values,
    )
    return Unit(
        _CHART, path, lambda context: context.load(reference), Role.PACKAGE, variant, applier=HELM
    )


def _values(file: Path, workspace: Workspace) -> str | Field:
    """A values file that the user names may lie outside the repository."""
    path = workspace.relative(without_links(str(file)))
    if workspace.is_file(path):
        return path
    try:
        return parse_one(SourceFile(path, decode(read_file(file)))).root
    except OSError as error:
        raise UsageError(f"{relative_path(file)}: {str(error.strerror).lower()}") from error
    except InputError as error:
        raise UsageError(f"{file}:{error.location.line}: {error.message}") from error


def _folder_unit(path: str) -> Unit:
    return Unit("folder", path, lambda context: context.load(FolderReference(path)), Role.OVERLAY)
