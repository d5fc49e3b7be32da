"""What a release installs: a chart, a kustomization or a folder of manifests."""

from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace

from auditor.api import (
    Accounts,
    ChartReference,
    Field,
    FilesReference,
    FolderReference,
    Gap,
    LoadContext,
    Reference,
    RemoteChart,
    Resource,
    Unit,
    install,
)
from auditor.documents.derived import combine, merge
from auditor.documents.workspace import join
from auditor.model.appliers import HELM
from auditor.sources.charts import in_repositories, remote_chart
from auditor.sources.patching import post_rendered
from auditor.sources.paths import missing_file
from auditor.sources.references import KUSTOMIZATION_FILES
from auditor_plugins.deployers.helmfile.files import Files, is_unknown, shown
from auditor_plugins.deployers.helmfile.releases import Release
from auditor_plugins.deployers.helmfile.values import Given

_KUSTOMIZE_VALUES = ("images", "namePrefix", "nameSuffix", "namespace")


def release_unit(
    release: Release,
    given: Given,
    files: Files,
    repositories: Mapping[str, Field],
    *,
    environment: str,
    name: str,
    certain: bool,
) -> Unit:
    """A release that is not `certain` to be installed like this has hidden values."""
    namespace = None if is_unknown(release.namespace) else release.namespace or None
    subject = f"Release/{namespace or '-'}/{shown(release.name)}"
    origin, whole = release.spec["chart"] or release.spec, given.whole and certain
    chart = _chart(release, files, repositories)
    what = _folder(chart, release, given, files, namespace) or ChartReference(
        chart,
        "" if is_unknown(release.name) else release.name,
        namespace,
        given.values,
        origin=origin,
        subject=subject,
        parameters=given.parameters,
        version=release.spec["version"],
        deployed=whole and not given.has_unknown,
        hides_values=not whole,
        patched=bool(given.overlays),
        skip_schema=any(
            spec["skipSchemaValidation"].value is True
            for spec in (release.spec, release.state.last("helmDefaults"))
        ),
    )
    extra = release.items("dependencies")

    def changes(facts: Sequence[object], context: LoadContext) -> Iterator[object]:
        for fact in post_rendered(facts, given.overlays, origin, subject, context):
            if isinstance(fact, Resource) and namespace and not fact.namespace:
                yield fact.in_namespace(namespace)
            else:
                yield fact
        for path, entry in given.missing:
            for fact in missing_file(path, entry, namespace, context):
                yield replace(fact, kinds=frozenset()) if isinstance(fact, Gap) else fact
        if extra:
            reason = "Helmfile adds dependencies to its chart"
            yield Gap(subject, reason, "add them to Chart.yaml", extra[0], namespace=namespace)

    return install(
        "Helmfile release",
        release.state.path,
        shown(name),
        what,
        environment=environment,
        accounts_for=Accounts.CHARTS,
        applier=HELM,
        changes=changes,
        inputs=[given.overlays, given.missing, extra, namespace],
    )


def _chart(release: Release, files: Files, repositories: Mapping[str, Field]) -> str | RemoteChart:
    entry = release.spec["chart"] or release.spec["directory"]
    chart, (prefix, _, name) = entry.text, entry.text.partition("/")
    found = files.matching(entry, release.state.folder) if chart else None
    if found:
        return found[0]
    if is_unknown(chart) or not chart:
        return RemoteChart("", chart.rpartition("/")[2], obstacle="is chosen at deploy time")
    if prefix in (".", "..") or not (name and prefix):
        return join(release.state.folder, chart)
    address = ""
    if (repository := repositories.get(prefix)) is not None:
        url = repository["url"].text.rstrip("/")
        if repository["oci"].value is True or url.startswith("oci://"):
            chart = f"oci://{url.removeprefix('oci://')}/{name}"
        else:
            address, chart = url, name
    return in_repositories(remote_chart(address, chart, release.spec["version"].text), {})


def _folder(
    path: str | RemoteChart, release: Release, given: Given, files: Files, namespace: str | None
) -> Reference | None:
    """Helmfile makes a chart of a folder that is none."""
    workspace, origin = files.workspace, release.spec["chart"]
    if not isinstance(path, str) or "Chart.yaml" in (names := workspace.names(path)) or not names:
        return None
    if set(names).isdisjoint(KUSTOMIZATION_FILES):
        manifests = (each for each in workspace.walk(path) if each.endswith((".yaml", ".yml")))
        return FilesReference(tuple(sorted(manifests)), namespace, origin)
    layers = [
        root
        for layer in given.values
        for root in (
            files.load(layer, path, release.state.environment.scope).roots
            if isinstance(layer, str)
            else [layer]
        )
    ]
    values = merge([origin.with_value({}), *layers])
    overlay = combine({key: values[key] for key in _KUSTOMIZE_VALUES}, values)
    overlays = (origin.with_value({}), overlay) if overlay.value else ()
    return FolderReference(path, overlays=overlays, origin=origin)
