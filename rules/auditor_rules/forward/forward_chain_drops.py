"""A node's saved rules drop packets that it has to forward for pods.

Each kind of connection is taken through the node's FORWARD chains, with its reply: from pods to
pods and to the outside, and from the outside to node ports. An accept ends only its own chain, so a
drop in any nftables table, or in the other iptables backend, wins. Typically a node port answers
only on the node that runs the pod, while pods time out or get "no route to host".

Accept the pod range as both source and destination in each chain that drops, before the rule that
does. The finding gives the commands, which were tried on a copy of the rules. They last until the
next reboot, so also correct what set the rule: Docker, ufw, firewalld or a file of rules.

It is a warning for rules that are only loaded at boot, for a network plugin that is not known, and
where pods only lose the outside. It is a note if no Service takes the dropped connections.
"""

from collections.abc import Iterator, Sequence
from shlex import quote

from msgspec import Struct
from msgspec.structs import replace

from auditor.api import Assumes, Breaks, Cluster, Finding, Label, Level, NotChecked, rule
from auditor.findings.breaks import Journey
from auditor.findings.wording import listing
from auditor.model.addresses import Network
from auditor.model.cluster import grouped
from auditor.model.conventions import TRUSTING_COMMANDS
from auditor.model.filter_rules import FilterRule, Key, Verdict, network_numbers, one_of
from auditor.model.rulesets import Table
from auditor.network.forwarding import Dataplane
from auditor.network.node_dump.branches import Branch, Place, limit_gap
from auditor.network.node_dump.flows import LEGS, Fate, Flow, Forwarder, legs_of
from auditor.network.node_dump.forwarding import NodeForwarding, node_forwarding

_MAX_CHAINS = 8


@rule("forward-chain-drops", level=Level.ERROR)
def check(cluster: Cluster) -> Iterator[Finding | NotChecked]:
    every = [node for families in node_forwarding(cluster).values() for node in families]
    dropping = [node for node in every if node.flows(Fate.DROPPED)]
    for (commands, *_), nodes in grouped(dropping, _fault).items():
        yield _finding(cluster, nodes, commands)
    past_limits = {
        node: gap
        for node in every
        if (gap := limit_gap(b for passage in node.passages.values() for b in passage.branches))
    }
    for node, gap in past_limits.items():
        yield NotChecked(gap.subject, f"FORWARD on {node.dump}", gap)
    undecided = [
        node
        for node in every
        if not (node in past_limits or node.flows(Fate.DROPPED))
        and (node.flows(Fate.UNKNOWN) or not (node.passages or node.dump.at_boot))
    ]
    for nodes in grouped(undecided, lambda node: node.gap.reason).values():
        first = nodes[0]
        at = first.places(Fate.UNKNOWN)[0].at if first.passages else first.dump.at
        what = f"whether FORWARD lets pod traffic through on {listing(n.dump for n in nodes)}"
        yield NotChecked(first.gap.subject, what, first.gap, at)


def _fault(node: NodeForwarding) -> tuple[tuple[str, ...], object, object]:
    """Equal for nodes that drop the same flows by the same rules, and need the same commands."""
    culprits = tuple((p.table.name, p.chain.name, p.rule) for p in node.places(Fate.DROPPED))
    return accept_commands(node.forwarder), node.flows(Fate.DROPPED), culprits


def _finding(cluster: Cluster, nodes: Sequence[NodeForwarding], commands: Sequence[str]) -> Finding:
    first = nodes[0]
    flows, culprit = first.flows(Fate.DROPPED), first.places(Fate.DROPPED)[0]
    which = "of every kind" if len(flows) == len(Flow) else f"from {_flows(flows)}"
    names = listing(node.dump for node in nodes)
    places = [(node, place) for node in nodes for place in node.places(Fate.DROPPED)]
    labels = [Label(place.at, f"{_verb(place)} them on {node.dump}") for node, place in places]
    is_used = any(_is_used(cluster, flow) for flow in flows)

    def is_dropped(journey: Journey) -> bool:
        passages = (node.passages[leg] for node in nodes for leg in legs_of(journey))
        return any(passage.fate is Fate.DROPPED for passage in passages)

    fates = {node.dump.name: f"drops connections {which}" for node in nodes}
    return Finding(
        f"on {names}, {_culprit(culprit)} {_verb(culprit)} forwarded connections {which}",
        at=labels[0],
        related=labels[1:],
        help=_help(first, commands),
        level=None if is_used else Level.NOTE,
        unless=_doubts(first, is_used=is_used),
        breaks=[Breaks(Dataplane.POD_NETWORK, when=is_dropped, nodes=fates)],
    )


def _is_used(cluster: Cluster, flow: Flow) -> bool:
    if not flow.from_outside:
        return True
    policies = {
        service.spec["externalTrafficPolicy"].text == "Local"
        for service in cluster.services
        if service.type in ("NodePort", "LoadBalancer") or service.spec["externalIPs"]
    }
    if flow is Flow.NODE_PORT_LOCAL:
        return True in policies
    return False in policies or not cluster.services


