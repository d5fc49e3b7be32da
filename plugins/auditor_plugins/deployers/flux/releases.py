"""A HelmRelease: its chart, its values and its post-renderers."""

import hashlib
from collections.abc import Iterator, Sequence

from msgspec import Struct

from auditor.api import (
    ChartReference,
    Cluster,
    Field,
    Gap,
    LoadContext,
    MayDeploy,
    RemoteChart,
    Resource,
    Unit,
)
from auditor.documents.fields import is_unresolved
from auditor.documents.workspace import join
from auditor.model.appliers import Applier
from auditor.sources.patching import post_rendered
from auditor.sources.paths import missing_path, misspelt_path
from auditor_plugins.deployers.flux.artifacts import (
    Packing,
    SourceArtifact,
    as_packed,
    find_packing,
)
from auditor_plugins.deployers.flux.sources import Sources
from auditor_plugins.deployers.flux.units import flux_unit
from auditor_plugins.deployers.flux.values import read_values

_NO_SOURCE = "has a source that is not in the input"
_MAX_NAME = 53
_DEFAULT_TAG = "latest"  # a tag like any other, and not the highest version
_DEFAULTS = "values.yaml"
_ACTIONS = ("install", "upgrade")


class _Chart(Struct, frozen=True):
    """`values_files` has paths in the workspace or in a remote chart, each with its entry.

    A chart in git has the `top` folder of its repository, and perhaps its source's `packing`.
    """

    name: Field
    version: Field
    where: str | RemoteChart
    values_files: tuple[tuple[str, Field], ...] = ()
    may_lack_files: bool = False
    top: str = "."
    packing: Packing | None = None
    branch: str | None = None
    may_deploy: Sequence[MayDeploy] = ()


def release_unit(resource: Resource, cluster: Cluster, sources: Sources) -> Unit:
    spec, values = resource.spec, read_values(resource, cluster)
    chart = _chart(resource, cluster, sources)
    target = spec["targetNamespace"].text
    namespace = None if is_unresolved(target) else target or resource.namespace
    release = spec["releaseName"].text or "-".join(filter(None, (target, resource.name)))

    def load(context: LoadContext) -> Iterator[object]:
        files, hidden, faults = [], list(values.hidden), list(values.faults)
        yield from chart.may_deploy
        yield from _missing_paths(resource, chart, context)
        for path, entry in chart.values_files:
            if entry.unresolved:
                hidden.append(entry)
                yield from sources.own.may_deploy(entry.text)
            elif isinstance(chart.where, RemoteChart) or context.workspace.is_file(path):
                files.append(path)
            elif not chart.may_lack_files:
                hidden.append(entry)
                faults += misspelt_path(path, entry, context.workspace)
        if len(hidden) > len(values.hidden):
            # The chart's defaults are the best guess at what a file that cannot be read holds.
            own = join(chart.where, _DEFAULTS) if isinstance(chart.where, str) else _DEFAULTS
            files[:0] = [own] if own == _DEFAULTS or context.workspace.is_file(own) else []
        reference = ChartReference(
            chart.where,
            release="" if is_unresolved(release) else _shortened(release),
            namespace=namespace,
            values=tuple(values.layers),
            parameters=tuple(values.parameters),
            origin=chart.name,
            subject=resource.id,
            owner=resource,
            version=chart.version,
            deployed=True,
            hides_values=bool(hidden) or values.may_have_more,
            skip_schema=any(
                spec[action]["disableSchemaValidation"].value is True for action in _ACTIONS
            ),
            default_files=tuple(files) if chart.values_files else None,
            optional_default_files=chart.may_lack_files,
            patched=bool(spec["postRenderers"].value),
        )
        rendered: Sequence[object] = context.load(reference)
        if isinstance(chart.where, str):
            workspace, needed = context.workspace, [] if chart.may_lack_files else files
            artifact = SourceArtifact(workspace, chart.top, chart.packing)
            packed = as_packed(
                rendered, chart.where, needed, artifact, workspace, resource.id, chart.name
            )
            rendered = list(packed)
        steps = spec["postRenderers"]
        overlays = tuple(filter(None, (step["kustomize"] for step in steps)))
        facts = post_rendered(rendered, overlays, steps, resource.id, context)
        yield from facts
        yield from faults
        if hidden and any(isinstance(fact, Resource) for fact in facts):
            yield Gap(
                resource.id,
                "some of its values are in a Secret, are not in the input, or cannot be read",
                at=hidden[0],
                namespace=namespace,
                listed=len(hidden) > len(faults),
                hides_values=True,
            )

    return flux_unit("HelmRelease", resource, cluster, _applier(resource), load, chart, values)


