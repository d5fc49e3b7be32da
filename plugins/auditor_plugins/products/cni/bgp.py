"""Network plugins that announce load-balancer addresses over their own BGP sessions."""

from collections.abc import Iterator

from auditor.api import Advertisement, Cluster, Protocol
from auditor.documents.fields import is_false
from auditor.model.cni import ANNOUNCES_EXTERNAL_IPS
from auditor.model.nodes import BgpSession
from auditor_plugins.products.cni import calico


def announcements(cluster: Cluster) -> Iterator[object]:
    for peer in calico.objects(cluster, "BGPPeer"):
        everywhere = not peer.spec["node"].text and peer.spec["nodeSelector"].text in ("", "all()")
        yield BgpSession("Calico", peer.spec["peerIP"], everywhere, announces_pods=True)
    for config in calico.objects(cluster, "BGPConfiguration"):
        if (ranges := config.spec["serviceLoadBalancerIPs"]).value:
            yield Advertisement("Calico", str(config), ranges.key, Protocol.BGP)
        if (ranges := config.spec["serviceExternalIPs"]).value:
            yield ANNOUNCES_EXTERNAL_IPS.claim(True, ranges, "Calico")
    for workload, container in cluster.running("kube-router"):
        started, name = cluster.invocation(workload, container), "advertise-loadbalancer-ip"
        if (flag := started.flag(name, switch=True)) and not is_false(flag):
            yield Advertisement("kube-router", "kube-router", flag, Protocol.BGP)
