"""Reads the kinds built into Kubernetes, at any API version, into the model."""

import re
from collections.abc import Iterator, Sequence

from auditor.model.conventions import HELM_HOOK, OWN_HOOKS, TEST_HOOKS
from auditor.model.ingresses import read_ingress
from auditor.model.nodes import Node, Taint
from auditor.model.resources import Resource
from auditor.model.services import Service
from auditor.model.settings import KUBERNETES_VERSION, Strength
from auditor.model.versions import Version
from auditor.model.workloads import Spread, Workload

_WORKLOAD_GROUPS = ("", "apps", "batch", "extensions")
_SPREADS = {
    "CronJob": Spread.UNTIL_DONE,
    "DaemonSet": Spread.EVERY_NODE,
    "Deployment": Spread.REPLICAS,
    "Job": Spread.UNTIL_DONE,
    "Pod": Spread.ONE_POD,
    "ReplicaSet": Spread.REPLICAS,
    "ReplicationController": Spread.REPLICAS,
    "StatefulSet": Spread.REPLICAS,
}
WORKLOAD_KINDS = frozenset(_SPREADS)
_ANY = ".*"


def read_core_kinds(resources: Sequence[Resource]) -> Iterator[object]:
    present = {(item.kind, item.namespace, item.name) for item in resources}
    for resource in resources:
        kind, group = resource.kind, resource.group
        if kind in _SPREADS and group in _WORKLOAD_GROUPS:
            if _makes_live_pods(resource, present):
                yield resource.once(_workload)
        elif kind == "Service" and not group:
            yield resource.once(Service)
        elif kind == "Ingress" and group in ("networking.k8s.io", "extensions"):
            yield resource.once(read_ingress)
        elif kind == "Node" and not group:
            yield _node(resource)
            written = resource.root["status"]["nodeInfo"]["kubeletVersion"]
            if version := Version.parse(written.text):
                yield KUBERNETES_VERSION.claim(
                    version, written, "kubeletVersion", Strength.OBSERVED, resource.name
                )


def _makes_live_pods(resource: Resource, present: set[tuple[str, str | None, str]]) -> bool:
    hooks = resource.annotation(HELM_HOOK).text.split(",")
    is_only_test = all(hook.strip() in TEST_HOOKS for hook in hooks)
    if is_only_test and not any(map(resource.annotation, OWN_HOOKS)):
        return False
    if resource.kind == "Pod":
        return resource.root["status"]["phase"].text not in ("Succeeded", "Failed")
    owners = list(resource.metadata["ownerReferences"])
    if resource.kind not in ("ReplicaSet", "Job") or not owners:
        return True
    # A dump holds old revisions; the owner's template is the one to edit.
    return resource.spec["replicas"].value != 0 and not any(
        (owner["kind"].text, resource.namespace, owner["name"].text) in present for owner in owners
    )


def _workload(resource: Resource) -> Workload:
    spread = _SPREADS[resource.kind]
    if resource.kind == "Pod":
        template = resource.root
        owners = {owner["kind"].text for owner in resource.metadata["ownerReferences"]}
        if "Job" in owners:
            spread = Spread.UNTIL_DONE
    elif resource.kind == "CronJob":
        template = resource.spec["jobTemplate"]["spec"]["template"]
    else:
        template = resource.spec["template"]
    return Workload(resource, template, spread, _added_labels(resource))


def _added_labels(resource: Resource) -> dict[str, str]:
    name = re.escape(resource.name)
    match resource.kind:
        case "Deployment":
            return {"pod-template-hash": _ANY}
        case "DaemonSet":
            return {"controller-revision-hash": _ANY, "pod-template-generation": _ANY}
        case "StatefulSet":
            # Any ordinal will do: the set may be scaled without a change to the file.
            return {
                "controller-revision-hash": _ANY,
                "statefulset.kubernetes.io/pod-name": rf"{name}-\d+",
                "apps.kubernetes.io/pod-index": r"\d+",
            }
        case "Job" | "CronJob":
            exact = resource.kind == "Job" and resource.metadata["name"]
            labels = {"job-name": name if exact else f"{name}.+", "controller-uid": _ANY}
            prefixed = {f"batch.kubernetes.io/{key}": value for key, value in labels.items()}
            job = resource.spec["jobTemplate"]["spec"] or resource.spec
            if job["completionMode"].text not in ("", "NonIndexed"):
                prefixed["batch.kubernetes.io/job-completion-index"] = r"\d+"
            return labels | prefixed
    return {}


def _node(resource: Resource) -> Node:
    labels = resource.metadata["labels"]
    taints = [
        Taint(taint["key"].text, taint["value"].text, taint["effect"].text, taint)
        for taint in resource.spec["taints"]
    ]
    cordon = resource.spec["unschedulable"]
    if cordon.value is True and all(t.key != "node.kubernetes.io/unschedulable" for t in taints):
        taints.append(Taint("node.kubernetes.io/unschedulable", "", "NoSchedule", cordon))
    return Node(
        name=resource.name,
        at=resource.at,
        labels={key: value.text for key, value in labels.items()},
        labels_at=labels,
        taints=tuple(taints),
        addresses=tuple(
            address["address"].text
            for address in resource.root["status"]["addresses"]
            if address["type"].text.endswith("IP")
        ),
        observed=bool(resource.root["status"] and labels["kubernetes.io/hostname"]),
    )
