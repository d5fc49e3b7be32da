"""What the object that asks for a release says of it, whether or not the chart renders."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from auditor.api import (
    ChartReference,
    Field,
    Gap,
    InputError,
    LoadContext,
    RemoteChart,
    Resource,
    Workspace,
)
from auditor.documents.fields import descend, is_unresolved
from auditor.model.gaps import Install
from auditor.model.releases import Release
from auditor.sources.references import UnfetchedChart
from auditor.sources.remote import chart_install
from auditor_plugins.sources.helm.charts import Mount
from auditor_plugins.sources.helm.parameters import read_parameters
from auditor_plugins.sources.helm.release import known_namespace
from auditor_plugins.sources.helm.values import Layer, given_mappings


def declared(reference: ChartReference, workspace: Workspace, rendered: bool) -> Iterator[Release]:
    owner, chart, version = reference.owner, reference.origin, reference.version
    if owner is None or chart is None or version is None:
        return
    values = tuple(layer for layer in _given_values(reference, workspace) if layer is not None)
    namespace, hides = known_namespace(reference), reference.hides_values
    release = Release(owner, chart, version, namespace, values, rendered, hides_values=hides)
    remote = reference.chart
    yield release if isinstance(remote, str) else replace(release, repository=remote.repository)


def remote_install(reference: ChartReference, workspace: Workspace) -> Install | None:
    """What a remote chart that is not rendered may supply."""
    if not isinstance(reference.chart, RemoteChart):
        return None
    given = list(_given_values(reference, workspace))
    values = [layer for layer in given if layer is not None]
    is_renamed = any("override" in text.lower() for text in reference.set_values)
    is_hidden = reference.hides_values or is_renamed or len(values) < len(given)
    return chart_install(reference.chart.name, reference.release, None if is_hidden else values)


def from_values(
    reference: ChartReference, context: LoadContext, source: str, gap: Gap
) -> Sequence[object]:
    """What is known of a remote chart that is not at hand; else just its gap."""
    chart, origin = reference.chart, reference.origin
    if isinstance(chart, str) or origin is None or gap.failed or not _is_plain(reference):
        return [gap]
    given = list(_given_values(reference, context.workspace))
    values = tuple(layer for layer in given if layer is not None)
    if len(values) < len(given):
        return [gap]
    # Beside a digest, only the tag says which version it is.
    version = reference.version.text if reference.version else chart.version
    has_all = reference.deployed
    release, namespace = reference.release, known_namespace(reference)
    asked = UnfetchedChart(
        chart.name, version, release, namespace, values, has_all, origin, source, gap
    )
    return context.load(replace(asked, repository=chart.repository, patched=reference.patched))


def _is_plain(reference: ChartReference) -> bool:
    """Whether its name is known, and merging its mappings gives all its values."""
    sets_item = any("[" in parameter["name"].text for parameter in reference.parameters)
    has_name = bool(reference.release) and not is_unresolved(reference.release)
    has_more = reference.hides_values or reference.set_values or reference.default_files
    return has_name and not (sets_item or has_more)


def dependency_install(
    reference: ChartReference, mount: Mount, layers: list[Layer]
) -> Install | None:
    values = [*_passed_down(mount, layers), *(layer.root["global"] for layer in layers)]
    known = None if reference.hides_values else values
    return chart_install(mount.chart.name, reference.release, known, alias=mount.scope[-1])


def _given_values(reference: ChartReference, workspace: Workspace) -> Iterator[Field | None]:
    """`None` for those that are broken, which rendering reports."""
    for item in (*own_default_files(reference), *reference.values):
        try:
            yield from given_mappings(item, workspace)
        except InputError:
            yield None
    try:
        yield from [parameter.root for parameter in read_parameters(reference.parameters)]
    except InputError:
        yield None


def own_default_files(reference: ChartReference) -> tuple[str, ...]:
    """Those that are in the workspace."""
    return reference.default_files or () if isinstance(reference.chart, str) else ()


def declared_dependency(
    reference: ChartReference, mount: Mount, layers: list[Layer], source: str
) -> Iterator[Release]:
    """A dependency that is missing, with the values that the charts above it pass down."""
    name = mount.entry
    if name is None or name.text != mount.chart.name or reference.hides_values:
        return
    entry = descend(name.document.root, name.path[:-1])
    namespace = known_namespace(reference)
    asker = Resource(entry, "", "Subchart", mount.scope[-1], namespace, source)
    values, address = _passed_down(mount, layers), entry["repository"].text
    yield Release(asker, name, entry["version"], namespace, values, False, repository=address)


def _passed_down(mount: Mount, layers: list[Layer]) -> tuple[Field, ...]:
    return tuple(filter(None, (layer.at(mount.scope) for layer in layers)))
