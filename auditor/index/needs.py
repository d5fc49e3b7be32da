"""Works out what a cluster must hold for a rule or plugin to have anything to say.

The function is run on an empty cluster that notes each question. If a real cluster would answer
all of those with nothing too, the function would take the same path on it. So nobody declares
needs by hand, and none can be forgotten.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

from auditor.model.cluster import Cluster, per_cluster
from auditor.model.resources import Resource
from auditor.model.settings import Claim, Setting

T = TypeVar("T")


def needs_of(function: Callable[[Cluster], Iterable[object] | None]) -> list[str] | None:
    """It is silent on a cluster whose `contents` have none of these. `None` if it never is."""
    probes = _Probe(complete=False), _Probe(complete=True)
    if any(list(function(probe) or ()) for probe in probes):
        return None
    return sorted({question for probe in probes for question in probe.asked})


@per_cluster
def contents(cluster: Cluster) -> frozenset[str]:
    return frozenset(
        (
            *(f"fact {kind.__name__}" for kind in cluster.fact_types),
            *(f"kind {kind}" for kind in {resource.kind for resource in cluster.resources}),
            *(f"setting {claim.setting.name}" for claim in cluster.facts(Claim)),
        )
    )


class _Probe(Cluster):
    """Every other query of a cluster goes through `facts`."""

    def __init__(self, *, complete: bool) -> None:
        super().__init__("", (), complete=complete)
        self.asked: set[str] = set()

    @property
    def fact_types(self) -> Iterable[type]:
        raise TypeError("a built-in rule or plugin must name the facts that it reads")

    def facts(self, kind: type[T]) -> Sequence[T]:
        self.asked.add(f"fact {kind.__name__}")
        return ()

    def of_kind(self, kind: str, *groups: str) -> list[Resource]:
        self.asked.add(f"kind {kind}")
        return []

    def named(self, kind: str, name: str) -> Sequence[Resource]:
        return self.of_kind(kind)

    def claims(self, setting: Setting[Any]) -> list[Claim[Any]]:
        self.asked.add(f"setting {setting.name}")
        return []
