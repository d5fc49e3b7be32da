"""The names of the objects that carry traffic."""

from collections.abc import Iterator

from auditor.model.cluster import Cluster
from auditor.model.resources import Resource
from auditor.model.settings import KUBERNETES_VERSION
from auditor.network.admission.values import Refusal, dns_label, final, is_subdomain, labels


def name_refusals(cluster: Cluster, resource: Resource) -> Iterator[Refusal]:
    metadata = resource.metadata
    name = metadata["name"]
    if name.value in (None, ""):
        # Without a `spec`, it is more likely a patch.
        if resource.spec and not metadata["generateName"]:
            at = name or (metadata.key if metadata else resource.root["kind"])
            yield Refusal(at, "it has no name", "set `metadata.name`")
    elif resource.kind == "Service":
        yield from _service_name(cluster, resource)
    elif (text := final(name)) and not is_subdomain(text):
        remedy = "use lower-case letters, digits, and inner dashes or dots"
        yield Refusal(name, f"`{text}` is not valid as its name", remedy)
    yield from dns_label(metadata["namespace"], "a namespace")
    yield from labels(metadata["labels"])


def _service_name(cluster: Cluster, service: Resource) -> Iterator[Refusal]:
    name = service.metadata["name"]
    if refusal := next(dns_label(name, "a Service's name"), None):
        yield refusal
    elif final(name)[:1].isdigit():
        version = cluster.setting(KUBERNETES_VERSION)
        if not (version and version.value.at_least(1, 36)):
            assumption = "" if version else "the cluster runs Kubernetes 1.35 or older"
            cause = f"its name `{name.text}` starts with a digit"
            yield Refusal(name, cause, "start it with a letter", assumption=assumption)
