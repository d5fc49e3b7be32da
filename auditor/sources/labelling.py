"""The labels and annotations that a deployer lays on the objects that it applies."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from auditor.documents.derived import combine, merge
from auditor.documents.fields import Document, Field
from auditor.model.cluster import Cluster, per_cluster
from auditor.model.resources import Resource

# The endings of the kinds that pick objects, and not only pods, by their labels.
_SELECTING = ("Monitor", "Scrape", "Policy", "Gateway", "Prometheus", "Pool", "Configuration")


def with_metadata(fact: object, given: Mapping[str, Field]) -> object:
    """`given` holds mappings under `labels` and `annotations`. Pod templates stay as they are."""
    added = {key: part for key, part in given.items() if part.value}
    if not (isinstance(fact, Resource) and added):
        return fact
    added = {key: merge([fact.metadata[key], part]) for key, part in added.items()}
    metadata = combine(dict(fact.metadata.items()) | added, fact.metadata)
    root = combine(dict(fact.root.items()) | {"metadata": metadata}, fact.root)
    return replace(fact, root=Document(root.value, root.document.locator).root)


def with_labels(fact: object, labels: Mapping[str, Field]) -> object:
    if not (isinstance(fact, Resource) and labels):
        return fact
    return with_metadata(fact, {"labels": combine(labels, fact.metadata["labels"])})


@per_cluster
def selected_keys(cluster: Cluster) -> set[str]:
    """The labels that selectors ask for. A deployer's own labels matter only if they are here."""
    selecting = (item for item in cluster.resources if item.kind.endswith(_SELECTING))
    return {key for item in selecting for key in item.once(_keys_in)}


def _keys_in(resource: Resource) -> set[str]:
    """Each round of following asks again."""
    return set(_keys(resource.root))


def _keys(field: Field) -> Iterator[str]:
    yield from (key for key, _ in field["matchLabels"].items())
    yield from (entry["key"].text for entry in field["matchExpressions"])
    for child in field.children():
        if isinstance(child.value, dict | list):
            yield from _keys(child)
