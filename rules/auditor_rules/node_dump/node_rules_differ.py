"""Nodes disagree about where connections to a cluster IP go.

kube-proxy writes the same rules for a cluster IP on every node. A node that differs has stopped
following the API server, or has left a ready pod at weight 0 in IPVS. Connections fail only from
the pods of that node.

This compares the dumps with each other where the input lacks the Service's EndpointSlices. With
those, `node-rules-stale` says which node is right. Different backends are reported only against
a majority of the nodes. An address that a saved list of Services lacks is taken to be deleted.

Read kube-proxy's log on the node, then restart it there.
"""

import re
from collections.abc import Container, Iterator, Mapping

from msgspec import Struct

from auditor.api import Assumes, Cluster, Field, Finding, Label, Level, rule
from auditor.findings.wording import listing
from auditor.model.cluster import grouped
from auditor.network.node_dump.delivery import Delivery, Handling, ServiceProxy
from auditor.network.node_dump.frontends import Frontend, all_frontends, socket_text
from auditor.network.node_dump.staleness import as_far_as_whole, service_proxies
from auditor.network.node_dump.unlisted import unlisted_frontends

_ANOTHER_TIME = r"(?<![a-z])(before|after|old|backup|bak)(?![a-z])"
_TOGETHER = Assumes("the dumps were saved at one time")
_NO_ZONES = Assumes("the Service does not keep traffic within a zone")


class _Difference(Struct, frozen=True):
    """`fate` is what happens on `node`; `other` delivers, at `works`."""

    frontend: Frontend
    node: str
    fate: str
    at: Field
    other: str
    works: Field
    handling: Handling


@rule("node-rules-differ", level=Level.WARNING)
def check(cluster: Cluster) -> Iterator[Finding]:
    proxies = [
        proxy
        for name, proxy in service_proxies(cluster).items()
        if proxy.is_seen and not re.search(_ANOTHER_TIME, name)
    ]
    frontends = unlisted_frontends(cluster) if len(proxies) > 1 else []
    if all_frontends(cluster):
        # What a saved list of Services lacks has been deleted, and the node without it is right.
        saved = set(cluster.services)
        frontends = [frontend for frontend in frontends if frontend.service in saved]
    cut = {p for p in proxies if p.ipvs and not as_far_as_whole(p.ipvs, frontends).complete}
    found = [
        difference
        for frontend in frontends
        if not frontend.local
        for difference in _differences(frontend, {p: p.deliver(frontend) for p in proxies}, cut)
    ]
    for node, own in grouped(found, lambda each: each.node).items():
        if sum(each.handling is Handling.NO_RULE for each in own) > max(1, len(frontends) // 3):
            continue  # it is an excerpt, or of another cluster
        first, more = own[0], len(own) - 1
        yield Finding(
            f"on {node}, {first.frontend} {first.fate}, unlike on {first.other}"
            + f"; {more} more differ{'s' * (more == 1)}" * bool(more),
            at=Label(first.at, f"on {node}"),
            related=[
                Label(first.works, f"on {first.other}"),
                *(Label(each.at, f"{each.frontend} {each.fate}") for each in own[1:4]),
            ],
            help=f"read kube-proxy's log on {node}; "
            "`kubectl get services,endpointslices -A -o yaml` shows which node is right",
            unless=[_TOGETHER, *[_NO_ZONES] * all(each.handling is Handling.SENT for each in own)],
        )


def _differences(
    frontend: Frontend, ways: Mapping[ServiceProxy, Delivery], cut: Container[ServiceProxy]
) -> Iterator[_Difference]:
    sending = [proxy for proxy, way in ways.items() if way.handling is Handling.SENT]
    if not sending:
        return
    usual = max(grouped(sending, lambda proxy: frozenset(ways[proxy].shares)).values(), key=len)
    right, is_majority = ways[usual[0]], len(usual) * 2 > len(ways)
    for proxy, way in ways.items():
        if way.handling is Handling.NO_RULE and proxy not in cut:
            fate = "has no rule"
        elif way.handling is Handling.REFUSED and _should_send(proxy, way, right):
            fate = "is refused"
        elif way.handling is Handling.SENT and is_majority and not frontend.may_be_narrowed:
            strange = [socket for socket in way.shares if socket not in right.shares]
            # Where a node has more than the others, they may keep to their zone.
            if not strange or right.shares.keys() <= way.shares.keys():
                continue
            fate = f"goes to {listing(map(socket_text, strange))}"
        else:
            continue
        yield _Difference(
            frontend, proxy.dump.name, fate, way.at, usual[0].dump.name, right.at, way.handling
        )


def _should_send(proxy: ServiceProxy, way: Delivery, right: Delivery) -> bool:
    """Under the internal Local policy a node without a pod refuses too, which IPVS does not say."""
    if proxy.mode == "ipvs":
        return not right.shares.keys().isdisjoint(way.drained)
    return "no local endpoints" not in way.comment
