"""The values of a HelmRelease, in the order in which Flux merges them."""

import re

from auditor.api import KUBECTL, Cluster, Field, InputError, Resource, combine, parse_embedded

_SECRET_VALUE = "${secret}"


def read_values(release: Resource, cluster: Cluster) -> tuple[tuple[Field, ...], list[Field]]:
    """The layers that can be read, and the `valuesFrom` entries that cannot."""
    layers, targeted, unknown = [], [], []
    for reference in release.spec["valuesFrom"]:
        entry = _entry(release, reference, cluster)
        if reference["targetPath"].text:
            targeted.append(_at_path(reference, entry))
        elif layer := entry and _parsed(entry):
            layers.append(layer)
        elif reference["optional"].value is not True:
            unknown.append(reference["name"])
    if isinstance(release.spec["values"].value, dict):
        layers.append(release.spec["values"])
    # A value with a `targetPath` wins over the inline ones too.
    return (*layers, *targeted), unknown


def _entry(release: Resource, reference: Field, cluster: Cluster) -> Field | None:
    """A Secret's content is never read, so that no finding can print it."""
    if reference["kind"].text != "ConfigMap":
        return None
    holder = cluster.referenced(release, "ConfigMap", reference["name"].text)
    entry = holder and holder.root["data"][reference["valuesKey"].text or "values.yaml"]
    return entry if entry and not entry.text.startswith("ENC[") else None


def _parsed(entry: Field) -> Field | None:
    try:
        layer = parse_embedded(entry)
    except InputError:
        return None
    return layer if isinstance(layer.value, dict) else None


def _at_path(reference: Field, entry: Field | None) -> Field:
    if entry and entry.text:
        layer = Field(KUBECTL.resolve(entry.text), entry.document, entry.path)
    else:
        layer = Field(_SECRET_VALUE, reference.document, reference.path)
    path = reference["targetPath"]
    for key in reversed(re.split(r"(?<!\\)\.", path.text)):
        layer = combine({key.replace("\\.", "."): layer}, path)
    return layer
