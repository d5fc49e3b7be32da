"""A Service with a Local traffic policy has no pod on some nodes.

Under `externalTrafficPolicy: Local` or `internalTrafficPolicy: Local`, a node passes traffic only
to its own pods, and drops it if it has none. The Service answers on some nodes and times out on
others, and which ones changes as pods move.

Run a DaemonSet that tolerates the nodes' taints and matches their labels, or use the `Cluster`
policy, which gives up the client's address.

It is a warning where traffic can reach such a node: through a NodePort, `externalIPs`, pinned node
ports, a balancer that does not probe, or from pods under the internal policy. It is a note behind
MetalLB or a probing balancer, or if the internal policy leaves out only control-plane nodes. It is
an error when no node can run a pod. A TargetGroupBinding, or a pinned node port for health checks,
shows a probing balancer in front of a NodePort. It is a note too in an example, which may go to
any cluster. Where an `haproxy.cfg` sends to the node ports, only
its servers without `check` count.

Where the input has no nodes, a caller is reported whose node selector or affinity rules out every
node that the pods may use, or that selects nodes and tolerates their taint, which the pods do not.

Under IPVS it is also a warning if a pod on the host's network calls the balancer's address, or
before Kubernetes 1.22, any pod.
"""

import re
from collections.abc import Iterator

from msgspec import Struct

from auditor.api import (
    Assumes,
    Breaks,
    Clients,
    Cluster,
    Field,
    Finding,
    Label,
    Level,
    Node,
    NotChecked,
    Service,
    Stage,
    Unknown,
    rule,
)
from auditor.findings.breaks import Journey
from auditor.findings.wording import listing
from auditor.model.cluster import grouped
from auditor.model.conventions import PROBED_PORT, STRAIGHT_TO_PODS, TARGET_BINDING
from auditor.model.load_balancer import NodePortTarget
from auditor.model.resources import may_share_namespace
from auditor.model.services import ServiceOutline
from auditor.model.versions.kubernetes import IPVS_LOCAL_BINDS_PODS
from auditor.network.coverage import Uncovered, is_running_pod, local_coverage
from auditor.network.dns.names import lookups
from auditor.network.load_balancer.balancers import serving_balancers
from auditor.network.load_balancer.requests import request_of
from auditor.network.node_agents import proxy_mode, proxy_replacement
from auditor.network.placement import dedicated_taint, kept_apart
from auditor.network.selectors import selected_workloads

_PROXY_HEALTH_PORT = "10256"
_HEALTH_PORT = re.compile(r"health|^status")
_DIALLED = re.compile(r"(?:^|(?<=[/@,]))[\d.]{7,15}(?=:\d)|(?<=://)[\d.]{7,15}")
_SEVERAL_NODES = Assumes("the cluster has more nodes than this Service has pods", of_nodes=True)


class _Exposure(Struct, frozen=True):
    """A way for traffic to reach a node whether or not it has a pod."""

    description: str
    at: Field


@rule("local-policy-podless-node", level=Level.WARNING)
def check(cluster: Cluster) -> Iterator[Finding | NotChecked]:
    for service in cluster.services:
        internal = service.spec["internalTrafficPolicy"]
        verdict = local_coverage(cluster, service, internal)
        is_open = isinstance(verdict, Unknown) or (
            internal.value == "Local" and not (verdict or cluster.nodes or service.headless)
        )
        if is_open and (cut := list(_callers_apart(cluster, service))):
            yield from cut
        elif verdict:
            yield _judged(
                service, internal, verdict, _Exposure("pods there cannot reach it", internal)
            )
        external = service.spec["externalTrafficPolicy"]
        if verdict := local_coverage(cluster, service, external):
            exposure = _external_exposure(cluster, service.outline, verdict, _is_observed(service))
            exposure = exposure or _called_from_inside(cluster, service)
            if exposure or not _bypasses_nodes(service.outline):
                yield _judged(service, external, verdict, exposure)
    yield from _from_chart_values(cluster)


