"""Which rules run, and at what level."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import overload

from auditor.engine.registry import Registry
from auditor.findings.finding import Level
from auditor.findings.rule import Rule
from auditor.model.applications import holds_only_applications
from auditor.model.cluster import Cluster
from auditor.sources.units import UsageError


class Selection(Sequence[Rule]):
    """The rules of a run. Those about infrastructure are imported only once they are needed.

    An id counts for more than a family, and a flag for more than the config file's `levels`.
    Change rules are selected only if the run `compares`. Raises `UsageError`.
    """

    def __init__(
        self,
        registry: Registry,
        levels: Mapping[str, Level | None] | None = None,
        select: Sequence[str] = (),
        ignore: Sequence[str] = (),
        *,
        compares: bool = False,
    ) -> None:
        self._registry, self._levels, self._compares = registry, levels or {}, compares
        self._select, self._ignore = select, ignore
        for name in (*select, *ignore):
            if objection := registry.objection_to(name):
                raise UsageError(objection)
        if select and not self and any(map(self._is_wanted, registry.rules.values())):
            raise UsageError("--select names only change rules, which `diff` and `upgrade` run")

    def forced_level(self, rule: Rule) -> Level | None:
        return self._levels.get(rule.id, self._levels.get(rule.family))

    def concerning(self, cluster: Cluster) -> Iterable[Rule]:
        """Those that can have something to say of this cluster."""
        is_enough = not self._compares and holds_only_applications(cluster)
        return self._for_applications if is_enough else self._all

    def __contains__(self, rule: object) -> bool:
        return (
            isinstance(rule, Rule)
            and (self._compares or not rule.compares)
            and self._is_wanted(rule)
        )

    def __len__(self) -> int:
        return len(self._all)

    def __iter__(self) -> Iterator[Rule]:
        return iter(self._all)

    @overload
    def __getitem__(self, index: int) -> Rule: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Rule]: ...
    def __getitem__(self, index: int | slice) -> Rule | Sequence[Rule]:
        return self._all[index]

    @cached_property
    def _all(self) -> list[Rule]:
        return self._among(self._registry.rules)

    @cached_property
    def _for_applications(self) -> list[Rule]:
        return self._among(self._registry.application_rules)

    def _among(self, rules: Mapping[str, Rule]) -> list[Rule]:
        able = [rule for rule in rules.values() if self._compares or not rule.compares]
        is_narrowed = self._select or self._ignore or self._levels
        return list(filter(self._is_wanted, able)) if is_narrowed else able

    def _is_wanted(self, rule: Rule) -> bool:
        select, ignore, levels = self._select, self._ignore, self._levels
        if rule.id in ignore or rule.id in select:
            return rule.id not in ignore
        if rule.family in ignore or (select and rule.family not in select):
            return False
        return levels.get(rule.id, levels.get(rule.family, rule.level)) is not None
