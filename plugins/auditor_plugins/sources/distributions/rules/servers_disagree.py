"""A k3s or RKE2 server has other network settings than the one that it joins.

A joining server compares its ranges, its DNS settings and a few switches with the cluster's. If one
differs, it stops with "critical configuration value mismatch". It inherits none of them, so leaving
one out asks for the default. Servers on an external datastore do not compare.

Give every server the same values. Two files count as one cluster's if the `server` of one is an
address of the other, or if they share a `tls-san`.
"""

import re
from collections.abc import Iterator

from auditor.api import Assumes, Cluster, Finding, Label, Level, rule
from auditor.findings.wording import listing
from auditor.model.addresses import parse_address, parse_network
from auditor_plugins.sources.distributions.k3s import Options, Server

_DEFAULTS = {
    "cluster-cidr": "10.42.0.0/16",
    "service-cidr": "10.43.0.0/16",
    "cluster-domain": "cluster.local",
    "flannel-backend": "vxlan",
    "flannel-ipv6-masq": "false",
    "disable-network-policy": "false",
    "disable-cloud-controller": "false",
}
# For a node whose first address is IPv6.
_IPV6_DEFAULTS = _DEFAULTS | {"cluster-cidr": "fd00:42::/56", "service-cidr": "fd00:43::/112"}
_ADDRESSES = ("tls-san", "node-ip", "node-name", "advertise-address")
# An agent passes over the options of a server, so only its file's name may show what it is.
_OF_AGENT = r"agent|worker"


@rule("k3s-servers-disagree", level=Level.ERROR, family="addressing")
def check(cluster: Cluster) -> Iterator[Finding]:
    servers = cluster.facts(Server)
    firsts = [each.options for each in servers if not each.options["server"]]
    for server in servers:
        own = server.options
        if not own["server"] or own["datastore-endpoint"] or re.search(_OF_AGENT, server.path):
            continue
        joined = [first for first in firsts if _joins(own, first)]
        differences = [_differences(own, first) for first in joined]
        if joined and all(differences):
            names, first = differences[0], joined[0]
            labels = [Label(own[name], "differs") for name in names if own[name]]
            yield Finding(
                "this server will be refused when it joins: it disagrees with the first on "
                + listing(f"`{name}`" for name in names),
                at=labels[0] if labels else Label(own["server"], "joins with the defaults"),
                related=[Label(first[name], "on the first") for name in names if first[name]],
                help="give every server the same values",
                unless=[Assumes("both run as servers, and no flag overrides these files")],
            )


def _joins(own: Options, first: Options) -> bool:
    host = re.sub(r"^\w+://|:\d+/?$", "", own["server"].text)
    addresses = {word for name in _ADDRESSES for word in first.words(name)}
    return not (addresses - {"localhost", "127.0.0.1"}).isdisjoint([host, *own.words("tls-san")])


def _differences(own: Options, first: Options) -> list[str]:
    names = [*_DEFAULTS, "cluster-dns"]
    values = {name: (_value(own, name), _value(first, name)) for name in names}
    differ = [name for name, (one, other) in values.items() if one and other and one != other]
    return [name for name in differ if own[name] or first[name]]


def _value(options: Options, name: str) -> list[str]:
    """Empty if it is not known."""
    written = options[name]
    if any(each.unresolved for each in (written, *written)):
        return []
    if words := options.words(name) or written.text.split():
        return [str(parse_address(word) or parse_network(word) or word.lower()) for word in words]
    if name in _DEFAULTS:
        is_ipv6 = any(":" in first for first in options.words("node-ip")[:1])
        return [(_IPV6_DEFAULTS if is_ipv6 else _DEFAULTS)[name]]
    # The tenth address of each service range; older releases took only the first range.
    ranges = [parse_network(text) for text in _value(options, "service-cidr")]
    only = ranges[0] if len(ranges) == 1 else None
    return [str(only[10])] if only and only.num_addresses > 10 else []
