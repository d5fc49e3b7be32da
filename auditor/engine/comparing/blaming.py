"""Moves the blame for a new finding to the line that the change wrote."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import chain

from msgspec.structs import replace

from auditor.documents.fields import descend
from auditor.engine.grouping.assembly import Assembled
from auditor.engine.results.examination import Raised
from auditor.findings.finding import Finding, Label
from auditor.findings.rule import OldLabel, Rule
from auditor.model.cluster import AppliedLast, Cluster
from auditor.model.resources import Resource
from auditor.network.change.objects import object_changes

Examiner = Callable[[Cluster], Sequence[Raised]]


class Change:
    """One cluster before and after. `examine` runs the rules that need no old state."""

    def __init__(self, old: Cluster, new: Assembled, examine: Examiner) -> None:
        self.assembled = new
        self._old, self._new, self._examine = old, new.cluster, examine

    def blame(self, rule: Rule, finding: Finding) -> Finding:
        """The finding itself, unless only its evidence has changed."""
        if rule.compares or self._holder(finding.at) is None or self._is_changed(finding.at):
            return finding
        changed = [label for label in finding.related if self._is_changed(label)]
        if not changed:
            return finding
        others = [label for label in finding.related if label is not changed[0]]
        swapped = replace(finding, at=changed[0], related=[finding.at, *others])
        return next(self._twins(rule, finding, changed), swapped)

    def withdrawn(self) -> Iterator[Resource]:
        """The old objects that are removed or edited."""
        yield from object_changes(self._old, self._new).removed
        yield from (then for now, then in self._kept.items() if now.root.value != then.root.value)

    def is_untouched(self, rule: Rule, finding: Finding) -> bool:
        """Whether the change wrote none of the lines that a finding points at."""
        return not (rule.compares or any(map(self._is_changed, (finding.at, *finding.related))))

    def _twins(self, rule: Rule, finding: Finding, changed: Sequence[Label]) -> Iterator[Finding]:
        """Of two objects in conflict, the one that is applied second is refused."""
        newcomers = {label.field.identity for label in changed}
        for other_rule, other in self._with_changes_applied_last:
            evidence = {label.field.identity for label in other.related}
            is_mirrored = other.at.field.identity in newcomers
            if other_rule is rule and is_mirrored and finding.at.field.identity in evidence:
                yield other

    @cached_property
    def _with_changes_applied_last(self) -> Sequence[Raised]:
        new, kept = self._new, self._kept
        edited = {now for now, then in kept.items() if now.root.value != then.root.value}
        last = AppliedLast(frozenset(edited | self._added))
        # Most rules take the order of the facts for that of applying.
        facts: list[object] = list(chain.from_iterable(map(new.facts, new.fact_types)))
        facts.sort(key=lambda fact: _resource_of(fact) in last.resources)
        return self._examine(new.with_facts([*facts, last]))

    def _is_changed(self, label: Label) -> bool:
        holder = self._holder(label)
        if holder is None or isinstance(label, OldLabel):
            return False
        earlier = self._kept.get(holder)
        if earlier is None:
            return holder in self._added
        then = descend(earlier.root, label.field.path[len(holder.root.path) :])
        return bool(then.value != label.field.value)

    def _holder(self, label: Label) -> Resource | None:
        return self._holders.get(id(label.field.document.data))

    @cached_property
    def _holders(self) -> dict[int, Resource]:
        return {id(resource.root.value): resource for resource in self._new.resources}

    @cached_property
    def _kept(self) -> dict[Resource, Resource]:
        return object_changes(self._old, self._new).kept

    @cached_property
    def _added(self) -> set[Resource]:
        return set(object_changes(self._old, self._new).added)


def _resource_of(fact: object) -> Resource | None:
    resource = getattr(fact, "resource", fact)
    return resource if type(resource) is Resource else None
