"""Fields that the API server refuses to update."""

import re
from collections.abc import Iterator
from functools import reduce
from typing import Any

from auditor.documents.fields import Field, is_unresolved
from auditor.model.resources import Resource
from auditor.records import record

# Marks a field that the server fills in, so that leaving it out is no edit.
_FILLED_IN = object()

_APPS = {"spec.selector": _FILLED_IN}
_ROLE_REF = {"roleRef.kind": _FILLED_IN, "roleRef.name": _FILLED_IN}
_RBAC, _GATEWAY = "rbac.authorization.k8s.io", "gateway.networking.k8s.io"
# For each group and kind, the fields with their defaults.
_FROZEN: dict[tuple[str, str], dict[str, object]] = {
    ("apps", "Deployment"): _APPS,
    ("apps", "DaemonSet"): _APPS,
    ("apps", "ReplicaSet"): _APPS,
    ("apps", "StatefulSet"): {
        **_APPS,
        "spec.serviceName": None,
        "spec.podManagementPolicy": "OrderedReady",
        "spec.volumeClaimTemplates": None,
    },
    ("batch", "Job"): {**_APPS, "spec.template.spec.containers": None},
    ("", "PersistentVolumeClaim"): dict.fromkeys(
        ("spec.storageClassName", "spec.accessModes", "spec.volumeName"), _FILLED_IN
    ),
    ("", "Secret"): {"type": "Opaque"},
    ("storage.k8s.io", "StorageClass"): {
        "provisioner": None,
        "parameters": None,
        "reclaimPolicy": "Delete",
        "volumeBindingMode": "Immediate",
    },
    (_RBAC, "RoleBinding"): _ROLE_REF,
    (_RBAC, "ClusterRoleBinding"): _ROLE_REF,
    ("scheduling.k8s.io", "PriorityClass"): {"value": None},
    ("discovery.k8s.io", "EndpointSlice"): {"addressType": None},
    ("networking.k8s.io", "IngressClass"): {"spec.controller": None},
    (_GATEWAY, "GatewayClass"): {"spec.controllerName": None},
    ("projectcalico.org", "IPPool"): {"spec.cidr": None, "spec.blockSize": _FILLED_IN},
}
# What the server adds to a volume claim template, or overwrites there.
_CLAIM_DEFAULTS = {
    "apiVersion": "v1",
    "kind": "PersistentVolumeClaim",
    "volumeMode": "Filesystem",
    "phase": "Pending",
}


@record
class FrozenEdit:
    """`name` is the immutable field; `before` and `after` are the first part of it that differs."""

    name: str
    before: Field
    after: Field


def frozen_edits(before: Resource, after: Resource) -> list[FrozenEdit]:
    edits = []
    for name, default in _frozen_fields(before, after).items():
        was, now = (reduce(Field.__getitem__, name.split("."), r.root) for r in (before, after))
        ignored = _CLAIM_DEFAULTS if name.endswith("volumeClaimTemplates") else {}
        values = [_canonical(field.value, ignored) or default for field in (was, now)]
        if _FILLED_IN not in values and values[0] != values[1]:
            differing = _differences(was, now, ignored)
            edits += [FrozenEdit(name, *pair) for pair in differing][:1]
    return edits


def _frozen_fields(before: Resource, after: Resource) -> dict[str, object]:
    kind = after.group, after.kind
    if kind == ("", "Service"):
        return dict(_of_service(before.spec, after.spec))
    if kind == ("batch", "Job") and before.spec["ttlSecondsAfterFinished"]:
        return {}
    if kind in (("", "ConfigMap"), ("", "Secret")) and before.root["immutable"].value is True:
        # A Secret's data may be random or encrypted anew, and is never shown.
        data = ("data", "binaryData") if after.kind == "ConfigMap" else ()
        return _FROZEN.get(kind, {}) | dict.fromkeys(("immutable", *data))
    return _FROZEN.get(kind, {})


def _of_service(before: Field, after: Field) -> Iterator[tuple[str, object]]:
    types = {spec["type"].text for spec in (before, after)}
    if "ExternalName" not in types:
        becomes_headless = after["clusterIP"].text == "None"
        yield "spec.clusterIP", None if becomes_headless else _FILLED_IN
    if types == {"LoadBalancer"}:
        yield "spec.loadBalancerClass", None
        yield "spec.healthCheckNodePort", _FILLED_IN


def _canonical(value: Any, ignored: dict[str, str]) -> Any:
    """Without what is empty or `ignored`, and with scalars as text."""
    if isinstance(value, dict):
        stated = {key: item for key, item in value.items() if ignored.get(key) != item}
        entries = {key: _canonical(item, ignored) for key, item in stated.items()}
        return {key: item for key, item in entries.items() if item}
    if isinstance(value, list):
        return [_canonical(item, ignored) for item in value]
    if value is None or is_unresolved(value):
        return value
    # The server compares sizes by their amount.
    size = re.fullmatch(r"(\d{1,12})([KMGT])i", str(value))
    return str(int(size[1]) << 10 * (1 + "KMGT".index(size[2])) if size else value)


def _differences(was: Field, now: Field, ignored: dict[str, str]) -> Iterator[tuple[Field, Field]]:
    """The innermost fields that surely differ."""
    old, new = (_canonical(field.value, ignored) or None for field in (was, now))
    if old == new or was.unresolved or now.unresolved:
        return
    if isinstance(old, dict) and isinstance(new, dict):
        for key in new | old:
            if old.get(key) != new.get(key):
                yield from _differences(was[key], now[key], ignored)
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for pair in zip(was, now, strict=True):
            yield from _differences(*pair, ignored)
    else:
        yield was, now
