"""What the values of a chart that could not be rendered plainly say about its Services."""

from collections.abc import Iterator

from auditor.api import Cluster, Field, hookimpl
from auditor.documents.derived import combine
from auditor.model.services import ServiceOutline
from auditor.network.load_balancer.reading import names_a_balancer

_SPEC_KEYS = ("type", "loadBalancerIP", "loadBalancerClass", "externalTrafficPolicy", "externalIPs")


@hookimpl
def cluster_auditor_interpret(cluster: Cluster) -> Iterator[ServiceOutline]:
    for release in cluster.unrendered():
        if (
            not release.outlined
            and release.decides("Service")
            and (values := release.merged_values)
        ):
            replicas = _plain_replicas(values) if release.decides("Deployment") else None
            for service in _services(cluster, values, under_service=False):
                # Some charts pass a `spec` through, beside their own keys.
                keys = (*_SPEC_KEYS, "ports") if service["type"].text == "NodePort" else _SPEC_KEYS
                spec = combine({k: service["spec"][k] or service[k] for k in keys}, service)
                yield ServiceOutline(release.owner, spec, service["annotations"], replicas)


def _services(cluster: Cluster, values: Field, *, under_service: bool) -> Iterator[Field]:
    """Each mapping below a key such as `service` that says how it is exposed."""
    if values["enabled"].value is False:
        return
    if not under_service and (beside := _written_beside(cluster, values)):
        yield beside
    exposing = (values[key].value or values["spec"][key].value for key in _SPEC_KEYS)
    if under_service and (any(exposing) or names_a_balancer(cluster, values["annotations"])):
        yield values
    for key, child in values.items():
        if not isinstance(child.value, dict | list):
            continue
        name = key.lower()
        is_service = "service" in name and not name.endswith(("account", "monitor"))
        for item in () if key == "spec" else (child, *child):
            if item["kind"].text == "Service" and item["spec"]:
                parts = {"spec": item["spec"], "annotations": item["metadata"]["annotations"]}
                yield from _services(cluster, combine(parts, item), under_service=True)
            elif isinstance(item.value, dict):
                yield from _services(cluster, item, under_service=under_service or is_service)


def _written_beside(cluster: Cluster, values: Field) -> Field | None:
    """A chart may keep a request among its other values, under no key of the Service's own."""
    address, annotations = values["loadBalancerIP"], values["serviceAnnotations"]
    if not (address.text or names_a_balancer(cluster, annotations)):
        return None
    kind = values["serviceType"] or values["service"]["type"]
    return combine({"type": kind, "loadBalancerIP": address, "annotations": annotations}, values)


def _plain_replicas(values: Field) -> Field | None:
    """The line that shows a Deployment, in values that never speak of a DaemonSet."""
    if "daemonset" in repr(values.value).lower():
        return None
    holders = [values, values["controller"], values["deployment"]]
    holders += [controller for _, controller in values["controllers"].items()]
    counts = (holder[key] for holder in holders for key in ("replicaCount", "replicas"))
    kinds = (holder["kind"] for holder in holders if holder["kind"].text == "Deployment")
    return next((count for count in counts if count.integer), next(kinds, None))
