"""A pod uses Service names, but its dnsPolicy sends lookups past the cluster's DNS.

With `hostNetwork`, the usual policy `ClusterFirst` silently becomes the node's resolver. `Default`,
despite its name, always means that, and `None` means only the listed `nameservers`. Outside names
resolve, and Services fail with "no such host". kubespray usually points the nodes at the cluster's
DNS, so there it is a note.

Set `dnsPolicy: ClusterFirstWithHostNet` on the host's network, and `ClusterFirst` elsewhere.
"""

from collections.abc import Iterator

from auditor.api import (
    Assumes,
    AtVersion,
    Breaks,
    Clients,
    Cluster,
    Doubt,
    Field,
    Finding,
    Label,
    Level,
    Stage,
    Workload,
    rule,
    settings,
)
from auditor.model.addresses import parse_address
from auditor.network.dns.cluster_dns import dns_services, resolvers, service_at
from auditor.network.dns.names import lookups
from auditor.network.dns.pod_resolver import needs_cluster_dns, uses_cluster_dns


@rule("dns-policy-skips-cluster-dns", level=Level.WARNING)
def check(cluster: Cluster) -> Iterator[Finding]:
    for workload in lookups(cluster):
        cause = _why_skipped(cluster, workload)
        if not (cause and (lookup := needs_cluster_dns(cluster, workload))):
            continue
        policy, host = workload.pod_spec["dnsPolicy"], workload.pod_spec["hostNetwork"]
        related = [Label(lookup.mention.address_at, "only the cluster's DNS knows this name")]
        if host.value and policy:
            related.append(Label(host, "on the node's network"))
        doubt: Doubt = Assumes("that resolver does not pass names on to the cluster's DNS")
        if policy.text != "None" and cluster.claims(settings.KUBESPRAY_VERSION):
            doubt = AtVersion("kubespray has not pointed the nodes at the cluster's DNS")
        right = "ClusterFirstWithHostNet" if workload.on_host_network else "ClusterFirst"
        yield Finding(
            f"{workload} cannot resolve `{lookup.mention}`: {cause}",
            at=Label(policy or host, "the cluster's DNS is not asked"),
            related=related,
            help=f"set `dnsPolicy: {right}`",
            unless=[doubt],
            breaks=[Breaks(cluster, Stage.NAME_LOOKUP, Clients.PODS, workload)],
        )


def _why_skipped(cluster: Cluster, workload: Workload) -> str:
    """Empty if the pods may ask the cluster's DNS."""
    servers = workload.pod_spec["dnsConfig"]["nameservers"]
    if uses_cluster_dns(workload) or any(_may_be_cluster_dns(cluster, s) for s in servers):
        return ""
    match workload.pod_spec["dnsPolicy"].text:
        case "" | "ClusterFirst":
            return "with `hostNetwork`, dnsPolicy ClusterFirst means the node's resolver"
        case "Default":
            return "dnsPolicy Default means the node's resolver"
        case "None" if servers.value:
            return "with dnsPolicy None it asks only its own `nameservers`"
    return ""


def _may_be_cluster_dns(cluster: Cluster, server: Field) -> bool:
    address = parse_address(server.text)
    if address is None or address.is_link_local or address.is_loopback:
        return True
    known = {resolver.at.text for resolver in resolvers(cluster)}
    known.update(ip.text for service in dns_services(cluster) for ip in service.cluster_ips)
    ranges = cluster.claimed(settings.SERVICE_RANGES)
    installed = cluster.claimed(settings.DNS_SERVICE_ADDRESSES)
    if installed and any(address in network for network in ranges):
        return server.text in (*known, *installed) or service_at(cluster, address) is not None
    # A private resolver of the site may pass the cluster domain on.
    return server.text in known or not address.is_global
