"""Audits one package alone, with some of its values changed."""

from collections.abc import Callable, Sequence

from msgspec import Struct

from auditor.engine.errors import Failures
from auditor.engine.grouping.assembly import Assembled, alone
from auditor.engine.project.selection import Selection
from auditor.engine.registry import Registry
from auditor.engine.results.examination import Raised, examine
from auditor.model.cluster import grouped
from auditor.sources.variations import Change, Variable


class Fault(Struct, frozen=True):
    """What stays of a finding when names, namespaces and numbers change."""

    rule: str
    template: str
    kind: str
    keys: tuple[str, ...]


class Trial(Struct, frozen=True):
    assembled: Assembled
    findings: dict[Fault, list[Raised]]


class Trials:
    """Each set of changes is rendered once. Its methods raise `IncompleteError`."""

    def __init__(
        self, variable: Variable, cluster: str, registry: Registry, checkpoint: Callable[[], None]
    ) -> None:
        self.variable = variable
        self.failures = Failures()
        self._cluster, self._rules, self._registry = cluster, Selection(registry), registry
        self._checkpoint = checkpoint
        self._done: dict[frozenset[Change], Trial | None] = {}

    def __len__(self) -> int:
        return len(self._done)

    def __contains__(self, changes: Sequence[Change]) -> bool:
        return frozenset(changes) in self._done

    def run(self, changes: Sequence[Change]) -> Trial | None:
        """None if the package does not render."""
        if changes not in self:
            self._done[frozenset(changes)] = self._run(changes)
        return self._done[frozenset(changes)]

    def _run(self, changes: Sequence[Change]) -> Trial | None:
        self._checkpoint()
        if not (facts := self.variable.load(changes)):
            return None
        assembled = alone(self._cluster, self.variable.path, facts, self._registry)
        rules = (r for r in self._rules.concerning(assembled.cluster) if r.broken_reference)
        findings = examine(rules, assembled.cluster, None, self.failures)[0]
        return Trial(assembled, grouped(findings, self._fault))

    def _fault(self, raised: Raised) -> Fault:
        field = raised[1].at.field
        keys = tuple(step for step in field.path if isinstance(step, str))
        kind = field.document.root["kind"].text
        return Fault(raised[0].id, self.variable.template_of(field), kind, keys)
