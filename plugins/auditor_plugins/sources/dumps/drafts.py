"""Tables while they are being read, and what the readers of one cluster share."""

from array import array
from collections.abc import Iterator
from dataclasses import dataclass, field

from auditor.model.filter_rules import Elements, FilterRule, Pattern
from auditor.model.rulesets import Chain, DumpFile, Hook, Table, VirtualServer


@dataclass(slots=True)
class Shared:
    """Nodes hold nearly the same rules, so each is parsed and kept only once."""

    iptables_rules: dict[str, tuple[str, FilterRule]] = field(default_factory=dict)
    nft_rules: dict[str, FilterRule] = field(default_factory=dict)
    nft_rows: dict[str, tuple[Pattern, ...]] = field(default_factory=dict)
    chains: dict[tuple[object, ...], Chain] = field(default_factory=dict)
    sockets: dict[str, tuple[int, int | None] | None] = field(default_factory=dict)
    virtual_servers: dict[VirtualServer, VirtualServer] = field(default_factory=dict)


@dataclass(slots=True)
class ChainDraft:
    """`lines` starts with that of the chain itself."""

    lines: list[int]
    rules: list[FilterRule]
    hook: Hook | None = None
    complete: bool = True

    def add(self, rule: FilterRule, line: int) -> None:
        self.rules.append(rule)
        self.lines.append(line)

    def numbered(self) -> Iterator[tuple[FilterRule, int]]:
        return zip(self.rules, self.lines[1:], strict=True)


@dataclass(slots=True)
class TableDraft:
    """`cut_at` is the line at which it breaks off, and `garbled_at` one that is no rule."""

    family: str
    name: str
    tool: str
    backend: str
    chains: dict[str, ChainDraft] = field(default_factory=dict)
    sets: dict[str, Elements] = field(default_factory=dict)
    cut_at: int = 0
    garbled_at: int = 0
    is_excerpt: bool = False

    def finish(self, file: DumpFile, shared: Shared) -> Table:
        chains, lines = {}, array("I")
        for name, draft in self.chains.items():
            key = (name, tuple(draft.rules), draft.hook, draft.complete)
            chain = shared.chains.get(key)
            if chain is None:
                chain = shared.chains[key] = Chain(*key)
            chains[chain.name] = chain
            lines.extend(draft.lines)
        kind = (self.family, self.name, self.tool, self.backend)
        return Table(*kind, chains, file, lines, self.sets, garbled=bool(self.garbled_at))
