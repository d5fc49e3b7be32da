"""The output of `iptables-save` and `iptables -S`, for either family and backend."""

import posixpath
import re

from auditor.model.rulesets import Hook
from auditor_plugins.sources.dumps import excerpts
from auditor_plugins.sources.dumps.drafts import ChainDraft, Shared, TableDraft
from auditor_plugins.sources.dumps.iptables_rules import read_rule

_PRIORITIES = {"raw": -300, "mangle": -150, "nat": -100, "filter": 0, "security": 50}
_BUILT_IN = ("PREROUTING", "INPUT", "FORWARD", "OUTPUT", "POSTROUTING")
# `iptables -S` does not name its table, but each has its own built-in chains.
_TABLES_BY_HOOKS = {
    "FORWARD": "filter",
    "FORWARD INPUT OUTPUT": "filter",
    "OUTPUT PREROUTING": "raw",
    "INPUT OUTPUT POSTROUTING PREROUTING": "nat",
    "OUTPUT POSTROUTING PREROUTING": "nat",
    "FORWARD INPUT OUTPUT POSTROUTING PREROUTING": "mangle",
}


def read_tables(lines: list[str], path: str, shared: Shared) -> list[TableDraft]:
    """The last of `lines` is what follows the last line end, and so may be half a rule."""
    reader = _Reader(posixpath.basename(path))
    known = shared.iptables_rules
    for number, line in enumerate(lines, 1):
        if line not in known:
            line = line.strip()
            if line.startswith("["):
                line = line.partition("] ")[2]
            if reader.table is None and excerpts.take_run_together(reader.loose, line, number):
                continue
            if not line.startswith("-A "):
                reader.read(line, number)
                continue
            if line not in known:
                known[line] = read_rule(line)
        table = reader.table or reader.loose
        if number == len(lines):
            table.cut_at = number
            break
        name, rule = known[line]
        chain = table.chains.get(name) or table.chains.setdefault(name, ChainDraft([number], []))
        chain.add(rule, number)
        table.garbled_at = reader.unread_line
    if reader.table and lines[-1].lstrip().startswith("-"):
        reader.table.cut_at = len(lines)
    reader.close(len(lines))
    return reader.tables or list(excerpts.sort_into_tables(reader.loose))


def filter_hook(chain: str, *, drops: bool) -> Hook:
    return Hook(chain.lower(), _PRIORITIES["filter"], False, drops)


class _Reader:
    """Follows the lines that are not rules. `loose` takes the rules outside any table."""

    def __init__(self, file_name: str) -> None:
        self.tables: list[TableDraft] = []
        self.table: TableDraft | None = None
        self.unread_line = 0
        self._family = "ip6" if re.search(r"ip6|v6", file_name) else "ip"
        self._named_backend = next((name for name in ("legacy", "nft") if name in file_name), "")
        self._backend = self._named_backend
        self._policies: dict[str, str] = {}
        self.loose = TableDraft(self._family, "", "iptables", self._backend)

    def read(self, line: str, number: int) -> None:
        if line.startswith(":") and self.table:
            name, _, rest = line[1:].partition(" ")
            self._declare(self.table, name, rest.partition(" ")[0], number)
        elif line[:1] == "*" and line[1:] in _PRIORITIES:
            self._open(line[1:], number)
        elif line == "COMMIT" and self.table:
            self.table.garbled_at = self.unread_line
            self.close(0)
        elif match := re.fullmatch(r"-P (\w+) (\w+)( -c \d+ \d+)?", line):
            table = self.table
            if table is None or len(table.chains) > len(self._policies) or match[1] in table.chains:
                table = self._open("", number)
            self._declare(table, match[1], match[2], number)
        elif line.startswith("-N ") and self.table:
            self._declare(self.table, line[3:], "-", number)
        elif command := re.search(
            r"\bip(6?)tables(?:-(legacy|nft))?(?:-save| .*-S| --list-)", line
        ):
            if "Warning" not in line:
                self.close(number)
                self._note_command(command, line)
        elif line and not line.startswith("#"):
            self.unread_line = self.unread_line or number

    def close(self, number: int) -> None:
        """`number` is 0 where the table is known to end."""
        table, self.table = self.table, None
        if table is None:
            return
        if table.name:
            table.cut_at = number
        else:
            table.name = _TABLES_BY_HOOKS.get(" ".join(sorted(self._policies)), "")
            if excerpts.breaks_off(table):
                table.cut_at = number
        if not table.name:
            return
        if table.cut_at:
            excerpts.mark_incomplete(table)
        for name in table.chains.keys() & _BUILT_IN:
            chain, policy = table.chains[name], self._policies.get(name)
            priority, drops = _PRIORITIES[table.name], policy == "DROP"
            chain.hook = Hook(name.lower(), priority, table.name == "nat", drops)
            # Without its policy, nothing says what becomes of a packet at its end.
            chain.complete &= policy is not None or table.name != "filter"
        excerpts.supply_stock_chains(table)
        self.tables.append(table)

    def _open(self, name: str, number: int) -> TableDraft:
        self.close(number)
        self.table = TableDraft(self._family, name, "iptables", self._backend)
        self._policies, self.unread_line = {}, 0
        return self.table

    def _declare(self, table: TableDraft, name: str, policy: str, number: int) -> None:
        table.chains.setdefault(name, ChainDraft([number], []))
        if policy in ("ACCEPT", "DROP"):
            self._policies[name] = policy

    def _note_command(self, command: re.Match[str], line: str) -> None:
        """A header or a pasted prompt. From 1.8.3 to 1.8.7 both backends write the same header."""
        self._family = self.loose.family = "ip6" if command[1] else "ip"
        if command[2] or "nf_tables" in line:
            self._backend = command[2] or "nft"
        elif "Generated by" not in line:
            self._backend = self._named_backend
        elif not re.search(r" v1\.8\.[3-7]\b", line):
            self._backend = "legacy"