def _judged(
    service: Service, policy: Field, verdict: Uncovered | Unknown, exposure: _Exposure | None
) -> Finding | NotChecked:
    """Without `exposure`, a balancer steers traffic around the nodes that have no pod."""
    if isinstance(verdict, Unknown):
        return NotChecked(service.resource.id, f"which nodes serve {service}", verdict.gap, policy)
    causes, related = _causes(verdict)
    clients = Clients.INSIDE if policy.key.text.startswith("internal") else Clients.OUTSIDE
    doubts = []
    if verdict.everywhere:
        level, outcome = Level.ERROR, "no node can serve it"
    elif exposure:
        # Few pods run on the control plane, but outside clients may be sent to any node.
        harmless = verdict.control_plane_only and clients is Clients.INSIDE
        level = Level.NOTE if harmless else Level.WARNING
        outcome = exposure.description
        related.append(Label(exposure.at, "traffic reaches nodes without a pod"))
        doubts = [_SEVERAL_NODES] if verdict.left_to_chance and not verdict.open_nodes else []
    else:
        level, outcome = Level.NOTE, "the load balancer has to steer around those nodes"
    if verdict.left_to_chance or verdict.podless:
        remedy = "run a DaemonSet"
    else:
        remedy = "let the pods tolerate or select those nodes"

    def concerns(journey: Journey) -> bool:
        """A node that calls is told how it fares itself, unless it is one that fails the check."""
        caller = journey.origin
        if journey.by_node_port and level is Level.NOTE:
            return False  # no balancer steers this one
        return not isinstance(caller, Node) or (caller in verdict.nodes and level > Level.NOTE)

    return Finding(
        f"{service} has {policy.key.text} Local, but {', and '.join(causes)}; {outcome}",
        at=Label(policy, "needs a pod on each node that gets traffic"),
        related=related,
        help=remedy if verdict.everywhere else f"{remedy}, or use the Cluster policy",
        level=level,
        unless=doubts,
        breaks=[Breaks(service, Stage.NODE, clients, when=concerns)],
    )


def _callers_apart(cluster: Cluster, service: Service) -> Iterator[Finding]:
    """Without the nodes, the pods' own demands may show that a caller never has one beside it."""
    servers, policy = selected_workloads(cluster, service), service.spec["internalTrafficPolicy"]
    for caller, found in lookups(cluster).items():
        calls = [c.mention for c in found if [*c.services] == [service] and not c.mention.tentative]
        if not (calls and servers) or caller.replicas == 0:
            continue
        apart = [kept_apart(caller, server) for server in servers]
        taints = [dedicated_taint(caller, server) for server in servers]
        if all(apart) and (lines := apart[0]):
            verb, doubts = "select", []
        elif all(taints) and (taint := taints[0]):
            verb, doubts = "tolerate", [Assumes(f"the caller's nodes have the taint {taint}")]
            lines = taint.at, servers[0].pod_spec["tolerations"] or servers[0].resource.at
        else:
            continue
        yield Finding(
            f"{service} has internalTrafficPolicy Local, but {caller} calls it from nodes "
            f"on which {servers[0]} cannot run",
            at=Label(policy, "needs a pod on each node that gets traffic"),
            related=[
                Label(calls[0].address_at, "calls it"),
                Label(lines[0], "the caller's nodes"),
                Label(lines[1], "the nodes of the Service's pods"),
            ],
            help=f"let the pods {verb} those nodes too, or use the Cluster policy",
            unless=doubts,
            breaks=[Breaks(service, Stage.NODE, Clients.INSIDE, caller=caller)],
        )


def _causes(verdict: Uncovered) -> tuple[list[str], list[Label]]:
    causes, related = [], []
    if workload := verdict.left_to_chance:
        count, nodes, root = workload.replicas, len(verdict.open_nodes), workload.resource.root
        if is_running_pod(workload):
            causes.append("its pods need not run on every node")
        elif count and count < nodes:
            causes.append(f"{workload} has pods for only {count} of {nodes} nodes")
        else:
            causes.append(f"{workload} need not have a pod on every node")
        related.append(Label(root["spec"]["replicas"] or root["kind"], "not one pod on each node"))
    if verdict.podless:
        causes.append(f"no {verdict.lacking} runs on {listing(verdict.podless)}")
    # Beside a worker without a pod, the control plane is not worth a mention.
    workers = [found for found in verdict.barred if not found.node.control_plane_only]
    shown = workers if workers or causes else verdict.barred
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
        if exposure := _external_exposure(cluster, service):
            yield Finding(
                f"{service} has externalTrafficPolicy Local, but need not have a pod on every "
                f"node; {exposure.description}",
                at=Label(policy, "needs a pod on each node that gets traffic"),
                related=[
                    Label(service.replicas, "not one pod on each node"),
                    Label(exposure.at, "traffic reaches nodes without a pod"),
                ],
                help="run a DaemonSet, or use the Cluster policy",
                unless=[Assumes("the chart uses these values in the usual way"), _SEVERAL_NODES],
            )


