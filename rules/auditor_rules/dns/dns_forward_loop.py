"""CoreDNS forwards queries to itself.

With the `loop` plugin it logs "Loop detected" and exits; without, it runs out of memory. The way
back may be a loopback address, the DNS Service's own address, or /etc/resolv.conf. That file leads
back if the DNS pods lack `dnsPolicy: Default`, or if the kubelet copies it from a node that uses
systemd-resolved's stub, 127.0.0.53. So does a node's file that names nothing but the cluster's own
DNS Service or cache. Two servers may also send a zone to each other.

Forward to a real resolver, and set the kubelet's `resolvConf` to /run/systemd/resolve/resolv.conf.
"""

from collections.abc import Iterator

from msgspec.structs import replace

from auditor.api import (
    Assumes,
    AtVersion,
    Breaks,
    Cluster,
    Doubt,
    Field,
    Finding,
    Label,
    Level,
    Stage,
    rule,
)
from auditor.findings.wording import listing
from auditor.model.addresses import parse_address
from auditor.model.dns import NODE_RESOLVERS, RESOLV_CONF
from auditor.model.settings import DNS_CACHE_ADDRESSES, KUBESPRAY_VERSION
from auditor.network.dns.cluster_dns import bound_addresses, dns_caches, service_addresses
from auditor.network.dns.corefile import Directive, upstream_address, zones
from auditor.network.dns.plugins import FORWARDERS, name_rewrites
from auditor.network.dns.pod_resolver import every_lookup
from auditor.network.dns.purposes import purposes
from auditor.network.dns.query import OWN_RESOLVER, Beyond, destination, follow
from auditor.network.dns.servers import DnsServer, dns_servers

_OTHER_OS = "the nodes run neither Ubuntu nor Fedora, where kubespray picks the file"
_STUB_FILES = ("/run/systemd/resolve/stub-resolv.conf", "/usr/lib/systemd/resolv.conf")


@rule("dns-forward-loop", level=Level.ERROR)
def check(cluster: Cluster) -> Iterator[Finding]:
    servers = dns_servers(cluster)
    for server in servers:
        for block, forward in server.corefile.plugins(*FORWARDERS):
            found = (_loop(cluster, server, block, word) for word in forward.arguments[1:])
            yield from list(filter(None, found))[:1]
    yield from _loops_between_servers(cluster)
    main = [server for server in servers if server.for_cluster]
    if not main or any(map(_asks_the_node, main)):
        yield from list(_loop_through_node(cluster)) or _no_way_out(cluster)


def _finding(cluster: Cluster, at: Field, cause: str, remedy: str, *evidence: Label) -> Finding:
    return Finding(
        f"DNS queries loop: {cause}",
        at=Label(at, "leads back to CoreDNS"),
        related=evidence,
        help=remedy,
        breaks=[every_lookup(cluster)],
    )


def _loop(cluster: Cluster, server: DnsServer, block: Directive, word: Field) -> Finding | None:
    goal = destination(cluster, server, block, word)
    if isinstance(goal, Beyond) or not (goal[0] is server or _is_main(server, goal[0])):
        return None
    if goal[1] and all(key.port_number(server.default_port) != goal[1] for key in zones(block)):
        return None
    # A rewrite may take the names to another block. `loop` tries one that no rewrite matches.
    if any(name_rewrites(block)) and all(k.name for k in zones(block)) and not block.all("loop"):
        return None
    if word.text == OWN_RESOLVER and server.workload:
        spec = server.workload.pod_spec
        cause = f"{server} forwards to {word.text}, which its dnsPolicy points at the cluster's DNS"
        at = spec["dnsPolicy"] or spec["containers"].key
        return _finding(
            cluster, at, cause, "set `dnsPolicy: Default`", Label(word, "the pod's own resolver")
        )
    remedy = "forward to a resolver outside this server"
    if not (upstream := upstream_address(word)):
        return None
    if goal[1]:
        cause = f"{server} forwards to {upstream[0]}, which is itself"
        return _finding(cluster, word, cause, remedy)
    stated = service_addresses(cluster).get(upstream[0])
    evidence = [Label(stated, "the DNS Service's address")] if stated else []
    cause = f"{server} forwards to {upstream[0]}, its own Service"
    return _finding(cluster, word, cause, remedy, *evidence)


