"""The CoreDNS servers of a cluster, each with its Corefile."""

import re
from collections.abc import Iterator, Mapping

from msgspec import Struct

from auditor.documents.fields import Field
from auditor.findings.breaks import Breaks
from auditor.model.cluster import Cluster, per_cluster
from auditor.model.dns import CorefileOutline
from auditor.model.doubts import Assumes
from auditor.model.gaps import Found, Gap
from auditor.model.invocation import Invocation
from auditor.model.resources import Resource, may_share_namespace
from auditor.model.versions import Version
from auditor.model.workloads import Container, Workload
from auditor.network.dns.cluster_dns import dns_caches, dns_services, resolvers
from auditor.network.dns.corefile import Corefile, absolute, parse_corefile
from auditor.network.dns.pod_resolver import every_lookup
from auditor.network.selectors import selected_workloads

_STOCK = ("coredns", "kube-system")
# Mirrors rename the image and keep the tag. A project's own numbers seldom lie in this range.
_MIRRORED_TAG = r"v?1\.([5-9]|[12][0-9])\."


class DnsServer(Struct, frozen=True, eq=False):
    """A Corefile, with the pods that read it if the input has them, or else its `outline`.

    It is `for_cluster` if it is the one behind the DNS Service, and not a cache or a site's own.
    `subject` names it in gaps, and `files` are those that it can read, by path.
    """

    name: str
    subject: str
    corefile: Corefile
    files: Mapping[str, Field]
    for_cluster: bool
    cache: bool = False
    workload: Workload | None = None
    container: Container | None = None
    default_port: int = 53
    outline: CorefileOutline | None = None

    @property
    def version(self) -> Version | None:
        """Of CoreDNS; a cache has numbers of its own, and so may a build under another name."""
        if self.container is None or self.cache:
            return None
        version = self.container.version
        is_stock = self.container.image_name.rpartition("/")[2] == "coredns"
        return version if is_stock or re.match(_MIRRORED_TAG, self.container.image_tag) else None

    @property
    def doubts(self) -> list[Assumes]:
        return [Assumes(self.outline.assumes)] if self.outline and self.outline.assumes else []

    def __str__(self) -> str:
        return self.name


@per_cluster
def dns_servers(cluster: Cluster) -> list[DnsServer]:
    """An outline of the cluster's server, or of its cache, gives way to the Corefile itself."""
    holders = [c for c in cluster.config_maps_with("Corefile") if c.root["data"]["Corefile"].text]
    servers = list(_running(cluster, holders)) if holders else []
    read = {server.corefile.at.identity for server in servers}
    for holder in holders:
        text = holder.root["data"]["Corefile"]
        if text.identity not in read and (holder.name, holder.namespace) == _STOCK:
            files = _usual_files(cluster, holder)
            corefile = parse_corefile(text, [text], files)
            servers.append(DnsServer(f"the CoreDNS of {holder}", holder.id, corefile, files, True))
    shown = {(server.for_cluster, server.cache) for server in servers} - {(False, False)}
    outlines = cluster.facts(CorefileOutline)
    return servers + [_outlined(o) for o in outlines if (o.for_cluster, o.cache) not in shown]


@per_cluster
def distinct_servers(cluster: Cluster) -> list[DnsServer]:
    """One for each Corefile, however many workloads read it."""
    return list({(s.corefile.at.identity, s.cache): s for s in dns_servers(cluster)}.values())


def _outlined(outline: CorefileOutline) -> DnsServer:
    files = {absolute(path): file for path, file in outline.files.items()}
    corefile = parse_corefile(outline.at, outline.parts, files)
    roles = outline.for_cluster, outline.cache
    return DnsServer(outline.name, outline.subject, corefile, files, *roles, outline=outline)


def _running(cluster: Cluster, holders: list[Resource]) -> Iterator[DnsServer]:
    caches = {cache.workload for cache in dns_caches(cluster)}
    serving = _serving(cluster)
    for workload in cluster.workloads:
        if workload.resource.is_owned:
            continue
        cache = workload in caches
        for container in workload.containers:
            started = cluster.invocation(workload, container)
            is_server = started.flag("localip") if cache else "coredns" in container.image.text
            if is_server and (holder := _mounted(cluster, started, holders)):
                text = holder.root["data"]["Corefile"]
                files = started.files or _usual_files(cluster, holder)
                is_main = workload in serving or workload.labels.get("k8s-app") == "kube-dns"
                yield DnsServer(
                    str(workload),
                    holder.id,
                    parse_corefile(text, [text], files),
                    files,
                    is_main and not cache,
                    cache,
                    workload,
                    container,
                    _default_port(started),
                )


def _serving(cluster: Cluster) -> set[Workload]:
    """Those behind the Service that the kubelet names, or else behind the likeliest."""
    named = [r.verdict.value for r in resolvers(cluster) if isinstance(r.verdict, Found)]
    usual = [service for service in dns_services(cluster) if service.name == "kube-dns"]
    services = list(filter(None, named)) or usual or dns_services(cluster)
    return {workload for service in services for workload in selected_workloads(cluster, service)}


def _usual_files(cluster: Cluster, holder: Resource) -> dict[str, Field]:
    """Where no mounts are shown: its other keys, and those of the ConfigMap that extends it."""
    files = {absolute(key): file for key, file in holder.root["data"].items()}
    if custom := cluster.referenced(holder, "ConfigMap", f"{holder.name}-custom"):
        files |= {absolute(f"custom/{key}"): file for key, file in custom.root["data"].items()}
    return files


def _default_port(started: Invocation) -> int:
    flag = started.flag("dns.port") or started.flag("p")
    return int(flag.text) if flag and flag.text.isdecimal() and len(flag.text) < 6 else 53


def _mounted(cluster: Cluster, started: Invocation, holders: list[Resource]) -> Resource | None:
    own, volumes = started.workload.resource, started.workload.pod_spec["volumes"]
    if volumes.value and started.container.root["volumeMounts"].value:
        files = {file.identity for file in started.files.values()}
        near = (each for each in holders if may_share_namespace(each.namespace, own.namespace))
        return next((h for h in near if h.root["data"]["Corefile"].identity in files), None)
    # An abridged manifest leaves out its mounts, and perhaps its volumes.
    names = [volume["configMap"]["name"].text for volume in volumes] or [own.name]
    named = (cluster.referenced(own, "ConfigMap", name) for name in names)
    return next((found for found in named if found in holders), None)


def import_gap(server: DnsServer, *, advisory: bool = False) -> Gap:
    reason = "an `import` or a variable may add lines to it"
    return Gap(server.subject, reason, "write them in the Corefile", advisory=advisory)


def lookups_through(cluster: Cluster, server: DnsServer) -> list[Breaks]:
    """What a fault of the server breaks. Pods do not ask one of the site's own."""
    return [every_lookup(cluster)] if server.for_cluster or server.cache else []
