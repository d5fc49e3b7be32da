"""Label selectors with `matchLabels` and `matchExpressions`, on objects other than pods."""

from collections.abc import Mapping

from auditor.documents.fields import Field, is_unresolved
from auditor.model.cluster import Cluster
from auditor.model.resources import Resource
from auditor.network.labels import satisfies

_NAME_LABEL = "kubernetes.io/metadata.name"


def labels_of(resource: Resource) -> dict[str, str]:
    return {key: value.text for key, value in resource.metadata["labels"].items()}


def unmet(selector: Field, labels: Mapping[str, str]) -> list[Field]:
    """The entries and expressions that the labels miss. A variable may turn out to match."""
    entries = [
        wanted
        for key, wanted in selector["matchLabels"].items()
        if labels.get(key) != wanted.text
        if not (wanted.unresolved or is_unresolved(key) or is_unresolved(labels.get(key)))
    ]
    return entries + [
        expression
        for expression in selector["matchExpressions"]
        if not satisfies(labels, expression)
        if not any(value.unresolved for value in expression["values"])
        if not is_unresolved(labels.get(expression["key"].text))
    ]


def selects_namespace(cluster: Cluster, selector: Field, namespace: str | None) -> bool | None:
    """`None` where the input does not show the labels that decide it."""
    keys = {key for key, _ in selector["matchLabels"].items()}
    keys |= {expression["key"].text for expression in selector["matchExpressions"]}
    if not keys:
        return True
    if namespace is None:
        return None
    definitions = [labels_of(item) for item in cluster.named("Namespace", namespace)]
    if not definitions and keys != {_NAME_LABEL}:
        return None
    return any(not unmet(selector, {**own, _NAME_LABEL: namespace}) for own in definitions or [{}])
