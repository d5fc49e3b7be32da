"""The output of `nft list ruleset`."""

import re
from collections.abc import Iterator

from auditor.model.filter_rules import Elements, Jump, Pattern, Verdict
from auditor.model.rulesets import Hook
from auditor_plugins.sources.dumps.drafts import ChainDraft, Shared, TableDraft
from auditor_plugins.sources.dumps.nft_rules import (
    read_element,
    read_row,
    read_rule,
    split_elements,
)

_PRIORITIES = {
    "raw": -300,
    "mangle": -150,
    "dstnat": -100,
    "filter": 0,
    "security": 50,
    "srcnat": 100,
}
_HOOK = r"type (\w+) hook (\w+) .*?priority ([a-z]*) ?([+-]? ?\d{1,10})? ?;"
_Lines = Iterator[tuple[int, str]]


def read_tables(text_lines: list[str], shared: Shared) -> list[TableDraft]:
    tables = []
    lines = _significant(text_lines)
    for _, line in lines:
        if match := re.fullmatch(r"table (?:(\w+) )?(\S+) \{", line):
            table = TableDraft(match[1] or "ip", match[2], "nft", "nft")
            if not _read_table(table, lines, shared):
                table.cut_at = len(text_lines)
            if table.family in ("ip", "ip6", "inet"):
                tables.append(table)
    return tables


def _significant(lines: list[str]) -> _Lines:
    """Without handles and counters, in which nodes differ, nor a last line that may be cut."""
    for number, line in enumerate(lines, 1):
        line = line.strip()
        if "#" in line:
            line = re.sub(r"^#.*| # (handle \d+|progname \S+)$", "", line)
        if "counter packets" in line:
            line = re.sub(r"counter packets \d+ bytes \d+", "counter", line)
        if line and (number < len(lines) or line == "}"):
            yield number, line


def _read_table(table: TableDraft, lines: _Lines, shared: Shared) -> bool:
    """Whether its end was reached."""
    for number, line in lines:
        if line == "}":
            return True
        kind, _, name = line.removesuffix(" {").partition(" ")
        if not line.endswith("{"):
            if kind not in ("comment", "flags"):
                table.garbled_at = table.garbled_at or number
        elif kind == "chain":
            chain = table.chains[name] = ChainDraft([number], [])
            chain.complete = _read_chain(chain, lines, shared)
        elif (elements := _read_set(lines, shared)) and kind in ("set", "map"):
            table.sets[name] = elements
    return False


def _read_chain(chain: ChainDraft, lines: _Lines, shared: Shared) -> bool:
    known = shared.nft_rules
    for number, line in lines:
        if line == "}":
            return True
        if line.startswith(("type ", "policy ")):
            chain.hook = _hook(line, chain.hook)
            chain.lines[0] = number
        elif not line.startswith("comment "):
            line = line if line in known else _until_closed(line, lines)
            chain.add(known.get(line) or known.setdefault(line, read_rule(line)), number)
    return False


def _until_closed(first: str, lines: _Lines) -> str:
    """A rule, whose sets may run over several lines."""
    parts, depth = [first], first.count("{") - first.count("}")
    while depth > 0 and (line := next(lines, (0, ""))[1]):
        parts.append(line)
        depth += line.count("{") - line.count("}")
    return " ".join(parts) + " }" * depth


def _hook(line: str, earlier: Hook | None) -> Hook | None:
    drops = "policy drop" in line
    match = re.match(_HOOK, line)
    if match is None:
        return earlier and Hook(earlier.name, earlier.priority, earlier.translates, drops)
    priority = _PRIORITIES.get(match[3], 0) + int((match[4] or "0").replace(" ", ""))
    return Hook(match[2], priority, match[1] == "nat", drops)


def _read_set(lines: _Lines, shared: Shared) -> Elements | None:
    """`None` if it is cut off. A set that packets fill is empty for a client not seen before."""
    rows: list[tuple[Pattern, ...]] = []
    actions: list[Verdict | Jump] = []
    numbers: list[int] = []
    listing = dynamic = False
    for number, line in lines:
        if line == "}" and not listing:
            return Elements(tuple(rows), tuple(actions), tuple(numbers))
        dynamic |= line.startswith("flags ") and "dynamic" in line
        listing |= line.startswith("elements = {")
        for item in split_elements(line.removeprefix("elements = ")) if listing else ():
            key, action = read_element(item)
            if not dynamic:
                rows.append(
                    shared.nft_rows.get(key) or shared.nft_rows.setdefault(key, read_row(key))
                )
                actions += [action] if action else []
                numbers.append(number)
        listing &= not line.endswith("}")
    return None
