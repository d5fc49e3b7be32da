"""Fields that the API server refuses to update."""

import re
from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from auditor.api import Field, Resource
from auditor.documents.fields import descend
from auditor.model.accounts import RBAC

# Marks a field that the server fills in, so that leaving it out is no edit.
_FILLED_IN = object()

_APPS = {"spec.selector": _FILLED_IN}
_ROLE_REF = {"roleRef.kind": _FILLED_IN, "roleRef.name": _FILLED_IN}
_GATEWAY = "gateway.networking.k8s.io"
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
    ("batch", "Job"): {
        **_APPS,
        "spec.completionMode": "NonIndexed",
        **dict.fromkeys(("spec.template.spec.containers", "spec.template.spec.initContainers")),
    },
    ("", "PersistentVolumeClaim"): {
        **dict.fromkeys(
            ("spec.storageClassName", "spec.accessModes", "spec.volumeName"), _FILLED_IN
        ),
        "spec.volumeMode": "Filesystem",
    },
    ("", "Secret"): {"type": "Opaque"},
    ("storage.k8s.io", "StorageClass"): {
        "provisioner": None,
        "parameters": None,
        "reclaimPolicy": "Delete",
        "volumeBindingMode": "Immediate",
    },
    (RBAC, "RoleBinding"): _ROLE_REF,
    (RBAC, "ClusterRoleBinding"): _ROLE_REF,
    ("scheduling.k8s.io", "PriorityClass"): {
        "value": None,
        "preemptionPolicy": "PreemptLowerPriority",
    },
    ("discovery.k8s.io", "EndpointSlice"): {"addressType": None},
    ("networking.k8s.io", "IngressClass"): {"spec.controller": None},
    (_GATEWAY, "GatewayClass"): {"spec.controllerName": None},
    ("projectcalico.org", "IPPool"): {"spec.cidr": None, "spec.blockSize": _FILLED_IN},
}
_CONTAINER_DEFAULTS = {
    "apiVersion": "v1",
    "imagePullPolicy": "IfNotPresent",
    "protocol": "TCP",
    "terminationMessagePath": "/dev/termination-log",
    "terminationMessagePolicy": "File",
}
# What the server adds inside a field, or overwrites there.
_INNER_DEFAULTS = {
    "spec.template.spec.containers": _CONTAINER_DEFAULTS,
    "spec.template.spec.initContainers": _CONTAINER_DEFAULTS,
    "spec.volumeClaimTemplates": {
        "apiVersion": "v1",
        "kind": "PersistentVolumeClaim",
        "volumeMode": "Filesystem",
        "phase": "Pending",
    },
}
_QUANTITY_HOLDERS = ("requests", "limits")
_QUANTITY = r"(\d{1,18}(?:\.\d{1,9})?)(?:([KMGTPE])i|([mkMGTPE]))?"


class FrozenEdit(Struct, frozen=True):
    """`name` is the immutable field; `before` and `after` are the first part of it that differs."""

    name: str
    before: Field
    after: Field


def frozen_edits(before: Resource, after: Resource) -> list[FrozenEdit]:
    edits = []
    for name, default in _frozen_fields(before, after).items():
        was, now = (_field(resource, name) for resource in (before, after))
        ignored = _INNER_DEFAULTS.get(name, {})
        values = [_canonical(field, ignored) or default for field in (was, now)]
        if _FILLED_IN not in values and values[0] != values[1]:
            differing = _differences(was, now, ignored)
            edits += [FrozenEdit(name, *pair) for pair in differing][:1]
    return edits


def _field(resource: Resource, name: str) -> Field:
    steps = (int(step) if step.isdigit() else step for step in re.findall(r"\w+", name))
    return descend(resource.root, steps)


def _frozen_fields(before: Resource, after: Resource) -> dict[str, object]:
    kind = after.group, after.kind
    if kind == ("", "Service"):
        return dict(_of_service(before.spec, after.spec))
    if kind == ("batch", "Job") and _may_be_updated(before.spec):
        return {}
    if kind in (("", "ConfigMap"), ("", "Secret")) and before.root["immutable"].value is True:
        # A Secret's data may be random or encrypted anew, and is never shown.
        data = ("data", "binaryData") if after.kind == "ConfigMap" else ()
        return _FROZEN.get(kind, {}) | dict.fromkeys(("immutable", *data))
    return _FROZEN.get(kind, {})


def _may_be_updated(job: Field) -> bool:
    """It is gone once it has run, or is suspended, which lifts some of the checks."""
    return bool(job["ttlSecondsAfterFinished"]) or job["suspend"].value is True


def _of_service(before: Field, after: Field) -> Iterator[tuple[str, object]]:
    types = {spec["type"].text for spec in (before, after)}
    if "ExternalName" not in types:
        becomes_headless = after["clusterIP"].text == "None"
        yield "spec.clusterIP", None if becomes_headless else _FILLED_IN
        if "None" not in (before["clusterIP"].text, after["clusterIP"].text):
            yield "spec.clusterIPs[0]", _FILLED_IN
            yield "spec.ipFamilies[0]", _FILLED_IN
    if types == {"LoadBalancer"}:
        yield "spec.loadBalancerClass", None
        yield "spec.healthCheckNodePort", _FILLED_IN


def _canonical(field: Field, ignored: dict[str, str]) -> Any:
    """Without what is empty or `ignored`, and with scalars as text."""
    if isinstance(field.value, dict):
        stated = ((key, item) for key, item in field.items() if ignored.get(key) != item.value)
        entries = {key: _canonical(item, ignored) for key, item in stated}
        return {key: item for key, item in entries.items() if item}
    if isinstance(field.value, list):
        return [_canonical(item, ignored) for item in field]
    if not field or field.unresolved:
        return field.value
    is_quantity = any(step in _QUANTITY_HOLDERS for step in field.path[-2:-1])
    return _amount(str(field.value)) if is_quantity else str(field.value)


def _amount(quantity: str) -> str:
    """The server compares quantities by their amount: `0.5Gi` is `512Mi`."""
    match = re.fullmatch(_QUANTITY, quantity)
    if match is None:
        return quantity
    from fractions import Fraction

    number, binary, decimal = match.groups()
    if binary:
        return str(Fraction(number) * 1024 ** " KMGTPE".index(binary))
    return str(Fraction(number) * Fraction(1000) ** ("m kMGTPE".index(decimal or " ") - 1))


def _differences(was: Field, now: Field, ignored: dict[str, str]) -> Iterator[tuple[Field, Field]]:
    """The innermost fields that surely differ."""
    old, new = (_canonical(field, ignored) or None for field in (was, now))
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
