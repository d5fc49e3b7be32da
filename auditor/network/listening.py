"""Signs that a pod listens on a port which it does not declare."""

import re
from collections.abc import Iterator

from auditor.documents.fields import Field
from auditor.model.cluster import Cluster
from auditor.model.workloads import Workload


def mentions(cluster: Cluster, workload: Workload, number: int, *, probes: bool = True) -> bool:
    """Whether a probe, an argument, a variable or a ConfigMap of the pod gives it this port."""
    bound = re.compile(
        rf"(^|port\W{{0,4}}|listen\w*\W{{1,4}}|(?<![\w.])(0\.0\.0\.0|\[::\]|\*|\+)?:){number}(?![\w.])",
        re.IGNORECASE,
    )
    return any(bound.search(text) for text in configured_texts(cluster, workload, probes=probes))


def configured_texts(cluster: Cluster, workload: Workload, *, probes: bool = True) -> Iterator[str]:
    """The pod's command lines, variables, probe ports and ConfigMap entries."""
    names: list[Field] = [volume["configMap"]["name"] for volume in workload.pod_spec["volumes"]]
    for container in workload.containers:
        root = container.root
        yield " ".join(["", *(word.text for word in container.words)])
        yield from (f"{entry['name'].text}={entry['value'].text}" for entry in root["env"])
        yield from (port.text for _, port in container.probe_ports if probes)
        names += [source["configMapRef"]["name"] for source in root["envFrom"]]
    for name in filter(None, names):
        if config_map := cluster.referenced(workload.resource, "ConfigMap", name.text):
            yield from (f"{key}={value.text}" for key, value in config_map.root["data"].items())
