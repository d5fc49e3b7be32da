"""Whether a set of workloads puts a pod on every node, as a Local traffic policy needs."""

from collections.abc import Sequence

from msgspec import Struct

from auditor.documents.fields import Field
from auditor.model.cluster import Cluster, per_cluster
from auditor.model.gaps import Gap, Unknown
from auditor.model.lookup.gaps import nothing_of_kind
from auditor.model.nodes import Node
from auditor.model.services import Service
from auditor.model.workloads import Spread, Workload
from auditor.network.placement import Barrier, barrier, node_restriction, spreads_over_nodes
from auditor.network.selectors import selected_workloads


class Uncovered(Struct, frozen=True):
    """Nodes without a pod.

    `barred` nodes can never have one. `podless` nodes were seen without one. `left_to_chance` is
    a workload whose replicas need not reach each of the `open_nodes`, which are unknown if empty.
    """

    barred: Sequence[Barrier] = ()
    podless: Sequence[Node] = ()
    left_to_chance: Workload | None = None
    open_nodes: Sequence[Node] = ()
    everywhere: bool = False
    lacking: str = "pod"  # what the `podless` have none of

    @property
    def nodes(self) -> list[Node]:
        """Those that surely have none."""
        return [*(found.node for found in self.barred), *self.podless]

    @property
    def control_plane_only(self) -> bool:
        return not self.left_to_chance and all(node.control_plane_only for node in self.nodes)


def local_coverage(cluster: Cluster, service: Service, policy: Field) -> Uncovered | Unknown | None:
    """`None` unless this traffic policy of the Service is Local, and a node may lack a pod."""
    if policy.value != "Local":
        return None
    selected = selected_workloads(cluster, service)
    workloads = [workload for workload in selected if workload.spread is not Spread.UNTIL_DONE]
    if not workloads:
        return None
    if policy.key.text == "internalTrafficPolicy":
        # kube-proxy does not handle a headless Service.
        return None if service.headless else coverage(workloads, cluster.nodes)
    if service.type != "ClusterIP":
        return coverage(workloads, cluster.nodes)
    external_ips = set(service.spec["externalIPs"].texts)
    owners = [node for node in cluster.nodes if not external_ips.isdisjoint(node.addresses)]
    return coverage(workloads, owners or cluster.nodes) if external_ips else None


def coverage(workloads: Sequence[Workload], nodes: Sequence[Node]) -> Uncovered | Unknown | None:
    """`None` if every node has a pod."""
    if not nodes:
        return _without_nodes(workloads)
    placed = {w.pod_spec["nodeName"].text for w in workloads if is_running_pod(w)}
    running = serving_nodes(workloads)
    templates = [workload for workload in workloads if not is_running_pod(workload)]
    barred, open_nodes, doubts = [], [], []
    for node in nodes:
        if node.name in running:
            continue
        verdicts = {workload: barrier(workload, node) for workload in templates}
        barriers = [found for found in verdicts.values() if found]
        if not running and any(w.spread is Spread.EVERY_NODE and not verdicts[w] for w in verdicts):
            continue
        if any(not found.certain for found in barriers):
            doubts.append(node)
        elif templates and len(barriers) == len(templates):
            barred.append(barriers[0])
        else:
            open_nodes.append(node)
    everywhere = len(barred) == len(nodes)
    if running and (barred or open_nodes or doubts):
        lacking = "pod" if running == placed else "ready pod"
        return Uncovered(barred, podless=[*open_nodes, *doubts], lacking=lacking)
    by_chance = _left_to_chance(templates, len(open_nodes), len(nodes) - len(barred))
    if barred or by_chance:
        return Uncovered(barred, (), by_chance, open_nodes, everywhere)
    if doubts:
        reason = doubts[0].doubt or "it depends on node labels that only a running node shows"
        return Unknown(Gap(f"Node/{doubts[0].name}", reason, "add `kubectl get nodes -o yaml`"))
    return None


def serving_nodes(workloads: Sequence[Workload]) -> set[str]:
    """Those seen with a ready pod. If none is ready, that is the fault, and any pod counts."""
    pods = list(filter(is_running_pod, workloads))
    ready = [pod for pod in pods if not pod.is_unready]
    return {pod.pod_spec["nodeName"].text for pod in ready or pods}


@per_cluster
def unready_nodes(cluster: Cluster) -> dict[str, Field]:
    """By name, the saved Nodes that are NotReady, with the line that says so."""
    return {
        node.name: condition["status"]
        for node in cluster.of_kind("Node")
        for condition in node.root["status"]["conditions"]
        if condition["type"].text == "Ready"
        and condition["status"].text.lower() in ("false", "unknown")
    }


def is_running_pod(workload: Workload) -> bool:
    is_placed = workload.spread is Spread.ONE_POD and bool(workload.pod_spec["nodeName"].text)
    return is_placed and bool(workload.resource.root["status"] or workload.resource.observed)


def _left_to_chance(templates: Sequence[Workload], needy: int, eligible: int) -> Workload | None:
    replicated = [workload for workload in templates if workload.spread is not Spread.EVERY_NODE]
    if not needy or eligible == 1:
        return None
    if any(spreads_over_nodes(w) and (w.replicas or 0) >= eligible for w in replicated):
        return None
    bound = {w.pod_spec["nodeName"].text or _hostname(w) for w in replicated} - {""}
    return None if len(bound) >= eligible else next(iter(replicated), None)


def _hostname(workload: Workload) -> str:
    return workload.pod_spec["nodeSelector"]["kubernetes.io/hostname"].text


def _without_nodes(workloads: Sequence[Workload]) -> Uncovered | Unknown | None:
    daemons = [workload for workload in workloads if workload.spread is Spread.EVERY_NODE]
    if not daemons:
        return Uncovered(left_to_chance=workloads[0])
    if all(node_restriction(daemon) is not None for daemon in daemons):
        remedy = "add an inventory or `kubectl get nodes -o yaml`"
        return Unknown(nothing_of_kind("Node", "nodes", remedy))
    return None