def _is_main(*servers: DnsServer) -> bool:
    return all(server.for_cluster for server in servers)


def _loops_between_servers(cluster: Cluster) -> Iterator[Finding]:
    seen = set()
    for server, wanted in purposes(cluster).items():
        for purpose in (each for each in wanted if each.plugin.name in FORWARDERS):
            way = follow(cluster, server, purpose.name)
            forwards = [visit.plugin for visit in way.visits if visit.plugin]
            others = [visit.server for visit in way.visits if visit.server is not server]
            if not (way.loops and others and way.last.block) or frozenset(forwards) in seen:
                continue
            back = destination(cluster, way.last.server, way.last.block, forwards[-1].words[2])
            if not isinstance(back, Beyond) and back[0] is server:
                seen.add(frozenset(forwards))
                yield Finding(
                    f"DNS queries loop: {server} forwards {purpose} to {others[0]}, "
                    "and gets them back",
                    at=Label(forwards[0].words[2], "leads back to this server"),
                    related=[Label(forwards[-1].words[2], "sends them back")],
                    help="let one of them answer these names, or forward them outside",
                    level=Level.ERROR if purpose.is_for_the_rest else Level.WARNING,
                    breaks=[Breaks(forward, Stage.NAME_LOOKUP) for forward in forwards],
                )


def _asks_the_node(server: DnsServer) -> bool:
    forwards = server.corefile.plugins(*FORWARDERS)
    policy = server.workload.pod_spec["dnsPolicy"].text if server.workload else "Default"
    return policy == "Default" and any(w.text == OWN_RESOLVER for _, f in forwards for w in f.words)


def _loop_through_node(cluster: Cluster) -> Iterator[Finding]:
    remedy = "set `resolvConf` to /run/systemd/resolve/resolv.conf, which has the real servers"
    loopbacks = [
        Label(server, "in a pod, this is the pod itself")
        for claim in cluster.claims(NODE_RESOLVERS)
        if claim.by == OWN_RESOLVER
        for server in claim.value[:1]
        if (address := parse_address(server.text)) and address.is_loopback
    ]
    for claim in cluster.claims(RESOLV_CONF):
        doubts: list[Doubt] = []
        if cluster.claims(KUBESPRAY_VERSION):
            # A node whose own file names the stub most likely runs one of the two.
            doubts = [Assumes(_OTHER_OS) if claim.value in _STUB_FILES else AtVersion(_OTHER_OS)]
        if claim.value in _STUB_FILES or (claim.value == OWN_RESOLVER and loopbacks):
            address_text = loopbacks[0].field.text if loopbacks else "127.0.0.53"
            cause = f"the kubelet hands CoreDNS {claim.value}, which names {address_text}"
            yield replace(_finding(cluster, claim.at, cause, remedy, *loopbacks[:1]), unless=doubts)


def _no_way_out(cluster: Cluster) -> Iterator[Finding]:
    """The file that the kubelet hands on names only servers that lead back to the cluster's."""
    caches = cluster.claimed(DNS_CACHE_ADDRESSES)
    own = {*service_addresses(cluster), *map(parse_address, caches)}
    own |= {address for cache in dns_caches(cluster) for address in bound_addresses(cache)}
    for file in cluster.claims(NODE_RESOLVERS):
        handed = next((c for c in cluster.claims(RESOLV_CONF) if c.value == file.by), None)
        addresses = [parse_address(server.text) for server in file.value]
        if handed and all(each and (each.is_loopback or each in own) for each in addresses):
            names = listing(server.text for server in file.value)
            cause = f"the kubelet hands CoreDNS {file.by}, which names only {names}"
            remedy = "give the node a resolver outside the cluster, or forward to one by address"
            found = _finding(cluster, file.at, cause, remedy, Label(handed.at, "hands it on"))
            # A pod's file looks just the same, and is often kept under that name.
            yield replace(found, unless=[Assumes("this file is a node's")])
