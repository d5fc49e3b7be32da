"""The values of a HelmRelease, in the order in which Flux merges them."""

import re
from dataclasses import dataclass, field
from functools import reduce

from auditor.api import Cluster, Field, InputError, Resource, parse_embedded
from auditor.model.gaps import Unreadable
from auditor.sources.charts import parameter

_SECRET_VALUE = "${secret}"
_QUOTES = "'\""


@dataclass(slots=True)
class Values:
    """`parameters` have a `targetPath`, and win over the `layers`. `hidden` ones cannot be read.

    It `may_have_more` if an optional ConfigMap is not in the input.
    """

    layers: list[Field] = field(default_factory=list)
    parameters: list[Field] = field(default_factory=list)
    hidden: list[Field] = field(default_factory=list)
    faults: list[Unreadable] = field(default_factory=list)
    may_have_more: bool = False


def read_values(release: Resource, cluster: Cluster) -> Values:
    values, inline = Values(), release.spec["values"]
    for reference in release.spec["valuesFrom"]:
        entry = _entry(release, reference, cluster)
        # A Secret is often kept outside the repository, so an optional one may well exist.
        if (
            reference["kind"].text == "ConfigMap"
            and reference["optional"].value is True
            and not entry
        ):
            values.may_have_more = True
            continue
        earlier = len(values.layers)
        readable = entry if entry and not entry.text.startswith("ENC[") else None
        if reference["targetPath"].text and not reference["targetPath"].unresolved:
            # `values` are merged in last. They do not undo a nested path, whose mapping they share.
            if not inline[reference["targetPath"].text]:
                values.parameters.append(_parameter(reference, readable))
        elif readable is None or reference["targetPath"].text or not _add_layer(values, readable):
            values.hidden.append(reference["name"])
        elif len(values.layers) > earlier:
            values.parameters = [
                parameter
                for parameter in values.parameters
                if not _undoes(values.layers[-1], parameter["name"].text, inline)
            ]
    if isinstance(inline.value, dict):
        values.layers.append(inline)
    elif inline.unresolved:
        values.hidden.append(inline)
    return values


def _undoes(layer: Field, target: str, inline: Field) -> bool:
    """Whether a later entry replaces a target. One that was set within `values` comes back."""
    steps = target.partition("[")[0].split(".")
    return bool(reduce(Field.__getitem__, steps, layer)) and not inline[steps[0]]


def _entry(release: Resource, reference: Field, cluster: Cluster) -> Field | None:
    """A Secret's content is never read, so that no finding can print it."""
    if reference["kind"].text != "ConfigMap":
        return None
    holder = cluster.referenced(release, "ConfigMap", reference["name"].text)
    return holder.root["data"][reference["valuesKey"].text or "values.yaml"] if holder else None


def _add_layer(values: Values, entry: Field) -> bool:
    """Whether the entry could be read. One that holds a variable may parse once that is filled."""
    try:
        layer = parse_embedded(entry)
    except InputError as error:
        fault = Unreadable(error.message, Field.at(error.location, "syntax"))
    else:
        if isinstance(layer.value, dict | None):
            values.layers += filter(None, [layer])
            return True
        fault = Unreadable("Helm values must be a mapping", entry)
    if not entry.unresolved:
        values.faults.append(fault)
    return False


def _parameter(reference: Field, entry: Field | None) -> Field:
    """Flux passes the value as `--set` does, as `--set-string` in quotes, or `literal`ly."""
    text, at = (_SECRET_VALUE, reference["name"]) if entry is None else (entry.text, entry)
    is_literal = reference["literal"].value is True
    is_quoted = len(text) > 1 and text[0] == text[-1] and text[0] in _QUOTES
    if is_literal:
        text = re.sub(r"[\\{]", r"\\\g<0>", text)
    elif is_quoted:
        text = text.strip(_QUOTES)
    as_text = is_quoted or is_literal
    return parameter(reference["targetPath"], at.with_value(text), reference, as_text=as_text)
