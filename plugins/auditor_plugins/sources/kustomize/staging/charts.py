"""Stages `helmCharts`: the Helm plugin renders each, and its objects become resources."""

from msgspec.structs import replace

from auditor.api import ChartReference, Field, Gap, InputError, RemoteChart, Resource
from auditor.documents.workspace import join
from auditor.external.errors import IncompleteError
from auditor.model.gaps import PODS_AND_SERVICES, Unreadable
from auditor_plugins.sources.kustomize.kustomization import chart_folder, chart_of, get, without
from auditor_plugins.sources.kustomize.plan import Scope
from auditor_plugins.sources.kustomize.staging.inputs import (
    Inputs,
    intact,
    leave_out,
    refuse_under_flux,
)
from auditor_plugins.sources.kustomize.staging.objects import stage_loaded

_HOOK = "helm.sh/hook"
_FIELDS = (
    *("name", "version", "repo", "releaseName", "namespace", "nameTemplate", "debug", "devel"),
    *("valuesFile", "additionalValuesFiles", "valuesInline", "valuesMerge"),
    *("includeCRDs", "skipHooks", "skipTests", "apiVersions", "kubeVersion"),
)


def refuse_unknown_fields(scope: Scope, root: Field) -> None:
    """kustomize never sees these entries, so it cannot refuse them itself."""
    for entry in get(root, "helmCharts"):
        for key in without(entry, *_FIELDS):
            message = f"kustomize refuses it: `{key}` is not a field that it knows"
            scope.plan.refuse(Unreadable(message, entry[key].key))


def stage_chart(inputs: Inputs, scope: Scope, root: Field, entry: Field) -> None:
    """`entry` is an item of `helmCharts`, or one of the two older forms of it."""
    name, version, _ = chart_of(entry)
    refuse_under_flux(scope, name, "Helm")
    template = get(entry, "nameTemplate")
    release = get(entry, "releaseName").text or ("" if template.unresolved else template.text)
    written = (get(entry, "namespace") or get(entry, "releaseNamespace")).text
    namespace = written or scope.nearest_namespace
    subject = f"HelmChart/{namespace or '-'}/{release or name.text}"
    chart = _chart(inputs, scope, root, entry, subject)
    values = None if chart is None else _values(inputs, scope, entry, chart)
    if chart is None or values is None:
        return
    reference = ChartReference(
        chart,
        release or "release-name",
        namespace,
        values,
        origin=name,
        subject=subject,
        deployed=True,
        kube_version=get(entry, "kubeVersion").text,
        api_versions=tuple(get(entry, "apiVersions").texts),
        skip_crds=get(entry, "includeCRDs").value is not True,
        skip_tests=get(entry, "skipTests").value is True,
        patched=True,
    )
    if isinstance(chart, RemoteChart):
        source = name.locate().path
        owner = Resource(entry, "", "HelmChart", release or name.text, namespace or None, source)
        reference = replace(reference, owner=owner, version=version)
    try:
        facts = inputs.context.load(reference)
    except IncompleteError as error:
        leave_out(scope, subject, error.reason, error.remedy, name, None, failed=True)
        return
    except InputError as error:
        intact(scope, [error])
        return
    scope.plan.facts += [fact for fact in facts if not isinstance(fact, Resource)]
    for gap in (fact for fact in facts if isinstance(fact, Gap)):
        scope.note_unseen(gap.kinds)
    resources = [fact for fact in facts if isinstance(fact, Resource)]
    if get(entry, "skipHooks").value is True:
        resources = [resource for resource in resources if not resource.annotation(_HOOK)]
    stage_loaded(scope, resources, name, from_chart=True)


def _chart(
    inputs: Inputs, scope: Scope, root: Field, entry: Field, subject: str
) -> str | RemoteChart | None:
    name, version, repository = chart_of(entry)
    relative = chart_folder(root, entry)
    folder = join(scope.folder, relative)
    if scope.files.pin is None and scope.files.is_folder(folder):
        scope.plan.read.add(folder)
        return folder
    if repository.text:
        return RemoteChart(repository.text, name.text, version.text)
    if scope.files.pin is None:
        inputs.find(scope, name, relative, may_be_folder=True)  # says why it is missing
    else:
        reason = "its chart lies inside a remote base"
        leave_out(scope, subject, reason, "copy the base into the repository", name, None)
    return None


def _values(
    inputs: Inputs, scope: Scope, entry: Field, chart: str | RemoteChart
) -> tuple[str | Field, ...] | None:
    """In rising precedence; `None` if some cannot be had, since the render would mislead."""
    inline = get(entry, "valuesInline") or get(entry, "valuesLocal")
    main = get(entry, "valuesFile") or get(entry, "values")
    merge = get(entry, "valuesMerge").text if inline.value else ""
    named = [main] if main.text and merge != "replace" else []
    files = [
        _values_file(inputs, scope, at) for at in (*named, *get(entry, "additionalValuesFiles"))
    ]
    values: list[str | Field] = [file for file in files if file is not None]
    if len(values) < len(files):
        return None
    if merge == "merge" and not named and isinstance(chart, str):
        # The file wins, and unless another is named it is the chart's own.
        defaults = join(chart, "values.yaml")
        values[:0] = [defaults] if scope.files.is_file(defaults) else []
    if inline.value:
        values.insert(0 if merge == "merge" else len(named), inline)
    return tuple(values)


def _values_file(inputs: Inputs, scope: Scope, at: Field) -> str | Field | None:
    found = inputs.find_documents(scope, at, PODS_AND_SERVICES)
    if found is None:
        return None
    file, documents = found
    if file.files.pin is None:
        return file.path
    return documents[0].root if documents else at.with_value({})
