"""Pod Security admission refuses pods that need the host's network.

The `baseline` and `restricted` levels forbid `hostNetwork`, a `hostPort` and the capabilities
NET_ADMIN and NET_RAW. The DaemonSet or Deployment is accepted and gets no pods, which shows only in
its events. Without MetalLB's speakers, Services get addresses that nothing announces.

Label the namespace `pod-security.kubernetes.io/enforce: privileged`. It is a note if the input does
not hold the Namespace.
"""

from collections.abc import Iterator

from auditor.api import (
    Assumes,
    Breaks,
    Cluster,
    Doubt,
    Field,
    Finding,
    Label,
    Level,
    Unseen,
    Workload,
    rule,
    settings,
)
from auditor.findings.wording import listing
from auditor.model.cluster import grouped
from auditor.model.nodes import HostPods

_LABEL = "pod-security.kubernetes.io/enforce"
_REFUSING = ("baseline", "restricted")
_CAPABILITIES = ("NET_ADMIN", "NET_RAW")


@rule("pod-security-refuses", level=Level.WARNING)
def check(cluster: Cluster) -> Iterator[Finding]:
    if not (cluster.claims(settings.POD_SECURITY) or cluster.of_kind("Namespace")):
        return
    exempt = set(cluster.claimed(settings.POD_SECURITY_EXEMPT))
    everyone: list[HostPods | Workload] = [*cluster.facts(HostPods), *cluster.workloads]
    for namespace, members in grouped(everyone, lambda pods: pods.namespace).items():
        if namespace is None or not exempt.isdisjoint((namespace, "*")):
            continue
        level = _refusing_level(cluster, namespace)
        if level and (needs := list(filter(None, map(_need, members)))):
            yield _finding(cluster, namespace, level, needs)


def _need(pods: HostPods | Workload) -> HostPods | None:
    if isinstance(pods, HostPods):
        return pods
    # A pod that runs was admitted, and a runtime class may be exempt.
    runs = pods.resource.observed and pods.resource.kind == "Pod"
    if runs or pods.replicas == 0 or pods.pod_spec["runtimeClassName"]:
        return None
    return next((HostPods(pods.resource, pods.namespace, at) for at in _forbidden(pods)), None)


def _forbidden(workload: Workload) -> Iterator[Field]:
    if workload.on_host_network:
        yield workload.pod_spec["hostNetwork"]
    yield from (port.root["hostPort"] for port in workload.ports if port.root["hostPort"].integer)
    for container in workload.containers:
        added = container.root["securityContext"]["capabilities"]["add"]
        yield from (name for name in added if name.text in _CAPABILITIES)


def _refusing_level(cluster: Cluster, namespace: str) -> Field | None:
    """Where the input defines the namespace or the default twice, the laxer one counts."""
    labels = (each.metadata["labels"][_LABEL] for each in cluster.named("Namespace", namespace))
    levels = [(label.text, label) for label in labels if label]
    levels = levels or [
        (c.value, c.at.with_value(c.value)) for c in cluster.claims(settings.POD_SECURITY)
    ]
    return levels[0][1] if levels and all(text in _REFUSING for text, _ in levels) else None


def _finding(cluster: Cluster, namespace: str, level: Field, needs: list[HostPods]) -> Finding:
    defined = next(iter(cluster.named("Namespace", namespace)), None)
    labels = [Label(pods.at, "needs the host's network") for pods in needs[:3]]
    labels.append(Label(level, f"enforces {level.text}"))
    doubt: Doubt = Unseen(f"labels namespace {namespace}", "Namespace", name=namespace)
    if defined and defined.metadata["labels"][_LABEL]:
        labels, doubt = [labels[-1], *labels[:-1]], Assumes("the namespace is not exempt")
    elif defined:
        labels.insert(0, Label(defined.at, "has no label for Pod Security"))
        doubt = Assumes("nothing else labels the namespace")
    owners = {pods.owner for pods in needs}
    return Finding(
        f"no pod of {listing(pods.owner for pods in needs)} that needs the host's network is"
        f" admitted: namespace {namespace} has the Pod Security level `{level.text}`",
        at=labels[0],
        related=labels[1:],
        help=f"label the namespace `{_LABEL}: privileged`",
        unless=[doubt],
        breaks=[Breaks(workload) for workload in cluster.workloads if workload.resource in owners],
    )
