"""The releases that `helm` tasks install."""

from collections.abc import Iterator

from auditor.api import ChartReference, Field, RemoteChart, Unit
from auditor.documents.dialects import KUBECTL
from auditor.documents.fields import Opaque
from auditor.sources.ansible.jinja.files import UNKNOWN
from auditor.sources.ansible.literals import to_bool
from auditor.sources.charts import assignments, in_repositories, parameter, remote_chart
from auditor_plugins.deployers.ansible.calls import Call, known_text, with_placeholders
from auditor_plugins.deployers.ansible.copies import Copies, Copy
from auditor_plugins.deployers.ansible.lookups import documents, is_known

Values = list[str | Field] | None  # `None` if they cannot be read


def add_repository(call: Call) -> None:
    name, url = call.text("repo_name", "name").text, call.text("repo_url", "url").text
    if url and UNKNOWN not in url:
        call.playthrough.repositories[name] = url


def release(call: Call, copies: Copies) -> Iterator[Unit]:
    origin = call.text("chart_ref")
    if call.text("release_state", "state").text == "absent" or not origin:
        return
    call.files.used.clear()
    name, version = known_text(call.text("release_name", "name")), call.text("chart_version")
    files = call.argument("values_files")
    listed = files if isinstance(files.value, list) else [files]
    names = [call.spelt(each) or "" for each in call.written("values_files")]
    names = names or [each.text for each in listed if each]
    layers = [*(_file(call, each, copies) for each in names), _inline(call)]
    set_values = call.argument("set_values")
    parameters = list(map(_parameters, set_values))
    is_hidden = None in (*layers, *parameters) or isinstance(set_values.value, Opaque)
    chart = ChartReference(
        _chart(call, origin.text, version, copies),
        release=name or "",
        namespace=known_text(call.text("release_namespace", "namespace")),
        values=tuple(each for layer in layers for each in layer or ()),
        parameters=tuple(each for some in parameters for each in some or ()),
        origin=origin,
        version=version,
        deployed=True,
        hides_values=is_hidden or to_bool(call.argument("reuse_values").value),
        skip_crds=to_bool(call.argument("skip_crds").value),
        skip_schema=to_bool(call.argument("skip_schema_validation").value),
    )
    used = [path for each in names if (copy := copies.at(each)) and (path := copy.path)]
    yield call.install(chart, name or "", [*used, *call.files.used])


def values_of(copy: Copy) -> Values:
    if copy.is_verbatim:
        return [copy.path]
    roots = documents(copy.text, KUBECTL)
    if isinstance(roots, Opaque) or not all(isinstance(root.value, dict) for root in roots):
        return None
    return list(roots)


def _chart(call: Call, reference: str, version: Field, copies: Copies) -> str | RemoteChart:
    added = call.playthrough.repositories
    chart = remote_chart(call.text("chart_repo_url").text, reference, version.text)
    chart = in_repositories(chart, added)
    if not chart.repository:
        copy = copies.at(f"{reference}/Chart.yaml")
        if copy and copy.is_verbatim:
            return copy.path.rpartition("/")[0] or "."
        if local := call.files.find_folder(reference, "files") or call.files.find(reference, "."):
            return local
        if missing := call.files.project.local(reference):
            return missing
    return chart


def _file(call: Call, name: str, copies: Copies) -> Values:
    if copy := copies.at(name):
        return values_of(copy)
    path = call.files.find(name, "files") if name else None
    return [path] if path else None


def _inline(call: Call) -> Values:
    values = call.argument("release_values", "values")
    if not values:
        return []
    return [with_placeholders(values)] if isinstance(values.value, dict) else None


def _parameters(entry: Field) -> list[Field] | None:
    """One entry is one `--set`, which may hold several pairs."""
    given, kind = entry["value"], entry["value_type"].text or "raw"
    if kind not in ("raw", "string") or not is_known(given.value) or "=" not in given.text:
        return None
    pairs = (pair.partition("=") for pair in assignments(given.text))
    return [
        parameter(given.with_value(name), given.with_value(value), entry, as_text=kind == "string")
        for name, _, value in pairs
    ]
