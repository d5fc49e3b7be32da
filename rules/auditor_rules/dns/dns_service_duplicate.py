"""The cluster has more than one DNS Service for the same pods.

This is what kubeadm's `kube-dns` beside kubespray's `coredns` looks like. It does no harm while
both work, but pods use only the one in `clusterDNS`. The other is updated by nothing, and testing
against it hides a fault in the real one.

Delete the Service that `clusterDNS` does not name, once no running pod uses its address.
"""

from collections.abc import Iterator

from auditor.api import Cluster, Finding, Found, Label, Level, Service, rule, settings
from auditor.model.cluster import grouped
from auditor.network.dns.cluster_dns import dns_services, resolvers


@rule("dns-service-duplicate", level=Level.NOTE)
def check(cluster: Cluster) -> Iterator[Finding]:
    resolving = {r.verdict.value for r in resolvers(cluster) if isinstance(r.verdict, Found)}
    installed = set(cluster.claimed(settings.DNS_SERVICE_ADDRESSES))

    def use(service: Service) -> tuple[bool, bool]:
        return service in resolving, any(ip.text in installed for ip in service.cluster_ips)

    # The node-local cache needs a second Service, to reach the pods past its own interception.
    services = [service for service in dns_services(cluster) if "upstream" not in service.name]
    for alike in grouped(services, _pods_key).values():
        main, *others = sorted(alike, key=use, reverse=True)
        for other in others:
            if other not in resolving:
                yield Finding(
                    f"{other} duplicates the DNS {main}",
                    at=Label(other.resource.at, "a second DNS Service"),
                    related=[Label(main.resource.at, "in use" if any(use(main)) else "the first")],
                    help="delete the one that `clusterDNS` does not name",
                )


def _pods_key(service: Service) -> frozenset[tuple[str, str]]:
    return frozenset((key, value.text) for key, value in service.selector.items())
