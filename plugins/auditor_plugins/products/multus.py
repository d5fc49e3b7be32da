"""Multus: the fixed addresses that pods ask for on further networks."""

from collections.abc import Iterator

from auditor.api import Cluster, Field, InputError, Resource, Spread, Workload, hookimpl
from auditor.documents.embedded import parse_embedded
from auditor.model.addresses import parse_address
from auditor.model.addressing import PodAddress

_ANNOTATION = "k8s.v1.cni.cncf.io/networks"


@hookimpl
def cluster_auditor_interpret(cluster: Cluster) -> Iterator[PodAddress]:
    shown: list[PodAddress] = []
    for pods in cluster.workloads:
        written = pods.template["metadata"]["annotations"][_ANNOTATION]
        # Pods that run to completion may take turns.
        if written and pods.replicas != 0 and pods.spread is not Spread.UNTIL_DONE:
            shown += _asked(written, pods.resource, pods.namespace, _several(pods))
    yield from shown
    # A workload in the file of a release may be the one that its values describe.
    sources = {found.owner.source for found in shown}
    for release in cluster.unrendered():
        if release.owner.source in sources:
            continue
        if any(_ANNOTATION in repr(layer.value) for layer in release.values):
            for name, written, _ in release.texts_in_use():
                if name == _ANNOTATION:
                    yield from _asked(written, release.owner, release.namespace, None)


def _several(pods: Workload) -> Field | None:
    return pods.resource.spec["replicas"] if (pods.replicas or 0) > 1 else None


def _asked(
    written: Field, owner: Resource, namespace: str | None, several: Field | None
) -> Iterator[PodAddress]:
    """Only the JSON form of the annotation can hold addresses."""
    if '"ips"' not in written.text:
        return
    try:
        attachments = parse_embedded(written)
    except InputError:
        return  # It may be a template.
    for entry in attachments:
        home = entry["namespace"].text or namespace
        network = f"{home}/{entry['name'].text}" if home else entry["name"].text
        for at in entry["ips"]:
            if address := parse_address(at.text.partition("/")[0]):
                yield PodAddress(address, at, owner, network, several)
