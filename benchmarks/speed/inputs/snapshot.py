"""What `kubectl get -A` prints of a cluster with 365 apps: 3,650 objects, and 32 MB as JSON."""

import json
import textwrap
from collections.abc import Callable, Iterator
from typing import Any

import yaml

from benchmarks.speed.inputs.common import Fault, Files, seed

_APPS, _PODS = 365, 5
_FAULTY = range(7, _APPS, 36)
_UID = "0b7e1c52-93d4-4a6f-8c21-5f3a9d07e6b4"
_TIME = "2026-03-01T09:30:00Z"
_CONDITIONS = ["PodReadyToStartContainers", "Initialized", "Ready", "ContainersReady"]


def faults(path: str) -> list[Fault]:
    return [Fault("target-port-missing", path)] * len(_FAULTY)


def _stored(given: dict[str, Any], **metadata: Any) -> dict[str, Any]:
    stamps = {
        "creationTimestamp": _TIME,
        "resourceVersion": "48213",
        "uid": _UID,
        "namespace": "TEAM",
    }
    return given | {"metadata": given["metadata"] | stamps | metadata}


def _applied(given: dict[str, Any]) -> dict[str, Any]:
    note = {"kubectl.kubernetes.io/last-applied-configuration": json.dumps(given) + "\n"}
    return _stored(given, annotations=note)


def _owned(kind: str, name: str, owner: dict[str, Any], **fields: Any) -> dict[str, Any]:
    reference = {key: owner[key] for key in ("apiVersion", "kind")}
    reference |= {"name": owner["metadata"]["name"], "uid": _UID, "controller": True}
    given = {"apiVersion": "v1" if kind == "Pod" else "apps/v1", "kind": kind, **fields}
    metadata = {"name": name, "labels": {"app": "APP"}, "ownerReferences": [reference]}
    return _stored(given | {"metadata": metadata})


def _app() -> Iterator[dict[str, Any]]:
    """The ten objects of one app. Words in capitals differ from app to app."""
    files = seed("component", "", PEER="APP", **{"targetPort: http": "targetPort: TARGET"})
    deployment, service, account = (
        yaml.safe_load(files[f"/{name}.yaml"]) for name in ("workload", "service", "account")
    )
    pod = deployment["spec"]["template"]["spec"]
    options = [{"name": f"OPTION_{n}", "value": str(n)} for n in range(18)]
    pod["containers"][0]["env"] += options
    deployment["spec"]["replicas"] = _PODS
    yield from map(_applied, (deployment, service, account))
    kept = {key: value for key, value in deployment["spec"].items() if key != "strategy"}
    old = _owned("ReplicaSet", "APP-5d8f", deployment, spec=kept | {"replicas": 0})
    new = _owned("ReplicaSet", "APP-7c9b", deployment, spec=kept)
    yield from (old, new)
    status = {
        "phase": "Running",
        "conditions": [
            {"type": name, "status": "True", "lastProbeTime": None, "lastTransitionTime": _TIME}
            for name in _CONDITIONS
        ],
        "containerStatuses": [
            {key: container[key] for key in ("name", "image")}
            | {"containerID": f"containerd://{'5e' * 32}", "ready": True, "restartCount": 0}
            | {"imageID": f"{container['image']}@sha256:{'7a' * 32}"}
            | {"state": {"running": {"startedAt": _TIME}}}
            for container in pod["containers"]
        ],
    }
    for n in range(_PODS):
        spec = pod | {"nodeName": f"node-{n}"}
        yield _owned("Pod", f"APP-7c9b-{n}", new, spec=spec, status=status)


def _items(dump: Callable[[Any], str]) -> Iterator[str]:
    # Through JSON, so that YAML gets no anchors.
    texts = [dump(item) for item in json.loads(json.dumps(list(_app())))]
    for n in range(_APPS):
        for text in texts:
            text = text.replace("APP", f"app-{n}").replace("TEAM", f"team-{n % 20}")
            yield text.replace("TARGET", "site" if n in _FAULTY else "http")


def as_json() -> Files:
    items = _items(
        lambda item: textwrap.indent(json.dumps(item, indent=4, sort_keys=True), " " * 8)
    )
    head, tail = '{\n    "apiVersion": "v1",\n    "items": [\n', '\n    ],\n    "kind": "List"\n}\n'
    yield "cluster.json", head + ",\n".join(items) + tail


def as_yaml() -> Files:
    items = _items(lambda item: yaml.dump([item], width=10_000))
    yield "cluster.yaml", f"apiVersion: v1\nitems:\n{''.join(items)}kind: List\n"
