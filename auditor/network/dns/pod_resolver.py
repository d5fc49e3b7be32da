"""A pod's resolver: whether it asks the cluster's DNS at all, and for which names."""

from collections.abc import Sequence

from msgspec import Struct

from auditor.documents.fields import Field
from auditor.findings.breaks import Breaks, Journey, Stage
from auditor.model.cluster import Cluster
from auditor.model.workloads import Workload
from auditor.network.dns.names import Lookup, lookups


def uses_cluster_dns(workload: Workload) -> bool:
    policy = workload.pod_spec["dnsPolicy"].text or "ClusterFirst"
    return policy == "ClusterFirstWithHostNet" or (
        policy == "ClusterFirst" and not workload.on_host_network
    )


def asks_cluster_dns(journey: Journey) -> bool:
    client = journey.origin
    return isinstance(client, Workload) and not journey.proxied and uses_cluster_dns(client)


def every_lookup(cluster: Cluster) -> Breaks:
    """What a fault of the cluster's DNS breaks."""
    return Breaks(cluster, Stage.NAME_LOOKUP, when=asks_cluster_dns)


def needs_cluster_dns(cluster: Cluster, workload: Workload) -> Lookup | None:
    """A name of the workload's that only the cluster's DNS can answer."""
    found = lookups(cluster).get(workload, [])
    if any(port.number == 53 for port in workload.ports):
        return None  # A DNS server's names are those that it answers, or asks itself as a probe.
    if any("coredns" in container.image.text for container in workload.containers):
        # Its files hold names that it answers for, such as the target of a rewrite.
        found = [lookup for lookup in found if not lookup.mention.tentative]
    return next((lookup for lookup in found if lookup.name.qualified or lookup.services), None)


class SearchPath(Struct, frozen=True):
    """The `search` and `ndots` of a pod's resolv.conf, but for the node's own domains."""

    domains: Sequence[str]
    ndots: int = 5

    def tries_plain_name_first(self, name: str) -> bool:
        return name.count(".") >= self.ndots

    def queries(self, name: str) -> list[str]:
        """In glibc's order."""
        longer = [f"{name}.{domain}" for domain in self.domains]
        return [name, *longer] if self.tries_plain_name_first(name) else [*longer, name]


def usual_search_path(domain: str, namespace: str | None = None) -> SearchPath:
    return SearchPath([f"{namespace or 'default'}.svc.{domain}", f"svc.{domain}", domain])


def search_path(workload: Workload, domain: str) -> SearchPath:
    """`dnsConfig` adds to what the policy gives, and its options win."""
    usual = usual_search_path(domain, workload.namespace)
    base = usual if uses_cluster_dns(workload) else SearchPath([], 1)
    own = [text.strip(".").lower() for text in workload.pod_spec["dnsConfig"]["searches"].texts]
    written = ndots_option(workload)
    return SearchPath([*base.domains, *own], int(written.text) if written else base.ndots)


def ndots_option(workload: Workload) -> Field | None:
    options = workload.pod_spec["dnsConfig"]["options"]
    values = [option["value"] for option in options if option["name"].text == "ndots"]
    return next((v for v in reversed(values) if v.text.isdecimal() and len(v.text) < 3), None)
