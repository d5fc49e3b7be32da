"""A Service with a Local traffic policy has no pod on some nodes.

Under `externalTrafficPolicy: Local` or `internalTrafficPolicy: Local`, a node passes traffic only
to its own pods, and drops it if it has none. The Service answers on some nodes and times out on
others, and which ones changes as pods move.

Run a DaemonSet that tolerates the nodes' taints and matches their labels, or use the `Cluster`
policy, which gives up the client's address.

It is a warning where traffic can reach such a node: through a NodePort, `externalIPs`, pinned node
ports, a balancer that does not probe, or from pods under the internal policy. It is a note behind
MetalLB or a probing balancer, or if the internal policy leaves out only control-plane nodes. It is
an error when no node can run a pod.
"""

from collections.abc import Iterator

from auditor.api import Cluster, Finding, Label, Level, NotChecked, Unknown, rule
from auditor.model.cluster import grouped
from auditor.model.services import ServiceOutline
from auditor.network.coverage import Uncovered
from auditor.network.local_policy import LocalPath, external_exposure, local_paths
from auditor_rules.phrases import listing

_SEVERAL_NODES = "the cluster has more nodes than this Service has pods"


@rule("local-policy-podless-node", level=Level.WARNING)
def check(cluster: Cluster) -> Iterator[Finding | NotChecked]:
    for path in local_paths(cluster):
        if isinstance(path.verdict, Unknown):
            what = f"which nodes serve {path.service}"
            yield NotChecked(path.service.resource.id, what, path.verdict.gap, path.policy)
        else:
            yield _finding(path, path.verdict)
    yield from _from_chart_values(cluster)


def _finding(path: LocalPath, verdict: Uncovered) -> Finding:
    causes, related = _causes(verdict)
    exposure, assumption = path.exposure, ""
    if verdict.everywhere:
        level, outcome = Level.ERROR, "no node can serve it"
    elif exposure:
        # Few pods run on the control plane, but outside clients may be sent to any node.
        harmless = verdict.control_plane_only and path.policy.key.text.startswith("internal")
        level = Level.NOTE if harmless else Level.WARNING
        outcome = exposure.description
        related.append(Label(exposure.at, "traffic reaches nodes without a pod"))
        assumption = _SEVERAL_NODES if verdict.left_to_chance and not verdict.open_nodes else ""
    else:
        level, outcome = Level.NOTE, "the load balancer has to steer around those nodes"
    if verdict.left_to_chance or verdict.podless:
        remedy = "run a DaemonSet"
    else:
        remedy = "let the pods tolerate or select those nodes"
    return Finding(
        f"{path.service} has {path.policy.key.text} Local, but {', and '.join(causes)}; {outcome}",
        at=Label(path.policy, "needs a pod on each node that gets traffic"),
        related=related,
        help=remedy if verdict.everywhere else f"{remedy}, or use the Cluster policy",
        level=level,
        assumption=assumption,
    )


def _causes(verdict: Uncovered) -> tuple[list[str], list[Label]]:
    causes, related = [], []
    if workload := verdict.left_to_chance:
        count, nodes, root = workload.replicas, len(verdict.open_nodes), workload.resource.root
        if count and count < nodes:
            causes.append(f"{workload} has pods for only {count} of {nodes} nodes")
        else:
            causes.append(f"{workload} need not have a pod on every node")
        related.append(Label(root["spec"]["replicas"] or root["kind"], "not one pod on each node"))
    if verdict.podless:
        causes.append(f"no pod runs on {listing(verdict.podless)}")
    # Beside a worker without a pod, the control plane is not worth a mention.
    workers = [found for found in verdict.barred if not found.node.control_plane_only]
    shown = workers if workers or (causes and not verdict.everywhere) else verdict.barred
    for reason, alike in grouped(shown, lambda found: found.reason).items():
        first, nodes_named = alike[0], listing(found.node for found in alike)
        causes.append(f"{first.workload} cannot run on {nodes_named} ({reason})")
        related.append(Label(first.on_workload, f"keeps the pods off {nodes_named}"))
        related += [Label(found.on_node, f"{found.node}: {reason}") for found in alike[:3]]
    return causes, related


def _from_chart_values(cluster: Cluster) -> Iterator[Finding]:
    workers = [node for node in cluster.nodes if not node.control_plane_only]
    for service in cluster.facts(ServiceOutline):
        policy = service.spec["externalTrafficPolicy"]
        if policy.value != "Local" or service.replicas is None or len(workers) == 1:
            continue
        if exposure := external_exposure(cluster, service):
            yield Finding(
                f"{service} has externalTrafficPolicy Local, but need not have a pod on every "
                f"node; {exposure.description}",
                at=Label(policy, "needs a pod on each node that gets traffic"),
                related=[
                    Label(service.replicas, "not one pod on each node"),
                    Label(exposure.at, "traffic reaches nodes without a pod"),
                ],
                help="run a DaemonSet, or use the Cluster policy",
                assumption=f"the chart uses these values in the usual way, and {_SEVERAL_NODES}",
            )
