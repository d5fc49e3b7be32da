"""Builders for small Kubernetes objects."""

from ipaddress import IPv4Address
from zlib import crc32

import yaml


def text(*objects):
    return yaml.dump_all(objects, Dumper=yaml.CSafeDumper, sort_keys=False)


def resource(api_version, kind, name, namespace="shop", *, annotations=None, **fields):
    metadata = {"name": name, "namespace": namespace, "annotations": annotations}
    metadata = {key: value for key, value in metadata.items() if value}
    return {"apiVersion": api_version, "kind": kind, "metadata": metadata, **fields}


def port(name, number, protocol=None):
    entry = {"name": name, "containerPort": number, "protocol": protocol}
    return {key: value for key, value in entry.items() if value}


HTTP = (port("http", 8080),)


def workload(
    name="web",
    labels=None,
    *,
    kind="Deployment",
    namespace="shop",
    ports=HTTP,
    replicas=None,
    container=None,
    **pod,
):
    labels = labels or {"app": name}
    first = {"name": name, "image": "example.com/app:1", "ports": [dict(entry) for entry in ports]}
    template = {
        "metadata": {"labels": dict(labels)},
        "spec": {"containers": [first | (container or {})], **pod},
    }
    spec = {"selector": {"matchLabels": dict(labels)}, "template": template}
    if kind == "Job":
        return resource("batch/v1", kind, name, namespace, spec={"template": template})
    if replicas is not None:
        spec["replicas"] = replicas
    return resource("apps/v1", kind, name, namespace, spec=spec)


def service(
    name="web", selector=None, *, namespace="shop", target="http", annotations=None, **spec
):
    spec = {
        "selector": selector or {"app": name},
        "ports": [{"name": "http", "port": 80, "targetPort": target}],
    } | spec
    return resource("v1", "Service", name, namespace, annotations=annotations, spec=spec)


def ingress(backend="web", port=80, *, namespace="shop", annotations=None):
    target = {"name": backend, "port": {"name" if isinstance(port, str) else "number": port}}
    path = {"path": "/", "pathType": "Prefix", "backend": {"service": target}}
    spec = {"rules": [{"http": {"paths": [path]}}]}
    return resource(
        "networking.k8s.io/v1", "Ingress", "site", namespace, annotations=annotations, spec=spec
    )


def node(name, labels=None, taints=(), address=None):
    """By default its address follows from its name."""
    address = address or str(IPv4Address("198.18.0.0") + crc32(name.encode()) % (1 << 17))
    made = resource("v1", "Node", name, None, spec={"taints": list(taints)})
    made["metadata"]["labels"] = {"kubernetes.io/hostname": name, **(labels or {})}
    return made | {"status": {"addresses": [{"type": "InternalIP", "address": address}]}}


def planned(name, labels=None):
    """A Node as people write it, with nothing that only a running one has."""
    return {key: value for key, value in node(name, labels).items() if key != "status"}


def pool(name, *addresses, **spec):
    spec = {"addresses": list(addresses), **spec}
    return resource("metallb.io/v1beta1", "IPAddressPool", name, "metallb-system", spec=spec)


def advertisement(name="lan", kind="L2Advertisement", **spec):
    return resource("metallb.io/v1beta1", kind, name, "metallb-system", spec=spec)


def config_map(name, data, namespace="shop"):
    return resource("v1", "ConfigMap", name, namespace, data=data)


def saved(made):
    """As `kubectl get -o yaml` prints it."""
    return made | {"metadata": made["metadata"] | {"uid": "1-2", "resourceVersion": "7"}}


def with_sidecar(made, key="containers", **container):
    pod = made["spec"]["template"]["spec"]
    pod[key] = [*pod.get(key, ()), {"name": "side", "image": "example.com/side:1", **container}]
    return made


TYPO = text(workload(), service(selector={"app": "wbe"}))
HEALTHY = text(workload(), service())
