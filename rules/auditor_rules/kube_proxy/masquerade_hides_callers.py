"""kube-proxy masquerades all Service traffic, so policies cannot tell which pod is calling.

A call through a cluster IP arrives with the address of the caller's node. A policy that admits pods
by label or namespace drops it, unless both pods are on one node. Calls to the pod's own address
work, so the policy looks right.

Switch `masqueradeAll` off. With `clusterCIDR` set, kube-proxy still masquerades outside clients.
"""

from collections.abc import Iterator

from auditor.api import (
    Assumes,
    Breaks,
    Clients,
    Cluster,
    Finding,
    Label,
    Level,
    Service,
    ServicePort,
    Stage,
    rule,
)
from auditor.findings.wording import listing
from auditor.model.policies import Policy
from auditor.model.proxy import MASQUERADE_ALL
from auditor.network.network_policy.enforcement import unenforcing_plugin
from auditor.network.network_policy.evaluation import Allowed, Denied, behind, may_reach
from auditor.network.network_policy.matching import Someone
from auditor.network.node_agents import proxy_removal, proxy_replacement

_RULES_SHOWN = 3


@rule("masquerade-hides-callers", level=Level.WARNING)
def check(cluster: Cluster) -> Iterator[Finding]:
    switch = cluster.setting(MASQUERADE_ALL)
    if not (switch and switch.value and cluster.facts(Policy)) or unenforcing_plugin(cluster):
        return
    # A node may always reach its own pods.
    if len(cluster.nodes) == 1 or not _uses_kube_proxy(cluster):
        return
    if admitted := _open_only_to_pods(cluster):
        services = [service for service, _ in admitted.values()]
        yield Finding(
            f"pods on other nodes cannot reach {listing(services)}: `{switch.by}` gives them"
            " their node's address, which no policy admits",
            at=Label(switch.at, "masquerades pods too"),
            related=[
                Label(allowed.at, f"{allowed.policy} admits only pods")
                for _, allowed in list(admitted.values())[:_RULES_SHOWN]
                if allowed.at
            ],
            help="set it to false",
            unless=[Assumes("pods call these Services by their cluster IPs")],
            breaks=[Breaks(port, Stage.POLICY, Clients.PODS) for port in admitted],
        )


def _open_only_to_pods(cluster: Cluster) -> dict[ServicePort, tuple[Service, Allowed]]:
    admitted = {}
    for service in (each for each in cluster.services if not each.headless):
        for target in behind(cluster, service.ports):
            some = may_reach(cluster, Someone.ANYONE, target.party, target.port)
            node = may_reach(cluster, Someone.NODE, target.party, target.port)
            if isinstance(some, Allowed) and isinstance(node, Denied) and target.service_port:
                admitted[target.service_port] = service, some
    return admitted


def _uses_kube_proxy(cluster: Cluster) -> bool:
    return not (proxy_replacement(cluster) or proxy_removal(cluster))
