"""A NetworkPolicy has a value that fits the schema but that the API server refuses.

A quoted port is read as a name. A peer is an `ipBlock` or selectors, never both or neither, and an
`except` range lies within its `cidr`. The policy is not created or not updated, so what it should
allow stays cut off, and what it should deny stays open.

Write the value as the finding shows it.
"""

from collections.abc import Iterator

from auditor.api import Cluster, Field, Finding, Level, Resource, rule
from auditor.model.addresses import parse_network
from auditor_rules.schema import values
from auditor_rules.schema.values import PROTOCOLS, refusal, refused

_SELECTORS = ("podSelector", "namespaceSelector")


@rule("policy-value-invalid", level=Level.ERROR, admission=True)
def check(cluster: Cluster) -> Iterator[Finding]:
    for policy in cluster.of_kind("NetworkPolicy", "networking.k8s.io"):
        yield from refused(cluster, policy, _policy_refusals)


def _policy_refusals(_: Cluster, policy: Resource) -> Iterator[Finding]:
    spec = policy.spec
    for kind in spec["policyTypes"]:
        yield from values.choice(kind, ("Ingress", "Egress"), "policyTypes")
    if len(kinds := list(spec["policyTypes"])) > 2:
        yield refusal(kinds[2], "it has more than two `policyTypes`", "name each once")
    yield from values.label_selector(spec["podSelector"])
    for direction, side in (("ingress", "from"), ("egress", "to")):
        for entry in spec[direction]:
            for port in entry["ports"]:
                yield from _port(port)
            for peer in entry[side]:
                yield from _peer(peer)


def _port(entry: Field) -> Iterator[Finding]:
    first, last = entry["port"], entry["endPort"]
    yield from values.choice(entry["protocol"], PROTOCOLS)
    yield from values.port_number(first)
    yield from values.port_name(first)
    yield from values.port_number(last)
    if last.integer is None or first.unresolved:
        return
    if first.integer is None:
        yield refusal(last, "`endPort` needs a numeric `port`", "start the range with a number")
    elif last.integer < first.integer:
        cause = f"the ports {first.text} to {last.text} run backwards"
        yield refusal(last, cause, "swap them", other=first)


def _peer(peer: Field) -> Iterator[Finding]:
    block, selectors = peer["ipBlock"], [peer[key] for key in _SELECTORS if peer[key]]
    if block and selectors:
        cause = "a peer has both an `ipBlock` and a selector"
        yield refusal(block.key, cause, "make them two list items", other=selectors[0].key)
    elif (
        not block and not selectors and {key for key, _ in peer.items()} <= {*_SELECTORS, "ipBlock"}
    ):
        yield refusal(peer, "a peer is empty", "write `podSelector: {}` for all of the namespace")
    for selector in selectors:
        yield from values.label_selector(selector)
    yield from values.network(block["cidr"])
    whole = parse_network(block["cidr"].text)
    for field in block["except"]:
        yield from values.network(field)
        part = parse_network(field.text)
        if whole and part and not (part[0] in whole and part.prefixlen > whole.prefixlen):
            cause = f"the exception {part} is not a part of {whole}"
            yield refusal(field, cause, "except only smaller ranges within it", other=block["cidr"])
