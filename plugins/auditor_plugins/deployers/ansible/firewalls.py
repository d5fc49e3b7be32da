"""What the `ufw`, `firewalld` and `iptables` tasks of one node come to."""

from collections.abc import Collection, Iterator, Sequence

from auditor.api import Gap, settings
from auditor.model.addresses import as_cidr, parse_network
from auditor.model.addressing import PortRange
from auditor.model.host_firewalls import OTHER_PROTOCOL, PLAIN_SERVICES, OpenPorts, ZoneFirewall
from auditor_plugins.deployers.ansible.calls import Call


def facts(calls: Sequence[Call], meddled: Collection[str]) -> Iterator[object]:
    """A rule that may not be added is taken to be there, and a firewall that may be off is off."""
    for module, read in (("ufw", _ufw), ("firewalld", _firewalld), ("iptables", _iptables)):
        if own := [call for call in calls if call.module == module]:
            yield from (
                [_gap(own[0], "other tasks change it too")] if module in meddled else read(own)
            )


def _gap(call: Call, why: str) -> Gap:
    reason = f"{call.module}'s rules are not evaluated: {why}"
    return Gap(f"Task/{call.name}", reason, at=call.at, kinds=frozenset(), advisory=True)


def _ports(text: str) -> list[PortRange | None]:
    return list(map(PortRange.parse, text.replace(":", "-").split(",")))


def _ufw(calls: Sequence[Call]) -> Iterator[object]:
    switches = [call for call in calls if call.text("state").text not in ("", "reloaded")]
    if not switches or switches[-1].text("state").text != "enabled" or switches[-1].turn.doubt:
        return
    policies = {
        call.text("direction").text or "incoming": call
        for call in calls
        if call.written("default", "policy")
    }
    allowing = [call for call in calls if call.text("rule").text not in ("", "deny", "reject")]
    routing = [call for call in allowing if call.argument("route").value]
    if (routed := policies.get("routed")) and not (routing or routed.turn.doubt):
        policy = routed.text("default", "policy")
        if word := {"allow": "ACCEPT", "deny": "DROP", "reject": "REJECT"}.get(policy.text):
            at = policy.with_value(word)
            yield settings.FIREWALL_DROPS_FORWARD.claim(word != "ACCEPT", at, "ufw")
    incoming = policies.get("incoming")
    if incoming and incoming.text("default", "policy").text not in ("deny", "reject"):
        return
    for protocol, other in OTHER_PROTOCOL.items():
        ports = [
            each
            for call in allowing
            if call not in routing and call.text("direction").text not in ("out", "outgoing")
            if call.text("proto", "protocol").text != other
            and call.text("name", "app").text != "OpenSSH"
            if (port := call.text("to_port", "port").text) not in ("ssh", "http", "https")
            for each in _ports(port)
        ]
        # A rule without a port may be the one that admits the other nodes.
        if None not in ports:
            yield OpenPorts("ufw", switches[-1].at, protocol, tuple(filter(None, ports)))


def _firewalld(calls: Sequence[Call]) -> Iterator[object]:
    adding = [call for call in calls if call.text("state").text not in ("disabled", "absent")]
    if not adding or all(call.turn.doubt for call in adding):
        return
    sources = [call for call in adding if call.written("source")]
    networks = [parse_network(as_cidr(call.text("source").text)) for call in sources]
    unread = ("rich_rule", "interface", "target", "protocol", "masquerade", "forward")
    if None in networks or any(call.written(*unread) for call in adding):
        yield _gap(adding[0], "only known ports, services and sources are")
        return
    pairs = zip(sources, networks, strict=True)
    trusted = tuple(each for call, each in pairs if each and call.text("zone").text == "trusted")
    yield ZoneFirewall("firewalld", adding[0].at, trusted)
    opened = [call.text("port").text for call in adding if call.written("port")]
    services = [call.text("service").text for call in adding if call.written("service")]
    for protocol, other in OTHER_PROTOCOL.items():
        own = (p.removesuffix(f"/{protocol}") for p in opened if not p.endswith(f"/{other}"))
        ports = list(map(PortRange.parse, own))
        if None not in ports and all(name.startswith(PLAIN_SERVICES) for name in services):
            known = tuple(filter(None, ports))
            yield OpenPorts("firewalld", adding[0].at, protocol, known, trusted)


def _iptables(calls: Sequence[Call]) -> Iterator[object]:
    forward = [call for call in calls if call.text("chain").text not in ("INPUT", "OUTPUT")]
    policies = [call for call in forward if call.written("policy")]
    if not policies or policies[-1].turn.doubt or policies[-1].text("chain").text != "FORWARD":
        return
    policy = policies[-1].text("policy")
    if policy.text == "DROP" and len(forward) > len(policies):
        yield _gap(policies[-1], "it has forward rules of its own")
    elif policy.text in ("ACCEPT", "DROP"):
        yield settings.FIREWALL_DROPS_FORWARD.claim(policy.text == "DROP", policy, "iptables")
