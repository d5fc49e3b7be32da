"""A `helm_release`, with its values in the order in which the provider merges them."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from auditor.api import ChartReference, RemoteChart
from auditor.documents.workspace import join
from auditor.sources.charts import remote_chart
from auditor_plugins.deployers.terraform.modules import Module
from auditor_plugins.deployers.terraform.syntax import Block
from auditor_plugins.deployers.terraform.templates import Names
from auditor_plugins.deployers.terraform.values import PLACEHOLDER, Missing, Value, as_glob

_SWITCH = re.compile(r"(?i)(enabled?|create|install)$")


def release(module: Module, block: Block, names: Names, *, is_root: bool) -> ChartReference:
    """Only a root module shows all that its variables are given."""

    def attribute(key: str) -> Value:
        return module.attribute(block, key, names)

    address = block.address
    layers, parameters = list(_layers(attribute("values"))), list(_parameters(module, block, names))
    readable = [layer for layer in layers if layer.file or isinstance(layer.data, dict)]
    named = [entry for entry in parameters if entry.get("name").is_known]
    is_hidden = (
        len(readable) < len(layers)
        or len(named) < len(parameters)
        or any(map(_hides, readable))
        or any(_is_unknown_switch(entry.get("name").text, entry.get("value")) for entry in named)
    )
    is_patched = "postrender" in block.attributes or any(block.all("postrender"))
    name, namespace = attribute("name"), attribute("namespace")
    where = (namespace.text or "default") if namespace.is_known else None
    return ChartReference(
        _chart(module, attribute("repository").text, attribute("chart").text, attribute("version")),
        release=name.text if name.is_known else "",
        namespace=where,
        subject=f"Release/{where or '-'}/{name.text if name.is_known else block.labels[1]}",
        values=tuple(each.file or each.as_field(f"{address}.values") for each in readable),
        parameters=tuple(entry.as_field(f"{address}.set") for entry in named),
        origin=_at_attribute(attribute("chart"), block, "chart").as_field(f"{address}.chart"),
        version=attribute("version").as_field(f"{address}.version"),
        deployed=is_root and all(each.is_whole for each in (*layers, *parameters, name)),
        hides_values=is_hidden or is_patched,
    )


def _at_attribute(value: Value, block: Block, key: str) -> Value:
    return replace(value, at=block.attributes.get(key, block.head).locate)


def _chart(module: Module, repository: str, name: str, version: Value) -> str | RemoteChart:
    """Helm looks on disk first. A `repository` that is no URL is put before the name."""
    workspace = module.configuration.workspace
    if "://" in repository or PLACEHOLDER in repository:
        return remote_chart(repository, name, version.text)
    name = f"{repository}/{name}" if repository and "/" not in name else name
    path = join(module.configuration.folder, name)
    is_path = name.startswith(".") or workspace.exists(path)
    if name and is_path and PLACEHOLDER not in name:
        return workspace.real_path(path)
    if PLACEHOLDER in name:
        module.configuration.reached.add(as_glob(path))
        return RemoteChart(PLACEHOLDER, name.rpartition("/")[2])
    return remote_chart("", name, version.text)


def _layers(values: Value) -> Iterator[Value]:
    if not isinstance(values.data, list | None):
        yield values.unknown()
    for item in values.members if isinstance(values.data, list) else ():
        if item.file:
            yield item
        elif item.data is not None:
            layer = next(item.documents(), item.new(None))
            yield from [layer] if layer.data is not None else []


def _parameters(module: Module, block: Block, names: Names) -> Iterator[Value]:
    for kind in ("set", "set_list", "set_sensitive", "set_wo"):
        for entry in module.nested(block, kind, names):
            name, value = entry.get("name"), entry.get("value")
            if kind == "set_list" and isinstance(value.data, list):
                items = (item.text for item in value.data if item.data is not None)
                value = value.new(f"{{{','.join(items)}}}")
            elif kind != "set":
                value = name.unknown()
            elif value.data is Missing.ERROR:
                value = entry.new("")
            is_string = entry.new(entry.get("type").text == "string")
            text = value.new(value.text)
            yield entry.new({"name": name, "value": text, "forceString": is_string})


def _hides(value: Value) -> bool:
    """Whether what is unknown in it may do more than fill in a text."""
    entries = value.data.items() if isinstance(value.data, dict) else ()
    return any(
        PLACEHOLDER in key or _is_unknown_switch(key, member) or _hides(member)
        for key, member in entries
    )


def _is_unknown_switch(key: str, value: Value) -> bool:
    return not value.is_known and bool(_SWITCH.search(key))