def _missing_paths(release: Resource, chart: _Chart, context: LoadContext) -> Iterator[object]:
    if isinstance(chart.where, str) and chart.branch is not None:
        needed = () if chart.may_lack_files else chart.values_files
        for path, at in ((chart.where, chart.name), *needed):
            yield from missing_path(release, at, path, chart.branch, context)


def _shortened(name: str) -> str:
    if len(name) <= _MAX_NAME:
        return name
    return f"{name[:40]}-{hashlib.sha256(name.encode(errors='replace')).hexdigest()[:12]}"


def _applier(release: Resource) -> Applier:
    upgrade = release.spec["upgrade"]
    return Applier(
        f"Flux {release}",
        release.spec["suspend"] or release.at,
        prunes=True,
        cascades=release.spec["suspend"].value is not True,
        client_side={"enabled": False, "disabled": True}.get(upgrade["serverSideApply"].text),
        replaces=upgrade["force"].value is True,
    )


def _chart(release: Resource, cluster: Cluster, sources: Sources) -> _Chart:
    owner, spec, reference = release, release.spec["chart"]["spec"], release.spec["chartRef"]
    if reference:
        source = sources.find(release, reference)
        if source is None:
            name = reference["name"]
            return _Chart(name, reference["version"], _out_of_reach(name, _NO_SOURCE))
        if source.kind != "HelmChart":
            url, tag = source.spec["url"], source.spec["ref"]["semver"] or source.spec["ref"]["tag"]
            repository, _, last = url.text.rstrip("/").rpartition("/")
            wanted = (source.spec["ref"]["digest"] or tag).text or _DEFAULT_TAG
            return _Chart(url, tag, RemoteChart(repository, last, wanted))
        owner, spec = source, source.spec
    chart, version, reference = spec["chart"], spec["version"], spec["sourceRef"]
    name, may_lack = chart or release.at, spec["ignoreMissingValuesFiles"].value is True
    entries = [entry for entry in (spec["valuesFile"], *spec["valuesFiles"]) if entry.text]
    if [join(".", entry.text) for entry in entries] == [_DEFAULTS]:
        entries = []  # Flux takes this alone for the chart's own, wherever the chart lies.
    if reference["kind"].text == "HelmRepository":
        source = sources.find(owner, reference)
        if source is None:
            return _Chart(name, version, _out_of_reach(name, _NO_SOURCE))
        inside = tuple((join(".", entry.text), entry) for entry in entries)
        remote = RemoteChart(source.spec["url"].text, chart.text, version.text)
        return _Chart(name, version, remote, inside, may_lack)
    path = sources.local_path(owner, reference, chart.text) if chart.text else None
    unsure = sources.may_deploy(owner, reference, chart) if path is None or chart.unresolved else []
    if path is None:
        remote = _out_of_reach(name, "is in another repository")
        return _Chart(name, version, remote, may_deploy=unsure)
    files = tuple((sources.own.path(entry.text), entry) for entry in entries)
    top, packing = sources.own.top(chart.text), find_packing(cluster, owner, reference)
    branch = sources.branch(owner, reference)
    return _Chart(name, version, path, files, may_lack, top, packing, branch, unsure)


def _out_of_reach(name: Field, obstacle: str) -> RemoteChart:
    return RemoteChart("", name.text, obstacle=obstacle)
