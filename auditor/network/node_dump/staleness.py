"""Where a node's rules for a Service differ from what its EndpointSlices call for."""

from collections.abc import Mapping, Sequence
from enum import Enum, auto

from msgspec import Struct
from msgspec.structs import replace

from auditor.documents.fields import Field
from auditor.model import settings
from auditor.model.cluster import Cluster, per_cluster
from auditor.model.endpoints import Endpoint
from auditor.model.filter_rules import PROTOCOLS
from auditor.model.gaps import Gap
from auditor.model.rulesets import VirtualServers
from auditor.network.node_dump.delivery import Delivery, Handling, ServiceProxy
from auditor.network.node_dump.dumps import NodeDump
from auditor.network.node_dump.frontends import Frontend, Socket, all_frontends
from auditor.network.node_dump.proxies import proxies
from auditor.network.node_dump.walker import KnownSplits


class Fault(Enum):
    """The worst first."""

    REFUSES = auto()
    NO_RULE = auto()
    DEAD_BACKEND = auto()
    MISSING_BACKEND = auto()


class Staleness(Struct, frozen=True, eq=False):
    """`sockets` are the dead backends; for the other faults, the endpoints that get nothing."""

    fault: Fault
    dump: NodeDump
    frontend: Frontend
    delivery: Delivery
    sockets: Sequence[Socket]

    @property
    def at(self) -> Field:
        return self.delivery.locate(self.sockets[0] if self.fault is Fault.DEAD_BACKEND else None)

    @property
    def endpoints(self) -> list[Endpoint]:
        return [self.frontend.endpoints[s] for s in self.sockets if s in self.frontend.endpoints]


@per_cluster
def service_proxies(cluster: Cluster) -> Mapping[str, ServiceProxy]:
    """Nodes with the rules of several modes are left out: that is a fault of its own."""
    found = {dump: shown for dump, shown in proxies(cluster).items() if not dump.at_boot}
    modes = {proxy.mode for shown in found.values() for proxy in shown}
    stated = cluster.stated(settings.PROXY_MODE)
    if stated and stated.value == "none" and "ipvs" not in modes:
        return {}
    known: KnownSplits = {}
    # A node without any of kube-proxy's rules should have those of the others.
    usual = "iptables" if modes == {"iptables"} else ""
    return {
        dump.name: ServiceProxy(
            dump,
            shown[0].mode if shown else usual,
            dump.ipvs and as_far_as_whole(dump.ipvs, all_frontends(cluster)),
            is_seen=bool(shown),
            known=known,
        )
        for dump, shown in found.items()
        if len(shown) <= 1
    }


def as_far_as_whole(ipvs: VirtualServers, frontends: Sequence[Frontend]) -> VirtualServers:
    """ipvsadm prints no end mark, so only what its list lacks shows that a file was cut short.

    The list is sorted. A stale node lacks any Services; a cut takes exactly the last ones.
    """
    listed = {(server.protocol, server.address, server.port) for server in ipvs.lines}

    def entry(frontend: Frontend) -> tuple[int, int, int]:
        return PROTOCOLS[frontend.port.protocol.lower()], frontend.address or 0, frontend.number

    inner = sorted((d for d in frontends if not d.external), key=lambda d: (d.version, entry(d)))
    lacking = [frontend for frontend in inner if entry(frontend) not in listed]
    if len(lacking) == len(inner) and any(entry(frontend) in listed for frontend in frontends):
        # An excerpt, of external addresses only.
        return replace(ipvs, complete=False)
    if len({frontend.service for frontend in lacking}) < 2 or lacking != inner[-len(lacking) :]:
        return ipvs
    # The last entry may have lost some of its backends.
    return replace(ipvs, lines=dict(list(ipvs.lines.items())[:-1]), complete=False)


def staleness_at(proxy: ServiceProxy, frontend: Frontend, delivery: Delivery) -> Staleness | None:
    """A node that refuses connections for which it has no endpoint is right to."""
    dump, sent = proxy.dump, delivery.shares
    expected = frontend.expected(dump.name)
    if delivery.handling is Handling.UNKNOWN or sent.keys() == expected.keys():
        return None
    if not frontend.has_known_policy:
        return None
    if frontend.local and not all(endpoint.node for endpoint in frontend.endpoints.values()):
        return None
    if delivery.handling is not Handling.SENT:
        fault = Fault.REFUSES if delivery.handling is Handling.REFUSED else Fault.NO_RULE
        # Old versions have no fallback on terminating endpoints.
        ready = [socket for socket, endpoint in expected.items() if endpoint.ready]
        return Staleness(fault, dump, frontend, delivery, ready) if ready else None
    # With no local endpoint, IPVS lists all the others, for the sake of the node's own pods.
    allowed = expected or (frontend.everywhere if proxy.mode == "ipvs" else {})
    if frontend.local and dump.node is None and not expected:
        # The folder may go by another name than the node.
        allowed = frontend.endpoints
    if dead := [socket for socket in sent if socket not in allowed]:
        return Staleness(Fault.DEAD_BACKEND, dump, frontend, delivery, dead)
    missing = [socket for socket in expected if socket not in sent]
    if missing and not frontend.may_be_narrowed and delivery.is_shown_whole:
        return Staleness(Fault.MISSING_BACKEND, dump, frontend, delivery, missing)
    return None


def delivery_gap(proxy: ServiceProxy, frontend: Frontend) -> Gap:
    """Why a connection's fate is unknown."""
    subject, dump = f"Node/{proxy.dump}", proxy.dump
    if proxy.mode == "ipvs" and dump.ipvs is None:
        return Gap(subject, "no dump shows IPVS's table", "save `ipvsadm -Ln` as well")
    if proxy.mode == "ipvs" and proxy.ipvs and not proxy.ipvs.complete:
        return Gap(subject, "IPVS's table seems cut off", "save all of `ipvsadm -Ln`")
    if not proxy.mode or not dump.tables_for(frontend.version):
        command = "ip6tables-save" if frontend.version == 6 else "iptables-save"
        reason = f"no dump shows kube-proxy's IPv{frontend.version} rules"
        return Gap(subject, reason, f"save all of `{command}` and `nft list ruleset`")
    return Gap(subject, "a rule on the way is cut off, or the dump does not show what it matches")
