"""The filter table as `iptables -vL` lists it. Without `-v`, a listing hides the interfaces."""

import re

from auditor.model.addresses import as_cidr, parse_network
from auditor.model.filter_rules import PROTOCOLS, FilterRule, Jump
from auditor_plugins.sources.dumps.drafts import ChainDraft, TableDraft
from auditor_plugins.sources.dumps.iptables import filter_hook
from auditor_plugins.sources.dumps.iptables_rules import read_rule
from auditor_plugins.sources.dumps.sessions import commands

_CHAIN = r"Chain (\S+) \((?:policy (ACCEPT|DROP) \d.*|\d+ references)\)"
_HEADER = r"(num +)?pkts +bytes +target .*"
_ROW = r"(?:\d+[KMGT]? +){2,3}(?:([^\s\d]\S*) +)?(\S+) +--" + r" +(\S+)" * 4 + "(.*)"
_OTHER_TABLE = r"(-t|--table) *(nat|mangle|raw|security)\b"
_BETWEEN_CHAINS = r"^```|^(?!\d).*\bip6?tables\b"  # a fence, a prompt or a warning
_ANY = ("all", "0", "any", "*", "anywhere", "0.0.0.0/0", "::/0")
_NOT_UNDERSTOOD = "-m unread"
# What follows the columns, and the option that it stands for.
_DETAILS = (
    (r"/\* ([^\"\\]*?) \*/", r'-m comment --comment "\1"'),
    (r"/\*.*?\*/|reject-with \S+", ""),
    (r"(! )?(?:ct)?state ([A-Z,]+)", r"-m conntrack \1--ctstate \2"),
    (r"mark match (!) ?(0x\S+)", r"-m mark ! --mark \2"),
    (r"mark match (0x\S+)", r"-m mark --mark \1"),
    (r"(?:tcp|udp|sctp) dpts?:([\d:]+)", r"-m tcp --dport \1"),
    (r"multiport dports ([\d:,]+)", r"-m multiport --dports \1"),
)


def read_table(lines: list[str], file_name: str) -> list[TableDraft]:
    """Nothing, unless the lines hold one listing of that table or of its FORWARD chain."""
    lines = _without_other_commands(lines)
    text = "\n".join([file_name, *lines])
    if re.search(_OTHER_TABLE, text):
        return []
    family = "ip6" if re.search(r"ip6tables| ::/0 ", text) else "ip"
    backend = next((name for name in ("legacy", "nft") if name in file_name), "")
    table, name = TableDraft(family, "filter", "iptables", backend), ""
    headers = 0
    for number, line in enumerate(map(str.strip, lines), 1):
        if heading := re.fullmatch(_CHAIN, line):
            if (name := heading[1]) in table.chains:
                return []
            hook = filter_hook(name, drops=heading[2] == "DROP") if heading[2] else None
            table.chains[name] = ChainDraft([number], [], hook)
        elif re.fullmatch(_HEADER, line):
            headers += 1
        elif name and (row := re.fullmatch(_ROW, line)):
            table.chains[name].add(_rule(name, *row.groups("")), number)
        elif name and line and not re.search(_BETWEEN_CHAINS, line):
            table.chains[name].complete = False
    hooked = {name for name, chain in table.chains.items() if chain.hook}
    if headers != len(table.chains) or hooked not in ({"FORWARD"}, {"INPUT", "FORWARD", "OUTPUT"}):
        return []
    # A listing has no end mark, so only a jump shows that a chain was left out.
    for chain in list(table.chains.values()):
        for rule, at in chain.numbered():
            if any(isinstance(action, Jump) for action in rule.actions):
                table.chains.setdefault(rule.target, ChainDraft([at], [], complete=False))
    return [table]


def _without_other_commands(lines: list[str]) -> list[str]:
    """Of a pasted session. Their lines stay, blank, so that each keeps its number."""
    kept = [""] * len(lines)
    for command in commands(lines):
        own = lines[command.lines.start : command.lines.stop]
        is_listing = any(line.lstrip().startswith("Chain ") for line in own)
        if is_listing and not re.search(_OTHER_TABLE, command.text):
            if re.search(r"\| *(head|e?grep)\b", command.text):
                own[-1] = "..."  # its last chain may go on
            kept[command.lines.start : command.lines.stop] = own
    return kept


def _rule(chain: str, target: str, *columns: str) -> FilterRule:
    *cells, details = columns
    words = [f"-A {chain}"]
    for option, cell in zip(("-p", "-i", "-o", "-s", "-d"), cells, strict=True):
        value = cell.removeprefix("!")
        if cell in _ANY:
            continue
        # Without `-n`, an address may be given as a host's name.
        is_read = option in ("-i", "-o") or value in PROTOCOLS or value.isdecimal()
        is_read = is_read or parse_network(as_cidr(value)) is not None
        words.append(f"{'! ' * (cell != value)}{option} {value}" if is_read else _NOT_UNDERSTOOD)
    jump = "-g" if "[goto]" in details else "-j"
    details = details.replace("[goto]", "").strip()
    while details:
        known = ((re.match(rf"(?:{shown})(?: +|$)", details), option) for shown, option in _DETAILS)
        match, option = next((each for each in known if each[0]), (None, _NOT_UNDERSTOOD))
        words.append(match.expand(option) if match else option)
        details = details[match.end() :] if match else ""
    return read_rule(" ".join(filter(None, [*words, target and f"{jump} {target}"])))[1]
