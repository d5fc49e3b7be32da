"""What a Kustomization and a HelmRelease share."""

from collections.abc import Callable, Iterable

from auditor.api import Cluster, LoadContext, Resource, Unit
from auditor.model.appliers import Applier
from auditor.sources.labelling import selected_keys, with_labels, with_metadata
from auditor.sources.references import content_key


def flux_unit(
    kind: str,
    resource: Resource,
    cluster: Cluster,
    applier: Applier,
    load: Callable[[LoadContext], Iterable[object]],
    *inputs: object,
    takes: tuple[str, ...] = (),
) -> Unit:
    """`inputs` are what `load` depends on, besides the object's `spec`."""
    access, common = resource.spec["kubeConfig"], resource.spec["commonMetadata"]
    owner = {"name": resource.name, "namespace": resource.namespace or "${namespace}"}
    labels = {
        key: resource.at.with_value(value)
        for part, value in owner.items()
        if (key := f"{resource.group}/{part}") in selected_keys(cluster)
    }

    def applied(context: LoadContext) -> Iterable[object]:
        """Flux sets `commonMetadata` and its own labels last."""
        metadata = {key: common[key] for key in ("labels", "annotations")}
        return (with_labels(with_metadata(fact, metadata), labels) for fact in load(context))

    return Unit(
        kind,
        resource.source,
        applied,
        variant=str(resource).removeprefix(f"{resource.kind} "),
        revision=resource.once(_spelt) + content_key([labels, *inputs]),
        destination=access["secretRef"]["name"].text or access["configMapRef"]["name"].text,
        applier=applier,
        takes=takes,
    )


def _spelt(resource: Resource) -> str:
    """Each round of following asks again."""
    return content_key(resource.spec)