def _external_exposure(
    cluster: Cluster,
    service: ServiceOutline,
    verdict: Uncovered | Unknown | None = None,
    observed: bool = False,
) -> _Exposure | None:
    spec = service.spec
    if spec["type"].text == "NodePort":
        numbers = {port["nodePort"].integer for port in spec["ports"]}
        if targets := [each for each in cluster.facts(NodePortTarget) if each.port in numbers]:
            return _sent_blindly(cluster, targets, verdict)
        if _is_probed(cluster, service):
            return None
        return _Exposure("its node ports time out there", spec["type"])
    # The balancer steers its own address, even if it is repeated there.
    if set(spec["externalIPs"].texts) - {spec["loadBalancerIP"].text}:
        return _Exposure("traffic for its external IPs is dropped there", spec["externalIPs"])
    balancers = serving_balancers(cluster, service)
    if balancers and all(balancer.blind_reason for balancer in balancers):
        return _Exposure(balancers[0].blind_reason, balancers[0].at)
    probed = service.annotations[PROBED_PORT]
    if probed.text == _PROXY_HEALTH_PORT and not _bypasses_nodes(service):
        return _Exposure("the balancer probes kube-proxy, which is healthy without a pod", probed)
    # A pinned node port shows that something other than the cloud's balancer uses it.
    pinned = [port["nodePort"] for port in spec["ports"] if port["nodePort"].integer]
    if pinned and not observed and not balancers:
        return _Exposure("its pinned node ports time out there", pinned[0])
    return None


def _sent_blindly(
    cluster: Cluster, targets: list[NodePortTarget], verdict: Uncovered | Unknown | None
) -> _Exposure | None:
    """A proxy does no harm where it probes, or sends to a node that is sure to have a pod."""
    served: set[str] = set()
    if isinstance(verdict, Uncovered) and not verdict.left_to_chance:
        nodes = (node for node in cluster.nodes if node not in verdict.nodes)
        served = {name for node in nodes for name in (node.name, *node.addresses)}
    for target in targets:
        host = target.host.text
        if not target.is_probed and served.isdisjoint((host, host.partition(".")[0])):
            return _Exposure(f"{target.proxy} sends to nodes without probing them", target.host)
    return None


def _called_from_inside(cluster: Cluster, service: Service) -> _Exposure | None:
    """IPVS binds the balancer's address on every node, so a call from there never leaves it."""
    mode = proxy_mode(cluster)
    if not (mode and mode.value == "ipvs") or proxy_replacement(cluster):
        return None
    request = request_of(cluster, service)
    addresses = {service.spec["loadBalancerIP"].text, *map(str, request.asked if request else ())}
    addresses |= {e["ip"].text for e in service.outline.ingress}
    binds_pods = cluster.has(IPVS_LOCAL_BINDS_PODS)
    own = selected_workloads(cluster, service)
    for workload in cluster.workloads:
        if workload in own or not (binds_pods or workload.on_host_network):
            continue
        for container in workload.containers:
            for _, value in cluster.invocation(workload, container).options():
                if not addresses.isdisjoint(_DIALLED.findall(value.text)):
                    return _Exposure(f"under IPVS, {workload} cannot call its address there", value)
    return None


def _is_probed(cluster: Cluster, service: ServiceOutline) -> bool:
    """Whether a balancer outside the cluster shows that it checks the node ports."""
    owner = service.owner
    return any(
        port["nodePort"].integer and _HEALTH_PORT.search(port["name"].text)
        for port in service.spec["ports"]
    ) or any(
        binding.spec["serviceRef"]["name"].text == owner.name
        and may_share_namespace(binding.namespace, owner.namespace)
        for binding in cluster.of_kind(*TARGET_BINDING)
    )


def _bypasses_nodes(service: ServiceOutline) -> bool:
    return any(service.annotations[key].text == value for key, value in STRAIGHT_TO_PODS.items())


def _is_observed(service: Service) -> bool:
    return service.resource.observed or bool(service.outline.ingress)
