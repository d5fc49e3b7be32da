"""What can be made of iptables rules that were cut off, trimmed by hand or picked with grep."""

import re
from collections.abc import Iterator

from auditor_plugins.sources.dumps.drafts import ChainDraft, TableDraft
from auditor_plugins.sources.dumps.iptables_rules import read_rule

_BALANCING = ("KUBE-SVC-", "KUBE-SVL-", "KUBE-XLB-")
_NEVER_EMPTY = (*_BALANCING, "KUBE-SEP-", "KUBE-FORWARD")
_ONLY_IN_NAT = (*_BALANCING, "KUBE-SEP-", "KUBE-EXT-", "KUBE-FW-", "KUBE-MARK-", "KUBE-NODEPORTS")
_ONLY_IN_FILTER = ("KUBE-EXTERNAL-SERVICES", "KUBE-PROXY-FIREWALL")
_CALICO_POLICY_CHAINS = ("cali-from-wl-dispatch", "cali-to-wl-dispatch", "cali-fw-", "cali-tw-")
_ADMITTED_BY_CALICO = (
    "-m conntrack --ctstate RELATED,ESTABLISHED -j ACCEPT",
    "-j MARK --set-xmark 0x10000/0x10000",
)
_WHOLE_RULE = r".*? -j [A-Z][A-Z0-9-]*(?: --[a-z-]+ [^\s`]+)*"
_MARKING = {
    "KUBE-MARK-MASQ": ("-j MARK --set-xmark 0x4000/0x4000",),
    "KUBE-MARK-DROP": ("-j MARK --set-xmark 0x8000/0x8000",),
}


def supply_stock_chains(table: TableDraft) -> None:
    """No running node has these chains without rules, and what they do is known."""
    if table.name == "nat" and table.chains:
        for name, texts in _MARKING.items():
            _supply(table, name, texts)
        _supply_endpoints(table)
    elif calico := table.chains.get("cali-FORWARD"):
        for name in [name for name in table.chains if name.startswith(_CALICO_POLICY_CHAINS)]:
            _supply(table, name, _ADMITTED_BY_CALICO)
        if not any(re.search(" -[io] ", rule.text) for rule in calico.rules):
            # The rules for pods' interfaces have been left out.
            calico.complete = False


def _supply_endpoints(table: TableDraft) -> None:
    """If all their chains are left out, the comments of 1.24 and later still name the endpoints."""
    if any(name.startswith("KUBE-SEP-") and chain.rules for name, chain in table.chains.items()):
        return
    for chain in list(table.chains.values()):
        for rule, line in chain.numbered():
            socket = rule.comment.partition(" -> ")[2]
            if socket and rule.target.startswith("KUBE-SEP-"):
                table.chains[rule.target] = ChainDraft([line], [])
                _supply(table, rule.target, (f"-j DNAT --to-destination {socket}",))


def _supply(table: TableDraft, name: str, texts: tuple[str, ...]) -> None:
    """The rules are placed on the chain's line, or else on the table's first."""
    chain = table.chains.get(name)
    if not (chain and chain.rules):
        line = (chain or next(iter(table.chains.values()))).lines[0]
        rules = [read_rule(f"-A {name} {text}")[1] for text in texts]
        table.chains[name] = ChainDraft([line] * (len(rules) + 1), rules)


def breaks_off(table: TableDraft) -> bool:
    """`iptables -S` prints no end mark, so only the shape of kube-proxy's chains shows a cut."""
    if any(name.startswith(_NEVER_EMPTY) and not c.rules for name, c in table.chains.items()):
        return True
    name = _last_filled(table)
    if name is None or table.name != "nat":
        return False
    rule = table.chains[name].rules[-1]
    leads_on = rule.target.startswith(_ONLY_IN_NAT) and rule.target != "KUBE-NODEPORTS"
    if name == "KUBE-SERVICES":
        return leads_on
    is_preamble = rule.target == "KUBE-MARK-MASQ" or "--rcheck" in rule.text
    is_open = rule.chance is not None or is_preamble or rule.target.startswith("KUBE-SVC-")
    return is_open and name.startswith((*_BALANCING, "KUBE-SEP-"))


def mark_incomplete(table: TableDraft) -> None:
    """Rules are printed chain by chain, so those before the last one seen are whole."""
    last, passed = _last_filled(table), False
    for name, chain in table.chains.items():
        passed |= last in (name, None)
        may_be_empty = not passed and (table.name, name) != ("nat", "PREROUTING")
        chain.complete = name != last and (bool(chain.rules) or may_be_empty)


def _last_filled(table: TableDraft) -> str | None:
    filled = (name for name, chain in table.chains.items() if chain.rules)
    return max(filled, key=lambda name: table.chains[name].lines[-1], default=None)


def take_run_together(loose: TableDraft, line: str, number: int) -> bool:
    """Whether it has rules among prose or one after another, as a tracker may leave them."""
    if "-A KUBE-" not in line[1:]:
        return False
    for part in re.split(r"(?=-A KUBE-)", line)[1:]:
        if match := re.match(_WHOLE_RULE, part):
            name, rule = read_rule(match[0])
            loose.chains.setdefault(name, ChainDraft([number], [])).add(rule, number)
    return True


def _supply_jumps(table: TableDraft) -> None:
    """These rules name no Service, so `grep` leaves them out."""
    chains = table.chains
    for name in [name for name in chains if name.startswith("KUBE-EXT-")]:
        comments = [rule.comment for rule in chains[name].rules]
        if any(comment.startswith("masquerade traffic for ") for comment in comments):
            _supply_jump(table, name, "", name.replace("EXT", "SVC", 1))
        elif (local := name.replace("EXT", "SVL", 1)) in chains:
            _supply_jump(table, name, "", local)
    if "KUBE-NODEPORTS" in chains:
        _supply_jump(table, "KUBE-SERVICES", "-m addrtype --dst-type LOCAL ", "KUBE-NODEPORTS")


def _supply_jump(table: TableDraft, name: str, matches: str, target: str) -> None:
    if target not in table.chains:
        return
    line = table.chains[target].lines[0]
    chain = table.chains.setdefault(name, ChainDraft([line], [], complete=False))
    if all(rule.target != target for rule in chain.rules):
        chain.add(read_rule(f"-A {name} {matches}-j {target}")[1], line)


def sort_into_tables(loose: TableDraft) -> Iterator[TableDraft]:
    """kube-proxy's rules for Services. Any other rule means nothing without those around it."""
    tables: dict[str, TableDraft] = {}
    for name, chain in loose.chains.items():
        for rule, line in chain.numbered():
            if name.startswith(_ONLY_IN_FILTER) or name == "KUBE-SERVICES":
                home = "nat" if rule.target.startswith(_ONLY_IN_NAT) else "filter"
            elif name.startswith(_ONLY_IN_NAT) and not rule.text.endswith("ACCEPT"):
                home = "nat"
            else:
                continue
            new = TableDraft(loose.family, home, loose.tool, loose.backend, is_excerpt=True)
            chains = tables.setdefault(home, new).chains
            chains.setdefault(name, ChainDraft([line], [], complete=False)).add(rule, line)
    for table in tables.values():
        supply_stock_chains(table)
        _supply_jumps(table)
        yield table
