"""kube-proxy is in IPVS mode without strict ARP, beside MetalLB on layer 2 or kube-vip in ARP mode.

Every node then answers ARP for each Service address, so traffic lands on any of them. Failover is
erratic, and a Service with the `Local` policy times out. kubespray refuses to go on whenever
MetalLB or kube-vip's ARP mode is enabled with these settings, which are its defaults.

Set `ipvs.strictARP: true` in kube-proxy's configuration, or `kube_proxy_strict_arp: true` in
kubespray. It is a warning where neither kubespray nor a `Local` Service is involved.
"""

from collections.abc import Iterator

from auditor.api import (
    Advertisement,
    ArpResponder,
    Cluster,
    Finding,
    Label,
    Level,
    Protocol,
    Strength,
    rule,
)
from auditor.model.settings import STRICT_ARP
from auditor.network.load_balancer.advertisements import of_request
from auditor.network.load_balancer.balancers import balancer_named
from auditor.network.load_balancer.requests import AddressRequest, address_requests
from auditor.network.load_balancer.wording import no_announcement
from auditor.network.node_agents import proxy_mode


@rule("load-balancer-strict-arp", level=Level.ERROR)
def check(cluster: Cluster) -> Iterator[Finding]:
    strict, mode = cluster.setting(STRICT_ARP), proxy_mode(cluster)
    if strict is None or strict.value:
        return
    for responder in _responders(cluster):
        checked = responder.checked_mode
        mode_at = checked if checked is not None else mode.at if mode else None
        in_force = checked.text if checked is not None else mode.value if mode else ""
        if mode_at is None or in_force != "ipvs":
            continue
        lines = [(responder.at, f"{responder.name} needs strict ARP"), (mode_at, "IPVS mode")]
        if strict.strength > Strength.DEFAULT:
            lines.insert(0, (strict.at, ""))
        elif checked is None and mode and mode.strength > Strength.DEFAULT:
            lines.reverse()
        # Under the Cluster policy, the node that wrongly answers still passes the traffic on.
        drops = any(request.is_local for request in address_requests(cluster))
        if checked is None:
            outcome = f"every node will answer ARP for the addresses of {responder.name}"
        else:
            outcome = f"the playbook will refuse to install {responder.name}"
        yield Finding(
            f"{outcome}: kube-proxy is in IPVS mode, and `{strict.by}` is off",
            at=Label(lines[0][0], "needs strict ARP"),
            related=[Label(*line) for line in lines[1:]],
            help=f"pass `{strict.by}=true`" if strict.by[0] == "-" else f"set `{strict.by}: true`",
            level=Level.ERROR if drops or checked is not None else Level.WARNING,
            breaks=no_announcement(*_on_layer_2(cluster)),
        )
        return


def _on_layer_2(cluster: Cluster) -> Iterator[AddressRequest]:
    for request in address_requests(cluster):
        if any(each.protocol is Protocol.L2 for each in of_request(cluster, request)):
            yield request


def _responders(cluster: Cluster) -> list[ArpResponder]:
    stated = sorted(cluster.facts(ArpResponder), key=lambda found: found.checked_mode is None)
    return stated + [
        ArpResponder(advertisement.balancer, advertisement.at)
        for advertisement in cluster.facts(Advertisement)
        if advertisement.protocol is Protocol.L2
        if balancer_named(cluster, advertisement.balancer).needs_strict_arp
    ]
