"""A node still has a rule of a pod or a proxy mode that is gone, and it catches connections.

When the `portmap` plugin fails to clean up after a pod, the old rule for its host port comes before
that of the next pod, and clients get "no route to host". After a switch to IPVS, the rules by which
iptables mode rejected Services without endpoints stay, and go on rejecting them.

Delete the rule, or reboot the node.
"""

from collections.abc import Iterator

from msgspec import Struct

from auditor.api import Clients, Cluster, Finding, Label, Level, NotChecked, Service, rule
from auditor.findings.wording import listing
from auditor.model.cluster import grouped
from auditor.model.filter_rules import FilterRule, Key, Translate
from auditor.network.node_dump.branches import Branch, Place, limit_gap
from auditor.network.node_dump.delivery import ServiceProxy
from auditor.network.node_dump.dumps import NodeDump, breaks_on, node_dumps
from auditor.network.node_dump.frontends import Frontend, Socket, all_frontends, socket_text
from auditor.network.node_dump.staleness import service_proxies
from auditor.network.node_dump.unlisted import unlisted_frontends
from auditor.network.node_dump.walker import walk_chain

_WHAT_A_HOST_PORT_IS = (Key.PROTOCOL, Key.DESTINATION, Key.DESTINATION_PORT)


class _HostPortRule(Struct, frozen=True):
    place: Place
    port: int
    target: Socket


@rule("node-rule-left-over", level=Level.ERROR)
def check(cluster: Cluster) -> Iterator[Finding | NotChecked]:
    for dump in node_dumps(cluster).values():
        yield from _shadowed_host_ports(dump)
    yield from _old_rejections(cluster)


def _shadowed_host_ports(dump: NodeDump) -> Iterator[Finding]:
    """portmap appends each pod's rules. A pod that is gone counts once, however many it had."""
    gone: set[int] = set()
    for entry in dump.chains("CNI-HOSTPORT-DNAT"):
        for alike in grouped(_host_port_rules(entry), lambda pair: pair[0]).values():
            older, newer = alike[0][1], alike[-1][1]
            if (address := older.target[0]) == newer.target[0] or address in gone:
                continue
            gone.add(address)
            yield Finding(
                f"on {dump}, hostPort {older.port} leads to {socket_text(older.target)}:"
                f" an earlier pod's rule comes before that for {socket_text(newer.target)}",
                at=Label(older.place.at, "takes every connection"),
                related=[Label(newer.place.at, "never reached")],
                help=f"delete the jump to {older.place.chain.name} from CNI-HOSTPORT-DNAT",
            )


def _host_port_rules(entry: Place) -> Iterator[tuple[object, _HostPortRule]]:
    """In the order in which packets meet them, each with what it matches."""
    table = entry.table
    for name in dict.fromkeys(each.target for each in entry.chain.rules):
        chain = table.chains.get(name)
        for position, each in enumerate(chain.rules if chain else ()):
            port = next(iter(each.patterns(Key.DESTINATION_PORT)), None)
            if chain and isinstance(port, int) and (to := _translation(each)):
                matched = tuple(tuple(each.patterns(key)) for key in _WHAT_A_HOST_PORT_IS)
                target = to.address, to.port or port
                yield matched, _HostPortRule(Place(table, chain, position), port, target)


def _translation(saved: FilterRule) -> Translate | None:
    return next((action for action in saved.actions if isinstance(action, Translate)), None)


def _old_rejections(cluster: Cluster) -> Iterator[Finding | NotChecked]:
    """IPVS mode neither writes nor removes the filter rules of iptables mode."""
    rejected: dict[Service, dict[NodeDump, tuple[Frontend, Place]]] = {}
    for proxy in service_proxies(cluster).values():
        dump = proxy.dump
        for frontend, branches in _walks(cluster, proxy) if proxy.mode == "ipvs" else ():
            if gap := limit_gap(branches):
                yield NotChecked(gap.subject, f"the rules left from iptables mode on {dump}", gap)
                break
            if all(branch.dropped for branch in branches):
                nodes = rejected.setdefault(frontend.service, {})
                nodes.setdefault(dump, (frontend, branches[0].trail[-1]))
    for service, nodes in rejected.items():
        frontend, _ = next(iter(nodes.values()))
        first, *others = (Label(p.at, f"rejects it on {dump}") for dump, (_, p) in nodes.items())
        fates = {dump.name: "rejects it" for dump in nodes}
        yield Finding(
            f"on {listing(nodes)}, a rule left from iptables mode rejects {frontend} of {service},"
            " which has ready endpoints",
            at=first,
            related=others,
            help="run `iptables -F KUBE-SERVICES` there, or reboot",
            breaks=[breaks_on(fates, service, Clients.INSIDE)],
        )


def _walks(cluster: Cluster, proxy: ServiceProxy) -> Iterator[tuple[Frontend, list[Branch]]]:
    """Through the filter table's KUBE-SERVICES, for each address that has a ready endpoint."""
    served = [each for each in all_frontends(cluster) if each.everywhere and each.address]
    served += (each for each in unlisted_frontends(cluster) if proxy.deliver(each).shares)
    for each in served:
        for entry in proxy.dump.chains("KUBE-SERVICES", version=each.version):
            if entry.table.name == "filter":
                packet = each.first_packet(each.address)
                yield each, walk_chain(entry.table, entry.chain, Branch(None, packet))
