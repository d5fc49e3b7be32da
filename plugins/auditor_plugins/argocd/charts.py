"""A Helm source of an Application."""

from collections.abc import Iterator

from auditor.api import (
    ChartReference,
    Field,
    InputError,
    LoadContext,
    OwnRepository,
    Release,
    RemoteChart,
    Resource,
    Workspace,
    is_unresolved,
    join,
    parse_embedded,
    parse_one,
)
from auditor_plugins.argocd.model import Application


def load_chart(
    application: Application,
    source: Field,
    path: str | None,
    own: OwnRepository,
    context: LoadContext,
) -> Iterator[object]:
    """`path` is `None` for a remote chart."""
    helm, workspace = source["helm"], context.workspace
    files = {entry: _values_file(application, entry, path, own) for entry in helm["valueFiles"]}
    found = [file for file in files.values() if file and workspace.is_file(file)]
    may_lack = helm["ignoreMissingValueFiles"].value is True
    missing = [
        entry for entry, file in files.items() if file not in found and not (file and may_lack)
    ]
    inline = _inline_values(helm)
    name = helm["releaseName"].text or application.name
    origin = source["chart"] or (source["path"] if path else source["repoURL"])
    reference = ChartReference(
        path or _remote(source),
        release="" if is_unresolved(name) else name,
        namespace=application.namespace,
        values=(*found, *inline),
        set_values=tuple(map(_set_argument, helm["parameters"])),
        origin=origin,
        subject=application.subject,
    )
    facts = context.load(reference)
    yield from facts
    rendered = any(isinstance(fact, Resource) for fact in facts)
    layers = (*_parsed(found, workspace), *inline)
    version = source["targetRevision"] if path is None else source["chart"]
    yield Release(application.owner, origin, version, application.namespace, layers, rendered)
    if missing and rendered:
        yield application.gap("one of its values files is not in this repository", missing[0])


def _remote(source: Field) -> RemoteChart:
    url, name = source["repoURL"].text.rstrip("/"), source["chart"].text
    if not name:
        url, _, name = url.rpartition("/")
    # Argo CD writes a registry without a scheme.
    return RemoteChart(url if "://" in url else f"oci://{url}", name, source["targetRevision"].text)


def _values_file(
    application: Application, entry: Field, chart: str | None, own: OwnRepository
) -> str | None:
    """`None` for a file in another repository, or inside a remote chart."""
    head, _, rest = entry.text.partition("/")
    if head.startswith("$"):
        urls = [s["repoURL"].text for s in application.sources if s["ref"].text == head[1:]]
        return own.path(rest) if urls and own.holds(urls[0]) else None
    if chart is None or "://" in entry.text or entry.unresolved:
        return None
    return join(chart, entry.text) if head else own.path(rest)


def _inline_values(helm: Field) -> list[Field]:
    """`valuesObject` replaces `values`; the two are not merged."""
    values = helm["valuesObject"]
    if not values and helm["values"].text:
        try:
            values = parse_embedded(helm["values"])
        except InputError:
            if not helm["values"].unresolved:
                raise
    return [values] if isinstance(values.value, dict) else []


def _set_argument(parameter: Field) -> str:
    value = parameter["value"].text
    if not (value.startswith("{") and value.endswith("}")) or value.startswith("{{"):
        value = value.replace("\\,", ",").replace(",", "\\,").replace("{", "\\{")
    return f"{parameter['name'].text}={value}"


def _parsed(files: list[str], workspace: Workspace) -> Iterator[Field]:
    for file in files:
        try:
            yield parse_one(workspace.read(file)).root
        except InputError:
            # The chart's own loading reports it.
            continue