def _flows(flows: tuple[Flow, ...]) -> str:
    """`pods to A and to B, and from node ports to C`."""
    parts = []
    for outside, alike in grouped(flows, lambda flow: flow.from_outside).items():
        source = "node ports " if outside else "pods "
        parts.append(source + listing(str(flow).removeprefix(source) for flow in alike))
    return ", and from ".join(parts)


def _culprit(place: Place) -> str:
    if place.rule is None:
        return f"the DROP policy of {place.chain.name} in {place.table}"
    chain = place.chain.name
    return f"a rule of {chain}{'' if place.chain.hook else ', below FORWARD,'} in {place.table}"


def _verb(place: Place) -> str:
    return "rejects" if place.rule and Verdict.REJECT in place.rule.actions else "drops"


def _doubts(node: NodeForwarding, *, is_used: bool) -> list[Assumes]:
    if not is_used:
        return [Assumes("a Service that the input does not show takes such connections")]
    if node.dump.at_boot:
        return [
            Assumes(
                "the nodes load these rules, and the network plugin adds its accepts after them"
            )
        ]
    if node.flows(Fate.DROPPED) == (Flow.POD_TO_OUTSIDE,):
        return [Assumes("pods are meant to reach addresses outside the cluster")]
    if not node.forwarder.wiring.plugin.passes_forward:
        return [Assumes("the network plugin leaves forwarding to the kernel")]
    return []


def _help(node: NodeForwarding, commands: Sequence[str]) -> str:
    if commands and not node.dump.at_boot:
        return f"on each of these nodes, run `{' && '.join(commands)}`"
    pods = node.forwarder.wiring.pod_range or "the pod range"
    return f"accept {pods} as both source and destination before this, in every table that drops"


class _Insertion(Struct, frozen=True):
    """Accepts go into a base chain before `position`, or at its end."""

    table: Table
    chain: str
    position: int | None


def accept_commands(forwarder: Forwarder) -> tuple[str, ...]:
    """Shell commands after which no flow is dropped; none if no such commands were found.

    Accepts go as late as they can, so that network policies still apply.
    """
    pods = forwarder.wiring.pod_range
    if pods is None:
        return ()
    commands: list[str] = []
    for _ in range(_MAX_CHAINS):
        dropped = _dropped(forwarder)
        if not dropped:
            return tuple(commands)
        insertion = _insertion(dropped)
        trusting = _with_accepts(forwarder, insertion, pods, Key.SOURCE)
        table = insertion.table.name
        if table in TRUSTING_COMMANDS and not any(
            branch.trail[-1].table.name == table for branch in _dropped(trusting)
        ):
            commands += (command.format(pods) for command in TRUSTING_COMMANDS[table])
            forwarder = trusting
        else:
            commands += _commands(forwarder, insertion, pods)
            forwarder = _with_accepts(forwarder, insertion, pods, Key.SOURCE, Key.DESTINATION)
    return ()


def _dropped(forwarder: Forwarder) -> list[Branch]:
    passages = map(forwarder.passage, LEGS)
    return [branch for p in passages if p.fate is Fate.DROPPED for branch in p.branches]


def _insertion(dropped: list[Branch]) -> _Insertion:
    """Before the first rule of one base chain by way of which anything is dropped."""
    entries = [next(p for p in reversed(branch.trail) if p.chain.hook) for branch in dropped]
    first = entries[0]
    positions = (p.position for p in entries if p[:2] == first[:2] and p.position is not None)
    return _Insertion(first.table, first.chain.name, min(positions, default=None))


def _with_accepts(forwarder: Forwarder, where: _Insertion, pods: Network, *keys: Key) -> Forwarder:
    chain = where.table.chains[where.chain]
    position = len(chain.rules) if where.position is None else where.position
    numbers = network_numbers(pods)
    accepts = [FilterRule("", (one_of(key, numbers),), (Verdict.ACCEPT,)) for key in keys]
    chain = replace(chain, rules=(*chain.rules[:position], *accepts, *chain.rules[position:]))
    changed = replace(where.table, chains={**where.table.chains, chain.name: chain})
    tables = [changed if table is where.table else table for table in forwarder.tables]
    return replace(forwarder, tables=tables)


def _commands(forwarder: Forwarder, where: _Insertion, pods: Network) -> list[str]:
    table, position = where.table, where.position
    six = "6" if pods.version == 6 else ""
    # A table that iptables-nft made must not be changed with nft.
    if table.tool == "nft" and not (table.family != "inet" and where.chain == "FORWARD"):
        verb, index = ("add", "") if position is None else ("insert", f" index {position}")
        start = f"nft {verb} rule {table.family} {quote(table.name)} {quote(where.chain)}{index}"
        return [f"{start} ip{six} {side}addr {pods} accept" for side in "sd"]
    # Plain `iptables` may be either backend on a node that has both.
    has_both = {"legacy", "nft"} <= {other.backend for other in forwarder.tables}
    named = table.backend and (has_both or "legacy" in table.file.path)
    program = f"ip{six}tables-{table.backend}" if named else f"ip{six}tables"
    program += "" if table.name == "filter" else f" -t {quote(table.name)}"
    action = "-A FORWARD" if position is None else f"-I FORWARD {position + 1}"
    return [f"{program} {action} -{side} {pods} -j ACCEPT" for side in "sd"]
